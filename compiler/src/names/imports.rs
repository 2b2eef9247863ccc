//! Which names do a scope's imports bring in?
//!
//! A scope's own variables and functions win over what it imports, and a later import wins over
//! an earlier one. Files may import each other in a circle.

use rustc_hash::FxHashMap;
use tgc_diagnostics::{Code, Diagnostic, FileId, nearest};

use super::{Meaning, Names, ScopeId, for_each_statement};
use crate::builtins;
use crate::syntax::ast::{FromImport, Import, Name, StmtKind};

/// Stands for every name, in a scope whose `import *` failed.
pub(super) const ANY_NAME: &str = "*";

pub(super) fn bind(names: &mut Names<'_>, errors: &mut Vec<Diagnostic>) {
    let files = names.files.in_import_order().into_iter();
    let files: Vec<ScopeId> = files.map(ScopeId::of_file).collect();
    // In a circle, a file may ask for a name that the other has yet to import. So a first round
    // binds what it can, and only the second complains.
    for &file in &files {
        bind_scope(names, file, None);
    }
    let functions: Vec<ScopeId> = names.functions().map(|(scope, _)| scope).collect();
    for scope in files.into_iter().chain(functions) {
        bind_scope(names, scope, Some(errors));
    }
}

fn bind_scope(names: &mut Names<'_>, scope: ScopeId, errors: Option<&mut Vec<Diagnostic>>) {
    let mut importer = Importer {
        names,
        errors,
        imported: FxHashMap::default(),
    };
    for_each_statement(
        names.scopes[scope].body,
        &mut |statement| match &statement.kind {
            StmtKind::Import(imports) => imports.iter().for_each(|import| importer.import(import)),
            StmtKind::FromImport(from) => importer.import_from(from),
            _ => {}
        },
    );
    for (name, meaning) in importer.imported {
        names.scopes[scope].bindings.entry(name).or_insert(meaning);
    }
}

struct Importer<'a, 'tree> {
    names: &'a Names<'tree>,
    errors: Option<&'a mut Vec<Diagnostic>>,
    imported: FxHashMap<&'tree str, Meaning>,
}

impl<'tree> Importer<'_, 'tree> {
    /// `import a.b` binds `a`, and `import a.b as c` binds `c` to `a.b`.
    fn import(&mut self, import: &'tree Import) {
        let (name, path) = match &import.alias {
            Some(alias) => (alias, &import.path[..]),
            None => (&import.path[0], &import.path[..1]),
        };
        let meaning = self.follow(path);
        self.imported
            .extend(meaning.map(|it| (name.text.as_str(), it)));
    }

    fn import_from(&mut self, from: &'tree FromImport) {
        if from.module.is_empty() {
            return from.names.iter().for_each(|import| self.import(import));
        }
        let Some(module) = self.follow(&from.module) else {
            return;
        };
        for import in &from.names {
            let name = import.alias.as_ref().unwrap_or(&import.path[0]);
            let meaning = self.member(module, &import.path[0]);
            self.imported
                .extend(meaning.map(|it| (name.text.as_str(), it)));
        }
        if from.star.is_some() {
            self.import_all(module);
        }
    }

    fn import_all(&mut self, module: Meaning) {
        match module {
            Meaning::Namespace(namespace) => {
                for name in builtins::member_names(namespace) {
                    self.imported
                        .extend(builtins::member(namespace, name).map(|it| (name, it.into())));
                }
            }
            Meaning::File(file) => {
                let bindings = &self.names.scopes[ScopeId::of_file(file)].bindings;
                // The code under test must not bring its own measure of what it costs.
                let is_kept = |name: &str| self.names.files.is_test && name == builtins::COSTS;
                let public = bindings.iter().filter(|(name, _)| !name.starts_with('_'));
                self.imported
                    .extend(public.filter(|(name, _)| !is_kept(name)));
            }
            Meaning::Broken => self.imported.extend([(ANY_NAME, Meaning::Broken)]),
            _ => {}
        }
    }

    fn follow(&mut self, path: &[Name]) -> Option<Meaning> {
        let (first, rest) = path.split_first()?;
        let module = if self.names.files.is_built_in(&first.text) {
            builtins::bare(&first.text)
                .map_or(Meaning::Missing("builtins", first.span), Meaning::from)
        } else {
            self.names
                .files
                .module(&first.text)
                .map_or(Meaning::Broken, Meaning::File)
        };
        rest.iter()
            .try_fold(module, |module, name| self.member(module, name))
    }

    /// Gives `None` if it is too early to tell.
    fn member(&mut self, module: Meaning, name: &Name) -> Option<Meaning> {
        match module {
            Meaning::Namespace(namespace) => Some(
                builtins::member(namespace, &name.text)
                    .map_or(Meaning::Missing(namespace, name.span), Meaning::from),
            ),
            Meaning::Missing(..) => Some(module),
            Meaning::File(file) => match self.names.member_of_file(file, name) {
                Ok(meaning) => Some(meaning),
                Err(error) => {
                    self.errors.as_mut()?.push(*error);
                    Some(Meaning::Broken)
                }
            },
            _ => Some(Meaning::Broken),
        }
    }
}

impl Names<'_> {
    pub(super) fn member_of_file(
        &self,
        file: FileId,
        name: &Name,
    ) -> Result<Meaning, Box<Diagnostic>> {
        let bindings = &self.scopes[ScopeId::of_file(file)].bindings;
        if let Some(&meaning) = bindings.get(name.text.as_str()).or(bindings.get(ANY_NAME)) {
            return Ok(self.last_definition(meaning));
        }
        let message = format!(
            "`{}` has nothing called `{}`",
            self.files[file].module, name.text
        );
        let error = Diagnostic::new(Code::UnknownName, name.span, message)
            .suggest(name.span, nearest(&name.text, bindings.keys().copied()));
        Err(Box::new(error))
    }

    /// What a function's name means once its whole file has been read.
    pub(crate) fn last_definition(&self, meaning: Meaning) -> Meaning {
        let Meaning::Function(first) = meaning else {
            return meaning;
        };
        let versions = std::iter::successors(Some(first), |&it| self.scopes[it].replaced_by);
        versions.last().map_or(meaning, Meaning::Function)
    }
}
