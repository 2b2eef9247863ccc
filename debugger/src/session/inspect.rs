//! What is there to see at this step? Nothing here moves the run.

use std::ops::Range;

use tgc_assembler::{Operand, Placement, Position, PositionKind, Space, Type, Width};
use tgc_simulator::ThreadStatus;

use super::Session;
use super::scope::{FrameScope, elements_of};
use crate::expression::{Array, Expression, Scalar, Scope, Value};
use crate::{Disassembled, Frame, Mistake, Place, Thread, ThreadState, Variable};

/// Bits that read as a float of this size are unlikely to be meant as an integer.
const LIKELY_FLOATS: Range<f64> = 1e-9..1e9;

/// An address, and what has been written there.
type Cell = (u32, Option<Scalar>);

impl Session<'_> {
    /// Those of the current block, or else the host thread.
    pub fn threads(&self) -> Vec<Thread> {
        let moment = self.replay.moment();
        let thread = |index| Thread {
            index,
            name: self.name_threads(&[index]),
            state: match moment.status(index) {
                ThreadStatus::Executing => ThreadState::Executing,
                ThreadStatus::MaskedOff => ThreadState::MaskedOff,
                ThreadStatus::Waiting => ThreadState::AtBarrier,
                ThreadStatus::Finished => ThreadState::Finished,
            },
            warp_wait: moment.warp_wait(index).map(|(operation, lanes)| {
                let lanes = tgc_diagnostics::naming::name_lanes(lanes);
                format!("waiting at a {} for {lanes}", operation.noun())
            }),
            place: (moment.frames(index).first())
                .filter(|_| moment.status(index) != ThreadStatus::Finished)
                .map(|call| self.map.place(call.address())),
        };
        (0..moment.threads().max(1)).map(thread).collect()
    }

    /// A thread's calls and then the host's, innermost first. Empty once the run has finished.
    pub fn stack(&self, thread: u32) -> Vec<Place> {
        let moment = self.replay.moment();
        let calls = moment
            .frames(thread)
            .into_iter()
            .chain(moment.host_frames());
        calls.map(|call| self.map.place(call.address())).collect()
    }

    pub(super) fn scope(&self, frame: Frame) -> FrameScope<'_> {
        FrameScope::new(&self.map, self.replay.moment(), frame)
    }

    /// The scalars that have a value, and then the thread's position on the axes in use.
    pub fn variables(&self, frame: Frame) -> Vec<Variable> {
        let (scope, grid) = (self.scope(frame), self.replay.moment().grid());
        let scalars = scope
            .source_variables()
            .into_iter()
            .filter(|(_, of)| of.view.is_none());
        let mut names: Vec<String> = scalars.map(|(name, _)| name.to_owned()).collect();
        for (kind, sizes) in [("threadIdx", grid.threads), ("blockIdx", grid.blocks)] {
            let axes = Position::AXES.into_iter().zip(sizes);
            let used = axes.filter(|&(axis, size)| axis == "x" || size > 1);
            names.extend(used.map(|(axis, _)| format!("{kind}.{axis}")));
        }
        named(&scope, names)
    }

    pub fn arrays(&self, frame: Frame) -> Vec<Variable> {
        let scope = self.scope(frame);
        let arrays = scope
            .source_variables()
            .into_iter()
            .filter(|(_, of)| of.view.is_some());
        let held = arrays.map(|(name, _)| whole(name));
        let declared = scope.declared_arrays().map(|array| whole(&array.name()));
        named(&scope, held.chain(declared).collect())
    }

    /// The variables, arrays, constants and positions that an expression can name.
    pub(crate) fn names(&self, frame: Frame) -> Vec<String> {
        let scope = self.scope(frame);
        let held = scope.variables().chain(scope.constants());
        let mut names: Vec<String> = held.map(|variable| whole(&variable.name)).collect();
        names.extend(scope.declared_arrays().map(|array| whole(&array.name())));
        names.dedup();
        // A breakpoint's test may name them before any kernel runs.
        for kind in PositionKind::ALL {
            names.extend(Position::AXES.map(|axis| format!("{}.{axis}", kind.name())));
        }
        names
    }

    /// Those that the function uses, with its spill slots. A value says which variable it is part of.
    pub fn registers(&self, frame: Frame) -> Vec<Variable> {
        let scope = self.scope(frame);
        let register = |(name, width, operand): (String, Width, Operand)| {
            let mut register = describe(&name, &scope.name(&name).ok()?, &scope);
            register.value = register_text(&scope, &operand, width)?;
            Some(register)
        };
        scope.registers().filter_map(register).collect()
    }

    pub fn evaluate(&self, frame: Frame, expression: &str) -> Result<Variable, Mistake> {
        let scope = self.scope(frame);
        let value = Expression::parse(expression)?.evaluate(&scope)?;
        if let Value::Array(element) = &value
            && element.shape.is_empty()
        {
            element.peek(&scope)?;
        }
        Ok(describe(expression.trim(), &value, &scope))
    }

    /// The elements or rows of an array, as far as it has those of `range`.
    pub fn elements(
        &self,
        frame: Frame,
        array: &str,
        range: Range<u32>,
    ) -> Result<Vec<Variable>, Mistake> {
        let scope = self.scope(frame);
        match Expression::parse(array)?.evaluate(&scope)? {
            Value::Array(array) if !array.shape.is_empty() => {
                let part = |at| describe(&format!("[{at}]"), &Value::Array(array.at(at)), &scope);
                let indices = range.start..range.end.min(array.shape[0]);
                Ok(indices.map(part).collect())
            }
            Value::Records(records) => Ok(match records.shape.first() {
                Some(&length) => (range.start..range.end.min(length))
                    .map(|at| describe(&format!("[{at}]"), &Value::Records(records.at(at)), &scope))
                    .collect(),
                None => (records
                    .fields
                    .into_iter()
                    .skip(range.start as usize)
                    .take(range.len()))
                .map(|(name, array)| describe(&name, &Value::Array(array), &scope))
                .collect(),
            }),
            _ => Err(Mistake(format!("`{array}` is not an array"))),
        }
    }

    /// Up to `count` elements of memory from where an array or element starts, or from a global
    /// address, each with its address.
    pub(crate) fn memory(
        &self,
        frame: Frame,
        start: &str,
        count: u32,
    ) -> Result<(Space, Vec<Cell>), Mistake> {
        let (scope, expression) = (self.scope(frame), Expression::parse(start)?);
        let mut run = match expression.evaluate(&scope)? {
            Value::Array(array) => array,
            _ => self.element(frame, &format!("global[{}]", expression.scalar(&scope)?))?,
        };
        run.peek(&scope)?;
        run.placement = Placement::rows(run.dtype, run.space, run.address, &[count]);
        let elements = (0..count).map(|index| run.at(index));
        let read = elements
            .map_while(|element| Some((element.address as u32, element.peek(&scope).ok()?)));
        Ok((run.space, read.collect()))
    }

    /// The one element of memory that an expression names.
    pub(super) fn element(&self, frame: Frame, text: &str) -> Result<Array, Mistake> {
        let scope = self.scope(frame);
        match Expression::parse(text)?.evaluate(&scope)? {
            Value::Array(element) if element.shape.is_empty() => {
                element.peek(&scope).map(|_| element)
            }
            Value::Array(array) => {
                let first = (array.shape.iter()).fold(array.clone(), |part, _| part.at(0));
                Err(Mistake(format!(
                    "`{text}` is an array; name one element, such as `{}`",
                    first.name()
                )))
            }
            _ => Err(Mistake(format!(
                "`{text}` is not in memory; name an element of an array"
            ))),
        }
    }

    /// The instructions that the program has among `addresses`.
    pub fn disassemble(&self, addresses: Range<u32>) -> Vec<Disassembled> {
        let program = self.program();
        let instruction = |address| Disassembled {
            place: self.map.place(address),
            labels: (program.labels.iter())
                .filter(|label| label.address == address)
                .map(|label| label.name.clone())
                .collect(),
            text: tgc_assembler::print_instruction(program, address),
        };
        let end = addresses.end.min(program.code.len() as u32);
        (addresses.start..end).map(instruction).collect()
    }
}

/// The variable that a part or a field belongs to.
fn whole(name: &str) -> String {
    name.split('.').next().unwrap_or(name).to_owned()
}

/// Each name that has a value, once.
fn named(scope: &FrameScope, names: Vec<String>) -> Vec<Variable> {
    let mut variables: Vec<Variable> = Vec::new();
    for name in names {
        if let Ok(value) = scope.name(&name)
            && variables.iter().all(|earlier| earlier.name != name)
        {
            variables.push(describe(&name, &value, scope));
        }
    }
    variables
}

fn describe(name: &str, value: &Value, scope: &FrameScope) -> Variable {
    let array = match value {
        Value::Array(array) => Some(array),
        _ => None,
    };
    let records = match value {
        Value::Records(records) => Some(records),
        _ => None,
    };
    let declared = (scope.source_variables().into_iter())
        .find(|it| it.0 == name && matches!(value, Value::Scalar(_)));
    let in_records = records.map(|it| it.shape.first().copied().unwrap_or(it.fields.len() as u32));
    let expression = array.map(Array::name).or(records.map(|it| it.name.clone()));
    Variable {
        name: name.to_owned(),
        value: value.show(scope),
        type_name: declared.map_or_else(|| value.type_name(), |(_, of)| of.to_string()),
        length: array
            .and_then(|array| array.shape.first().copied())
            .or(in_records),
        expression: expression.unwrap_or_else(|| name.to_owned()),
        is_element: array.is_some_and(|array| array.shape.is_empty()),
    }
}

fn register_text(scope: &FrameScope, operand: &Operand, width: Width) -> Option<String> {
    let (integer, float) = elements_of(width);
    let bits = scope.bits(operand, integer)?;
    let [integer, float] = [integer, float].map(|element| Scalar::from_bits(element, bits));
    let holder = scope.variables().find_map(|variable| {
        let part = variable.parts.iter().position(|part| part == operand)?;
        Some((&variable.name, variable, part))
    });
    Some(match holder {
        Some((name, variable, _)) if matches!(variable.value_type, Type::Scalar(_)) => {
            format!("{} ({name})", scope.held(variable, bits))
        }
        Some((name, _, 0)) => format!("{integer} (address of {name})"),
        Some((name, _, part)) => format!("{integer} ({name}.shape[{}])", part - 1),
        None if LIKELY_FLOATS.contains(&float.float().abs()) => {
            format!("{integer} (as a float, {float})")
        }
        None => integer.to_string(),
    })
}
