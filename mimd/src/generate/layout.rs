//! Where is word `x` of a PE's memory? A layout turns the micro-operations' `OWN[x]` and
//! `REMOTE[p, x]` into elements of the array `mem`.

/// How the memories of N PEs, of M words each, share one array.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Layout {
    /// `mem[N/W][M][W]`, for warps of W: PEs that use one address touch neighbouring words.
    #[default]
    Interleaved,
    /// `mem[N][M]`: each PE's words are together, so a warp's accesses never coalesce.
    Plain,
}

impl Layout {
    pub const ALL: [Self; 2] = [Self::Interleaved, Self::Plain];

    pub fn name(self) -> &'static str {
        match self {
            Self::Interleaved => "interleaved",
            Self::Plain => "plain",
        }
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|layout| layout.name() == name)
    }

    pub(super) fn shape(self) -> &'static str {
        match self {
            Self::Interleaved => "(WARPS, WORDS, WARP)",
            Self::Plain => "(WARPS * WARP, WORDS)",
        }
    }

    /// The kernel's lines that define `own`.
    pub(super) fn own_memory(self) -> &'static str {
        match self {
            Self::Interleaved => "own, lane = mem[blockIdx.x], threadIdx.x",
            Self::Plain => "own = mem[pe]",
        }
    }

    /// Rewrites each `OWN[x]` and `REMOTE[p, x]`, where `p` is a name and `x` has no brackets.
    pub(super) fn resolve(self, text: &str) -> String {
        let text = replace_indexed(text, "OWN[", |address| match self {
            Self::Interleaved => format!("own[{address}, lane]"),
            Self::Plain => format!("own[{address}]"),
        });
        replace_indexed(&text, "REMOTE[", |indices| {
            match (self, indices.split_once(", ")) {
                (Self::Interleaved, Some((pe, address))) => {
                    format!("mem[{pe} // WARP, {address}, {pe} % WARP]")
                }
                _ => format!("mem[{indices}]"),
            }
        })
    }
}

fn replace_indexed(text: &str, opening: &str, element: impl Fn(&str) -> String) -> String {
    let mut parts = text.split(opening);
    let mut replaced = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (indices, rest) = part.split_once(']').unwrap_or((part, ""));
        replaced += &element(indices);
        replaced += rest;
    }
    replaced
}
