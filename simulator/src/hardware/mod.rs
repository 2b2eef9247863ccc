//! How long would a launch take on a GPU, and why?
//!
//! The engine computes the results, one block after another. The `profiler` watches it, and the
//! `tracer` writes down what each warp did. The machine here then plays those traces against the
//! clock, so a [`Description`] changes times and never results.
//!
//! ```text
//! gpu ─┬─ dispatcher             hands blocks to cores, as far as `occupancy` allows
//!      ├─ core ─┬─ scheduler     picks a ready `warp` for the processing elements
//!      │        ├─ scoreboard    holds a warp back until the loads that it needs have come
//!      │        └─ load_store ─┬─ banks               shared memory
//!      │                       └─ coalescer, cache    global and local memory
//!      └─ memory                 channels that all cores share, and atomics
//! ```
//!
//! Nothing ticks: each part knows the cycle at which it is next free, so idle cycles cost nothing.

mod banks;
mod cache;
mod coalescer;
mod constant;
mod core;
mod costs;
mod description;
mod dispatcher;
mod event;
mod gpu;
mod interleaving;
mod load_store;
mod log;
mod memory;
mod occupancy;
mod profile;
pub(crate) mod profiler;
mod roofline;
mod scheduler;
mod scoreboard;
mod thread_counts;
mod trace;
mod tracer;
mod warp;

pub use banks::{Passes, bank_passes};
pub use coalescer::{coalesce, element_bytes};
#[doc(hidden)]
pub use constant::constant_turns;
pub use description::Description;
pub use event::{Event, Listener, WarpId};
pub use profile::{
    Accesses, Counters, LaunchProfile, Limit, Occupancy, Profile, Residence, Stall, Stalls, Traffic,
};
#[doc(hidden)]
pub use roofline::Roofline;
