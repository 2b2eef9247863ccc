//! NumPy's `.npy` files: a magic string, a Python dictionary that describes the array, and then the
//! bytes of its elements.

mod header;
mod write;

use tgc_assembler::{DebugType, Dtype, Layout, Placement, Scalar, Space, ViewType};
use tgc_diagnostics::Code;
use tgc_simulator::Array;

use super::{Data, Field, Origin, Values, too_many_dimensions};
use crate::Refusal;
use crate::failure::quoted;
use header::{Entry, Header, damaged, header, split};
pub(super) use write::{write, write_records};

const MOST_FIELDS: usize = 256;
const MAGIC: &[u8] = b"\x93NUMPY";

/// NumPy's code for a type, such as `i4`: its kind of number, and its bytes.
fn code(dtype: Dtype) -> String {
    format!("{}{}", &dtype.name()[..1], dtype.bytes())
}

pub(super) fn read(bytes: &[u8], origin: &Origin) -> Result<Data, Refusal> {
    let (text, body) = split(bytes)?;
    let header = header(&text)?;
    let widths = header.entries.iter().map(|it| it.bytes(header.has_records));
    let widths = widths.collect::<Result<Vec<u64>, _>>()?;
    let width = (widths.iter().copied().try_fold(0, u64::checked_add)).ok_or_else(damaged)?;
    let mut sizes = header.shape.iter().map(|&size| size.max(1));
    (sizes.try_fold(width.max(1), u64::checked_mul)).ok_or_else(damaged)?;
    let size = header.shape.iter().product::<u64>() as usize;
    let Some(body) = body.get(..size * width as usize) else {
        let noun = if header.has_records {
            "records"
        } else {
            "values"
        };
        return Err(Refusal::new(format!(
            "the file ends before all of its {size} {noun}"
        )));
    };
    if header.has_records {
        return read_records(&header, &widths, body, origin);
    }
    let layout = if header.is_fortran {
        Layout::Fortran
    } else {
        Layout::C
    };
    let numbers = body.chunks(width as usize);
    read_numbers(
        &header.entries[0],
        (header.shape.clone(), layout),
        numbers,
        origin,
    )
}

/// `numbers` has the bytes of each, in the order of the layout.
fn read_numbers<'a>(
    entry: &Entry<'_>,
    (shape, layout): (Vec<u64>, Layout),
    numbers: impl Iterator<Item = &'a [u8]> + Clone,
    origin: &Origin,
) -> Result<Data, Refusal> {
    let dtype = entry.dtype()?;
    let mut bools = numbers.clone().take_while(|_| dtype == Dtype::Bool);
    if let Some([byte]) = bools.find(|it| it[0] > 1) {
        let message = format!("the file is damaged: invalid value for bool: {byte}");
        return Err(Refusal::new(message));
    }
    let numbers = numbers.map(|bytes| number(dtype, bytes, entry.code.starts_with('>')));
    let of = DebugType::contiguous(dtype, shape.len() as u8, layout);
    let array = Array::of_source(of, &machine_shape(&shape)?, numbers).ok_or_else(too_large)?;
    Ok(Data {
        origin: origin.clone(),
        shape,
        dtype,
        values: Values::Stored(array),
    })
}

/// Gathers each field into an array of its own, in C order. `widths` has the bytes of each entry.
fn read_records(
    header: &Header<'_>,
    widths: &[u64],
    body: &[u8],
    origin: &Origin,
) -> Result<Data, Refusal> {
    check_fields(header)?;
    let lay_out = if header.is_fortran {
        Placement::columns
    } else {
        Placement::rows
    };
    let order = lay_out(
        Dtype::Int32,
        Space::Global,
        0,
        &machine_shape(&header.shape)?,
    );
    let width = widths.iter().sum::<u64>() as usize;
    let (mut fields, mut end) = (Vec::<Field>::new(), 0);
    for (entry, &bytes) in header.entries.iter().zip(widths) {
        let start = end;
        end += bytes as usize;
        if entry.name.is_empty() {
            continue;
        }
        let each = entry.dtype()?.bytes() as usize;
        let records = (0..order.size()).map(|flat| order.address_at(flat) as usize * width);
        let numbers = records.flat_map(|record| body[record + start..record + end].chunks(each));
        let shape = [&header.shape[..], &entry.shape].concat();
        fields.push(Field {
            name: entry.name.to_owned(),
            bytes: start..end,
            data: read_numbers(entry, (shape, Layout::C), numbers, origin)?,
        });
    }
    Ok(Data {
        origin: origin.clone(),
        shape: header.shape.clone(),
        dtype: fields[0].data.dtype,
        values: Values::Records { fields, width },
    })
}

fn check_fields(header: &Header<'_>) -> Result<(), Refusal> {
    let fields: Vec<&Entry<'_>> = (header.entries.iter())
        .filter(|it| !it.name.is_empty())
        .collect();
    if !(1..=MOST_FIELDS).contains(&fields.len()) {
        let message = format!(
            "its records have {} fields, and must have from 1 to {MOST_FIELDS}",
            fields.len()
        );
        return Err(Refusal::new(message));
    }
    if header.shape.is_empty() {
        return Err(Refusal::new("it holds one record, not an array of them")
            .help("save `record.reshape(1)`"));
    }
    for (position, field) in fields.iter().enumerate() {
        let fault = if fields[..position].iter().any(|it| it.name == field.name) {
            "is there twice"
        } else if field
            .name
            .contains(|it: char| it == '\\' || it.is_control())
        {
            "has an escape in its name"
        } else if field.shape.contains(&0) {
            "has no elements"
        } else if header.shape.len() + field.shape.len() > ViewType::DIMENSIONS {
            return Err(
                too_many_dimensions().note("those of a field count with those of its records")
            );
        } else {
            continue;
        };
        return Err(Refusal::new(format!(
            "its field {} {fault}",
            quoted(field.name)
        )));
    }
    Ok(())
}

fn machine_shape(shape: &[u64]) -> Result<Vec<u32>, Refusal> {
    (shape.iter())
        .map(|&size| size.try_into().map_err(|_| too_large()))
        .collect()
}

fn too_large() -> Refusal {
    Refusal::new("the array is more than the machine can hold").code(Code::Limit)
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
