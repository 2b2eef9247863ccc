//! Kinds: the types of source values, and what they widen to where paths meet.

use std::fmt;
use std::rc::Rc;

use tgc_assembler::{Element, Type};

use super::{Brackets, Marker, TextPiece, Value};
use crate::ir::ValueId;

/// The type of a [`Value`]. The word `Type` is kept for the IR's scalars and arrays.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    /// A scalar or an array.
    Simple(Type),
    Sequence(Brackets, Rc<[Kind]>),
    Text(Rc<[TextPiece]>),
    Marker(Marker),
    Absent,
    Maybe(Rc<Kind>),
    Never,
    Poison,
}

impl Kind {
    pub(crate) fn scalar(element: Element) -> Self {
        Self::Simple(Type::Scalar(element))
    }

    /// The narrowest kind that holds both, if there is one. A kind can widen only a few times,
    /// which is why the search for the kinds in a loop or a recursion ends.
    pub(crate) fn join(&self, other: &Self) -> Option<Self> {
        use Kind::*;
        Some(match (self, other) {
            _ if self == other => self.clone(),
            (Poison, _) | (_, Poison) => Poison,
            (Never, kind) | (kind, Never) => kind.clone(),
            (Absent, Maybe(kind)) | (Maybe(kind), Absent) => Maybe(kind.clone()),
            (Absent, kind) | (kind, Absent) => Maybe(Rc::new(kind.clone())),
            (Maybe(a), Maybe(b)) => Maybe(Rc::new(a.join(b)?)),
            (Maybe(a), b) | (b, Maybe(a)) => Maybe(Rc::new(a.join(b)?)),
            (Simple(Type::Scalar(a)), Simple(Type::Scalar(b))) => Self::scalar(*a.max(b)),
            (Sequence(brackets, a), Sequence(same, b))
                if brackets == same && a.len() == b.len() =>
            {
                let items = a.iter().zip(b.iter()).map(|(a, b)| a.join(b));
                Sequence(*brackets, items.collect::<Option<_>>()?)
            }
            _ => return None,
        })
    }

    /// Builds a value of this kind, asking for its parts in order.
    pub(crate) fn assemble(&self, part: &mut impl FnMut(Type) -> ValueId) -> Value {
        const FLAG: Type = Type::Scalar(Element::Bool);
        match self {
            Self::Simple(simple) => Value::of_type(part(*simple), *simple),
            Self::Sequence(brackets, items) => Value::Sequence(
                *brackets,
                items.iter().map(|item| item.assemble(part)).collect(),
            ),
            Self::Text(pieces) => {
                let parts = pieces.iter().filter_map(|piece| match piece {
                    TextPiece::Literal(_) => None,
                    TextPiece::Hole(hole, _) => Some(part(*hole)),
                    TextPiece::Either(..) => Some(part(FLAG)),
                });
                Value::Text(pieces.clone(), parts.collect())
            }
            Self::Maybe(kind) => Value::Maybe(part(FLAG), Rc::new(kind.assemble(part))),
            Self::Marker(marker) => Value::Marker(*marker),
            Self::Absent => Value::Absent,
            Self::Never => Value::Never,
            Self::Poison => Value::Poison,
        }
    }

    /// Whether this kind, or one inside it, passes the test.
    pub(crate) fn holds(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self)
            || match self {
                Self::Sequence(_, items) => items.iter().any(|item| item.holds(test)),
                Self::Maybe(kind) => kind.holds(test),
                _ => false,
            }
    }

    pub(crate) fn is_poisoned(&self) -> bool {
        self.holds(&|kind| *kind == Self::Poison)
    }

    /// The kind in a sentence: "an `int32`", "a tuple of 2 values".
    pub(crate) fn describe(&self) -> String {
        match self {
            Self::Simple(Type::Scalar(element)) => with_article(element),
            Self::Simple(array) => format!("{} array", with_article(array)),
            Self::Sequence(brackets, items) => {
                let noun = if *brackets == Brackets::Tuple {
                    "tuple"
                } else {
                    "list"
                };
                format!(
                    "a {noun} of {}",
                    tgc_diagnostics::count(items.len(), "value")
                )
            }
            Self::Text(_) => "a string".to_owned(),
            Self::Marker(Marker::Type(named)) => format!("the type `{named}`"),
            Self::Marker(Marker::Grid) => "the group of all threads".to_owned(),
            Self::Maybe(kind) => kind.describe(),
            other => format!("`{other}`"),
        }
    }
}

/// "an `int32`", "a `float32[:]`".
fn with_article(name: impl fmt::Display) -> String {
    let name = name.to_string();
    format!(
        "{} `{name}`",
        if name.starts_with('i') { "an" } else { "a" }
    )
}

impl fmt::Display for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Simple(simple) => simple.fmt(formatter),
            Self::Sequence(Brackets::Tuple, _) => formatter.write_str("tuple"),
            Self::Sequence(Brackets::List, _) => formatter.write_str("list"),
            Self::Text(_) => formatter.write_str("str"),
            Self::Marker(Marker::None) | Self::Absent => formatter.write_str("None"),
            Self::Marker(Marker::Type(_)) => formatter.write_str("dtype"),
            Self::Marker(Marker::Position(position)) => formatter.write_str(position.name()),
            Self::Marker(Marker::Grid) => formatter.write_str("grid group"),
            Self::Maybe(kind) => kind.fmt(formatter),
            Self::Never | Self::Poison => formatter.write_str("?"),
        }
    }
}
