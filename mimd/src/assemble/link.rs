//! How do several files become one application? By passes over them all.
//!
//! A name may be used above its definition, and `.if` may keep or drop definitions. So each pass
//! takes what it has not yet met from the pass before, until two passes agree. Only the errors of
//! the last pass are real.

use std::ops::RangeInclusive;

use tgc_diagnostics::{Code, Diagnostic, Sources, Span};

use super::expression::{Expression, Question, Value};
use super::names::Names;
use super::parse::{Placed, Statement, parse};
use super::tokens::Word;
use super::{Parsed, Unit, depth, error};
use crate::image::{Instruction, Linked, Program, Service, SourceLine};
use crate::instructions::{Op, Operand};

const MOST_PASSES: usize = 100;
const MOST_ERRORS: usize = 20;
/// The most words of data, and the reach of a frame.
const MOST_WORDS: i64 = 1 << 20;

struct File<'a> {
    name: &'a str,
    pes: Option<u32>,
    statements: Vec<Placed<'a>>,
}

/// Joins programs and libraries. The programs take their PEs in order, from 0.
pub fn link(sources: &Sources, units: &[Unit]) -> Result<Linked, Vec<Diagnostic>> {
    let mut errors = Vec::new();
    let mut files = Vec::new();
    for unit in units {
        let source = &sources[unit.file];
        let statements = parse(unit.file, source, &mut errors);
        files.push(File {
            name: source.name(),
            pes: unit.pes,
            statements,
        });
    }
    if !errors.is_empty() {
        errors.truncate(MOST_ERRORS);
        return Err(errors);
    }

    let mut before = Names::default();
    let mut unsettled = None;
    for _ in 0..MOST_PASSES {
        let mut pass = Pass::new(&before);
        files.iter().for_each(|file| pass.file(file));
        if pass.names == before {
            return pass.finish();
        }
        unsettled = pass.names.difference(&before);
        before = pass.names;
    }
    let message = format!("the names still change after {MOST_PASSES} passes");
    let error = Diagnostic::new(Code::NotConstant, unsettled, message);
    let help = "look for an `.if` or a size that depends on its own outcome";
    Err(vec![error.help(help)])
}

struct Pass<'a, 'before> {
    before: &'before Names<'a>,
    names: Names<'a>,
    linked: Linked,
    errors: Vec<Diagnostic>,
    /// Uses of names with no definition, and the first use of one that is defined but has no value.
    unknown: Vec<(usize, Word<'a>)>,
    valueless: Option<Word<'a>>,
    unit: usize,
    /// What `.file` and `.line` have said.
    source_file: usize,
    source_line: Option<u32>,
}

impl<'a, 'before> Pass<'a, 'before> {
    fn new(before: &'before Names<'a>) -> Self {
        Self {
            before,
            names: Names::default(),
            linked: Linked {
                services: vec![Service::Exit],
                ..Linked::default()
            },
            errors: Vec::new(),
            unknown: Vec::new(),
            valueless: None,
            unit: 0,
            source_file: 0,
            source_line: None,
        }
    }

    fn finish(mut self) -> Result<Linked, Vec<Diagnostic>> {
        let unknown = self.unknown.iter().take(MOST_ERRORS);
        self.errors
            .extend(unknown.map(|&(unit, name)| self.names.unknown(unit, name)));
        if let Some(name) = self.valueless.filter(|_| self.errors.is_empty()) {
            let message = format!(
                "`{}` has no value, because a definition depends on itself",
                name.text
            );
            self.errors
                .push(Diagnostic::new(Code::NotConstant, name.span, message));
        }
        if self.errors.is_empty() {
            self.linked.headroom = depth::headroom(&self.linked);
            return Ok(self.linked);
        }
        self.errors.truncate(MOST_ERRORS);
        Err(self.errors)
    }

    fn report<T>(&mut self, result: Parsed<T>) -> Option<T> {
        result.map_err(|error| self.errors.push(*error)).ok()
    }

    fn file(&mut self, file: &File<'a>) {
        self.source_file = intern(&mut self.linked.files, file.name.to_owned());
        self.source_line = None;
        // Whether to assemble, inside each open `.if`.
        let mut keeping = vec![true];
        for placed in &file.statements {
            let keeps = keeping.last() == Some(&true);
            match &placed.statement {
                Statement::If(condition) => {
                    keeping.push(keeps && self.integer(condition, i64::MIN..=i64::MAX) != 0)
                }
                Statement::Else => {
                    keeping.pop();
                    keeping.push(!keeps && keeping.last() == Some(&true));
                }
                Statement::EndIf => keeping.truncate(keeping.len() - 1),
                _ if keeps => self.statement(placed),
                _ => {}
            }
        }
        self.close_code(file.statements.last().map_or(1, |last| last.line));
        if let Some(pes) = file.pes {
            let added = self.add_program(file.name, pes);
            self.report(added);
        }
        self.unit += 1;
    }

    /// Makes a PE that runs off the end of a file exit, rather than enter the next file.
    fn close_code(&mut self, line: u32) {
        let Linked { code, labels, .. } = &self.linked;
        let leaves = |last: &Instruction| {
            matches!(
                (last.op, last.operand),
                (Op::Jmp | Op::Ret, _) | (Op::Sys, 0)
            )
        };
        if !code.last().is_none_or(leaves)
            || labels.last().is_some_and(|label| label.1 == code.len())
        {
            self.emit(Op::Sys, 0, line);
        }
    }

    fn add_program(&mut self, name: &str, pes: u32) -> Parsed<()> {
        let main = self.names.own(self.unit, "main");
        let Some(Value::Label(entry)) = main.and_then(|main| main.value) else {
            let message = format!("`{name}` has no label `main` for its PEs to start at");
            return error(Code::UnknownName, main.map(|main| main.span), message);
        };
        let start = self.linked.pes();
        let Some(end) = start.checked_add(pes) else {
            return error(Code::Limit, None, "there are too many PEs");
        };
        self.linked.programs.push(Program {
            name: name.to_owned(),
            entry,
            pes: start..end,
        });
        Ok(())
    }

    fn statement(&mut self, placed: &Placed<'a>) {
        let next_data = Some(Value::Integer(self.linked.data.len() as i64));
        match &placed.statement {
            Statement::Label(name) => {
                let index = self.linked.code.len();
                self.linked.labels.push((name.text.to_owned(), index));
                self.define(*name, Some(Value::Label(index)));
            }
            Statement::Constant(name, expression) => {
                let value = self.value(expression);
                self.define(*name, value);
            }
            Statement::Instruction(op, operand) => {
                let operand = operand
                    .as_ref()
                    .map_or(0, |operand| self.operand(*op, operand));
                self.emit(*op, operand, placed.line);
            }
            Statement::Export(names) => {
                for name in names {
                    self.names.export(self.unit, name.text);
                }
            }
            Statement::Words(name, words) => {
                self.define(*name, next_data);
                for word in words {
                    let word = self.word(word);
                    self.linked.data.push(word);
                }
            }
            Statement::Zeros(name, count) => {
                self.define(*name, next_data);
                let used = self.linked.data.len();
                let count = self.integer(count, 0..=(MOST_WORDS - used as i64).max(0));
                self.linked.data.resize(used + count as usize, 0);
            }
            Statement::Service(name, service) => {
                self.define(*name, Some(Value::Service(self.linked.services.len())));
                self.linked.services.push(service.clone());
            }
            Statement::Source(text) => self
                .linked
                .native_source
                .extend([text.strip_suffix('\n').unwrap_or(text), "\n"]),
            Statement::File(name) => {
                self.source_file = intern(&mut self.linked.files, name.clone())
            }
            Statement::Line(line) => {
                self.source_line = Some(self.integer(line, 1..=u32::MAX.into()) as u32)
            }
            Statement::If(_) | Statement::Else | Statement::EndIf => {}
        }
    }

    fn define(&mut self, name: Word<'a>, value: Option<Value>) {
        let defined = self.names.define(self.unit, name, value);
        self.report(defined);
    }

    fn emit(&mut self, op: Op, operand: i32, line: u32) {
        let source = SourceLine {
            file: self.source_file,
            line: self.source_line.unwrap_or(line),
        };
        self.linked.code.push(Instruction {
            op,
            operand,
            source,
        });
    }

    fn operand(&mut self, op: Op, expression: &Expression<'a>) -> i32 {
        let wanted = match (op, op.row().operand) {
            (Op::Push, _) => return self.word(expression),
            (Op::Enter | Op::Ret, _) => return self.integer(expression, 0..=MOST_WORDS) as i32,
            (_, Operand::Label) => Value::Label(0),
            // Only `SYS` knows `exit`, so a file may still use it as a label.
            (_, Operand::Service) if expression.is_name("exit") => return 0,
            (_, Operand::Service) => Value::Service(0),
            _ => return self.integer(expression, -MOST_WORDS..=MOST_WORDS) as i32,
        };
        match (wanted, self.value(expression)) {
            (Value::Label(_), Some(Value::Label(index)))
            | (Value::Service(_), Some(Value::Service(index))) => index as i32,
            (_, found) => self.mismatch(expression.span, wanted.noun(), found),
        }
    }

    fn word(&mut self, expression: &Expression<'a>) -> i32 {
        match self.value(expression) {
            Some(Value::Float(bits)) => bits as i32,
            Some(Value::Integer(integer)) => {
                self.within(expression.span, integer, i32::MIN.into()..=u32::MAX.into()) as i32
            }
            found => self.mismatch(expression.span, "a number", found),
        }
    }

    fn integer(&mut self, expression: &Expression<'a>, range: RangeInclusive<i64>) -> i64 {
        match self.value(expression) {
            Some(Value::Integer(integer)) => self.within(expression.span, integer, range),
            found => self.mismatch(expression.span, "an integer", found).into(),
        }
    }

    /// Like [`Self::mismatch`], this gives 0 after an error, so that the pass can go on.
    fn within(&mut self, span: Span, integer: i64, range: RangeInclusive<i64>) -> i64 {
        if range.contains(&integer) {
            return integer;
        }
        let message = format!(
            "expected a number from {} to {}, found {integer}",
            range.start(),
            range.end()
        );
        self.errors
            .push(Diagnostic::new(Code::Limit, span, message));
        0
    }

    fn mismatch(&mut self, span: Span, wanted: &str, found: Option<Value>) -> i32 {
        let message = found.map(|found| format!("expected {wanted}, found {}", found.noun()));
        self.errors
            .extend(message.map(|message| Diagnostic::new(Code::TypeMismatch, span, message)));
        0
    }

    fn value(&mut self, expression: &Expression<'a>) -> Option<Value> {
        let value = expression.evaluate(|question, name| {
            let holds = match question {
                Question::Value => return self.look_up(name),
                Question::Defined => !self.names.visible(self.unit, name.text).is_empty(),
                Question::Referenced => self.before.is_referenced(self.unit, name.text),
            };
            Ok(Some(Value::Integer(holds.into())))
        });
        self.report(value).flatten()
    }

    fn look_up(&mut self, name: Word<'a>) -> Parsed<Option<Value>> {
        self.names.note_use(self.unit, name.text);
        let definitions = match self.names.own(self.unit, name.text) {
            Some(own) => vec![own],
            None => self.before.visible(self.unit, name.text),
        };
        match definitions[..] {
            [] => self.unknown.push((self.unit, name)),
            [only] if only.value.is_some() => return Ok(only.value),
            [_] => self.valueless = self.valueless.or(Some(name)),
            [first, second, ..] => {
                let message = format!("more than one file exports `{}`", name.text);
                let error = Diagnostic::new(Code::UnknownName, name.span, message)
                    .label(first.span, "one is here")
                    .label(second.span, "another is here");
                return Err(Box::new(error));
            }
        }
        Ok(None)
    }
}

fn intern(names: &mut Vec<String>, name: String) -> usize {
    names
        .iter()
        .position(|other| *other == name)
        .unwrap_or_else(|| {
            names.push(name);
            names.len() - 1
        })
}
