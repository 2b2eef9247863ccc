//! The public items of `tgc_compiler`.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use tgc_assembler as assembler;
use tgc_compiler::*;
#[expect(unused_imports, reason = "second paths to items")]
use tgc_compiler::{editor::Outline as _, editor::outline as _};
use tgc_diagnostics as diagnostics;

use super::any;

#[rustfmt::skip]
fn items() {
    fields!(Outline {
        sources: diagnostics::Sources, scopes: Vec<editor::Scope>,
        definitions: Vec<editor::Definition>, occurrences: Vec<editor::Occurrence>,
        values: Vec<editor::Value>, statements: Vec<editor::Statement>, can_run: bool
    });
    implements!(Outline: Debug, Default, Index<editor::DefinitionId>, Index<editor::ScopeId>, Send, Sync);
    let _: Option<&editor::Occurrence> = Outline::occurrence_at(any::<&Outline>(), any::<diagnostics::FileId>(), any::<u32>());
    let _: Option<&editor::Value> = Outline::value(any::<&Outline>(), any::<diagnostics::Span>());
    let _: Option<&editor::Scope> = Outline::scopes_from(any::<&Outline>(), any::<editor::ScopeId>()).next();
    let _: Option<editor::Target> = Outline::look_up(any::<&Outline>(), any::<editor::ScopeId>(), any::<&str>());
    let _: Option<editor::Target> = Outline::member(any::<&Outline>(), any::<editor::Target>(), any::<&str>());

    fields!(Analysis {
        sources: diagnostics::Sources, diagnostics: Vec<diagnostics::Diagnostic>, can_run: bool
    });
    implements!(Analysis: Debug, Send, Sync);

    fields!(Compilation {
        sources: diagnostics::Sources, diagnostics: Vec<diagnostics::Diagnostic>,
        program: Option<assembler::Program>
    });
    implements!(Compilation: Debug, Send, Sync);

    variants!(Entry {
        Host, Test { name: String }, Kernel { name: String, parameters: Vec<assembler::Type> },
        Function { name: String, parameters: Vec<assembler::Type> }
    });
    implements!(Entry: Clone, Debug, Eq, Send, Sync);

    fields!(KernelParameter {
        name: String, annotation: Option<assembler::Type>, used_as_array: Option<u8>,
        default: Option<assembler::Number>
    });
    implements!(KernelParameter: Clone, Debug, Eq, Send, Sync);

    fields!(KernelSignature { name: String, parameters: Vec<KernelParameter> });
    implements!(KernelSignature: Clone, Debug, Eq, Send, Sync);

    fields!(Kernels {
        sources: diagnostics::Sources, diagnostics: Vec<diagnostics::Diagnostic>,
        kernels: Vec<KernelSignature>
    });
    implements!(Kernels: Debug, Send, Sync);

    fields!(Lowering {
        sources: diagnostics::Sources, diagnostics: Vec<diagnostics::Diagnostic>,
        module: Option<ir::Module>
    });
    implements!(Lowering: Debug, Send, Sync);

    let _ = NoImports;
    implements!(NoImports: Copy, Debug, Default, Send, Sync);

    fields!(Options {
        optimise: bool, max_registers: u32, checks: bool, entry: Entry, probes: bool
    });
    implements!(Options: Clone, Debug, Default, Send, Sync);

    fields!(Printed {
        sources: diagnostics::Sources, diagnostics: Vec<diagnostics::Diagnostic>,
        text: Option<String>
    });
    implements!(Printed: Debug, Send, Sync);

    variants!(Stage { Tokens, Ast, Ir, Uniformity, Cfg });
    implements!(Stage: Copy, Debug, Eq, Send, Sync);

    fields!(Tests {
        sources: diagnostics::Sources, diagnostics: Vec<diagnostics::Diagnostic>,
        names: Vec<String>
    });
    implements!(Tests: Debug, Send, Sync);

    fields!(NamedPass { name: &str, summary: &str });
    implements!(NamedPass: Copy, Debug, Send, Sync);
    let _: &[NamedPass] = NamedPass::ALL;
    let _: Option<NamedPass> = NamedPass::find(any::<&str>());
    NamedPass::run(any::<NamedPass>(), any::<&mut ir::Module>(), any::<bool>());

    variants!(Probe { Statement, Condition, Barrier, Index, Read, Written });
    implements!(Probe: Copy, Debug, Hash, Ord, Send, Sync);
    let _: Option<(Probe, Vec<(assembler::Type, usize)>)> = Probe::of(any::<&assembler::Instruction>());

    fields!(classic::Launch {
        kernel: String, blocks: [u32; 3], threads: [u32; 3], arguments: Vec<classic::Argument>,
        memory: Vec<i32>
    });
    implements!(classic::Launch: Clone, Debug, Default, Send, Sync);

    variants!(classic::Argument { Scalar(i32), Array { address: u32, shape: Vec<u32> } });
    implements!(classic::Argument: Clone, Debug, Send, Sync);

    fields!(editor::Lexeme { kind: editor::LexemeKind, range: Range<usize> });
    implements!(editor::Lexeme: Clone, Debug, Eq, Send, Sync);

    variants!(editor::LexemeKind {
        Name, Keyword, Number, String, UnclosedString, Newline, Symbol
    });
    implements!(editor::LexemeKind: Copy, Debug, Eq, Send, Sync);

    implements!(editor::BuiltIn: Copy, Debug, Eq, Send, Sync);
    let _: Option<editor::BuiltIn> = editor::BuiltIn::method(any::<&str>());
    let _: Option<(&str, editor::BuiltIn)> = editor::BuiltIn::methods().next();
    let _: &str = editor::BuiltIn::name(any::<editor::BuiltIn>());
    let _: &str = editor::BuiltIn::meaning(any::<editor::BuiltIn>());
    let _: Option<editor::Signature> = editor::BuiltIn::signature(any::<editor::BuiltIn>());
    let _: bool = editor::BuiltIn::works_on_host(any::<editor::BuiltIn>());
    let _: bool = editor::BuiltIn::works_on_device(any::<editor::BuiltIn>());
    let _: bool = editor::BuiltIn::is_type(any::<editor::BuiltIn>());
    let _: bool = editor::BuiltIn::is_decorator(any::<editor::BuiltIn>());
    let _: bool = editor::BuiltIn::is_position(any::<editor::BuiltIn>());
    let _: bool = editor::BuiltIn::is_barrier(any::<editor::BuiltIn>());

    implements!(editor::ScopeId: Copy, Debug, Hash, Ord, Send, Sync);
    let _: editor::ScopeId = editor::ScopeId::of_file(any::<diagnostics::FileId>());

    implements!(editor::DefinitionId: Copy, Debug, Hash, Ord, Send, Sync);

    fields!(editor::Scope {
        id: editor::ScopeId, span: diagnostics::Span, parent: Option<editor::ScopeId>,
        names: BTreeMap<String, editor::Target>, definitions: Vec<editor::DefinitionId>,
        runs_on_host: bool, runs_on_device: bool, has_guessed_types: bool
    });
    implements!(editor::Scope: Debug, Send, Sync);

    fields!(editor::Definition {
        name: String, span: diagnostics::Span, scope: editor::ScopeId,
        kind: editor::DefinitionKind, is_annotated: bool
    });
    implements!(editor::Definition: Debug, Send, Sync);

    exhaustive!(editor::DefinitionKind {
        Variable, Parameter, Constant(String), Function(editor::Function)
    });
    implements!(editor::DefinitionKind: Debug, Send, Sync);

    fields!(editor::Function {
        is_kernel: bool, body: editor::ScopeId, signature: editor::Signature,
        docstring: Option<String>, versions: Vec<String>
    });
    implements!(editor::Function: Debug, Send, Sync);

    fields!(editor::Signature { text: String, parameters: Vec<(String, Range<usize>)> });
    implements!(editor::Signature: Clone, Debug, Send, Sync);
    let _: editor::Signature = editor::Signature::new(any::<&str>(), any::<Vec<(String, String)>>());

    exhaustive!(editor::Target {
        Definition(editor::DefinitionId), BuiltIn(editor::BuiltIn), Namespace(&str),
        File(diagnostics::FileId)
    });
    implements!(editor::Target: Copy, Debug, Eq, Send, Sync);
    let _: Option<editor::Target> = editor::Target::built_in(any::<&str>());
    let _: Vec<&str> = editor::Target::built_in_names(any::<Option<&str>>());

    fields!(editor::Occurrence {
        span: diagnostics::Span, name: String, target: editor::Target, scope: editor::ScopeId,
        role: editor::Role
    });
    implements!(editor::Occurrence: Debug, Send, Sync);

    variants!(editor::Role { Read, Binding, Member, Keyword, Import, Alias });
    implements!(editor::Role: Copy, Debug, Eq, Send, Sync);

    fields!(editor::Value {
        span: diagnostics::Span, form: editor::Form, is_target: bool, types: Vec<String>,
        simple_type: Option<assembler::Type>, is_grid_group: bool,
        uniformity: Option<editor::Uniformity>
    });
    implements!(editor::Value: Debug, Send, Sync);

    exhaustive!(editor::Form { Variable, Element, Attribute });
    implements!(editor::Form: Copy, Debug, Eq, Send, Sync);

    fields!(editor::Uniformity {
        level: editor::Level, formula: Option<String>, causes: Vec<editor::Cause>
    });
    implements!(editor::Uniformity: Clone, Debug, Default, Send, Sync);

    exhaustive!(editor::Level { Grid, Block, Divergent });
    implements!(editor::Level: Copy, Debug, Default, Ord, Send, Sync);

    fields!(editor::Cause { span: Option<diagnostics::Span>, text: String });
    implements!(editor::Cause: Clone, Debug, Send, Sync);

    fields!(editor::Statement {
        kind: editor::StatementKind, scope: editor::ScopeId, span: diagnostics::Span,
        header: diagnostics::Span, whole: diagnostics::Span,
        first_inside: Option<diagnostics::Span>, condition: Option<editor::Uniformity>
    });
    implements!(editor::Statement: Debug, Send, Sync);

    variants!(editor::StatementKind {
        If, Elif, Else, While, For, Match, Case, Def, Return, Break, Continue, Broken, Other
    });
    implements!(editor::StatementKind: Copy, Debug, Eq, Send, Sync);

    implements!(ir::Cfg: Send, Sync);
    let _: ir::Cfg = ir::Cfg::of(any::<&ir::Function>());
    let _: &[ir::BlockId] = ir::Cfg::order(any::<&ir::Cfg>());
    let _: usize = ir::Cfg::position(any::<&ir::Cfg>(), any::<ir::BlockId>());
    let _: &[ir::BlockId] = ir::Cfg::predecessors(any::<&ir::Cfg>(), any::<ir::BlockId>());
    let _: bool = ir::Cfg::is_back_edge(any::<&ir::Cfg>(), any::<ir::BlockId>(), any::<ir::BlockId>());
    let _: Option<ir::BlockId> = ir::Cfg::latch(any::<&ir::Cfg>(), any::<ir::BlockId>());

    fields!(ir::Effects { stops: bool, reports: bool, reads: bool, writes: bool });
    implements!(ir::Effects: Copy, Debug, Default, Eq, Send, Sync);
    let _: bool = ir::Effects::is_pure(any::<ir::Effects>());

    implements!(ir::FunctionId: Copy, Debug, Display, Hash, Ord, Send, Sync);
    let _: ir::FunctionId = ir::FunctionId::from_u32(any::<u32>());
    let _: u32 = ir::FunctionId::as_u32(any::<ir::FunctionId>());
    let _: u32 = ir::FunctionId::as_bits(any::<ir::FunctionId>());
    let _: ir::FunctionId = ir::FunctionId::from_bits(any::<u32>());

    implements!(ir::ArrayId: Copy, Debug, Display, Hash, Ord, Send, Sync);
    let _: ir::ArrayId = ir::ArrayId::from_u32(any::<u32>());
    let _: u32 = ir::ArrayId::as_u32(any::<ir::ArrayId>());
    let _: u32 = ir::ArrayId::as_bits(any::<ir::ArrayId>());
    let _: ir::ArrayId = ir::ArrayId::from_bits(any::<u32>());

    implements!(ir::BlockId: Copy, Debug, Display, Hash, Ord, Send, Sync);
    let _: ir::BlockId = ir::BlockId::from_u32(any::<u32>());
    let _: u32 = ir::BlockId::as_u32(any::<ir::BlockId>());
    let _: u32 = ir::BlockId::as_bits(any::<ir::BlockId>());
    let _: ir::BlockId = ir::BlockId::from_bits(any::<u32>());

    implements!(ir::ValueId: Copy, Debug, Display, Hash, Ord, Send, Sync);
    let _: ir::ValueId = ir::ValueId::from_u32(any::<u32>());
    let _: u32 = ir::ValueId::as_u32(any::<ir::ValueId>());
    let _: u32 = ir::ValueId::as_bits(any::<ir::ValueId>());
    let _: ir::ValueId = ir::ValueId::from_bits(any::<u32>());

    implements!(ir::VariableId: Copy, Debug, Display, Hash, Ord, Send, Sync);
    let _: ir::VariableId = ir::VariableId::from_u32(any::<u32>());
    let _: u32 = ir::VariableId::as_u32(any::<ir::VariableId>());
    let _: u32 = ir::VariableId::as_bits(any::<ir::VariableId>());
    let _: ir::VariableId = ir::VariableId::from_bits(any::<u32>());

    fields!(ir::Module { functions: _, arrays: ir::Arrays });
    implements!(ir::Module: Clone, Debug, Default, Send, Sync);

    fields!(ir::Function {
        name: String, kind: assembler::FunctionKind, span: Option<diagnostics::Span>,
        parameter_names: Vec<String>, results: Vec<assembler::Type>, blocks: _,
        layout: Vec<ir::BlockId>, values: _, variables: _
    });
    implements!(ir::Function: Clone, Debug, Send, Sync);
    let _: ir::Effects = ir::Function::effects(any::<&ir::Function>(), any::<&ir::Instruction>());
    let _: ir::BlockId = ir::Function::entry(any::<&ir::Function>());
    let _: &[ir::ValueId] = ir::Function::parameters(any::<&ir::Function>());
    let _: Option<&ir::Block> = ir::Function::blocks_in_order(any::<&ir::Function>()).next();
    let _: Option<&ir::Instruction> = ir::Function::instructions(any::<&ir::Function>()).next();
    let _ = ir::Function::constants(any::<&ir::Function>());
    ir::Function::replace_uses(any::<&mut ir::Function>(), any::<fn(ir::ValueId) -> ir::ValueId>());
    ir::Function::retain_parameters(any::<&mut ir::Function>(), any::<fn(ir::ValueId) -> bool>());

    let _ = ir::Block { label: any::<String>(), parameters: any::<Vec<ir::ValueId>>(), instructions: any::<Vec<ir::Instruction>>(), terminator: any::<ir::Terminator>(), terminator_span: any::<Option<diagnostics::Span>>() };
    implements!(ir::Block: Clone, Debug, Send, Sync);

    let _ = ir::Instruction { operation: any::<ir::Operation>(), operands: any::<ir::Values>(), results: any::<ir::Values>(), span: any::<Option<diagnostics::Span>>() };
    implements!(ir::Instruction: Clone, Debug, Send, Sync);

    variants!(ir::Operation {
        Constant(assembler::Number), Undefined, Compute(assembler::Opcode),
        Convert(assembler::Element), Reinterpret, Position(assembler::Position),
        Declare(ir::ArrayId), Dimension(u8), Bound(Box<str>), Load, Store,
        Atomic(assembler::Opcode), Row, Slice, Reshape, Barrier(assembler::Opcode),
        Call(ir::FunctionId), Launch(ir::FunctionId), Host(assembler::HostFunction),
        Print(Box<assembler::Format>), Assert(Box<assembler::Format>), Assigned(ir::VariableId),
        Bind(ir::VariableId)
    });
    implements!(ir::Operation: Clone, Debug, Eq, Hash, Send, Sync);
    let _: String = ir::Operation::name(any::<&ir::Operation>());

    variants!(ir::Terminator {
        Jump(ir::Edge), Branch { condition: ir::ValueId, then: ir::Edge, otherwise: ir::Edge },
        Switch { value: ir::ValueId, cases: Vec<(i64, ir::Edge)>, default: ir::Edge },
        Return(ir::Values), Exit
    });
    implements!(ir::Terminator: Clone, Debug, Send, Sync);
    let _: Option<&ir::Edge> = ir::Terminator::edges(any::<&ir::Terminator>()).next();
    let _: Option<&mut ir::Edge> = ir::Terminator::edges_mut(any::<&mut ir::Terminator>()).next();
    let _: Option<ir::BlockId> = ir::Terminator::successors(any::<&ir::Terminator>()).next();
    let _: &[ir::ValueId] = ir::Terminator::operands(any::<&ir::Terminator>());
    let _: &mut [ir::ValueId] = ir::Terminator::operands_mut(any::<&mut ir::Terminator>());

    let _ = ir::Edge { target: any::<ir::BlockId>(), arguments: any::<ir::Values>() };
    implements!(ir::Edge: Clone, Debug, Send, Sync);

    implements!(nesting::Nesting: Send, Sync);
    let _: nesting::Nesting = nesting::Nesting::new(any::<&str>());
    let _: Vec<nesting::Statement> = nesting::Nesting::at(any::<&nesting::Nesting>(), any::<usize>());

    fields!(nesting::Statement { range: Range<usize>, block: Range<usize>, form: nesting::Form });
    implements!(nesting::Statement: Clone, Debug, Eq, Send, Sync);

    variants!(nesting::Form {
        Loop, Guard { condition: Range<usize> },
        Store { target: Range<usize>, value: Range<usize>, update: Option<nesting::Update> }, Other
    });
    implements!(nesting::Form: Clone, Debug, Eq, Send, Sync);

    fields!(nesting::Update {
        array: Range<usize>, indices: usize, operation: &str, operand: Range<usize>
    });
    implements!(nesting::Update: Clone, Debug, Eq, Send, Sync);

    let _: (Outline, Vec<diagnostics::Diagnostic>) = outline(any::<Arc<diagnostics::SourceFile>>(), any::<&dyn Imports>());
    let _: Vec<Range<usize>> = comments(any::<&str>());
    let _: Tests = tests(any::<Arc<diagnostics::SourceFile>>());
    let _: Compilation = compile(any::<Arc<diagnostics::SourceFile>>(), any::<&dyn Imports>(), any::<&Options>());
    let _: Analysis = analyse(any::<Arc<diagnostics::SourceFile>>(), any::<&dyn Imports>(), any::<&Options>());
    let _: Lowering = lower(any::<Arc<diagnostics::SourceFile>>(), any::<&dyn Imports>(), any::<&Options>());
    let _: Lowering = read_ir(any::<Arc<diagnostics::SourceFile>>());
    let _: Compilation = compile_ir(any::<Arc<diagnostics::SourceFile>>(), any::<&Options>());
    let _: Printed = print_stage(any::<Arc<diagnostics::SourceFile>>(), any::<&dyn Imports>(), any::<&Options>(), any::<Stage>());
    let _: Kernels = kernels(any::<Arc<diagnostics::SourceFile>>(), any::<&dyn Imports>());
    let _: Vec<diagnostics::Diagnostic> = classic::check(any::<&ir::Module>(), any::<&str>(), any::<&diagnostics::Sources>());
    let _: Result<String, Vec<diagnostics::Diagnostic>> = classic::generate(any::<&ir::Module>(), any::<&diagnostics::Sources>(), any::<&classic::Launch>(), any::<&Options>());
    let _: Vec<editor::Lexeme> = editor::lexemes(any::<&str>(), any::<Range<usize>>());
    let _: String = editor::normalised_name(any::<&str>());
    let _: Result<ir::Module, Vec<diagnostics::Diagnostic>> = ir::parse(any::<diagnostics::FileId>(), any::<&str>());
    let _: String = ir::print(any::<&ir::Module>(), any::<&diagnostics::Sources>());
    let _: Result<(), Vec<diagnostics::Diagnostic>> = ir::verify(any::<&ir::Module>());
    let _ = any::<ir::Values>();
    let _ = any::<ir::Arrays>();
}
