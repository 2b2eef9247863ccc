//! What is running, and so what a thread or a word of memory is called in the user's program.

use std::sync::Arc;

use tgc_assembler::{ArrayId, Element, Number, Program, Space, Type};
use tgc_diagnostics::{Span, naming};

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
    start: i64,
    element: Element,
    shape: Vec<u64>,
    origin: Option<Span>,
}

impl Candidate<'_> {
    fn indices(&self, word: i32) -> Option<Vec<u64>> {
        let mut rest =
            u64::try_from(i64::from(word) - self.start).ok()? / u64::from(self.element.words());
        let mut indices = self.shape.clone();
        for (index, &size) in indices.iter_mut().zip(&self.shape).rev() {
            (*index, rest) = (rest.checked_rem(size)?, rest / size);
        }
        (rest == 0).then_some(indices)
    }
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
            let array = self.program.array(id);
            Candidate {
                name: array.source_name(),
                start: start.into(),
                element: array.element,
                shape: widen(&array.shape),
                origin: array.span,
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
        let holding = candidates
            .iter()
            .filter_map(|candidate| Some((candidate, candidate.indices(word)?)));
        let Some((candidate, indices)) =
            holding.min_by_key(|(candidate, _)| Some(candidate.name) != spelt)
        else {
            return Located {
                array: String::new(),
                element: format!("{}[{word}]", space.name()),
                space,
                origin: None,
            };
        };
        let element = format!("{}[{}]", candidate.name, naming::list(&indices));
        Located {
            array: candidate.name.to_owned(),
            element,
            space,
            origin: candidate.origin,
        }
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
                start: region.address.into(),
                element: Element::Int32,
                shape: widen(&region.shape),
                origin,
            })
            .collect();
        let kernel = self
            .plan
            .as_ref()
            .and_then(|plan| self.program.functions.get(plan.routine as usize));
        let mut parts = self.arguments.iter().map(|part| part.as_i64());
        for parameter in kernel.iter().flat_map(|kernel| &kernel.parameters) {
            let parts: Vec<i64> = parts
                .by_ref()
                .take(parameter.value_type.parts().len())
                .collect();
            if let (Type::Array(array), [start, shape @ ..]) = (parameter.value_type, &parts[..]) {
                let shape = shape.iter().map(|&size| size as u64).collect();
                candidates.push(Candidate {
                    name: &parameter.name,
                    start: *start,
                    element: array.element,
                    shape,
                    origin,
                });
            }
        }
        if let (None, Some((start, array))) = (self.grid, whole) {
            candidates.push(Candidate {
                name: spelt.unwrap_or_default(),
                start: start.into(),
                element: array.element,
                shape: array.shape.clone(),
                origin,
            });
        }
        candidates
    }
}

fn widen(shape: &[u32]) -> Vec<u64> {
    shape.iter().copied().map(u64::from).collect()
}
