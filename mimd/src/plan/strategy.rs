//! The twelve interpreters, by name.

use std::fmt;

/// How a warp whose PEs hold different instructions gets them all executed.
///
/// The `Opt` strategies are rebuilt from a profile of the application, and
/// those ending in `Sw` decode with a jump table instead of a tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strategy {
    /// Fetch, then try every instruction in turn.
    Basic,
    /// A sequence of single-instruction subinterpreters.
    Sis,
    /// One PE shares its instruction, and all that hold the same execute it.
    Sir,
    /// Each PE decodes its own instruction, diverging.
    Dfd,
    /// Costly micro-operations run once for all the PEs that need them.
    Csi,
    OptSis,
    OptSir,
    OptDfd,
    OptCsi,
    OptSirSw,
    OptDfdSw,
    OptCsiSw,
}

impl Strategy {
    pub const ALL: [Self; 12] = [
        Self::Basic,
        Self::Sis,
        Self::Sir,
        Self::Dfd,
        Self::Csi,
        Self::OptSis,
        Self::OptSir,
        Self::OptDfd,
        Self::OptCsi,
        Self::OptSirSw,
        Self::OptDfdSw,
        Self::OptCsiSw,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Basic => "basic",
            Self::Sis => "sis",
            Self::Sir => "sir",
            Self::Dfd => "dfd",
            Self::Csi => "csi",
            Self::OptSis => "opt-sis",
            Self::OptSir => "opt-sir",
            Self::OptDfd => "opt-dfd",
            Self::OptCsi => "opt-csi",
            Self::OptSirSw => "opt-sir-sw",
            Self::OptDfdSw => "opt-dfd-sw",
            Self::OptCsiSw => "opt-csi-sw",
        }
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL
            .into_iter()
            .find(|strategy| strategy.name() == name)
    }

    /// Whether the interpreter is built for one application.
    pub fn is_tuned(self) -> bool {
        !matches!(
            self,
            Self::Basic | Self::Sis | Self::Sir | Self::Dfd | Self::Csi
        )
    }

    pub(super) fn has_jump_table(self) -> bool {
        matches!(self, Self::OptSirSw | Self::OptDfdSw | Self::OptCsiSw)
    }
}

impl fmt::Display for Strategy {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}
