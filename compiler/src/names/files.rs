//! Which files make up the program? The main one, and all that its imports lead to.

use std::ops::Index;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use tgc_diagnostics::{Code, Diagnostic, FileId, SourceFile, Sources, Span, nearest};

use super::excerpts::Placed;
use crate::syntax::{self, ast};
use crate::{Imports, Typing};

const MOST_FILES: usize = 1024;

/// The modules that need no file.
const BUILT_IN: &[&str] = &["numba", "numpy", "math", "__future__"];

/// These need none either, but a file of the program's own hides them.
const BUILT_IN_UNLESS_HIDDEN: &[&str] =
    &["cmath", "collections", "enum", "operator", "tgc", "typing"];

/// Whether an import of this module needs no file.
pub fn is_built_in_module(module: &str) -> bool {
    BUILT_IN.contains(&module) || BUILT_IN_UNLESS_HIDDEN.contains(&module)
}

/// Modules that a student may well import, and what to do without them.
const FOREIGN: &[(&str, &str)] = &[
    (
        "random",
        "use NumPy's `np.random.rand` and `np.random.randint`",
    ),
    (
        "time timeit datetime",
        "leave timing out: a simulated GPU's seconds mean nothing",
    ),
    (
        "os sys argparse itertools functools dataclasses warnings unittest pytest matplotlib scipy pandas PIL torch cupy pycuda",
        "a program can import `numba`, `numpy`, `math`, `cmath`, `operator` and other `.tk` files",
    ),
];

pub(crate) fn advice_on_foreign(module: &str) -> Option<&'static str> {
    let row = FOREIGN
        .iter()
        .find(|row| row.0.split(' ').any(|it| it == module));
    row.map(|&(_, help)| help)
}

#[derive(Default)]
pub(crate) struct Files {
    pub sources: Sources,
    /// Whether the main file ends by calling a test.
    pub is_test: bool,
    /// Whether the main file is Python that imports Numba, or the package that stands in for it.
    pub is_numba_script: bool,
    /// Whether some line does not parse, or some import cannot be read.
    pub has_errors: bool,
    /// Empty unless the files hold only excerpts.
    pub kernels: Vec<Placed>,
    files: Vec<File>,
    failed_imports: Vec<Span>,
    /// Each module that was asked for; `None` if it could not be read.
    modules: FxHashMap<String, Option<FileId>>,
}

pub(crate) struct File {
    /// Its `__name__`.
    pub module: String,
    pub tree: ast::Module,
    pub typing: Typing,
    imports: Vec<FileId>,
}

/// Reads and parses each file once, however often it is imported.
pub(crate) fn load(
    main: Arc<SourceFile>,
    imports: &dyn Imports,
    typing: Option<Typing>,
    errors: &mut Vec<Diagnostic>,
) -> Files {
    let mut files = Files::default();
    files.add("__main__", main, errors);
    let mut next = 0;
    while next < files.files.len() {
        let mut wanted = Vec::new();
        for_each_import(&files.files[next].tree.body, &mut |module, _| {
            wanted.push(module.clone())
        });
        // A Python file that a Numba program imports is part of that program.
        let is_python = Path::new(files.sources[FileId(next as u32)].name())
            .extension()
            .is_some_and(|it| it.eq_ignore_ascii_case("py"));
        let imports_numba = wanted
            .iter()
            .any(|it| it.text == "numba" || it.text == "tgc");
        let is_numbas = imports_numba || files.files[0].typing == Typing::Numba;
        files.is_numba_script |= next == 0 && is_python && imports_numba;
        files.files[next].typing = typing.unwrap_or(if is_python && is_numbas {
            Typing::Numba
        } else {
            Typing::Tk
        });
        for module in wanted
            .into_iter()
            .filter(|it| !BUILT_IN.contains(&it.text.as_str()))
        {
            if !files.modules.contains_key(&module.text) {
                let id = match files.read(&module, imports) {
                    Ok(file) => Some(files.add(&module.text, Arc::new(file), errors)),
                    Err(_) if BUILT_IN_UNLESS_HIDDEN.contains(&module.text.as_str()) => None,
                    Err(error) => {
                        files.failed_imports.push(module.span);
                        errors.push(*error);
                        None
                    }
                };
                files.modules.insert(module.text.clone(), id);
            }
            files.files[next]
                .imports
                .extend(files.modules[&module.text]);
        }
        next += 1;
    }
    files.has_errors = !errors.is_empty();
    files
}

impl Files {
    pub(crate) fn main_mut(&mut self) -> &mut File {
        &mut self.files[0]
    }

    pub(crate) fn trees_mut(&mut self) -> impl Iterator<Item = &mut ast::Module> {
        self.files.iter_mut().map(|file| &mut file.tree)
    }

    fn add(&mut self, module: &str, file: Arc<SourceFile>, errors: &mut Vec<Diagnostic>) -> FileId {
        let id = self.sources.add(file);
        let (tree, mistakes) = syntax::parse(id, self.sources[id].text());
        errors.extend(mistakes);
        self.push(module, tree, Typing::Tk);
        id
    }

    /// Adds the tree of the latest source.
    pub(super) fn push(&mut self, module: &str, tree: ast::Module, typing: Typing) {
        self.files.push(File {
            module: module.to_owned(),
            tree,
            typing,
            imports: Vec::new(),
        });
    }

    /// Adds a generated file, as if the first one imported it.
    pub(super) fn add_unwritten(
        &mut self,
        module: &str,
        file: Arc<SourceFile>,
        typing: Typing,
        errors: &mut Vec<Diagnostic>,
    ) -> FileId {
        let id = self.add(module, file, errors);
        self.files[id.0 as usize].typing = typing;
        self.files[0].imports.push(id);
        id
    }

    fn read(
        &self,
        module: &ast::Name,
        imports: &dyn Imports,
    ) -> Result<SourceFile, Box<Diagnostic>> {
        let (name, span) = (module.text.as_str(), module.span);
        if self.files.len() == MOST_FILES {
            let message = format!("a program may have at most {MOST_FILES} files");
            return Err(Box::new(Diagnostic::new(Code::Limit, span, message)));
        }
        imports.read(name).map_err(|reason| {
            Box::new(match advice_on_foreign(name) {
                Some(help) => Diagnostic::new(
                    Code::Unsupported,
                    span,
                    format!("the module `{name}` is not supported"),
                )
                .help(help),
                None => Diagnostic::new(Code::UnknownName, span, format!("cannot import `{name}`"))
                    .caption(reason)
                    .help(format!(
                        "this needs a readable `{name}.tk` or `{name}.py` beside this file"
                    ))
                    .suggest(span, nearest(name, BUILT_IN.iter().copied())),
            })
        })
    }

    pub(crate) fn module(&self, name: &str) -> Option<FileId> {
        *self.modules.get(name)?
    }

    pub(crate) fn is_failed_import(&self, place: Option<Span>) -> bool {
        place.is_some_and(|it| self.failed_imports.contains(&it))
    }

    pub(super) fn is_built_in(&self, module: &str) -> bool {
        BUILT_IN.contains(&module)
            || BUILT_IN_UNLESS_HIDDEN.contains(&module) && self.module(module).is_none()
    }

    pub(super) fn ids(&self) -> impl Iterator<Item = FileId> + use<> {
        (0..self.files.len() as u32).map(FileId)
    }

    /// Each file after those that it imports, as far as cycles allow.
    pub(crate) fn in_import_order(&self) -> Vec<FileId> {
        let mut seen = vec![false; self.files.len()];
        let mut path = vec![(FileId(0), self.files[0].imports.iter())];
        let mut order = Vec::new();
        while let Some((file, imports)) = path.last_mut() {
            match imports.next() {
                Some(next) if std::mem::replace(&mut seen[next.0 as usize], true) => {}
                Some(&next) => path.push((next, self[next].imports.iter())),
                None => {
                    order.push(*file);
                    path.pop();
                }
            }
        }
        order
    }
}

impl Index<FileId> for Files {
    type Output = File;

    fn index(&self, file: FileId) -> &File {
        &self.files[file.0 as usize]
    }
}

/// Visits the first name of each import, and says whether it is an `import *`.
pub(crate) fn for_each_import(block: &ast::Block, visit: &mut impl FnMut(&ast::Name, bool)) {
    for statement in block {
        match &statement.kind {
            ast::StmtKind::Import(imports) => {
                let modules = imports.iter().flat_map(|it| it.path.first());
                modules.for_each(|module| visit(module, false));
            }
            ast::StmtKind::FromImport(from) => match from.module.first() {
                Some(module) => visit(module, from.star.is_some()),
                None => (from.names.iter().flat_map(|it| &it.path)).for_each(|it| visit(it, false)),
            },
            ast::StmtKind::Error { .. } => {}
            other => other.for_each_block(|inner| for_each_import(inner, visit)),
        }
    }
}
