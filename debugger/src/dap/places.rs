//! How is a place in the program told to the client? As a source, a line and a column in its own counting.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use tgc_diagnostics::{FileId, Sources};
use tgc_driver::FileKind;
use url::Url;

use super::arguments::{Answer, Arguments};
use super::{Debuggee, Files};
use crate::{Line, Place};

const MOST_INSTRUCTIONS: u32 = 1 << 16;
/// Addresses are shown from here up, so that the rows which a client asks for before the first have some.
const FIRST_ADDRESS: i64 = 0x10_0000;

/// How the client names places.
#[derive(Clone, Copy)]
pub struct Convention {
    pub first_line: u32,
    pub first_column: u32,
    pub has_uris: bool,
}

impl Default for Convention {
    fn default() -> Self {
        Self {
            first_line: 1,
            first_column: 1,
            has_uris: false,
        }
    }
}

impl Convention {
    /// What a user wrote, such as `program`, may be a plain path whatever the client's own format.
    pub fn path_from_client(self, text: &str) -> PathBuf {
        let uri = Url::parse(text)
            .ok()
            .filter(|uri| self.has_uris && uri.scheme() == "file");
        (uri.and_then(|uri| uri.to_file_path().ok())).unwrap_or_else(|| text.into())
    }

    fn path(self, path: &str) -> String {
        let uri = || Url::from_file_path(std::path::absolute(path).ok()?).ok();
        (self.has_uris.then(uri).flatten()).map_or_else(|| path.to_owned(), String::from)
    }
}

pub struct Places<'a> {
    convention: Convention,
    texts: &'a Sources,
    /// The protocol's `Source` for each file.
    sources: Vec<Value>,
}

impl<'a> Places<'a> {
    pub fn new(texts: &'a Sources, convention: Convention, files: &dyn Files) -> Self {
        let sources = texts.iter().map(|(id, file)| {
            let path = Path::new(file.name());
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            // The text of a binary is its disassembly, which the client has to ask for.
            if files.is_same(path, path) && !matches!(FileKind::of(path), Some(FileKind::Binary)) {
                json!({"name": name, "path": convention.path(file.name())})
            } else {
                json!({"name": name, "sourceReference": id.0 + 1})
            }
        });
        Self {
            convention,
            texts,
            sources: sources.collect(),
        }
    }

    pub fn line_from_client(&self, line: u32) -> u32 {
        line.saturating_add(1 - self.convention.first_line)
    }

    pub fn line(&self, line: Line) -> u32 {
        (line.number + self.convention.first_line).saturating_sub(1)
    }

    /// Adds the line and column, and the source under the name `field`.
    pub fn describe(&self, place: &Place, field: &str, object: &mut Value) {
        if let Some(line) = place.line {
            object[field] = self.sources[line.file.0 as usize].clone();
            object["line"] = json!(self.line(line));
            // The protocol counts UTF-16 code units.
            let text = self.texts[line.file].line(line.number).unwrap_or_default();
            let before = text.chars().take(place.column.saturating_sub(1) as usize);
            let units: usize = before.map(char::len_utf16).sum();
            object["column"] = json!(units + self.convention.first_column as usize);
        }
    }
}

pub fn reference(address: impl Into<i64>) -> String {
    format!("{:#x}", (FIRST_ADDRESS + address.into()).max(0))
}

/// The address that the reference `name` and its `offset` stand for. An instruction counts as one byte.
pub fn address(arguments: Arguments, name: &str) -> Answer<i64> {
    let offset: i32 = arguments.number_or("offset", 0)?;
    let text = arguments.text(name)?;
    let number = match text.strip_prefix("0x") {
        Some(digits) => u32::from_str_radix(digits, 16),
        None => text.parse(),
    };
    let number = number.map_err(|_| format!("`{text}` is not an address"))?;
    Ok(i64::from(number) - FIRST_ADDRESS + i64::from(offset))
}

impl Debuggee<'_> {
    /// The protocol wants exactly as many rows as were asked for, even outside the program.
    pub(super) fn disassemble(&self, arguments: Arguments) -> Answer {
        let count: u32 = arguments.number("instructionCount")?;
        if count > MOST_INSTRUCTIONS {
            return Err(format!(
                "`instructionCount` is over the limit of {MOST_INSTRUCTIONS}"
            ));
        }
        let skipped: i32 = arguments.number_or("instructionOffset", 0)?;
        let first = address(arguments, "memoryReference")? + i64::from(skipped);
        let rows = (first..first + i64::from(count)).map(|address| {
            let inside = u32::try_from(address).ok();
            let found = inside.and_then(|at| self.session.disassemble(at..at.saturating_add(1)).pop());
            let Some(found) = found else {
                return json!({"address": reference(address), "instruction": "", "presentationHint": "invalid"});
            };
            let mut row = json!({"address": reference(address), "instruction": found.text});
            if let Some(label) = found.labels.first() {
                row["symbol"] = json!(label);
            }
            self.places.describe(&found.place, "location", &mut row);
            row
        });
        Ok(json!({"instructions": rows.collect::<Value>()}))
    }

    pub(super) fn source(&self, arguments: Arguments) -> Answer {
        let reference: u32 = arguments.number("sourceReference")?;
        let file = self
            .session
            .program()
            .sources
            .get(FileId(reference.wrapping_sub(1)));
        let file = file.ok_or_else(|| format!("there is no source {reference}"))?;
        Ok(json!({"content": file.text()}))
    }
}
