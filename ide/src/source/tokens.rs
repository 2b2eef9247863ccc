//! Semantic tokens: what each name stands for, and whether its value is divergent there.

use tgc_compiler::editor::{Form, Level, Occurrence, Target, Value};

use super::cursor::is_in_word;
use super::navigation::is_definition;
use super::{MAIN, Source, meaning};
use crate::answers::{Kind, Token};

impl Source {
    /// In the order of the source.
    pub fn tokens(&self) -> Vec<Token> {
        let names = (self.outline.occurrences.iter()).filter(|it| it.span.file == MAIN);
        let values = self.outline.values.iter().filter(|it| it.span.file == MAIN);
        let attributes = values.filter(|it| it.form == Form::Attribute);
        let mut tokens: Vec<Token> = names.map(|it| self.name_token(it)).collect();
        tokens.extend(attributes.filter_map(|it| self.attribute_token(it)));
        // A member of a module is both, and is kept as a name.
        tokens.sort_by_key(|it| it.span.end);
        tokens.dedup_by_key(|it| it.span.end);
        tokens
    }

    fn name_token(&self, name: &Occurrence) -> Token {
        let outline = &self.outline;
        Token {
            span: name.span,
            kind: meaning::kind(outline, name.target),
            is_definition: is_definition(outline, name),
            is_built_in: matches!(name.target, Target::BuiltIn(_) | Target::Namespace(_)),
            is_divergent: Target::built_in("threadIdx") == Some(name.target)
                || outline.value(name.span).is_some_and(is_divergent),
        }
    }

    /// For the word after the dot.
    fn attribute_token(&self, value: &Value) -> Option<Token> {
        let text = self.outline.sources.text(value.span);
        let mut span = value.span;
        span.start += text.trim_end_matches(is_in_word).len() as u32;
        (span.start < span.end).then(|| Token {
            span,
            kind: Kind::Member,
            is_definition: false,
            is_built_in: true,
            is_divergent: is_divergent(value),
        })
    }
}

fn is_divergent(value: &Value) -> bool {
    matches!(&value.uniformity, Some(it) if it.level == Level::Divergent)
}
