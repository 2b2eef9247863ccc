//! Nested lists, as in `--arg a=[[1, 2], [3, 4]]` and in `.json` files.
//!
//! The two share this reader because Python writes `NaN` and `Infinity` into JSON, which a strict
//! parser refuses, and because each value has to keep its line.

use tgc_assembler::ViewType;
use tgc_diagnostics::count;

use super::cursor::Cursor;
use super::{Cells, Data, Origin, too_many_dimensions};
use crate::Refusal;

pub(super) fn read_file(text: &str, origin: &Origin) -> Result<Data, Refusal> {
    let mut cursor = Cursor::new(text);
    let data = if cursor.is_at("{") {
        Err(Refusal::new("this is a JSON object, not a list")
            .help("keep only the list, such as `[1, 2, 3]`"))
    } else {
        read(&mut cursor, origin).and_then(|data| cursor.expect_end().map(|()| data))
    };
    data.map_err(|refusal| refusal.at(origin.place(Some(cursor.line()))))
}

/// Reads one number or one list.
pub(super) fn read(cursor: &mut Cursor<'_>, origin: &Origin) -> Result<Data, Refusal> {
    let mut reader = Reader::default();
    reader.item(cursor, 0)?;
    let shape = reader
        .lengths
        .into_iter()
        .flatten()
        .map(|length| length as u64)
        .collect();
    Ok(reader.cells.into_data(origin.clone(), shape))
}

#[derive(Default)]
struct Reader {
    cells: Cells,
    /// The length of the lists at each depth, once one of them has closed.
    lengths: [Option<usize>; ViewType::DIMENSIONS],
    /// Whether the items at each depth are lists, once one of them has been seen.
    is_list: [Option<bool>; ViewType::DIMENSIONS + 1],
}

impl Reader {
    fn item(&mut self, cursor: &mut Cursor<'_>, depth: usize) -> Result<(), Refusal> {
        let is_list = cursor.eat("[");
        if *self.is_list[depth].get_or_insert(is_list) != is_list {
            return Err(Refusal::new(
                "a list holds either numbers or lists, not both",
            ));
        }
        if is_list {
            return self.rest_of_list(cursor, depth);
        }
        let word = cursor.word("a number")?;
        self.cells.push(word, cursor.line())
    }

    fn rest_of_list(&mut self, cursor: &mut Cursor<'_>, depth: usize) -> Result<(), Refusal> {
        if depth == ViewType::DIMENSIONS {
            return Err(too_many_dimensions());
        }
        let mut length = 0;
        cursor.items("]", |cursor| {
            length += 1;
            self.item(cursor, depth + 1)
        })?;
        let first = *self.lengths[depth].get_or_insert(length);
        if length != first {
            return Err(Refusal::new(format!(
                "a row has {}, but the first has {first}",
                count(length, "value")
            )));
        }
        Ok(())
    }
}
