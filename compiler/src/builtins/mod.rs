//! Built-ins: which names does the language bring, and where may each be used?
//!
//! `table.rs` lists them all. A spelling is a dotted path such as `cuda.atomic.add`, and the
//! start of a spelling, such as `cuda.atomic`, is a namespace. A method's spelling is `.sum`.

mod missing;
mod table;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use tgc_assembler::{Dtype, HostFunction, Intrinsic, Layout, Opcode, PositionKind};

pub(crate) use missing::{advice_for, removed_from_numpy};

/// One row of the table.
#[derive(Debug)]
pub(crate) struct Builtin {
    /// Separated by spaces.
    spellings: &'static str,
    pub availability: Availability,
    /// Python's notation. Calls are checked against it; a method's first parameter is its array.
    pub signature: &'static str,
    pub meaning: &'static str,
    pub action: Action,
}

/// A row is equal only to itself.
impl PartialEq for Builtin {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Builtin {}

impl std::hash::Hash for Builtin {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.signature.hash(state);
    }
}

/// Where a built-in may be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Availability {
    Anywhere,
    Kernel,
    Host,
}

/// What the compiler makes of a built-in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Action {
    Decorator(Decorator),
    Number(f64),
    ModuleName,
    /// A dtype, which casts when called.
    Dtype(Dtype),
    /// `np.dtype`.
    DescribeDtype,
    /// `int`, `float` or `complex`, which stand for this dtype.
    PythonType(Dtype),
    /// A name that only annotations and signatures use.
    Annotation,
    Position(PositionKind),
    Device(Device),
    Maths(Maths),
    /// One instruction, on the arguments in their order.
    Intrinsic(Intrinsic),
    /// The routine of this name in `lower/library/`, with `None` for an argument that is left out.
    Library(&'static str),
    Create(Create),
    Whole(Whole),
    Length,
    Reshape,
    Reinterpret,
    Range,
    Construct(Construct),
    Print,
    Text,
    DoNothing,
}

/// A name that only a `for`, a `raise` or the definition of a class can use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Construct {
    Enumerate,
    Zip,
    Exception,
    /// `collections.namedtuple`
    MakeNamedTuple,
    Base(ClassKind),
    Auto,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ClassKind {
    NamedTuple,
    Enum,
    IntEnum,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Decorator {
    Kernel,
    Function,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Device {
    Grid,
    GridSize,
    SharedArray,
    LocalArray,
    Barrier(Opcode),
    ThisGrid,
    Atomic(Opcode),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Maths {
    /// The opcode on its arguments as they are.
    Plain(Opcode),
    /// The opcode on floats, to which integers are converted.
    OnFloats(Opcode),
    /// Rounds in this way, and gives an integer.
    ToInteger(Opcode),
    /// Rounds towards zero, and keeps the type.
    Truncate,
    /// `min` or `max`.
    Extreme(Opcode),
    Logarithm,
    IsNan,
    IsInfinite,
    IsFinite,
}

/// The host's ways to make an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Create {
    /// `Empty`, `Zeros` or `Full`, with the shape of the first argument or of its array.
    Filled(HostFunction),
    Ones,
    Arange,
    Linspace,
    Array,
    /// The array itself if it has this layout, and else a copy.
    InOrder(Layout),
    Copy,
    CopyToHost,
    Flatten,
    Seed,
    Rand,
    Random,
    RandomInteger,
}

/// The host's operations on whole arrays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Whole {
    /// One array in, one value out.
    Apply(HostFunction),
    SortInPlace,
    Fill,
    Dot,
    AllClose,
    ArrayEqual,
}

impl Builtin {
    pub(crate) fn name(&self) -> &'static str {
        self.signature.split('(').next().unwrap_or_default()
    }

    /// Each as it is written: `a`, `dtype=float64` or `*values`.
    pub(crate) fn parameters(&self) -> impl Iterator<Item = &'static str> + use<> {
        let inside = self.signature.split(['(', ')']).nth(1).unwrap_or_default();
        inside.split_terminator(", ")
    }

    /// Whether it gives a constant when it is given constants.
    pub(crate) fn folds(&self) -> bool {
        use Action::*;
        matches!(
            self.action,
            Number(_)
                | ModuleName
                | Dtype(_)
                | DescribeDtype
                | PythonType(_)
                | Intrinsic(_)
                | Maths(_)
                | Length
                | Text
                | Whole(self::Whole::Apply(HostFunction::Sum))
        )
    }
}

/// What a path leads to.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Member {
    Builtin(&'static Builtin),
    Namespace(&'static str),
}

/// The namespace of the methods of arrays, whose spellings start with their dot.
pub(crate) const METHODS: &str = "";

/// Other names for namespaces.
const ALIASES: &[(&str, &str)] = &[
    ("numpy", "np"),
    ("numba.cuda", "cuda"),
    ("numba.types", "numba"),
    ("np.testing", "np.testing"),
    ("np.linalg", "np.linalg"),
    ("cuda.const", "cuda.const"),
];

static PATHS: LazyLock<BTreeMap<&str, Member>> = LazyLock::new(|| {
    let mut paths = BTreeMap::new();
    for builtin in table::BUILTINS {
        for spelling in builtin.spellings.split(' ') {
            paths.insert(spelling, Member::Builtin(builtin));
            for (dot, _) in spelling.match_indices('.') {
                paths.insert(&spelling[..dot], Member::Namespace(&spelling[..dot]));
            }
        }
    }
    for &(alias, namespace) in ALIASES {
        paths.insert(alias, Member::Namespace(namespace));
    }
    paths
});

/// Looks up a name that stands alone.
pub(crate) fn bare(name: &str) -> Option<Member> {
    PATHS.get(name).copied()
}

pub(crate) fn member(namespace: &str, name: &str) -> Option<Member> {
    bare(&format!("{namespace}.{name}"))
}

pub(crate) fn bare_names() -> impl Iterator<Item = &'static str> {
    let paths = PATHS.keys().copied();
    paths.filter(|path| !path.is_empty() && !path.contains('.'))
}

pub(crate) fn member_names(namespace: &str) -> impl Iterator<Item = &'static str> {
    let inside = move |path: &&'static str| path.strip_prefix(namespace)?.strip_prefix('.');
    PATHS
        .keys()
        .filter_map(inside)
        .filter(|name| !name.contains('.'))
}

/// A spelling that ends in this name, for someone who looked for it in the wrong module.
pub(crate) fn spelling_of(name: &str) -> Option<&'static str> {
    let ends_in_name =
        |path: &&str| path.rsplit('.').next() == Some(name) && !path.starts_with('.');
    PATHS
        .keys()
        .copied()
        .filter(ends_in_name)
        .min_by_key(|path| path.len())
}

/// How to reach a built-in whose bare name the user has taken.
pub(crate) fn qualified_spelling(name: &str) -> Option<&'static str> {
    let Member::Builtin(builtin) = bare(name)? else {
        return None;
    };
    let mut spellings = builtin.spellings.split(' ');
    spellings.find(|it| it.contains('.') && !it.starts_with('.'))
}

#[cfg(test)]
mod tests {
    use tgc_diagnostics::{FileId, Span};

    use super::*;

    #[test]
    fn every_spelling_leads_to_its_own_row() {
        for builtin in table::BUILTINS {
            for spelling in builtin.spellings.split(' ') {
                let found = bare(spelling);
                assert!(
                    matches!(found, Some(Member::Builtin(row)) if std::ptr::eq(row, builtin)),
                    "{spelling}"
                );
            }
        }
    }

    #[test]
    fn nothing_is_both_built_in_and_missing() {
        let span = Span::new(FileId(0), 0..0);
        let names = PATHS.keys().filter_map(|path| path.rsplit('.').next());
        let both: Vec<_> = names.filter(|it| advice_for(it, span).is_some()).collect();
        assert!(both.is_empty(), "take {both:?} out of missing.rs");
    }
}
