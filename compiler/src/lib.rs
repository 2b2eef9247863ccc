//! The compiler from .tk kernels to tgc assembly.

mod codegen;
mod interface;
mod ir;
mod optimise;
mod syntax;

use std::sync::Arc;

use tgc_diagnostics::{Code, Diagnostic, SourceFile, Sources};

pub use interface::{
    Compilation, Entry, Imports, KernelParameter, KernelSignature, Kernels, NoImports, Options,
    Printed, Stage,
};

pub fn compile(file: Arc<SourceFile>, _imports: &dyn Imports, _options: &Options) -> Compilation {
    let (sources, diagnostics) = no_front_end(file);
    Compilation {
        sources,
        diagnostics,
        program: None,
    }
}

pub fn print_stage(
    file: Arc<SourceFile>,
    _imports: &dyn Imports,
    _options: &Options,
    _stage: Stage,
) -> Printed {
    let (sources, diagnostics) = no_front_end(file);
    Printed {
        sources,
        diagnostics,
        text: None,
    }
}

pub fn kernels(file: Arc<SourceFile>, _imports: &dyn Imports) -> Kernels {
    let (sources, diagnostics) = no_front_end(file);
    Kernels {
        sources,
        diagnostics,
        kernels: Vec::new(),
    }
}

fn no_front_end(file: Arc<SourceFile>) -> (Sources, Vec<Diagnostic>) {
    let mut sources = Sources::default();
    sources.add(file);
    (
        sources,
        vec![Diagnostic::new(
            Code::Unsupported,
            None,
            "this build has no front end",
        )],
    )
}
