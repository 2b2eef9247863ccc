//! Small questions and edits that every pass needs.

use cranelift_entity::{PrimaryMap, SecondaryMap};
use rustc_hash::FxHashMap;
use tgc_assembler::{FunctionKind, Number};
use tgc_diagnostics::Span;

use super::{
    Block, BlockId, Edge, Function, Instruction, Module, Operation, Terminator, ValueId, Values,
};

impl Module {
    /// The printer will name the values afresh.
    pub(crate) fn forget_names(&mut self) {
        for function in self.functions.values_mut() {
            function.value_names.clear();
        }
    }

    /// The dimensions of each parameter that is an array, by its function's span and its name.
    pub(crate) fn array_parameters(&self) -> FxHashMap<(Span, &str), u8> {
        let mut arrays = FxHashMap::default();
        for function in self.functions.values() {
            let parameters = function.parameter_names.iter().zip(function.parameters());
            for (position, (name, &value)) in parameters.enumerate() {
                let known = function.parameter_types.get(&position).copied();
                let view = known.unwrap_or(function.values[value].into()).view;
                let entry = function.span.zip(view);
                arrays.extend(entry.map(|(span, view)| ((span, name.as_str()), view.dimensions)));
            }
        }
        arrays
    }
}

impl Function {
    /// A function with no blocks yet.
    pub(crate) fn empty(name: &str, kind: FunctionKind, span: Option<Span>) -> Self {
        Self {
            name: name.to_owned(),
            kind,
            span,
            parameter_names: Vec::new(),
            results: Vec::new(),
            blocks: PrimaryMap::new(),
            layout: Vec::new(),
            values: PrimaryMap::new(),
            variables: PrimaryMap::new(),
            parameter_types: Default::default(),
            variable_types: Default::default(),
            value_names: SecondaryMap::new(),
        }
    }

    pub(crate) fn new_variable(
        &mut self,
        name: &str,
        of: Option<tgc_assembler::DebugType>,
    ) -> super::VariableId {
        let variable = self.variables.push(name.to_owned());
        self.variable_types.extend(of.map(|of| (variable, of)));
        variable
    }

    /// A new value with the type and the name of another.
    pub(crate) fn value_like(&mut self, other: ValueId) -> ValueId {
        let value = self.values.push(self.values[other]);
        self.value_names[value] = self.value_names[other].clone();
        value
    }

    pub fn entry(&self) -> BlockId {
        self.layout[0]
    }

    pub fn parameters(&self) -> &[ValueId] {
        &self.blocks[self.entry()].parameters
    }

    /// The blocks in use, in layout order.
    pub fn blocks_in_order(&self) -> impl Iterator<Item = &Block> {
        self.layout.iter().map(|&block| &self.blocks[block])
    }

    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.blocks_in_order().flat_map(|block| &block.instructions)
    }

    /// The number of each value that a `Constant` gives.
    pub fn constants(&self) -> SecondaryMap<ValueId, Option<Number>> {
        let mut constants = SecondaryMap::new();
        for instruction in self.instructions() {
            if let Operation::Constant(number) = instruction.operation {
                constants[instruction.results[0]] = Some(number);
            }
        }
        constants
    }

    /// Replaces every use of a value, though not its definition, with what `replacement` gives.
    pub fn replace_uses(&mut self, mut replacement: impl FnMut(ValueId) -> ValueId) {
        for &block in &self.layout {
            let block = &mut self.blocks[block];
            let mut replace = |values: &mut [ValueId]| {
                for value in values {
                    *value = replacement(*value);
                }
            };
            for instruction in &mut block.instructions {
                replace(&mut instruction.operands);
            }
            replace(block.terminator.operands_mut());
            for edge in block.terminator.edges_mut() {
                replace(&mut edge.arguments);
            }
        }
    }

    /// Removes the block parameters that `keep` refuses, and the arguments that jumps pass to them.
    /// The function's own parameters always stay.
    pub fn retain_parameters(&mut self, keep: impl Fn(ValueId) -> bool) {
        let mut kept: SecondaryMap<BlockId, Vec<bool>> = SecondaryMap::new();
        for &block in &self.layout[1..] {
            let parameters = &mut self.blocks[block].parameters;
            kept[block] = parameters.iter().map(|&value| keep(value)).collect();
            parameters.retain(|&value| keep(value));
        }
        for &block in &self.layout {
            for edge in self.blocks[block].terminator.edges_mut() {
                let mut kept = kept[edge.target].iter();
                edge.arguments.retain(|_| kept.next() == Some(&true));
            }
        }
    }
}

impl Block {
    /// A block that does nothing else.
    pub(crate) fn jumping(label: String, edge: Edge) -> Self {
        Self {
            label,
            parameters: Vec::new(),
            instructions: Vec::new(),
            terminator: Terminator::Jump(edge),
            terminator_span: None,
        }
    }

    /// Its parameters, and then the results of its instructions.
    pub(crate) fn definitions(&self) -> impl Iterator<Item = ValueId> {
        let results = self.instructions.iter().flat_map(|it| &it.results);
        self.parameters.iter().chain(results).copied()
    }
}

impl Instruction {
    /// An instruction with one result.
    pub(crate) fn giving(
        result: ValueId,
        operation: Operation,
        operands: &[ValueId],
        span: Option<Span>,
    ) -> Self {
        Self {
            operation,
            operands: operands.into(),
            results: Values::from_elem(result, 1),
            span,
        }
    }
}

impl Edge {
    pub(crate) fn new(target: BlockId, arguments: Values) -> Self {
        Self { target, arguments }
    }
}

impl Terminator {
    /// The ways out. A branch's `then` comes first, and a switch's default last.
    pub fn edges(&self) -> impl Iterator<Item = &Edge> {
        let (cases, others): (&[_], _) = match self {
            Self::Jump(edge) => (&[], [Some(edge), None]),
            Self::Branch {
                then, otherwise, ..
            } => (&[], [Some(then), Some(otherwise)]),
            Self::Switch { cases, default, .. } => (cases, [Some(default), None]),
            Self::Return(_) | Self::Exit => (&[], [None, None]),
        };
        cases
            .iter()
            .map(|(_, edge)| edge)
            .chain(others.into_iter().flatten())
    }

    pub fn edges_mut(&mut self) -> impl Iterator<Item = &mut Edge> {
        let (cases, others): (&mut [_], _) = match self {
            Self::Jump(edge) => (&mut [], [Some(edge), None]),
            Self::Branch {
                then, otherwise, ..
            } => (&mut [], [Some(then), Some(otherwise)]),
            Self::Switch { cases, default, .. } => (cases, [Some(default), None]),
            Self::Return(_) | Self::Exit => (&mut [], [None, None]),
        };
        cases
            .iter_mut()
            .map(|(_, edge)| edge)
            .chain(others.into_iter().flatten())
    }

    /// The index among [`Self::edges`] of the one that is taken, if `number` knows what is tested.
    pub(crate) fn only_edge(&self, number: impl Fn(ValueId) -> Option<Number>) -> Option<usize> {
        match self {
            Self::Jump(_) => Some(0),
            Self::Branch { condition, .. } => Some(usize::from(number(*condition)?.bits() == 0)),
            Self::Switch { value, cases, .. } => {
                let value = number(*value)?.as_i64();
                Some(cases.iter().take_while(|(case, _)| *case != value).count())
            }
            Self::Return(_) | Self::Exit => None,
        }
    }

    pub fn successors(&self) -> impl Iterator<Item = BlockId> {
        self.edges().map(|edge| edge.target)
    }

    /// The values that it tests or returns; not the arguments of its edges.
    pub fn operands(&self) -> &[ValueId] {
        match self {
            Self::Branch {
                condition: value, ..
            }
            | Self::Switch { value, .. } => std::slice::from_ref(value),
            Self::Return(values) => values,
            Self::Jump(_) | Self::Exit => &[],
        }
    }

    pub fn operands_mut(&mut self) -> &mut [ValueId] {
        match self {
            Self::Branch {
                condition: value, ..
            }
            | Self::Switch { value, .. } => std::slice::from_mut(value),
            Self::Return(values) => values,
            Self::Jump(_) | Self::Exit => &mut [],
        }
    }
}

impl super::Module {
    /// The name that the user wrote, with its field if it holds one: `tile`, or `points.x`.
    pub(crate) fn array_name(&self, id: super::ArrayId) -> &str {
        let of = self.array_types.get(&id).map(|(of, _)| *of);
        self.arrays[id].name_as(of)
    }
}
