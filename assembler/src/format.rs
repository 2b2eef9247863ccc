//! The formats of `PRINT` and `ASSERT`: text with typed holes, as in `"sum {float32:.3f}\n"`.

use std::fmt::{self, Write};
use std::str::FromStr;

use crate::{DebugType, Type};

/// The instruction's values fill the holes in order, each hole taking its [`Type::parts`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Format {
    pub pieces: Vec<Piece>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Piece {
    Text(String),
    Value(Type, FormatSpec),
}

#[derive(Clone, Copy, Debug)]
pub enum SourcePiece<'a> {
    Text(&'a str),
    Value(DebugType, FormatSpec),
}

impl Format {
    /// Appends text, so that no piece of text is empty or follows another.
    pub fn push_text(&mut self, text: &str) {
        match self.pieces.last_mut() {
            Some(Piece::Text(last)) => last.push_str(text),
            _ if text.is_empty() => {}
            _ => self.pieces.push(Piece::Text(text.to_owned())),
        }
    }

    /// Appends a hole for each part of a source value.
    #[doc(hidden)]
    pub fn push_value(&mut self, of: DebugType, spec: FormatSpec) {
        self.pieces
            .extend(spec.holes(of).map(|(part, spec)| Piece::Value(part, spec)));
    }

    /// The pieces as the source has them: one for each value, whatever its parts.
    #[doc(hidden)]
    pub fn source_pieces(&self) -> impl Iterator<Item = SourcePiece<'_>> + Clone {
        let mut rest = &self.pieces[..];
        std::iter::from_fn(move || match rest.split_off_first()? {
            Piece::Text(text) => Some(SourcePiece::Text(text)),
            &Piece::Value(first, mut spec) => {
                let of = spec.source.take().unwrap_or(first.into());
                rest = rest.get(of.parts().len() - 1..).unwrap_or_default();
                Some(SourcePiece::Value(of, spec))
            }
        })
    }

    #[doc(hidden)]
    pub fn source_types(&self) -> impl Iterator<Item = DebugType> {
        self.source_pieces().filter_map(|piece| match piece {
            SourcePiece::Text(_) => None,
            SourcePiece::Value(of, _) => Some(of),
        })
    }

    #[doc(hidden)]
    pub fn has_source_types(&self) -> bool {
        (self.pieces.iter()).any(|it| matches!(it, Piece::Value(_, spec) if spec.source.is_some()))
    }

    /// The type of each hole.
    pub fn types(&self) -> impl Iterator<Item = Type> {
        self.pieces.iter().filter_map(|piece| match piece {
            Piece::Text(_) => None,
            Piece::Value(value_type, _) => Some(*value_type),
        })
    }
}

/// What follows the colon in a Python f-string. The default prints as `print` does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct FormatSpec {
    pub fill: Option<char>,
    pub align: Option<Align>,
    pub sign: Option<Sign>,
    /// `#`: a prefix such as `0x`.
    pub alternate: bool,
    pub zero_padded: bool,
    pub width: Option<u16>,
    /// `,` or `_`.
    pub grouping: Option<char>,
    pub precision: Option<u16>,
    /// One of `d x X b o e E f F g G % s`.
    pub kind: Option<char>,
    /// The source value that this hole is the first part of. It is no part of the text after the colon.
    #[doc(hidden)]
    pub source: Option<DebugType>,
}

/// `<`, `>`, `^` and `=`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Align {
    Left,
    Right,
    Centre,
    AfterSign,
}

/// What stands before a number that is not negative: `+`, a space, or (`-`) nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sign {
    Plus,
    Space,
    Minus,
}

const ALIGNS: [(char, Align); 4] = [
    ('<', Align::Left),
    ('>', Align::Right),
    ('^', Align::Centre),
    ('=', Align::AfterSign),
];
const SIGNS: [(char, Sign); 3] = [('+', Sign::Plus), (' ', Sign::Space), ('-', Sign::Minus)];
const INTEGER_KINDS: &str = "dxXbo";
const KINDS: &str = "dxXboeEfFgG%s";

impl FormatSpec {
    /// The holes that show a source value in this way.
    #[doc(hidden)]
    pub fn holes(self, of: DebugType) -> impl Iterator<Item = (Type, Self)> {
        let (parts, source) = match of.machine_type() {
            Some(same) => (vec![same], None),
            None => (of.parts(), Some(of)),
        };
        let mut first = Some(Self { source, ..self });
        (parts.into_iter()).map(move |part| (part, first.take().unwrap_or_default()))
    }

    /// Refuses what Python would refuse for a value of this type, and says why.
    pub fn check(&self, value_type: Type) -> Result<(), String> {
        let refuse = |reason: &str| Err(format!("the format `{self}` {reason}"));
        let element = match self.source.unwrap_or(value_type.into()) {
            DebugType {
                view: None, dtype, ..
            } => dtype,
            _ if self.to_string().is_empty() => return Ok(()),
            _ => return refuse("is for one number, not a whole array"),
        };
        let pads_inside =
            self.zero_padded || self.fill == Some('0') || self.align == Some(Align::AfterSign);
        if element.is_complex() && (pads_inside || self.kind == Some('%')) {
            return refuse("has `0`, `=` or `%`, which a complex number does not take");
        }
        let for_integers = self.kind.is_some_and(|kind| INTEGER_KINDS.contains(kind));
        let as_integer = for_integers || (self.kind.is_none() && element.is_integral());
        if self.kind == Some('s') {
            refuse(&format!("is for text, but the value is `{element}`"))
        } else if for_integers && !element.is_integral() {
            refuse(&format!("is for integers, but the value is `{element}`"))
        } else if as_integer && self.precision.is_some() {
            refuse("has a precision, which an integer takes only with `f`, `e` or `g`")
        } else if self.grouping == Some(',') && for_integers && self.kind != Some('d') {
            refuse("groups with `,`, which is only for decimal digits")
        } else {
            Ok(())
        }
    }
}

impl fmt::Display for FormatSpec {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let flags = [
            self.fill,
            symbol(&ALIGNS, self.align),
            symbol(&SIGNS, self.sign),
            self.alternate.then_some('#'),
            self.zero_padded.then_some('0'),
        ];
        formatter.write_str(&String::from_iter(flags.iter().flatten()))?;
        self.width
            .map_or(Ok(()), |width| write!(formatter, "{width}"))?;
        self.grouping
            .map_or(Ok(()), |mark| formatter.write_char(mark))?;
        self.precision
            .map_or(Ok(()), |digits| write!(formatter, ".{digits}"))?;
        self.kind.map_or(Ok(()), |kind| formatter.write_char(kind))
    }
}

fn symbol<Meaning: PartialEq + Copy>(
    table: &[(char, Meaning)],
    meaning: Option<Meaning>,
) -> Option<char> {
    table
        .iter()
        .find(|row| Some(row.1) == meaning)
        .map(|row| row.0)
}

impl FromStr for FormatSpec {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let fill = text.chars().next().filter(|_| starts_with_fill(text));
        let rest = &mut &text[fill.map_or(0, char::len_utf8)..];
        let spec = Self {
            fill,
            align: take_symbol(rest, &ALIGNS),
            sign: take_symbol(rest, &SIGNS),
            alternate: take_one_of(rest, "#").is_some(),
            // After a fill character, Python reads a zero as part of the width.
            zero_padded: fill.is_none() && take_one_of(rest, "0").is_some(),
            width: take_number(rest)?,
            grouping: take_one_of(rest, ",_"),
            precision: match take_one_of(rest, ".") {
                Some(_) => Some(
                    take_number(rest)?
                        .ok_or_else(|| format!("the format `{text}` needs digits after its `.`"))?,
                ),
                None => None,
            },
            kind: take_one_of(rest, KINDS),
            source: None,
        };
        if !rest.is_empty() {
            return Err(format!(
                "`{text}` is not a format such as `5d`, `08.3f` or `>10`"
            ));
        }
        Ok(spec)
    }
}

fn starts_with_fill(text: &str) -> bool {
    ALIGNS.iter().any(|row| Some(row.0) == text.chars().nth(1))
}

fn take_symbol<Meaning: Copy>(rest: &mut &str, table: &[(char, Meaning)]) -> Option<Meaning> {
    let &(_, meaning) = table.iter().find(|row| rest.starts_with(row.0))?;
    *rest = &rest[1..];
    Some(meaning)
}

fn take_one_of(rest: &mut &str, choices: &str) -> Option<char> {
    let taken = choices.chars().find(|&choice| rest.starts_with(choice))?;
    *rest = &rest[1..];
    Some(taken)
}

fn take_number(rest: &mut &str) -> Result<Option<u16>, String> {
    let (digits, after) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
    *rest = after;
    let number = (!digits.is_empty()).then(|| digits.parse()).transpose();
    number.map_err(|_| "a format's width and precision can be at most 65,535".to_owned())
}

/// The text with its holes, and with braces doubled. Quotes and escapes are the caller's business.
impl fmt::Display for Format {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.source_pieces().try_for_each(|piece| match piece {
            SourcePiece::Text(text) => {
                formatter.write_str(&text.replace('{', "{{").replace('}', "}}"))
            }
            SourcePiece::Value(value_type, spec) if spec == FormatSpec::default() => {
                write!(formatter, "{{{value_type}}}")
            }
            SourcePiece::Value(value_type, spec) => write!(formatter, "{{{value_type}:{spec}}}"),
        })
    }
}

impl FromStr for Format {
    type Err = String;

    fn from_str(mut rest: &str) -> Result<Self, String> {
        let mut format = Self::default();
        while let Some(brace) = rest.find(['{', '}']) {
            format.push_text(&rest[..brace]);
            rest = &rest[brace..];
            if rest.starts_with("{{") || rest.starts_with("}}") {
                format.push_text(&rest[..1]);
                rest = &rest[2..];
            } else {
                rest = rest
                    .strip_prefix('{')
                    .ok_or("a `}` closes nothing; write `}}` to print one")?;
                let (of, spec) = take_hole(&mut rest)?;
                format.push_value(of, spec);
            }
        }
        format.push_text(rest);
        Ok(format)
    }
}

/// Reads what follows a `{`, up to and with its `}`.
fn take_hole(rest: &mut &str) -> Result<(DebugType, FormatSpec), String> {
    const UNCLOSED: &str = "a `{` is never closed; write `{{` to print one";
    let mut in_brackets = false;
    let type_end = rest.find(|character| {
        in_brackets = character == '[' || (in_brackets && character != ']');
        character == '}' || (character == ':' && !in_brackets)
    });
    let (value_type, after) = rest.split_at(type_end.ok_or(UNCLOSED)?);
    let (spec, skipped) = match after.strip_prefix(':') {
        // The fill character may be a brace too.
        Some(spec) => (
            spec,
            usize::from(spec.starts_with('}') && starts_with_fill(spec)),
        ),
        None => (after, 0),
    };
    let end = skipped + spec[skipped..].find('}').ok_or(UNCLOSED)?;
    *rest = &spec[end + 1..];
    if value_type.is_empty() {
        return Err("a hole names the type of its value, as `{int32}` does".into());
    }
    let machine_type = value_type.parse::<Type>().map(DebugType::from);
    let of = machine_type.or_else(|error| value_type.parse().map_err(|_| error))?;
    Ok((of, spec[..end].parse()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formats_read_back_as_they_print() {
        let text = "{{é}} {int32}{float32:+08,.3f} {shared int8[:,:]}{int64:}^#9_x}{bool:<<3}\n";
        let format: Format = text.parse().unwrap();
        assert_eq!(format.types().count(), 5);
        assert_eq!(format.pieces[0], Piece::Text("{é} ".into()));
        assert_eq!(format.to_string(), text);
    }

    #[test]
    fn a_spec_is_split_as_python_splits_it() {
        let spec: FormatSpec = "08.3f".parse().unwrap();
        assert_eq!(
            (spec.zero_padded, spec.width, spec.precision, spec.kind),
            (true, Some(8), Some(3), Some('f'))
        );
        let spec: FormatSpec = "0>05".parse().unwrap();
        assert_eq!(
            (spec.fill, spec.zero_padded, spec.width),
            (Some('0'), false, Some(5))
        );
    }

    #[test]
    fn broken_formats_are_refused() {
        for text in [
            "{",
            "}",
            "{}",
            "{x}",
            "{int32:",
            "{int32:q}",
            "{int32:.f}",
            "{int32:99999}",
        ] {
            assert!(text.parse::<Format>().is_err(), "{text}");
        }
    }

    #[test]
    fn a_spec_must_suit_its_value() {
        let suits = |spec: &str, value_type: &str| {
            spec.parse::<FormatSpec>()
                .unwrap()
                .check(value_type.parse().unwrap())
                .is_ok()
        };
        for (spec, value_type) in [
            (".2f", "int32"),
            ("_x", "int64"),
            (".3", "float32"),
            ("d", "bool"),
            ("", "int32[:]"),
        ] {
            assert!(suits(spec, value_type), "{spec} {value_type}");
        }
        for (spec, value_type) in [
            ("d", "float32"),
            (".2", "int32"),
            (",x", "int32"),
            ("s", "bool"),
            ("5", "int32[:]"),
        ] {
            assert!(!suits(spec, value_type), "{spec} {value_type}");
        }
    }
}
