//! How does a film become one web page? It is written as data into a template, beside the style
//! sheet and the player from `page/`.
//!
//! Users' text occurs only inside that data, where nothing can end the element that holds it.

mod data;
mod frames;
mod hardware;

use crate::Show;

const TEMPLATE: &str = include_str!("../../page/page.html");
const STYLE: &str = include_str!("../../page/page.css");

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
    include_str!("../../page/registers.js"),
    include_str!("../../page/findings.js"),
    include_str!("../../page/listings.js"),
    include_str!("../../page/main.js"),
];

/// One page that needs no other file and no network.
pub fn html(show: &Show) -> String {
    let player: Vec<&str> = PLAYER
        .iter()
        .flat_map(|file| file.lines())
        .filter(|line| !line.starts_with("import "))
        .collect();
    // In JSON a `<` can only be inside a string, where the escape means the same.
    let film = data::describe(show).to_string().replace('<', "\\u003c");
    // The film goes in last, so that its text is never searched for a placeholder.
    TEMPLATE
        .replace("{{style}}", STYLE)
        .replace("{{player}}", &player.join("\n"))
        .replace("{{film}}", &film)
}
