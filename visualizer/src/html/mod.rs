//! How does a film become one web page? It is written as data into a template, beside the style
//! sheet and the player from `page/`.
//!
//! Users' text occurs only inside that data, where nothing can end the element that holds it.

mod data;
mod frames;
mod hardware;
mod overview;
mod run;

use serde_json::Value;

use crate::{RunShow, Show};

const TEMPLATE: &str = include_str!("../../page/page.html");
const OVERVIEW: &str = include_str!("../../page/overview.html");
const STYLE: &str = concat!(
    include_str!("../../page/page.css"),
    include_str!("../../page/overview.css")
);

/// Each comes after those that it imports.
const PLAYER: &[&str] = &[
    include_str!("../../page/dom.js"),
    include_str!("../../page/values.js"),
    include_str!("../../page/film.js"),
    include_str!("../../page/paint.js"),
    include_str!("../../page/player.js"),
    include_str!("../../page/controls.js"),
    include_str!("../../page/costs.js"),
    include_str!("../../page/charts.js"),
    include_str!("../../page/memory.js"),
    include_str!("../../page/cell.js"),
    include_str!("../../page/mask.js"),
    include_str!("../../page/exchange.js"),
    include_str!("../../page/timeline.js"),
    include_str!("../../page/cores.js"),
    include_str!("../../page/roofline.js"),
    include_str!("../../page/registers.js"),
    include_str!("../../page/findings.js"),
    include_str!("../../page/listings.js"),
    include_str!("../../page/theme.js"),
    include_str!("../../page/host.js"),
    include_str!("../../page/address.js"),
    include_str!("../../page/blocks.js"),
    include_str!("../../page/overview.js"),
    include_str!("../../page/pictures.js"),
    include_str!("../../page/gallery.js"),
    include_str!("../../page/grid.js"),
    include_str!("../../page/run.js"),
    include_str!("../../page/navigation.js"),
    include_str!("../../page/main.js"),
];

/// A page takes no further block that would make it larger than this.
const MOST_BYTES: usize = 10_000_000;

/// Fewer frames than a film has, if that block alone would take most of a page. How well it packs shows only afterwards.
pub fn frames_that_fit(show: &Show) -> Option<usize> {
    let (bytes, room) = (html(show).len() as u64, MOST_BYTES as u64 * 3 / 4);
    // Where frames lie further apart, each holds more changes.
    (bytes > room).then(|| (show.film.frames.len() as u64 * (room / 2) / bytes) as usize)
}

/// One page that needs no other file and no network.
pub fn html(show: &Show) -> String {
    page(&data::describe(show), |_| run::describe_alone(show))
}

/// The same with the overview of the run, and with as many of its other blocks as fit.
pub fn run_html(show: &RunShow) -> String {
    let film = data::describe(&show.chosen());
    page(&film, |room| run::describe(show, room))
}

/// `run` is told how many bytes are left.
fn page(film: &Value, run: impl FnOnce(usize) -> String) -> String {
    let player: Vec<&str> = PLAYER
        .iter()
        .flat_map(|file| file.lines())
        .filter(|line| !line.starts_with("import "))
        .collect();
    let shell = TEMPLATE
        .replace("{{overview}}", OVERVIEW)
        .replace("{{style}}", STYLE)
        .replace("{{player}}", &player.join("\n"));
    // The data goes in last, so that its text is never searched for a placeholder.
    let (before, after) = shell.split_once("{{film}}").expect("the page has a film");
    let film = embed(film);
    let between = r#"</script><script id="run" type="application/json">"#;
    let run = run(MOST_BYTES.saturating_sub(shell.len() + film.len() + between.len()));
    [before, &film, between, &run, after].concat()
}

/// In JSON a `<` can only be inside a string, where the escape means the same.
fn embed(value: &Value) -> String {
    value.to_string().replace('<', "\\u003c")
}
