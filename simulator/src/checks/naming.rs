//! What is running, and so what a thread or a word of memory is called in the user's program.

use std::sync::Arc;

use tgc_assembler::{ArrayId, Dtype, Effect, FunctionId, Number, Placement, Program, Space};
use tgc_diagnostics::Span;

use super::block::LocalWritten;
use super::global::Arrays;
use crate::Grid;
use crate::decode::KernelPlan;

pub(super) struct Running<'a> {
    program: &'a Program,
    plan: Option<Arc<KernelPlan>>,
    /// `None` for the host thread.
    grid: Option<Grid>,
    arguments: Vec<Number>,
}

/// A word of memory, in the user's terms.
pub(super) struct Located {
    /// `tile`, or empty if it has no name.
    pub array: String,
    /// `tile[3, 1]`.
    pub element: String,
    pub space: Space,
    /// Where the array was made.
    pub origin: Option<Span>,
}

/// An array that might hold the word.
struct Candidate<'a> {
    name: &'a str,
    placement: Placement,
    origin: Option<Span>,
}

impl<'a> Running<'a> {
    pub fn host(program: &'a Program, plan: Option<Arc<KernelPlan>>) -> Self {
        Self {
            program,
            plan,
            grid: None,
            arguments: Vec::new(),
        }
    }

    pub fn launch(
        program: &'a Program,
        (plan, grid, arguments): (Arc<KernelPlan>, Grid, &[Number]),
    ) -> Self {
        Self {
            program,
            plan: Some(plan),
            grid: Some(grid),
            arguments: arguments.to_vec(),
        }
    }

    #[inline(always)]
    pub fn is_host(&self) -> bool {
        self.grid.is_none()
    }

    pub fn lanes(&self) -> usize {
        self.grid
            .map_or(1, |grid| grid.threads.iter().product::<u32>() as usize)
    }

    pub fn shared_words(&self) -> usize {
        self.plan
            .as_ref()
            .map_or(0, |plan| plan.shared_words as usize)
    }

    pub fn has_block_barrier(&self) -> bool {
        self.plan
            .as_ref()
            .is_some_and(|plan| plan.has_block_barrier)
    }

    pub fn name_thread(&self, block: u32, lane: usize) -> String {
        self.grid.map_or_else(
            || "the host code".to_owned(),
            |grid| grid.name_thread(block, lane),
        )
    }

    /// Of several names for one array, prefers the one that the source at `used_at` spells.
    pub fn locate(
        &self,
        space: Space,
        word: i32,
        used_at: Option<Span>,
        arrays: &Arrays,
        local: &LocalWritten,
    ) -> Located {
        let text = used_at.map_or("", |span| self.program.sources.text(span));
        let is_name = |name: &&str| {
            name.chars()
                .all(|letter| letter.is_alphanumeric() || letter == '_')
        };
        let spelt = text.split_once('[').map(|(name, _)| name).filter(is_name);
        let declared = |(start, id): (u32, ArrayId)| {
            let (name, placement) = self.program.declared_array(id, start.into());
            Candidate {
                name,
                placement,
                origin: self.program.array(id).span,
            }
        };
        let candidates: Vec<Candidate> = match space {
            Space::Shared => self
                .plan
                .iter()
                .flat_map(|plan| &plan.shared_addresses)
                .map(|(&id, &start)| declared((start, id)))
                .collect(),
            Space::Local => local.arrays.iter().rev().copied().map(declared).collect(),
            Space::Global => self.global_arrays(
                word,
                spelt.filter(|_| text.matches('[').count() == 1),
                arrays,
            ),
        };
        let holding = candidates.iter().filter_map(|candidate| {
            Some((candidate, candidate.placement.indices_of(word.into())?))
        });
        let Some((candidate, indices)) =
            holding.min_by_key(|(candidate, _)| candidate.name.split('.').next() != spelt)
        else {
            return Located {
                array: String::new(),
                element: format!("{}[{word}]", space.name()),
                space,
                origin: None,
            };
        };
        // An allocation knows only its storage, whose indices mean nothing to the user of a view.
        let element = match spelt.filter(|_| self.is_host() && space == Space::Global) {
            Some(_) if indices.len() == 1 && self.may_be_of_a_view(text, used_at) => {
                text.to_owned()
            }
            _ => candidate.placement.element_name(candidate.name, &indices),
        };
        Located {
            array: candidate.name.to_owned(),
            element,
            space,
            origin: candidate.origin,
        }
    }

    /// Whether an element is anything but `name[index]` with one load. Quoting it is never wrong.
    fn may_be_of_a_view(&self, element: &str, used_at: Option<Span>) -> bool {
        let here = self.program.code.iter().filter(|it| it.span == used_at);
        let loads = here.filter(|it| it.specification().effect == Effect::Load);
        let is_call = element.contains('(');
        (element.contains(',') && !is_call) || !element.ends_with(']') || loads.count() > 1
    }

    /// A bare program's regions, the kernel's array parameters, or for the host the whole array.
    fn global_arrays<'b>(
        &'b self,
        word: i32,
        spelt: Option<&'b str>,
        arrays: &Arrays,
    ) -> Vec<Candidate<'b>> {
        let whole = arrays.holding(word);
        let origin = whole.and_then(|(_, array)| array.span);
        let regions = self.program.bare.regions.iter();
        let mut candidates: Vec<Candidate> = regions
            .map(|region| Candidate {
                name: &region.name,
                placement: Placement::rows(
                    Dtype::Int32,
                    Space::Global,
                    region.address.into(),
                    &region.shape,
                ),
                origin,
            })
            .collect();
        if let Some(plan) = self.plan.as_ref().filter(|_| !self.program.is_bare()) {
            let arguments = self
                .program
                .array_arguments(FunctionId(plan.routine), &self.arguments);
            candidates.extend(arguments.into_iter().map(|(name, placement)| Candidate {
                name,
                placement,
                origin,
            }));
        }
        if let (None, Some((start, array))) = (self.grid, whole) {
            let shape: Vec<u32> = array.shape.iter().map(|&size| size as u32).collect();
            candidates.push(Candidate {
                name: spelt.unwrap_or_default(),
                placement: Placement::rows(
                    array.element.into(),
                    Space::Global,
                    start.into(),
                    &shape,
                ),
                origin,
            });
        }
        candidates
    }
}
