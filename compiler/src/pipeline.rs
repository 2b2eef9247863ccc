//! The pipeline: which stages does a file go through, and in what order?
//!
//! ```text
//! text ─ syntax ─ names ─ declarations ─ specialise ─ analysis ─ optimise ─ codegen ─ Program
//!        └────────── front_end ────────┘ └────────── to_ir ──────────────┘
//! ```
//! Each stage is a plain call. [`compile`] makes them all, and the other functions stop sooner.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use tgc_diagnostics::{Diagnostic, SourceFile, Sources};

use crate::excerpt::KernelExcerpt;
use crate::interface::{Analysis, Compilation, Entry, Imports, Kernels, Lowering, Options, Typing};
use crate::lower::{Context, declarations, specialise};
use crate::{analysis, codegen, ir, names, optimise, testing};

/// Compiles a file, and those that it imports.
pub fn compile(file: Arc<SourceFile>, imports: &dyn Imports, options: &Options) -> Compilation {
    back_end(lower(file, imports, options), options)
}

/// Stops before code generation, for another back end or a pass of one's own.
pub fn lower(file: Arc<SourceFile>, imports: &dyn Imports, options: &Options) -> Lowering {
    let (module, sources, diagnostics) =
        front_end(file, imports, options, |context, diagnostics| {
            let module = to_ir(context, options, diagnostics);
            if module.is_none()
                && options.entry == Entry::Host
                && context.names.files.is_numba_script
            {
                specialise::point_to_package(context.names, diagnostics);
            }
            module
        });
    Lowering {
        sources,
        diagnostics,
        module,
    }
}

/// Parses the files, resolves their names and reads their declarations, whatever errors they have.
/// Then `rest` goes on from there, since what it is given borrows from the trees.
pub(crate) fn front_end<T>(
    file: Arc<SourceFile>,
    imports: &dyn Imports,
    options: &Options,
    rest: impl FnOnce(Context<'_>, &mut Vec<Diagnostic>) -> T,
) -> (T, Sources, Vec<Diagnostic>) {
    let mut diagnostics = Vec::new();
    let mut files = names::load(file.clone(), imports, options.typing, &mut diagnostics);
    if let Entry::Test { name } = &options.entry {
        testing::add_call(&mut files, &file, name);
    }
    let made = declared(&files, &mut diagnostics, rest);
    (made, files.sources, tidy(diagnostics))
}

pub(crate) fn declared<T>(
    files: &names::Files,
    diagnostics: &mut Vec<Diagnostic>,
    rest: impl FnOnce(Context<'_>, &mut Vec<Diagnostic>) -> T,
) -> T {
    let names = names::resolve(files, diagnostics);
    let declarations = declarations::declare(&names, diagnostics);
    rest(declarations.context(&names), diagnostics)
}

/// Compiles kernels that Python has made into a program with no host code. They are its first functions.
pub fn compile_excerpts(kernels: &[KernelExcerpt], options: &Options) -> Compilation {
    let options = &Options {
        entry: Entry::Excerpts,
        ..options.clone()
    };
    let (mut diagnostics, typing) = (Vec::new(), options.typing.unwrap_or(Typing::Numba));
    let files = names::excerpts::load(kernels, typing, &mut diagnostics);
    let module = (!files.kernels.is_empty() && !files.has_errors).then(|| {
        declared(&files, &mut diagnostics, |context, found| {
            to_ir(context, options, found)
        })
    });
    // The user has never seen the text that defines the globals.
    for diagnostic in &mut diagnostics {
        diagnostic
            .labels
            .retain(|label| files.kernels.iter().all(|it| it.globals != label.span.file));
    }
    let lowered = Lowering {
        sources: files.sources,
        diagnostics: tidy(diagnostics),
        module: module.flatten(),
    };
    back_end(lowered, options)
}

/// The stage [`crate::Stage::Types`], for a kernel that compiles.
pub fn excerpt_types(kernel: &KernelExcerpt, options: &Options) -> String {
    let (mut ignored, typing) = (Vec::new(), options.typing.unwrap_or(Typing::Numba));
    let files = names::excerpts::load(std::slice::from_ref(kernel), typing, &mut ignored);
    declared(&files, &mut ignored, specialise::listing)
}

/// Gives `None` after an error that leaves nothing to run.
fn to_ir(
    mut context: Context<'_>,
    options: &Options,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<ir::Module> {
    context.checks = options.checks;
    let mut module = specialise::specialise(context, &options.entry, diagnostics)?;
    if options.checks {
        check(&module, context.names, diagnostics);
    }
    // A second lowering, so that the analyses above never meet a probe.
    if options.probes {
        context.probes = true;
        module = specialise::specialise(context, &options.entry, &mut Vec::new())?;
    }
    if options.optimise {
        optimise::optimise(&mut module, options.checks);
        optimise::remove_uncalled(&mut module);
    } else {
        module.constants = declarations::visible_constants(context);
    }
    Some(module)
}

/// The faults of a program that can run.
pub(crate) fn check(module: &ir::Module, names: &names::Names<'_>, found: &mut Vec<Diagnostic>) {
    found.extend(analysis::analyse(module, &names.files.sources));
    // Beside an error, a variable that lost its reader would be a second report of one mistake.
    // A test does not hear of the errors in other functions, so it cannot tell.
    if !names.files.is_test && !found.iter().any(Diagnostic::is_error) {
        found.extend(names::unused_variables(names));
        found.extend(names::rebound_arrays(names, &module.array_parameters()));
    }
}

fn back_end(lowered: Lowering, options: &Options) -> Compilation {
    let program = lowered.module.map(|module| {
        let sources = lowered.sources.clone();
        if options.virtual_registers {
            codegen::generate_virtual(&module, sources, options.optimise)
        } else {
            codegen::generate(&module, sources, options.max_registers, options.optimise)
        }
    });
    Compilation {
        sources: lowered.sources,
        diagnostics: lowered.diagnostics,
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
    Analysis::of(lower(file, imports, &options))
}

/// Lists a file's kernels, so that one can be launched directly.
pub fn kernels(file: Arc<SourceFile>, imports: &dyn Imports) -> Kernels {
    kernels_with(file, imports, None)
}

/// The same, under a set of typing rules that the caller may choose.
pub fn kernels_with(
    file: Arc<SourceFile>,
    imports: &dyn Imports,
    typing: Option<Typing>,
) -> Kernels {
    let options = Options {
        typing,
        ..Options::default()
    };
    let (kernels, sources, diagnostics) = front_end(file, imports, &options, |context, found| {
        let (names, declarations) = (context.names, context.declarations);
        let kernels = declarations.kernels(names);
        if !kernels.is_empty() {
            found.retain(specialise::matters_to(names, kernels.iter().map(|it| it.1)));
        }
        declarations.kernel_signatures(names)
    });
    Kernels {
        sources,
        diagnostics,
        kernels,
    }
}

/// Reads IR, as text or JSON. It lays out the blocks, builds SSA and verifies the result.
pub fn read_ir(file: Arc<SourceFile>) -> Lowering {
    read_ir_with(file, &Options::default())
}

/// The same, for [`Options::require_ssa`].
pub fn read_ir_with(file: Arc<SourceFile>, options: &Options) -> Lowering {
    let mut read = read_named_ir(file, options);
    read.module.iter_mut().for_each(ir::Module::forget_names);
    read
}

/// The values keep the names that the file gave them.
fn read_named_ir(file: Arc<SourceFile>, options: &Options) -> Lowering {
    let mut sources = Sources::default();
    let read = ir::read(sources.add(file.clone()), file.text(), options.require_ssa);
    let (module, diagnostics) = match read {
        Ok(module) => (Some(module), Vec::new()),
        Err(errors) => (None, errors),
    };
    Lowering {
        sources,
        diagnostics,
        module,
    }
}

/// What [`lower`] is for source.
pub(crate) fn lower_ir(file: Arc<SourceFile>, options: &Options) -> Lowering {
    let mut read = read_named_ir(file, options);
    if let Some(module) = &mut read.module {
        if options.analyse_ir && options.checks {
            read.diagnostics = tidy(analysis::analyse(module, &read.sources));
        }
        if options.optimise {
            optimise::optimise(module, options.checks);
        }
    }
    read
}

/// Compiles IR. Every function in it is kept, whatever the options' entry.
pub fn compile_ir(file: Arc<SourceFile>, options: &Options) -> Compilation {
    back_end(lower_ir(file, options), options)
}

/// What the analyses find in IR.
pub fn analyse_ir(file: Arc<SourceFile>, options: &Options) -> Analysis {
    let options = Options {
        optimise: false,
        analyse_ir: true,
        ..options.clone()
    };
    Analysis::of(lower_ir(file, &options))
}

/// Puts diagnostics in the order of the source, with one for a mistake that several versions of
/// a function share.
pub(crate) fn tidy(mut diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let mut seen = FxHashSet::default();
    diagnostics.retain(|diagnostic| seen.insert((diagnostic.code, diagnostic.span)));
    diagnostics.sort_by_key(|diagnostic| diagnostic.span);
    diagnostics
}
