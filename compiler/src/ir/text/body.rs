//! Reads the lines of one function: its signature, block headers, instructions and terminators.

use rustc_hash::{FxHashMap, FxHashSet};
use tgc_assembler::{
    DebugType, Effect, Element, Format, FunctionKind, HostFunction, Number, Position,
    Specification, Type,
};
use tgc_diagnostics::{Code, Diagnostic, Span};

use super::parse::{Form, Globals, Names};
use super::tokens::{Line, Parsed, Token, error};
use crate::ir::{
    Block, BlockId, Edge, Function, Instruction, Operation, Subscripted, Terminator, ValueId,
    Values, VariableId,
};

pub(super) struct Body<'a> {
    pub name: (&'a str, Span),
    form: Form,
    /// Its blocks and values are filled in at the end.
    function: Function,
    parameters: Vec<ValueId>,
    values: Names<'a, ValueId, Type>,
    blocks: Names<'a, BlockId, Block>,
    variables: FxHashMap<(String, Option<DebugType>), VariableId>,
    /// The block whose terminator has not come yet, after its name.
    open: Option<(&'a str, Span, Block)>,
    /// A line was wrong, so it is no news that something is missing.
    pub broken: bool,
}

impl<'a> Body<'a> {
    pub fn new(kind: FunctionKind, span: Span, form: Form) -> Self {
        let function = Function::empty("", kind, None);
        Self {
            name: ("", span),
            form,
            function,
            parameters: Vec::new(),
            values: Names::default(),
            blocks: Names::default(),
            variables: FxHashMap::default(),
            open: None,
            broken: false,
        }
    }

    pub fn unclosed(&self) -> Parsed<()> {
        let (name, span) = self.name;
        error(Code::Syntax, span, format!("`{name}` has no closing `}}`"))
    }

    /// Reads what follows the function's name.
    pub fn signature(&mut self, name: &'a str, line: &mut Line<'a>) -> Parsed<()> {
        self.name = (name, line.latest());
        let parameters = line.parenthesised(|line| {
            self.function
                .parameter_names
                .push(line.peek(0).trim_start_matches('%').to_owned());
            let (position, value) = (
                self.function.parameter_names.len() - 1,
                self.definition(line)?,
            );
            let of = line.debug_type()?.map(|of| (position, of));
            self.function.parameter_types.extend(of);
            Ok(value)
        })?;
        self.parameters = Self::distinct(parameters, line)?;
        if line.accept("->") {
            self.function.results = line.list(Line::value_type)?;
        }
        line.expect("{")?;
        line.finish().map(drop)
    }

    pub fn line(&mut self, line: &mut Line<'a>, globals: &mut Globals<'a>) -> Parsed<()> {
        if line.is_at(Token::Word) && matches!(line.peek(1), ":" | "(") {
            return self.block_header(line);
        }
        if self.open.is_none() && !self.broken {
            return line.expected("the name of a new block, such as `entry:`,");
        }
        match self.terminator(line)? {
            Some(terminator) => self.close_block(terminator, line),
            None => self.instruction(line, globals),
        }
    }

    /// Takes the line with the closing brace.
    pub fn finish(mut self, line: &Line<'a>) -> Parsed<Function> {
        self.no_open_block()?;
        if self.function.layout.is_empty() {
            return line.refuse(Code::Syntax, "a function needs at least one block");
        }
        self.function.name = self.name.0.to_owned();
        self.function.span = Some(self.name.1);
        self.function.values = self.values.finish("value")?;
        self.function.blocks = self.blocks.finish("block")?;
        Ok(self.function)
    }

    fn no_open_block(&mut self) -> Parsed<()> {
        match self.open.take() {
            Some((name, span, _)) if !self.broken => {
                let message = format!(
                    "block `{name}` must end with `jump`, `branch`, `switch`, `return` or `exit`"
                );
                error(Code::Syntax, span, message)
            }
            _ => Ok(()),
        }
    }

    fn block_header(&mut self, line: &mut Line<'a>) -> Parsed<()> {
        self.no_open_block()?;
        let (name, span) = (line.take(Token::Word, "a name")?, line.latest());
        let mut parameters =
            Self::distinct(line.parenthesised(|line| self.definition(line))?, line)?;
        if self.function.layout.is_empty() && !self.broken {
            if !parameters.is_empty() {
                return error(
                    Code::Syntax,
                    span,
                    "the first block's parameters are those of its function",
                );
            }
            parameters = std::mem::take(&mut self.parameters);
        }
        line.expect(":")?;
        let block = Block {
            label: name.to_owned(),
            parameters,
            instructions: Vec::new(),
            terminator: Terminator::Exit,
            terminator_span: None,
        };
        self.open = Some((name, span, block));
        line.finish().map(drop)
    }

    fn close_block(&mut self, terminator: Terminator, line: &mut Line<'a>) -> Parsed<()> {
        if let Some((name, span, mut block)) = self.open.take() {
            block.terminator = terminator;
            block.terminator_span = Some(line.so_far());
            self.function
                .layout
                .push(self.blocks.define(name, span, block)?);
        }
        line.finish().map(drop)
    }

    fn terminator(&mut self, line: &mut Line<'a>) -> Parsed<Option<Terminator>> {
        Ok(Some(if line.accept("jump") {
            Terminator::Jump(self.edge(line)?)
        } else if line.accept("branch") {
            let condition = self.value(line)?;
            line.expect(",")?;
            let then = self.edge(line)?;
            line.expect(",")?;
            Terminator::Branch {
                condition,
                then,
                otherwise: self.edge(line)?,
            }
        } else if line.accept("switch") {
            self.switch(line)?
        } else if line.accept("return") {
            Terminator::Return(self.operands(line)?)
        } else if line.accept("exit") {
            Terminator::Exit
        } else {
            return Ok(None);
        }))
    }

    fn switch(&mut self, line: &mut Line<'a>) -> Parsed<Terminator> {
        let value = self.value(line)?;
        let mut cases = Vec::new();
        while line.accept(",") && line.peek(0) != "default" {
            let case = line.number("an integer or `default`")?;
            line.expect("->")?;
            cases.push((case, self.edge(line)?));
        }
        line.expect("default")?;
        line.expect("->")?;
        Ok(Terminator::Switch {
            value,
            cases,
            default: self.edge(line)?,
        })
    }

    fn edge(&mut self, line: &mut Line<'a>) -> Parsed<Edge> {
        let target = self.blocks.read(line, Token::Word, "the name of a block")?;
        let arguments = line.parenthesised(|line| self.value(line))?;
        Ok(Edge::new(target, arguments.into()))
    }

    fn instruction(&mut self, line: &mut Line<'a>, globals: &mut Globals<'a>) -> Parsed<()> {
        let mut results = Vec::new();
        if line.is_at(Token::Value) {
            results = Self::distinct(line.list(|line| self.definition(line))?, line)?;
            line.expect("=")?;
        }
        let result_type = results
            .first()
            .and_then(|&result| self.values.get(result))
            .copied();
        let operation = self.operation(line, result_type, globals)?;
        line.accept(",");
        let (operands, span) = (self.operands(line)?, line.so_far());
        // Only a binding with a source position is an assignment.
        let has_span = line.finish()? || !matches!(operation, Operation::Bind(_));
        let instruction = Instruction {
            operation,
            operands,
            results: results.into(),
            span: has_span.then_some(span),
        };
        if let Some((.., block)) = &mut self.open {
            block.instructions.push(instruction);
        }
        Ok(())
    }

    fn operation(
        &mut self,
        line: &mut Line<'a>,
        result: Option<Type>,
        globals: &mut Globals<'a>,
    ) -> Parsed<Operation> {
        let name = line.take(Token::Word, "an operation")?;
        let Globals { arrays, functions } = globals;
        let mut function = |line| functions.read(line, Token::Word, "the name of a function");
        Ok(match name {
            "constant" => Operation::Constant(constant(line, result)?),
            "undefined" => Operation::Undefined,
            "convert" => Operation::Convert(element(line)?),
            "position" => Operation::Position(
                line.read("a position such as `threadIdx.x`", Position::from_name)?,
            ),
            "declare" => {
                Operation::Declare(arrays.read(line, Token::Word, "the name of an array")?)
            }
            "dimension" => Operation::Dimension(line.number("0, 1 or 2")?),
            "bound" => Operation::Bound(line.text()?.into()),
            "inside" => {
                let name = line.text()?;
                line.expect(",")?;
                Operation::Inside(Box::new(Subscripted {
                    name,
                    places: line.text()?,
                }))
            }
            "load" => Operation::Load,
            "store" => Operation::Store,
            "reinterpret" => Operation::Reinterpret,
            "row" => Operation::Row,
            "slice" => Operation::Slice,
            "reshape" => Operation::Reshape,
            "call" => Operation::Call(function(line)?),
            "launch" => Operation::Launch(function(line)?),
            "host" => Operation::Host(host_function(line)?),
            "print" => Operation::Print(format(line)?),
            "assert" => Operation::Assert(format(line)?),
            "assigned" => Operation::Assigned(self.variable(line)?),
            "bind" => Operation::Bind(self.variable(line)?),
            _ => from_table(name, line)?,
        })
    }

    fn variable(&mut self, line: &mut Line<'a>) -> Parsed<VariableId> {
        let entry = self.variables.entry((line.text()?, line.debug_type()?));
        Ok(*entry.or_insert_with_key(|(name, of)| self.function.new_variable(name, *of)))
    }

    fn definition(&mut self, line: &mut Line<'a>) -> Parsed<ValueId> {
        let (name, span) = (
            line.take(Token::Value, "a value with its type, such as `%x: int32`,")?,
            line.latest(),
        );
        line.expect(":")?;
        let of = line.value_type()?;
        let Some((id, first, &before)) = self.values.defined(name) else {
            let id = self.values.define(name, span, of)?;
            self.function.value_names[id] = Some(name[1..].to_owned());
            return Ok(id);
        };
        let twice = Diagnostic::new(Code::Syntax, span, format!("`{name}` is defined twice"));
        let error = match self.form {
            Form::Variables if of == before => return Ok(id),
            Form::Variables => {
                let message = format!("`{name}` is `{of}` here, but it was `{before}`");
                Diagnostic::new(Code::TypeMismatch, span, message).help("a variable keeps one type")
            }
            Form::Ssa => twice.help("to have variables, start the file with `tir 3`"),
            Form::RequiredSsa => twice.note("SSA is required, in which each name is assigned once"),
        };
        Err(Box::new(error.label(first, "first defined here")))
    }

    /// Even a variable is there only once in a list of parameters or results.
    fn distinct(values: Vec<ValueId>, line: &Line<'a>) -> Parsed<Vec<ValueId>> {
        if values.iter().collect::<FxHashSet<_>>().len() < values.len() {
            return error(
                Code::Syntax,
                line.so_far(),
                "this assigns one name twice at once",
            );
        }
        Ok(values)
    }

    fn value(&mut self, line: &mut Line<'a>) -> Parsed<ValueId> {
        self.values.read(line, Token::Value, "a value such as `%x`")
    }

    fn operands(&mut self, line: &mut Line<'a>) -> Parsed<Values> {
        match line.peek(0) {
            "" | "@" => Ok(Values::new()),
            _ => Ok(line.list(|line| self.value(line))?.into()),
        }
    }
}

/// An operation that goes by the mnemonic of an instruction.
fn from_table(name: &str, line: &mut Line<'_>) -> Parsed<Operation> {
    let row = Specification::from_mnemonic(name);
    match row.map(|row| (row.intrinsic, row.opcode, row.effect)) {
        Some((Some(intrinsic), ..)) => Ok(Operation::Intrinsic(intrinsic, element(line)?)),
        Some((_, opcode, Effect::Arithmetic)) => Ok(Operation::Compute(opcode)),
        Some((_, opcode, Effect::Atomic)) => Ok(Operation::Atomic(opcode)),
        Some((_, opcode, Effect::Barrier)) => Ok(Operation::Barrier(opcode)),
        _ => line.refuse(
            Code::UnknownName,
            format!("`{name}` is not an operation of the IR"),
        ),
    }
}

fn host_function(line: &mut Line<'_>) -> Parsed<HostFunction> {
    let name = line.take(Token::Word, "the name of a host function")?;
    name.parse()
        .or_else(|message: String| line.refuse(Code::UnknownName, message))
}

fn element(line: &mut Line<'_>) -> Parsed<Element> {
    line.read("an element type", Element::from_name)
}

fn constant(line: &mut Line<'_>, result: Option<Type>) -> Parsed<Number> {
    let element = result.map_or(Element::Int32, Type::element);
    line.read(
        &format!("a number of type `{element}`"),
        |text| match element {
            Element::Int64 => text.parse().ok().map(Number::Int64),
            Element::Float32 => text.parse().ok().map(Number::Float32),
            Element::Float64 => text.parse().ok().map(Number::Float64),
            _ => text.parse().ok().map(Number::Int32),
        },
    )
}

fn format(line: &mut Line<'_>) -> Parsed<Box<Format>> {
    let format = line.text()?.parse().map(Box::new);
    format.or_else(|message: String| line.refuse(Code::Syntax, message))
}
