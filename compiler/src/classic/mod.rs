//! The classic target: how does one launch run on TinyGPU's 17 instructions?
//!
//! `flatten` copies the kernel and all that it calls into one function of `int32` values, with the
//! launch's sizes and addresses as constants. On the way, `arithmetic` and `memory` replace what
//! TinyGPU lacks, mostly by the routines of `routines.tk`. The usual code generator then selects
//! instructions and registers, and `write` spells those in the classic subset.
//!
//! TinyGPU stops at an overflow. So the IR comes in unoptimised, and no pass that runs here moves
//! an instruction to where the source would not have run it.

mod arithmetic;
mod flatten;
mod memory;
mod routines;
mod support;
mod write;

use tgc_diagnostics::{Code, Diagnostic, Sources};

use crate::{Options, codegen, ir, optimise};

/// The most words of global memory that a launch may take.
const MEMORY_WORDS: u64 = 1 << 28;

/// One launch, as it is when its kernel starts.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Launch {
    /// The name of its function in the module.
    pub kernel: String,
    pub blocks: [u32; 3],
    pub threads: [u32; 3],
    /// One for each parameter.
    pub arguments: Vec<Argument>,
    /// Global memory from address 0, with one word for each element of any type.
    pub memory: Vec<i32>,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Argument {
    Scalar(i32),
    /// A part of [`Launch::memory`], which other arguments may share.
    Array {
        address: u32,
        shape: Vec<u32>,
    },
}

impl Launch {
    fn block_count(&self) -> u32 {
        self.blocks.iter().product()
    }

    fn block_size(&self) -> u32 {
        self.threads.iter().product()
    }

    fn thread_count(&self) -> u64 {
        u64::from(self.block_count()) * u64::from(self.block_size())
    }
}

/// What a kernel does that TinyGPU cannot, and a note if it has 64-bit integers.
pub fn check(module: &ir::Module, kernel: &str, sources: &Sources) -> Vec<Diagnostic> {
    let mut functions = module.functions.iter();
    match functions.find(|(_, function)| function.name == kernel) {
        Some((kernel, _)) => support::check(module, kernel, sources),
        None => {
            let message = format!("there is no kernel `{kernel}`");
            vec![Diagnostic::new(Code::Unsupported, None, message)]
        }
    }
}

/// The text of a `.tgpu` file for the launch, or the errors that prevent it.
///
/// `module` is the unoptimised result of [`crate::lower()`]. The launch must be within the machine's
/// limits, and its arguments must suit the kernel.
pub fn generate(
    module: &ir::Module,
    sources: &Sources,
    launch: &Launch,
    options: &Options,
) -> Result<String, Vec<Diagnostic>> {
    let mut errors = check(module, &launch.kernel, sources);
    errors.retain(Diagnostic::is_error);
    let mut functions = module.functions.values();
    let kernel = functions.find(|function| function.name == launch.kernel);
    let Some(kernel) = kernel.filter(|_| errors.is_empty()) else {
        return Err(errors);
    };
    let too_big = |message: &str| vec![Diagnostic::new(Code::Limit, kernel.span, message)];
    let (function, layout) = flatten::flatten(module, kernel, launch)
        .ok_or_else(|| too_big("this kernel is too long once all its calls are inlined"))?;
    let mut flat = ir::Module::default();
    flat.functions.push(function);
    optimise::simplify(&mut flat);
    let registers = options.max_registers.max(12) - write::RESERVED_REGISTERS;
    let program = codegen::generate(&flat, sources.clone(), registers, true);
    write::write(&program, kernel, launch, &layout).ok_or_else(|| {
        too_big("this launch needs over 1 GiB for its arrays, local arrays and spills")
    })
}
