//! What do names mean in one call of one thread?
//!
//! A name is tried as a variable, a constant, a position, an array, a register and a memory space, in that order.

use std::cell::Cell;

use tgc_assembler::{
    self as assembler, DebugType, Element, Operand, Placement, Position, PositionKind, Space, Width,
};
use tgc_diagnostics::{naming, nearest};
use tgc_simulator::{CallFrame, Moment, ThreadStatus};

use super::map::Map;
use crate::expression::{Array, Records, Scalar, Scope, Value};
use crate::{Frame, Mistake};

pub(super) struct FrameScope<'a> {
    map: &'a Map<'a>,
    moment: Moment<'a>,
    thread: u32,
    /// `None` once the run has finished.
    pub call: Option<CallFrame<'a>>,
    /// Where to look variables up; `None` once the thread has finished.
    address: Option<u32>,
    pub is_in_kernel: bool,
    /// Whether a name has been asked for that means nothing here.
    pub has_missed_name: Cell<bool>,
}

impl<'a> FrameScope<'a> {
    pub fn new(map: &'a Map<'a>, moment: Moment<'a>, frame: Frame) -> Self {
        let own = moment.frames(frame.thread);
        let is_own = frame.depth < own.len();
        let call = match frame.depth.checked_sub(own.len()) {
            None => Some(own[frame.depth]),
            Some(depth) => moment.host_frames().get(depth).copied(),
        };
        let has_finished = is_own && moment.status(frame.thread) == ThreadStatus::Finished;
        Self {
            map,
            moment: call.map_or(moment, |call| call.moment()),
            thread: if is_own { frame.thread } else { 0 },
            call,
            address: call.filter(|_| !has_finished).map(|call| call.address()),
            is_in_kernel: is_own && moment.launch().is_some(),
            has_missed_name: Cell::new(false),
        }
    }

    pub fn variables(&self) -> impl Iterator<Item = &'a assembler::Variable> {
        (self.address.into_iter()).flat_map(|address| self.map.variables_at(address))
    }

    pub fn constants(&self) -> impl Iterator<Item = &'a assembler::Variable> {
        (self.call.into_iter()).flat_map(|call| self.map.constants_at(call.address()))
    }

    /// Those that can be named without a variable.
    pub fn declared_arrays(&self) -> impl Iterator<Item = Array> {
        let ids = (0..self.map.program.arrays.len() as u32).map(assembler::ArrayId);
        let shared = ids.filter(|_| self.is_in_kernel).filter_map(|id| {
            let (name, placement) = self.moment.shared_array(id)?;
            Some(Array::new(name, placement))
        });
        shared.chain(self.map.arrays.iter().cloned())
    }

    pub fn bits(&self, operand: &Operand, element: Element) -> Option<u64> {
        Some(self.call?.value(operand, element)?.bits())
    }

    /// The variables as the source has them, and not the further parts of each.
    pub fn source_variables(&self) -> Vec<(&'a str, DebugType)> {
        let firsts = self.variables().map(|it| {
            let of = self.map.type_of(it);
            (of.source_name(&it.name), of)
        });
        let is_part = |name: &str, of: &DebugType| {
            name.contains('.') && of.field.is_none() && of.view.is_none()
        };
        firsts.filter(|(name, of)| !is_part(name, of)).collect()
    }

    /// A scalar variable that is in a register with these bits, in its source type.
    pub fn held(&self, variable: &assembler::Variable, bits: u64) -> Scalar {
        let dtype = self.map.type_of(variable).dtype.real();
        assembler::Scalar::from_registers(dtype, [bits, 0]).into()
    }

    fn variable(&self, name: &str) -> Option<Value> {
        let find = |name: &str| self.map.variable(name, self.address?);
        let first = find(name).or_else(|| find(&format!("{name}.real")))?;
        let of = Some(self.map.type_of(first)).filter(|of| of.source_name(&first.name) == name)?;
        let mut bits = Vec::new();
        for part in of.part_names(name) {
            let part = find(&part)?;
            for (operand, element) in part.parts.iter().zip(part.value_type.parts()) {
                bits.push(self.bits(operand, element)?);
            }
        }
        if of.view.is_none() {
            let bits = [*bits.first()?, bits.get(1).copied().unwrap_or(0)];
            return Some(Value::Scalar(
                assembler::Scalar::from_registers(of.dtype, bits).into(),
            ));
        }
        let registers: Vec<i64> = bits.into_iter().map(|bits| (bits as i32).into()).collect();
        Some(Value::Array(Array::new(
            name,
            Placement::of(of, &registers)?,
        )))
    }

    fn records(&self, name: &str) -> Option<Value> {
        let is_field = |field: &str| field.rsplit_once('.').is_some_and(|it| it.0 == name);
        let held = self.variables().filter(|it| is_field(&it.name));
        let held = held.filter_map(|it| match self.variable(&it.name)? {
            Value::Array(array) => Some(array),
            _ => None,
        });
        let mut fields: Vec<Array> = held
            .chain(self.declared_arrays().filter(|it| is_field(&it.name())))
            .collect();
        fields.sort_by_key(|it| it.field.map(|field| field.position));
        fields.dedup_by_key(|it| it.field);
        Records::new(name, fields).map(Value::Records)
    }

    fn constant(&self, name: &str) -> Option<Value> {
        let constant = self.constants().find(|constant| constant.name == name)?;
        let element = constant.value_type.element();
        let bits = self.bits(constant.parts.first()?, element)?;
        Some(Value::Scalar(match Scalar::from_bits(element, bits) {
            Scalar::Float64(value) => Scalar::Literal(value),
            scalar => scalar,
        }))
    }

    fn position(&self, name: &str) -> Option<Value> {
        let grid = self.moment.grid();
        let axes = |kind| match kind {
            PositionKind::ThreadIndex => naming::coordinates(self.thread, grid.threads),
            PositionKind::BlockIndex => naming::coordinates(self.moment.block(), grid.blocks),
            PositionKind::BlockSize => grid.threads,
            PositionKind::GridSize => grid.blocks,
        };
        if let Some(Position { kind, axis }) = Position::from_name(name) {
            let coordinate = axes(kind)[usize::from(axis)];
            return Some(Value::Scalar(Scalar::Integer(coordinate.into())));
        }
        let kind = PositionKind::ALL.iter().find(|kind| kind.name() == name)?;
        Some(Value::Tuple(axes(*kind).to_vec()))
    }

    /// The registers and spill slots of the call, each with its name and width.
    pub fn registers(&self) -> impl Iterator<Item = (String, Width, Operand)> {
        let operands = self.call.iter().flat_map(CallFrame::registers);
        operands.filter_map(|operand| match operand {
            Operand::Register(register) => Some((register.to_string(), register.width, operand)),
            Operand::Slot(slot) => Some((slot.to_string(), slot.width, operand)),
            _ => None,
        })
    }

    fn register(&self, name: &str) -> Option<Value> {
        let name = name.strip_prefix('$').unwrap_or(name);
        let (_, width, operand) =
            (self.registers()).find(|(known, ..)| known.eq_ignore_ascii_case(name))?;
        let (integer, _) = elements_of(width);
        let bits = self.bits(&operand, integer)?;
        Some(Value::Scalar(Scalar::from_bits(integer, bits)))
    }

    fn unknown(&self, name: &str) -> Mistake {
        self.has_missed_name.set(true);
        let names = self
            .variables()
            .chain(self.constants())
            .map(|variable| &*variable.name);
        Mistake(if self.call.is_none() {
            format!("the run has ended, so there is no `{name}`; step back first")
        } else if self.address.is_none() {
            format!("this thread has finished, so it has no `{name}`")
        } else if self.map.is_variable(name) {
            format!("`{name}` has no value here")
        } else if self.position(name).is_some() {
            format!("host code has no `{name}`")
        } else if let Some(near) = nearest(name, names) {
            format!("there is no `{name}` here; did you mean `{near}`?")
        } else {
            format!("there is no `{name}` here")
        })
    }
}

/// The integer and the float that fill a register.
pub(super) fn elements_of(width: Width) -> (Element, Element) {
    match width {
        Width::Word => (Element::Int32, Element::Float32),
        Width::Double => (Element::Int64, Element::Float64),
    }
}

impl Scope for FrameScope<'_> {
    fn name(&self, name: &str) -> Result<Value, Mistake> {
        let all_words = |space| Array::of_words(name, space, 0, &[i32::MAX as u32]);
        let declared = || self.declared_arrays().find(|array| array.name() == name);
        self.variable(name)
            .or_else(|| self.constant(name))
            .or_else(|| self.position(name).filter(|_| self.is_in_kernel))
            .or_else(|| declared().map(Value::Array))
            .or_else(|| self.records(name))
            .or_else(|| self.register(name))
            .or_else(|| Space::from_name(name).map(all_words).map(Value::Array))
            .ok_or_else(|| self.unknown(name))
    }

    fn word(&self, space: Space, address: u32) -> Option<u32> {
        let words = self
            .moment
            .words(space, address.try_into().ok()?, 1, self.thread);
        words?.first().copied()
    }

    fn is_unwritten(&self, space: Space, address: u32) -> bool {
        self.moment.is_unwritten(space, address, self.thread)
    }
}
