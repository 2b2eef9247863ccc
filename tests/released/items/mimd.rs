//! The public items of `tgc_mimd`.

use std::io;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use tgc_compiler as compiler;
use tgc_diagnostics as diagnostics;
use tgc_driver as driver;
use tgc_mimd::*;
#[expect(unused_imports, reason = "second paths to items")]
use tgc_mimd::{generate::Layout as _, plan::Strategy as _};
use tgc_simulator as simulator;

use super::any;

#[rustfmt::skip]
fn items() {
    implements!(Application: Send, Sync);
    let _: &driver::Findings = Application::findings(any::<&Application>());
    let _: String = Application::listing(any::<&Application>());
    let _: Result<String, driver::Refusal> = Application::interpreter(any::<&Application>());
    let _: Outcome = Application::run(any::<&Application>(), any::<&simulator::Monitor>(), any::<&mut dyn FnMut(&str) -> std::ops::ControlFlow<()>>());

    variants!(Language { Source, Assembly });
    implements!(Language: Copy, Debug, Eq, Send, Sync);
    let _: Option<Language> = Language::of(any::<&Path>());

    fields!(Options {
        strategy: Strategy, word_bits: Option<u32>, layout: Layout, slice: u32, memory_words: u32,
        max_steps: u64, machine: simulator::hardware::Description
    });
    implements!(Options: Clone, Debug, Default, Send, Sync);

    implements!(Part: Send, Sync);
    let _: Part = Part::new(any::<Arc<diagnostics::SourceFile>>(), any::<Language>(), any::<&(dyn compiler::Imports + Sync)>(), any::<Option<u32>>());

    implements!(Measurements: Clone, Debug, Display, Send, Sync);
    let _: String = Measurements::to_json(any::<&Measurements>());

    fields!(Workload { scale: f64, pes: u32, machine: simulator::hardware::Description });
    implements!(Workload: Clone, Debug, Default, Send, Sync);

    exhaustive!(Layout { Interleaved, Plain });
    implements!(Layout: Copy, Debug, Default, Eq, Send, Sync);
    let _: [Layout; 2] = Layout::ALL;
    let _: &str = Layout::name(any::<Layout>());
    let _: Option<Layout> = Layout::from_name(any::<&str>());

    exhaustive!(Strategy {
        Basic, Sis, Sir, Dfd, Csi, OptSis, OptSir, OptDfd, OptCsi, OptSirSw, OptDfdSw, OptCsiSw
    });
    implements!(Strategy: Copy, Debug, Display, Eq, Send, Sync);
    let _: [Strategy; 12] = Strategy::ALL;
    let _: &str = Strategy::name(any::<Strategy>());
    let _: Option<Strategy> = Strategy::from_name(any::<&str>());
    let _: bool = Strategy::is_tuned(any::<Strategy>());

    fields!(Outcome { report: driver::Report, results: Vec<i32>, cycles: u64 });
    implements!(Outcome: Clone, Debug, Default, From<driver::Failure>, Send, Sync);
    let _: io::Result<()> = Outcome::write_json(any::<&Outcome>(), any::<Vec<u8>>(), any::<&str>(), any::<bool>());

    let _ = assemble::Unit { file: any::<diagnostics::FileId>(), pes: any::<Option<u32>>() };
    implements!(assemble::Unit: Copy, Debug, Send, Sync);

    fields!(compile::Compiled {
        sources: diagnostics::Sources, diagnostics: Vec<diagnostics::Diagnostic>,
        text: Option<String>
    });
    implements!(compile::Compiled: Debug, Send, Sync);

    fields!(generate::Fault { kind: generate::FaultKind, pe: u32, pc: u32, message: String });
    implements!(generate::Fault: Clone, Debug, Eq, Send, Sync);

    exhaustive!(generate::FaultKind {
        StackOverflow, StackUnderflow, BadAddress, BadPe, OutOfBounds, BadReturn, DivisionByZero,
        NegativeCount, AssertionFailed, Timeout
    });
    implements!(generate::FaultKind: Copy, Debug, Display, Eq, Send, Sync);

    fields!(generate::Outcome { output: String, end: Result<Vec<i32>, generate::Fault> });
    implements!(generate::Outcome: Clone, Debug, Eq, Send, Sync);

    let _ = generate::Options { layout: any::<Layout>(), slice: any::<u32>(), memory_words: any::<u32>(), max_steps: any::<u64>(), warp_width: any::<u32>() };
    implements!(generate::Options: Clone, Debug, Default, Eq, Send, Sync);

    let _ = image::SourceLine { file: any::<usize>(), line: any::<u32>() };
    implements!(image::SourceLine: Copy, Debug, Default, Eq, Send, Sync);

    let _ = image::Instruction { op: any::<instructions::Op>(), operand: any::<i32>(), source: any::<image::SourceLine>() };
    implements!(image::Instruction: Copy, Debug, Eq, Send, Sync);

    let _ = image::Program { name: any::<String>(), entry: any::<usize>(), pes: any::<Range<u32>>() };
    implements!(image::Program: Clone, Debug, Eq, Send, Sync);

    exhaustive!(image::Kind { Int, Float, Bool });
    implements!(image::Kind: Copy, Debug, Eq, Send, Sync);

    exhaustive!(image::Piece { Text(String), Value(image::Kind, String) });
    implements!(image::Piece: Clone, Debug, Eq, Send, Sync);

    exhaustive!(image::Service {
        Exit, Print(Vec<image::Piece>), Fail(Vec<image::Piece>),
        Native { function: String, parameters: Vec<image::Kind>, result: image::Kind }
    });
    implements!(image::Service: Clone, Debug, Eq, Send, Sync);

    fields!(image::Linked {
        code: Vec<image::Instruction>, programs: Vec<image::Program>, data: Vec<i32>,
        services: Vec<image::Service>, native_source: String, files: Vec<String>,
        labels: Vec<(String, usize)>, headroom: Option<u32>
    });
    implements!(image::Linked: Clone, Debug, Default, Eq, Send, Sync);
    let _: u32 = image::Linked::pes(any::<&image::Linked>());

    let _ = image::Encoding { opcodes: any::<Vec<instructions::Op>>(), word_bits: any::<Option<u32>>(), opcode_bits: any::<Option<u32>>() };
    implements!(image::Encoding: Clone, Debug, Default, Eq, Send, Sync);

    fields!(image::Image {
        linked: image::Linked, word_bits: u32, opcode_bits: u32,
        opcodes: Vec<Vec<instructions::Op>>, words: Vec<i32>, lines: Vec<image::SourceLine>,
        pool: Vec<i32>, addresses: Vec<u32>
    });
    implements!(image::Image: Clone, Debug, Eq, Send, Sync);
    let _: u32 = image::Image::field_bits(any::<&image::Image>());
    let _: usize = image::Image::opcode(any::<&image::Image>(), any::<i32>());
    let _: bool = image::Image::has_prefixes(any::<&image::Image>());
    let _: i32 = image::Image::operand(any::<&image::Image>(), any::<image::Instruction>());

    exhaustive!(instructions::Fault {
        StackOverflow, StackUnderflow, BadAddress, BadPe, BadIndex, BadReturn, DivisionByZero,
        NegativeCount
    });
    implements!(instructions::Fault: Copy, Debug, Eq, Send, Sync);
    let _: &[instructions::Fault] = instructions::Fault::ALL;
    let _: &str = instructions::Fault::name(any::<instructions::Fault>());

    exhaustive!(instructions::Micro {
        Spill, Refill, Pop, Load, Store, LoadRemote, Pool, Immediate, Prefix, FrameAddress,
        TopAddress, TakeAddress, TakeSecond, TakeFrame, PeNumber, PeCount, Jump, JumpIfZero,
        JumpUnlessZero, Link, OpenFrame, CloseFrame, Return, Wait, Request, GuardPush, GuardPop,
        GuardPair, GuardAddress, GuardFrame, GuardReturn, CheckFrame, CheckAddress, CheckPe,
        CheckIndex, CheckDivisor, CheckCount, Add, Sub, Mul, Div, Mod, Pow, Neg, And, Or, Xor, Shl,
        Shr, Eq, Ne, Lt, Le, Gt, Ge, FAdd, FSub, FMul, FDiv, FFloorDiv, FMod, FPow, FEq, FLt, FLe,
        IToF, FToI, FFloor, FRound, FSqrt, FExp, FLog, FLog2, FSin, FCos, FTan, FTanh, FAtan2
    });
    implements!(instructions::Micro: Copy, Debug, Hash, Ord, Send, Sync);
    let _: u32 = instructions::Micro::cost(any::<instructions::Micro>());
    let _: &str = instructions::Micro::statement(any::<instructions::Micro>());
    let _: bool = instructions::Micro::is_guard(any::<instructions::Micro>());
    let _: bool = instructions::Micro::can_fault(any::<instructions::Micro>());

    exhaustive!(instructions::Operand { None, Number, Label, Service, Internal });
    implements!(instructions::Operand: Copy, Debug, Eq, Send, Sync);

    fields!(instructions::Row {
        mnemonic: &str, operand: instructions::Operand, effect: &str, frequency: u32,
        micros: &[instructions::Micro], documentation: &str
    });
    implements!(instructions::Row: Debug, Send, Sync);

    exhaustive!(instructions::Op {
        Push, Const, Prefix, Drop, Dup, Swap, Ldl, Stl, Lea, Ld, St, Ldr, Bound, Add, Sub, Mul,
        Div, Mod, Pow, Neg, And, Or, Xor, Shl, Shr, Eq, Ne, Lt, Le, Gt, Ge, FAdd, FSub, FMul, FDiv,
        FFloorDiv, FMod, FPow, FEq, FLt, FLe, IToF, FToI, FFloor, FRound, FSqrt, FExp, FLog, FLog2,
        FSin, FCos, FTan, FTanh, FAtan2, Jmp, Jz, Jnz, Call, Enter, Ret, Pe, Npe, Bar, Sys
    });
    implements!(instructions::Op: Copy, Debug, Hash, Ord, Send, Sync);
    let _: &[instructions::Op] = instructions::Op::ALL;
    let _: &instructions::Row = instructions::Op::row(any::<instructions::Op>());
    let _: &str = instructions::Op::mnemonic(any::<instructions::Op>());
    let _: bool = instructions::Op::has_operand(any::<instructions::Op>());
    let _: Option<instructions::Micro> = instructions::Op::micros(any::<instructions::Op>(), any::<bool>()).next();
    let _: bool = instructions::Op::ends_run(any::<instructions::Op>());
    let _: (usize, usize) = instructions::Op::stack_effect(any::<instructions::Op>());

    exhaustive!(plan::Tree {
        Leaf(usize), Split { pivot: usize, below: Box<plan::Tree>, rest: Box<plan::Tree> }
    });
    implements!(plan::Tree: Clone, Debug, Eq, Send, Sync);

    fields!(plan::Plan {
        strategy: Strategy, instructions: Vec<plan::Planned>, frequencies: Vec<u64>,
        dispatch: plan::Dispatch
    });
    implements!(plan::Plan: Clone, Debug, Eq, Send, Sync);

    fields!(plan::Planned { name: String, micros: Vec<plan::Step> });
    implements!(plan::Planned: Clone, Debug, Eq, Send, Sync);

    exhaustive!(plan::Step { Micro(instructions::Micro), Text(String) });
    implements!(plan::Step: Clone, Debug, Eq, Send, Sync);
    let _: &str = plan::Step::statement(any::<&plan::Step>());
    let _: bool = plan::Step::can_fault(any::<&plan::Step>());

    exhaustive!(plan::Dispatch {
        Chain, Sequence(Vec<usize>), Shared(plan::Decoder),
        Divergent { shared: Vec<plan::Step>, decoder: plan::Decoder }, Factored(Vec<plan::Phase>)
    });
    implements!(plan::Dispatch: Clone, Debug, Eq, Send, Sync);

    exhaustive!(plan::Decoder { Tree(plan::Tree), Table });
    implements!(plan::Decoder: Clone, Debug, Eq, Send, Sync);

    exhaustive!(plan::Phase {
        Common { micro: plan::Step, opcodes: Vec<usize> },
        Private { bodies: Vec<(usize, Vec<plan::Step>)>, decoder: plan::Decoder }
    });
    implements!(plan::Phase: Clone, Debug, Eq, Send, Sync);

    let _: u32 = MOST_PES;
    let _: Result<Application, driver::Failure> = link(any::<&[Part]>(), any::<&Options>());
    let _: Result<Measurements, driver::Failure> = bench(any::<&Workload>());
    let _: Result<image::Image, Box<diagnostics::Diagnostic>> = assemble::encode(any::<&image::Linked>(), any::<&image::Encoding>());
    let _: Result<image::Linked, Vec<diagnostics::Diagnostic>> = assemble::link(any::<&diagnostics::Sources>(), any::<&[assemble::Unit]>());
    let _: String = assemble::listing(any::<&image::Image>());
    let _: bool = assemble::defines_main(any::<&str>());
    let _: compile::Compiled = compile::compile_library(any::<Arc<diagnostics::SourceFile>>(), any::<&dyn compiler::Imports>());
    let _: compile::Compiled = compile::compile(any::<Arc<diagnostics::SourceFile>>(), any::<&dyn compiler::Imports>());
    let _: &str = generate::MARKER;
    let _: Option<generate::Outcome> = generate::decode(any::<&str>());
    let _: Result<String, String> = generate::generate(any::<&image::Image>(), any::<&plan::Plan>(), any::<&generate::Options>());
    let _: Result<(plan::Plan, image::Image), Box<diagnostics::Diagnostic>> = plan::plan(any::<&image::Linked>(), any::<Strategy>(), any::<Option<u32>>());
}
