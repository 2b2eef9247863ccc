//! What is the page told of the whole run? `page/overview.js` reads it, as `OverviewData`.
//!
//! The updates of all frames are five columns of little-endian 32-bit words, deflated: each one's cell
//! as a difference from the one before, its low and its high bits, and its author's launch and block.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};
use tgc_simulator::{Author, CellUpdate, Overview};

use crate::{RunShow, kernel_name};

/// In place of an author's launch.
const NOBODY: i32 = -2;
const HOST: i32 = -1;

pub(super) fn describe(show: &RunShow, overview: &Overview) -> Value {
    let mut starts = vec![0];
    for array in &overview.arrays {
        starts.push(starts[starts.len() - 1] + array.cells() as u32);
    }
    let arrays = overview.arrays.iter().zip(&starts).map(|(array, start)| {
        json!({
            "name": array.name,
            "type": array.dtype.name(),
            "fullShape": array.full_shape,
            "steps": array.steps,
            "shape": array.shape,
            "start": start,
            "length": array.cells(),
            "firstFrame": array.first_frame,
            "range": array.range.unwrap_or_default(),
        })
    });
    let launches = overview.launches.iter().map(|launch| {
        json!({
            "number": launch.number,
            "kernel": kernel_name(show.program, launch.kernel, show.title),
            "blocks": launch.grid.blocks,
            "threads": launch.grid.threads,
            "parameters": launch.arguments,
            "firstFrame": launch.frames.start,
            "lastFrame": launch.frames.end - 1,
        })
    });
    let frames = overview.frames.iter().map(|frame| {
        let (blocks, updates) = (&frame.blocks, frame.updates.len());
        json!([
            frame.launch,
            blocks.start,
            blocks.end,
            frame.grid_barriers,
            updates
        ])
    });
    json!({
        "title": show.title,
        "notices": overview.notes,
        "launchCount": overview.launch_count,
        "arrays": arrays.collect::<Value>(),
        "launches": launches.collect::<Value>(),
        "frames": frames.collect::<Value>(),
        "updates": pack(overview, &starts),
    })
}

fn pack(overview: &Overview, starts: &[u32]) -> String {
    let mut columns: [Vec<u8>; 5] = Default::default();
    let mut previous = 0_u32;
    for update in overview.frames.iter().flat_map(|frame| &frame.updates) {
        let CellUpdate {
            array,
            cell,
            content,
        } = *update;
        let cell = starts[usize::from(array)] + cell;
        let (launch, block) = match content.author {
            Author::Nobody => (NOBODY as u32, 0),
            Author::Host => (HOST as u32, 0),
            Author::Block { launch, block } => (launch as u32, block),
        };
        let step = cell.wrapping_sub(std::mem::replace(&mut previous, cell));
        let (low, high) = (content.bits as u32, (content.bits >> 32) as u32);
        for (column, word) in columns.iter_mut().zip([step, low, high, launch, block]) {
            column.extend(word.to_le_bytes());
        }
    }
    STANDARD.encode(miniz_oxide::deflate::compress_to_vec_zlib(
        &columns.concat(),
        3,
    ))
}
