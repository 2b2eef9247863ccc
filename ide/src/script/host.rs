//! How much of a script's host code can the subset run? We leave out what does not compile, until
//! only the device code has errors.

use std::sync::Arc;

use tgc_compiler::{Imports, is_built_in_module};
use tgc_diagnostics::{Diagnostic, FileId, SourceFile};

use crate::repair::{
    Effect, Kind, MOST_ROUNDS, Omissions, Sketch, State, imported_modules, imports_built_ins,
    is_left_out_note,
};
use crate::source::Source;

/// The script with its device code whole, and what is left of its host code.
pub(super) fn reduce(sketch: &Arc<Sketch>, imports: &(dyn Imports + Sync)) -> Source {
    let mut omissions = Omissions::new(sketch.clone(), true);
    leave_out_foreign_imports(&mut omissions, imports);
    leave_out_the_hopeless(&mut omissions);
    // Kernels are most of the work, and the host code's errors show without their bodies.
    for _ in 0..MOST_ROUNDS {
        let hollow = Source::analyse(without_kernel_bodies(&omissions), imports);
        blame_host_code(&mut omissions, &hollow, imports);
        if !omissions.settle() {
            break;
        }
    }
    for round in 0.. {
        if round == MOST_ROUNDS {
            keep_only_definitions(&mut omissions);
        }
        let source = Source::analyse(omissions.file(), imports);
        let before = omissions.clone();
        blame_host_code(&mut omissions, &source, imports);
        for found in source.findings().diagnostics() {
            give_up_unreadable_variable(&mut omissions, found);
        }
        if !omissions.settle() {
            open_idle_factories(&mut omissions, &source);
            if !omissions.settle() {
                return source.left_by(before);
            }
        }
        if round >= MOST_ROUNDS {
            return source.left_by(before);
        }
    }
    unreachable!("the last round returns")
}

/// Reads a Python module without its host code, which an import would not run anyway.
pub(crate) struct Modules<'a>(pub &'a (dyn Imports + Sync));

impl Imports for Modules<'_> {
    fn read(&self, module: &str) -> Result<SourceFile, String> {
        let file = self.0.read(module)?;
        if !file.name().ends_with(".py") {
            return Ok(file);
        }
        let sketch = Arc::new(Sketch::new(Arc::new(file)));
        let mut omissions = Omissions::new(sketch.clone(), true);
        leave_out_foreign_imports(&mut omissions, self.0);
        keep_only_definitions(&mut omissions);
        if omissions.guesses.iter().any(|it| !it.is_empty()) {
            return Err("its kernels need its host code".to_owned());
        }
        Ok(SourceFile::new(sketch.file.name(), omissions.file().text()))
    }
}

fn leave_out_foreign_imports(omissions: &mut Omissions, imports: &dyn Imports) {
    let sketch = omissions.sketch.clone();
    let is_foreign = |module: &str| !is_built_in_module(module) && imports.read(module).is_err();
    for line in 0..sketch.lines.len() {
        let is_hosts =
            sketch.lines[line].kind == Kind::Import && sketch.places[line].device.is_none();
        if is_hosts && imported_modules(&sketch, line).all(is_foreign) {
            omissions.leave_out(line);
        }
    }
}

/// What can be settled without the compiler, whose rounds cost more and report only so many errors.
fn leave_out_the_hopeless(omissions: &mut Omissions) {
    let sketch = omissions.sketch.clone();
    let is_top = |&line: &usize| sketch.places[line].scope.is_none();
    let top = (0..sketch.lines.len())
        .filter(is_top)
        .filter(|&it| sketch.lines[it].kind != Kind::Def);
    let named = top
        .flat_map(|it| sketch.read_by(it))
        .flat_map(|it| it.functions.clone());
    let is_called = sketch.reached_from(named.collect());
    for (index, line) in sketch.lines.iter().enumerate() {
        if sketch.places[index].device.is_some() || !omissions.runs(index) {
            continue;
        }
        let calls = sketch.read_by(index).any(|it| !it.functions.is_empty());
        let has = |wanted: &[&str]| sketch.words(index).any(|it| wanted.contains(&it));
        let is_hopeless = match line.kind {
            Kind::With if sketch.block(index).len() > 1 => {
                omissions.open(index);
                continue;
            }
            Kind::Stop if calls && !has(&["raise"]) => {
                omissions.trim(index);
                continue;
            }
            Kind::Def => !is_called[index],
            Kind::Class => !has(&["NamedTuple", "Enum", "IntEnum"]),
            Kind::Call if line.effect < Effect::Changes => !calls,
            _ => has(&["{", "try", "yield", "await", "global"]),
        };
        if is_hopeless {
            omissions.leave_out(index);
        }
    }
    omissions.settle();
}

fn keep_only_definitions(omissions: &mut Omissions) {
    let sketch = omissions.sketch.clone();
    for (index, (line, place)) in sketch.lines.iter().zip(&sketch.places).enumerate() {
        let is_definition = match line.kind {
            Kind::Import => true,
            Kind::Assignment => {
                let has = |it| matches!(it, "{" | "[" | "lambda" | "for");
                place.is_jitted || line.effect == Effect::Counts && !sketch.words(index).any(has)
            }
            _ => false,
        };
        if place.device.is_none() && !is_definition && omissions.runs(index) {
            omissions.leave_out(index);
        }
    }
    omissions.settle();
}

fn without_kernel_bodies(omissions: &Omissions) -> Arc<SourceFile> {
    let (sketch, mut hollow) = (&omissions.sketch, omissions.clone());
    for kernel in sketch.functions().filter(|&it| sketch.places[it].is_jitted) {
        if !sketch.block(kernel).any(|it| sketch.lines[it].has_result) {
            hollow.states[sketch.block(kernel)][1..].fill(State::LeftOut);
        }
    }
    hollow.file()
}

/// Python has evaluated a header's decorators and annotations, so those are host code too.
fn blame_host_code(omissions: &mut Omissions, source: &Source, imports: &dyn Imports) {
    if source.outline().can_run {
        return;
    }
    let (sketch, states) = (omissions.sketch.clone(), omissions.states.clone());
    let is_hosts = |index: usize| match sketch.lines[index].kind {
        _ if sketch.places[index].device.is_none() => true,
        Kind::Decorator => states[index] == State::Kept,
        Kind::Def => states[index] == State::Kept && !sketch.lines[index].annotations.is_empty(),
        _ => false,
    };
    omissions.blame_all(source.findings(), imports, is_hosts);
}

/// Numba freezes any global when it compiles a kernel, but the subset lets one read only constants.
fn give_up_unreadable_variable(omissions: &mut Omissions, found: &Diagnostic) {
    let sketch = omissions.sketch.clone();
    let own = found.span.map(|it| (it, &found.message));
    let labels = found.labels.iter().map(|it| (it.span, &it.message));
    for (span, message) in own.into_iter().chain(labels) {
        let is_refusal =
            (found.is_error() || is_left_out_note(found)) && message.contains("constant");
        let line = sketch
            .line_at(span.start)
            .filter(|_| span.file == FileId::default());
        let Some(line) = line.filter(|&it| is_refusal && sketch.places[it].device.is_some()) else {
            continue;
        };
        let inside = sketch.lines[line]
            .mentions
            .iter()
            .filter(|it| span.range().contains(&it.text.start));
        for variable in inside.filter_map(|it| it.variable) {
            let is_hosts =
                |&it: &usize| sketch.places[it].device.is_none() && !imports_built_ins(&sketch, it);
            let name = &sketch.variables[variable].name;
            let is_meant =
                span.range().len() == name.len() || message.contains(&format!("`{name}`"));
            if is_meant && sketch.variables[variable].binders.iter().all(is_hosts) {
                omissions.give_up(variable);
            }
        }
    }
}

/// A kernel inside a function can get a sample launch only once it stands outside.
fn open_idle_factories(omissions: &mut Omissions, source: &Source) {
    let sketch = omissions.sketch.clone();
    let launched = launched_kernels(&sketch, source);
    for function in sketch
        .functions()
        .filter(|&it| sketch.places[it].device.is_none())
    {
        let block = sketch.block(function);
        let has_kernel = block
            .clone()
            .any(|it| sketch.places[it].is_jitted && super::is_kernel(&sketch, it));
        if has_kernel && omissions.runs(function) && !launched.iter().any(|it| block.contains(it)) {
            omissions.leave_out(function);
        }
    }
}

/// Those that the remaining host code leads to.
pub(super) fn launched_kernels(sketch: &Sketch, source: &Source) -> Vec<usize> {
    let scopes = source.outline().scopes.iter();
    let launched = scopes.filter(|it| {
        it.runs_on_device && !it.has_guessed_types && it.span.file == FileId::default()
    });
    let lines = launched.filter_map(|it| sketch.places[sketch.line_at(it.span.start)?].device);
    lines.filter(|&it| super::is_kernel(sketch, it)).collect()
}
