//! What the host thread can ask for beyond instructions: NumPy's built-ins, and Python's `print`.

pub(crate) mod builtins;
pub(crate) mod print;
