//! What is running, and so what a thread or a word of memory is called in the user's program.

use std::ops::Range;
use std::sync::Arc;

use tgc_assembler::{ArrayId, Dtype, Effect, FunctionId, Number, Placement, Program, Space};
use tgc_diagnostics::{Span, naming};

use super::block::LocalWritten;
use super::global::Arrays;
use crate::Grid;
use crate::decode::KernelPlan;
use crate::memory::DynamicMemory;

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
    /// `tile[3, 1]`, or through a view the source's own words, such as `column[i]`.
    pub element: String,
    /// Where those words lead, as part of a sentence.
    pub place: Option<String>,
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

    fn dynamic(&self) -> Option<&DynamicMemory> {
        self.plan.as_ref().map(|plan| &plan.dynamic)
    }

    /// The shared words whose state stands for that of these.
    pub fn watched(&self, words: Range<usize>) -> Range<usize> {
        let words = words.start as u32..words.end as u32;
        let words = self.dynamic().map_or(words.clone(), |it| it.watched(words));
        words.start as usize..words.end as usize
    }

    /// The other way round: a watched word, as the array that starts at `start` has it.
    pub fn beside(&self, word: i32, start: i32) -> i32 {
        self.dynamic()
            .map_or(word, |it| it.seen_through(it.window_at(start.into()), word))
    }

    /// Likewise, as the instruction at `address` has it.
    pub fn seen_from(&self, address: u32, space: Space, word: i32) -> i32 {
        let instruction = &self.program.code[address as usize];
        match self.dynamic() {
            Some(it)
                if space == Space::Shared
                    && instruction.specification().effect != Effect::Service =>
            {
                it.seen_through(it.window_for(instruction.element), word)
            }
            _ => word,
        }
    }

    pub fn has_block_barrier(&self) -> bool {
        self.plan
            .as_ref()
            .is_some_and(|plan| plan.has_block_barrier)
    }

    pub fn has_fence(&self) -> bool {
        self.plan.as_ref().is_some_and(|plan| plan.has_fence)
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
            let dynamic_bytes = self.dynamic().map_or(0, |it| it.bytes);
            let (name, placement) = self.program.declared_array(id, start.into(), dynamic_bytes);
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
                place: None,
                space,
                origin: None,
            };
        };
        let own = candidate.placement.element_name(candidate.name, &indices);
        let (element, place) = match subscripted(text) {
            _ if text.replace(' ', "") == own.replace(' ', "") => (own, None),
            // A name of host code may be any view, and an allocation knows only its storage.
            Some(name) if self.is_host() && space == Space::Global => {
                let has_own_indices = indices.len() > 1 || self.is_one_element(name, used_at);
                let place = format!("`[{}]` of the whole array", naming::list(&indices));
                (text.to_owned(), has_own_indices.then_some(place))
            }
            Some(name) if is_through_view(text, name, candidate.name) => {
                (text.to_owned(), Some(format!("`{own}`")))
            }
            _ => (own, None),
        };
        Located {
            array: candidate.name.to_owned(),
            element,
            place,
            space,
            origin: candidate.origin,
        }
    }

    /// Whether the source is `name[index]` with one load, so that its storage holds plain numbers.
    fn is_one_element(&self, name: &str, used_at: Option<Span>) -> bool {
        let text = used_at.map_or("", |span| self.program.sources.text(span));
        let here = self.program.code.iter().filter(|it| it.span == used_at);
        let loads = here.filter(|it| it.specification().effect == Effect::Load);
        let has_one_index = !text.contains(',') || text.contains('(');
        has_one_index && text.ends_with(']') && !name.contains('.') && loads.count() == 1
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

/// The `m.T` of `m.T[i, 0]`, or all of a field such as `p.x`. `None` for any other source, such as a call.
fn subscripted(text: &str) -> Option<&str> {
    let name = text.split('[').next()?;
    let is_dotted = (name.chars()).all(|it| it.is_alphanumeric() || "_.".contains(it));
    let is_element = text.contains(['[', '.']) && !text.ends_with(')') && !text.contains('\n');
    (is_dotted && is_element && !name.is_empty()).then_some(name)
}

/// Whether the indices in `text`, which starts with `name`, may not be those of `array`.
fn is_through_view(text: &str, name: &str, array: &str) -> bool {
    let records = array.split('.').next();
    let is_sliced_first = (text.rsplit_once('[')).is_some_and(|(first, _)| first.contains(':'));
    (name != array && Some(name) != records) || is_sliced_first
}
