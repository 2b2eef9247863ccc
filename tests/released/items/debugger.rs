//! The public items of `tgc_debugger`.

use std::io;
use std::ops::Range;

use tgc_assembler as assembler;
use tgc_debugger::*;
use tgc_diagnostics as diagnostics;
use tgc_driver as driver;
use tgc_simulator as simulator;

use super::any;

#[rustfmt::skip]
fn items() {
    fields!(Breakpoint {
        number: u32, target: Target, condition: Option<String>, is_temporary: bool, hits: u64
    });
    implements!(Breakpoint: Clone, Debug, Send, Sync);

    exhaustive!(Direction { Forward, Backward });
    implements!(Direction: Copy, Debug, Eq, Send, Sync);

    fields!(Disassembled { place: Place, labels: Vec<String>, text: String });
    implements!(Disassembled: Clone, Debug, Send, Sync);

    let _ = Frame { thread: any::<u32>(), depth: any::<usize>() };
    implements!(Frame: Copy, Debug, Default, Eq, Send, Sync);

    let _ = Line { file: any::<diagnostics::FileId>(), number: any::<u32>() };
    implements!(Line: Copy, Debug, Eq, Send, Sync);

    implements!(Mistake: Clone, Eq, Error, Send, Sync);

    variants!(Motion { Continue, Instruction, Into, Over, Out, Barrier });
    implements!(Motion: Copy, Debug, Eq, Send, Sync);

    fields!(Place { address: u32, function: String, line: Option<Line>, column: u32 });
    implements!(Place: Clone, Debug, Eq, Send, Sync);

    variants!(Stop {
        Arrived, Breakpoint { number: u32, threads: Vec<u32> },
        Watchpoint { number: u32, write: Write }, BadCondition { number: u32, mistake: Mistake },
        Findings(Vec<diagnostics::Diagnostic>), Start, End { faulted: bool }, Interrupted
    });
    implements!(Stop: Clone, Debug, Send, Sync);

    variants!(Target { Line(Line), Instruction(u32), Element(String) });
    implements!(Target: Clone, Debug, Eq, Send, Sync);

    fields!(Thread { index: u32, name: String, state: ThreadState, place: Option<Place> });
    implements!(Thread: Clone, Debug, Send, Sync);

    exhaustive!(ThreadState { Executing, MaskedOff, AtBarrier, Finished });
    implements!(ThreadState: Copy, Debug, Eq, Send, Sync);

    fields!(Variable {
        name: String, value: String, type_name: String, length: Option<u32>, expression: String,
        is_element: bool
    });
    implements!(Variable: Clone, Debug, Send, Sync);

    fields!(Write {
        element: String, thread: String, place: Place, step: u64, old: Option<String>, new: String
    });
    implements!(Write: Clone, Debug, Send, Sync);

    let _: Result<Breakpoint, Mistake> = Session::break_at_line(any::<&mut Session>(), any::<Line>(), any::<Option<&str>>());
    let _: Result<Breakpoint, Mistake> = Session::break_at_function(any::<&mut Session>(), any::<&str>(), any::<Option<&str>>());
    let _: Result<Breakpoint, Mistake> = Session::break_at_address(any::<&mut Session>(), any::<u32>(), any::<Option<&str>>());
    let _: Result<Breakpoint, Mistake> = Session::watch(any::<&mut Session>(), any::<Frame>(), any::<&str>(), any::<Option<&str>>());
    let _: Vec<Breakpoint> = Session::breakpoints(any::<&Session>());
    let _: Result<(), Mistake> = Session::make_temporary(any::<&mut Session>(), any::<u32>());
    let _: Result<(), Mistake> = Session::set_condition(any::<&mut Session>(), any::<u32>(), any::<Option<&str>>());
    let _: Result<(), Mistake> = Session::delete(any::<&mut Session>(), any::<u32>());
    let _: Vec<Thread> = Session::threads(any::<&Session>());
    let _: Vec<Place> = Session::stack(any::<&Session>(), any::<u32>());
    let _: Vec<Variable> = Session::variables(any::<&Session>(), any::<Frame>());
    let _: Vec<Variable> = Session::arrays(any::<&Session>(), any::<Frame>());
    let _: Vec<Variable> = Session::registers(any::<&Session>(), any::<Frame>());
    let _: Result<Variable, Mistake> = Session::evaluate(any::<&Session>(), any::<Frame>(), any::<&str>());
    let _: Result<Vec<Variable>, Mistake> = Session::elements(any::<&Session>(), any::<Frame>(), any::<&str>(), any::<Range<u32>>());
    let _: Vec<Disassembled> = Session::disassemble(any::<&Session>(), any::<Range<u32>>());
    let _: Stop = Session::go(any::<&mut Session>(), any::<Motion>(), any::<Direction>(), any::<&simulator::Monitor>());
    let _: Stop = Session::run(any::<&mut Session>(), any::<&simulator::Monitor>());
    let _: Result<Option<Write>, Mistake> = Session::last_write(any::<&mut Session>(), any::<Frame>(), any::<&str>(), any::<&simulator::Monitor>());
    let _: Session = Session::new(any::<&driver::Prepared>(), any::<&simulator::Settings>(), any::<&simulator::Monitor>());
    let _: &assembler::Program = Session::program(any::<&Session>());
    let _: &driver::Findings = Session::analysis(any::<&Session>());
    let _: &[(u64, diagnostics::Diagnostic)] = Session::findings(any::<&Session>());
    let _: u64 = Session::step(any::<&Session>());
    let _: u64 = Session::last_step(any::<&Session>());
    let _: bool = Session::is_cut_short(any::<&Session>());
    Session::seek(any::<&mut Session>(), any::<u64>());
    Session::restart(any::<&mut Session>());
    let _: String = Session::take_output(any::<&mut Session>());
    let _: u32 = Session::selected(any::<&Session>());
    let _: Result<(), Mistake> = Session::select(any::<&mut Session>(), any::<u32>());
    let _: String = Session::name_threads(any::<&Session>(), any::<&[u32]>());

    implements!(Terminal: Send, Sync);
    let _: Terminal = Terminal::new(any::<diagnostics::Colour>());
    let _: String = Terminal::greeting(any::<&Terminal>(), any::<&Session>());
    let _: bool = Terminal::is_command(any::<&str>());
    let _: bool = Terminal::has_quit(any::<&Terminal>());
    let _: Result<String, Mistake> = Terminal::execute(any::<&mut Terminal>(), any::<&mut Session>(), any::<&str>(), any::<&simulator::Monitor>());

    let _: Option<Result<serde_json::Value, String>> = dap::read_message(any::<&mut std::io::Empty>());
    let _: io::Result<()> = dap::write_message(any::<&mut Vec<u8>>(), any::<&serde_json::Value>());
    dap::serve(any::<std::vec::IntoIter<Result<serde_json::Value, String>>>(), any::<&mut dyn FnMut(&serde_json::Value)>(), any::<&dyn dap::Files>());
}
