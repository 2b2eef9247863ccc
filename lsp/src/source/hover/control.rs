//! Which threads went each way at a choice, round a loop, or into a barrier?

use tgc_assembler::{Element, Number};
use tgc_compiler::Probe;
use tgc_compiler::editor::{Statement, StatementKind};
use tgc_diagnostics::{Span, count};

use super::{Source, arrivals, expression, history, start_of, with_origin};
use crate::run::{Place, Run, Watched};
use crate::values::{self, Cell, History, Moment, Round, Series, Track, name_threads, times};

/// A `match` may have any number.
const MOST_CASES: usize = 16;

/// For the keyword that starts a statement or a clause.
pub(super) fn keyword(source: &Source, run: &Run, token: Span) -> Option<String> {
    let statement = source
        .own_statements()
        .find(|it| it.span.start == token.start)?;
    let place = run.place_of(&[start_of(statement.whole)])?;
    let text = match statement.kind {
        StatementKind::If | StatementKind::Elif => choice(source, &place, statement),
        StatementKind::While | StatementKind::For => rounds(&place, statement),
        StatementKind::Match => cases(source, &place, statement),
        StatementKind::Else | StatementKind::Case => {
            let body = statement.first_inside?;
            presence(source, &place, body, &arrivals(&place, body), "Taken by")
        }
        StatementKind::Return | StatementKind::Break | StatementKind::Continue => {
            let history = arrivals(&place, statement.span);
            presence(source, &place, statement.span, &history, "Taken by")
        }
        _ => return None,
    };
    Some(with_origin(&place, &[text]))
}

/// Sentences for one visit, and a table too where the threads part. For more visits, one or the other.
fn choice(source: &Source, place: &Place<'_>, statement: &Statement) -> String {
    let history = history(place, Watched::starting(Probe::Condition, statement.span));
    let sentences = by_visit(source, place, statement.header, &history, |moment| {
        let answers = expression::track(place, "", moment);
        let way = |(word, holds): (&str, bool)| {
            let cells = answers.iter().flat_map(Track::present);
            let threads: Vec<u16> = cells
                .filter(|it| it.1.is_true() == holds)
                .map(|it| it.0)
                .collect();
            (!threads.is_empty()).then(|| match place.is_host() {
                true => format!("**{word}**."),
                false => format!("**{word}** in {}.", name_threads(place.scene, &threads)),
            })
        };
        let ways = [("True", true), ("False", false)]
            .into_iter()
            .filter_map(way);
        let absent = values::name_absent(place, &moment.visit.threads);
        ways.chain(absent).collect::<Vec<_>>().join(" ")
    });
    let round = |moment: &Moment<'_>| {
        let tracks = vec![expression::track(place, "condition", moment)?];
        Some(Round {
            number: moment.number,
            tracks,
        })
    };
    let series = Series {
        noun: source.noun_for_visits(place, statement.header, history.count),
        rounds: history.moments.iter().filter_map(round).collect(),
    };
    let threads_part = series
        .rounds
        .iter()
        .any(|it| it.tracks[0].uniform().is_none());
    match threads_part
        .then(|| values::whole_block(place, &series))
        .flatten()
    {
        Some(table) if history.count == 1 => format!("{sentences}\n\n{table}"),
        Some(table) => format!(
            "The condition is true (`T`) in some threads, and false (`F`) in others:\n\n{table}"
        ),
        None => sentences,
    }
}

fn presence(
    source: &Source,
    place: &Place<'_>,
    span: Span,
    history: &History<'_>,
    lead: &str,
) -> String {
    if place.is_host() && history.count > 0 {
        return format!("{lead} the host code{}.", times(history.count));
    }
    by_visit(source, place, span, history, |moment| {
        format!(
            "{lead} {}.",
            name_threads(place.scene, &moment.visit.threads)
        )
    })
}

fn rounds(place: &Place<'_>, statement: &Statement) -> String {
    let starts = arrivals(place, statement.span);
    let Some(body) = statement.first_inside.filter(|_| starts.count > 0) else {
        return place.nobody_came().to_owned();
    };
    let body = arrivals(place, body);
    let cell = |(&starts, &made): (&u64, &u64)| {
        (starts > 0).then(|| Cell::scalar(Element::Int64, Number::Int64(made as i64)))
    };
    let cells = starts
        .thread_counts
        .iter()
        .zip(&body.thread_counts)
        .map(cell);
    let track = Track {
        name: "rounds".to_owned(),
        cells: cells.collect(),
    };
    let total = match starts.count {
        1 if place.scene.is_complete => String::new(),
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
        let table = values::describe_series(place, &series);
        let mut text = format!("Some threads make more rounds than others{total}:\n\n{table}");
        if starts.count == 1 && body.count > 1 {
            let members = |moment: &Moment<'_>| name_threads(place.scene, &moment.visit.threads);
            text = format!(
                "{text}\n\n{}",
                values::describe_visits(place, &body, "round", members)
            );
        }
        return text;
    }
    let threads = starts.threads();
    let made = count(
        body.thread_counts[usize::from(threads[0])] as usize,
        "round",
    );
    if place.is_host() {
        return format!("The loop makes {made}{total}.");
    }
    let who = values::capitalised(&name_threads(place.scene, &threads));
    let verb = if threads.len() == 1 { "makes" } else { "make" };
    let sentences = [
        Some(format!("{who} {verb} {made}{total}.")),
        values::name_absent(place, &threads),
    ];
    sentences
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join(" ")
}

fn cases(source: &Source, place: &Place<'_>, statement: &Statement) -> String {
    if arrivals(place, statement.span).count == 0 {
        return place.nobody_came().to_owned();
    }
    let is_case = |it: &&Statement| it.kind == StatementKind::Case && it.whole == statement.whole;
    let cases: Vec<&Statement> = source.own_statements().filter(is_case).collect();
    let item = |case: &&Statement| {
        let history = arrivals(place, case.first_inside?);
        let who = match history.count {
            0 if place.is_host() => "not taken".to_owned(),
            _ if place.is_host() => "taken".to_owned(),
            _ => name_threads(place.scene, &history.threads()),
        };
        let header = values::as_code(source.text_of(case.header));
        Some(format!("- `{header}`: {who}{}", times(history.count)))
    };
    let mut items: Vec<String> = cases.iter().take(MOST_CASES).filter_map(item).collect();
    items.extend((cases.len() > MOST_CASES).then(|| "- …".to_owned()));
    items.join("\n")
}

pub(super) fn barrier(source: &Source, place: &Place<'_>, call: Span) -> String {
    let history = history(place, Watched::exactly(Probe::Barrier, call));
    let noun = source.noun_for_visits(place, call, history.count);
    values::describe_barrier(place, &history, noun)
}

fn by_visit(
    source: &Source,
    place: &Place<'_>,
    span: Span,
    history: &History<'_>,
    describe: impl Fn(&Moment<'_>) -> String,
) -> String {
    let noun = source.noun_for_visits(place, span, history.count);
    values::describe_visits(place, history, noun, describe)
}
