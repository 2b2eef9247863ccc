//! From what the checks saw to one report for each bug.
//!
//! A race is kept once for each pair of instructions, and an unwritten read once for each
//! instruction, so memory does not grow with the threads. At the end, those that one mistake would
//! explain become one diagnostic with several labels.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};
use tgc_assembler::{Placement, Space};
use tgc_diagnostics::{
    Code, Diagnostic, FileId, Gap, Race, Racer, Severity, Sources, Span, Unordered, Usage, naming,
};

use super::naming::Located;
use super::ordering::{MOST_BYTES, Rival};
use super::shadow::Collision;
use super::{Checker, RaceSite, ThreadAccess};
use crate::observer::Touch;

/// Past this many of either kind, nobody reads on.
const MOST_KEPT: usize = 1000;
/// The further places that one diagnostic shows.
const MOST_EXTRA_LABELS: usize = 8;

#[derive(Default)]
pub(super) struct Reports {
    /// Each with the [`Gap::gravity`] of its report.
    racing_addresses: FxHashMap<(u32, u32), u8>,
    races: Vec<(Race, Located)>,
    /// How many races there were when threads began to wait at the barrier that is still shut.
    doubted_from: Option<usize>,
    reading_addresses: FxHashSet<u32>,
    reads: Vec<UnwrittenRead>,
    /// Whether the general checker has met its limit of memory.
    pub has_forgotten: bool,
}

struct UnwrittenRead {
    span: Option<Span>,
    thread: String,
    element: Located,
}

impl Checker<'_> {
    /// `lane` reads the word at address `word`, which nothing has written. `whole` is the array, if
    /// it reads all of one.
    #[cold]
    pub(super) fn report_unwritten(
        &mut self,
        address: u32,
        lane: usize,
        (space, word): (Space, i32),
        whole: Option<&Placement>,
    ) {
        if self.block.state.is_out_of_step
            || self.reports.reads.len() >= MOST_KEPT
            || !self.reports.reading_addresses.insert(address)
        {
            return;
        }
        let word = self.running.seen_from(address, space, word);
        let access = self.thread_access(address, lane, Usage::Read);
        self.race_sites.push(RaceSite {
            space,
            word,
            access,
            rival: None,
        });
        let Racer { span, thread, .. } = self.racer(access);
        let mut element = self.locate(space, word, span);
        if let Some(indices) = whole.and_then(|array| array.indices_of(word.into()))
            && self.running.is_host()
        {
            element.element = format!("[{}]", naming::list(&indices));
            element.place = None;
        }
        self.reports.reads.push(UnwrittenRead {
            span,
            thread,
            element,
        });
    }

    #[cold]
    pub(super) fn report_collision(&mut self, touch: &Touch, collision: &Collision) {
        let (marker, rival) = (&self.block.marker, &collision.rival);
        let time = rival.mark.time();
        if self.block.state.is_out_of_step && time >= marker.clock.turn {
            return;
        }
        let access = ThreadAccess {
            block: marker.clock.block_at(time),
            ..self.thread_access(marker.address(rival.mark), rival.mark.lane(), rival.usage)
        };
        let (why, gap) = (rival.why, None);
        self.report_race(
            touch,
            (collision.lane, collision.word),
            Rival { access, why, gap },
        );
    }

    #[cold]
    pub(super) fn report_race(
        &mut self,
        touch: &Touch,
        (lane, word): (usize, i32),
        Rival {
            access: earlier,
            why,
            gap,
        }: Rival,
    ) {
        let (space, earlier_address) = (touch.space, earlier.address);
        let pair = (
            earlier_address.min(touch.address),
            earlier_address.max(touch.address),
        );
        let (gravity, known) = (Gap::gravity(gap), self.reports.racing_addresses.get(&pair));
        if self.reports.races.len() >= MOST_KEPT || known.is_some_and(|&known| known >= gravity) {
            return;
        }
        self.reports.racing_addresses.insert(pair, gravity);
        let [earlier_word, word] =
            [earlier_address, touch.address].map(|it| self.running.seen_from(it, space, word));
        let access = self.thread_access(touch.address, lane, touch.usage);
        self.race_sites.push(RaceSite {
            space,
            word,
            access,
            rival: Some(earlier),
        });
        let (earlier, later) = (self.racer(earlier), self.racer(access));
        let [first, second] = [(earlier_word, earlier.span), (word, later.span)]
            .map(|(word, span)| self.locate(space, word, span));
        let program = self.prepared.program;
        let why = match why {
            Unordered::DifferentBlocks { .. } => Unordered::DifferentBlocks {
                has_barrier: self.running.has_block_barrier(),
            },
            why => why,
        };
        let mut race = Race::new(second.element.clone(), earlier, later, why);
        race.aliases = (first.array != second.array).then(|| [first.array, second.array.clone()]);
        // Within one line the advice is the same in any round.
        let line = |racer: &Racer| racer.span.map(|span| program.sources.start(span).line);
        let originals = [earlier_address, touch.address].map(|it| self.first_copy(it));
        race.in_next_round = originals[0] > originals[1]
            && program.function_at(earlier_address) == program.function_at(touch.address)
            && line(&race.earlier) != line(&race.later);
        race.is_assembly = program.code[touch.address as usize].span.is_none();
        race.is_shared = space == Space::Shared;
        race.gap = self.likely_gap(originals, gap).or(gap);
        self.reports.races.push((race, second));
    }

    /// The same instruction in the first round, if it is in a loop that was unrolled.
    fn first_copy(&self, address: u32) -> u32 {
        let program = self.prepared.program;
        let identity = |address: u32| {
            let instruction = &program.code[address as usize];
            (instruction.opcode, instruction.span)
        };
        let function = program
            .function_at(address)
            .filter(|_| identity(address).1.is_some());
        let start = function.map_or(address, |id| program.function(id).code.start);
        (start..address)
            .find(|&it| identity(it) == identity(address))
            .unwrap_or(address)
    }

    /// What the code suggests is missing, where the run has seen no signal between two accesses. In a
    /// kernel with no fence, it has not even looked.
    fn likely_gap(&self, [earlier, later]: [u32; 2], gap: Option<Gap>) -> Option<Gap> {
        let prepared = self.prepared;
        if !self.running.has_fence() {
            let (signal, seen) = prepared.likely_signal(earlier, later)?;
            let [signal, seen] = [signal, seen].map(|address| prepared.program.span(address));
            return Some(Gap::BothFences { signal, seen });
        }
        gap.filter(|&gap| gap == Gap::Signal)?;
        let [is_earlier_locked, is_later_locked] =
            [earlier, later].map(|it| prepared.is_under_lock(it));
        (is_earlier_locked != is_later_locked).then_some(Gap::Lock { is_earlier_locked })
    }

    fn thread_access(&self, address: u32, lane: usize, usage: Usage) -> ThreadAccess {
        let block = self.block.state.index;
        ThreadAccess {
            address,
            block,
            lane,
            usage,
        }
    }

    fn racer(&self, access: ThreadAccess) -> Racer {
        Racer {
            span: self.prepared.program.span(access.address),
            thread: self.running.name_thread(access.block, access.lane),
            usage: access.usage,
        }
    }

    fn locate(&self, space: Space, word: i32, used_at: Option<Span>) -> Located {
        let local = &self.block.state.local;
        self.running
            .locate(space, word, used_at, &self.arrays, local)
    }
}

impl Reports {
    pub fn start_doubting(&mut self) {
        self.doubted_from.get_or_insert(self.races.len());
    }

    /// If the barrier diverged, the races of the threads that ran past it only follow from that.
    #[inline(always)]
    pub fn stop_doubting(&mut self, in_step: bool) {
        if let (Some(first), false) = (self.doubted_from.take(), in_step) {
            self.races
                .extract_if(first.., |(race, _)| lacks_barrier(race))
                .for_each(drop);
        }
    }

    #[inline(always)]
    pub fn count(&self) -> usize {
        self.races.len() + self.reads.len()
    }

    pub fn has_races(&self) -> bool {
        !self.races.is_empty()
    }

    pub fn places(&self) -> impl Iterator<Item = (Code, Option<Span>)> {
        let races = self
            .races
            .iter()
            .map(|(race, _)| (Code::DataRace, race.later.span));
        races.chain(
            self.reads
                .iter()
                .map(|read| (Code::UninitializedRead, read.span)),
        )
    }

    pub fn finish(mut self, sources: &Sources, has_run_out: bool) -> Vec<Diagnostic> {
        // A read that races with the first write may well come before it.
        let racing: FxHashSet<_> = self
            .races
            .iter()
            .flat_map(|(race, _)| [race.earlier.span, race.later.span])
            .collect();
        self.reads.retain(|read| !racing.contains(&read.span));
        let races = gather(&self.races, |a, b| is_same_race(a, b, sources))
            .into_iter()
            .map(|mut races| {
                races.sort_by_key(|(race, _)| Reverse(Gap::gravity(race.gap)));
                let places = races
                    .iter()
                    .flat_map(|(race, _)| [race.later.span, race.earlier.span]);
                let (race, element) = races[0];
                let mut diagnostic = race.diagnostic(sources);
                if let Some(place) = &element.place {
                    diagnostic.message += &format!(", at {place}");
                }
                with_places(diagnostic, sources, places, "this races too")
            });
        let reads = gather(&self.reads, |a, b| {
            a.span == b.span || (a.element.origin.is_some() && a.element.origin == b.element.origin)
        });
        let reads = reads.into_iter().map(|reads| {
            with_places(
                reads[0].diagnostic(),
                sources,
                reads.iter().map(|read| read.span),
                "this reads such an element too",
            )
        });
        let shortage = has_run_out.then(|| {
            Diagnostic::new(
                Code::Limit,
                None,
                "there is not enough memory to look for races in arrays this large",
            )
            .help("use smaller arrays, or run with `--no-checks`")
        });
        let forgetting = self.has_forgotten.then(|| {
            let message = "a launch is so large that races between its far ends may have been missed";
            Diagnostic::new(Code::Limit, None, message)
                .severity(Severity::Note)
                .note(format!(
                    "in a kernel with a fence or a warp barrier, the race check starts afresh whenever it has used {} MiB",
                    MOST_BYTES >> 20
                ))
                .help("check a smaller launch too")
        });
        races
            .chain(reads)
            .chain(shortage)
            .chain(forgetting)
            .collect()
    }
}

/// Sorts items into groups, joining any two groups that have a related pair.
fn gather<Item>(items: &[Item], are_related: impl Fn(&Item, &Item) -> bool) -> Vec<Vec<&Item>> {
    let mut groups: Vec<Vec<&Item>> = Vec::new();
    for item in items {
        let is_related = |group: &Vec<&Item>| group.iter().any(|other| are_related(other, item));
        let Some(first) = groups.iter().position(is_related) else {
            groups.push(vec![item]);
            continue;
        };
        let later: Vec<&Item> = groups
            .extract_if(first + 1.., |group| is_related(group))
            .flatten()
            .collect();
        groups[first].extend(later.into_iter().chain([item]));
    }
    groups
}

fn line(span: Span, sources: &Sources) -> (FileId, u32) {
    (span.file, sources.start(span).line)
}

/// Races that share a line are one bug if they are on one array, or if one barrier could cure both.
/// So are any that lack the same fence.
fn is_same_race(
    (a, a_element): &(Race, Located),
    (b, b_element): &(Race, Located),
    sources: &Sources,
) -> bool {
    let lines = |race: &Race| -> [Option<(FileId, u32)>; 2] {
        [race.earlier.span, race.later.span].map(|span| span.map(|span| line(span, sources)))
    };
    if a.gap == b.gap && a.gap.is_some_and(Gap::places_fences) {
        return true;
    }
    let ([a_first, a_second], b_lines) = (lines(a), lines(b));
    (a_element.array == b_element.array || (lacks_barrier(a) && lacks_barrier(b)))
        && (b_lines.contains(&a_first) || b_lines.contains(&a_second))
}

fn lacks_barrier(race: &Race) -> bool {
    race.lacks_barrier() && race.earlier.span != race.later.span
}

/// Labels the places that are on lines with no label yet.
fn with_places(
    mut diagnostic: Diagnostic,
    sources: &Sources,
    places: impl Iterator<Item = Option<Span>>,
    message: &str,
) -> Diagnostic {
    let most = diagnostic.labels.len() + MOST_EXTRA_LABELS;
    for span in places.flatten() {
        let mut shown = diagnostic
            .labels
            .iter()
            .map(|label| label.span)
            .chain(diagnostic.span);
        let is_shown = shown.any(|shown| line(shown, sources) == line(span, sources));
        if !is_shown && diagnostic.labels.len() < most {
            diagnostic = diagnostic.label(span, message);
        }
    }
    diagnostic
}

impl UnwrittenRead {
    fn diagnostic(&self) -> Diagnostic {
        let Located {
            array,
            element,
            place,
            space,
            origin,
        } = &self.element;
        let what = match place {
            Some(place) => format!("`{element}`, at {place},"),
            None if element.starts_with('[') => format!("element `{element}` of an array"),
            None => format!("`{element}`"),
        };
        let message = format!(
            "{} reads {what} before anything has written it",
            self.thread
        );
        let made = if array.is_empty() {
            "the array".to_owned()
        } else {
            format!("`{array}`")
        };
        let help = match space {
            Space::Global => {
                "check that a thread writes every element, or make the array with `zeros`"
            }
            Space::Shared => {
                "shared memory starts with no values in every block: write each element that will be read, with 0 if there is no data for it"
            }
            Space::Local => "write each element before reading it, for example with 0 in a loop",
        };
        Diagnostic::new(Code::UninitializedRead, self.span, message)
            .caption("on real hardware this is whatever the memory held before")
            .label(*origin, format!("{made} is made here, with no values"))
            .help(help)
    }
}
