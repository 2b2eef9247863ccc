//! Reads `.csv` and `.txt` files: rows of numbers, perhaps under a header.
//!
//! One separator serves the whole file: `;` if the numbers have any between them, else `,`, else a
//! tab, else blanks. Whatever could be read in two ways is refused, since a wrong guess would go
//! unnoticed.

use tgc_diagnostics::count;

use super::number::{self, starts_like_a_number};
use super::{Cells, Data, Origin};
use crate::Refusal;
use crate::failure::quoted;

/// What people and programs write where they have no value. None of them names a column.
const MISSING: &[&str] = &[
    "na", "n/a", "null", "none", "#n/a", "#div/0!", "#num!", "#ref!", "#value!", "#name?",
    "#null!", "#spill!",
];

pub(super) fn read(text: &str, origin: &Origin) -> Result<Data, Refusal> {
    let mut text = without_comments(text);
    let separator = separator(&text);
    if separator != b'\t' {
        text = text.replace('\t', " ");
    }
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
        let start = record.position().expect("the reader places each record");
        let line = line_of(start, &text);
        let written = &text.as_bytes()[start.byte() as usize..reader.position().byte() as usize];
        let added = table.add(&record, written, line);
        added.map_err(|refusal| refusal.at(origin.place(Some(line))))?;
    }
    if let Some(line) = table.empty_row {
        return Err(Refusal::new("every value of this row is missing")
            .help("write `nan` for a value that is not known, or delete the line")
            .at(origin.place(Some(line))));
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

/// Leaves an empty line for each comment, so that the others keep their numbers.
fn without_comments(text: &str) -> String {
    let kept = |line| if is_comment(line) { "" } else { line };
    text.lines().flat_map(|line| [kept(line), "\n"]).collect()
}

/// NumPy's `savetxt` writes `# ` before each line of its header and footer. A spreadsheet's errors
/// start with `#` too, in any language, but go on in capitals.
fn is_comment(line: &str) -> bool {
    let word = first_word(line);
    match line.trim_start().strip_prefix('#') {
        None => false,
        Some(rest) if rest.is_empty() || rest.starts_with(' ') => true,
        Some(_) => word.contains(char::is_lowercase) && !is_missing(word),
    }
}

fn first_word(line: &str) -> &str {
    let mut words = line.trim_start().split([',', ';', ' ', '\t']);
    unquoted(words.next().unwrap_or_default())
}

/// A header has no say, since names may hold any punctuation.
fn separator(text: &str) -> u8 {
    let mut lines = text
        .lines()
        .filter(|line| !line.trim().is_empty())
        .peekable();
    lines.next_if(|line| is_name(first_word(line)));
    let used = |separator: &u8| {
        lines
            .clone()
            .any(|line| line.as_bytes().contains(separator))
    };
    let mut between_tabs = lines.clone().flat_map(|line| line.split('\t'));
    match b";,\t".iter().copied().find(used) {
        // Among blanks, a tab is one more blank.
        Some(b'\t') if between_tabs.any(|cell| cell.trim().contains(' ')) => b' ',
        found => found.unwrap_or(b' '),
    }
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
        && number::parse_scalar(cell).is_err()
        && !is_missing(cell)
}

fn is_missing(cell: &str) -> bool {
    MISSING
        .iter()
        .any(|missing| cell.eq_ignore_ascii_case(missing))
}

#[derive(Default)]
struct Table {
    separator: u8,
    header: Option<Row>,
    first_row: Option<Row>,
    /// The first line that has cells and no value, as pandas writes a row of NaN.
    empty_row: Option<usize>,
    cells: Cells,
}

#[derive(Clone, Copy)]
struct Row {
    line: usize,
    width: usize,
    /// Its width if each separator ends a cell, even an empty one.
    most_cells: usize,
    /// Its width if only two or more separators end a cell.
    fewest_cells: usize,
}

impl Row {
    fn new(record: &csv::StringRecord, width: usize, line: usize) -> Self {
        let before = std::iter::once("").chain(record);
        let starts = before
            .zip(record)
            .filter(|(before, cell)| before.is_empty() && !cell.is_empty());
        Self {
            line,
            width,
            most_cells: record.len(),
            fewest_cells: starts.count(),
        }
    }
}

impl Table {
    /// `written` is the record's own text, since the reader gives nothing for `""`.
    fn add(
        &mut self,
        record: &csv::StringRecord,
        written: &[u8],
        line: usize,
    ) -> Result<(), Refusal> {
        let cells = &cells(record, self.separator)[..];
        let mut row = Row::new(record, cells.len(), line);
        if cells.is_empty() {
            if !written.trim_ascii().is_empty() || self.blanks_make_a_row(row) {
                self.empty_row.get_or_insert(line);
            }
            return Ok(());
        }
        if self.header.is_none() && self.first_row.is_none() && is_header(cells)? {
            // A column called `#` holds row numbers and not data.
            row.width -= usize::from(cells[0] == "#");
            (self.header, self.empty_row) = (Some(row), None);
            return Ok(());
        }
        let mut words = written.split(u8::is_ascii_whitespace);
        if self.separator == b' ' && words.any(|word| word == b"\"\"") {
            return Err(number::missing());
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

    /// Whether a line of white space has the separators of a row.
    fn blanks_make_a_row(&self, row: Row) -> bool {
        let width = self.first_row.or(self.header).map(|above| above.width);
        row.most_cells > 1 && (self.separator == b'\t' || width == Some(row.most_cells))
    }

    /// More values than names betray decimal commas, or a column of row numbers. Fewer are missing
    /// values, unless the names have blanks in them.
    fn check_header(&self, header: Row, row: Row) -> Result<(), Refusal> {
        let may_be_decimals = self.separator == b',' && row.width == 2 * header.width;
        let is_title = header.width <= 1 && !may_be_decimals;
        let has_long_names = self.separator == b' '
            && (header.fewest_cells..header.width).contains(&row.width)
            && row.most_cells != header.width;
        if header.width == row.width || is_title || has_long_names {
            return Ok(());
        }
        if row.width < header.width && row.most_cells >= header.width && self.separator != b' ' {
            return Err(number::missing());
        }
        let refusal = ragged(row, header, "the header on line");
        Err(match may_be_decimals {
            true => refusal.help("write decimals with a point: `1.5`, not `1,5`"),
            false if row.width < header.width => {
                refusal.help("give each column a value, or remove the header")
            }
            false => refusal.help("give each column a name, or remove the header"),
        })
    }
}

fn is_header(cells: &[&str]) -> Result<bool, Refusal> {
    let Some(name) = cells.iter().find(|cell| is_name(cell)) else {
        return Ok(false);
    };
    match cells
        .iter()
        .find(|cell| cell.is_empty() || number::parse_scalar(cell).is_ok())
    {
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
