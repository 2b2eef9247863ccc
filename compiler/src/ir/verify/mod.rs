//! The verifier: is this IR that the passes and the code generator can trust?
//!
//! It checks that:
//! 1. functions have distinct names, there is at most one host, the host has no parameters, only
//!    plain functions have results, and a kernel's array parameters are global;
//! 2. declared arrays are shared or local, with one to three dimensions that fit an `int32`;
//! 3. the layout lists each block once, holds every target, and nothing jumps to its entry;
//! 4. each edge goes forwards but for one `jump` or `branch` back from the end of each loop, loops
//!    nest, and a loop is entered only at its header;
//! 5. each value is defined once, with a type that a value can have, and before each use on every
//!    path to it;
//! 6. each operation has the operands and results that [`Operation`] describes, calls and launches
//!    match their function's signature, and host and kernel keep to their own operations;
//! 7. each edge passes what its target takes, and each terminator tests or returns the right types.
//!
//! Checks 4 to 7 ignore blocks that nothing reaches.

mod layout;
mod types;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;
use tgc_assembler::{ArrayDeclaration, FunctionKind, Space, Type, limits};
use tgc_diagnostics::{Code, Diagnostic, Span};

#[cfg(doc)]
use super::Operation;
use super::{BlockId, Cfg, Dominators, Function, Module, ValueId};

/// Why something is wrong, in words that follow a colon.
type Checked = Result<(), String>;

fn require(holds: bool, problem: &str) -> Checked {
    if holds {
        Ok(())
    } else {
        Err(problem.to_owned())
    }
}

pub fn verify(module: &Module) -> Result<(), Vec<Diagnostic>> {
    let mut errors = Vec::new();
    let mut check = |span, place: std::fmt::Arguments<'_>, checked: Checked| {
        if let Err(problem) = checked {
            errors.push(Diagnostic::new(
                Code::TypeMismatch,
                span,
                format!("{place}: {problem}"),
            ));
        }
    };
    for array in module.arrays.values() {
        check(
            array.span,
            format_args!("array `{}`", array.name),
            declaration(array),
        );
    }
    let mut names = FxHashSet::default();
    let mut hosts = 0;
    for function in module.functions.values() {
        hosts += usize::from(function.kind == FunctionKind::Host);
        let checked = require(
            names.insert(&function.name),
            "another function has this name",
        )
        .and(require(
            function.kind != FunctionKind::Host || hosts == 1,
            "a program has only one host",
        ))
        .and_then(|()| signature(function));
        check(
            function.span,
            format_args!("in `{}`", function.name),
            checked,
        );
    }
    // A call can be checked only against a sound signature.
    if errors.is_empty() {
        for function in module.functions.values() {
            Verifier {
                module,
                function,
                errors: &mut errors,
            }
            .body();
        }
    }
    if errors.is_empty() {
        Ok(())
    } else {
        Err(errors)
    }
}

/// Checks 3 and 4 alone.
pub(super) fn keeps_layout_rules(function: &Function) -> bool {
    layout::check(function).is_ok()
}

fn declaration(array: &ArrayDeclaration) -> Checked {
    require(
        array.space != Space::Global,
        "a declared array is `shared` or `local`",
    )?;
    require(
        (1..=limits::ARRAY_DIMENSIONS).contains(&array.shape.len()),
        "an array has one to three dimensions",
    )?;
    require(
        array.shape.iter().all(|&size| i32::try_from(size).is_ok()),
        "each size must fit an `int32`",
    )
}

fn signature(function: &Function) -> Checked {
    require(
        !function.layout.is_empty(),
        "a function needs at least one block",
    )?;
    let parameters = function.parameters();
    require(
        parameters.len() == function.parameter_names.len(),
        "each parameter needs a name",
    )?;
    let is_global = |&value| !matches!(function.values[value], Type::Array(array) if array.space != Space::Global);
    match function.kind {
        FunctionKind::Function => function
            .results
            .iter()
            .copied()
            .try_for_each(types::value_type),
        _ if !function.results.is_empty() => Err("only a `function` has results".to_owned()),
        FunctionKind::Host => require(parameters.is_empty(), "the host has no parameters"),
        FunctionKind::Kernel => require(
            parameters.iter().all(is_global),
            "a kernel's arrays must be global",
        ),
    }
}

/// A place in a function. In a block, the parameters are step 0, the instructions are numbered from
/// 1, and the terminator is last.
#[derive(Clone, Copy)]
struct Point {
    block: BlockId,
    step: usize,
}

struct Verifier<'a> {
    module: &'a Module,
    function: &'a Function,
    errors: &'a mut Vec<Diagnostic>,
}

impl Verifier<'_> {
    fn body(&mut self) {
        let function = self.function;
        let (cfg, dominators) = match layout::check(function) {
            Ok(graph) => graph,
            Err((block, problem)) => {
                return self.report(self.end_of(block), Err((Code::Syntax, problem)));
            }
        };
        let definitions = self.definitions(&cfg);
        let defined = |values: &[ValueId], at, noun| {
            let checked = is_defined(values, at, noun, &definitions, &dominators);
            checked.map_err(|problem| (Code::UninitializedRead, problem))
        };
        for &id in cfg.order() {
            let block = &function.blocks[id];
            for (step, instruction) in (1..).zip(&block.instructions) {
                let at = Point { block: id, step };
                self.report(at, defined(&instruction.operands, at, "operand"));
                self.report_types(at, types::instruction(self.module, function, instruction));
            }
            let at = self.end_of(id);
            self.report(at, defined(block.terminator.operands(), at, "operand"));
            let mut edges = block.terminator.edges();
            self.report(
                at,
                edges.try_for_each(|edge| defined(&edge.arguments, at, "argument")),
            );
            self.report_types(at, types::terminator(function, &block.terminator));
        }
    }

    fn definitions(&mut self, cfg: &Cfg) -> SecondaryMap<ValueId, Option<Point>> {
        let mut definitions = SecondaryMap::<ValueId, Option<Point>>::new();
        for &id in cfg.order() {
            let block = &self.function.blocks[id];
            let results = block
                .instructions
                .iter()
                .map(|instruction| &instruction.results[..]);
            for (step, values) in std::iter::once(&block.parameters[..])
                .chain(results)
                .enumerate()
            {
                let at = Point { block: id, step };
                for &value in values {
                    if definitions[value].replace(at).is_some() {
                        let problem = "it defines a value that is defined already";
                        self.report(at, Err((Code::Syntax, problem.to_owned())));
                    }
                    self.report_types(at, types::value_type(self.function.values[value]));
                }
            }
        }
        definitions
    }

    fn end_of(&self, block: BlockId) -> Point {
        Point {
            block,
            step: self.function.blocks[block].instructions.len() + 1,
        }
    }

    fn report_types(&mut self, at: Point, checked: Checked) {
        self.report(at, checked.map_err(|problem| (Code::TypeMismatch, problem)));
    }

    fn report(&mut self, at: Point, checked: Result<(), (Code, String)>) {
        let Err((code, problem)) = checked else {
            return;
        };
        let (place, span) = self.describe(at);
        let label = &self.function.blocks[at.block].label;
        let message = format!(
            "in `{}`, {place} of block `{label}`: {problem}",
            self.function.name
        );
        self.errors
            .push(Diagnostic::new(code, span.or(self.function.span), message));
    }

    fn describe(&self, Point { block, step }: Point) -> (String, Option<Span>) {
        let block = &self.function.blocks[block];
        match step
            .checked_sub(1)
            .map(|index| block.instructions.get(index))
        {
            None => ("a parameter".to_owned(), None),
            Some(Some(instruction)) => (
                format!("instruction {step} (`{}`)", instruction.operation.name()),
                instruction.span,
            ),
            Some(None) => ("the end".to_owned(), block.terminator_span),
        }
    }
}

fn is_defined(
    values: &[ValueId],
    at: Point,
    noun: &str,
    definitions: &SecondaryMap<ValueId, Option<Point>>,
    dominators: &Dominators,
) -> Checked {
    let comes_first = |definition: Point| {
        if definition.block == at.block {
            definition.step < at.step
        } else {
            dominators.dominates(definition.block, at.block)
        }
    };
    match values
        .iter()
        .position(|&value| !definitions[value].is_some_and(comes_first))
    {
        Some(index) => Err(format!(
            "{noun} {} is not defined on every path that leads here",
            index + 1
        )),
        None => Ok(()),
    }
}
