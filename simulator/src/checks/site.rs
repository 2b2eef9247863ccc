//! Where a finding about memory happened, as data, for the tools that show it.

use tgc_assembler::Space;
use tgc_diagnostics::Usage;

/// What the checker knows about a race, or about a read of an unwritten element.
#[derive(Clone, Copy)]
pub(crate) struct RaceSite {
    pub space: Space,
    pub word: i32,
    pub access: ThreadAccess,
    /// The earlier access of a race.
    pub rival: Option<ThreadAccess>,
}

/// One thread's access.
#[derive(Clone, Copy)]
pub(crate) struct ThreadAccess {
    pub address: u32,
    pub block: u32,
    pub lane: usize,
    pub usage: Usage,
}
