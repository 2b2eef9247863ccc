//! From text to a tree: one function for each level of Python's precedence.

use tgc_assembler::Position;
use tgc_diagnostics::{count, naming};

use super::{Expression, Scalar, complex, functions, wide};
use crate::Mistake;

/// This bounds the depth of the tree, and so of every recursion over it.
const MOST_TOKENS: usize = 200;
const PAIRS: &[&str] = &["**", "//", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||"];
const COMPARISONS: &[&str] = &["==", "!=", "<", "<=", ">", ">="];
/// What may stand before a function or a position, as in `math.isnan(x)`.
const MODULES: &[&str] = &["math", "cmath", "np", "numpy", "cuda"];
/// From the loosest to the tightest.
const LEVELS: &[&[&str]] = &[
    &["|"],
    &["^"],
    &["&"],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "//", "%"],
];

type Parsed = Result<Expression, Mistake>;

impl Expression {
    pub fn parse(text: &str) -> Parsed {
        let text = text.trim();
        let mut parser = Parser {
            text,
            tokens: tokens(text)?,
            next: 0,
        };
        let expression = parser.or()?;
        match parser.peek() {
            "" => Ok(expression),
            _ => Err(parser.expected("an operator")),
        }
    }
}

/// Each token with its offset.
fn tokens(text: &str) -> Result<Vec<(usize, &str)>, Mistake> {
    let mut tokens = Vec::new();
    let mut rest = text;
    while !rest.is_empty() {
        let (token, after) = rest.split_at(token_length(rest));
        let refusal = match token {
            "=" => "`=` would change the run; compare with `==`",
            "&&" | "||" | "!" => "write `and`, `or` and `not`, as in Python",
            _ if tokens.len() == MOST_TOKENS => "the expression is too long",
            _ => "",
        };
        if !refusal.is_empty() {
            return Err(Mistake(refusal.to_owned()));
        }
        tokens.push((text.len() - rest.len(), token));
        rest = after.trim_start();
    }
    Ok(tokens)
}

fn token_length(text: &str) -> usize {
    let is_number = starts_number(text);
    let mut length = 0;
    for character in text.chars() {
        let is_exponent_sign = matches!(character, '+' | '-')
            && text[..length].ends_with(['e', 'E'])
            && !text.starts_with("0x");
        let is_in_word = character.is_alphanumeric() || matches!(character, '_' | '$');
        if !(is_in_word || is_number && (character == '.' || is_exponent_sign)) {
            break;
        }
        length += character.len_utf8();
    }
    match length {
        0 if PAIRS.iter().any(|pair| text.starts_with(pair)) => 2,
        0 => text.ceil_char_boundary(1),
        _ => length,
    }
}

fn starts_number(text: &str) -> bool {
    let digits = text.strip_prefix('.').unwrap_or(text);
    digits.starts_with(|first: char| first.is_ascii_digit())
}

fn is_name(token: &str) -> bool {
    token.starts_with(|first: char| first.is_alphabetic() || matches!(first, '_' | '$'))
        && !matches!(token, "and" | "or" | "not")
}

fn number(token: &str) -> Result<Scalar, Mistake> {
    let digits = token.replace('_', "");
    let (radix, whole) = match digits.split_at_checked(2) {
        Some(("0x", whole)) => (16, whole),
        Some(("0b", whole)) => (2, whole),
        _ => (10, &*digits),
    };
    let imaginary = || digits.strip_suffix(['j', 'J'])?.parse().ok();
    (i128::from_str_radix(whole, radix)
        .ok()
        .and_then(wide::integer))
    .or_else(|| digits.parse().ok().map(Scalar::Literal))
    .or_else(|| imaginary().map(complex::imaginary))
    .ok_or_else(|| Mistake(format!("`{token}` is not a number")))
}

/// A breakpoint with a wrong call is refused when it is set.
fn check_call(name: &str, arguments: usize) -> Result<(), Mistake> {
    match functions().find(|&(known, _)| known == name) {
        Some((_, wanted)) if wanted == arguments => Ok(()),
        Some((_, wanted)) => Err(format!("`{name}` takes {}", count(wanted, "argument"))),
        None => {
            let names: Vec<&str> = functions().map(|(name, _)| name).collect();
            Err(format!(
                "cannot call `{name}`; there are {}",
                naming::list(&names)
            ))
        }
    }
    .map_err(Mistake)
}

struct Parser<'a> {
    text: &'a str,
    tokens: Vec<(usize, &'a str)>,
    next: usize,
}

impl<'a> Parser<'a> {
    /// Empty at the end.
    fn peek(&self) -> &'a str {
        self.tokens.get(self.next).map_or("", |&(_, token)| token)
    }

    fn take(&mut self, token: &str) -> bool {
        let is_next = self.peek() == token;
        self.next += usize::from(is_next);
        is_next
    }

    fn take_any(&mut self, tokens: &[&'static str]) -> Option<&'static str> {
        tokens.iter().copied().find(|token| self.take(token))
    }

    fn expect(&mut self, token: &str) -> Result<(), Mistake> {
        if self.take(token) {
            return Ok(());
        }
        Err(self.expected(&format!("`{token}`")))
    }

    fn expected(&self, what: &str) -> Mistake {
        let place = match self.tokens.get(self.next) {
            Some(&(offset, _)) => format!("column {}", self.text[..offset].chars().count() + 1),
            None if self.text.is_empty() => return Mistake("an expression is needed".to_owned()),
            None => "the end".to_owned(),
        };
        Mistake(format!("expected {what} at {place} of `{}`", self.text))
    }

    fn or(&mut self) -> Parsed {
        let mut left = self.and()?;
        while self.take("or") {
            left = Expression::Or(left.into(), self.and()?.into());
        }
        Ok(left)
    }

    fn and(&mut self) -> Parsed {
        let mut left = self.not()?;
        while self.take("and") {
            left = Expression::And(left.into(), self.not()?.into());
        }
        Ok(left)
    }

    fn not(&mut self) -> Parsed {
        if self.take("not") {
            return Ok(Expression::Not(self.not()?.into()));
        }
        let first = self.binary(LEVELS)?;
        let mut chain = Vec::new();
        while let Some(operator) = self.take_any(COMPARISONS) {
            chain.push((operator, self.binary(LEVELS)?));
        }
        if chain.is_empty() {
            return Ok(first);
        }
        Ok(Expression::Compare(first.into(), chain))
    }

    fn binary(&mut self, levels: &[&[&'static str]]) -> Parsed {
        let Some((operators, tighter)) = levels.split_first() else {
            return self.unary();
        };
        let mut left = self.binary(tighter)?;
        while let Some(operator) = self.take_any(operators) {
            left = Expression::Binary(operator, left.into(), self.binary(tighter)?.into());
        }
        Ok(left)
    }

    fn unary(&mut self) -> Parsed {
        let constant = |value| Expression::Constant(Scalar::Integer(value));
        let (operator, left) = match self.take_any(&["-", "+", "~"]) {
            Some("-") => ("*", constant(-1)),
            Some("+") => ("*", constant(1)),
            Some(_) => ("^", constant(-1)),
            None => {
                let base = self.postfix()?;
                if !self.take("**") {
                    return Ok(base);
                }
                ("**", base)
            }
        };
        Ok(Expression::Binary(
            operator,
            left.into(),
            self.unary()?.into(),
        ))
    }

    fn postfix(&mut self) -> Parsed {
        let mut value = self.atom()?;
        loop {
            if self.take("[") {
                value = self.indices(value)?;
            } else if self.take(".") {
                let attribute = self.name()?;
                value = match value {
                    Expression::Name(name)
                        if Position::from_name(&format!("{name}.{attribute}")).is_some() =>
                    {
                        Expression::Name(format!("{name}.{attribute}"))
                    }
                    _ => Expression::Attribute(value.into(), attribute.to_owned()),
                };
            } else {
                return Ok(value);
            }
        }
    }

    /// Only the last can be a slice, so that every array is one run of memory.
    fn indices(&mut self, mut array: Expression) -> Parsed {
        loop {
            let start = (self.peek() != ":").then(|| self.or()).transpose()?;
            match (start, self.take(":")) {
                (Some(index), false) => array = Expression::Index(array.into(), index.into()),
                (start, _) => {
                    let end = (self.peek() != "]").then(|| self.or()).transpose()?;
                    self.expect("]")?;
                    let (start, end) = (start.map(Box::new), end.map(Box::new));
                    return Ok(Expression::Slice(array.into(), start, end));
                }
            }
            if !self.take(",") {
                return self.expect("]").map(|()| array);
            }
        }
    }

    fn name(&mut self) -> Result<&'a str, Mistake> {
        let token = self.peek();
        if !is_name(token) {
            return Err(self.expected("a name"));
        }
        self.next += 1;
        Ok(token)
    }

    fn atom(&mut self) -> Parsed {
        if self.take("(") {
            let inner = self.or()?;
            return self.expect(")").map(|()| inner);
        }
        let token = self.peek();
        if !is_name(token) && !starts_number(token) {
            return Err(self.expected("a value"));
        }
        self.next += 1;
        Ok(match token {
            _ if MODULES.contains(&token) && self.take(".") => self.atom()?,
            "True" | "False" => Expression::Constant(Scalar::Bool(token == "True")),
            _ if starts_number(token) => Expression::Constant(number(token)?),
            _ if self.take("(") => {
                let mut arguments = vec![self.or()?];
                while self.take(",") {
                    arguments.push(self.or()?);
                }
                self.expect(")")?;
                check_call(token, arguments.len())?;
                Expression::Call(token.to_owned(), arguments)
            }
            _ => Expression::Name(token.to_owned()),
        })
    }
}
