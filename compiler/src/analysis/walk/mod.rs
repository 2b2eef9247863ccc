mod known;
pub(crate) use known::{Address, Known, Memory, View};
