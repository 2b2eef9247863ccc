//! The names of [excerpts](crate::excerpt): Python has said what each one means.
//!
//! A Python file becomes a file that holds only the functions that are wanted, and each of those has
//! its outer names in its own scope, as if it had imported them. So two functions of one factory can
//! differ. A kernel's constants and arrays are the variables of one more file, which nobody wrote.

use std::ops::Range;
use std::sync::Arc;

use cranelift_entity::EntityRef;
use tgc_diagnostics::{Code, Diagnostic, FileId, SourceFile, Span};

use super::{Files, Local, Meaning, Names, ScopeId};
use crate::excerpt::{Binding, FunctionExcerpt, KernelExcerpt, PythonFile};
use crate::syntax::ast::{Stmt, StmtKind};
use crate::syntax::{self, Definition};
use crate::{Typing, builtins};

/// Which files hold the parts of a kernel.
pub(crate) struct Placed {
    pub excerpt: KernelExcerpt,
    pub globals: FileId,
    /// Each by its place among the statements of its file.
    functions: Vec<(FileId, usize)>,
    modules: Vec<FileId>,
}

/// A Python file, and the functions that are wanted from it.
struct Wanted {
    file: Arc<SourceFile>,
    definitions: Vec<Definition>,
    ranges: Vec<Range<usize>>,
}

/// The first kernel's files come first. There are no kernels if an error has spoilt a whole function.
pub(crate) fn load(
    kernels: &[KernelExcerpt],
    typing: Typing,
    errors: &mut Vec<Diagnostic>,
) -> Files {
    let (mut files, mut wanted) = (Files::default(), Vec::new());
    for file in kernels.iter().take(1).flat_map(|it| &it.files) {
        place_of(file, &mut wanted);
    }
    let places: Result<Vec<Vec<_>>, _> = (kernels.iter())
        .map(|kernel| {
            kernel
                .functions
                .iter()
                .map(|it| want(kernel, it, &mut wanted))
                .collect()
        })
        .collect();
    let mut is_whole = true;
    for Wanted { file, ranges, .. } in wanted {
        let id = files.sources.add(file.clone());
        let (tree, mistakes) = syntax::parse_excerpts(id, file.text(), &ranges);
        errors.extend(mistakes);
        let is_def = |it: &Stmt| matches!(it.kind, StmtKind::Function(_));
        is_whole &= tree.body.len() == ranges.len() && tree.body.iter().all(is_def);
        files.push("__main__", tree, typing);
    }
    let places = places.map_err(|error: Box<Diagnostic>| errors.push(*error));
    for (kernel, functions) in kernels.iter().zip(places.unwrap_or_default()) {
        let mut add = |module: &str, text: &str| {
            let file = Arc::new(SourceFile::new(format!("<{module}>"), text));
            files.add_unwritten(module, file, typing, errors)
        };
        // A list is no constant, so each array is a variable, which the kernel captures.
        let arrays = kernel.arrays.iter().map(|it| format!("{} = []\n", it.name));
        let placed = Placed {
            globals: add("globals", &(arrays.collect::<String>() + &kernel.constants)),
            modules: kernel
                .modules
                .iter()
                .map(|(name, _)| add(name, ""))
                .collect(),
            excerpt: kernel.clone(),
            functions,
        };
        files.kernels.push(placed);
    }
    files.has_errors = !errors.is_empty();
    if !is_whole {
        files.kernels.clear();
    }
    files
}

fn want(
    kernel: &KernelExcerpt,
    function: &FunctionExcerpt,
    wanted: &mut Vec<Wanted>,
) -> Result<(FileId, usize), Box<Diagnostic>> {
    let missing = || {
        let message = format!("cannot find the source of `{}`", function.name);
        let help = "if its file has changed since Python read it, start the program again";
        Diagnostic::new(Code::Unsupported, None, message).help(help)
    };
    let given = kernel.files.get(function.file).ok_or_else(missing)?;
    let index = place_of(given, wanted);
    let wanted = &mut wanted[index];
    let definition = find(function, &wanted.file, &wanted.definitions).ok_or_else(missing)?;
    wanted.ranges.push(definition.text.clone());
    Ok((FileId(index as u32), wanted.ranges.len() - 1))
}

fn place_of(given: &PythonFile, wanted: &mut Vec<Wanted>) -> usize {
    let file = Arc::new(SourceFile::new(&given.name, &given.text));
    wanted
        .iter()
        .position(|it| it.file == file)
        .unwrap_or_else(|| {
            wanted.push(Wanted {
                definitions: syntax::definitions(file.text()),
                file,
                ranges: Vec::new(),
            });
            wanted.len() - 1
        })
}

fn find<'a>(
    function: &FunctionExcerpt,
    file: &SourceFile,
    all: &'a [Definition],
) -> Option<&'a Definition> {
    let start = file.line_range(function.line)?.start;
    let mut alike = all
        .iter()
        .filter(|it| it.text.start >= start && it.name() == function.name);
    alike.nth(function.skipped)
}

/// Gives one of a kernel's files a newer text. An error is the name of a function that is gone from it.
pub fn revise_file(kernel: &mut KernelExcerpt, file: usize, text: &str) -> Result<(), String> {
    let [old, new] = [&kernel.files[file].text, text].map(|text| SourceFile::new("", text));
    let [before, now] = [&old, &new].map(|it| syntax::definitions(it.text()));
    for function in kernel.functions.iter_mut().filter(|it| it.file == file) {
        let successor = find(function, &old, &before).and_then(|was| {
            let is_alike = |it: &&Definition| it.path == was.path;
            let position = before.iter().filter(is_alike).position(|it| it == was)?;
            now.iter().filter(is_alike).nth(position)
        });
        let successor = successor.ok_or_else(|| function.name.clone())?;
        let earlier = now.iter().take_while(|&it| it != successor);
        function.skipped = earlier.filter(|it| it.name() == function.name).count();
        function.line = 1;
    }
    kernel.files[file].text = text.to_owned();
    Ok(())
}

/// The scope of an excerpt, and what Python said of it.
#[derive(Clone, Copy)]
pub(crate) struct Excerpt<'tree> {
    pub scope: ScopeId,
    pub function: &'tree FunctionExcerpt,
    pub kernel: &'tree Placed,
    /// That of the kernel, which the scopes of its other functions follow in [`Names::excerpts`].
    first: usize,
}

impl Excerpt<'_> {
    pub(crate) fn is_kernel(&self) -> bool {
        std::ptr::eq(self.function, &self.kernel.excerpt.functions[0])
    }

    /// The variables that a kernel captures, in the order of [`KernelExcerpt::arrays`].
    pub(crate) fn arrays(&self) -> impl Iterator<Item = (ScopeId, Local)> + use<> {
        let globals = ScopeId::of_file(self.kernel.globals);
        (0..self.kernel.excerpt.arrays.len()).map(move |it| (globals, Local::new(it)))
    }
}

pub(super) fn bind(names: &mut Names<'_>) {
    for kernel in &names.files.kernels {
        let first = names.excerpts.len();
        for (function, &(file, position)) in kernel.excerpt.functions.iter().zip(&kernel.functions)
        {
            let holder = Some(ScopeId::of_file(file));
            let mut defined = names
                .functions()
                .filter(|it| names.scopes[it.0].parent == holder);
            let (scope, _) = defined
                .nth(position)
                .expect("each range has parsed as a function");
            drop(defined);
            // Its own name means whatever Python says, like any other.
            names.scopes[ScopeId::of_file(file)].bindings.clear();
            names.scopes[scope].replaced_by = None;
            names.excerpts.push(Excerpt {
                scope,
                function,
                kernel,
                first,
            });
        }
    }
    for excerpt in names.excerpts.clone() {
        let modules = excerpt
            .kernel
            .modules
            .iter()
            .zip(&excerpt.kernel.excerpt.modules);
        let modules = modules.map(|(&file, (_, members))| (ScopeId::of_file(file), members));
        let own = (excerpt.scope, &excerpt.function.names);
        for (scope, bindings) in modules.filter(|_| excerpt.is_kernel()).chain([own]) {
            for (name, binding) in bindings {
                let meaning = names.given(&excerpt, binding).unwrap_or_else(|| {
                    names.unusable.push(binding);
                    Meaning::Unusable(names.unusable.len() as u32 - 1)
                });
                names.scopes[scope].bindings.entry(name).or_insert(meaning);
            }
        }
    }
}

impl<'tree> Names<'tree> {
    pub(crate) fn excerpt(&self, scope: ScopeId) -> Option<&Excerpt<'tree>> {
        self.excerpts.iter().find(|it| it.scope == scope)
    }

    /// `None` for what a kernel cannot use.
    pub(crate) fn given(&self, excerpt: &Excerpt<'_>, binding: &Binding) -> Option<Meaning> {
        let kernel = excerpt.kernel;
        match binding {
            Binding::Builtin(path) => builtins::bare(path).map(Meaning::from),
            &Binding::Function(index) if index < kernel.functions.len() => Some(Meaning::Function(
                self.excerpts[excerpt.first + index].scope,
            )),
            &Binding::Module(index) => kernel.modules.get(index).copied().map(Meaning::File),
            Binding::Global(name) => {
                let globals = &self.scopes[ScopeId::of_file(kernel.globals)];
                globals.bindings.get(name.as_str()).copied()
            }
            _ => None,
        }
    }

    /// Whether a kernel may write to this array that it captures.
    pub(crate) fn is_device_array(&self, (scope, local): (ScopeId, Local)) -> bool {
        let mut kernels = self.files.kernels.iter();
        let kernel = kernels.find(|it| ScopeId::of_file(it.globals) == scope);
        kernel.is_some_and(|it| it.excerpt.arrays[local.index()].is_writable)
    }

    /// The error for a use of a [`Meaning::Unusable`].
    pub(super) fn refuse(&self, unusable: u32, span: Span) -> Diagnostic {
        let name = self.files.sources.text(span);
        match self.unusable[unusable as usize] {
            Binding::Builtin(path) => {
                let (namespace, member) = path.rsplit_once('.').unwrap_or(("builtins", path));
                builtins::lacking(namespace, member, span).unwrap_or_else(|| {
                    let message = format!("`{path}` is not supported in a kernel");
                    Diagnostic::new(Code::Unsupported, span, message)
                })
            }
            Binding::Unusable { kind, help } => {
                let message = format!("`{name}` is {kind}, which a kernel cannot use");
                Diagnostic::new(Code::Unsupported, span, message).help(help)
            }
            _ => Diagnostic::new(Code::UnknownName, span, format!("`{name}` is not defined"))
                .caption("it had no value when the kernel was compiled"),
        }
    }
}
