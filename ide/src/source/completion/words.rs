//! What completion offers beside names.

pub(super) const IN_EXPRESSIONS: &[&str] = &[
    "True", "False", "None", "and", "or", "not", "in", "is", "if", "else", "lambda",
];

pub(super) const STARTING_STATEMENTS: &[&str] = &[
    "elif", "for", "while", "match", "case", "break", "continue", "return", "pass", "assert",
    "raise", "def", "import", "from",
];

/// Each with its meaning.
pub(super) const AXES: &[(&str, &str)] = &[
    ("x", "Along the first axis."),
    ("y", "Along the second axis."),
    ("z", "Along the third axis."),
];

pub(super) const OF_ARRAYS: &[(&str, &str)] = &[
    ("shape", "The size of each dimension, as a tuple."),
    ("size", "The number of elements."),
    ("ndim", "The number of dimensions."),
    ("dtype", "The type of the elements."),
    (
        "T",
        "A copy with the dimensions in reverse order. Only for host code.",
    ),
];

/// A label, a meaning, and what is inserted.
type Snippet = (&'static str, &'static str, &'static str);

pub(super) const SNIPPETS: &[Snippet] = &[(
    "for range",
    "A counting loop",
    "for ${1:index} in range(${2:n}):\n\t${0:pass}",
)];

pub(super) const TOP_LEVEL_SNIPPETS: &[Snippet] = &[
    (
        "kernel def",
        "A kernel with a thread for each element",
        "@kernel\ndef ${1:name}(${2:a}):\n\ti = grid(1)\n\tif i < $2.size:\n\t\t${0:pass}",
    ),
    (
        "launch",
        "A launch of a kernel",
        "${1:name}[${2:blocks}, ${3:threads}]($0)",
    ),
];

pub(super) const FUNCTION_SNIPPETS: &[Snippet] = &[
    (
        "for stride",
        "A loop in which the grid strides through an array",
        "for ${1:i} in range(grid(1), ${2:a}.size, gridsize(1)):\n\t${0:pass}",
    ),
    (
        "shared array",
        "An array that the threads of a block share",
        "${1:tile} = shared.array(${2:32}, ${3:float32})",
    ),
];
