//! Is a strided access one field of small records, whose other fields the warp uses too?
//!
//! The red of 32 pixels lies in three sectors, where one would do. But green and blue then come from
//! the same three, so nothing is wasted. Each warp remembers its last few strided accesses to see that.

use smallvec::SmallVec;

use super::Traffic;
use super::log::Log;

/// As in a pixel with an alpha, or a `float4`.
const MOST_FIELDS: usize = 4;
const REMEMBERED: usize = 4;

/// Of one warp's loads, or of its stores.
#[derive(Default)]
pub(super) struct Interleaving {
    /// The latest last.
    recent: Vec<Records>,
}

#[derive(Default)]
struct Records {
    /// The byte address of each field of the first record that has been used.
    fields: SmallVec<[u64; MOST_FIELDS]>,
    /// The instructions of the requests that have not been counted as interleaved yet.
    uncounted: SmallVec<[u32; MOST_FIELDS]>,
}

impl Interleaving {
    pub fn clear(&mut self) {
        self.recent.clear();
    }

    /// Takes a request of the instruction at `address`, with its byte addresses in order.
    pub fn note(
        &mut self,
        address: u32,
        (bytes, traffic): (&[u64], Traffic),
        sector_bytes: u32,
        log: &mut Log,
    ) {
        if !traffic.is_of_small_records(bytes) {
            return;
        }
        let is_near = |it: &Records| it.fields[0].abs_diff(bytes[0]) < u64::from(sector_bytes / 2);
        let mut records = match self.recent.iter().rposition(is_near) {
            Some(known) => self.recent.remove(known),
            None => Records::default(),
        };
        if records.fields.len() < MOST_FIELDS && !records.fields.contains(&bytes[0]) {
            records.fields.push(bytes[0]);
        }
        if records.uncounted.len() < MOST_FIELDS {
            records.uncounted.push(address);
        }
        let fields = records.fields.len() as u64;
        if fields > 1 && traffic.sectors <= 2 * fields * traffic.ideal_sectors {
            for address in records.uncounted.drain(..) {
                log.at(address).interleaved_requests += 1;
            }
        }
        if self.recent.len() == REMEMBERED {
            self.recent.remove(0);
        }
        self.recent.push(records);
    }
}
