//! The commands that show the whole block at once, and how one of its threads is named.

use tgc_diagnostics::naming;

use super::{Answer, numbers, source};
use crate::{Frame, Mistake, Session, Thread, ThreadState};

const WARP: usize = 32;
const LINE_WIDTH: usize = 80;

pub(super) fn describe(thread: &Thread) -> (char, &str) {
    match thread.state {
        _ if let Some(wait) = &thread.warp_wait => ('=', wait),
        ThreadState::Executing => ('#', "executing"),
        ThreadState::MaskedOff => ('.', "masked off"),
        ThreadState::AtBarrier => ('|', "at a barrier"),
        ThreadState::Finished => ('-', "finished"),
    }
}

/// The thread that `5`, `2,1` or `(2, 1) of block 3` means; with no text, the selected one.
pub(super) fn named(session: &Session, text: &str) -> Result<u32, Mistake> {
    let (grid, block) = session.block();
    let (thread, of_block) = text.split_once("of block").unwrap_or((text, ""));
    if index(of_block, grid.blocks, "block")?.is_some_and(|named| named != block) {
        let block = grid.name_block(block);
        return Err(Mistake(format!(
            "it is the turn of {block}; to reach another, test `blockIdx.x` in a breakpoint"
        )));
    }
    Ok(index(thread, grid.threads, "thread")?.unwrap_or(session.selected()))
}

/// Counts along x first. One number alone is such a count already.
fn index(text: &str, sizes: [u32; 3], noun: &str) -> Result<Option<u32>, Mistake> {
    let coordinates = numbers(
        text.trim_matches(['(', ')', ' ']),
        &format!("a {noun}'s number"),
    )?;
    if coordinates.len() <= 1 {
        return Ok(coordinates.first().copied());
    }
    let axes = coordinates.iter().zip(sizes);
    if coordinates.len() > sizes.len() || axes.clone().any(|(&at, size)| at >= size) {
        let last = naming::shape(&sizes.map(|size| size - 1)[..coordinates.len().min(sizes.len())]);
        let named = naming::shape(&coordinates);
        return Err(Mistake(format!(
            "there is no {noun} {named} here; the last is {last}"
        )));
    }
    Ok(Some(
        axes.rev().fold(0, |index, (at, size)| index * size + at),
    ))
}

/// A row for each warp, and a mark for each thread.
pub(super) fn mask(session: &Session) -> String {
    let threads = session.threads();
    let mut text = String::new();
    for warp in threads.chunks(WARP) {
        text += &format!("{:>4} ", warp[0].index);
        for eight in warp.chunks(8) {
            text.push(' ');
            text.extend(eight.iter().map(|thread| describe(thread).0));
        }
        text.push('\n');
    }
    for ((mark, words), members) in groups(threads.iter().map(describe)) {
        text += &format!("{mark} {words}: {}\n", session.name_threads(&members));
    }
    text
}

/// Threads that are in the same place and state share a line.
pub(super) fn list(session: &Session) -> String {
    let threads = session.threads();
    let mut text = String::new();
    for ((words, place), members) in groups(threads.iter().map(|it| (describe(it).1, &it.place))) {
        let mark = if members.contains(&session.selected()) {
            '*'
        } else {
            ' '
        };
        let names = session.name_threads(&members);
        text += &format!("{mark} {names}: {words}");
        text.extend(
            place
                .as_ref()
                .map(|place| format!(", in {}", source::name_place(session, place))),
        );
        text.push('\n');
    }
    text
}

/// A value in each thread: in rows that start with their first thread's number.
pub(super) fn across(session: &Session, frame: Frame, expression: &str) -> Answer {
    // Threads may be at different depths, so the same call is found by counting from the outside.
    let height = session
        .stack(frame.thread)
        .len()
        .saturating_sub(frame.depth);
    let threads = session.threads();
    let values: Vec<Option<String>> = (threads.iter())
        .map(|thread| {
            let depth = session.stack(thread.index).len().checked_sub(height)?;
            let frame = Frame {
                thread: thread.index,
                depth,
            };
            Some(session.evaluate(frame, expression).ok()?.value)
        })
        .collect();
    if values.iter().all(|value| *value == values[0]) {
        let value = session.evaluate(frame, expression)?.value;
        let all: Vec<u32> = threads.iter().map(|thread| thread.index).collect();
        let names = session.name_threads(&all);
        return Ok(format!("{expression} = {value} in {names}\n"));
    }
    let cells: Vec<String> = (values.iter().zip(&threads))
        .map(|(value, thread)| match (value, thread.state) {
            (None, _) => "-".to_owned(),
            (Some(value), ThreadState::Executing) => value.clone(),
            (Some(value), _) => format!("({value})"),
        })
        .collect();
    let width = cells.iter().map(String::len).max().unwrap_or(0);
    let columns = 1 << (LINE_WIDTH / (width + 1)).clamp(1, 16).ilog2();
    let mut text = format!("{expression}, by thread:\n");
    for (row, cells) in cells.chunks(columns).enumerate() {
        text += &format!("{:>4}:", row * columns);
        text.extend(cells.iter().map(|cell| format!(" {cell:>width$}")));
        text.push('\n');
    }
    if values.contains(&None) || threads.iter().any(|it| it.state != ThreadState::Executing) {
        text += "A thread in (brackets) is not executing, and one with - has no such value.\n";
    }
    Ok(text)
}

/// The threads that share each key, given one key for each thread.
fn groups<Key: PartialEq>(keys: impl Iterator<Item = Key>) -> Vec<(Key, Vec<u32>)> {
    let mut groups: Vec<(Key, Vec<u32>)> = Vec::new();
    for (thread, key) in (0..).zip(keys) {
        match groups.iter_mut().find(|(known, _)| *known == key) {
            Some((_, members)) => members.push(thread),
            None => groups.push((key, vec![thread])),
        }
    }
    groups
}
