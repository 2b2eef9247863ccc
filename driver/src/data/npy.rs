//! NumPy's `.npy` files: a magic string, a Python dictionary that describes the array, and then the
//! bytes of its elements.

use tgc_assembler::{Element, Number};
use tgc_simulator::Array;

use super::cursor::Cursor;
use super::{Data, Origin, Values, expression, too_many_dimensions};
use crate::Refusal;
use crate::failure::quoted;

const MAGIC: &[u8] = b"\x93NUMPY";

/// NumPy's letter for each kind of number, its bytes, and the element that holds it. An element is
/// written as its first row.
const TYPES: [(char, usize, Element); 12] = [
    ('b', 1, Element::Bool),
    ('i', 1, Element::Int8),
    ('i', 2, Element::Int16),
    ('i', 4, Element::Int32),
    ('i', 8, Element::Int64),
    ('u', 1, Element::Uint8),
    ('u', 2, Element::Uint16),
    ('u', 4, Element::Uint32),
    ('u', 8, Element::Int64),
    ('f', 4, Element::Float32),
    ('f', 8, Element::Float64),
    ('f', 2, Element::Float32),
];

pub(super) fn read(bytes: &[u8], origin: &Origin) -> Result<Data, Refusal> {
    let (header, body) = split(bytes)?;
    let header = String::from_utf8_lossy(header);
    let (descr, is_fortran, shape) = fields(&header)?;
    let is_named = |(kind, width, _): &_| descr[1..] == format!("{kind}{width}");
    let Some((kind, width, element)) = TYPES.into_iter().find(is_named) else {
        let descr = quoted(descr);
        let message = format!("its elements have the type {descr}, which kernels cannot use");
        let help = "convert the array with `astype` to bools, integers or floats";
        return Err(Refusal::new(message).help(help));
    };
    let mut sizes = shape.iter().map(|&size| size.max(1));
    (sizes.try_fold(width as u64, u64::checked_mul)).ok_or_else(damaged)?;
    // Missing dimensions count as 1, so that one formula serves for every shape.
    let [planes, rows, columns] = [0, 1, 2].map(|axis| *shape.get(axis).unwrap_or(&1) as usize);
    let size = planes * rows * columns;
    let Some(body) = body.get(..size * width) else {
        let message = format!("the file ends before all of its {size} values");
        return Err(Refusal::new(message));
    };
    if let Some(byte) = body.iter().take_while(|_| kind == 'b').find(|&&it| it > 1) {
        let message = format!("the file is damaged: invalid value for bool: {byte}");
        return Err(Refusal::new(message));
    }
    let numbers = (0..size).map_while(|mut index| {
        if is_fortran {
            let (plane, row) = (index / (rows * columns), index / columns % rows);
            index = plane + planes * (row + rows * (index % columns));
        }
        number(
            kind,
            &body[index * width..][..width],
            descr.starts_with('>'),
        )
    });
    let array = Array::from_numbers(element, vec![size as u32], numbers)
        .ok_or_else(|| Refusal::new("a value is too large for int64"))?;
    Ok(Data {
        origin: origin.clone(),
        shape,
        element,
        values: Values::Stored(array),
    })
}

/// The header and the body. After version 1, the header's length takes four bytes.
fn split(bytes: &[u8]) -> Result<(&[u8], &[u8]), Refusal> {
    let foreign = || Refusal::new("this is not a `.npy` file").help("write it with `numpy.save`");
    let (length, rest) = match *bytes.strip_prefix(MAGIC).ok_or_else(foreign)? {
        [1, 0, a, b, ref rest @ ..] => (u32::from_le_bytes([a, b, 0, 0]), rest),
        [2 | 3, 0, a, b, c, d, ref rest @ ..] => (u32::from_le_bytes([a, b, c, d]), rest),
        _ => return Err(damaged()),
    };
    rest.split_at_checked(length as usize).ok_or_else(damaged)
}

/// The type, such as `<i4`; whether the first index varies fastest; and the shape.
fn fields(header: &str) -> Result<(&str, bool, Vec<u64>), Refusal> {
    if header.matches(['(', '[', '{']).count() > 2 {
        let message = "the file holds records, not a plain array of numbers";
        return Err(Refusal::new(message));
    }
    let (mut descr, mut order, mut shape) = ("", "", None);
    let mut cursor = Cursor::new(header);
    let read = cursor.expect("{").and_then(|()| {
        cursor.items("}", |cursor| {
            let key = cursor.word("a key")?;
            cursor.expect(":")?;
            match key {
                "shape" => shape = Some(expression::shape(cursor)?),
                "descr" => descr = cursor.word("a type")?,
                "fortran_order" => order = cursor.word("a bool")?,
                _ => _ = cursor.word("a value")?,
            }
            Ok(())
        })
    });
    match (read.and(cursor.expect_end()), order, shape) {
        (Ok(()), "True" | "False", Some(shape)) if descr.starts_with(['<', '>', '|']) => {
            Ok((descr, order == "True", shape))
        }
        (Err(refusal), ..) if refusal == too_many_dimensions() => Err(refusal),
        _ => Err(damaged()),
    }
}

fn damaged() -> Refusal {
    Refusal::new("the `.npy` header is damaged")
}

/// `None` if it is too large for `int64`.
fn number(kind: char, bytes: &[u8], is_big_endian: bool) -> Option<Number> {
    let append = |bits: u64, &byte: &u8| bits << 8 | u64::from(byte);
    let bits = match is_big_endian {
        true => bytes.iter().fold(0, append),
        false => bytes.iter().rfold(0, append),
    };
    let unused = 64 - 8 * bytes.len();
    Some(match (kind, bytes.len()) {
        ('f', 2) => Number::Float64(tgc_assembler::float16_value(bits as u16).into()),
        ('f', 4) => Number::Float64(f32::from_bits(bits as u32).into()),
        ('f', _) => Number::Float64(f64::from_bits(bits)),
        ('i', _) => Number::Int64((bits << unused).cast_signed() >> unused),
        _ => Number::Int64(bits.try_into().ok()?),
    })
}

pub(super) fn write(array: &Array) -> Vec<u8> {
    let row = TYPES.into_iter().find(|row| row.2 == array.element());
    let (kind, width, _) = row.expect("each element has a row");
    let order = if width == 1 { '|' } else { '<' };
    let sizes: String = array.shape().iter().map(|it| format!("{it}, ")).collect();
    let header = format!(
        "{{'descr': '{order}{kind}{width}', 'fortran_order': False, 'shape': ({sizes}), }}"
    );
    // Blanks and a newline bring the body to a multiple of 64 bytes.
    let before = MAGIC.len() + 4;
    let length = (before + header.len() + 1).next_multiple_of(64) - before;
    let mut bytes = [MAGIC, &[1, 0], &(length as u16).to_le_bytes()].concat();
    bytes.extend(format!("{header:0$}\n", length - 1).bytes());
    for number in array.numbers() {
        bytes.extend(&number.bits().to_le_bytes()[..width]);
    }
    bytes
}
