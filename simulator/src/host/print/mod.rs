//! What `print` writes: scalars as Python prints and formats them, and arrays as NumPy does.

mod cells;
mod digits;
mod layout;
mod scalar;

use tgc_assembler::{DebugType, Format, Placement, Scalar, SourcePiece};

pub(crate) use layout::{Elements, array};
pub(crate) use scalar::scalar;

use crate::array::Value;

/// Appends `format`, with one of `values` in each hole. `None` if a view leaves its storage.
pub(crate) fn write(output: &mut String, format: &Format, mut values: &[Value<'_>]) -> Option<()> {
    let mut parts = |of: DebugType| values.split_off(..of.parts().len());
    let mut pieces = format.source_pieces().peekable();
    while let Some(piece) = pieces.next() {
        match piece {
            SourcePiece::Text(text) => output.push_str(text),
            SourcePiece::Value(of, spec) if of.view.is_none() => {
                let first = number(of, parts(of)?);
                if of.field.is_none() {
                    output.push_str(&scalar(first, &spec));
                    continue;
                }
                // One field of one record, whose numbers are laid out together.
                let (mut numbers, mut gaps) = (vec![first], vec![""]);
                while let Some(&SourcePiece::Text(gap)) = pieces.peek()
                    && gap.chars().all(|it| "[], ".contains(it))
                    && let Some(SourcePiece::Value(next, _)) = pieces.clone().nth(1)
                    && next == of
                {
                    pieces.nth(1);
                    numbers.push(number(of, parts(of)?));
                    gaps.push(gap);
                }
                for (gap, cell) in gaps.into_iter().zip(cells::cells(of.dtype, &numbers)) {
                    output.extend([gap, &cell]);
                }
            }
            SourcePiece::Value(of, _) => {
                let mut fields = vec![elements(of, parts(of)?)?];
                while let Some(SourcePiece::Value(of, _)) = pieces.next_if(is_further_field) {
                    fields.push(elements(of, parts(of)?)?);
                }
                output.push_str(&array(&fields)?);
            }
        }
    }
    Some(())
}

fn number(of: DebugType, parts: &[Value<'_>]) -> Scalar {
    let mut bits = [0; 2];
    for (bits, part) in bits.iter_mut().zip(parts) {
        if let Value::Scalar(_, number) = part {
            *bits = number.bits();
        }
    }
    Scalar::from_registers(of.dtype, bits)
}

fn is_further_field(piece: &SourcePiece<'_>) -> bool {
    matches!(piece, SourcePiece::Value(of, _) if of.field.is_some_and(|it| it.position > 0))
}

fn elements<'a>(of: DebugType, parts: &[Value<'a>]) -> Option<Elements<'a>> {
    let (mut registers, mut words) = (vec![0], &[][..]);
    for part in parts {
        match part {
            Value::Scalar(_, number) => registers.push(number.as_i64()),
            Value::Array(storage) => {
                registers.extend(storage.shape.iter().map(|&size| i64::from(size)));
                words = storage.words;
            }
        }
    }
    let placement = Placement::of(of, &registers)?;
    (placement.size() <= words.len() as u64).then_some(Elements { placement, words })
}
