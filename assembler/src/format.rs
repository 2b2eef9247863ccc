//! The formats of `PRINT` and `ASSERT`: text with typed holes, as in `"sum {float32:.3f}\n"`.

use crate::Type;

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

impl Format {
    /// Appends text, so that no piece of text is empty or follows another.
    pub fn push_text(&mut self, text: &str) {
        match self.pieces.last_mut() {
            Some(Piece::Text(last)) => last.push_str(text),
            _ if text.is_empty() => {}
            _ => self.pieces.push(Piece::Text(text.to_owned())),
        }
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
