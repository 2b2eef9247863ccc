//! The compiler from .tk kernels to tgc assembly.
//!
//! | Module | Its question |
//! | --- | --- |
//! | `syntax` | What tree does the text spell? |
//! | `names`, `builtins` | What does each name mean? |
//! | `declarations` | Which names are constants, and which functions are kernels? |
//! | `specialise` | Which versions of which functions are needed? |
//! | `lower`, `values` | What typed SSA does one version become? |
//! | `ir`, `optimise` | What is that SSA, and what is a better form of it? |
//! | `analysis` | Which values differ between threads, and which faults need no run to find? |
//! | `codegen` | Which instructions and registers? |
//! | `testing` | How does one test become a program? |
//! | `classic` | How does one launch run on the original TinyGPU? |
//! | `editor` | What may an editor know about all this? |

mod analysis;
mod builtins;
pub mod classic;
mod codegen;
mod declarations;
pub mod editor;
mod interface;
pub mod ir;
mod lower;
mod names;
mod optimise;
mod probe;
mod specialise;
mod syntax;
mod testing;
mod values;

use std::sync::Arc;

use rustc_hash::FxHashSet;
use tgc_diagnostics::{Diagnostic, SourceFile, Sources};

pub use editor::{Outline, outline};
pub use interface::{
    Analysis, Compilation, Entry, Imports, KernelParameter, KernelSignature, Kernels, Lowering,
    NoImports, Options, Printed, Stage, Tests,
};
use lower::Context;
pub use optimise::NamedPass;
pub use probe::Probe;
pub use syntax::{comments, nesting};
pub use testing::tests;

/// Compiles a file, and those that it imports.
pub fn compile(file: Arc<SourceFile>, imports: &dyn Imports, options: &Options) -> Compilation {
    let mut diagnostics = Vec::new();
    let files = load(file, imports, &options.entry, &mut diagnostics);
    let module = to_ir(&files, options, &mut diagnostics);
    let sources = files.sources;
    let program = module.map(|module| {
        codegen::generate(
            &module,
            sources.clone(),
            options.max_registers,
            options.optimise,
        )
    });
    Compilation {
        sources,
        diagnostics: tidy(diagnostics),
        program,
    }
}

/// Finds what [`compile`] does, and stops there: optimising and generating code find nothing more.
pub fn analyse(file: Arc<SourceFile>, imports: &dyn Imports, options: &Options) -> Analysis {
    let options = Options {
        optimise: false,
        probes: false,
        ..options.clone()
    };
    let mut diagnostics = Vec::new();
    let files = load(file, imports, &options.entry, &mut diagnostics);
    let can_run = to_ir(&files, &options, &mut diagnostics).is_some();
    Analysis {
        sources: files.sources,
        diagnostics: tidy(diagnostics),
        can_run,
    }
}

/// Stops before code generation, for another back end or a pass of one's own.
pub fn lower(file: Arc<SourceFile>, imports: &dyn Imports, options: &Options) -> Lowering {
    let mut diagnostics = Vec::new();
    let files = load(file, imports, &options.entry, &mut diagnostics);
    let module = to_ir(&files, options, &mut diagnostics);
    Lowering {
        sources: files.sources,
        diagnostics: tidy(diagnostics),
        module,
    }
}

fn load(
    file: Arc<SourceFile>,
    imports: &dyn Imports,
    entry: &Entry,
    diagnostics: &mut Vec<Diagnostic>,
) -> names::Files {
    let mut files = names::load(file.clone(), imports, diagnostics);
    if let Entry::Test { name } = entry {
        files.is_test = true;
        testing::add_call(files.main_mut(), &file, name);
    }
    files
}

/// Gives `None` after an error that leaves nothing to run.
fn to_ir(
    files: &names::Files,
    options: &Options,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<ir::Module> {
    let names = names::resolve(files, diagnostics);
    let declarations = declarations::declare(&names, diagnostics);
    let context = Context {
        names: &names,
        declarations: &declarations,
        checks: options.checks,
        probes: false,
        sightings: false,
    };
    let mut module = specialise::specialise(context, &options.entry, diagnostics)?;
    debug_assert_eq!(
        ir::verify(&module),
        Ok(()),
        "{}",
        ir::print(&module, &files.sources)
    );
    if options.checks {
        check(&module, &names, diagnostics);
    }
    // A second lowering, so that the analyses above never meet a probe.
    if options.probes {
        let context = Context {
            probes: true,
            ..context
        };
        module = specialise::specialise(context, &options.entry, &mut Vec::new())?;
    }
    if options.optimise {
        optimise::optimise(&mut module, options.checks);
        optimise::remove_uncalled(&mut module);
    }
    Some(module)
}

/// The faults of a program that can run.
fn check(module: &ir::Module, names: &names::Names<'_>, diagnostics: &mut Vec<Diagnostic>) {
    diagnostics.extend(analysis::analyse(module, &names.files.sources));
    // Beside an error, a variable that lost its reader would be a second report of one mistake.
    // A test does not hear of the errors in other functions, so it cannot tell.
    if !names.files.is_test && !diagnostics.iter().any(Diagnostic::is_error) {
        diagnostics.extend(names::unused_variables(names));
    }
}

/// Parses and verifies the text form of the IR.
pub fn read_ir(file: Arc<SourceFile>) -> Lowering {
    let mut sources = Sources::default();
    let parsed = ir::parse(sources.add(file.clone()), file.text());
    let (module, diagnostics) = match parsed.and_then(|it| ir::verify(&it).map(|()| it)) {
        Ok(module) => (Some(module), Vec::new()),
        Err(errors) => (None, errors),
    };
    Lowering {
        sources,
        diagnostics,
        module,
    }
}

/// Compiles the text form of the IR. Every function in it is kept, whatever the options' entry.
pub fn compile_ir(file: Arc<SourceFile>, options: &Options) -> Compilation {
    let read = read_ir(file);
    let program = read.module.map(|mut module| {
        if options.optimise {
            optimise::optimise(&mut module, options.checks);
        }
        let sources = read.sources.clone();
        codegen::generate(&module, sources, options.max_registers, options.optimise)
    });
    Compilation {
        sources: read.sources,
        diagnostics: read.diagnostics,
        program,
    }
}

/// Shows a file as one stage of the compiler sees it.
pub fn print_stage(
    file: Arc<SourceFile>,
    imports: &dyn Imports,
    options: &Options,
    stage: Stage,
) -> Printed {
    let mut diagnostics = Vec::new();
    let mut sources = Sources::default();
    let text = match stage {
        Stage::Tokens | Stage::Ast => {
            let (tree, errors) = syntax::parse(sources.add(file.clone()), file.text());
            diagnostics = errors;
            Some(if stage == Stage::Tokens {
                syntax::dump_tokens(&file)
            } else {
                syntax::dump_tree(&tree, &file)
            })
        }
        Stage::Ir | Stage::Uniformity | Stage::Cfg => {
            let mut options = options.clone();
            // The optimiser would move assignments away from their lines.
            options.optimise &= stage != Stage::Uniformity;
            let files = load(file, imports, &options.entry, &mut diagnostics);
            let module = to_ir(&files, &options, &mut diagnostics);
            sources = files.sources;
            let print = match stage {
                Stage::Ir => ir::print,
                Stage::Uniformity => analysis::listing,
                _ => analysis::graphviz,
            };
            module.map(|module| print(&module, &sources))
        }
    };
    Printed {
        sources,
        diagnostics: tidy(diagnostics),
        text,
    }
}

/// Lists a file's kernels, so that one can be launched directly.
pub fn kernels(file: Arc<SourceFile>, imports: &dyn Imports) -> Kernels {
    let mut diagnostics = Vec::new();
    let files = names::load(file, imports, &mut diagnostics);
    let names = names::resolve(&files, &mut diagnostics);
    let declarations = declarations::declare(&names, &mut diagnostics);
    let kernels = declarations.kernel_signatures(&names);
    if !kernels.is_empty() {
        let scopes = declarations.kernels(&names).into_iter().map(|it| it.1);
        diagnostics.retain(specialise::matters_to(&names, scopes));
    }
    Kernels {
        sources: files.sources,
        diagnostics: tidy(diagnostics),
        kernels,
    }
}

/// Puts diagnostics in the order of the source, with one for a mistake that several versions of
/// a function share.
fn tidy(mut diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let mut seen = FxHashSet::default();
    diagnostics.retain(|diagnostic| seen.insert((diagnostic.code, diagnostic.span)));
    diagnostics.sort_by_key(|diagnostic| diagnostic.span);
    diagnostics
}
