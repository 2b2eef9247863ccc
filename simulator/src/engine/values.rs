//! Reads lists of typed values out of one thread's registers, for printing and for the host.

use tgc_assembler::{
    ArrayType, DebugType, Element, Format, Number, Operand, Placement, Space, Type, Width,
};
use tgc_diagnostics::Code;

use super::{Block, Context, Launch, Reason, Stop, fault};
use crate::array::{ArrayView, Shape, Value};
use crate::decode::Input;
use crate::host::print;
use crate::lanes::Summary;
use crate::memory::GlobalMemory;
use crate::observer::Observer;

/// A value as registers hold it: an array is only an address and a shape.
pub(crate) enum Argument {
    Scalar(Element, Number),
    Array {
        array_type: ArrayType,
        address: i32,
        shape: Shape,
    },
}

impl Argument {
    /// The address and length of the words that it has in memory.
    pub fn run(&self) -> (i32, usize) {
        let Self::Array {
            array_type,
            address,
            shape,
        } = self
        else {
            return (0, 0);
        };
        let element = array_type.element.words() as usize;
        (
            *address,
            shape
                .iter()
                .fold(element, |words, &size| words.saturating_mul(size as usize)),
        )
    }

    /// `None` for a number.
    pub fn placement(&self) -> Option<Placement> {
        let Self::Array { array_type, .. } = self else {
            return None;
        };
        placement(Type::Array(*array_type).into(), std::slice::from_ref(self))
    }

    /// The value, given the words of [`Self::run`].
    pub fn with_words<'a>(&self, words: &'a [u32]) -> Value<'a> {
        match self {
            Self::Scalar(element, number) => Value::Scalar(*element, *number),
            Self::Array {
                array_type, shape, ..
            } => Value::Array(ArrayView {
                element: array_type.element,
                shape: shape.clone(),
                words,
            }),
        }
    }
}

/// The array of the source that these parts carry.
fn placement(of: DebugType, parts: &[Argument]) -> Option<Placement> {
    let mut registers = Vec::new();
    for part in parts {
        match part {
            Argument::Scalar(_, number) => registers.push(number.as_i64()),
            Argument::Array { address, shape, .. } => {
                registers.push((*address).into());
                registers.extend(shape.iter().map(|&size| i64::from(size)));
            }
        }
    }
    Placement::of(of, &registers)
}

impl Block {
    /// One thread's values of these types, which between them have a part for each input.
    pub fn arguments(
        &self,
        types: impl Iterator<Item = Type>,
        inputs: &[Input],
        lane: usize,
    ) -> Vec<Argument> {
        let mut inputs = inputs.iter();
        let mut next = |element: Element| {
            let input = inputs
                .next()
                .expect("a validated program has a value for each part");
            self.registers.number(input.place, element, lane)
        };
        let argument = |value_type: Type| match value_type {
            Type::Scalar(element) => Argument::Scalar(element, next(element)),
            Type::Array(array_type) => Argument::Array {
                array_type,
                address: next(Element::Int32).bits() as i32,
                shape: (0..array_type.dimensions)
                    .map(|_| next(Element::Int32).as_i64().max(0) as u32)
                    .collect(),
            },
        };
        types.map(argument).collect()
    }

    #[inline(never)]
    pub(super) fn print<O: Observer>(
        &mut self,
        inputs: &[Input],
        context: &mut Context<O>,
    ) -> Result<(), Stop> {
        let Operand::Format(format) =
            &context.launch.prepared.program.code[self.address() as usize].operands[0]
        else {
            unreachable!("`PRINT` starts with its format")
        };
        let mut text = String::new();
        for lane in self.schedule.running.mask.lanes() {
            self.format(format, inputs, lane, context, &mut text)?;
        }
        // Printing is slow, so it may not wait for the usual look at the time.
        context.launch.meter.add(50 * text.len() as u64);
        self.may_go_on(context.launch)?;
        self.repeats.forget();
        if (context.output)(&text).is_break() {
            Err(Box::new(Reason::OutputClosed))
        } else {
            Ok(())
        }
    }

    pub(super) fn format<O: Observer>(
        &self,
        format: &Format,
        inputs: &[Input],
        lane: usize,
        context: &mut Context<O>,
        text: &mut String,
    ) -> Result<(), Stop> {
        let arguments = self.arguments(format.types(), inputs, lane);
        let copy = |argument: &Argument| match argument {
            Argument::Array { array_type, .. } => self.copy_words(
                array_type.space,
                argument.run(),
                lane,
                (context.launch, context.memory),
            ),
            Argument::Scalar(..) => Some(Vec::new()),
        };
        let contents: Option<Vec<Vec<u32>>> = arguments.iter().map(copy).collect();
        let contents = contents.ok_or_else(|| self.no_such_array(context.launch))?;
        let mut rest = &arguments[..];
        for of in format.source_types() {
            if let Some(parts) = rest
                .split_off(..of.parts().len())
                .filter(|_| of.view.is_some())
                && let Some(array) = placement(of, parts)
            {
                (context.observer).reads_whole(self.address(), lane, &array, parts[0].run());
            }
        }
        let values: Vec<Value> = arguments
            .iter()
            .zip(&contents)
            .map(|(argument, words)| argument.with_words(words))
            .collect();
        print::write(text, format, &values).ok_or_else(|| self.no_such_array(context.launch))?;
        context
            .launch
            .meter
            .add(contents.iter().map(|words| words.len() as u64).sum());
        Ok(())
    }

    /// A run of words as one thread sees them; `None` if they are not all there.
    pub fn copy_words(
        &self,
        space: Space,
        (address, words): (i32, usize),
        lane: usize,
        (launch, memory): (&Launch, &GlobalMemory),
    ) -> Option<Vec<u32>> {
        let end = (address as usize).saturating_add(words);
        match space {
            _ if words == 0 => Some(Vec::new()),
            Space::Global => memory.copy_words(address, words),
            Space::Local if end > self.local_words(launch) as usize => None,
            _ => self.own_words(space, (address, words), lane),
        }
    }

    pub fn no_such_array(&self, launch: &Launch) -> Stop {
        let message =
            "an address and a shape given to this instruction do not lie inside one array";
        fault(self.diagnostic(Code::OutOfBounds, message, launch))
    }

    /// Hands the host thread the parts of a built-in's result.
    pub fn set_results(&mut self, parts: impl Iterator<Item = Number>, launch: &Launch) {
        let routine = self.routine(launch);
        for (number, part) in parts.enumerate() {
            self.set(
                routine.result(number, part.width()),
                Summary::uniform(part.bits()),
            );
        }
    }

    /// Every word that the host thread may yet read, from the current instruction on.
    pub fn live_words(&self, launch: &Launch) -> Vec<i32> {
        let (prepared, running) = (launch.prepared, &self.schedule.running);
        let calls = running
            .callers
            .iter()
            .map(|caller| (caller.frame, caller.resume));
        let mut words = Vec::new();
        for (frame, address) in calls.chain([(running.frame, self.address())]) {
            let live = prepared.live(frame.routine, address);
            for variable in &prepared.routines[frame.routine as usize].variables {
                if variable.width == Width::Word && variable.live_bit & live != 0 {
                    words.push(
                        self.registers
                            .summary_in(frame.registers as usize, variable.place)
                            .start(),
                    );
                }
            }
        }
        words.extend(
            (0..self.local_words(launch) as usize).map(|address| self.local.word(address, 0).get()),
        );
        words
    }
}
