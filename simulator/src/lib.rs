//! Runs a [`tgc_assembler::Program`] on a simulated GPU.
//!
//! From the outside in: `machine` has the memory and the host thread, `grid` gives each block of a
//! launch its turn, `engine` runs one block, and `lanes` applies one operation to its threads.

mod array;
mod budget;
mod checks;
mod decode;
mod engine;
mod findings;
mod grid;
pub mod hardware;
mod host;
mod lanes;
mod machine;
mod memory;
mod monitor;
#[cfg(test)]
mod numpy_cases;
mod observer;
mod outcome;
mod record;
mod replay;
mod request;
mod watch;
mod workers;

pub use array::Array;
pub use budget::Budget;
pub use machine::{profile, run, watch};
pub use monitor::{Monitor, Progress};
pub use outcome::{Ending, LaunchRecord, Outcome, Whereabouts};
pub use record::{
    CellAccess, Change, Events, Film, FilmArray, FilmFinding, FilmMoment, Frame, History, NoFilm,
    Pace, RegisterChange, Shot, Status, User, Values, record,
};
pub use replay::{
    Arrival, CallFrame, Finding, GlobalArray, MemoryAccess, Moment, Replay, ThreadStatus, Writer,
};
pub use request::{Argument, Entry, Settings};
pub use tgc_diagnostics::naming::Grid;
pub use watch::{Contents, Focus, Recording, Scene, Site, Visit};
