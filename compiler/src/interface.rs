//! What callers give the compiler, and what they get back.

use tgc_assembler::{DebugType, Number, Program, Type, limits};
use tgc_diagnostics::{Diagnostic, SourceFile, Sources};

use crate::excerpt::ArgumentType;

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    pub optimise: bool,
    /// The size of each register file.
    pub max_registers: u32,
    /// Whether register allocation is left out, and debug information with it.
    pub virtual_registers: bool,
    /// Whether the program watches for overflow and for variables that have no value.
    pub checks: bool,
    pub entry: Entry,
    /// Whether the program gets [`crate::Probe`]s. They change no finding.
    pub probes: bool,
    /// `None` lets each file choose: a `.py` file that imports `numba` gets Numba's rules.
    pub typing: Option<Typing>,
    /// Whether IR that is read must be in SSA already.
    pub require_ssa: bool,
    /// Whether [`crate::compile_ir`] also reports what the analyses find.
    pub analyse_ir: bool,
}

/// A set of typing rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Typing {
    /// Integers are `int32` unless they must be wider, and constants adapt to a `float32`.
    Tk,
    /// The types that Numba gives on a GPU, and that Python and NumPy give on the host.
    Numba,
}

impl std::fmt::Display for Typing {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(match self {
            Self::Tk => "by the rules of .tk",
            Self::Numba => "by Numba's rules",
        })
    }
}

impl Default for Options {
    fn default() -> Self {
        Self {
            optimise: true,
            max_registers: limits::REGISTERS,
            virtual_registers: false,
            checks: true,
            entry: Entry::Host,
            probes: false,
            typing: None,
            require_ssa: false,
            analyse_ir: false,
        }
    }
}

/// Where the program starts.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Entry {
    Host,
    /// The host code and then one of [`crate::tests()`], with only the functions that they reach.
    Test {
        name: String,
    },
    /// A direct launch: the program has no host code, and this is its only kernel.
    Kernel {
        name: String,
        parameters: Vec<Type>,
    },
    /// The same, with any types of the source.
    #[doc(hidden)]
    TypedKernel {
        name: String,
        parameters: Vec<ArgumentType>,
    },
    /// The kernels of [`crate::compile_excerpts`], in their order.
    #[doc(hidden)]
    Excerpts,
    /// A device function and what it calls, with no host code or kernel. It comes first in the
    /// module. Nothing launches it, so this is for [`crate::lower()`].
    Function {
        name: String,
        parameters: Vec<Type>,
    },
}

impl Entry {
    pub(crate) fn parameters(&self) -> Vec<ArgumentType> {
        match self {
            Self::Host | Self::Test { .. } | Self::Excerpts => Vec::new(),
            Self::TypedKernel { parameters, .. } => parameters.clone(),
            Self::Kernel { parameters, .. } | Self::Function { parameters, .. } => parameters
                .iter()
                .map(|&it| DebugType::from(it).into())
                .collect(),
        }
    }
}

/// Where other `.tk` files come from.
pub trait Imports {
    /// `from other import f` asks for `"other"`. An error is the reason, for the message.
    fn read(&self, module: &str) -> Result<SourceFile, String>;
}

/// For a program that stands alone.
#[derive(Clone, Copy, Debug, Default)]
pub struct NoImports;

impl Imports for NoImports {
    fn read(&self, _module: &str) -> Result<SourceFile, String> {
        Err("this program has no files beside it".to_owned())
    }
}

#[derive(Debug)]
#[non_exhaustive]
pub struct Compilation {
    pub sources: Sources,
    pub diagnostics: Vec<Diagnostic>,
    /// `None` after an error that leaves nothing to run.
    pub program: Option<Program>,
}

/// A [`Compilation`] without its program.
#[derive(Debug)]
#[non_exhaustive]
pub struct Analysis {
    pub sources: Sources,
    pub diagnostics: Vec<Diagnostic>,
    pub can_run: bool,
}

impl Analysis {
    pub(crate) fn of(lowered: Lowering) -> Self {
        Self {
            sources: lowered.sources,
            diagnostics: lowered.diagnostics,
            can_run: lowered.module.is_some(),
        }
    }
}

/// A file as IR, optimised if the options ask for that.
#[derive(Debug)]
#[non_exhaustive]
pub struct Lowering {
    pub sources: Sources,
    pub diagnostics: Vec<Diagnostic>,
    /// `None` after an error that leaves nothing to run.
    pub module: Option<crate::ir::Module>,
}

/// A stage of the compiler that can be printed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    Tokens,
    Ast,
    Ir,
    /// The source, with the threads that run each line and the values that differ between them.
    Uniformity,
    /// The control-flow graph, for Graphviz.
    Cfg,
    /// The source, with the type of each variable and expression.
    Types,
}

#[derive(Debug)]
#[non_exhaustive]
pub struct Printed {
    pub sources: Sources,
    pub diagnostics: Vec<Diagnostic>,
    /// `None` if an error came before the stage.
    pub text: Option<String>,
}

/// The tests that a file defines.
#[derive(Debug)]
#[non_exhaustive]
pub struct Tests {
    pub sources: Sources,
    /// Only its syntax errors.
    pub diagnostics: Vec<Diagnostic>,
    pub names: Vec<String>,
    /// For each name, its place in the `def` that counts.
    #[doc(hidden)]
    pub definitions: Vec<tgc_diagnostics::Span>,
}

/// The kernels that a file defines or imports.
#[derive(Debug)]
#[non_exhaustive]
pub struct Kernels {
    pub sources: Sources,
    pub diagnostics: Vec<Diagnostic>,
    pub kernels: Vec<KernelSignature>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct KernelSignature {
    pub name: String,
    pub parameters: Vec<KernelParameter>,
    pub typing: Typing,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct KernelParameter {
    pub name: String,
    pub annotation: Option<Type>,
    /// The annotation, even if the machine lacks its type.
    #[doc(hidden)]
    pub declared: Option<DebugType>,
    /// Its dimensions, as far as the kernel's body shows.
    pub used_as_array: Option<u8>,
    pub default: Option<Number>,
}
