//! JSON values that know their place in the file, so that errors and faults can point at them.
//!
//! `serde_json` checks the syntax, finds where each value ends and decodes strings.

use serde::de::IgnoredAny;
use tgc_diagnostics::{Code, FileId, Span};

use crate::ir::text::tokens::{Parsed, error};

/// The format itself needs 9 levels.
const DEEPEST: usize = 32;

/// The text of one well-formed value.
#[derive(Clone, Copy)]
pub(super) struct Node<'a> {
    pub text: &'a str,
    pub span: Span,
}

pub(super) struct Object<'a> {
    pub span: Span,
    /// What it is, with its article.
    what: &'static str,
    fields: Vec<(String, Node<'a>)>,
}

impl<'a> Node<'a> {
    pub fn root(file: FileId, text: &'a str) -> Parsed<Self> {
        let at = |offset: usize| {
            let start = text.floor_char_boundary(offset);
            Span::new(file, start..text.ceil_char_boundary(start + 1))
        };
        if let Some(offset) = too_deep(text) {
            let message = format!("this JSON is nested over {DEEPEST} deep");
            return error(Code::Limit, at(offset), message);
        }
        if let Err(fault) = serde_json::from_str::<IgnoredAny>(text) {
            let lines = text.split_inclusive('\n').take(fault.line() - 1);
            let offset = lines.map(str::len).sum::<usize>() + fault.column();
            let offset = offset.min(text.trim_end().len()).saturating_sub(1);
            let fault = fault.to_string();
            let cause = fault.split(" at line ").next().unwrap_or_default();
            let cause = cause.replace("EOF while parsing", "the file ends inside");
            return error(
                Code::Syntax,
                at(offset),
                format!("this is not JSON: {cause}"),
            );
        }
        let start = text.len() - text.trim_start().len();
        Ok(Self {
            text: text.trim(),
            span: Span::new(file, start..text.trim_end().len()),
        })
    }

    pub fn expected<T>(self, what: &str) -> Parsed<T> {
        error(Code::Syntax, self.span, format!("expected {what} here"))
    }

    pub fn string(self) -> Parsed<String> {
        serde_json::from_str(self.text).or_else(|_| self.expected("a string"))
    }

    pub fn list(self) -> Parsed<Vec<Self>> {
        if !self.text.starts_with('[') {
            return self.expected("a list");
        }
        Ok(self.children())
    }

    pub fn object(self, what: &'static str) -> Parsed<Object<'a>> {
        if !self.text.starts_with('{') {
            return self.expected(&format!("{what}, as an object,"));
        }
        let children = self.children();
        let (pairs, _) = children.as_chunks();
        let fields = pairs.iter().map(|&[key, value]| Ok((key.string()?, value)));
        Ok(Object {
            span: self.span,
            what,
            fields: fields.collect::<Parsed<_>>()?,
        })
    }

    /// The items of a list, or the keys and values of an object in turn.
    fn children(self) -> Vec<Self> {
        let mut children = Vec::new();
        let mut rest = &self.text[1..];
        loop {
            rest = rest.trim_start_matches([' ', '\t', '\r', '\n', ',', ':']);
            let mut values = serde_json::Deserializer::from_str(rest).into_iter::<IgnoredAny>();
            if !matches!(values.next(), Some(Ok(_))) {
                return children;
            }
            let start = self.span.end as usize - rest.len();
            let (text, after) = rest.split_at(values.byte_offset());
            let span = Span::new(self.span.file, start..start + text.len());
            children.push(Self { text, span });
            rest = after;
        }
    }
}

impl<'a> Object<'a> {
    /// `null` is as good as nothing.
    pub fn optional(&self, key: &str) -> Option<Node<'a>> {
        let &(_, value) = self.fields.iter().rfind(|field| field.0 == key)?;
        (value.text != "null").then_some(value)
    }

    pub fn required(&self, key: &str) -> Parsed<Node<'a>> {
        self.optional(key).map_or_else(
            || self.refuse(format!("{} needs the field `{key}`", self.what)),
            Ok,
        )
    }

    /// Empty if it is left out.
    pub fn list(&self, key: &str) -> Parsed<Vec<Node<'a>>> {
        self.optional(key).map_or(Ok(Vec::new()), Node::list)
    }

    /// Its `{`, since the whole may be pages long.
    pub fn start(&self) -> Span {
        Span {
            end: self.span.start + 1,
            ..self.span
        }
    }

    pub fn refuse<T>(&self, message: String) -> Parsed<T> {
        error(Code::Syntax, self.start(), message)
    }
}

/// The offset of the first bracket that is past the limit.
fn too_deep(text: &str) -> Option<usize> {
    let (mut depth, mut is_in_string, mut is_escaped) = (0_usize, false, false);
    text.bytes().position(|byte| {
        match byte {
            _ if is_escaped => is_escaped = false,
            b'\\' => is_escaped = true,
            b'"' => is_in_string = !is_in_string,
            b'[' | b'{' if !is_in_string => depth += 1,
            b']' | b'}' if !is_in_string => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth > DEEPEST
    })
}
