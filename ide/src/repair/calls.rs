//! What may a call do to the arrays that it is given, to judge by its name? Anything, unless it is
//! listed here.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Effect {
    /// It changes nothing, and gives a number.
    #[default]
    Counts,
    /// It changes nothing, and gives something new.
    Copies,
    /// It changes nothing, but what it gives may share an argument's elements.
    Views,
    Changes,
}

const COUNTING: &str = "len int float bool min max abs round range grid gridsize \
    int32 int64 uint32 uint64 float32 float64 sum mean all any item";
const COPYING: &str = "print str repr format copy astype tolist flatten array arange linspace \
    zeros ones empty full zeros_like ones_like empty_like full_like to_device device_array \
    device_array_like synchronize allclose array_equal";
/// Modules whose functions only read their arguments, but for those of [`CHANGING`].
const READING_MODULES: &str = "np numpy plt sns time timeit logging logger log warnings json os";
const CHANGING: &str = "copyto shuffle put putmask place fill_diagonal at out";
const RESIZING: &str = "append extend insert pop remove clear resize";

/// For the call whose bracket is the word at `open`.
pub(super) fn effect(words: &[&str], open: usize) -> Effect {
    let is_among = |list: &str, word: &str| list.split(' ').any(|it| it == word);
    let name = words[open - 1];
    let mut root = open - 1;
    while root >= 2 && words[root - 1] == "." {
        root -= 2;
    }
    let has_output = words.windows(2).any(|it| matches!(it, ["out" | "to", "="]));
    let is_report = name.starts_with("save") || name.starts_with("assert");
    match name {
        _ if has_output || is_among(CHANGING, name) => Effect::Changes,
        // With its result dropped, it is there for what it writes, as `np.add(a, b, c)` is.
        _ if root == 0 && matches!(words[0], "np" | "numpy") && !is_report => Effect::Changes,
        _ if words[root] == "math" || is_among(COUNTING, name) => Effect::Counts,
        _ if is_among(COPYING, name) => Effect::Copies,
        "copy_to_host" if words.get(open + 1) == Some(&")") => Effect::Copies,
        "reshape" | "ravel" | "view" | "enumerate" | "zip" => Effect::Views,
        _ if root + 1 < open && is_among(READING_MODULES, words[root]) => Effect::Views,
        _ => Effect::Changes,
    }
}

/// Whether a method changes how many elements its list or array has.
pub(super) fn resizes(method: &str) -> bool {
    RESIZING.split(' ').any(|it| it == method)
}

pub(super) fn is_measure(attribute: &str) -> bool {
    matches!(attribute, "shape" | "size" | "ndim" | "dtype")
}
