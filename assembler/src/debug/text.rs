//! How is a [`DebugType`] written? As a machine type is, with what that lacks:
//! `complex64`, `strided shared float32[:,:]`, `uint8[:] in int8`, `record[:].1 int32[:,:]`.

use std::fmt;
use std::str::FromStr;

use super::{DebugType, RecordField};
use crate::{Dtype, Element, Layout, Space, ViewType};

const LAYOUTS: [(Layout, &str); 2] = [(Layout::Fortran, "fortran "), (Layout::Strided, "strided ")];

impl fmt::Display for DebugType {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(field) = self.field {
            let colons = vec![":"; field.dimensions.into()].join(",");
            write!(formatter, "record[{colons}].{} ", field.position)?;
        }
        let Some(view) = self.view else {
            return self.dtype.fmt(formatter);
        };
        let layout = LAYOUTS.iter().find(|row| row.0 == view.layout);
        write!(formatter, "{}{view}", layout.map_or("", |row| row.1))?;
        if view.storage != view.dtype.storage() {
            write!(formatter, " in {}", view.storage)?;
        }
        Ok(())
    }
}

impl FromStr for DebugType {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let scalar = Dtype::from_name(text.trim()).map(Self::from);
        scalar
            .or_else(|| field_or_array(text.trim()))
            .ok_or_else(|| {
                format!(
                    "`{text}` is not a source type such as `complex64` or `strided float32[:,:]`"
                )
            })
    }
}

fn field_or_array(text: &str) -> Option<DebugType> {
    let Some(rest) = text.strip_prefix("record[") else {
        return array(text).map(DebugType::from);
    };
    let (colons, rest) = rest.split_once("].")?;
    let (position, rest) = rest.split_once(' ')?;
    let field = RecordField {
        position: position.parse().ok()?,
        dimensions: dimensions(colons)?,
    };
    let number = Dtype::from_name(rest).map(DebugType::from);
    let of = number.or_else(|| array(rest).map(DebugType::from))?;
    (of.dimensions() >= field.dimensions).then_some(DebugType {
        field: Some(field),
        ..of
    })
}

fn array(text: &str) -> Option<ViewType> {
    let laid_out = |&(layout, word): &(Layout, &str)| Some((layout, text.strip_prefix(word)?));
    let (layout, text) = LAYOUTS
        .iter()
        .find_map(laid_out)
        .unwrap_or((Layout::C, text));
    let (head, rest) = text.split_once('[')?;
    let (colons, rest) = rest.split_once(']')?;
    let (space, dtype) = head.split_once(' ').unwrap_or(("global", head));
    let dtype = Dtype::from_name(dtype)?;
    let storage = match rest {
        "" => dtype.storage(),
        _ => Element::from_name(rest.strip_prefix(" in ")?)?,
    };
    let view = ViewType {
        dtype,
        dimensions: dimensions(colons)?,
        layout,
        storage,
        space: Space::from_name(space)?,
    };
    (storage.bytes() == dtype.storage().bytes()).then_some(view)
}

fn dimensions(colons: &str) -> Option<u8> {
    let count = colons.split_terminator(',').count();
    let are_colons = colons.split_terminator(',').all(|it| it.trim() == ":");
    (are_colons && count <= ViewType::DIMENSIONS).then_some(count as u8)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn source_types_read_back_as_they_print() {
        for text in [
            "complex64",
            "strided shared float16[]",
            "uint8[:] in int8",
            "record[].2 complex64",
            "record[:].1 fortran int32[:,:]",
        ] {
            assert_eq!(text.parse::<DebugType>().unwrap().to_string(), text);
        }
        for text in [
            "",
            "strided int32",
            "record[:].0 int32",
            "int32[:] in int64",
            "record[:,:].0 int32[:]",
            "int8[:,:,:,:,:,:,:,:,:]",
        ] {
            assert!(text.parse::<DebugType>().is_err(), "{text}");
        }
    }
}
