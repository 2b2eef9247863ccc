//! From what the checks saw to one report for each bug.
//!
//! A race is kept once for each pair of instructions, and an unwritten read once for each
//! instruction, so memory does not grow with the threads. At the end, those that one mistake would
//! explain become one diagnostic with several labels.

use rustc_hash::FxHashSet;
use tgc_assembler::Space;
use tgc_diagnostics::{Code, Diagnostic, FileId, Race, Sources, Span, Unordered};

use super::mark::Mark;
use super::naming::Located;

/// Past this many of either kind, nobody reads on.
const MOST_KEPT: usize = 1000;
/// The further places that one diagnostic shows.
const MOST_EXTRA_LABELS: usize = 8;

#[derive(Default)]
pub(super) struct Reports {
    /// A mark has little room, so instructions are numbered as they first use memory. By address,
    /// one more than that number.
    sites: Vec<u32>,
    addresses: Vec<u32>,
    racing_sites: FxHashSet<(u32, u32)>,
    /// Each with its array's name.
    races: Vec<(Race, String)>,
    /// How many races there were when threads began to wait at the barrier that is still shut.
    doubted_from: Option<usize>,
    reading_addresses: FxHashSet<u32>,
    reads: Vec<UnwrittenRead>,
}

struct UnwrittenRead {
    span: Option<Span>,
    thread: String,
    element: Located,
}

impl Reports {
    #[inline(always)]
    pub fn site(&mut self, address: u32) -> u32 {
        match self.sites.get(address as usize) {
            Some(&site) if site > 0 => site - 1,
            _ => self.add_site(address),
        }
    }

    #[cold]
    fn add_site(&mut self, address: u32) -> u32 {
        let site = (self.addresses.len() as u32).min(Mark::LAST_SITE);
        self.addresses.push(address);
        self.sites
            .resize(self.sites.len().max(address as usize + 1), 0);
        self.sites[address as usize] = site + 1;
        site
    }

    pub fn address(&self, site: u32) -> u32 {
        self.addresses[site as usize]
    }

    pub fn is_new_race(&mut self, first: u32, second: u32) -> bool {
        self.races.len() < MOST_KEPT
            && self
                .racing_sites
                .insert((first.min(second), first.max(second)))
    }

    pub fn add_race(&mut self, race: Race, array: String) {
        self.races.push((race, array));
    }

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

    pub fn is_new_read(&mut self, address: u32) -> bool {
        self.reads.len() < MOST_KEPT && self.reading_addresses.insert(address)
    }

    pub fn add_read(&mut self, span: Option<Span>, thread: String, element: Located) {
        self.reads.push(UnwrittenRead {
            span,
            thread,
            element,
        });
    }

    #[inline(always)]
    pub fn count(&self) -> usize {
        self.races.len() + self.reads.len()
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
            .map(|races| {
                let places = races
                    .iter()
                    .flat_map(|(race, _)| [race.later.span, race.earlier.span]);
                with_places(
                    races[0].0.diagnostic(sources),
                    sources,
                    places,
                    "this races too",
                )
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
        races.chain(reads).chain(shortage).collect()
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
fn is_same_race(
    (a, a_array): &(Race, String),
    (b, b_array): &(Race, String),
    sources: &Sources,
) -> bool {
    let lines = |race: &Race| -> [Option<(FileId, u32)>; 2] {
        [race.earlier.span, race.later.span].map(|span| span.map(|span| line(span, sources)))
    };
    let ([a_first, a_second], b_lines) = (lines(a), lines(b));
    (a_array == b_array || (lacks_barrier(a) && lacks_barrier(b)))
        && (b_lines.contains(&a_first) || b_lines.contains(&a_second))
}

fn lacks_barrier(race: &Race) -> bool {
    race.why == Unordered::NoBarrier && race.earlier.span != race.later.span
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
            space,
            origin,
        } = &self.element;
        let what = if element.starts_with('[') {
            format!("element `{element}` of an array")
        } else {
            format!("`{element}`")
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
