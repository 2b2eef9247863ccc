//! Completion: what could the word at the cursor become? The editor filters by what is typed.

mod words;

use std::collections::BTreeMap;

use tgc_assembler::Type;
use tgc_compiler::editor::{BuiltIn, Lexeme, LexemeKind, Scope, ScopeId, Target, Value};
use tgc_diagnostics::Span;

use super::cursor::Cursor;
use super::describe::nearest_value;
use super::{MAIN, Source, meaning};
use crate::answers::{Completion, Kind};

impl Source {
    pub fn completions(&self, offset: u32) -> Vec<Completion> {
        let Some(mut cursor) = Cursor::new(self, offset).filter(|it| !it.is_in_literal()) else {
            return Vec::new();
        };
        let at = cursor.offset;
        let word = cursor.before.pop_if(|it| {
            matches!(it.kind, LexemeKind::Name | LexemeKind::Keyword) && at <= it.range.end
        });
        let completer = Completer {
            replaces: Span::new(MAIN, word.map_or(at..at, |it| it.range)),
            scope: cursor.scope(),
            cursor,
        };
        completer.all()
    }
}

struct Completer<'a> {
    /// Without the word that is being typed.
    cursor: Cursor<'a>,
    scope: &'a Scope,
    replaces: Span,
}

impl Completer<'_> {
    fn all(&self) -> Vec<Completion> {
        let cursor = &self.cursor;
        let is_newline = |it: &Lexeme| it.kind == LexemeKind::Newline;
        let newline = cursor.before.iter().rposition(is_newline);
        let first = newline.map_or(0, |at| at + 1);
        let last = cursor.before.len().wrapping_sub(1);
        let import = (first..cursor.before.len()).find(|&it| cursor.spelling(it) == "import");
        match (cursor.spelling(first), cursor.spelling(last), import) {
            // A new name is about to be made up.
            (_, "def" | "for" | "as", _) => Vec::new(),
            (_, ".", _) => self.members(last.wrapping_sub(1)),
            ("from", _, Some(import)) => {
                let module = cursor.name(import - 1);
                module.map_or_else(Vec::new, |it| self.members_of_module(it.target))
            }
            ("from" | "import", ..) => self.built_ins(|it| matches!(it, Target::Namespace(_))),
            ("@", "@", _) => self.built_ins(|it| match it {
                Target::BuiltIn(built_in) => built_in.is_decorator(),
                other => matches!(other, Target::Namespace("cuda" | "numba")),
            }),
            (start, ..) => {
                let mut all = self.names_in_scope();
                all.extend(self.keywords(start.is_empty() && !cursor.is_in_field));
                all
            }
        }
    }

    /// The user's own come first.
    fn names_in_scope(&self) -> Vec<Completion> {
        let outline = self.cursor.outline;
        let mut own = BTreeMap::new();
        for (name, &target) in outline.scopes_from(self.scope.id).flat_map(|it| &it.names) {
            // A half-typed target defines itself.
            if !matches!(target, Target::Definition(id) if outline[id].span == self.replaces) {
                own.entry(name.as_str()).or_insert(target);
            }
        }
        let mut all = self.named(own.iter().map(|(&name, &target)| (name, target)));
        let built_ins = self.built_ins(|_| true).into_iter();
        all.extend(built_ins.filter(|it| !own.contains_key(it.label.as_str())));
        all
    }

    fn built_ins(&self, is_wanted: impl Fn(Target) -> bool) -> Vec<Completion> {
        let names = Target::built_in_names(None).into_iter();
        let all = names.filter_map(|name| Some((name, Target::built_in(name)?)));
        self.named(all.filter(|&(_, target)| is_wanted(target)))
    }

    fn keywords(&self, starts_statement: bool) -> Vec<Completion> {
        let mut keywords = words::IN_EXPRESSIONS.to_vec();
        let mut snippets = Vec::new();
        if starts_statement {
            keywords.extend(words::STARTING_STATEMENTS);
            snippets.extend(words::SNIPPETS);
            snippets.extend(match self.scope.parent {
                Some(_) => words::FUNCTION_SNIPPETS,
                None => words::TOP_LEVEL_SNIPPETS,
            });
        }
        let snippets = snippets
            .iter()
            .map(|&&(label, meaning, snippet)| Completion {
                detail: Some(meaning.to_owned()),
                snippet: Some(snippet.to_owned()),
                ..self.item(label, Kind::Snippet)
            });
        let keywords = keywords.iter().map(|it| self.item(it, Kind::Keyword));
        keywords.chain(snippets).collect()
    }

    /// `owner` is the lexeme before the dot.
    fn members(&self, owner: usize) -> Vec<Completion> {
        let (cursor, outline) = (&self.cursor, self.cursor.outline);
        let Some(name) = cursor.name(owner) else {
            return match cursor.spelling(owner) {
                ")" | "]" => self.members_of_value(None),
                _ => Vec::new(),
            };
        };
        match name.target {
            Target::Namespace(_) | Target::File(_) => self.members_of_module(name.target),
            Target::BuiltIn(it) if it.is_position() => self.attributes(words::AXES),
            Target::BuiltIn(_) => Vec::new(),
            target if meaning::function(outline, target).is_some() => Vec::new(),
            _ => self.members_of_value(nearest_value(outline, name)),
        }
    }

    fn members_of_module(&self, module: Target) -> Vec<Completion> {
        let outline = self.cursor.outline;
        let names = match module {
            Target::Namespace(namespace) => Target::built_in_names(Some(namespace)),
            Target::File(file) => outline[ScopeId::of_file(file)]
                .names
                .keys()
                .map(String::as_str)
                .collect(),
            Target::Definition(_) | Target::BuiltIn(_) => Vec::new(),
        };
        let member = |name| Some((name, outline.member(module, name)?));
        self.named(names.into_iter().filter_map(member))
    }

    /// A value of no known type may be an array, or the grid's group.
    fn members_of_value(&self, value: Option<&Value>) -> Vec<Completion> {
        let is_array = value.is_none_or(|it| matches!(it.simple_type, Some(Type::Array(_))));
        let is_group = value.is_none_or(|it| it.is_grid_group);
        let fits = |it: &(&str, BuiltIn)| {
            if it.1.is_barrier() {
                is_group
            } else {
                is_array && it.0 != "view"
            }
        };
        let methods = BuiltIn::methods().filter(fits);
        let mut all = self.attributes(if is_array { words::OF_ARRAYS } else { &[] });
        all.extend(self.named(methods.map(|(name, it)| (name, Target::BuiltIn(it)))));
        all
    }

    fn attributes(&self, attributes: &[(&str, &str)]) -> Vec<Completion> {
        let attribute = |&(name, meaning): &(&str, &str)| Completion {
            documentation: Some(meaning.to_owned()),
            ..self.item(name, Kind::Member)
        };
        attributes.iter().map(attribute).collect()
    }

    fn named<'n>(&self, names: impl Iterator<Item = (&'n str, Target)>) -> Vec<Completion> {
        let outline = self.cursor.outline;
        let item = |(name, target)| Completion {
            detail: meaning::detail(outline, target),
            documentation: meaning::documentation(outline, target),
            ..self.item(name, meaning::kind(outline, target))
        };
        names.filter(|it| self.works_here(it.1)).map(item).collect()
    }

    /// A kernel is offered no `zeros`, and host code no `threadIdx`. An import is offered both.
    fn works_here(&self, target: Target) -> bool {
        let line = self.cursor.text[self.cursor.line_start()..].trim_start();
        match (target, self.scope.runs_on_host, self.scope.runs_on_device) {
            _ if line.starts_with("from ") => true,
            (Target::BuiltIn(it), true, false) => it.works_on_host(),
            (Target::BuiltIn(it), false, true) => it.works_on_device(),
            _ => true,
        }
    }

    fn item(&self, label: &str, kind: Kind) -> Completion {
        Completion::new(label, kind, self.replaces)
    }
}
