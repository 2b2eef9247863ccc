//! The kinds of array file: which reader each takes, and how each is written.

use std::path::Path;

use tgc_simulator::Array;

use super::{Data, Origin, list, npy, picture, spell, table};
use crate::Refusal;
use crate::input::{extension, text};
use crate::report::json::JsonNumber;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ArrayFormat {
    Npy,
    Csv,
    Text,
    Json,
    Png,
}

impl ArrayFormat {
    pub fn of(path: &Path) -> Result<Self, Refusal> {
        match extension(path).as_deref() {
            Some("npy") => Ok(Self::Npy),
            Some("csv") => Ok(Self::Csv),
            Some("txt") => Ok(Self::Text),
            Some("json") => Ok(Self::Json),
            Some("png") => Ok(Self::Png),
            _ => Err(Refusal::new(
                "an array file ends in `.npy`, `.csv`, `.txt`, `.json` or `.png`",
            )
            .at(path.display())),
        }
    }

    /// The most bytes worth reading when arrays may take `max_memory`.
    pub fn size_limit(self, max_memory: u64) -> u64 {
        match self {
            // A file of int64 is twice the size of the int32 array that it can fill.
            Self::Npy => max_memory.saturating_mul(2).saturating_add(1 << 16),
            Self::Csv | Self::Text | Self::Json | Self::Png => 256 << 20,
        }
    }

    /// Reads the file called `name`.
    pub fn read(self, name: &str, bytes: &[u8]) -> Result<Data, Refusal> {
        let origin = Origin::File(name.to_owned(), self);
        let text = || text(name, bytes).map(|it| it.replace("\r\n", "\n").replace('\r', "\n"));
        match self {
            Self::Npy => npy::read(bytes, &origin).map_err(|refusal| refusal.at(name)),
            Self::Csv | Self::Text => table::read(&text()?, &origin),
            Self::Json => list::read_file(&text()?, &origin),
            Self::Png => picture::read(bytes, &origin).map_err(|refusal| refusal.at(name)),
        }
    }

    /// Whether a file of this format can keep the shape of the array `name`.
    pub(crate) fn check_shape(self, name: &str, shape: &[u64]) -> Result<(), Refusal> {
        match (self, shape.len()) {
            (Self::Png, _) => picture::check(name, shape),
            (Self::Csv | Self::Text, dimensions @ 3..) => {
                let message = format!(
                    "`{name}` has {dimensions} dimensions, and a table has only rows and columns"
                );
                Err(Refusal::new(message).help("save it as `.npy` or `.json`"))
            }
            _ => Ok(()),
        }
    }

    /// A table has a line for each index of the first dimension, so a 1-D array is a column.
    pub fn write(self, array: &Array) -> Vec<u8> {
        match self {
            Self::Npy => npy::write(array),
            Self::Png => picture::write(array),
            Self::Csv => write_table(array, ','),
            Self::Text => write_table(array, ' '),
            Self::Json => {
                let mut bytes = Vec::new();
                let mut values = array.scalars().map(JsonNumber);
                write_list(&mut bytes, &array.placement().shape, &mut values);
                bytes.push(b'\n');
                bytes
            }
        }
    }
}

fn write_table(array: &Array, separator: char) -> Vec<u8> {
    let width: usize = array.placement().shape[1..]
        .iter()
        .map(|&size| size as usize)
        .product();
    let mut text = String::new();
    for (index, number) in array.scalars().enumerate() {
        text += &spell(number);
        text.push(if (index + 1) % width == 0 {
            '\n'
        } else {
            separator
        });
    }
    text.into_bytes()
}

fn write_list(bytes: &mut Vec<u8>, shape: &[u32], values: &mut dyn Iterator<Item = JsonNumber>) {
    let Some((&length, inner)) = shape.split_first() else {
        return serde_json::to_writer(bytes, &values.next())
            .expect("writing to memory cannot fail");
    };
    bytes.push(b'[');
    for index in 0..length {
        if index > 0 {
            bytes.extend(if inner.is_empty() { ", " } else { ",\n " }.bytes());
        }
        write_list(bytes, inner, values);
    }
    bytes.push(b']');
}
