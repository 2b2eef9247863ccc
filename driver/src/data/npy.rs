//! NumPy's `.npy` files: a magic string, a Python dictionary that describes the array, and then the
//! bytes of its elements.

use tgc_assembler::{DebugType, Dtype, Layout, Scalar};
use tgc_diagnostics::Code;
use tgc_simulator::Array;

use super::cursor::Cursor;
use super::{Data, Origin, Values, expression, too_many_dimensions};
use crate::Refusal;
use crate::failure::quoted;

const MAGIC: &[u8] = b"\x93NUMPY";

/// NumPy's code for a type, such as `i4`: its kind of number, and its bytes.
fn code(dtype: Dtype) -> String {
    format!("{}{}", &dtype.name()[..1], dtype.bytes())
}

pub(super) fn read(bytes: &[u8], origin: &Origin) -> Result<Data, Refusal> {
    let (header, body) = split(bytes)?;
    let header = String::from_utf8_lossy(header);
    let (descr, is_fortran, shape) = fields(&header)?;
    let Some(dtype) = Dtype::ALL.into_iter().find(|&it| code(it) == descr[1..]) else {
        let descr = quoted(descr);
        let message = format!("its elements have the type {descr}, which kernels cannot use");
        let help = "convert the array with `astype` to bools, integers, floats or complex numbers";
        return Err(Refusal::new(message).help(help));
    };
    let width = dtype.bytes() as usize;
    let mut sizes = shape.iter().map(|&size| size.max(1));
    (sizes.try_fold(width as u64, u64::checked_mul)).ok_or_else(damaged)?;
    let size = shape.iter().product::<u64>() as usize;
    let Some(body) = body.get(..size * width) else {
        let message = format!("the file ends before all of its {size} values");
        return Err(Refusal::new(message));
    };
    if let Some(byte) = body
        .iter()
        .take_while(|_| dtype == Dtype::Bool)
        .find(|&&it| it > 1)
    {
        let message = format!("the file is damaged: invalid value for bool: {byte}");
        return Err(Refusal::new(message));
    }
    let numbers = body
        .chunks(width)
        .map(|bytes| number(dtype, bytes, descr.starts_with('>')));
    let sizes: Option<Vec<u32>> = shape.iter().map(|&size| size.try_into().ok()).collect();
    let layout = if is_fortran {
        Layout::Fortran
    } else {
        Layout::C
    };
    let of = DebugType::contiguous(dtype, shape.len() as u8, layout);
    let array =
        (sizes.and_then(|sizes| Array::of_source(of, &sizes, numbers))).ok_or_else(|| {
            Refusal::new("the array is more than the machine can hold").code(Code::Limit)
        })?;
    Ok(Data {
        origin: origin.clone(),
        shape,
        dtype,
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

fn number(dtype: Dtype, bytes: &[u8], is_big_endian: bool) -> Scalar {
    let append = |bits: u64, &byte: &u8| bits << 8 | u64::from(byte);
    let mut stored = [0; 2];
    for (bits, part) in stored
        .iter_mut()
        .zip(bytes.chunks(dtype.real().bytes() as usize))
    {
        *bits = match is_big_endian {
            true => part.iter().fold(0, append),
            false => part.iter().rfold(0, append),
        };
    }
    Scalar::from_stored(dtype, stored)
}

pub(super) fn write(array: &Array) -> Vec<u8> {
    let tgc_assembler::Placement { dtype, shape, .. } = array.placement();
    let (code, width) = (code(dtype), dtype.real().bytes() as usize);
    let order = if width == 1 { '|' } else { '<' };
    let sizes: String = shape.iter().map(|it| format!("{it}, ")).collect();
    let header =
        format!("{{'descr': '{order}{code}', 'fortran_order': False, 'shape': ({sizes}), }}");
    // Blanks and a newline bring the body to a multiple of 64 bytes.
    let before = MAGIC.len() + 4;
    let length = (before + header.len() + 1).next_multiple_of(64) - before;
    let mut bytes = [MAGIC, &[1, 0], &(length as u16).to_le_bytes()].concat();
    bytes.extend(format!("{header:0$}\n", length - 1).bytes());
    for number in array.scalars().flat_map(Scalar::stored) {
        bytes.extend(&number.bits().to_le_bytes()[..width]);
    }
    bytes
}
