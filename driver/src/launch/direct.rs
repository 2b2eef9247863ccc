//! A direct launch: one kernel, with the grid and arguments of the request and no host code.
//!
//! Source is compiled for the types of the arguments. A compiled program may hold several versions
//! of the kernel, and the one that is closest to the arguments is taken.

use std::cmp::Reverse;
use std::sync::Arc;

use tgc_assembler::{FunctionId, FunctionKind, Program};
use tgc_compiler::ArgumentType;
use tgc_diagnostics::{Code, SourceFile};
use tgc_simulator::{Argument, Entry, Grid, Settings};

use super::signature::{Inference, Signature};
use crate::failure::quoted;
use crate::{Failure, Findings, Job, LaunchRequest, Prepared, Refusal};

pub(super) fn from_source(
    job: &Job<'_>,
    file: &Arc<SourceFile>,
    request: &LaunchRequest,
    settings: &Settings,
) -> Result<Prepared, Failure> {
    let kernels: Vec<Signature> = job
        .kernels(file)?
        .iter()
        .map(Signature::of_source)
        .collect();
    let chosen = choose(&kernels, file.name(), request)?;
    let compile = |parameters: &[ArgumentType]| {
        let (name, parameters) = (chosen.name.clone(), parameters.to_vec());
        job.compile(file, tgc_compiler::Entry::TypedKernel { name, parameters })
    };
    let bind = |inference| chosen.bind(request, inference, settings.max_memory);
    let (parameters, arguments) = bind(Inference::Exact)?;
    let ((program, findings), arguments) = match compile(&parameters) {
        Ok(compiled) => (compiled, arguments),
        // A kernel may take only the machine's types, and a file's values may fit those.
        Err(Failure::Rejected(findings)) => {
            let plain = bind(Inference::Plain)
                .ok()
                .filter(|(plain, _)| *plain != parameters);
            let compiled =
                plain.and_then(|(plain, arguments)| Some((compile(&plain).ok()?, arguments)));
            compiled
                .ok_or_else(|| Failure::Rejected(explain_types(&findings, chosen, &parameters)))?
        }
        Err(refused) => return Err(refused),
    };
    let kernel = kernel_ids(&program)
        .next()
        .expect("the compiler makes the kernel that it is asked for");
    Ok(Prepared {
        entry: entry(kernel, arguments, request),
        program,
        findings,
    })
}

pub(super) fn from_program(
    program: &Program,
    file: &str,
    request: &LaunchRequest,
    settings: &Settings,
) -> Result<Entry, Refusal> {
    let signature = |kernel| Signature::of_compiled(program, kernel);
    let kernels: Vec<Signature> = kernel_ids(program).map(signature).collect();
    let name = &choose(&kernels, file, request)?.name;
    let mut versions: Vec<_> = kernel_ids(program)
        .zip(&kernels)
        .filter(|(_, kernel)| kernel.name == *name)
        .collect();
    versions.sort_by_key(|(_, version)| Reverse(closeness(version, request)));

    let attempt = |&(kernel, version): &(FunctionId, &Signature)| {
        let (_, arguments) = version.bind(request, Inference::Exact, settings.max_memory)?;
        Ok(entry(kernel, arguments, request))
    };
    let (closest, others) = (&versions[0], &versions[1..]);
    attempt(closest).or_else(|refusal: Refusal| {
        let listed = || {
            let note = |refusal: Refusal, (_, other): &(_, _)| {
                refusal.note(format!("another version is `{other}`"))
            };
            others.iter().fold(refusal, note)
        };
        others
            .iter()
            .find_map(|other| attempt(other).ok())
            .ok_or_else(listed)
    })
}

fn kernel_ids(program: &Program) -> impl Iterator<Item = FunctionId> {
    program
        .function_ids()
        .filter(|&id| program.function(id).kind == FunctionKind::Kernel)
}

/// The first kernel with the requested name, or with the only name.
fn choose<'a>(
    kernels: &'a [Signature],
    file: &str,
    request: &LaunchRequest,
) -> Result<&'a Signature, Refusal> {
    const MOST_LISTED: usize = 20;
    let Some(first) = kernels.first() else {
        return Err(Refusal::new(format!("{file} has no kernel to launch")));
    };
    let refusal = match &request.kernel {
        None if kernels.iter().all(|kernel| kernel.name == first.name) => return Ok(first),
        None => Refusal::new(format!("{file} has more than one kernel"))
            .help(format!("choose one, as in `--kernel {}`", first.name)),
        Some(name) => match kernels.iter().find(|kernel| kernel.name == *name) {
            Some(kernel) => return Ok(kernel),
            None => Refusal::new(format!("{file} has no kernel {}", quoted(name)))
                .suggest(name, kernels.iter().map(|kernel| kernel.name.as_str())),
        },
    };
    let listed = kernels.iter().take(MOST_LISTED);
    Err(listed.fold(refusal, |refusal, kernel| {
        refusal.note(format!("it has `{kernel}`"))
    }))
}

/// How many arguments are of a version's kind of number, and then how many are of its very type.
fn closeness(version: &Signature, request: &LaunchRequest) -> (usize, usize) {
    let elements = || {
        version.parameters.iter().filter_map(|parameter| {
            Some((
                parameter.declared?.dtype,
                parameter.given(request)?.dtype(version.typing),
            ))
        })
    };
    (
        elements()
            .filter(|(wanted, given)| {
                (wanted.is_float(), wanted.is_complex()) == (given.is_float(), given.is_complex())
            })
            .count(),
        elements().filter(|(wanted, given)| wanted == given).count(),
    )
}

fn entry(kernel: FunctionId, arguments: Vec<Argument>, request: &LaunchRequest) -> Entry {
    let grid = Grid {
        blocks: request.blocks.unwrap_or([1; 3]),
        threads: request.threads.unwrap_or([1; 3]),
    };
    Entry::Kernel {
        kernel,
        grid,
        arguments,
    }
}

/// Types that come from the command line show nowhere in the source, so type errors name them.
fn explain_types(findings: &Findings, kernel: &Signature, types: &[ArgumentType]) -> Findings {
    let inferred: Vec<String> = (kernel.parameters.iter().zip(types))
        .filter(|(parameter, _)| parameter.declared.is_none())
        .map(|(parameter, given)| match given {
            ArgumentType::Numbers(of) => format!("`{}: {}`", parameter.name, of.0),
            _ => format!("records as `{}`", parameter.name),
        })
        .collect();
    let mut diagnostics = findings.diagnostics().to_vec();
    let mismatch = diagnostics
        .iter_mut()
        .find(|found| found.code == Code::TypeMismatch);
    if let Some(mismatch) = mismatch.filter(|_| !inferred.is_empty()) {
        mismatch.notes.push(format!(
            "`--arg` gave {}; for other types, annotate the parameter or write `zeros(8, int32)`",
            inferred.join(", ")
        ));
    }
    Findings::new(findings.sources().clone(), diagnostics)
}
