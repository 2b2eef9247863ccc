//! Built-ins: which names does the language bring, and where may each be used?
//!
//! `table/` lists them all. A spelling is a dotted path such as `cuda.atomic.add`, and the
//! start of a spelling, such as `cuda.atomic`, is a namespace. A method's spelling is `.sum`.

mod missing;
mod table;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use tgc_assembler::{Dtype, HostFunction, Intrinsic, Layout, Measure, Opcode, PositionKind};

use crate::syntax::ast::{BinaryOp, CompareOp, UnaryOp};

pub(crate) use missing::{advice_for, lacking, removed_from_numpy};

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
    /// Another name for `None`.
    NewAxis,
    /// A dtype, which casts when called.
    Dtype(Dtype),
    /// `np.dtype`.
    DescribeDtype,
    /// `int`, `float` or `complex`, which stand for this dtype.
    PythonType(Dtype),
    /// A name that only annotations and signatures use.
    Annotation,
    Position(PositionKind),
    WarpSize,
    LaneId,
    Cost(Measure),
    /// A call that involves the warp.
    Warp(Intrinsic),
    Device(Device),
    Maths(Maths),
    /// One instruction, on the arguments in their order.
    Intrinsic(Intrinsic),
    Fence(Intrinsic),
    /// A function of numbers of one type, which on the host also applies to each element of arrays.
    /// A parameter that is called `exponent` stays an integer.
    Numeric(Takes, Body),
    /// One of NumPy's, which takes `out`: what it does to real numbers, and to a complex one if
    /// that differs.
    Ufunc(&'static Action, Option<Body>),
    Operator(Operator),
    /// The second argument or the third, as the first says.
    Choose,
    /// The routine of this name in `lower/library/`, and what it needs each argument to be. It gets
    /// `None` for one that is left out.
    Library(&'static str, &'static [Needs]),
    /// The dtype of `cuda.random`'s states.
    StateDtype,
    Create(Create),
    Whole(Whole),
    Inspect(Inspect),
    /// Makes one of CUDA's vectors, of so many numbers of this type.
    Vector(Dtype, usize),
    Length,
    Reshape,
    Reinterpret,
    Range,
    Construct(Construct),
    Print,
    Text,
    DoNothing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Inspect {
    Type,
    IsInstance,
    Item,
    /// A tuple's `.index`.
    Place,
    /// `tuple`.
    Items,
    /// `np.iinfo`.
    IntegerLimits,
    /// `np.finfo`.
    FloatLimits,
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
    Exception,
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
    ConstantArray,
    Barrier(Opcode),
    ThisGrid,
    Atomic(Opcode),
    /// An atomic that is an intrinsic.
    AtomicRow(Intrinsic),
    CompareAndSwap,
}

/// The type to which a function of numbers converts its arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Takes {
    /// That of maths such as `sqrt`.
    Floats,
    /// The complex type with such parts.
    Complex,
    /// The one in which they meet, if they are all integers.
    Integers,
    /// The same, if none is complex.
    Reals,
    /// The same, whatever they are.
    Numbers,
    Only(Dtype),
}

/// What computes a function of numbers. The result has the arguments' type, unless this says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Body {
    Compute(Opcode),
    Row(Intrinsic),
    /// An intrinsic that gives an `int32`.
    WordOf(Intrinsic),
    /// The routine of this name in `lower/library/`.
    Routine(&'static str),
    /// A routine that gives a `bool`.
    Test(&'static str),
    /// A routine that gives something else, and so cannot be applied to arrays.
    Other(&'static str),
}

impl Body {
    pub(crate) fn gives_bool(self) -> bool {
        match self {
            Self::Compute(opcode) => opcode.is_comparison(),
            other => matches!(other, Self::Test(_)),
        }
    }
}

/// What an argument of a routine must be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Needs {
    Integer,
    Real,
    Number,
    /// A number, an array or a list.
    Numbers,
    /// The same, of which a number too becomes an array.
    Array,
    /// Integers in one dimension.
    Counts,
    Text,
    /// An array of `cuda.random`'s states.
    States,
    /// The default stream, which is 0.
    NoStream,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Operator {
    Unary(UnaryOp),
    Binary(BinaryOp),
    /// The same, for numbers alone, which cannot be changed in place.
    Augmented(BinaryOp),
    /// `b in a`
    Contains,
    /// `a[b]`
    GetItem,
    /// `a[b] = c`
    SetItem,
    Compare(CompareOp),
    QuotientAndRemainder,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Maths {
    /// The opcode on its arguments as they are.
    Plain(Opcode),
    /// The opcode in the type in which its arguments meet, however narrow, as NumPy has it.
    Promoted(Opcode),
    /// The opcode on floats, to which integers are converted.
    OnFloats(Opcode),
    /// Rounds in this way, and gives an integer.
    ToInteger(Opcode),
    /// Rounds towards zero, and gives the type that `floor` does.
    ToWhole,
    /// `math.pow`.
    FloatPower,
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
    /// The same for any layout.
    AsArray,
    Concatenate,
    Copy,
    CopyToHost,
    Flatten,
    Seed,
    Rand,
    Random,
    RandomInteger,
    Randn,
    Normal,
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

/// The types for which Numba has a function of floats, beside `float32` and `float64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Forms {
    IntegersAndFloat16,
    Integers,
    NoOthers,
}

impl Action {
    /// `None` unless it is a function of floats.
    pub(crate) fn forms(self) -> Option<Forms> {
        use {Intrinsic::*, Opcode::*};
        Some(match self {
            Self::Maths(Maths::OnFloats(Divide)) => return None,
            Self::Maths(Maths::OnFloats(Tangent | HyperbolicTangent | ArcTangent2)) => {
                Forms::Integers
            }
            Self::Maths(Maths::OnFloats(_) | Maths::Logarithm)
            | Self::Numeric(Takes::Floats, Body::Row(Logarithm10)) => Forms::IntegersAndFloat16,
            Self::Maths(Maths::FloatPower)
            | Self::Numeric(Takes::Complex, _)
            | Self::Numeric(
                Takes::Floats,
                Body::Other(_)
                | Body::Row(
                    CopySign | TruncatedRemainder | NearestRemainder | Scale | FusedMultiplyAdd
                    | CubeRoot,
                ),
            ) => Forms::NoOthers,
            Self::Numeric(Takes::Floats, _) => Forms::Integers,
            _ => return None,
        })
    }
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
                | NewAxis
                | Dtype(_)
                | DescribeDtype
                | PythonType(_)
                | Intrinsic(_)
                | Maths(_)
                | Numeric(..)
                | Ufunc(..)
                | Operator(_)
                | Choose
                | Inspect(
                    self::Inspect::Items
                        | self::Inspect::IntegerLimits
                        | self::Inspect::FloatLimits
                )
                | StateDtype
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

/// The namespace of [`Action::Cost`].
pub(crate) const COSTS: &str = "launch_cost";

/// Other names for namespaces.
const ALIASES: &[(&str, &str)] = &[
    ("numpy", "np"),
    ("numba.cuda", "cuda"),
    ("tgc", "tgc"),
    ("tgc.cuda", "cuda"),
    ("numba.types", "numba"),
    ("cuda.types", "numba"),
    ("numba.core", "numba.core"),
    ("numba.core.types", "numba"),
    ("libdevice", "cuda.libdevice"),
    ("np.linalg", "np.linalg"),
];

static PATHS: LazyLock<BTreeMap<&str, Member>> = LazyLock::new(|| {
    let mut paths = BTreeMap::new();
    for builtin in table::rows() {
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

/// Every path that leads to a built-in, such as `cuda.atomic.add`.
pub fn spellings() -> impl Iterator<Item = &'static str> {
    table::rows().flat_map(|builtin| builtin.spellings.split(' '))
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

/// How to call a built-in function whose bare name the user has taken.
pub(crate) fn qualified_spelling(name: &str) -> Option<&'static str> {
    let Member::Builtin(builtin) = bare(name)? else {
        return None;
    };
    let mut spellings = builtin.spellings.split(' ');
    let spelling = spellings.find(|it| it.contains('.') && !it.starts_with('.'));
    spelling.filter(|_| builtin.signature.contains('('))
}

#[cfg(test)]
mod tests {
    use tgc_diagnostics::{FileId, Span};

    use super::*;

    #[test]
    fn every_spelling_leads_to_its_own_row() {
        for builtin in table::rows() {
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
        // The names of CUDA C are right only in libdevice.
        let paths = PATHS.keys().filter(|path| !path.contains("libdevice"));
        let names = paths.filter_map(|path| path.rsplit('.').next());
        let both: Vec<_> = names.filter(|it| advice_for(it, span).is_some()).collect();
        assert!(both.is_empty(), "take {both:?} out of missing.rs");
    }
}
