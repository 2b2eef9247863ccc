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
pub mod hardware;
mod host;
mod lanes;
mod memory;
mod monitor;
#[cfg(test)]
mod numpy_cases;
mod observer;
mod outcome;
mod request;
mod run;
mod tools;

pub use array::Array;
pub use budget::Budget;
pub use monitor::{Monitor, Progress};
pub use outcome::{Ending, LaunchRecord, Outcome, Whereabouts};
pub use request::{Argument, Entry, Settings};
pub use run::{profile, run, watch};
pub use tgc_diagnostics::naming::Grid;
pub use tools::film::{
    CellAccess, Change, Events, Film, FilmArray, FilmFinding, FilmMoment, Frame, History, NoFilm,
    Pace, RegisterChange, Shot, Status, User, Values, record,
};
pub use tools::hover::{Contents, Focus, Recording, Scene, Site, Visit};
pub use tools::replay::{
    Arrival, CallFrame, Finding, GlobalArray, MemoryAccess, Moment, Replay, ThreadStatus, Writer,
};
