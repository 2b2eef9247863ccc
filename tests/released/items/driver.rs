//! The public items of `tgc_driver`.

use std::io;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use tgc_assembler as assembler;
use tgc_compiler as compiler;
use tgc_diagnostics as diagnostics;
use tgc_driver::*;
use tgc_simulator as simulator;

use super::any;

#[rustfmt::skip]
fn items() {
    fields!(Comparison {
        difference: Option<Difference>, compared: Vec<String>, instructions: u64,
        reference_instructions: u64
    });
    implements!(Comparison: Clone, Debug, Send, Sync);
    let _: Result<Comparison, Refusal> = Comparison::of(any::<(&Report, &str)>(), any::<(&Report, &str)>());
    let _: String = Comparison::float_rule();

    fields!(Difference { place: String, found: String, expected: String });
    implements!(Difference: Clone, Debug, Send, Sync);

    variants!(ArrayFormat { Npy, Csv, Text, Json });
    implements!(ArrayFormat: Copy, Debug, Eq, Send, Sync);
    let _: Result<ArrayFormat, Refusal> = ArrayFormat::of(any::<&Path>());
    let _: u64 = ArrayFormat::size_limit(any::<ArrayFormat>(), any::<u64>());
    let _: Result<Data, Refusal> = ArrayFormat::read(any::<ArrayFormat>(), any::<&str>(), any::<&[u8]>());
    let _: Vec<u8> = ArrayFormat::write(any::<ArrayFormat>(), any::<&simulator::Array>());

    implements!(Data: Clone, Debug, Send, Sync);
    let _: Result<Data, Refusal> = Data::parse(any::<&str>(), any::<&str>());

    exhaustive!(Failure { Refused(Refusal), Rejected(Findings) });
    implements!(Failure: Clone, Error, From<Refusal>, Send, Sync);

    fields!(Refusal {
        code: Option<diagnostics::Code>, message: String, notes: Vec<String>, help: Option<String>
    });
    implements!(Refusal: Clone, Eq, Error, Send, Sync);
    let _: Refusal = Refusal::new(any::<String>());
    let _: Refusal = Refusal::code(any::<Refusal>(), any::<diagnostics::Code>());
    let _: Refusal = Refusal::note(any::<Refusal>(), any::<String>());
    let _: Refusal = Refusal::help(any::<Refusal>(), any::<String>());
    let _: Refusal = Refusal::suggest(any::<Refusal>(), any::<&str>(), any::<Vec<&str>>());
    let _: Refusal = Refusal::at(any::<Refusal>(), any::<String>());

    implements!(Findings: Clone, Debug, Default, Send, Sync);
    let _: Findings = Findings::new(any::<diagnostics::Sources>(), any::<Vec<diagnostics::Diagnostic>>());
    let _: &diagnostics::Sources = Findings::sources(any::<&Findings>());
    let _: &[diagnostics::Diagnostic] = Findings::diagnostics(any::<&Findings>());
    let _: bool = Findings::has_errors(any::<&Findings>());
    let _: Option<diagnostics::Diagnostic> = Findings::judge(any::<&Findings>(), any::<&diagnostics::Diagnostic>());

    fields!(Policy { obeys_comments: bool });
    implements!(Policy: Clone, Debug, Default, Send, Sync);
    let _: Result<(), Refusal> = Policy::allow(any::<&mut Policy>(), any::<Selector>());
    let _: Result<(), Refusal> = Policy::deny(any::<&mut Policy>(), any::<Selector>());

    variants!(Selector { Code(diagnostics::Code), Warnings });
    implements!(Selector: Copy, Debug, Display, Eq, FromStr, Hash, Send, Sync);

    variants!(FileKind { Source, Ir, Assembly, Binary });
    implements!(FileKind: Copy, Debug, Eq, Send, Sync);
    let _: Option<FileKind> = FileKind::of(any::<&Path>());
    let _: u64 = FileKind::size_limit(any::<FileKind>());

    variants!(Input {
        Source(Arc<diagnostics::SourceFile>), Ir(Arc<diagnostics::SourceFile>),
        Assembly(Arc<diagnostics::SourceFile>),
        Binary { name: String, program: Box<assembler::Program> }
    });
    implements!(Input: Clone, Debug, Send, Sync);
    let _: Result<Input, Failure> = Input::decode(any::<&str>(), any::<FileKind>(), any::<&[u8]>());
    let _: &str = Input::name(any::<&Input>());

    fields!(Job {
        input: Input, imports: &(dyn compiler::Imports + Sync), options: compiler::Options,
        policy: Policy
    });
    implements!(Job: Send, Sync);
    let _: Result<(String, Findings), Failure> = Job::build_classic(any::<&Job>(), any::<&LaunchRequest>(), any::<&simulator::Settings>());
    let _: Job = Job::new(any::<Input>(), any::<&(dyn compiler::Imports + Sync)>(), any::<compiler::Options>());
    let _: Result<(assembler::Program, Findings), Failure> = Job::build(any::<&Job>());
    let _: Result<(String, Findings), Failure> = Job::print_stage(any::<&Job>(), any::<compiler::Stage>());
    let _: Result<Vec<compiler::KernelSignature>, Failure> = Job::kernels(any::<&Job>(), any::<&Arc<diagnostics::SourceFile>>());
    let _: Result<Prepared, Failure> = Job::prepare(any::<&Job>(), any::<&LaunchRequest>(), any::<&simulator::Settings>());
    let _: Result<Findings, Failure> = Job::findings(any::<&Job>(), any::<&LaunchRequest>(), any::<&simulator::Settings>());
    let _: Result<String, Failure> = Job::run_passes(any::<&Job>(), any::<&[compiler::NamedPass]>(), any::<Option<fn(compiler::NamedPass, &str)>>());
    let _: Result<Vec<String>, Failure> = Job::tests(any::<&Job>());
    let _: TestRun = Job::run_test(any::<&Job>(), any::<&str>(), any::<&simulator::Settings>(), any::<&simulator::Monitor>());

    fields!(BareRequest {
        memory_words: Option<u32>, shared_words: Option<u32>, registers: Option<u32>,
        data: Vec<(u32, Vec<i32>)>, register_values: Vec<(u32, i32)>, dump: bool
    });
    implements!(BareRequest: Clone, Debug, Default, Send, Sync);

    fields!(LaunchRequest {
        kernel: Option<String>, blocks: Option<[u32; 3]>, threads: Option<[u32; 3]>,
        arguments: Vec<(String, Data)>, saves: Vec<(String, ArrayFormat)>, bare: BareRequest
    });
    implements!(LaunchRequest: Clone, Debug, Default, Send, Sync);

    fields!(Prepared { program: assembler::Program, entry: simulator::Entry, findings: Findings });
    implements!(Prepared: Clone, Debug, Send, Sync);
    let _: Report = Prepared::run(any::<Prepared>(), any::<&simulator::Settings>(), any::<&simulator::Monitor>(), any::<&mut dyn FnMut(&str) -> std::ops::ControlFlow<()>>());
    let _: (Report, simulator::hardware::Profile) = Prepared::profile(any::<Prepared>(), any::<&simulator::Settings>(), any::<&simulator::Monitor>(), any::<&mut dyn FnMut(&str) -> std::ops::ControlFlow<()>>(), any::<&simulator::hardware::Description>(), any::<Option<simulator::hardware::Listener>>());
    let _: (Report, simulator::Recording) = Prepared::watch(any::<Prepared>(), any::<&simulator::Settings>(), any::<&simulator::Monitor>(), any::<simulator::Focus>(), any::<fn(&assembler::Instruction) -> bool>());
    let _: (Report, Option<simulator::Film>) = Prepared::record(any::<Prepared>(), any::<&simulator::Settings>(), any::<&simulator::Monitor>(), any::<&mut dyn FnMut(&str) -> std::ops::ControlFlow<()>>(), any::<&simulator::Shot>());

    fields!(BareMachine {
        memory: Vec<i32>, changed: Vec<Range<usize>>, registers: Option<Vec<Vec<i32>>>
    });
    implements!(BareMachine: Clone, Debug, Eq, Send, Sync);

    fields!(Launch { kernel: String, grid: diagnostics::naming::Grid, instructions: u64 });
    implements!(Launch: Clone, Debug, Eq, Send, Sync);

    fields!(Report {
        findings: Findings, refusal: Option<Refusal>, ending: Option<simulator::Ending>,
        launches: Vec<Launch>, arrays: Option<Vec<(String, simulator::Array)>>,
        bare: Option<BareMachine>, profile: Option<Box<profile::Profiled>>,
        comparison: Option<Box<Comparison>>
    });
    implements!(Report: Clone, Debug, Default, From<Failure>, From<Findings>, From<Refusal>, Send, Sync);
    let _: bool = Report::is_ok(any::<&Report>());
    let _: bool = Report::is_wrong(any::<&Report>());
    let _: bool = Report::was_cancelled(any::<&Report>());
    let _: bool = Report::finished(any::<&Report>());

    fields!(TestRun { report: Report, output: String, is_output_cut: bool });
    implements!(TestRun: Clone, Debug, Default, From<Failure>, Send, Sync);
    let _: bool = TestRun::passed(any::<&TestRun>());

    implements!(machine::Timeline: Send, Sync);
    let _: machine::Timeline = machine::Timeline::new(any::<Arc<assembler::Program>>(), any::<&simulator::hardware::Description>());
    let _: std::ops::ControlFlow<()> = machine::Timeline::hear(any::<&mut machine::Timeline>(), any::<u64>(), any::<&simulator::hardware::Event>());
    let _: Option<String> = machine::Timeline::omission(any::<&machine::Timeline>());
    let _: String = machine::Timeline::finish(any::<machine::Timeline>());

    implements!(machine::Trace: Send, Sync);
    let _: &str = machine::Trace::HEADING;
    let _: machine::Trace = machine::Trace::new(any::<Arc<assembler::Program>>(), any::<&simulator::hardware::Description>());
    let _: Option<String> = machine::Trace::line(any::<&machine::Trace>(), any::<u64>(), any::<&simulator::hardware::Event>());

    fields!(profile::Line {
        file: diagnostics::FileId, number: u32, counters: simulator::hardware::Counters,
        instructions: Vec<(u32, simulator::hardware::Counters)>
    });
    implements!(profile::Line: Clone, Debug, Send, Sync);

    fields!(profile::Profiled {
        program: assembler::Program, machine: simulator::hardware::Description,
        profile: simulator::hardware::Profile
    });
    implements!(profile::Profiled: Clone, Debug, Display, Send, Sync);
    let _: profile::Profiled = profile::Profiled::new(any::<assembler::Program>(), any::<simulator::hardware::Description>(), any::<simulator::hardware::Profile>());

    let _: u8 = on_big_stack(any::<fn() -> u8>());
    let _: Result<diagnostics::Code, Refusal> = code_named(any::<&str>());
    let _: (compiler::Outline, Findings) = outline(any::<&Arc<diagnostics::SourceFile>>(), any::<&(dyn compiler::Imports + Sync)>());
    let _: io::Result<()> = write_json(any::<Vec<u8>>(), any::<&[Report]>(), any::<&str>(), any::<bool>());
    let _: Result<compiler::NamedPass, Refusal> = pass_named(any::<&str>());
    let _: u64 = machine::SIZE_LIMIT;
    let _: Result<simulator::hardware::Description, Refusal> = machine::read(any::<&str>(), any::<&[u8]>());
    let _: Result<simulator::hardware::Description, Refusal> = machine::built_in(any::<&str>());
    let _: String = machine::write(any::<&simulator::hardware::Description>());
    let _: Option<String> = profile::advise_instruction(any::<&assembler::Program>(), any::<&simulator::hardware::Description>(), any::<diagnostics::naming::Grid>(), any::<u32>(), any::<&simulator::hardware::Counters>());
    let _: Vec<String> = profile::advise_launch(any::<&simulator::hardware::Description>(), any::<&simulator::hardware::LaunchProfile>());
    let _: Vec<profile::Line> = profile::lines(any::<&assembler::Program>(), any::<&[(u32, simulator::hardware::Counters)]>());
}
