//! Which lane does each lane read in a shuffle?
//!
//! ```text
//! lane   0  1  2  3
//! reads  1  0  3  2
//! ```

use itertools::Itertools;
use tgc_assembler::Collective;
use tgc_assembler::limits::WARP_SIZE;

use super::table::{ABSENT, MORE, Row, aligned};
use super::{History, Moment, name_round};
use crate::markdown::code_block;
use crate::run::RecordedBlock;

const WARP: usize = WARP_SIZE as usize;
const LANES_IN_A_BAND: usize = 16;
/// Stands for a lane that is outside the mask or the block.
const UNDEFINED: &str = "?";

/// The operands of a shuffle.
const MASK: usize = 1;
const SELECTOR: usize = 3;

/// `None` unless threads came to a shuffle there. It shows the first warp that did.
pub(crate) fn describe_shuffle(
    block: &RecordedBlock<'_>,
    history: &History<'_>,
    noun: &str,
) -> Option<String> {
    let rounds = history
        .moments
        .iter()
        .map(|it| Some((it.number, sources(block, it)?)));
    let rounds: Vec<(u64, Vec<String>)> = rounds.collect::<Option<_>>()?;
    let warp = usize::from(*history.moments.first()?.visit.threads.first()?) / WARP;
    let threads = (warp * WARP..block.threads()).take(WARP).collect_vec();
    let band = |threads: &[usize]| {
        let lanes = threads.iter().map(|thread| format!("{:2}", thread % WARP));
        let mut rows = vec![Row("lane".to_owned(), lanes.collect())];
        for (index, (number, cells)) in (1..).zip(&rounds) {
            rows.extend((*number > index).then(|| Row(MORE.to_owned(), Vec::new())));
            let label = match rounds.len() {
                1 => "reads".to_owned(),
                _ => name_round(noun, *number),
            };
            rows.push(Row(
                label,
                threads.iter().map(|&it| cells[it].clone()).collect(),
            ));
        }
        aligned(&rows)
    };
    let table = threads.chunks(LANES_IN_A_BAND).map(band).join("\n\n");
    let is_alike = |(_, cells): &(u64, Vec<String>)| cells.chunks(WARP).all_equal();
    let place = match block.threads() {
        ..=WARP => String::new(),
        _ if rounds.iter().all(is_alike) => ", in every warp".to_owned(),
        _ => format!(", in warp {warp}"),
    };
    let marks = [
        (ABSENT, "a lane that did not get here"),
        (
            UNDEFINED,
            "a read from outside the mask or the block, which gives no defined value",
        ),
    ];
    let used = marks.into_iter().filter(|(mark, _)| table.contains(mark));
    let notes = used
        .map(|(mark, meaning)| format!("`{mark}` marks {meaning}."))
        .join(" ");
    let text = format!(
        "**The lane that each lane reads**{place}:\n\n{}\n\n{notes}",
        code_block("text", &table)
    );
    Some(text.trim_end().to_owned())
}

/// A cell for each thread of the block.
fn sources(block: &RecordedBlock<'_>, moment: &Moment<'_>) -> Option<Vec<String>> {
    let Collective::Shuffle(shuffle) = block.program.code[moment.address as usize].collective()?
    else {
        return None;
    };
    let (visit, mut cells) = (moment.visit, vec![ABSENT.to_owned(); block.threads()]);
    let inputs = visit.bits(MASK)?.into_iter().zip(visit.bits(SELECTOR)?);
    for (thread, (mask, selector)) in visit.threads.iter().map(|&it| usize::from(it)).zip(inputs) {
        let lane = shuffle.source(thread % WARP, selector as i32);
        let is_there = mask >> lane & 1 != 0 && thread / WARP * WARP + lane < block.threads();
        cells[thread] = if is_there {
            lane.to_string()
        } else {
            UNDEFINED.to_owned()
        };
    }
    Some(cells)
}
