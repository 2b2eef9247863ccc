//! Python's operators on two numbers. Integers have 64 bits here, and never wrap.

use std::cmp::Ordering;

use super::Scalar;
use crate::Mistake;

pub(super) fn compare(operator: &str, left: Scalar, right: Scalar) -> bool {
    let order = match (left.integer(), right.integer()) {
        (Some(left), Some(right)) => Some(left.cmp(&right)),
        _ => {
            let typed = float_type(left, right);
            (typed(left.float()).float()).partial_cmp(&typed(right.float()).float())
        }
    };
    match order {
        Some(Ordering::Less) => matches!(operator, "<" | "<=" | "!="),
        Some(Ordering::Equal) => matches!(operator, "<=" | "==" | ">="),
        Some(Ordering::Greater) => matches!(operator, ">" | ">=" | "!="),
        None => operator == "!=",
    }
}

pub(super) fn apply(operator: &str, left: Scalar, right: Scalar) -> Result<Scalar, Mistake> {
    if matches!(operator, "/" | "//" | "%") && !right.is_true() {
        return Err(Mistake("division by zero".to_owned()));
    }
    if let (Some(left), Some(right)) = (left.integer(), right.integer())
        && operator != "/"
        && (operator != "**" || right >= 0)
    {
        let result = on_integers(operator, left.into(), right.into());
        return (result.and_then(|result| result.try_into().ok()))
            .map(Scalar::Integer)
            .ok_or_else(|| {
                Mistake(format!(
                    "the result of `{operator}` does not fit in 64 bits"
                ))
            });
    }
    let typed = float_type(left, right);
    let (left, right) = (typed(left.float()).float(), typed(right.float()).float());
    Ok(typed(match operator {
        "+" => left + right,
        "-" => left - right,
        "*" => left * right,
        "/" => left / right,
        "//" => (left / right).floor(),
        "%" => left - (left / right).floor() * right,
        "**" => left.powf(right),
        _ => return Err(Mistake(format!("`{operator}` needs integers"))),
    }))
}

fn on_integers(operator: &str, left: i128, right: i128) -> Option<i128> {
    let remainder = || (left % right + right) % right;
    let small = u32::try_from(right).ok();
    Some(match operator {
        "+" => left + right,
        "-" => left - right,
        "*" => left * right,
        "//" => (left - remainder()) / right,
        "%" => remainder(),
        "**" => left.checked_pow(small?)?,
        "<<" => left << small?.min(64),
        ">>" => left >> small?.min(64),
        "&" => left & right,
        "|" => left | right,
        _ => left ^ right,
    })
}

/// Makes a float of the type in which two numbers meet.
fn float_type(left: Scalar, right: Scalar) -> fn(f64) -> Scalar {
    match (left, right) {
        (Scalar::Float64(_), _) | (_, Scalar::Float64(_)) => Scalar::Float64,
        (Scalar::Float32(_), _) | (_, Scalar::Float32(_)) => |value| Scalar::Float32(value as f32),
        _ => Scalar::Literal,
    }
}
