//! The tools that watch a run: a `film` of one block, an `overview` of all of them, the values for an
//! editor's `hover`, and the debugger's `replay`.

pub(crate) mod film;
pub(crate) mod hover;
pub(crate) mod overview;
pub(crate) mod replay;
