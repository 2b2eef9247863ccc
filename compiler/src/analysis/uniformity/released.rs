//! The levels as the library shows them, which were released before there was one for warps.

/// Among which threads a value is the same. A later level promises less.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Level {
    #[default]
    Grid,
    Block,
    /// It can differ within a block. See [`super::Uniformity::is_warp_uniform`].
    Divergent,
}

impl From<super::Level> for Level {
    fn from(level: super::Level) -> Self {
        match level {
            super::Level::Grid => Self::Grid,
            super::Level::Block => Self::Block,
            super::Level::Warp | super::Level::Divergent => Self::Divergent,
        }
    }
}
