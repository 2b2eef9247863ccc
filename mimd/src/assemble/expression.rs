//! What is an operand worth? Precedence climbing turns it into postfix order, once, and each pass
//! runs those on a stack with what it knows of the names.

use tgc_diagnostics::{Code, Span};

use super::tokens::{Cursor, Token, Word};
use super::{Parsed, error};

const MOST_NESTING: u32 = 100;

/// The binary operators of C, from loose to tight.
const PRECEDENCE: [&[&str]; 10] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", "<=", ">", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value {
    Integer(i64),
    /// The bits of a `float32`.
    Float(u32),
    Label(usize),
    Service(usize),
}

impl Value {
    pub fn noun(self) -> &'static str {
        match self {
            Value::Integer(_) => "an integer",
            Value::Float(_) => "a float",
            Value::Label(_) => "a label",
            Value::Service(_) => "a service",
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Question {
    Value,
    Defined,
    Referenced,
}

#[derive(Debug)]
enum PostfixItem<'a> {
    Literal(Value),
    Ask(Question, Word<'a>),
    Unary(Word<'a>),
    Binary(Word<'a>),
}

#[derive(Debug)]
pub struct Expression<'a> {
    postfix: Vec<PostfixItem<'a>>,
    pub span: Span,
}

impl<'a> Expression<'a> {
    pub fn parse(cursor: &mut Cursor<'a>) -> Parsed<Self> {
        let span = cursor.peek().map_or(cursor.previous, |word| word.span);
        let mut expression = Self {
            postfix: Vec::new(),
            span,
        };
        expression.climb(cursor, 0, 0)?;
        expression.span = span.to(cursor.previous);
        Ok(expression)
    }

    fn climb(&mut self, cursor: &mut Cursor<'a>, loosest: usize, nesting: u32) -> Parsed<()> {
        self.term(cursor, nesting)?;
        while let Some(word) = cursor.peek() {
            let level = PRECEDENCE
                .iter()
                .position(|level| level.contains(&word.text));
            let Some(level) = level.filter(|&level| level >= loosest) else {
                break;
            };
            cursor.take();
            self.climb(cursor, level + 1, nesting + 1)?;
            self.postfix.push(PostfixItem::Binary(word));
        }
        Ok(())
    }

    fn term(&mut self, cursor: &mut Cursor<'a>, nesting: u32) -> Parsed<()> {
        if nesting > MOST_NESTING {
            let message = format!("an expression nests at most {MOST_NESTING} deep");
            return error(Code::Limit, cursor.previous, message);
        }
        if cursor.skip("(") {
            self.climb(cursor, 0, nesting + 1)?;
            return cursor.symbol(")");
        }
        let item = if let Some(word) = cursor.take_if(Token::Number) {
            PostfixItem::Literal(number(word)?)
        } else if let Some(word) = cursor.take_if(Token::Name) {
            question(word, cursor)?
        } else if let Some(word) = cursor
            .peek()
            .filter(|word| matches!(word.text, "-" | "~" | "!"))
        {
            cursor.take();
            self.term(cursor, nesting + 1)?;
            PostfixItem::Unary(word)
        } else {
            return cursor.expected("a value");
        };
        self.postfix.push(item);
        Ok(())
    }

    pub fn is_name(&self, name: &str) -> bool {
        matches!(self.postfix[..], [PostfixItem::Ask(Question::Value, word)] if word.text == name)
    }

    /// Its value, or `None` if a name in it has none yet.
    pub fn evaluate(
        &self,
        mut ask: impl FnMut(Question, Word<'a>) -> Parsed<Option<Value>>,
    ) -> Parsed<Option<Value>> {
        let mut stack: Vec<Option<Value>> = Vec::new();
        for item in &self.postfix {
            let value = match *item {
                PostfixItem::Literal(value) => Some(value),
                PostfixItem::Ask(question, name) => ask(question, name)?,
                PostfixItem::Unary(operator) => stack
                    .pop()
                    .flatten()
                    .map(|value| unary(operator, value))
                    .transpose()?,
                PostfixItem::Binary(operator) => {
                    let right = stack.pop().flatten();
                    let both = stack.pop().flatten().zip(right);
                    both.map(|(left, right)| binary(operator, left, right))
                        .transpose()?
                }
            };
            stack.push(value);
        }
        Ok(stack.pop().flatten())
    }
}

fn question<'a>(word: Word<'a>, cursor: &mut Cursor<'a>) -> Parsed<PostfixItem<'a>> {
    let question = match word.text {
        "defined" => Question::Defined,
        "referenced" => Question::Referenced,
        _ => return Ok(PostfixItem::Ask(Question::Value, word)),
    };
    cursor.symbol("(")?;
    let name = cursor.name()?;
    cursor.symbol(")")?;
    Ok(PostfixItem::Ask(question, name))
}

fn number(word: Word) -> Parsed<Value> {
    let digits = word.text.replace('_', "").to_ascii_lowercase();
    let integer = |digits: &str, radix| i64::from_str_radix(digits, radix).ok().map(Value::Integer);
    let value = match digits.split_at_checked(2) {
        Some(("0x", hexadecimal)) => integer(hexadecimal, 16),
        Some(("0b", binary)) => integer(binary, 2),
        _ if digits.contains(['.', 'e']) => digits.parse().ok().map(f32::to_bits).map(Value::Float),
        _ => integer(&digits, 10),
    };
    let Some(value) = value else {
        let message = format!("`{}` is not a 64-bit integer or a float", word.text);
        return word.error(Code::Syntax, message);
    };
    Ok(value)
}

fn integer(operator: Word, value: Value) -> Parsed<i64> {
    let Value::Integer(integer) = value else {
        let message = format!("`{}` takes integers, not {}", operator.text, value.noun());
        return operator.error(Code::TypeMismatch, message);
    };
    Ok(integer)
}

fn unary(operator: Word, value: Value) -> Parsed<Value> {
    match (operator.text, value) {
        ("-", Value::Float(bits)) => Ok(Value::Float((-f32::from_bits(bits)).to_bits())),
        ("-", _) => binary(operator, Value::Integer(0), value),
        ("~", _) => Ok(Value::Integer(!integer(operator, value)?)),
        _ => Ok(Value::Integer((integer(operator, value)? == 0).into())),
    }
}

fn binary(operator: Word, left: Value, right: Value) -> Parsed<Value> {
    let (a, b) = (integer(operator, left)?, integer(operator, right)?);
    let shift = u32::try_from(b).ok();
    let result = match operator.text {
        "/" | "%" if b == 0 => return operator.error(Code::DivisionByZero, "division by zero"),
        "+" => a.checked_add(b),
        "-" => a.checked_sub(b),
        "*" => a.checked_mul(b),
        "/" => a.checked_div(b),
        "%" => a.checked_rem(b),
        "<<" => shift.and_then(|shift| a.checked_mul(2_i64.checked_pow(shift)?)),
        ">>" => shift.and_then(|shift| a.checked_shr(shift)),
        "&" => Some(a & b),
        "|" => Some(a | b),
        "^" => Some(a ^ b),
        test => Some(i64::from(match test {
            "==" => a == b,
            "!=" => a != b,
            "<" => a < b,
            "<=" => a <= b,
            ">" => a > b,
            ">=" => a >= b,
            "&&" => a != 0 && b != 0,
            _ => a != 0 || b != 0,
        })),
    };
    let Some(result) = result else {
        let message = format!("`{a} {} {b}` is not a 64-bit integer", operator.text);
        return operator.error(Code::Limit, message);
    };
    Ok(Value::Integer(result))
}
