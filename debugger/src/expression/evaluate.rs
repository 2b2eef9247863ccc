//! From a tree to its value in one thread.

use super::operate::apply;
use super::{Array, Expression, Scalar, Scope, Value};
use crate::Mistake;

impl Expression {
    /// An element stays a place in memory, so that it can be watched as well as read.
    pub fn evaluate(&self, scope: &dyn Scope) -> Result<Value, Mistake> {
        let scalar = match self {
            Self::Constant(scalar) => *scalar,
            Self::Name(name) => return scope.name(name),
            Self::Attribute(base, name) => return attribute(base.evaluate(scope)?, name),
            Self::Index(array, index) => {
                return match (array.evaluate(scope), &**array) {
                    // Debug information has a tuple `t` as the variables `t[0]`, `t[1]` and so on.
                    (Err(mistake), Self::Name(name)) => (index.index(scope))
                        .and_then(|index| scope.name(&format!("{name}[{index}]")))
                        .map_err(|_| mistake),
                    (array, _) => item(array?, index.index(scope)?),
                };
            }
            Self::Slice(array, start, end) => {
                let array = indexable(array.evaluate(scope)?)?;
                let length = i64::from(array.shape[0]);
                let bound = |bound: &Option<Box<Self>>, default| {
                    let index = bound.as_ref().map_or(Ok(default), |it| it.index(scope))?;
                    Ok(from_either_end(index, length).clamp(0, length) as u32)
                };
                let slice = array.slice(bound(start, 0)?, bound(end, length)?);
                return Ok(Value::Array(slice));
            }
            Self::Call(name, arguments) => call(name, arguments, scope)?,
            Self::Not(inner) => Scalar::Bool(!inner.scalar(scope)?.is_true()),
            Self::And(left, right) | Self::Or(left, right) => match left.scalar(scope)? {
                left if left.is_true() == matches!(self, Self::Or(..)) => left,
                _ => right.scalar(scope)?,
            },
            Self::Binary(operator, left, right) => {
                apply(operator, &[left.scalar(scope)?, right.scalar(scope)?])?
            }
            Self::Compare(first, chain) => {
                let mut left = first.scalar(scope)?;
                for (operator, right) in chain {
                    let right = right.scalar(scope)?;
                    if !apply(operator, &[left, right])?.is_true() {
                        return Ok(Value::Scalar(Scalar::Bool(false)));
                    }
                    left = right;
                }
                Scalar::Bool(true)
            }
        };
        Ok(Value::Scalar(scalar))
    }

    pub fn scalar(&self, scope: &dyn Scope) -> Result<Scalar, Mistake> {
        let found = match self.evaluate(scope)? {
            Value::Scalar(scalar) => return Ok(scalar),
            Value::Array(element) if element.shape.is_empty() => return element.read(scope),
            Value::Array(array) => format!("`{}` is an array", array.name()),
            Value::Records(records) => format!("`{}` has fields", records.name),
            tuple => format!("{} is a tuple", tuple.show(scope)),
        };
        Err(Mistake(format!("{found}, and a number is needed here")))
    }

    fn index(&self, scope: &dyn Scope) -> Result<i64, Mistake> {
        let index = self.scalar(scope)?;
        (index.integer())
            .ok_or_else(|| Mistake(format!("an index must be an integer, not {index}")))
    }
}

fn from_either_end(index: i64, length: i64) -> i64 {
    if index < 0 { index + length } else { index }
}

fn indexable(value: Value) -> Result<Array, Mistake> {
    let found = match value {
        Value::Array(array) if !array.shape.is_empty() => return Ok(array),
        Value::Array(element) => format!("`{}`", element.name()),
        Value::Scalar(scalar) => scalar.to_string(),
        Value::Records(records) => {
            return Err(Mistake(format!("name a field of `{}` first", records.name)));
        }
        Value::Tuple(_) => return Err(Mistake("a tuple takes one index".to_owned())),
    };
    Err(Mistake(format!(
        "{found} is a number, so it takes no index"
    )))
}

fn item(value: Value, index: i64) -> Result<Value, Mistake> {
    let within =
        |length: i64| Some(from_either_end(index, length)).filter(|it| (0..length).contains(it));
    if let Value::Tuple(sizes) = &value {
        return within(sizes.len() as i64)
            .map(|index| Value::Scalar(Scalar::Integer(sizes[index as usize].into())))
            .ok_or_else(|| {
                Mistake(format!(
                    "index {index} is outside a tuple of {}",
                    sizes.len()
                ))
            });
    }
    if let Value::Records(records) = &value
        && let Some(&length) = records.shape.first()
    {
        let outside = || {
            Mistake(format!(
                "index {index} is outside `{}`, whose size there is {length}",
                records.name
            ))
        };
        let index = within(length.into()).ok_or_else(outside)?;
        return Ok(Value::Records(records.at(index as u32)));
    }
    let array = indexable(value)?;
    match within(array.shape[0].into()) {
        Some(index) => Ok(Value::Array(array.at(index as u32))),
        None => Err(Mistake(format!(
            "index {index} is outside `{}`, whose size there is {}",
            array.name(),
            array.shape[0]
        ))),
    }
}

fn attribute(value: Value, name: &str) -> Result<Value, Mistake> {
    match (value, name) {
        (Value::Array(array), "shape") => Ok(Value::Tuple(array.placement.shape)),
        (Value::Array(array), "real" | "imag") if array.dtype.is_complex() => {
            Ok(Value::Array(array.part(name == "imag")))
        }
        (Value::Scalar(number), "real" | "imag") => Ok(Value::Scalar(
            number.typed().parts()[usize::from(name == "imag")].into(),
        )),
        (Value::Records(records), _) => match records.fields.iter().find(|it| it.0 == name) {
            Some((_, array)) => Ok(Value::Array(array.clone())),
            None if name == "shape" => Ok(Value::Tuple(records.shape)),
            None => Err(Mistake(format!("`{}` has no field `{name}`", records.name))),
        },
        (Value::Array(array), "size") => Ok(Value::Scalar(Scalar::Integer(array.size() as i64))),
        _ => Err(Mistake(format!(
            "there is no `.{name}` here; arrays have `.shape` and `.size`, and positions `.x`, `.y` and `.z`"
        ))),
    }
}

fn call(name: &str, arguments: &[Expression], scope: &dyn Scope) -> Result<Scalar, Mistake> {
    match (name, arguments) {
        ("len", [array]) => Ok(Scalar::Integer(
            indexable(array.evaluate(scope)?)?.shape[0].into(),
        )),
        ("grid", [Expression::Constant(Scalar::Integer(1))]) => {
            Expression::parse("blockIdx.x * blockDim.x + threadIdx.x")?.scalar(scope)
        }
        ("grid", _) => Err(Mistake("only `grid(1)` can be called here".to_owned())),
        _ => {
            let operands = arguments.iter().map(|argument| argument.scalar(scope));
            apply(name, &operands.collect::<Result<Vec<_>, _>>()?)
        }
    }
}
