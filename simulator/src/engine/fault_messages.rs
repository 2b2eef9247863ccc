//! The words for each fault of a running block.

use tgc_assembler::arithmetic::{Undefined, evaluate};
use tgc_assembler::{Element, Number, Opcode, Operand, Space, Specification, limits};
use tgc_diagnostics::{BadIndex, Code, Diagnostic, Span, Subscript, count, with_commas};

use super::compute::Culprit;

use super::schedule::Group;
use super::{Arithmetic, Block, Context, Launch, Start, Stop, fault};
use crate::Whereabouts;
use crate::decode::{Access, AccessKind, Bound};
use crate::lanes::Mask;

/// How many different calls a message shows on the way to a fault.
const CALLS_SHOWN: usize = 3;

impl Block {
    /// Starts a diagnostic at the instruction that was dispatched last, with the calls that led there.
    pub fn diagnostic(
        &self,
        code: Code,
        message: impl Into<String>,
        launch: &Launch,
    ) -> Diagnostic {
        let program = launch.prepared.program;
        let routine = program.functions.get(launch.plan.routine as usize);
        let has_started = self.steps.clock > self.steps.started;
        let span = if has_started {
            program.span(self.address())
        } else {
            routine.and_then(|routine| routine.span)
        };
        let mut diagnostic = Diagnostic::new(code, span, message);
        let mut shown: Vec<Option<Span>> = vec![span];
        for caller in self.schedule.running.callers.iter().rev() {
            let call = program.span(caller.resume - 1);
            if shown.len() <= CALLS_SHOWN && !shown.contains(&call) {
                shown.push(call);
                diagnostic = diagnostic.label(call, "in this call");
            }
        }
        diagnostic
    }

    pub(super) fn name_thread(&self, lane: usize, launch: &Launch) -> String {
        let size = launch.grid.threads.iter().product::<u32>() as usize;
        match launch.start {
            Start::Host => "the host code".to_owned(),
            _ => (launch.grid).name_thread(self.index + (lane / size) as u32, lane % size),
        }
    }

    /// Of a bundle, it names those in the first block that has any.
    pub(super) fn name_threads(&self, mask: &Mask, launch: &Launch) -> String {
        let size = launch.grid.threads.iter().product::<u32>() as usize;
        let block = mask.extent().start / size;
        let lanes = mask.lanes().map(|lane| lane - block * size);
        match launch.start {
            Start::Host => self.name_thread(0, launch),
            _ => (launch.grid)
                .name_threads(self.index + block as u32, lanes.take_while(|&it| it < size)),
        }
    }

    pub(super) fn whereabouts(&self, launch: &Launch) -> Vec<Whereabouts> {
        let groups = std::iter::once(&self.schedule.running).chain(self.schedule.others());
        let place = |group: &Group| {
            let is_waiting = self
                .schedule
                .waiting
                .iter()
                .any(|waiting| std::ptr::eq(waiting, group));
            let span = launch
                .prepared
                .program
                .span(group.address - u32::from(is_waiting));
            Whereabouts {
                threads: self.name_threads(&group.mask, launch),
                span,
            }
        };
        groups
            .filter(|group| !group.mask.is_empty())
            .map(place)
            .collect()
    }

    pub(super) fn bad_index(
        &self,
        bound: &Bound,
        outside: &Mask,
        dimension: usize,
        launch: &Launch,
    ) -> Stop {
        let lane = outside.extent().start;
        let name = self.quoted_name(launch);
        let indices = bound
            .checks
            .iter()
            .map(|(index, _)| index.integer(&self.registers, lane).as_i64());
        let subscript = match &launch.prepared.program.code[self.address() as usize].operands[1] {
            Operand::Text(subscript) => Some(Subscript(subscript)),
            _ => None,
        };
        let indices: Vec<i64> = match subscript {
            Some(subscript) => subscript.spread(indices),
            None => indices.collect(),
        };
        let shape: Vec<i32> = bound
            .shape
            .iter()
            .map(|&size| self.registers.integer(size, lane))
            .collect();
        let bad = BadIndex {
            array: name,
            indices: &indices,
            axis: dimension,
            shape: Some(&shape),
        };
        let message = bad.message_with(&self.name_thread(lane, launch), subscript);
        let mut diagnostic = self
            .diagnostic(Code::OutOfBounds, message, launch)
            .in_thread(lane)
            .caption(bad.caption());
        if outside.count() > 1 {
            diagnostic = diagnostic.note(format!(
                "{} are out of bounds here",
                self.name_threads(outside, launch)
            ));
        }
        let program = launch.prepared.program;
        let diagnostic =
            diagnostic.help(bad.help_at(program.span(self.address()), &program.sources));
        fault(self.with_shortage_ahead(diagnostic, outside, launch))
    }

    pub(super) fn bad_address<O>(
        &self,
        access: &Access,
        lane: usize,
        context: &Context<O>,
    ) -> Diagnostic {
        let verb = match access.kind {
            AccessKind::Load(_) => "reads",
            AccessKind::Store(_) => "writes",
            AccessKind::Atomic { .. } => "updates",
        };
        let address = access.word_address(&self.registers, lane);
        let diagnostic = self.outside_memory(verb, access.space, address, lane, context);
        if access.element.words() == 2 && address % 2 != 0 && access.space != Space::Local {
            return diagnostic.note("a 64-bit element must be at an even address");
        }
        self.with_shortage(diagnostic, access, self.running(), context.launch)
    }

    pub(super) fn outside_memory<O>(
        &self,
        verb: &str,
        space: Space,
        address: i64,
        lane: usize,
        context: &Context<O>,
    ) -> Diagnostic {
        let launch = context.launch;
        let words = match space {
            // The windows' words would tell the user nothing.
            Space::Shared if launch.plan.dynamic.end().is_some() => None,
            Space::Shared => Some(launch.plan.shared_words as usize),
            Space::Local => Some(self.local_words(launch) as usize),
            Space::Global => context.memory.find(0).map(|it| it.buffer.len()),
        };
        let (thread, name) = (self.name_thread(lane, launch), space.name());
        let reason = match words {
            Some(words) => format!("but {name} memory has {}", count(words, "word")),
            None => "which is outside its array".to_owned(),
        };
        let diagnostic = self
            .diagnostic(
                Code::OutOfBounds,
                format!("{thread} {verb} {name} address {address}, {reason}"),
                launch,
            )
            .in_thread(lane);
        match (launch.start, space) {
            (Start::Bare(_), Space::Global) => {
                diagnostic.help("`.memory N` sets the size of global memory")
            }
            (Start::Bare(_), Space::Shared) => {
                diagnostic.help("`.shared N` sets the size of shared memory")
            }
            _ => diagnostic,
        }
    }

    pub(super) fn undefined(
        &self,
        arithmetic: &Arithmetic,
        why: Undefined,
        culprit: &Culprit,
        launch: &Launch,
    ) -> Stop {
        let (code, what, help) = match why {
            Undefined::DivisionByZero => (
                Code::DivisionByZero,
                "divides by zero",
                "test the divisor with an `if` first",
            ),
            Undefined::NegativeShift => (
                Code::AssertionFailed,
                "shifts by a negative count",
                "to go the other way, use the other shift operator",
            ),
            Undefined::NegativeExponent => (
                Code::AssertionFailed,
                "raises an integer to a negative power",
                "make the base a float, as in `2.0 ** n`",
            ),
        };
        let message = format!("{} {what}", self.name_thread(culprit.lane, launch));
        let caption = format!(
            "this is `{}`",
            expression(arithmetic.row(), arithmetic.element, &culprit.inputs)
        );
        fault(
            self.diagnostic(code, message, launch)
                .in_thread(culprit.lane)
                .caption(caption)
                .help(help),
        )
    }

    pub(super) fn overflow(
        &self,
        arithmetic: &Arithmetic,
        culprit: &Culprit,
        launch: &Launch,
    ) -> Diagnostic {
        let Arithmetic {
            opcode, element, ..
        } = *arithmetic;
        let thread = self.name_thread(culprit.lane, launch);
        let message = format!(
            "`{}` does not fit in an {element}, in {thread}",
            expression(arithmetic.row(), arithmetic.element, &culprit.inputs)
        );
        let result =
            evaluate(opcode, element, &culprit.inputs).map_or(0, |result| result.value.as_i64());
        let help = match (launch.start, element) {
            (Start::Bare(_), _) => {
                "`ADDW`, `SUBW` and `MULW` wrap on purpose, and `.I64` instructions have 64 bits"
            }
            (_, Element::Int32) => {
                "make one operand wider, as in `int64(x)`, or start the variable as `int64(…)`"
            }
            _ => "keep the value smaller, with `%` for example, or use floats",
        };
        self.diagnostic(Code::IntegerOverflow, message, launch)
            .in_thread(culprit.lane)
            .caption(format!("the result wraps round to {result}"))
            .help(help)
    }

    pub(super) fn negative_index(&self, culprit: &Culprit, launch: &Launch) -> Diagnostic {
        let [index, size, _] = culprit.inputs.map(|input| input.as_i64());
        let thread = self.name_thread(culprit.lane, launch);
        let message = format!("{thread} computes the index {index}, which counts from the end");
        self.diagnostic(Code::NegativeIndex, message, launch)
            .in_thread(culprit.lane)
            .caption(format!(
                "this means {}, in a dimension of size {size}",
                index + size
            ))
            .help(
                "test the index with an `if` first; to wrap round on purpose, write `index % size`",
            )
    }

    pub(super) fn atomic_overflow(&self, lane: usize, launch: &Launch) -> Diagnostic {
        let element = launch.prepared.program.code[self.address() as usize].element;
        let message = format!(
            "an atomic's result does not fit in an {element}, in {}",
            self.name_thread(lane, launch)
        );
        self.diagnostic(Code::IntegerOverflow, message, launch)
            .in_thread(lane)
            .caption("the element wraps round")
            .help("give the array a wider type, such as `int64` or `float64`")
    }

    pub(super) fn unassigned(&self, missing: &Mask, launch: &Launch) -> Diagnostic {
        let name = self.quoted_name(launch);
        let message = format!(
            "{} reads `{name}` before it has a value",
            self.name_thread(missing.extent().start, launch)
        );
        self.diagnostic(Code::UninitializedRead, message, launch)
            .in_thread(missing.extent().start)
            .caption(format!("no assignment to `{name}` has run in {}", self.name_threads(missing, launch)))
            .help(format!("give `{name}` a value on every path, for example before the `if` or loop that sets it"))
    }

    /// The name that a `BOUND`, an `INSIDE` or an `ASSIGNED` starts with.
    pub(super) fn quoted_name<'a>(&self, launch: &Launch<'a>) -> &'a str {
        match &launch.prepared.program.code[self.address() as usize].operands[0] {
            Operand::Text(name) => name,
            _ => unreachable!("the instruction starts with a name"),
        }
    }

    pub(super) fn too_deep(&self, launch: &Launch) -> Stop {
        let thread = self.name_thread(self.schedule.running.mask.extent().start, launch);
        let message = format!(
            "{thread} is more than {} calls deep",
            with_commas(limits::CALL_DEPTH)
        );
        let help = "check that every call gets closer to a case that returns without calling again";
        fault(
            self.diagnostic(Code::Limit, message, launch)
                .caption("this call is one too many")
                .help(help),
        )
    }

    pub(super) fn out_of_memory(&self, launch: &Launch) -> Stop {
        fault(
            self.diagnostic(
                Code::Limit,
                "the registers and arrays of one block need too much memory",
                launch,
            )
            .help("use fewer threads in a block, smaller local arrays or less recursion"),
        )
    }

    pub(super) fn only_for_host(&self, launch: &Launch) -> Stop {
        let mnemonic = launch.prepared.program.code[self.address() as usize]
            .specification()
            .mnemonic;
        fault(self.diagnostic(
            Code::Unsupported,
            format!("only host code can run `{mnemonic}`, and this is a kernel"),
            launch,
        ))
    }
}

/// An operation with its values, as the source would spell it.
pub(super) fn expression(row: &Specification, element: Element, inputs: &[Number; 3]) -> String {
    let [a, b, _] = inputs;
    let operator = match row.opcode {
        Opcode::Negate => return format!("-({a})"),
        Opcode::FromFloat64 => return format!("{element}({a})"),
        Opcode::Power if a.as_f64() < 0.0 => return format!("({a}) ** {b}"),
        Opcode::Power => "**",
        Opcode::Add => "+",
        Opcode::Subtract => "-",
        Opcode::Multiply => "*",
        Opcode::Divide => "/",
        Opcode::FloorDivide => "//",
        Opcode::Modulo => "%",
        Opcode::ShiftLeft => "<<",
        Opcode::ShiftRight => ">>",
        _ => {
            let inputs = inputs[..row.operands.len() - 1].iter();
            let inputs: Vec<_> = inputs.map(Number::to_string).collect();
            return format!("{}({})", row.mnemonic.to_lowercase(), inputs.join(", "));
        }
    };
    format!("{a} {operator} {b}")
}
