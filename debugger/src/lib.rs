//! Steps through a run, forwards and backwards.
//!
//! A [`Session`] is the one core: it adds lines, names and breakpoints to the simulator's replay.
//! A front words it for a user: [`Terminal`] as gdb would, text in and text out, and [`dap`] for an editor.

pub mod dap;
mod expression;
mod model;
mod session;
mod terminal;

pub use model::{
    Breakpoint, Direction, Disassembled, Frame, Line, Mistake, Motion, Place, Stop, Target, Thread,
    ThreadState, Variable, Write,
};
pub use session::Session;
pub use terminal::Terminal;
