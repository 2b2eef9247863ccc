//! Values: what does the compiler know about an expression?
//!
//! The IR has only scalars and arrays. The source also has exact constants, tuples, strings and
//! dtypes, which exist while compiling and leave at most a few IR values behind: their *parts*.

use std::rc::Rc;

use tgc_assembler::{ArrayType, Dtype, FormatSpec, PositionKind, Type, ViewType};
use tgc_diagnostics::Span;

use super::{Constant, Field, Records, Rules, SourceType, View, rules};
use crate::builtins::Builtin;
use crate::ir::ValueId;
use crate::names::ScopeId;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Value {
    Constant(Constant),
    /// A real number, in the dtype's register.
    Scalar(ValueId, Dtype),
    /// The real and imaginary parts, which are floats of one type.
    Complex(Rc<[Value; 2]>),
    /// An array that the machine has as it is.
    Array(Array),
    /// Any other array of numbers.
    View(Rc<View>),
    /// An array, or one element, for each field.
    Records(Records, Rc<[Value]>),
    Sequence(Brackets, Rc<[Value]>),
    /// Something that holds values, but is no tuple.
    Object(Object, Rc<[Value]>),
    /// A string, with a part for each piece that is not literal.
    Text(Rc<[TextPiece]>, Rc<[ValueId]>),
    CompileTime(CompileTimeValue),
    /// What a variable holds before its first assignment, and what a bare `return` gives.
    Absent,
    /// A value that only some paths gave, and a `bool` that is true on those.
    Maybe(ValueId, Rc<Value>),
    /// The result of a call that does not return.
    Never,
    /// Nothing is known, so nothing may be reported. It stands for an expression with an error,
    /// and for an argument of a function that nothing calls.
    Poison,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Array {
    pub id: ValueId,
    pub of: ArrayType,
}

/// A tuple or a list. Neither can be changed, and only the host has lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Brackets {
    Tuple,
    /// A tuple of the class that is defined here.
    Named(Span),
    /// One of CUDA's, such as a `float32x4`.
    Vector,
    List,
}

/// What a [`Value::Object`] is, and what it holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Object {
    /// A function that has left its scope, with the values of the variables that it captures.
    Closure(ScopeId),
    /// `kernel[blocks, threads]`: the kernel, then the blocks and the threads on three axes each.
    Launch,
    /// The same from `kernel.forall(n)`, which may have no blocks.
    ForAll,
    /// A member of the `Enum` that is defined here, with its value.
    Member(Span),
    /// A `range` that is kept: its start, stop and step, in this type, which is that of its numbers.
    Range(Dtype),
    /// What a variable holds if it may be `None`: a `bool` that is false then, and the value.
    Optional,
}

impl Brackets {
    /// Without the names, as a slice or a sum of named tuples is.
    pub(crate) fn plain(self) -> Self {
        match self {
            Self::Named(_) | Self::Vector => Self::Tuple,
            other => other,
        }
    }

    /// The first few items, as they would be written.
    pub(crate) fn around<Item>(self, items: &[Item], spell: impl Fn(&Item) -> String) -> String {
        const MOST_ITEMS: usize = 6;
        let mut shown: Vec<String> = items.iter().take(MOST_ITEMS).map(spell).collect();
        if items.len() > MOST_ITEMS {
            shown.push("…".to_owned());
        }
        match (self, shown.join(", ")) {
            (Self::List, inside) => format!("[{inside}]"),
            (_, inside) if items.len() == 1 => format!("({inside},)"),
            (_, inside) => format!("({inside})"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum TextPiece {
    Literal(Rc<str>),
    Hole(Type, FormatSpec),
    /// The first string if its `bool` is true, else the second.
    Either(Rc<str>, Rc<str>),
}

/// A value that is all in its type, and has no parts.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum CompileTimeValue {
    None,
    Dtype(Dtype),
    /// What `np.iinfo` and `np.finfo` give.
    Limits(Dtype),
    /// The dtype of records.
    Fields(Rc<[Field]>),
    /// `float32[:, :]`, by its dimensions.
    ArrayOf(Dtype, u8),
    /// `threadIdx` and its like, before an axis is chosen.
    Position(PositionKind),
    /// What `cg.this_grid()` gives.
    Grid,
    /// A `def` or a `lambda`. It sees the variables around it as they are when it is called.
    Function(ScopeId),
    Builtin(&'static Builtin),
    /// The named tuple or the enum that is defined here.
    Class(Span),
    /// An integer on its way into a function that sizes an array with it.
    Size(i64, Dtype),
}

impl Value {
    pub(crate) const NONE: Self = Self::CompileTime(CompileTimeValue::None);

    pub(crate) fn of_type(id: ValueId, value_type: Type) -> Self {
        match value_type {
            Type::Scalar(element) => Self::Scalar(id, element.into()),
            Type::Array(of) => Self::Array(Array { id, of }),
        }
    }

    pub(crate) fn integer(value: impl Into<num_bigint::BigInt>) -> Self {
        Self::Constant(Constant::integer(value))
    }

    pub(crate) fn float(value: f64) -> Self {
        Self::Constant(Constant::Float(value))
    }

    pub(crate) fn complex(real: Self, imaginary: Self) -> Self {
        Self::Complex(Rc::new([real, imaginary]))
    }

    pub(crate) fn dtype(dtype: Dtype) -> Self {
        Self::CompileTime(CompileTimeValue::Dtype(dtype))
    }

    pub(crate) fn boolean(value: bool) -> Self {
        Self::Constant(Constant::Bool(value))
    }

    pub(crate) fn string(text: &str) -> Self {
        Self::Text(Rc::new([TextPiece::Literal(text.into())]), Rc::new([]))
    }

    pub(crate) fn tuple(items: impl IntoIterator<Item = Self>) -> Self {
        Self::Sequence(Brackets::Tuple, items.into_iter().collect())
    }

    /// The characters of a string that is known when compiling.
    pub(crate) fn as_string(&self) -> Option<String> {
        let Self::Text(pieces, _) = self else {
            return None;
        };
        let literals = pieces.iter().map(|piece| match piece {
            TextPiece::Literal(text) => Some(&**text),
            _ => None,
        });
        literals.collect()
    }

    /// The type of a scalar, constant or not.
    pub(crate) fn scalar_type(&self) -> Option<Dtype> {
        match self {
            Self::Constant(constant) => Some(constant.dtype()),
            Self::Scalar(_, dtype) => Some(*dtype),
            Self::Complex(parts) => parts[0].scalar_type().map(rules::as_complex),
            _ => None,
        }
    }

    /// Whether it is a float or complex constant that no cast has given a precision.
    pub(crate) fn is_plain_float(&self) -> bool {
        match self {
            Self::Complex(parts) => parts.iter().all(Self::is_plain_float),
            other => matches!(other, Self::Constant(Constant::Float(_))),
        }
    }

    /// An integer constant of the source takes the type that the rules give one.
    pub(crate) fn typed_by(self, rules: Rules) -> Self {
        match self {
            Self::Constant(Constant::Integer(value, _)) => {
                Self::Constant(Constant::Integer(value, rules.integer()))
            }
            other => other,
        }
    }

    /// The type of any array of numbers.
    pub(crate) fn view_type(&self) -> Option<ViewType> {
        match self {
            Self::Array(array) => Some(array.of.into()),
            Self::View(view) => Some(view.of),
            _ => None,
        }
    }

    /// Those of any array, of numbers or of records.
    pub(crate) fn dimensions(&self) -> Option<usize> {
        match self {
            Self::Records(records, _) => Some(records.dimensions.into()).filter(|&it| it > 0),
            other => other.view_type().map(|it| it.dimensions.into()),
        }
    }

    /// Whether it needs no instruction, and so means the same in every function.
    pub(crate) fn is_constant(&self) -> bool {
        match self {
            Self::Constant(_) | Self::CompileTime(_) | Self::Poison => true,
            Self::Sequence(Brackets::Tuple | Brackets::Named(_) | Brackets::Vector, items)
            | Self::Object(Object::Member(_), items) => items.iter().all(Self::is_constant),
            Self::Complex(parts) => parts.iter().all(Self::is_constant),
            Self::Text(_, parts) => parts.is_empty(),
            _ => false,
        }
    }

    /// How many values it holds, with itself.
    pub(crate) fn size(&self) -> usize {
        1 + match self {
            Self::Sequence(_, items) | Self::Records(_, items) | Self::Object(_, items) => {
                items.iter().map(Self::size).sum()
            }
            Self::Text(pieces, _) => pieces.len(),
            Self::Maybe(_, value) => value.size(),
            _ => 0,
        }
    }

    /// The items of a tuple, or else the value on its own. Shapes and indices are written so.
    pub(crate) fn items(&self) -> &[Self] {
        match self {
            Self::Sequence(_, items) => items,
            other => std::slice::from_ref(other),
        }
    }

    /// The `def` or `lambda` that it is.
    pub(crate) fn function(&self) -> Option<ScopeId> {
        match *self {
            Self::CompileTime(CompileTimeValue::Function(scope))
            | Self::Object(Object::Closure(scope), _) => Some(scope),
            _ => None,
        }
    }

    /// The same with each value that it holds changed, or `None` if it is not one that holds others.
    pub(crate) fn map_items(&self, mut change: impl FnMut(&Self) -> Self) -> Option<Self> {
        Some(match self {
            Self::Sequence(brackets, items) => {
                Self::Sequence(*brackets, items.iter().map(change).collect())
            }
            Self::Object(object, items) => {
                Self::Object(*object, items.iter().map(change).collect())
            }
            Self::Maybe(flag, value) => Self::Maybe(*flag, Rc::new(change(value))),
            _ => return None,
        })
    }

    pub(crate) fn source_type(&self) -> SourceType {
        match self {
            Self::Constant(_) | Self::Scalar(..) | Self::Complex(_) => self
                .scalar_type()
                .map_or(SourceType::Poison, SourceType::Scalar),
            Self::Array(array) => SourceType::Array(array.of),
            Self::View(view) => SourceType::View(view.of),
            Self::Records(records, fields) => SourceType::Records(
                records.clone(),
                fields.iter().map(Self::source_type).collect(),
            ),
            Self::Sequence(brackets, items) => {
                SourceType::Sequence(*brackets, items.iter().map(Self::source_type).collect())
            }
            Self::Object(object, items) => {
                SourceType::Object(*object, items.iter().map(Self::source_type).collect())
            }
            Self::Text(pieces, _) => SourceType::Text(pieces.clone()),
            Self::CompileTime(marker) => SourceType::CompileTime(marker.clone()),
            Self::Absent => SourceType::Absent,
            Self::Maybe(_, value) => SourceType::Maybe(Rc::new(value.source_type())),
            Self::Never => SourceType::Never,
            Self::Poison => SourceType::Poison,
        }
    }
}
