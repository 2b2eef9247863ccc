//! The value of an `--arg`: a number, a list, or one of NumPy's ways to make an array.
//!
//! ```text
//! value = number | list | call [".reshape(" sizes ")"]
//! call  = zeros(shape) | ones(shape) | full(shape, n) | arange([n,] n [, n]) | array(list)
//! ```
//! Each call may end with an element type. A whole number may be a product of powers: `3*2**20`.

use tgc_assembler::{Dtype, Element, Number, Scalar, ViewType};
use tgc_diagnostics::{Code, naming};

use super::cursor::Cursor;
use super::{Cells, Data, Origin, Values, list, number, too_many_dimensions};
use crate::Refusal;
use crate::failure::quoted;

const FUNCTIONS: [&str; 5] = ["zeros", "ones", "full", "arange", "array"];
const FORMS: &str =
    "give a number, a list such as `[1,2,3]`, `zeros(8)`, `ones((4,4))`, `arange(8)` or `@FILE`";

pub(super) fn parse(text: &str, origin: &Origin) -> Result<Data, Refusal> {
    let mut cursor = Cursor::new(text);
    let mut ahead = cursor.clone();
    let data = match ahead.word("a value") {
        _ if cursor.is_at("[") => list::read(&mut cursor, origin)?,
        Ok(name) if ahead.eat("(") => {
            cursor = ahead;
            call(without_module(name), &mut cursor, origin)?
        }
        Ok(_) if ahead.is_at("*") => {
            let mut cells = Cells::default();
            cells.push(&product(&mut cursor)?.to_string(), 1)?;
            cells.into_data(origin.clone(), Vec::new())
        }
        _ => list::read(&mut cursor, origin).map_err(|refusal| refusal.help(FORMS))?,
    };
    cursor.expect_end().map_err(|refusal| refusal.help(FORMS))?;
    Ok(data)
}

fn without_module(name: &str) -> &str {
    name.strip_prefix("np.").unwrap_or(name)
}

/// Reads on from just after the opening parenthesis.
fn call(name: &str, cursor: &mut Cursor<'_>, origin: &Origin) -> Result<Data, Refusal> {
    let repeated = |shape, number: Scalar| Data {
        origin: origin.clone(),
        shape,
        dtype: number.dtype,
        values: Values::Repeated(number),
    };
    let mut data = match name {
        "zeros" => repeated(shape(cursor)?, Number::Float64(0.0).into()),
        "ones" => repeated(shape(cursor)?, Number::Float64(1.0).into()),
        "full" => {
            let shape = shape(cursor)?;
            cursor.expect(",")?;
            repeated(shape, filling(cursor)?)
        }
        "arange" => arange(cursor, origin)?,
        "array" => list::read(cursor, origin)?,
        _ => {
            let refusal = Refusal::new(format!("there is no function {}", quoted(name)));
            return Err(refusal.help(FORMS).suggest(name, FUNCTIONS));
        }
    };
    if cursor.eat(",") && !cursor.is_at(")") {
        data.dtype = dtype(cursor)?;
    }
    cursor.expect(")")?;
    if cursor.eat(".reshape") {
        reshape(&mut data, shape(cursor)?)?;
    }
    Ok(data)
}

fn filling(cursor: &mut Cursor<'_>) -> Result<Scalar, Refusal> {
    let mut ahead = cursor.clone();
    let number = number::parse_scalar(ahead.word("a number")?)?;
    if !number.dtype.is_complex() {
        return product(cursor).map(Scalar::from);
    }
    *cursor = ahead;
    Ok(number)
}

fn arange(cursor: &mut Cursor<'_>, origin: &Origin) -> Result<Data, Refusal> {
    let mut bounds = vec![product(cursor)?];
    while bounds.len() < 3 {
        let mut ahead = cursor.clone();
        let Some(Ok(bound)) = ahead.eat(",").then(|| product(&mut ahead)) else {
            break;
        };
        bounds.push(bound);
        *cursor = ahead;
    }
    let is_float = bounds.iter().any(|bound| bound.element().is_float());
    let element = if is_float {
        Element::Float64
    } else {
        Element::Int64
    };
    if bounds.len() == 1 {
        bounds.insert(0, Number::Int64(0));
    }
    bounds.resize(3, Number::Int64(1));
    let [start, stop, step] = [0, 1, 2].map(|index| bounds[index].cast(element));
    let distance = match is_float {
        true => stop.as_f64() - start.as_f64(),
        false => (i128::from(stop.as_i64()) - i128::from(start.as_i64())) as f64,
    };
    let length = (distance / step.as_f64()).ceil();
    if !length.is_finite() {
        return Err(Refusal::new(
            "`arange` needs finite bounds and a step that is not 0",
        ));
    }
    Ok(Data {
        origin: origin.clone(),
        shape: vec![length as u64],
        dtype: element.into(),
        values: Values::Stepped { start, step },
    })
}

fn reshape(data: &mut Data, shape: Vec<u64>) -> Result<(), Refusal> {
    let size = data.size();
    data.shape = shape;
    if data.size() != size {
        return Err(Refusal::new(format!(
            "{size} values cannot take the shape {}",
            naming::shape(&data.shape)
        )));
    }
    Ok(())
}

/// `8`, `(4, 4)`, or `((4, 4))` as after `reshape`.
pub(super) fn shape(cursor: &mut Cursor<'_>) -> Result<Vec<u64>, Refusal> {
    let Some(close) = [("(", ")"), ("[", "]")]
        .into_iter()
        .find_map(|(open, close)| cursor.eat(open).then_some(close))
    else {
        return Ok(vec![size(cursor)?]);
    };
    let doubled = cursor.eat("(");
    let mut sizes = Vec::new();
    cursor.items(close, |cursor| size(cursor).map(|size| sizes.push(size)))?;
    if doubled {
        cursor.expect(")")?;
    }
    if sizes.len() > ViewType::DIMENSIONS {
        return Err(too_many_dimensions());
    }
    Ok(sizes)
}

fn size(cursor: &mut Cursor<'_>) -> Result<u64, Refusal> {
    match product(cursor)? {
        size if size.as_f64() >= 0.0 && size.as_f64().fract() == 0.0 => Ok(size.as_i64() as u64),
        other => Err(Refusal::new(format!(
            "a size is a whole number from 0 up, not {other}"
        ))),
    }
}

fn dtype(cursor: &mut Cursor<'_>) -> Result<Dtype, Refusal> {
    if cursor.eat("dtype") {
        cursor.expect("=")?;
    }
    match without_module(cursor.word("an element type")?) {
        "int" => Ok(Dtype::Int64),
        "float" => Ok(Dtype::Float64),
        "complex" => Ok(Dtype::Complex128),
        name => Dtype::from_name(name).ok_or_else(|| {
            let refusal = Refusal::new(format!(
                "{} is not an element type such as `int32`",
                quoted(name)
            ));
            if number::starts_like_a_number(name) {
                return refusal.help("a shape has parentheses of its own: `zeros((4,4))`");
            }
            refusal.suggest(name, Dtype::ALL.map(Dtype::name))
        }),
    }
}

fn product(cursor: &mut Cursor<'_>) -> Result<Number, Refusal> {
    let mut total = power(cursor)?;
    while cursor.eat("*") {
        total = whole(total, power(cursor)?, i64::checked_mul)?;
    }
    Ok(total)
}

fn power(cursor: &mut Cursor<'_>) -> Result<Number, Refusal> {
    let operand = |cursor: &mut Cursor<'_>| Ok(number::parse(cursor.word("a number")?)?.1);
    let base = operand(cursor)?;
    if !cursor.eat("**") {
        return Ok(base);
    }
    // As in Python, `-2**2` is -4.
    whole(base, operand(cursor)?, |base, exponent| {
        let magnitude = base.checked_abs()?.checked_pow(exponent.try_into().ok()?)?;
        Some(if base < 0 { -magnitude } else { magnitude })
    })
}

fn whole(
    left: Number,
    right: Number,
    operation: fn(i64, i64) -> Option<i64>,
) -> Result<Number, Refusal> {
    let (Number::Int64(left), Number::Int64(right @ 0..)) = (left, right) else {
        return Err(Refusal::new(
            "`*` and `**` take whole numbers here, and no negative one on the right",
        ));
    };
    let too_large = || Refusal::new("the number is too large for int64").code(Code::Limit);
    operation(left, right)
        .map(Number::Int64)
        .ok_or_else(too_large)
}
