//! Source types: the types of source values, and what they widen to where paths meet.

use std::fmt;
use std::rc::Rc;

use tgc_assembler::{ArrayType, DebugType, Dtype, Element, Layout, Type, ViewType};

use super::{
    Array, Brackets, CompileTimeValue, Object, Records, Rules, TextPiece, Value, View, numpy,
};
use crate::ir::ValueId;

/// The type of a [`Value`]. The name `Type` is kept for the IR's scalars and arrays.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum SourceType {
    Scalar(Dtype),
    Array(ArrayType),
    View(ViewType),
    Records(Records, Rc<[SourceType]>),
    Sequence(Brackets, Rc<[SourceType]>),
    Object(Object, Rc<[SourceType]>),
    Text(Rc<[TextPiece]>),
    CompileTime(CompileTimeValue),
    Absent,
    Maybe(Rc<SourceType>),
    Never,
    Poison,
}

impl SourceType {
    /// The machine's own array, if it has this one.
    pub(crate) fn array(of: ViewType) -> Self {
        of.machine_array().map_or(Self::View(of), Self::Array)
    }

    pub(crate) fn global_array(dtype: Dtype, dimensions: u8) -> Self {
        Self::array(numpy::in_rows(dtype, dimensions))
    }

    pub(crate) fn view_type(&self) -> Option<ViewType> {
        match *self {
            Self::Array(array) => Some(array.into()),
            Self::View(view) => Some(view),
            _ => None,
        }
    }

    /// The machine's type that is this very one, if there is one.
    pub(crate) fn machine_type(&self) -> Option<Type> {
        match *self {
            Self::Scalar(dtype) => dtype.element().map(Type::Scalar),
            Self::Array(array) => Some(Type::Array(array)),
            _ => None,
        }
    }

    /// How debug information has a number or an array of numbers.
    pub(crate) fn debug_type(&self) -> Option<DebugType> {
        match *self {
            Self::Scalar(dtype) => Some(dtype.into()),
            _ => self.view_type().map(DebugType::from),
        }
    }

    /// The narrowest type that holds both, if there is one. A type can widen only a few times,
    /// which is why the search for the types in a loop or a recursion ends.
    pub(crate) fn join(&self, other: &Self, rules: Rules) -> Option<Self> {
        use SourceType::*;
        let each = |a: &[Self], b: &[Self]| {
            a.iter()
                .zip(b)
                .map(|(a, b)| a.join(b, rules))
                .collect::<Option<_>>()
        };
        let strided = |it: &Self| {
            Some(ViewType {
                layout: Layout::Strided,
                ..it.view_type()?
            })
        };
        Some(match (self, other) {
            _ if self == other => self.clone(),
            (Poison, _) | (_, Poison) => Poison,
            (Never, source_type) | (source_type, Never) => source_type.clone(),
            (Absent, Maybe(source_type)) | (Maybe(source_type), Absent) => {
                Maybe(source_type.clone())
            }
            (Absent, source_type) | (source_type, Absent) => Maybe(Rc::new(source_type.clone())),
            (Maybe(a), Maybe(b)) => Maybe(Rc::new(a.join(b, rules)?)),
            (Maybe(a), b) | (b, Maybe(a)) => Maybe(Rc::new(a.join(b, rules)?)),
            (Scalar(a), Scalar(b)) => Scalar(rules.join(*a, *b)),
            (Sequence(brackets, a), Sequence(same, b))
                if brackets == same && a.len() == b.len() =>
            {
                Sequence(*brackets, each(a, b)?)
            }
            (Object(object, a), Object(same, b)) if object == same => Object(*object, each(a, b)?),
            (Records(records, a), Records(same, b)) if records == same => {
                Records(records.clone(), each(a, b)?)
            }
            _ => View(strided(self).filter(|&it| Some(it) == strided(other))?),
        })
    }

    /// Builds a value of this type, asking for its parts in order.
    pub(crate) fn assemble(&self, part: &mut impl FnMut(Type) -> ValueId) -> Value {
        const FLAG: Type = Type::Scalar(Element::Bool);
        match self {
            &Self::Scalar(dtype) => {
                let mut real = || Value::Scalar(part(Type::Scalar(dtype.register())), dtype.real());
                if dtype.is_complex() {
                    Value::complex(real(), real())
                } else {
                    real()
                }
            }
            &Self::Array(of) => Value::Array(Array {
                id: part(Type::Array(of)),
                of,
            }),
            &Self::View(of) => {
                let storage = part(Type::Array(of.storage_type()));
                let mut shape: Vec<Value> = of
                    .parts()
                    .skip(1)
                    .map(|it| Value::of_type(part(it), it))
                    .collect();
                let mut strides = shape.split_off(of.dimensions.into());
                let offset = strides.pop().unwrap_or(Value::integer(0));
                Value::View(Rc::new(View {
                    of,
                    storage,
                    shape,
                    strides,
                    offset,
                }))
            }
            Self::Records(records, fields) => Value::Records(
                records.clone(),
                fields.iter().map(|it| it.assemble(part)).collect(),
            ),
            Self::Sequence(brackets, items) => Value::Sequence(
                *brackets,
                items.iter().map(|item| item.assemble(part)).collect(),
            ),
            Self::Object(object, items) => Value::Object(
                *object,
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
            Self::CompileTime(marker) => Value::CompileTime(marker.clone()),
            Self::Absent => Value::Absent,
            Self::Never => Value::Never,
            Self::Poison => Value::Poison,
        }
    }

    /// Whether this type, or one inside it, passes the test.
    pub(crate) fn holds(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self)
            || match self {
                Self::Sequence(_, items) | Self::Records(_, items) | Self::Object(_, items) => {
                    items.iter().any(|item| item.holds(test))
                }
                Self::Maybe(source_type) => source_type.holds(test),
                _ => false,
            }
    }

    /// Whether it is a function, or a launch that lacks only its arguments.
    pub(crate) fn is_callable(&self) -> bool {
        matches!(
            self,
            Self::CompileTime(CompileTimeValue::Function(_) | CompileTimeValue::Builtin(_))
                | Self::Object(Object::Closure(_) | Object::Launch | Object::ForAll, _)
        )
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
            Self::Scalar(dtype) => with_article(dtype),
            Self::Array(_) | Self::View(_) => format!("{} array", with_article(self)),
            Self::Records(records, _) if records.dimensions == 0 => "a record".to_owned(),
            Self::Records(..) => "an array of records".to_owned(),
            Self::Sequence(brackets, items) => {
                let noun = match brackets {
                    Brackets::Tuple => "tuple",
                    Brackets::Named(_) => "named tuple",
                    Brackets::Vector => "vector",
                    Brackets::List => "list",
                };
                format!(
                    "a {noun} of {}",
                    tgc_diagnostics::count(items.len(), "value")
                )
            }
            Self::Text(_) => "a string".to_owned(),
            Self::CompileTime(value) if let Some(named) = value.as_type() => {
                format!("the type `{named}`")
            }
            Self::CompileTime(CompileTimeValue::Grid) => "the group of all threads".to_owned(),
            Self::Maybe(source_type) => source_type.describe(),
            Self::Object(Object::Member(_), _) => "a member of an enum".to_owned(),
            Self::Object(Object::Range(dtype), _) => format!("a `range` of `{dtype}`"),
            Self::Object(Object::Optional, items) => items[1].describe(),
            Self::CompileTime(CompileTimeValue::Class(_)) => "a class".to_owned(),
            other if other.is_callable() => format!("a {other}"),
            other => format!("`{other}`"),
        }
    }
}

impl From<Type> for SourceType {
    fn from(machine_type: Type) -> Self {
        match machine_type {
            Type::Scalar(element) => Self::Scalar(element.into()),
            Type::Array(array) => Self::Array(array),
        }
    }
}

impl CompileTimeValue {
    /// The type that it names, if it is a dtype or the type of an array.
    pub(crate) fn as_type(&self) -> Option<SourceType> {
        match *self {
            Self::Dtype(dtype) => Some(SourceType::Scalar(dtype)),
            Self::ArrayOf(dtype, dimensions) => Some(SourceType::global_array(dtype, dimensions)),
            _ => None,
        }
    }
}

/// Whether the machine has this dtype as one of its own elements.
pub(crate) fn is_element(dtype: Dtype) -> bool {
    dtype.element().is_some()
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
            Self::Scalar(dtype) => dtype.fmt(formatter),
            Self::Array(array) => Type::Array(*array).fmt(formatter),
            Self::View(view) => view.fmt(formatter),
            Self::Records(records, _) if records.dimensions == 0 => formatter.write_str("record"),
            Self::Records(records, _) => write!(
                formatter,
                "record[{}]",
                vec![":"; records.dimensions.into()].join(",")
            ),
            Self::Sequence(Brackets::Tuple | Brackets::Named(_), _) => formatter.write_str("tuple"),
            Self::Sequence(Brackets::Vector, _) => formatter.write_str("vector"),
            Self::Sequence(Brackets::List, _) => formatter.write_str("list"),
            Self::Text(_) => formatter.write_str("str"),
            Self::CompileTime(CompileTimeValue::None) | Self::Absent => formatter.write_str("None"),
            Self::CompileTime(
                CompileTimeValue::Dtype(_)
                | CompileTimeValue::Fields(_)
                | CompileTimeValue::ArrayOf(..),
            ) => formatter.write_str("dtype"),
            Self::CompileTime(CompileTimeValue::Position(position)) => {
                formatter.write_str(position.name())
            }
            Self::CompileTime(CompileTimeValue::Limits(dtype)) => {
                write!(formatter, "limits of {dtype}")
            }
            Self::CompileTime(CompileTimeValue::Grid) => formatter.write_str("grid group"),
            Self::Maybe(source_type) => source_type.fmt(formatter),
            Self::CompileTime(CompileTimeValue::Function(_) | CompileTimeValue::Builtin(_))
            | Self::Object(Object::Closure(_), _) => formatter.write_str("function"),
            Self::CompileTime(CompileTimeValue::Class(_)) => formatter.write_str("class"),
            Self::CompileTime(CompileTimeValue::Size(_, dtype)) => dtype.fmt(formatter),
            Self::Object(Object::Launch | Object::ForAll, _) => formatter.write_str("launch"),
            Self::Object(Object::Range(_), _) => formatter.write_str("range"),
            Self::Object(Object::Member(_), _) => formatter.write_str("enum"),
            Self::Object(Object::Optional, items) if items[1] == Self::Never => {
                formatter.write_str("None")
            }
            Self::Object(Object::Optional, items) => write!(formatter, "{} | None", items[1]),
            Self::Never | Self::Poison => formatter.write_str("?"),
        }
    }
}
