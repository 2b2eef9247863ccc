//! A program for the machine: instructions, what the directives declare, and debug information.

use std::fmt;
use std::ops::Range;

use tgc_diagnostics::{FileId, SourceFile, Sources, Span};

use crate::{
    DebugTypes, Element, Format, HostCall, Intrinsic, Number, Opcode, Position, Space,
    Specification, Type, Width,
};

/// The latest version of the text and binary forms. It goes up when older readers would misread.
pub(crate) const VERSION: u32 = 2;

/// An instruction's address is its index in `code`.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Program {
    pub code: Vec<Instruction>,
    pub labels: Vec<Label>,
    /// In order of address, covering all of `code`. With none, the program is a bare kernel.
    pub functions: Vec<Function>,
    pub arrays: Vec<ArrayDeclaration>,
    /// How to launch a bare program.
    pub bare: BareLaunch,
    /// The files that spans point into, so that messages need no other file.
    pub sources: Sources,
    pub variables: Vec<Variable>,
    #[doc(hidden)]
    pub debug_types: DebugTypes,
    #[doc(hidden)]
    pub remarks: crate::Remarks,
    /// Where the instructions stand in assembly text, for a program read from text.
    pub listing: Option<Listing>,
}

impl Program {
    pub fn is_bare(&self) -> bool {
        self.functions.is_empty()
    }

    pub fn function(&self, id: FunctionId) -> &Function {
        &self.functions[id.0 as usize]
    }

    pub fn function_ids(&self) -> impl Iterator<Item = FunctionId> + use<> {
        (0..self.functions.len() as u32).map(FunctionId)
    }

    /// The function that holds an address.
    pub fn function_at(&self, address: u32) -> Option<FunctionId> {
        let index = self
            .functions
            .partition_point(|function| function.code.end <= address);
        (index < self.functions.len()).then_some(FunctionId(index as u32))
    }

    /// [`Self::function_at`], for the function itself.
    pub(crate) fn section_at(&self, address: u32) -> Option<&Function> {
        self.function_at(address).map(|id| self.function(id))
    }

    pub fn host(&self) -> Option<FunctionId> {
        self.function_ids()
            .find(|&id| self.function(id).kind == FunctionKind::Host)
    }

    pub fn array(&self, id: ArrayId) -> &ArrayDeclaration {
        &self.arrays[id.0 as usize]
    }

    pub fn label(&self, id: LabelId) -> &Label {
        &self.labels[id.0 as usize]
    }

    /// The place to show for an instruction: its source if it has one, else its assembly text.
    pub fn span(&self, address: u32) -> Option<Span> {
        let address = address as usize;
        let in_text = || self.listing.as_ref()?.instructions.get(address).copied();
        self.code.get(address)?.span.or_else(in_text)
    }

    /// The earliest version of the text and binary forms that can hold it.
    pub(crate) fn version(&self) -> u32 {
        let has_intrinsic = self.code.iter().any(|it| it.intrinsic().is_some());
        let mut operands = self.code.iter().flat_map(|it| &it.operands);
        let has_source_types = !self.debug_types.is_empty()
            || operands.any(|it| matches!(it, Operand::Format(it) if it.has_source_types()));
        if has_intrinsic || has_source_types {
            2
        } else {
            1
        }
    }

    /// The files that are printed and encoded: all but the assembly text itself.
    pub(crate) fn embedded_files(&self) -> impl Iterator<Item = (FileId, &SourceFile)> {
        self.sources
            .iter()
            .filter(|&(file, _)| self.is_embedded(file))
    }

    pub(crate) fn is_embedded(&self, file: FileId) -> bool {
        self.listing
            .as_ref()
            .is_none_or(|listing| listing.file != file)
    }

    /// The labels in the order in which the text defines them.
    pub(crate) fn labels_by_address(&self) -> Vec<LabelId> {
        let mut labels: Vec<LabelId> = (0..self.labels.len() as u32).map(LabelId).collect();
        labels.sort_by_key(|&id| self.label(id).address);
        labels
    }
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Instruction {
    pub opcode: Opcode,
    intrinsic: Option<Intrinsic>,
    /// The type after the mnemonic's dot.
    pub element: Element,
    pub operands: Vec<Operand>,
    /// The source that it was compiled from.
    pub span: Option<Span>,
}

impl Instruction {
    pub fn new(
        opcode: Opcode,
        element: Element,
        operands: Vec<Operand>,
        span: Option<Span>,
    ) -> Self {
        Self::from_row(opcode.specification(), element, operands, span)
    }

    /// An instruction of either table.
    pub fn from_row(
        row: &Specification,
        element: Element,
        operands: Vec<Operand>,
        span: Option<Span>,
    ) -> Self {
        Self {
            opcode: row.opcode,
            intrinsic: row.intrinsic,
            element,
            operands,
            span,
        }
    }

    /// The intrinsic that it is, if any. Its `opcode` is then [`Opcode::Host`], which only carries
    /// it; with any other opcode put there, it is that opcode.
    pub fn intrinsic(&self) -> Option<Intrinsic> {
        self.intrinsic.filter(|_| self.opcode == Intrinsic::CARRIER)
    }

    /// What it does, if the lanes of a mask wait for each other at it.
    #[doc(hidden)]
    pub fn collective(&self) -> Option<crate::Collective> {
        self.intrinsic()?.collective()
    }

    /// Its row, in whichever table has it.
    pub fn specification(&self) -> &'static Specification {
        match self.intrinsic() {
            Some(intrinsic) => intrinsic.specification(),
            None => self.opcode.specification(),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Operand {
    Register(Register),
    Slot(Slot),
    Number(Number),
    Label(LabelId),
    Function(FunctionId),
    Array(ArrayId),
    Space(Space),
    Position(Position),
    Text(Box<str>),
    Format(Box<Format>),
    Host(Box<HostCall>),
}

/// `R3` or `D3`. Before register allocation, also a virtual one: `V3` or `VD3`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Register {
    pub width: Width,
    pub index: u32,
}

/// `S3` or `SD3`: a place in a call's local memory for a value that found no register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Slot {
    pub width: Width,
    pub index: u32,
}

impl Register {
    /// The index of `V0` and `VD0`, far past those of the real registers.
    pub(crate) const FIRST_VIRTUAL: u32 = 1 << 27;

    pub fn new_virtual(width: Width, number: u32) -> Self {
        let index = Self::FIRST_VIRTUAL.saturating_add(number);
        Self { width, index }
    }

    pub fn is_virtual(self) -> bool {
        self.index >= Self::FIRST_VIRTUAL
    }

    /// The number in its name.
    pub(crate) fn number(self) -> u32 {
        (self.index.checked_sub(Self::FIRST_VIRTUAL)).unwrap_or(self.index)
    }
}

impl fmt::Display for Register {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let letters = match (self.is_virtual(), self.width) {
            (false, Width::Word) => "R",
            (false, Width::Double) => "D",
            (true, Width::Word) => "V",
            (true, Width::Double) => "VD",
        };
        write!(formatter, "{letters}{}", self.number())
    }
}

impl fmt::Display for Slot {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.width {
            Width::Word => write!(formatter, "S{}", self.index),
            Width::Double => write!(formatter, "SD{}", self.index),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LabelId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FunctionId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ArrayId(pub u32);

/// A name for an address, unique in its program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    pub name: String,
    pub address: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FunctionKind {
    /// The program's entry, run by one thread.
    Host,
    Kernel,
    /// Reached by `CALL`.
    Function,
}

/// A section of the code. Running past its last instruction acts as `HALT`, or `RET` in a function.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Function {
    /// Unique in its program. Further versions of `scale`, for other types, are `scale.2` and so on.
    pub name: String,
    pub kind: FunctionKind,
    /// `PARAM` numbers their [`Type::parts`], in order.
    pub parameters: Vec<Parameter>,
    pub results: Vec<Type>,
    pub code: Range<u32>,
    /// The name in the `def`.
    pub span: Option<Span>,
}

impl Function {
    pub fn new(name: String, kind: FunctionKind, code: Range<u32>) -> Self {
        Self {
            name,
            kind,
            parameters: Vec::new(),
            results: Vec::new(),
            code,
            span: None,
        }
    }

    /// The name that the user wrote.
    pub fn source_name(&self) -> &str {
        without_version(&self.name)
    }
}

fn without_version(name: &str) -> &str {
    name.split('.').next().unwrap_or(name)
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    pub name: String,
    pub value_type: Type,
}

/// An array of fixed shape: one for each block if shared, or for each call of each thread if local.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ArrayDeclaration {
    /// Unique in its program. Further arrays called `tile` are `tile.2` and so on.
    pub name: String,
    pub space: Space,
    pub element: Element,
    pub shape: Vec<u32>,
    pub span: Option<Span>,
}

impl ArrayDeclaration {
    /// The name that the user wrote.
    pub fn source_name(&self) -> &str {
        without_version(&self.name)
    }

    /// Whether each launch decides its size: it is shared, and has the one size 0.
    #[doc(hidden)]
    pub fn is_dynamic(&self) -> bool {
        self.space == Space::Shared && self.shape == [0]
    }

    /// Its sizes, with `None` for that of a dynamic array.
    #[doc(hidden)]
    pub fn sizes(&self) -> impl Iterator<Item = Option<u32>> {
        (self.shape.iter()).map(|&size| (!self.is_dynamic()).then_some(size))
    }

    /// Its size in memory, or `u64::MAX` if that is more.
    pub fn words(&self) -> u64 {
        words_of(&self.shape, self.element.words())
    }

    /// Its size on a real GPU, or `u64::MAX` if that is more.
    #[doc(hidden)]
    pub fn bytes(&self) -> u64 {
        words_of(&self.shape, 1).saturating_mul(self.element.bytes().into())
    }
}

/// The size of an array in memory, or `u64::MAX` if that is more.
pub(crate) fn words_of(shape: &[u32], element_words: u32) -> u64 {
    let sizes = shape.iter().copied().map(u64::from);
    sizes.fold(element_words.into(), u64::saturating_mul)
}

/// What a bare program's directives say.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BareLaunch {
    pub blocks: u32,
    pub threads: u32,
    /// `None` is as many as the code names, and at least 8.
    pub registers: Option<u32>,
    pub memory_words: u32,
    pub shared_words: u32,
    /// Runs of initial global words, each with its address.
    pub data: Vec<(u32, Vec<i32>)>,
    pub regions: Vec<Region>,
}

impl Default for BareLaunch {
    fn default() -> Self {
        Self {
            blocks: 1,
            threads: 8,
            registers: None,
            memory_words: 256,
            shared_words: 256,
            data: Vec::new(),
            regions: Vec::new(),
        }
    }
}

/// A named part of a bare program's global memory.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Region {
    pub name: String,
    pub address: u32,
    pub shape: Vec<u32>,
}

/// Where a source variable is just before each instruction of `code` runs.
#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    pub name: String,
    pub value_type: Type,
    pub code: Range<u32>,
    /// A register, spill slot or number for each of the type's [`Type::parts`].
    pub parts: Vec<Operand>,
}

/// The assembly text that a program was read from. It is the last file of the program's sources,
/// and is not printed or encoded with the others.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Listing {
    pub file: FileId,
    /// One span for each instruction.
    pub instructions: Vec<Span>,
}

/// A file that was printed or encoded, exactly as it was.
pub(crate) fn embedded_file(name: &str, text: &str) -> SourceFile {
    // A new file drops one byte order mark, which must not be one of the text's own.
    SourceFile::new(name, &format!("\u{feff}{text}"))
}
