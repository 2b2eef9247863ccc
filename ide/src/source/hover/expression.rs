//! What did a variable, an element, an attribute or a call give in each thread?

use itertools::Itertools;
use tgc_assembler::{DebugType, Space};
use tgc_compiler::Probe;
use tgc_diagnostics::{Span, naming};

use super::{Source, control, history, is_in_word, record, register, with_origin};
use crate::markdown;
use crate::run::{RecordedBlock, Run, Watched};
use crate::values::{self, History, Moment, Series, Track};

/// In the order in which they run.
const PROBES: [Probe; 3] = [Probe::Index, Probe::Read, Probe::Written];

/// A longer expression does not label its own row.
const LONGEST_LABEL: usize = 20;

/// On the `a` of `a[i]` this gives the element, and then the array.
pub(super) fn values(source: &Source, run: &Run, token: Span) -> Option<String> {
    let around = run.probes().filter(|(span, _)| span.contains(token));
    let mut around: Vec<(Span, Probe)> = around.collect();
    around.retain(|(_, probe)| PROBES.contains(probe) || *probe == Probe::Barrier);
    around.sort_by_key(|(span, _)| span.end - span.start);
    let applied = around
        .iter()
        .find(|(span, _)| is_applied(source, token, *span));
    let named = around.iter().find(|(span, _)| span.end == token.end);
    let chosen = applied.into_iter().chain(named);
    let spans: Vec<Span> = chosen.map(|it| it.0).dedup().collect();
    let probes = PROBES.into_iter().chain([Probe::Barrier]);
    let pairs = spans.iter().cartesian_product(probes);
    let watched = pairs.map(|(&span, probe)| Watched::exactly(probe, span));
    let block = run.block_of(&watched.collect_vec())?;
    let mut parts = Vec::new();
    let is_stored = spans.len() > 1 && around.contains(&(spans[0], Probe::Written));
    for span in spans {
        if around.contains(&(span, Probe::Barrier)) {
            parts.push(control::barrier(source, &block, span));
        }
        parts.extend(shuffle(source, &block, span));
        parts.extend(describe(source, &block, span, is_stored));
        parts.extend(access(source, &block, span));
    }
    if parts.is_empty() {
        parts.push(block.nobody_came().to_owned());
    }
    Some(with_origin(&block, &parts))
}

fn shuffle(source: &Source, block: &RecordedBlock<'_>, span: Span) -> Option<String> {
    let history = History::of(block, &block.collectives(span));
    let noun = source.noun_for_visits(block, span, history.count);
    values::describe_shuffle(block, &history, noun)
}

/// How an element or an atomic coalesces or conflicts. The two halves of `+=` cost the same.
fn access(source: &Source, block: &RecordedBlock<'_>, span: Span) -> Option<String> {
    let (_, first) = block.accesses(span).next()?;
    let alike = (block.accesses(span)).filter(|(_, it)| it.opcode == first.opcode);
    let addresses: Vec<u32> = alike.map(|(address, _)| address).collect();
    let history = History::of(block, &addresses);
    let noun = source.noun_for_visits(block, span, history.count);
    values::describe_access(block, &history, noun)
}

/// Whether `whole` is a call or subscript of the word, or a subscript that the bracket opens.
fn is_applied(source: &Source, token: Span, whole: Span) -> bool {
    let (before, after) = source
        .text_of(whole)
        .split_at((token.start - whole.start) as usize);
    let after = after.trim_start_matches(is_in_word).trim_start();
    match source.text_of(token) {
        "[" => after.ends_with(']'),
        _ => is_dotted_name(before) && after.starts_with(['[', '(']),
    }
}

fn is_dotted_name(text: &str) -> bool {
    text.chars().all(|it| is_in_word(it) || it == '.')
}

/// `None` if no thread came. `is_stored` says that an array is seen just before a store to it.
fn describe(
    source: &Source,
    block: &RecordedBlock<'_>,
    span: Span,
    is_stored: bool,
) -> Option<String> {
    let histories = PROBES.map(|probe| history(block, Watched::exactly(probe, span)));
    let [_, read, written] = &histories;
    let leading = histories.iter().find(|history| history.count > 0)?;
    let noun = source.noun_for_visits(block, span, leading.count);
    let text = source.text_of(span);
    let name = Some(text).filter(|text| is_dotted_name(text));
    let held = if written.count > 0 { written } else { read };
    if let Some(array) = array(block, name, held, noun, is_stored) {
        return Some(array);
    }
    let label = markdown::as_code(text);
    let label = match name {
        Some(name) => name,
        None if label.chars().count() <= LONGEST_LABEL => &label,
        None if text.ends_with(')') => "result",
        None => "value",
    };
    let names = match (read.count, written.count) {
        (1.., 1..) => ["index", "before", "after"],
        _ => ["index", label, label],
    };
    let series = Series::of(noun, leading, |moment| {
        let tracks = |(history, name): (&History<'_>, &str)| match (history.moments.iter())
            .find(|it| it.number == moment.number)
        {
            Some(same) if record::dimensions(block, same).is_some() => {
                record::tracks(block, name, same)
            }
            same => Vec::from_iter(same.and_then(|it| track(block, name, it))),
        };
        // The values come before the index.
        let rows = [1, 2, 0].map(|row| (&histories[row], names[row]));
        rows.into_iter().flat_map(tracks).collect()
    });
    let values = values::describe_series(block, &series);
    let first = held.moments.first().filter(|_| !block.is_host());
    let first = first.filter(|it| record::dimensions(block, it).is_none());
    let register =
        first.and_then(|it| register::describe(source, block, it.address, span, written.count > 0));
    Some(match register {
        Some(register) => format!("{values}\n\n{register}"),
        None => values,
    })
}

/// The type of each value of a probe, and the position of its first operand.
fn holes(block: &RecordedBlock<'_>, moment: &Moment<'_>) -> Vec<(DebugType, usize)> {
    Probe::source_values(&block.program.code[moment.address as usize])
}

pub(super) fn track(block: &RecordedBlock<'_>, name: &str, moment: &Moment<'_>) -> Option<Track> {
    let holes = holes(block, moment).into_iter();
    let items: Vec<_> = holes.map(|(of, operand)| (of.dtype, operand)).collect();
    Track::read(name, block, moment.visit, &items)
}

/// The array at the first visit, and at the last if that differs.
fn array(
    block: &RecordedBlock<'_>,
    name: Option<&str>,
    history: &History<'_>,
    noun: &str,
    is_stored: bool,
) -> Option<String> {
    let describe = |moment: &Moment<'_>| {
        let contents = moment.visit.arrays.first()?;
        let (shape, table) = match record::dimensions(block, moment) {
            None => (&contents.shape[..], values::describe_array(contents)),
            Some(0) => return None,
            Some(outer) => (contents.shape.get(..outer)?, record::tables(block, moment)),
        };
        let shape = naming::shape(shape);
        Some((
            format!("has shape `{shape}`{}", viewer(block, moment)),
            table,
        ))
    };
    let subject = name.map_or("The array".to_owned(), |name| format!("`{name}`"));
    let (first, last) = (history.moments.first()?, history.moments.last()?);
    let lead = if is_stored {
        "Before the store in"
    } else {
        "In"
    };
    let when = |moment: &Moment<'_>| format!("{lead} {}", values::name_round(noun, moment.number));
    let (shape, at_first) = describe(first)?;
    Some(match describe(last) {
        Some((last_shape, at_last)) if (&last_shape, &at_last) == (&shape, &at_first) => {
            let moment = if is_stored { " Before the store:" } else { "" };
            format!("{subject} {shape}.{moment}\n\n{at_first}")
        }
        Some((last_shape, at_last)) => {
            let change = if last_shape == shape {
                String::new()
            } else {
                format!(", it {last_shape}")
            };
            let (first, last) = (when(first), when(last));
            format!(
                "{subject} {shape}. {first}:\n\n{at_first}\n\n{last}, the last{change}:\n\n{at_last}"
            )
        }
        None => format!("{subject} {shape}. {}:\n\n{at_first}", when(first)),
    })
}

/// Names the thread whose array is shown, if the others have their own.
fn viewer(block: &RecordedBlock<'_>, moment: &Moment<'_>) -> String {
    let differs = holes(block, moment).first().is_some_and(|&(of, operand)| {
        let is_own = |operand| {
            !moment
                .visit
                .bits(operand)
                .unwrap_or_default()
                .iter()
                .all_equal()
        };
        // A strided view starts at its offset, which is its last part.
        let offset = (of.parts().len() > 1).then(|| operand + of.registers() - 1);
        of.view.is_some_and(|it| it.space == Space::Local)
            || is_own(operand)
            || offset.is_some_and(is_own)
    });
    match moment.visit.threads.first() {
        Some(&thread) if differs => format!(" in {}", values::name_threads(block.scene, &[thread])),
        _ => String::new(),
    }
}
