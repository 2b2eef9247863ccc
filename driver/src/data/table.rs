//! Reads `.csv` and `.txt` files: rows of numbers, perhaps under a header.
//!
//! One separator serves the whole file: `;` if the numbers have any between them, else `,`, else
//! blanks. Whatever could be read in two ways is refused, since a wrong guess would go unnoticed.

use tgc_diagnostics::count;

use super::number::{self, starts_like_a_number};
use super::{Cells, Data, Origin};
use crate::Refusal;
use crate::failure::quoted;

/// What people and programs write where they have no value. None of them names a column.
const MISSING: &[&str] = &[
    "na", "n/a", "null", "none", "#n/a", "#div/0!", "#num!", "#ref!", "#value!",
];

pub(super) fn read(text: &str, origin: &Origin) -> Result<Data, Refusal> {
    let separator = separator(text);
    let text = text.replace('\t', " ");
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    let mut table = Table {
        separator,
        ..Table::default()
    };
    let mut record = csv::StringRecord::new();
    let unreadable = |error: csv::Error| Refusal::new(error.to_string()).at(origin.place(None));
    while reader.read_record(&mut record).map_err(unreadable)? {
        let line = record
            .position()
            .map_or(0, |position| line_of(position, &text));
        let added = table.add(&cells(&record, separator), line);
        added.map_err(|refusal| refusal.at(origin.place(Some(line))))?;
    }
    let Some(first) = table.first_row else {
        let place = origin.place(table.header.map(|header| header.line));
        return Err(Refusal::new("there are no numbers").at(place));
    };
    let shape = vec![
        (table.cells.numbers.len() / first.width) as u64,
        first.width as u64,
    ];
    Ok(table.cells.into_data(origin.clone(), shape))
}

/// A header has no say, since names may hold any punctuation.
fn separator(text: &str) -> u8 {
    let mut lines = text
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty())
        .peekable();
    lines.next_if(|line| {
        line.split([',', ';', ' ', '\t'])
            .map(unquoted)
            .next()
            .is_some_and(is_name)
    });
    let used = |separator: &u8| {
        lines
            .clone()
            .any(|line| line.as_bytes().contains(separator))
    };
    b";,".iter().copied().find(used).unwrap_or(b' ')
}

/// A record's position is where the last one ended, which may be before some empty lines.
fn line_of(position: &csv::Position, text: &str) -> usize {
    let skipped = text
        .bytes()
        .skip(position.byte() as usize)
        .take_while(|&byte| byte == b'\n');
    position.line() as usize + skipped.count()
}

fn cells(record: &csv::StringRecord, separator: u8) -> Vec<&str> {
    let kept = |cell: &&str| separator != b' ' || !cell.is_empty();
    let mut cells: Vec<&str> = record.iter().map(unquoted).filter(kept).collect();
    while cells.pop_if(|last| last.is_empty()).is_some() {}
    cells
}

/// The CSV reader leaves quotes that come after a blank, as in `"1", "2"`.
fn unquoted(cell: &str) -> &str {
    let cell = cell.trim();
    let inside = cell
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'));
    inside.map_or(cell, str::trim)
}

fn is_name(cell: &str) -> bool {
    (cell.contains(char::is_alphabetic) || cell == "#")
        && !starts_like_a_number(cell)
        && number::parse(cell).is_err()
        && !MISSING
            .iter()
            .any(|missing| cell.eq_ignore_ascii_case(missing))
}

#[derive(Default)]
struct Table {
    separator: u8,
    header: Option<Row>,
    first_row: Option<Row>,
    cells: Cells,
}

#[derive(Clone, Copy)]
struct Row {
    line: usize,
    width: usize,
}

impl Table {
    fn add(&mut self, cells: &[&str], line: usize) -> Result<(), Refusal> {
        let mut row = Row {
            line,
            width: cells.len(),
        };
        if cells.is_empty() {
            return Ok(());
        }
        if self.header.is_none() && self.first_row.is_none() && is_header(cells)? {
            // NumPy's `savetxt` starts its header with `#`.
            row.width -= usize::from(cells[0] == "#");
            self.header = Some(row);
            return Ok(());
        }
        let pushed = cells
            .iter()
            .try_for_each(|cell| self.cells.push(cell, line));
        pushed.map_err(|refusal| match (self.header, self.first_row) {
            (Some(header), None) if cells.iter().all(|cell| is_name(cell)) => {
                refusal.help(format!(
                    "only one row of words may stand above the numbers, and line {} is one",
                    header.line
                ))
            }
            _ => refusal,
        })?;
        match (self.first_row, self.header) {
            (Some(first), _) if first.width != row.width => return Err(ragged(row, first, "line")),
            (Some(_), _) => return Ok(()),
            (None, Some(header)) => self.check_header(header, row)?,
            (None, None) => {}
        }
        self.first_row = Some(row);
        Ok(())
    }

    /// More values than names betray decimal commas, or a column of row numbers.
    fn check_header(&self, header: Row, row: Row) -> Result<(), Refusal> {
        let may_be_decimals = self.separator == b',' && row.width == 2 * header.width;
        let is_title = header.width <= 1 && !may_be_decimals;
        let has_long_names = self.separator == b' ' && header.width > row.width;
        if header.width == row.width || is_title || has_long_names {
            return Ok(());
        }
        let refusal = ragged(row, header, "the header on line");
        Err(match may_be_decimals {
            true => refusal.help("write decimals with a point: `1.5`, not `1,5`"),
            false => refusal.help("give each column a name, or remove the header"),
        })
    }
}

fn is_header(cells: &[&str]) -> Result<bool, Refusal> {
    let Some(name) = cells.iter().find(|cell| is_name(cell)) else {
        return Ok(false);
    };
    let is_comment = cells[0].starts_with('#') && is_name(cells[0]);
    match cells
        .iter()
        .find(|cell| cell.is_empty() || number::parse(cell).is_ok())
    {
        Some(_) if is_comment => Ok(true),
        Some(&"") => Err(Refusal::new(
            "a column has no name, so it may hold row numbers and not data",
        )
        .help("remove the column, or give it a name")),
        Some(number) => Err(Refusal::new(format!(
            "the first row has both the number {} and the word {}",
            quoted(number),
            quoted(name)
        ))
        .help("a header has only names, and any other row only numbers")),
        None => Ok(true),
    }
}

fn ragged(row: Row, other: Row, other_is: &str) -> Refusal {
    let values = count(row.width, "value");
    Refusal::new(format!(
        "this row has {values}, but {other_is} {} has {}",
        other.line, other.width
    ))
}
