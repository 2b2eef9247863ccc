//! Rename: change a name everywhere, unless that would change what the program means.

use std::sync::Arc;

use tgc_compiler::editor::{
    LexemeKind, Occurrence, Role, Scope, StatementKind, Target, lexemes, normalised_name,
};
use tgc_compiler::{NoImports, Outline};
use tgc_diagnostics::{SourceFile, Span};

use super::navigation::{is_same, occurrences_of};
use super::{MAIN, Source};
use crate::answers::Edit;

impl Source {
    pub fn renameable(&self, offset: u32) -> Result<Span, String> {
        own_name(&self.outline, offset).map(|name| name.span)
    }

    pub fn rename(&self, offset: u32, written: &str) -> Result<Vec<Edit>, String> {
        let outline = &self.outline;
        let old = own_name(outline, offset)?;
        if !is_name(written) {
            return Err(format!("`{written}` cannot be a name"));
        }
        // What an import calls something else keeps its other name, and the alias is this file's.
        let is_alias = matches!(old.target, Target::Definition(id) if outline[id].name != old.name);
        let renamed: Vec<&Occurrence> = occurrences_of(outline, old.target)
            .filter(|it| it.name == old.name && (!is_alias || it.span.file == MAIN))
            .collect();
        let new = normalised_name(written);
        if new != old.name {
            let renaming = Renaming {
                outline,
                old,
                new: &new,
            };
            renaming.check(&renamed)?;
        }
        let edit = |it: &&Occurrence| Edit {
            span: it.span,
            text: written.to_owned(),
        };
        Ok(renamed.iter().map(edit).collect())
    }
}

fn own_name(outline: &Outline, offset: u32) -> Result<&Occurrence, String> {
    let name = outline.occurrence_at(MAIN, offset);
    let name = name.ok_or("there is no variable or function here")?;
    match name.target {
        Target::Definition(_) => Ok(name),
        Target::File(_) => Err(format!(
            "`{}` is a module, which has its file's name",
            name.name
        )),
        Target::BuiltIn(_) | Target::Namespace(_) => Err(format!("`{}` is built in", name.name)),
    }
}

/// The compiler is asked too, since it refuses Python's other keywords, such as `class`.
fn is_name(text: &str) -> bool {
    let compiles = || {
        let trial = SourceFile::new("name.tk", &format!("{text} = 1\nprint({text} + 1)\n"));
        let (outline, _) = tgc_driver::outline(&Arc::new(trial), &NoImports);
        (outline.statements.iter()).all(|it| it.kind != StatementKind::Broken)
    };
    let whole = 0..text.len();
    matches!(&lexemes(text, whole.clone())[..], [it] if it.kind == LexemeKind::Name && it.range == whole)
        && compiles()
}

struct Renaming<'a> {
    outline: &'a Outline,
    old: &'a Occurrence,
    new: &'a str,
}

impl Renaming<'_> {
    fn check(&self, renamed: &[&Occurrence]) -> Result<(), String> {
        let (old, new) = (&self.old.name, self.new);
        // An alias stands alone, but the name before `as` is a member of its module.
        let is_looked_up = |it: &&Occurrence| match it.role {
            Role::Member | Role::Keyword => false,
            Role::Import => self.outline[it.scope].names.contains_key(&it.name),
            _ => true,
        };
        for name in renamed.iter().copied().filter(is_looked_up) {
            if (self.finder(name)).is_some_and(|it| it.names.contains_key(new)) {
                let place = self.place(name);
                return Err(format!("`{new}` already means something else {place}"));
            }
        }
        let others = self.outline.occurrences.iter().filter(|it| it.name == new);
        for name in others.filter(is_looked_up) {
            if self.finder(name).is_some_and(|it| self.binds_old(it)) {
                let place = self.place(name);
                return Err(format!("the `{new}` {place} would come to mean `{old}`"));
            }
        }
        Ok(())
    }

    /// The scope in which a look-up of the new name would end, after the renaming.
    fn finder(&self, from: &Occurrence) -> Option<&Scope> {
        let mut scopes = self.outline.scopes_from(from.scope);
        scopes.find(|it| it.names.contains_key(self.new) || self.binds_old(it))
    }

    fn binds_old(&self, scope: &Scope) -> bool {
        let bound = scope.names.get(&self.old.name);
        bound.is_some_and(|&it| is_same(self.outline, it, self.old.target))
    }

    fn place(&self, name: &Occurrence) -> String {
        let sources = &self.outline.sources;
        let line = sources.start(name.span).line;
        match name.span.file {
            MAIN => format!("on line {line}"),
            file => format!("on line {line} of {}", sources[file].name()),
        }
    }
}
