//! Writes `.npy` files, little-endian and in C order.

use std::fmt::Display;

use tgc_assembler::{Dtype, Placement, Scalar};
use tgc_simulator::Array;

use super::{MAGIC, code};
use crate::data::Field;

/// Blanks and a newline bring the body to a multiple of this many bytes.
const ALIGNMENT: usize = 64;

pub(in crate::data) fn write(array: &Array) -> Vec<u8> {
    let Placement { dtype, shape, .. } = array.placement();
    let mut bytes = start(&descr(dtype), &shape);
    array
        .scalars()
        .for_each(|number| append(&mut bytes, number));
    bytes
}

/// `arrays` has one for each of `fields`, which came from records of `width` bytes. Their gaps are kept.
pub(in crate::data) fn write_records(
    arrays: &[&Array],
    fields: &[Field],
    width: usize,
    shape: &[u64],
) -> Vec<u8> {
    let (mut entries, mut columns) = (Vec::new(), Vec::new());
    let pad = |gap: usize| (gap > 0).then(|| format!("('', '|V{gap}')"));
    let mut end = 0;
    for (field, array) in fields.iter().zip(arrays) {
        let (gap, inner) = (field.bytes.start - end, &field.data.shape[shape.len()..]);
        let quote = if field.name.contains('\'') { '"' } else { '\'' };
        let sizes = match inner {
            [] => String::new(),
            _ => format!(", {}", tuple(inner)),
        };
        let descr = descr(array.placement().dtype);
        entries.extend(pad(gap));
        entries.push(format!("({quote}{}{quote}, {descr}{sizes})", field.name));
        columns.push((gap, inner.iter().product::<u64>() as usize, array.scalars()));
        end = field.bytes.end;
    }
    entries.extend(pad(width - end));
    let mut bytes = start(&format!("[{}]", entries.join(", ")), shape);
    for _ in 0..shape.iter().product::<u64>() {
        for (gap, count, numbers) in &mut columns {
            bytes.resize(bytes.len() + *gap, 0);
            numbers
                .take(*count)
                .for_each(|number| append(&mut bytes, number));
        }
        bytes.resize(bytes.len() + width - end, 0);
    }
    bytes
}

fn descr(dtype: Dtype) -> String {
    let order = if dtype.bytes() == 1 { '|' } else { '<' };
    format!("'{order}{}'", code(dtype))
}

fn tuple(sizes: &[impl Display]) -> String {
    let sizes: String = sizes.iter().map(|it| format!("{it}, ")).collect();
    format!("({sizes})")
}

/// All that comes before the body, in version 1 if that can hold it.
fn start(descr: &str, shape: &[impl Display]) -> Vec<u8> {
    let header = format!(
        "{{'descr': {descr}, 'fortran_order': False, 'shape': {}, }}",
        tuple(shape)
    );
    let is_simple = header.is_ascii() && header.len() < usize::from(u16::MAX) - ALIGNMENT;
    let (version, digits) = if is_simple { (1, 2) } else { (3, 4) };
    let before = MAGIC.len() + 2 + digits;
    let total = (before + header.len() + 1).next_multiple_of(ALIGNMENT);
    let length = (total - before).to_le_bytes();
    let mut bytes = [MAGIC, &[version, 0], &length[..digits], header.as_bytes()].concat();
    bytes.resize(total - 1, b' ');
    bytes.push(b'\n');
    bytes
}

fn append(bytes: &mut Vec<u8>, number: Scalar) {
    let width = number.dtype.real().bytes() as usize;
    for part in number.stored() {
        bytes.extend(&part.bits().to_le_bytes()[..width]);
    }
}
