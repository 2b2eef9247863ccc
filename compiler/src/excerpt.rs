//! Excerpts: a kernel that a running Python program has made, without the rest of that program.
//!
//! Python has already run the decorators and given the outer names their values. So an excerpt is the
//! place of a function in its file, with what each of those names stood for. The package describes
//! a kernel in the JSON of these types, and a capture stores that: a field may be added, and none may go.

use serde::{Deserialize, Serialize};
use tgc_assembler::DebugType;

/// One version of a kernel, and all that it calls.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct KernelExcerpt {
    pub files: Vec<PythonFile>,
    /// The kernel comes first.
    pub functions: Vec<FunctionExcerpt>,
    /// The program's own modules, each with the members that are used.
    pub modules: Vec<(String, Bindings)>,
    /// Source that defines each [`Binding::Global`] that is a constant or a class.
    pub constants: String,
    /// The other globals. A launch passes them after the arguments.
    pub arrays: Vec<GlobalArray>,
    pub parameters: Vec<ArgumentType>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PythonFile {
    pub name: String,
    pub text: String,
    /// A notebook's cell and the text of an `exec` have none.
    pub path: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FunctionExcerpt {
    pub file: usize,
    /// That of its `def`, or `lambda`.
    pub name: String,
    /// It starts on this line, or after the decorators that do.
    pub line: u32,
    /// How many of that name come first from there, as lambdas on one line may.
    pub skipped: usize,
    pub names: Bindings,
    /// For its last parameters.
    pub defaults: Vec<Binding>,
    /// What a signature converts each argument to, and then the result.
    pub casts: Vec<Option<Cast>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Cast {
    Number(TypeName),
    /// Of so many numbers.
    Tuple(TypeName, u8),
}

pub type Bindings = Vec<(String, Binding)>;

/// What a name stood for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Binding {
    /// A path such as `math.sqrt` or `cuda`, which the language may still lack.
    Builtin(String),
    Function(usize),
    Module(usize),
    Global(String),
    Undefined,
    /// Something that no kernel can use, such as "a list".
    Unusable {
        kind: String,
        help: String,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GlobalArray {
    pub name: String,
    pub of: ArgumentType,
    /// A device array is. Of a host array, the kernel has only a copy.
    pub is_writable: bool,
}

/// The type of what a launch with no host code gives one parameter.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ArgumentType {
    /// A number, or an array of numbers.
    Numbers(TypeName),
    Records {
        dimensions: u8,
        /// Each with the array that holds it, and its own shape.
        fields: Vec<(String, TypeName, Vec<u32>)>,
    },
    Tuple {
        class: Option<Binding>,
        items: Vec<ArgumentType>,
    },
    Member {
        class: Binding,
        value: Box<ArgumentType>,
    },
    Function(Binding),
    None,
}

impl From<DebugType> for ArgumentType {
    fn from(of: DebugType) -> Self {
        Self::Numbers(TypeName(of))
    }
}

/// A type that is stored as it is written in assembly.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct TypeName(pub DebugType);

impl TryFrom<String> for TypeName {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse().map(Self)
    }
}

impl From<TypeName> for String {
    fn from(name: TypeName) -> Self {
        name.0.to_string()
    }
}
