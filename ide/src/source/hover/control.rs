//! Which threads went each way at a choice, round a loop, or into a barrier?

use itertools::Itertools;
use tgc_assembler::Number;
use tgc_compiler::Probe;
use tgc_compiler::editor::{Statement, StatementKind};
use tgc_diagnostics::{Span, count};

use super::{Source, arrivals, expression, history, start_of, with_origin};
use crate::markdown;
use crate::run::{RecordedBlock, Run, Watched};
use crate::values::{self, Cell, History, Moment, Round, Series, Track, name_threads, times};

/// A `match` may have any number.
const MOST_CASES: usize = 16;

/// For the keyword that starts a statement or a clause.
pub(super) fn keyword(source: &Source, run: &Run, token: Span) -> Option<String> {
    let statement = source
        .own_statements()
        .find(|it| it.span.start == token.start)?;
    let block = run.block_of(&[start_of(statement.whole)])?;
    let text = match statement.kind {
        StatementKind::If | StatementKind::Elif => choice(source, &block, statement),
        StatementKind::While | StatementKind::For => rounds(&block, statement),
        StatementKind::Match => cases(source, &block, statement),
        StatementKind::Else | StatementKind::Case => {
            let body = statement.first_inside?;
            presence(source, &block, body, &arrivals(&block, body), "Taken by")
        }
        StatementKind::Return | StatementKind::Break | StatementKind::Continue => {
            let history = arrivals(&block, statement.span);
            presence(source, &block, statement.span, &history, "Taken by")
        }
        _ => return None,
    };
    Some(with_origin(&block, &[text]))
}

/// Sentences for one visit, and a table too where the threads part. For more visits, one or the other.
fn choice(source: &Source, block: &RecordedBlock<'_>, statement: &Statement) -> String {
    let history = history(block, Watched::starting(Probe::Condition, statement.span));
    let sentences = by_visit(source, block, statement.header, &history, |moment| {
        let answers = expression::track(block, "", moment);
        let way = |(word, holds): (&str, bool)| {
            let cells = answers.iter().flat_map(Track::present);
            let threads: Vec<u16> = cells
                .filter(|it| it.1.is_true() == holds)
                .map(|it| it.0)
                .collect();
            (!threads.is_empty()).then(|| match block.is_host() {
                true => format!("**{word}**."),
                false => format!("**{word}** in {}.", name_threads(block.scene, &threads)),
            })
        };
        let ways = [("True", true), ("False", false)].into_iter();
        let ways = ways.filter_map(way).join(" ");
        values::with_absent(ways, block, &moment.visit.threads)
    });
    let noun = source.noun_for_visits(block, statement.header, history.count);
    let series = Series::of(noun, &history, |moment| {
        Vec::from_iter(expression::track(block, "condition", moment))
    });
    let threads_part = (series.rounds.iter()).any(|it| it.tracks[0].uniform().is_none());
    let table = threads_part.then(|| values::whole_block(block, &series));
    match table.flatten() {
        Some(table) if history.count == 1 => format!("{sentences}\n\n{table}"),
        Some(table) => format!(
            "The condition is true (`T`) in some threads, and false (`F`) in others:\n\n{table}"
        ),
        None => sentences,
    }
}

fn presence(
    source: &Source,
    block: &RecordedBlock<'_>,
    span: Span,
    history: &History<'_>,
    lead: &str,
) -> String {
    if block.is_host() && history.count > 0 {
        return format!("{lead} the host code{}.", times(history.count));
    }
    by_visit(source, block, span, history, |moment| {
        let threads = name_threads(block.scene, &moment.visit.threads);
        format!("{lead} {threads}.")
    })
}

fn rounds(block: &RecordedBlock<'_>, statement: &Statement) -> String {
    let starts = arrivals(block, statement.span);
    let Some(body) = statement.first_inside.filter(|_| starts.count > 0) else {
        return block.nobody_came().to_owned();
    };
    let body = arrivals(block, body);
    let cell = |(&starts, &made): (&u64, &u64)| {
        (starts > 0).then(|| Cell::scalar(Number::Int64(made as i64)))
    };
    let cells = std::iter::zip(&starts.thread_counts, &body.thread_counts).map(cell);
    let track = Track {
        name: "rounds".to_owned(),
        cells: cells.collect(),
    };
    let total = match starts.count {
        1 if block.scene.is_complete => String::new(),
        1 => " before the run stops".to_owned(),
        starts => format!(
            ", counting all {} of the loop",
            count(starts as usize, "run")
        ),
    };
    if track.uniform().is_none() {
        let series = Series {
            noun: "round",
            rounds: vec![Round {
                number: 1,
                tracks: vec![track],
            }],
        };
        let table = values::describe_series(block, &series);
        let mut text = format!("Some threads make more rounds than others{total}:\n\n{table}");
        if starts.count == 1 && body.count > 1 {
            let members = |moment: &Moment<'_>| name_threads(block.scene, &moment.visit.threads);
            text += "\n\n";
            text += &values::describe_visits(block, &body, "round", members);
        }
        return text;
    }
    let threads = starts.threads();
    let made = body.thread_counts[usize::from(threads[0])];
    let made = count(made as usize, "round");
    if block.is_host() {
        return format!("The loop makes {made}{total}.");
    }
    let who = values::capitalised(&name_threads(block.scene, &threads));
    let verb = if threads.len() == 1 { "makes" } else { "make" };
    values::with_absent(format!("{who} {verb} {made}{total}."), block, &threads)
}

fn cases(source: &Source, block: &RecordedBlock<'_>, statement: &Statement) -> String {
    if arrivals(block, statement.span).count == 0 {
        return block.nobody_came().to_owned();
    }
    let is_case = |it: &&Statement| it.kind == StatementKind::Case && it.whole == statement.whole;
    let cases: Vec<&Statement> = source.own_statements().filter(is_case).collect();
    let item = |case: &&Statement| {
        let history = arrivals(block, case.first_inside?);
        let who = match history.count {
            0 if block.is_host() => "not taken".to_owned(),
            _ if block.is_host() => "taken".to_owned(),
            _ => name_threads(block.scene, &history.threads()),
        };
        let header = markdown::as_code(source.text_of(case.header));
        Some(format!("- `{header}`: {who}{}", times(history.count)))
    };
    let mut items: Vec<String> = cases.iter().take(MOST_CASES).filter_map(item).collect();
    items.extend((cases.len() > MOST_CASES).then(|| "- …".to_owned()));
    items.join("\n")
}

pub(super) fn barrier(source: &Source, block: &RecordedBlock<'_>, call: Span) -> String {
    let history = history(block, Watched::exactly(Probe::Barrier, call));
    let noun = source.noun_for_visits(block, call, history.count);
    values::describe_barrier(block, &history, noun)
}

fn by_visit(
    source: &Source,
    block: &RecordedBlock<'_>,
    span: Span,
    history: &History<'_>,
    describe: impl Fn(&Moment<'_>) -> String,
) -> String {
    let noun = source.noun_for_visits(block, span, history.count);
    values::describe_visits(block, history, noun, describe)
}
