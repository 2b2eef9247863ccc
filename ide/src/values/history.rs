//! The visits to one place, which may be several instructions.

use itertools::Itertools;
use tgc_simulator::{Site, Visit};

use crate::run::RecordedBlock;

pub(crate) struct History<'a> {
    pub count: u64,
    /// How often each thread of the block came.
    pub thread_counts: Vec<u64>,
    /// The first few, and the last.
    pub moments: Vec<Moment<'a>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Moment<'a> {
    /// From 1.
    pub number: u64,
    pub address: u32,
    pub visit: &'a Visit,
}

impl<'a> History<'a> {
    pub fn of(block: &RecordedBlock<'a>, addresses: &[u32]) -> Self {
        let (mut count, mut thread_counts) = (0, vec![0; block.threads()]);
        let mut moments = Vec::new();
        for &address in addresses {
            let Some(site) = block.scene.site(address) else {
                continue;
            };
            count += site.count;
            for (total, &more) in thread_counts.iter_mut().zip(&site.thread_counts) {
                *total += u64::from(more);
            }
            let visits = site.first.iter().chain(&site.last);
            moments.extend(visits.map(|visit| Moment {
                number: count,
                address,
                visit,
            }));
        }
        moments.sort_by_key(|moment| moment.visit.time);
        if moments.len() > Site::FIRST_VISITS {
            moments.drain(Site::FIRST_VISITS..moments.len() - 1);
        }
        for (index, moment) in moments.iter_mut().enumerate() {
            moment.number = if index < Site::FIRST_VISITS {
                index as u64 + 1
            } else {
                count
            };
        }
        Self {
            count,
            thread_counts,
            moments,
        }
    }

    /// Those that came at least once.
    pub fn threads(&self) -> Vec<u16> {
        let came = self.thread_counts.iter().positions(|&count| count > 0);
        came.map(|thread| thread as u16).collect()
    }
}
