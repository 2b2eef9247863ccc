//! The flags that say what to record of a run, and how to draw it.

use tgc_driver::{Extent, Medium, View};
use tgc_simulator::Pace;
use tgc_simulator::hardware::Description;
use tgc_visualizer::Style;

use crate::values::one_of;

const PACES: [(&str, Pace); 3] = [
    ("instruction", Pace::Instruction),
    ("line", Pace::Line),
    ("barrier", Pace::Barrier),
];
const STYLES: [(&str, Style); 2] = [("bars", Style::Bars), ("heatmap", Style::Heatmap)];

#[derive(clap::Args)]
pub struct FilmFlags {
    /// Which launch, from 0 [default: that of the first finding, or else the busiest]
    #[arg(long, value_name = "N")]
    launch: Option<u64>,
    /// Which block, from 0, along x first [default: that of the first finding, or else 0]
    #[arg(long, value_name = "N")]
    block: Option<u32>,
    /// Put only that block in the page, and not as many as fit in 10 MB
    #[arg(long)]
    one_block: bool,
    /// Show all launches and blocks in a picture, or open a page on that view
    #[arg(long)]
    whole_run: bool,
    /// How much of the run is one step
    #[arg(long, value_name = "UNIT", default_value = "line", value_parser = one_of(PACES))]
    step: Pace,
    /// Sample a longer run down to N frames [default: 100 to 4000 in HTML, 120 in GIF, 512 in PNG]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(2..=20_000))]
    frames: Option<u16>,
    /// How to draw arrays [default: chosen for each array]
    #[arg(long, value_parser = one_of(STYLES))]
    style: Option<Style>,
}

impl FilmFlags {
    pub fn view<'a>(&self, title: &'a str, medium: Medium, machine: &'a Description) -> View<'a> {
        let mut view = View::page(title, machine);
        (view.medium, view.style) = (medium, self.style);
        (view.shot.launch, view.shot.block) = (self.launch, self.block);
        (view.shot.pace, view.shot.frames) = (self.step, self.frames.map(usize::from));
        view.whole_run = self.whole_run;
        if self.one_block {
            view.extent = Extent::OneBlock;
        }
        view
    }
}
