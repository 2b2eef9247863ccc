//! Each `$0` in a program is hovered, and a snapshot holds what the run adds to the hover.

mod accesses;
mod control;
mod launches;
mod source_types;
mod trouble;
mod values;
mod warps;

use tgc_simulator::{Focus, Monitor};

use crate::fixture::Fixture;
use crate::run::Run;
use crate::source::Source;

fn run(text: &str, focus: Focus) -> (Source, Run) {
    let fixture = Fixture::new(text);
    let source = fixture.source();
    let run = Run::of_source(&source, &fixture, focus, &Monitor::default());
    (source, run)
}

fn hovers(text: &str) -> String {
    hovers_in(Focus::default(), text)
}

fn hovers_in(focus: Focus, text: &str) -> String {
    let (source, run) = run(text, focus);
    let plain = source.file().text();
    let hover = |(earlier, (marker, _)): (usize, (usize, &str))| {
        let offset = marker - 2 * earlier;
        let before = plain[..offset].rsplit('\n').next().unwrap().trim_start();
        let after = plain[offset..].lines().next().unwrap();
        let seen = source.seen_at(offset as u32, &run);
        let markdown = seen.map_or("(nothing)".to_owned(), |it| it.markdown);
        format!("════ {before}▸{after}\n{markdown}\n")
    };
    let all = text.match_indices("$0").enumerate().map(hover);
    all.collect::<Vec<_>>().join("\n")
}
