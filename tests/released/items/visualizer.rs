//! The public items of `tgc_visualizer`.

use tgc_assembler as assembler;
use tgc_simulator as simulator;
use tgc_visualizer::*;

use super::any;

#[rustfmt::skip]
fn items() {
    implements!(Timing: Clone, Debug, Default, Send, Sync);
    let _: Option<Timing> = Timing::measure(any::<&simulator::Film>(), any::<&simulator::Monitor>(), any::<fn(simulator::hardware::Listener) -> simulator::hardware::Profile>());

    let _ = Show { title: any::<&str>(), film: any::<&simulator::Film>(), program: any::<&assembler::Program>(), machine: any::<&simulator::hardware::Description>(), timing: any::<Option<&Timing>>(), style: any::<Option<Style>>() };
    implements!(Show: Copy, Debug, Send, Sync);

    exhaustive!(Style { Bars, Heatmap });
    implements!(Style: Copy, Debug, Eq, Send, Sync);

    let _: String = html(any::<&Show>());
    let _: Vec<u8> = gif(any::<&Show>());
    let _: Vec<u8> = png(any::<&Show>());
}
