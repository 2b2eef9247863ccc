//! The second back end: how does a `.tk` file's `main(pe)` become `.mog` text?
//!
//! The compiler's front end and optimiser give SSA. Then, for each function:
//!
//! | File | Its question |
//! | --- | --- |
//! | `translate.rs`, `arithmetic.rs` | Which tree of stack instructions is each IR instruction? |
//! | `fold.rs` | Which values can stay on the stack? |
//! | `slots.rs` | Where in the frame do the others live? |
//! | `emit.rs` | What text is that, and with which jumps? |
//!
//! `trees.rs` is the form that they share, and `unit.rs` holds what belongs to the whole program.
//! `services.rs` has the calls that are more than a `CALL`, and `library.rs` compiles a file with
//! no `main`.

mod arithmetic;
mod emit;
mod fold;
mod library;
mod services;
mod slots;
#[cfg(test)]
mod tests;
mod translate;
mod trees;
mod unit;

use std::sync::Arc;

use tgc_assembler::{Element, Type};
use tgc_compiler::{Entry, Imports, Lowering, Options, ir};
use tgc_diagnostics::{Code, Diagnostic, SourceFile, Sources};

pub use library::compile_library;
use unit::Unit;

const HOW_TO_START: &str =
    "each PE runs `def main(pe):`, which gets the PE's number and returns an `int32`";

#[derive(Debug)]
#[non_exhaustive]
pub struct Compiled {
    pub sources: Sources,
    pub diagnostics: Vec<Diagnostic>,
    /// `None` after an error.
    pub text: Option<String>,
}

impl Compiled {
    fn new(sources: Sources, diagnostics: Vec<Diagnostic>, text: Option<String>) -> Self {
        let text = text.filter(|_| !diagnostics.iter().any(Diagnostic::is_error));
        Self {
            sources,
            diagnostics,
            text,
        }
    }
}

/// Compiles `main` and what it calls. Host code and kernels are ignored.
pub fn compile(file: Arc<SourceFile>, imports: &dyn Imports) -> Compiled {
    let name = file.name().to_owned();
    let lowering = lower(file, imports, "main", vec![Type::Scalar(Element::Int32)]);
    let (sources, mut diagnostics) = (lowering.sources, lowering.diagnostics);
    for error in diagnostics
        .iter_mut()
        .filter(|it| is_about_entry(it, &sources))
    {
        if error.span.is_none() {
            error.message = format!("{} in {name}", error.message);
        }
        error.help.get_or_insert_with(|| HOW_TO_START.to_owned());
    }
    let text = lowering
        .module
        .map(|module| generate(&module, &sources, &mut diagnostics));
    Compiled::new(sources, diagnostics, text)
}

fn lower(
    file: Arc<SourceFile>,
    imports: &dyn Imports,
    name: &str,
    parameters: Vec<Type>,
) -> Lowering {
    let mut options = Options::default();
    // A PE wraps silently. Bounds and assertions are kept either way.
    options.checks = false;
    options.entry = Entry::Function {
        name: name.to_owned(),
        parameters,
    };
    tgc_compiler::lower(file, &services::WithLibrary(imports), &options)
}

fn is_about_entry(error: &Diagnostic, sources: &Sources) -> bool {
    match error.span {
        Some(span) => error.code == Code::TypeMismatch && sources.text(span) == "main",
        None => error.code == Code::UnknownName,
    }
}

fn generate(module: &ir::Module, sources: &Sources, diagnostics: &mut Vec<Diagnostic>) -> String {
    let Some((id, main)) = module.functions.iter().next() else {
        return String::new();
    };
    diagnostics.extend(check_result(main));
    let mut unit = Unit::new(module, sources);
    let start = emit::start(&unit.function_label(id), main.span, sources);
    let code = called_functions(&mut unit);
    [unit.finish(diagnostics), start, code].concat()
}

/// The text of each function whose label has been asked for, and of those that they call.
fn called_functions(unit: &mut Unit<'_>) -> String {
    let mut code = String::new();
    while let Some(id) = unit.next_function() {
        let mut function = translate::translate(unit, id);
        fold::fold(&mut function);
        code += &emit::emit(&function, &slots::allocate(&function), unit.sources);
    }
    code
}

fn check_result(main: &ir::Function) -> Option<Diagnostic> {
    let (found, help) = match main.results[..] {
        // With no `return` to reach, there is no type either.
        [] if !main
            .blocks_in_order()
            .any(|it| matches!(it.terminator, ir::Terminator::Return(_))) =>
        {
            return None;
        }
        [Type::Scalar(Element::Int32 | Element::Int64)] => return None,
        [] => ("nothing".to_owned(), "end it with `return 0`"),
        [Type::Scalar(other)] => (format!("`{other}`"), "convert the result with `int32(…)`"),
        _ => (
            // The front end gives a function that may run off its end a second result, to say so.
            "a tuple, or nothing on some path".to_owned(),
            "end every path with a `return` of one number",
        ),
    };
    let message = format!("`main` must return an `int32`, but returns {found}");
    Some(Diagnostic::new(Code::TypeMismatch, main.span, message).help(help))
}
