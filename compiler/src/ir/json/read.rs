//! Reads the IR's JSON, by spelling each object as the line of text that says the same.
//!
//! A token has the span of the field that it came from, so the text's parser points into the JSON.

use std::borrow::Cow;

use tgc_assembler::{Specification, Type};
use tgc_diagnostics::{Code, Diagnostic, FileId, Span};

use super::FORMAT;
use super::node::{Node, Object};
use crate::ir::Module;
use crate::ir::text::tokens::{self, Line, Parsed, Token, error};
use crate::ir::text::{Form, KINDS, parse_lines};
use crate::json::VERSION;

const TERMINATORS: [&str; 5] = ["jump", "branch", "switch", "return", "exit"];

pub(in crate::ir) fn parse(
    file: FileId,
    text: &str,
    form: Form,
) -> Result<Module, Vec<Diagnostic>> {
    let spelt = program(file, text).map_err(|error| vec![*error])?;
    parse_lines(spelt.iter().map(Spelt::line).collect(), form)
}

fn program(file: FileId, text: &str) -> Parsed<Vec<Spelt>> {
    let root = Node::root(file, text)?.object("the IR")?;
    let format = root.optional("format");
    if format.and_then(|it| it.string().ok()).as_deref() != Some(FORMAT) {
        let message = format!("JSON is a program only if it has `\"format\": \"{FORMAT}\"`");
        return error(
            Code::Syntax,
            format.map_or(root.start(), |it| it.span),
            message,
        );
    }
    let version = root.required("version")?;
    match version.text.parse::<u32>() {
        Ok(1..=VERSION) => {}
        Ok(other) => {
            let message = format!(
                "this file has version {other} of the IR's JSON, and this tgc reads up to version {VERSION}"
            );
            return error(Code::Unsupported, version.span, message);
        }
        Err(_) => return version.expected("a version number"),
    }
    let mut lines = Vec::new();
    for node in root.list("arrays")? {
        lines.push(array(&node.object("an array")?)?);
    }
    for node in root.required("functions")?.list()? {
        function(&node.object("a function")?, &mut lines)?;
    }
    Ok(lines)
}

fn array(array: &Object<'_>) -> Parsed<Spelt> {
    let mut line = Spelt::new(array.span);
    line.fixed("array").word(array.required("name")?)?;
    line.fixed(":").word(array.required("space")?)?;
    line.word(array.required("element")?)?;
    line.shape(array.required("shape")?)?;
    if array.optional("source_type").is_some() {
        line.source_type(array)?;
        line.shape(array.required("source_shape")?)?;
    }
    Ok(line)
}

fn function(function: &Object<'_>, lines: &mut Vec<Spelt>) -> Parsed<()> {
    let mut line = Spelt::new(function.start());
    let (kind, name) = (function.required("kind")?, function.required("name")?);
    let word = kind.string()?;
    if KINDS.iter().all(|it| it.1 != word) {
        return kind.expected("`host`, `kernel` or `function`");
    }
    line.word(kind)?;
    line.word(name)?;
    line.parenthesised(&function.list("parameters")?, |line, node| {
        line.definition(node)?;
        line.source_type(&node.object("a parameter")?)
    })?;
    let returns = function.list("returns")?;
    if !returns.is_empty() {
        line.fixed("->").each(&returns, Spelt::value_type)?;
    }
    line.fixed("{");
    lines.push(line);
    for node in function.list("blocks")? {
        block(&node.object("a block")?, lines)?;
    }
    let mut end = Spelt::new(name.span);
    end.fixed("}");
    lines.push(end);
    Ok(())
}

fn block(block: &Object<'_>, lines: &mut Vec<Spelt>) -> Parsed<()> {
    let mut line = Spelt::new(block.start());
    line.word(block.required("name")?)?;
    line.parenthesised(&block.list("parameters")?, Spelt::definition)?;
    line.fixed(":");
    lines.push(line);
    for node in block.list("instructions")? {
        lines.push(instruction(&node.object("an instruction")?)?);
    }
    let end = block.required("terminator")?.object("a terminator")?;
    lines.push(terminator(&end)?);
    Ok(())
}

fn instruction(instruction: &Object<'_>) -> Parsed<Spelt> {
    let mut line = Spelt::new(instruction.span);
    let results = instruction.list("results")?;
    if !results.is_empty() {
        line.each(&results, Spelt::definition)?;
        line.fixed("=");
    }
    let op = instruction.required("op")?;
    let name = op.string()?;
    if TERMINATORS.contains(&name.as_str()) {
        let message = format!("`{name}` ends a block, so it goes in the field `terminator`");
        return error(Code::Syntax, op.span, message);
    }
    line.word(op)?;
    let field = |key: &str| {
        let missing = || instruction.refuse(format!("`{name}` needs the field `{key}`"));
        instruction.optional(key).map_or_else(missing, Ok)
    };
    let is_intrinsic = Specification::from_mnemonic(&name).is_some_and(|it| it.intrinsic.is_some());
    match name.as_str() {
        "constant" => line.number(field("value")?)?,
        "position" => line.word(field("position")?)?,
        "declare" => line.word(field("array")?)?,
        "dimension" => line.number(field("axis")?)?,
        "bound" => line.text(field("name")?)?,
        "inside" => line.each(&[field("name")?, field("places")?], Spelt::text)?,
        "call" | "launch" | "host" => line.word(field("function")?)?,
        "print" | "assert" => line.text(field("text")?)?,
        "assigned" | "bind" => {
            line.text(field("variable")?)?;
            line.source_type(instruction)?;
        }
        _ if is_intrinsic || name == "convert" => line.word(field("element")?)?,
        _ => {}
    }
    line.each(&instruction.list("operands")?, Spelt::value)?;
    // Only that there is a position matters: it makes a `bind` an assignment.
    if instruction.optional("line").is_some() {
        line.fixed("@1:1");
    }
    Ok(line)
}

fn terminator(terminator: &Object<'_>) -> Parsed<Spelt> {
    let mut line = Spelt::new(terminator.span);
    let op = terminator.required("op")?;
    let name = op.string()?;
    let (operands, targets) = (terminator.list("operands")?, terminator.list("targets")?);
    let cases = terminator.list("cases")?;
    let (counts, rule) = match name.as_str() {
        "jump" => ((0, 1), "one target and no operand"),
        "branch" => ((1, 2), "one operand and two targets"),
        "switch" => (
            (1, cases.len() + 1),
            "one operand, and a target for each case and for the default",
        ),
        "return" => ((operands.len(), 0), "no target"),
        "exit" => ((0, 0), "no operand and no target"),
        _ => return op.expected("`jump`, `branch`, `switch`, `return` or `exit`"),
    };
    if (operands.len(), targets.len()) != counts {
        return error(
            Code::Syntax,
            terminator.span,
            format!("`{name}` takes {rule}"),
        );
    }
    line.word(op)?;
    line.each(&operands, Spelt::value)?;
    for (index, target) in targets.into_iter().enumerate() {
        if name != "jump" {
            line.fixed(",");
        }
        if name == "switch" {
            match cases.get(index) {
                Some(&case) => line.number(case)?,
                None => _ = line.fixed("default"),
            }
            line.fixed("->");
        }
        let target = target.object("a target")?;
        line.word(target.required("block")?)?;
        let arguments = target.list("arguments")?;
        line.parenthesised(&arguments, Spelt::value)?;
    }
    Ok(line)
}

/// The tokens of a line that is in no file.
struct Spelt {
    /// The object that it stands for.
    span: Span,
    tokens: Vec<(Token, Span, Cow<'static, str>)>,
}

impl Spelt {
    fn new(span: Span) -> Self {
        let tokens = Vec::new();
        Self { span, tokens }
    }

    fn line(&self) -> Line<'_> {
        let tokens = self.tokens.iter();
        let tokens = tokens.map(|(token, span, text)| (*token, *span, text.as_ref()));
        Line::standing_for(self.span, tokens.collect())
    }

    /// Adds what only the text needs, such as punctuation.
    fn fixed(&mut self, text: &'static str) -> &mut Self {
        let span = self.span;
        let tokens = tokens::split(text).map(|(token, text)| (token, span, text.into()));
        self.tokens.extend(tokens);
        self
    }

    fn push(&mut self, token: Token, node: Node<'_>, text: String) {
        self.tokens.push((token, node.span, text.into()));
    }

    fn word(&mut self, node: Node<'_>) -> Parsed<()> {
        let word = node.string()?;
        if !tokens::is_one(Token::Word, &word) {
            return node.expected(
                "a name of letters, digits, `_` and `.` that starts with a letter or `_`",
            );
        }
        self.push(Token::Word, node, word);
        Ok(())
    }

    fn value(&mut self, node: Node<'_>) -> Parsed<()> {
        let name = node.string().ok().filter(|it| tokens::is_value_name(it));
        let Some(name) = name else {
            return node
                .expected("the name of a value, as a string of letters, digits, `_` and `.`,");
        };
        self.push(Token::Value, node, format!("%{name}"));
        Ok(())
    }

    fn number(&mut self, node: Node<'_>) -> Parsed<()> {
        let digits = match node.text {
            "\"nan\"" | "\"inf\"" | "\"-inf\"" => node.text.trim_matches('"'),
            "false" => "0",
            "true" => "1",
            digits if tokens::is_one(Token::Number, digits) => digits,
            _ => return node.expected("a number"),
        };
        self.push(Token::Number, node, digits.to_owned());
        Ok(())
    }

    fn text(&mut self, node: Node<'_>) -> Parsed<()> {
        self.push(Token::Text, node, format!("{:?}", node.string()?));
        Ok(())
    }

    fn value_type(&mut self, node: Node<'_>) -> Parsed<()> {
        let of = node.string()?.parse::<Type>();
        let of = of.or_else(|message| error(Code::Syntax, node.span, message))?;
        for (token, text) in tokens::split(&of.to_string()) {
            self.push(token, node, text.to_owned());
        }
        Ok(())
    }

    fn source_type(&mut self, owner: &Object<'_>) -> Parsed<()> {
        let of = owner.optional("source_type");
        of.map_or(Ok(()), |node| self.fixed("as").text(node))
    }

    fn definition(&mut self, node: Node<'_>) -> Parsed<()> {
        let definition = node.object("a parameter or a result")?;
        self.value(definition.required("name")?)?;
        self.fixed(":").value_type(definition.required("type")?)
    }

    fn shape(&mut self, node: Node<'_>) -> Parsed<()> {
        self.fixed("[").each(&node.list()?, Self::number)?;
        self.fixed("]");
        Ok(())
    }

    /// With commas between them.
    fn each(&mut self, nodes: &[Node<'_>], add: Adder) -> Parsed<()> {
        for (index, &node) in nodes.iter().enumerate() {
            if index > 0 {
                self.fixed(",");
            }
            add(self, node)?;
        }
        Ok(())
    }

    fn parenthesised(&mut self, nodes: &[Node<'_>], add: Adder) -> Parsed<()> {
        self.fixed("(").each(nodes, add)?;
        self.fixed(")");
        Ok(())
    }
}

type Adder = fn(&mut Spelt, Node<'_>) -> Parsed<()>;
