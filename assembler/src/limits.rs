//! The sizes that the machine allows.

pub const THREADS_PER_BLOCK: u32 = 1024;
/// A warp is this many consecutive threads of a block, whatever machine is profiled.
pub const WARP_SIZE: u32 = 32;
pub const THREADS_PER_LAUNCH: u32 = i32::MAX as u32;
/// The shared memory of one block, counted as on a GPU, where a `uint8` takes one byte.
pub const SHARED_BYTES: u32 = 4 * SHARED_WORDS;
/// The same in words, for a bare program.
pub const SHARED_WORDS: u32 = 12_288;
/// The local arrays of one thread, over all its calls, in words.
pub const LOCAL_WORDS: u32 = 131_072;
pub const CALL_DEPTH: u32 = 1024;
pub const ARRAY_DIMENSIONS: usize = 3;
/// The size of each of the two register files.
pub const REGISTERS: u32 = 256;
/// The spill slots of each width in one function.
pub const SLOTS: u32 = 1 << 20;
/// The virtual registers of each width in one function.
pub const VIRTUAL_REGISTERS: u32 = 1 << 24;
