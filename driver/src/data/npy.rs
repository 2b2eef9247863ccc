//! NumPy's `.npy` files, through `npyz`.

use std::io;

use npyz::half::f16;
use npyz::{
    AutoSerialize, DType, Deserialize, NpyFile, Order, TypeChar, WriteOptions, WriterBuilder,
};
use tgc_assembler::limits::ARRAY_DIMENSIONS;
use tgc_assembler::{Element, Number};
use tgc_simulator::Array;

use super::{Data, Origin, Values, too_many_dimensions};
use crate::Refusal;
use crate::failure::quoted;

pub(super) fn read(bytes: &[u8], origin: &Origin) -> Result<Data, Refusal> {
    check_header(bytes)?;
    let file = NpyFile::new(bytes).map_err(|_| damaged())?;
    let shape = file.shape().to_vec();
    if shape.len() > ARRAY_DIMENSIONS {
        return Err(too_many_dimensions());
    }
    let array = read_array(file)?;
    Ok(Data {
        origin: origin.clone(),
        shape,
        element: array.element(),
        values: Values::Stored(array),
    })
}

/// `npyz` trusts a header's length, its nesting and the product of its sizes.
fn check_header(bytes: &[u8]) -> Result<(), Refusal> {
    let (length, rest) = match bytes.strip_prefix(b"\x93NUMPY") {
        None => {
            return Err(
                Refusal::new("this is not a `.npy` file").help("write it with `numpy.save`")
            );
        }
        Some(&[1, _, a, b, ref rest @ ..]) => (u32::from_le_bytes([a, b, 0, 0]), rest),
        Some(&[_, _, a, b, c, d, ref rest @ ..]) => (u32::from_le_bytes([a, b, c, d]), rest),
        Some(_) => return Err(damaged()),
    };
    let header = String::from_utf8_lossy(rest.get(..length as usize).ok_or_else(damaged)?);
    if header.trim_end().len() > 1000 || header.matches(['(', '[', '{']).count() > 2 {
        return Err(Refusal::new(
            "the file holds records, not a plain array of numbers",
        ));
    }
    let mut numbers = header
        .split(|next: char| !next.is_ascii_digit())
        .filter(|digits| !digits.is_empty());
    let product = numbers.try_fold(1u64, |product, digits| {
        product.checked_mul(digits.parse::<u64>().ok()?.max(1))
    });
    product.map(|_| ()).ok_or_else(damaged)
}

fn damaged() -> Refusal {
    Refusal::new("the `.npy` header is damaged")
}

fn read_array(file: NpyFile<&[u8]>) -> Result<Array, Refusal> {
    let kind = match file.dtype() {
        DType::Plain(plain) => Some((plain.type_char(), plain.size_field())),
        _ => None,
    };
    match kind {
        Some((TypeChar::Bool, 1)) => read_as::<bool>(file, Element::Bool, integer),
        Some((TypeChar::Int, 1)) => read_as::<i8>(file, Element::Int8, integer),
        Some((TypeChar::Int, 2)) => read_as::<i16>(file, Element::Int16, integer),
        Some((TypeChar::Int, 4)) => read_as::<i32>(file, Element::Int32, integer),
        Some((TypeChar::Int, 8)) => read_as::<i64>(file, Element::Int64, integer),
        Some((TypeChar::Uint, 1)) => read_as::<u8>(file, Element::Uint8, integer),
        Some((TypeChar::Uint, 2)) => read_as::<u16>(file, Element::Uint16, integer),
        Some((TypeChar::Uint, 4)) => read_as::<u32>(file, Element::Uint32, integer),
        Some((TypeChar::Uint, 8)) => read_as::<u64>(file, Element::Int64, integer),
        Some((TypeChar::Float, 2)) => read_as::<f16>(file, Element::Float32, float),
        Some((TypeChar::Float, 4)) => read_as::<f32>(file, Element::Float32, float),
        Some((TypeChar::Float, 8)) => read_as::<f64>(file, Element::Float64, float),
        _ => {
            let dtype = quoted(file.dtype().descr().trim_matches('\''));
            Err(Refusal::new(format!(
                "its elements have the type {dtype}, which kernels cannot use"
            ))
            .help("convert the array with `astype` to bools, integers or floats"))
        }
    }
}

fn integer(value: impl TryInto<i64>) -> Option<Number> {
    value.try_into().ok().map(Number::Int64)
}

fn float(value: impl Into<f64>) -> Option<Number> {
    Some(Number::Float64(value.into()))
}

fn read_as<T: Deserialize + Copy>(
    file: NpyFile<&[u8]>,
    element: Element,
    to_number: fn(T) -> Option<Number>,
) -> Result<Array, Refusal> {
    // Missing dimensions count as 1, so that one formula serves for every shape.
    let [planes, rows, columns] =
        [0, 1, 2].map(|axis| file.shape().get(axis).map_or(1, |&size| size as usize));
    let (size, order) = (file.len(), file.order());
    let values: Vec<T> = file.into_vec().map_err(|error| match error.kind() {
        io::ErrorKind::UnexpectedEof => {
            Refusal::new(format!("the file ends before all of its {size} values"))
        }
        _ => Refusal::new(format!("the file is damaged: {error}")),
    })?;
    let position = |index: usize| match order {
        Order::C => index,
        Order::Fortran => {
            index / (rows * columns) + planes * (index / columns % rows + rows * (index % columns))
        }
    };
    let numbers = (0..values.len()).map_while(|index| to_number(values[position(index)]));
    Array::from_numbers(element, vec![values.len() as u32], numbers)
        .ok_or_else(|| Refusal::new("a value is too large for int64"))
}

pub(super) fn write(array: &Array) -> Vec<u8> {
    let written = match array.element() {
        Element::Bool => write_as(array, |number| number.as_i64() != 0),
        Element::Int8 => write_as(array, |number| number.as_i64() as i8),
        Element::Uint8 => write_as(array, |number| number.as_i64() as u8),
        Element::Int16 => write_as(array, |number| number.as_i64() as i16),
        Element::Uint16 => write_as(array, |number| number.as_i64() as u16),
        Element::Int32 => write_as(array, |number| number.as_i64() as i32),
        Element::Uint32 => write_as(array, |number| number.as_i64() as u32),
        Element::Int64 => write_as(array, Number::as_i64),
        Element::Float32 => write_as(array, |number| number.as_f64() as f32),
        Element::Float64 => write_as(array, Number::as_f64),
    };
    written.expect("writing to memory cannot fail")
}

fn write_as<T: AutoSerialize>(array: &Array, convert: fn(Number) -> T) -> io::Result<Vec<u8>> {
    let shape: Vec<u64> = array.shape().iter().copied().map(u64::from).collect();
    let mut bytes = Vec::new();
    let mut writer = WriteOptions::new()
        .default_dtype()
        .shape(&shape)
        .writer(&mut bytes)
        .begin_nd()?;
    writer.extend(array.numbers().map(convert))?;
    writer.finish()?;
    Ok(bytes)
}
