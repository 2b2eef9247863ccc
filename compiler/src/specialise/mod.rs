//! Specialisation: which versions of which functions does the program need?
//!
//! It starts from the host code, and each call or launch asks for a version of its function for
//! those argument types (`versions.rs`). A kernel that nothing launches gets likely types. A
//! function that nothing calls is lowered with unknown ones, only to find its mistakes.

mod link;
mod skipped;
mod survey;
mod versions;

use rustc_hash::FxHashSet;
use tgc_assembler::{Element, Type};
use tgc_diagnostics::{Code, Diagnostic, FileId, count};

use crate::Entry;
use crate::declarations::{Header, Role, Usage};
use crate::ir::{self, FunctionId};
use crate::lower::{Context, Request, Side};
use crate::names::{Meaning, ScopeId};
use crate::values::Kind;
pub(crate) use skipped::matters_to;
pub(crate) use survey::{Survey, Version, survey};
use versions::Versions;

/// Gives `None` if there is nothing to run, because of errors found here or before.
pub(crate) fn specialise(
    context: Context<'_>,
    entry: &Entry,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<ir::Module> {
    let mut versions = Versions::new(context);
    let roots = lower_all(context, &mut versions, entry, diagnostics)?;
    let can_run = !diagnostics.iter().any(Diagnostic::is_error);
    diagnostics.extend(findings(context, &versions, &roots));
    let program = versions.reachable(&roots.program).into_iter();
    can_run.then(|| link::link(program.map(|id| (id, versions.take(id))).collect()))
}

/// Lowers all that the entry needs, and reports the errors in it.
fn lower_all(
    context: Context<'_>,
    versions: &mut Versions<'_>,
    entry: &Entry,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Roots> {
    let roots = match entry {
        Entry::Host => whole_file(
            context,
            versions,
            diagnostics.iter().any(Diagnostic::is_error),
        ),
        Entry::Test { .. } => host_code(versions),
        Entry::Kernel { name, parameters } | Entry::Function { name, parameters } => {
            let found = match entry {
                Entry::Kernel { .. } => find_kernel(context, name),
                _ => find_function(context, name),
            };
            let request = found
                .and_then(|(scope, header)| direct_request(scope, header, name, parameters))
                .map_err(|error| diagnostics.push(*error))
                .ok()?;
            Roots {
                program: vec![versions.settled(request)],
                checked: Vec::new(),
            }
        }
    };
    let program = versions.reachable(&roots.program);
    for id in roots.everything(versions) {
        diagnostics.extend_from_slice(&versions.lowered(id).errors);
    }
    let is_poisoned = program.iter().any(|&id| versions.lowered(id).poisoned);
    if *entry != Entry::Host {
        let reached = scopes_reached(versions, &roots.program);
        let matters: Box<dyn Fn(&Diagnostic) -> bool> = match entry {
            Entry::Test { .. } => Box::new(skipped::matters_to_test(context.names, reached)),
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
    Some(roots)
}

/// The faults that lowering noticed, which do not keep a program from running.
fn findings(context: Context<'_>, versions: &Versions<'_>, roots: &Roots) -> Vec<Diagnostic> {
    if !context.checks {
        return Vec::new();
    }
    let everything = roots.everything(versions).into_iter();
    let findings = everything.flat_map(|id| &versions.lowered(id).findings);
    findings.cloned().collect()
}

struct Roots {
    program: Vec<FunctionId>,
    /// Lowered only for their errors.
    checked: Vec<FunctionId>,
}

impl Roots {
    fn everything(&self, versions: &Versions<'_>) -> Vec<FunctionId> {
        [&self.program, &self.checked]
            .map(|roots| versions.reachable(roots))
            .concat()
    }
}

fn host_code(versions: &mut Versions<'_>) -> Roots {
    let host = versions.settled(Request {
        scope: ScopeId::MAIN,
        side: Side::Host,
        arguments: Vec::new(),
    });
    Roots {
        program: vec![host],
        checked: Vec::new(),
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
    let (kernels, others): (Vec<_>, Vec<_>) =
        headers.partition(|(_, header)| header.role == Role::Kernel && !has_errors);
    for (scope, header) in others {
        let side = if header.role == Role::Kernel {
            Side::Device
        } else {
            Side::Unknown
        };
        roots
            .checked
            .push(versions.settled(request(scope, header, side, |_| Kind::Poison)));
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
    let usage = Usage::of(context.names, context.declarations);
    let launched_by_unused_code = scopes_reached(versions, &roots.checked);
    for &(scope, header) in kernels {
        let guess = |index: usize| match (
            usage.array_type(scope, index),
            &header.parameters[index].default,
        ) {
            (Some(array), _) => Kind::Simple(Type::Array(array)),
            (None, Some(default)) => default.kind(),
            (None, None) => Kind::scalar(Element::Int32),
        };
        let id = versions.settled(request(scope, header, Side::Device, guess));
        let has_errors = || {
            versions
                .reachable(&[id])
                .iter()
                .any(|&it| !versions.lowered(it).errors.is_empty())
        };
        // Where some launch shows the real types, a guess that does not suit is no mistake.
        if !(launched_by_unused_code.contains(&scope) && has_errors()) {
            versions.explain_guess(id);
            roots.program.push(id);
        }
    }
}

/// Takes each parameter's type from its annotation, or else from `otherwise`.
fn request(
    scope: ScopeId,
    header: &Header,
    side: Side,
    otherwise: impl Fn(usize) -> Kind,
) -> Request {
    let annotations = header.parameters.iter().map(|it| {
        it.annotation
            .map(|it| Kind::Simple(it.expected.usual_type()))
    });
    let arguments = annotations
        .enumerate()
        .map(|(index, kind)| kind.unwrap_or_else(|| otherwise(index)));
    Request {
        scope,
        side,
        arguments: arguments.collect(),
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

fn direct_request(
    scope: ScopeId,
    header: &Header,
    name: &str,
    types: &[Type],
) -> Result<Request, Box<Diagnostic>> {
    if types.len() != header.parameters.len() {
        let message = format!(
            "`{name}` takes {}, but is given {}",
            count(header.parameters.len(), "argument"),
            types.len()
        );
        return Err(Box::new(Diagnostic::new(
            Code::TypeMismatch,
            header.span,
            message,
        )));
    }
    let kind = |&given: &Type| match given {
        Type::Scalar(element) => Kind::scalar(element.read_as()),
        array => Kind::Simple(array),
    };
    Ok(Request {
        scope,
        side: Side::Device,
        arguments: types.iter().map(kind).collect(),
    })
}
