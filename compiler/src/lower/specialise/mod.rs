//! Specialisation: which versions of which functions does the program need?
//!
//! It starts from the host code, and each call or launch asks for a version of its function for
//! those argument types (`versions.rs`). A kernel that nothing launches gets likely types. A
//! function that nothing calls is lowered with unknown ones, only to find its mistakes.

mod for_editor;
mod link;
mod listing;
mod lossy_stores;
mod read_only;
mod relevant_errors;
mod versions;

use cranelift_entity::EntityRef;
use rustc_hash::FxHashSet;

use tgc_diagnostics::{Code, Diagnostic, FileId, Severity};

use crate::Entry;
use crate::ir::{self, FunctionId};
use crate::lower::declarations::{Header, ParameterGuesses, Role, direct_request};
use crate::lower::{Context, Request, Side};
use crate::names::{Local, Meaning, ScopeId};
use crate::types::SourceType;
pub(crate) use for_editor::{AllVersions, Version, all_versions};
pub(crate) use listing::{listing, types_json};
use relevant_errors::matters_to_test;
pub(crate) use relevant_errors::{matters_to, point_to_package};
use versions::Versions;

/// Gives `None` if there is nothing to run, because of errors found here or before.
pub(crate) fn specialise(
    context: Context<'_>,
    entry: &Entry,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<ir::Module> {
    let mut versions = Versions::new(context);
    let (roots, can_run) = lower_all(context, &mut versions, entry, diagnostics)?;
    let program = versions.reachable(&roots.program).into_iter();
    let mut module =
        can_run.then(|| link::link(program.map(|id| (id, versions.take(id))).collect()))?;
    lossy_stores::unmark_deliberate_losses(&mut module);
    let print = || ir::print(&module, &context.names.files.sources);
    debug_assert_eq!(ir::verify(&module), Ok(()), "{}", print());
    Some(module)
}

/// Lowers all that the entry needs, and reports what is wrong in it. Also tells whether it can run.
fn lower_all(
    context: Context<'_>,
    versions: &mut Versions<'_>,
    entry: &Entry,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<(Roots, bool)> {
    let budget = &context.declarations.budget;
    budget.refill(&context.names.files.sources);
    let roots = match entry {
        Entry::Host => whole_file(
            context,
            versions,
            diagnostics.iter().any(Diagnostic::is_error),
        ),
        Entry::Test { .. } => host_code(versions),
        Entry::Excerpts => {
            let kernels = context.names.excerpts.iter().filter(|it| it.is_kernel());
            let program = kernels.map(|it| {
                let (name, parameters) = (&it.function.name, &it.kernel.excerpt.parameters);
                Ok(versions.settled(direct_request(context, it.scope, name, parameters)?))
            });
            let program = program.collect::<Result<_, Box<Diagnostic>>>();
            Roots {
                program: program.map_err(|error| diagnostics.push(*error)).ok()?,
                ..Roots::default()
            }
        }
        Entry::Kernel { name, .. }
        | Entry::TypedKernel { name, .. }
        | Entry::Function { name, .. } => {
            let found = match entry {
                Entry::Function { .. } => find_function(context, name),
                _ => find_kernel(context, name),
            };
            let parameters = &entry.parameters();
            let request = found
                .and_then(|(scope, _)| direct_request(context, scope, name, parameters))
                .map_err(|error| diagnostics.push(*error))
                .ok()?;
            Roots {
                program: vec![versions.settled(request)],
                ..Roots::default()
            }
        }
    };
    if let Some(error) = budget.error() {
        diagnostics.push(error);
        return None;
    }
    let program = versions.reachable(&roots.program);
    let everything = [&program[..], &versions.reachable(&roots.checked)].concat();
    for &id in &everything {
        diagnostics.extend_from_slice(&versions.lowered(id).errors);
    }
    diagnostics.extend_from_slice(&roots.errors);
    diagnostics.extend(read_only::writes(context.names, versions, &program));
    diagnostics.extend(read_only::constant_arguments(versions, &program));
    let is_poisoned = program.iter().any(|&id| versions.lowered(id).poisoned);
    if !matches!(entry, Entry::Host | Entry::Excerpts) {
        let reached = scopes_reached(versions, &roots.program);
        let matters: Box<dyn Fn(&Diagnostic) -> bool> = match entry {
            Entry::Test { .. } => {
                let in_code_that_runs = matters_to_test(context.names, reached.clone(), false);
                let is_unexplained = is_poisoned && !diagnostics.iter().any(in_code_that_runs);
                Box::new(matters_to_test(context.names, reached, is_unexplained))
            }
            _ => Box::new(matters_to(context.names, reached)),
        };
        // Poison with no cause in the functions comes from a constant or an import.
        if !is_poisoned || diagnostics.iter().any(&matters) {
            diagnostics.retain(matters);
        }
    }
    if diagnostics.is_empty() && is_poisoned {
        let error = Diagnostic::new(
            Code::TypeMismatch,
            None,
            "the types in this program cannot be worked out",
        );
        diagnostics.push(
            error.help(
                "give each variable a value of its final type before the loop that changes it",
            ),
        );
    }
    let can_run = !diagnostics.iter().any(Diagnostic::is_error);
    if can_run {
        diagnostics.extend_from_slice(&roots.notes);
    }
    // The faults that lowering noticed do not keep a program from running.
    for &id in everything.iter().filter(|_| context.checks) {
        diagnostics.extend_from_slice(&versions.lowered(id).findings);
    }
    Some((roots, can_run))
}

#[derive(Default)]
struct Roots {
    program: Vec<FunctionId>,
    /// Lowered only for their errors.
    checked: Vec<FunctionId>,
    /// One for each kernel that no guess at its types suits.
    notes: Vec<Diagnostic>,
    /// The errors of those kernels that are not the guess's fault.
    errors: Vec<Diagnostic>,
}

fn host_code(versions: &mut Versions<'_>) -> Roots {
    let host = versions.settled(Request {
        scope: ScopeId::MAIN,
        side: Side::Host,
        arguments: Vec::new(),
        captured: Vec::new(),
        is_called: false,
    });
    Roots {
        program: vec![host],
        ..Roots::default()
    }
}

fn whole_file(context: Context<'_>, versions: &mut Versions<'_>, has_errors: bool) -> Roots {
    let mut roots = host_code(versions);
    let used = scopes_reached(versions, &roots.program);
    let functions = context.names.functions().map(|(scope, _)| scope);
    let unused = functions.filter(|scope| {
        context.names.scopes[*scope].file == FileId::default() && !used.contains(scope)
    });
    let headers = unused.filter_map(|scope| Some((scope, context.declarations.header(scope)?)));
    // A broken line may have been the launch, so after one no types are guessed.
    let (kernels, others): (Vec<_>, Vec<_>) = headers.partition(|(scope, header)| {
        header.role == Role::Kernel
            && !has_errors
            && !context.declarations.captures.is_called(*scope)
    });
    for (scope, header) in others {
        let side = if header.role == Role::Kernel {
            Side::Device
        } else {
            Side::Unknown
        };
        roots
            .checked
            .push(versions.settled(request(context, scope, header, side, |_| {
                SourceType::Poison
            })));
    }
    if !kernels.is_empty() {
        add_unlaunched(context, versions, &kernels, &mut roots);
    }
    roots
}

fn add_unlaunched(
    context: Context<'_>,
    versions: &mut Versions<'_>,
    kernels: &[(ScopeId, &Header)],
    roots: &mut Roots,
) {
    let guesses = ParameterGuesses::of(context.names, context.declarations);
    let launched_by_unused_code = scopes_reached(versions, &roots.checked);
    for &(scope, header) in kernels {
        let guess = |index: usize| match (
            guesses.array_type(scope, index),
            &header.parameters[index].default,
        ) {
            (Some(array), _) => SourceType::Array(array),
            (None, Some(default)) => default.source_type(),
            (None, None) => SourceType::Scalar(context.rules(scope, Side::Device).integer()),
        };
        // What it captures cannot be guessed.
        let id = versions.settled(Request {
            captured: Vec::new(),
            ..request(context, scope, header, Side::Device, guess)
        });
        let mut errors = versions
            .reachable(&[id])
            .into_iter()
            .flat_map(|it| &versions.lowered(it).errors);
        let Some(error) = errors.next() else {
            roots.program.push(id);
            continue;
        };
        // The guess may be at fault, so only the errors that need no guess are reported.
        let note = unsuited_guess(context.names.scopes[scope].name(), header, error);
        if !launched_by_unused_code.contains(&scope) {
            for lowered in versions
                .reachable(&[id])
                .into_iter()
                .map(|it| versions.lowered(it))
            {
                roots.errors.extend(
                    lowered
                        .certain_errors
                        .iter()
                        .map(|&it| lowered.errors[it].clone()),
                );
            }
            let unknown = request(context, scope, header, Side::Device, |_| SourceType::Poison);
            roots.checked.push(versions.settled(unknown));
            roots.notes.push(note);
        }
    }
}

fn unsuited_guess(name: &str, header: &Header, error: &Diagnostic) -> Diagnostic {
    let message = format!("`{name}` is left out, since the types of its parameters are not known");
    Diagnostic::new(Code::TypeMismatch, header.span, message)
        .severity(Severity::Note)
        .label(error.span, format!("with guessed types, {}", error.message))
        .note("nothing launches this kernel, so a parameter with no annotation is taken to be an `int32`, or an array of them")
        .help("launch it, or annotate its parameters, as in `a: float32[:, :]`")
}

/// Takes each parameter's type from its annotation, or else from `otherwise`.
fn request(
    context: Context<'_>,
    scope: ScopeId,
    header: &Header,
    side: Side,
    otherwise: impl Fn(usize) -> SourceType,
) -> Request {
    let annotations = header.parameters.iter().map(|it| {
        it.annotation
            .map(|it| it.expected.usual_type(context.rules(scope, side)))
    });
    let (captures, sizes) = (&context.declarations.captures, &context.declarations.sizes);
    let is_called = header.role != Role::Kernel || captures.is_called(scope);
    let arguments = annotations.enumerate().map(|(index, source_type)| {
        // A caller would give a constant, which no annotation stands for.
        let is_size = is_called && sizes.contains(&(scope, Local::new(index)));
        source_type
            .filter(|_| !is_size)
            .unwrap_or_else(|| otherwise(index))
    });
    Request {
        scope,
        side,
        arguments: arguments.collect(),
        captured: captures.of(scope).map(|_| SourceType::Poison).collect(),
        is_called,
    }
}

fn scopes_reached(versions: &Versions<'_>, roots: &[FunctionId]) -> FxHashSet<ScopeId> {
    versions
        .reachable(roots)
        .into_iter()
        .map(|id| versions.request(id).scope)
        .collect()
}

type Found<'a> = Result<(ScopeId, &'a Header), Box<Diagnostic>>;

fn find_function<'a>(context: Context<'a>, name: &str) -> Found<'a> {
    let names = context.names;
    let meaning = names.scopes[ScopeId::MAIN].bindings.get(name);
    let found = match meaning.map(|&it| names.last_definition(it)) {
        Some(Meaning::Function(scope)) => context.declarations.header(scope).map(|it| (scope, it)),
        _ => None,
    };
    let error = match found {
        Some((_, header)) if header.role == Role::Kernel => {
            let message = format!("`{name}` is a kernel, but a function is needed");
            Diagnostic::new(Code::TypeMismatch, header.span, message)
                .help("take its decorator away")
        }
        Some(found) => return Ok(found),
        None => {
            let message = format!("there is no function called `{name}`");
            Diagnostic::new(Code::UnknownName, None, message)
        }
    };
    Err(Box::new(error))
}

fn find_kernel<'a>(context: Context<'a>, name: &str) -> Found<'a> {
    let Some((_, scope, header)) = context
        .declarations
        .kernels(context.names)
        .into_iter()
        .find(|it| it.0 == name)
    else {
        return Err(Box::new(Diagnostic::new(
            Code::UnknownName,
            None,
            format!("there is no kernel called `{name}`"),
        )));
    };
    Ok((scope, header))
}
