//! Source types: the types of source values, and what they widen to where paths meet.

use std::fmt;
use std::rc::Rc;

use tgc_assembler::{Element, Type};

use super::{Brackets, CompileTimeValue, TextPiece, Value, rules};
use crate::ir::ValueId;

/// The type of a [`Value`]. The name `Type` is kept for the IR's scalars and arrays.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum SourceType {
    /// A scalar or an array.
    Simple(Type),
    Sequence(Brackets, Rc<[SourceType]>),
    Text(Rc<[TextPiece]>),
    CompileTime(CompileTimeValue),
    Absent,
    Maybe(Rc<SourceType>),
    Never,
    Poison,
}

impl SourceType {
    pub(crate) fn scalar(element: Element) -> Self {
        Self::Simple(Type::Scalar(element))
    }

    /// The narrowest type that holds both, if there is one. A type can widen only a few times,
    /// which is why the search for the types in a loop or a recursion ends.
    pub(crate) fn join(&self, other: &Self) -> Option<Self> {
        use SourceType::*;
        Some(match (self, other) {
            _ if self == other => self.clone(),
            (Poison, _) | (_, Poison) => Poison,
            (Never, source_type) | (source_type, Never) => source_type.clone(),
            (Absent, Maybe(source_type)) | (Maybe(source_type), Absent) => {
                Maybe(source_type.clone())
            }
            (Absent, source_type) | (source_type, Absent) => Maybe(Rc::new(source_type.clone())),
            (Maybe(a), Maybe(b)) => Maybe(Rc::new(a.join(b)?)),
            (Maybe(a), b) | (b, Maybe(a)) => Maybe(Rc::new(a.join(b)?)),
            (Simple(Type::Scalar(a)), Simple(Type::Scalar(b))) => {
                Self::scalar(rules::wider(*a, *b))
            }
            (Sequence(brackets, a), Sequence(same, b))
                if brackets == same && a.len() == b.len() =>
            {
                let items = a.iter().zip(b.iter()).map(|(a, b)| a.join(b));
                Sequence(*brackets, items.collect::<Option<_>>()?)
            }
            _ => return None,
        })
    }

    /// Builds a value of this type, asking for its parts in order.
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
            Self::Maybe(source_type) => {
                Value::Maybe(part(FLAG), Rc::new(source_type.assemble(part)))
            }
            Self::CompileTime(marker) => Value::CompileTime(*marker),
            Self::Absent => Value::Absent,
            Self::Never => Value::Never,
            Self::Poison => Value::Poison,
        }
    }

    /// Whether this type, or one inside it, passes the test.
    pub(crate) fn holds(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self)
            || match self {
                Self::Sequence(_, items) => items.iter().any(|item| item.holds(test)),
                Self::Maybe(source_type) => source_type.holds(test),
                _ => false,
            }
    }

    pub(crate) fn is_poisoned(&self) -> bool {
        self.holds(&|source_type| *source_type == Self::Poison)
    }

    /// The type with those of a tuple's items, unless it is not known.
    pub(crate) fn spelt(&self) -> Option<String> {
        match self {
            Self::Poison | Self::Never => None,
            Self::Maybe(source_type) => source_type.spelt(),
            Self::Sequence(brackets, items) => Some(brackets.around(items, Self::to_string)),
            other => Some(other.to_string()),
        }
    }

    /// The type in a sentence: "an `int32`", "a tuple of 2 values".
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
            Self::CompileTime(CompileTimeValue::Type(named)) => format!("the type `{named}`"),
            Self::CompileTime(CompileTimeValue::Grid) => "the group of all threads".to_owned(),
            Self::Maybe(source_type) => source_type.describe(),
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

impl fmt::Display for SourceType {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Simple(simple) => simple.fmt(formatter),
            Self::Sequence(Brackets::Tuple, _) => formatter.write_str("tuple"),
            Self::Sequence(Brackets::List, _) => formatter.write_str("list"),
            Self::Text(_) => formatter.write_str("str"),
            Self::CompileTime(CompileTimeValue::None) | Self::Absent => formatter.write_str("None"),
            Self::CompileTime(CompileTimeValue::Type(_)) => formatter.write_str("dtype"),
            Self::CompileTime(CompileTimeValue::Position(position)) => {
                formatter.write_str(position.name())
            }
            Self::CompileTime(CompileTimeValue::Grid) => formatter.write_str("grid group"),
            Self::Maybe(source_type) => source_type.fmt(formatter),
            Self::Never | Self::Poison => formatter.write_str("?"),
        }
    }
}
