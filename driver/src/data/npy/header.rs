//! What does the header of a `.npy` file say?

use tgc_assembler::Dtype;

use super::{MAGIC, code};
use crate::Refusal;
use crate::data::cursor::Cursor;
use crate::data::{expression, too_many_dimensions};
use crate::failure::quoted;

/// An entry of the header's `descr`. Plain numbers have one, and records one for each field and gap.
pub(super) struct Entry<'a> {
    /// Empty for plain numbers, and for the padding that aligns a field.
    pub name: &'a str,
    /// Such as `<i4`.
    pub code: &'a str,
    pub shape: Vec<u64>,
}

pub(super) struct Header<'a> {
    pub entries: Vec<Entry<'a>>,
    pub has_records: bool,
    /// Whether the first index varies fastest.
    pub is_fortran: bool,
    pub shape: Vec<u64>,
}

impl Entry<'_> {
    pub fn dtype(&self) -> Result<Dtype, Refusal> {
        let known = Dtype::ALL
            .into_iter()
            .find(|&it| code(it) == self.code[1..]);
        known.ok_or_else(|| {
            let subject = match self.name {
                "" => "its elements have".to_owned(),
                name => format!("its field {} has", quoted(name)),
            };
            let message = format!(
                "{subject} the type {}, which kernels cannot use",
                quoted(self.code)
            );
            let help =
                "convert the array with `astype` to bools, integers, floats or complex numbers";
            Refusal::new(message).help(help)
        })
    }

    /// What it takes of each element.
    pub fn bytes(&self, has_records: bool) -> Result<u64, Refusal> {
        let each = match self.code.strip_prefix("|V") {
            Some(gap) if has_records && self.name.is_empty() => {
                gap.parse().map_err(|_| damaged())?
            }
            _ if has_records && self.name.is_empty() => return Err(damaged()),
            _ => self.dtype()?.bytes().into(),
        };
        (self.shape.iter().copied().try_fold(each, u64::checked_mul)).ok_or_else(damaged)
    }
}

/// The header and the body. From version 2 the header's length takes four bytes, and in version 3
/// its text is UTF-8 and no longer Latin-1.
pub(super) fn split(bytes: &[u8]) -> Result<(String, &[u8]), Refusal> {
    let foreign = || Refusal::new("this is not a `.npy` file").help("write it with `numpy.save`");
    let (version, length, rest) = match *bytes.strip_prefix(MAGIC).ok_or_else(foreign)? {
        [1, 0, a, b, ref rest @ ..] => (1, [a, b, 0, 0], rest),
        [version @ (2 | 3), 0, a, b, c, d, ref rest @ ..] => (version, [a, b, c, d], rest),
        _ => return Err(damaged()),
    };
    let length = u32::from_le_bytes(length) as usize;
    let (header, body) = rest.split_at_checked(length).ok_or_else(damaged)?;
    Ok(match version {
        3 => (String::from_utf8_lossy(header).into_owned(), body),
        _ => (header.iter().copied().map(char::from).collect(), body),
    })
}

pub(super) fn header(text: &str) -> Result<Header<'_>, Refusal> {
    let (mut entries, mut has_records, mut order, mut shape) = (Vec::new(), false, "", None);
    let mut cursor = Cursor::new(text);
    let read = cursor.expect("{").and_then(|()| {
        cursor.items("}", |cursor| {
            let key = cursor.word("a key")?;
            cursor.expect(":")?;
            match key {
                "shape" => shape = Some(expression::shape(cursor)?),
                "descr" if cursor.eat("[") => {
                    (entries, has_records) = (Vec::new(), true);
                    cursor.items("]", |cursor| entry(cursor).map(|it| entries.push(it)))?;
                }
                "descr" => {
                    let (name, code, shape) = ("", cursor.word("a type")?, Vec::new());
                    (entries, has_records) = (vec![Entry { name, code, shape }], false);
                }
                "fortran_order" => order = cursor.word("a bool")?,
                _ => _ = cursor.word("a value")?,
            }
            Ok(())
        })
    });
    let has_types = (has_records || !entries.is_empty())
        && entries
            .iter()
            .all(|it| it.code.starts_with(['<', '>', '|']));
    match (read.and(cursor.expect_end()), order, shape) {
        (Ok(()), "True" | "False", Some(shape)) if has_types => Ok(Header {
            entries,
            has_records,
            is_fortran: order == "True",
            shape,
        }),
        (Err(refusal), ..) if refusal == too_many_dimensions() || refusal == nested() => {
            Err(refusal)
        }
        _ => Err(damaged()),
    }
}

/// `('x', '<f4')` or `('at', '<i4', (2,))`.
fn entry<'a>(cursor: &mut Cursor<'a>) -> Result<Entry<'a>, Refusal> {
    cursor.expect("(")?;
    if cursor.is_at("(") {
        return Err(nested());
    }
    let name = cursor.string()?;
    cursor.expect(",")?;
    if cursor.is_at("[") {
        return Err(nested());
    }
    let (code, mut shape) = (cursor.string()?, Vec::new());
    if cursor.eat(",") {
        shape = expression::shape(cursor)?;
    }
    cursor.expect(")")?;
    Ok(Entry { name, code, shape })
}

fn nested() -> Refusal {
    Refusal::new("a field has a title or fields of its own, which kernels cannot use")
        .help("give each field one name, and a number or an array of numbers as its type")
}

pub(super) fn damaged() -> Refusal {
    Refusal::new("the `.npy` header is damaged")
}
