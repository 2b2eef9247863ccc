//! Runs a [`tgc_assembler::Program`] on a simulated GPU.
//!
//! From the outside in: a `device` has the memory, `run` gives the host thread and each block of a
//! launch their turns, `engine` runs one block, and `lanes` applies one operation to its threads.
//! `tools` and `hardware` watch a run, which knows nothing of them.

mod array;
mod budget;
mod checks;
mod decode;
mod device;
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
pub use device::{Device, DeviceArgument, DeviceArray};
#[doc(hidden)]
pub use device::{DeviceView, StoredArgument, StoredLaunch, StoredMemory};
pub use engine::ThreadStatus;
pub use hardware::profiler::profile;
pub use monitor::{Monitor, Progress};
#[doc(hidden)]
pub use outcome::AttemptCounts;
pub use outcome::{Ending, LaunchRecord, Outcome, Whereabouts};
pub use request::{Argument, Entry, Settings};
pub use run::{Module, run};
pub use tgc_diagnostics::naming::Grid;
pub use tools::film::{
    CellAccess, Change, Events, Film, FilmArray, FilmFinding, FilmMoment, Frame, History, NoFilm,
    Pace, RegisterChange, Shot, Status, User, Values, record,
};
#[doc(hidden)]
pub use tools::film::{
    Coverage, Exchange, FilmVariable, Footage, Holder, ThreadPairs, VariableChange, record_run,
};
pub use tools::hover::{Contents, Focus, Recording, Scene, Site, Visit, watch};
#[doc(hidden)]
pub use tools::overview::{
    Author, CellContent, CellUpdate, Overview, OverviewArray, OverviewFrame, OverviewLaunch,
};
pub use tools::replay::{
    Arrival, CallFrame, Finding, GlobalArray, MemoryAccess, Moment, Replay, Writer,
};
