//! Checks 6 and 7: the types that each operation and terminator takes and gives.

use rustc_hash::FxHashSet;
use tgc_assembler::{
    ArrayType, Effect, Element, Format, FunctionKind, HostCall, Number, Opcode, OperandKind, Piece,
    Space, Specification, Type, ViewType, limits,
};
use tgc_diagnostics::count;

use super::{Checked, require};
use crate::ir::{Function, Instruction, Module, Operation, Terminator, ValueId};

const BOOL: Type = Type::Scalar(Element::Bool);
const INT32: Type = Type::Scalar(Element::Int32);
const INT64: Type = Type::Scalar(Element::Int64);

/// The types that an operation must have: its operands, then its results.
type Signature = (Vec<Type>, Vec<Type>);
type Expected = Result<Signature, String>;

pub(super) fn value_type(value_type: Type) -> Checked {
    match value_type {
        Type::Scalar(element) if element != element.read_as() => Err(format!(
            "`{element}` is only for array elements; as a value it is `{}`",
            element.read_as()
        )),
        _ => Ok(()),
    }
}

pub(super) fn instruction(
    module: &Module,
    function: &Function,
    instruction: &Instruction,
) -> Checked {
    let (operands, results) = (
        types(function, &instruction.operands),
        types(function, &instruction.results),
    );
    allowed_in(function.kind, &instruction.operation)?;
    let expected = signature(module, &instruction.operation, &operands, &results)?;
    same("operand", &operands, &expected.0)?;
    same("result", &results, &expected.1)
}

pub(super) fn terminator(function: &Function, terminator: &Terminator) -> Checked {
    for edge in terminator.edges() {
        let target = &function.blocks[edge.target];
        same(
            "argument",
            &types(function, &edge.arguments),
            &types(function, &target.parameters),
        )
        .map_err(|problem| format!("for `{}`, {problem}", target.label))?;
    }
    let operands = types(function, terminator.operands());
    match terminator {
        Terminator::Jump(_) => Ok(()),
        Terminator::Branch { .. } => same("operand", &operands, &[BOOL]),
        Terminator::Switch { cases, .. } => {
            let mut seen = FxHashSet::default();
            match cases.iter().find(|(case, _)| !seen.insert(case)) {
                Some((case, _)) => Err(format!("case {case} is there twice")),
                None => same("operand", &operands, &[integer(operands.first())]),
            }
        }
        Terminator::Return(_) => same("result", &operands, &function.results),
        Terminator::Exit => require(
            function.kind == FunctionKind::Kernel,
            "only a kernel can `exit`",
        ),
    }
}

fn types(function: &Function, values: &[ValueId]) -> Vec<Type> {
    values.iter().map(|&value| function.values[value]).collect()
}

fn same(noun: &str, found: &[Type], expected: &[Type]) -> Checked {
    if found.len() != expected.len() {
        return Err(format!(
            "expected {}, found {}",
            count(expected.len(), noun),
            found.len()
        ));
    }
    match (1..)
        .zip(found.iter().zip(expected))
        .find(|(_, (found, expected))| found != expected)
    {
        Some((number, (found, expected))) => Err(format!(
            "{noun} {number} is `{found}`, but must be `{expected}`"
        )),
        None => Ok(()),
    }
}

fn allowed_in(kind: FunctionKind, operation: &Operation) -> Checked {
    match (kind, operation) {
        (FunctionKind::Kernel, Operation::Launch(_) | Operation::Host(_)) => {
            Err("only host code can do this".to_owned())
        }
        (FunctionKind::Host, Operation::Position(_) | Operation::Barrier(_)) => {
            Err("host code cannot do this".to_owned())
        }
        (FunctionKind::Host, _) if operation.warp_operation().is_some() => {
            Err("host code is in no warp".to_owned())
        }
        _ => Ok(()),
    }
}

/// What an operation needs. Where it has a choice, that follows the types that it was given.
fn signature(
    module: &Module,
    operation: &Operation,
    operands: &[Type],
    results: &[Type],
) -> Expected {
    use Operation::*;
    let first = operands.first().copied().unwrap_or(INT32);
    Ok(match *operation {
        Constant(Number::Int32(0 | 1)) if results == [BOOL] => (vec![], vec![BOOL]),
        Constant(number) => (vec![], vec![Type::Scalar(number.element())]),
        Undefined => (vec![], vec![results.first().copied().unwrap_or(INT32)]),
        Compute(opcode) => arithmetic(opcode, operands)?,
        Intrinsic(tgc_assembler::Intrinsic::ArrayLength, _) => {
            return Err("a size is written `dimension`".to_owned());
        }
        Intrinsic(tgc_assembler::Intrinsic::ConstantMemory, element) => {
            let dimensions = first.parts().len().max(2) as u8 - 1;
            (
                vec![Type::Array(ArrayType {
                    element,
                    dimensions,
                    space: Space::Global,
                })],
                vec![],
            )
        }
        Intrinsic(intrinsic, element) if !operation.is_atomic() => {
            from_row(intrinsic.specification(), element)?
        }
        Convert(element) => (
            vec![Type::Scalar(first.element().read_as())],
            vec![Type::Scalar(element.read_as())],
        ),
        Reinterpret => match (first, results) {
            (Type::Array(from), &[Type::Array(ArrayType { element, .. })]) => {
                let from = ArrayType {
                    dimensions: 1,
                    ..from
                };
                (
                    vec![Type::Array(from)],
                    vec![Type::Array(ArrayType { element, ..from })],
                )
            }
            _ => {
                let (from, to) = match first.element() {
                    Element::Int32 => (Element::Int32, Element::Float32),
                    Element::Int64 => (Element::Int64, Element::Float64),
                    Element::Float64 => (Element::Float64, Element::Int64),
                    _ => (Element::Float32, Element::Int32),
                };
                (vec![Type::Scalar(from)], vec![Type::Scalar(to)])
            }
        },
        Position(_) => (vec![], vec![INT32]),
        Declare(array) => {
            let array = &module.arrays[array];
            let declared = ArrayType {
                element: array.element,
                dimensions: array.shape.len() as u8,
                space: array.space,
            };
            (vec![], vec![Type::Array(declared)])
        }
        Dimension(_) | Bound(_) | Inside(_) | Load | Store | Atomic(_) | Intrinsic(..) | Row
        | Slice | Reshape => match first {
            Type::Array(array) => on_array(operation, array, &operands[1..])?,
            Type::Scalar(_) => return Err("its first operand must be an array".to_owned()),
        },
        Barrier(Opcode::SyncBlock | Opcode::SyncGrid) => (vec![], vec![]),
        Barrier(opcode) => {
            has_effect(opcode, Effect::Barrier).map(|()| (vec![BOOL], vec![INT32]))?
        }
        Call(callee) => callable(&module.functions[callee], FunctionKind::Function)?,
        Launch(kernel) => {
            let (parameters, _) = callable(&module.functions[kernel], FunctionKind::Kernel)?;
            let sizes = (0..6).map(|index| integer(operands.get(index)));
            (sizes.chain(parameters).collect(), vec![])
        }
        Host(function) => {
            let call = HostCall {
                function,
                parameters: operands.to_vec(),
                result: results.first().copied(),
            };
            call.check()?;
            (call.parameters, call.result.into_iter().collect())
        }
        Print(ref format) => (holes(format, vec![])?, vec![]),
        Assert(ref format) => (holes(format, vec![BOOL])?, vec![]),
        Assigned(_) => (vec![BOOL], vec![]),
        Bind(_) => (operands.iter().copied().take(1).collect(), vec![]),
    })
}

/// Either type of integer will do.
fn integer(given: Option<&Type>) -> Type {
    if given == Some(&INT64) { INT64 } else { INT32 }
}

fn has_effect(opcode: Opcode, effect: Effect) -> Checked {
    require(
        opcode.specification().effect == effect,
        "the opcode is of the wrong kind for this operation",
    )
}

fn works_on(row: &Specification, element: Element) -> Checked {
    require(
        row.types.contains(&element),
        &format!("it does not work on `{element}`"),
    )
}

fn from_row(row: &Specification, element: Element) -> Expected {
    require(
        row.effect != Effect::Check,
        "a check is an operation of its own",
    )?;
    works_on(row, element)?;
    let types = |is_output| {
        let kinds = row.operands.iter().map(|operand| operand.1);
        let wanted = kinds.filter(|kind| kind.is_output() == is_output);
        wanted
            .filter_map(|kind| kind.value_type(element))
            .map(Type::Scalar)
            .collect()
    };
    Ok((types(false), types(true)))
}

fn arithmetic(opcode: Opcode, operands: &[Type]) -> Expected {
    use Opcode::*;
    has_effect(opcode, Effect::Arithmetic)?;
    let specification = opcode.specification();
    let inputs = &specification.operands[1..];
    require(
        inputs.iter().any(|input| input.1 == OperandKind::Input),
        "a conversion is written `convert`",
    )?;
    let working = operands.get(usize::from(opcode == Select)).copied();
    let working = working.unwrap_or(Type::Scalar(specification.types[0]));
    let compares = opcode.is_comparison();
    let works = match working {
        _ if opcode == Set => true,
        BOOL => compares || matches!(opcode, Select | And | Or | Xor),
        Type::Scalar(element) => specification.types.contains(&element),
        Type::Array(_) => false,
    };
    if !works {
        return Err(format!("it does not work on `{working}`"));
    }
    let inputs = inputs.iter().map(|input| match input.1 {
        OperandKind::Input => working,
        _ => BOOL,
    });
    Ok((
        inputs.collect(),
        vec![if compares { BOOL } else { working }],
    ))
}

fn on_array(operation: &Operation, array: ArrayType, rest: &[Type]) -> Expected {
    let dimensions = usize::from(array.dimensions);
    let element = Type::Scalar(array.element.read_as());
    let with = |indices: usize, values: usize| {
        [
            vec![Type::Array(array)],
            vec![INT32; indices],
            vec![element; values],
        ]
        .concat()
    };
    let view = |dimensions: usize| {
        vec![Type::Array(ArrayType {
            dimensions: dimensions as u8,
            ..array
        })]
    };
    let up_to = |most: usize| rest.len().min(most).max(1);
    Ok(match *operation {
        Operation::Dimension(axis) => {
            require(axis < array.dimensions, "the array has no such dimension")?;
            (with(0, 0), vec![INT32])
        }
        Operation::Bound(_) => {
            let indices = (0..up_to(dimensions)).map(|index| integer(rest.get(index)));
            (with(0, 0).into_iter().chain(indices).collect(), vec![])
        }
        Operation::Inside(ref view) => {
            let (subscript, most) = (view.subscript(), ViewType::DIMENSIONS);
            require(
                subscript.suits(rest.len(), most),
                &format!(
                    "it takes an index for each `?`, then up to {most} sizes, with one for each place of its subscript"
                ),
            )?;
            let mut operands = with(rest.len(), 0);
            for index in 0..subscript.axes().count() {
                operands[1 + index] = integer(rest.get(index));
            }
            (operands, vec![])
        }
        Operation::Load => (with(dimensions, 0), vec![element]),
        Operation::Store => (with(dimensions, 1), vec![]),
        Operation::Atomic(opcode) => {
            has_effect(opcode, Effect::Atomic)?;
            let specification = opcode.specification();
            works_on(specification, array.element)?;
            let inputs = specification
                .operands
                .iter()
                .filter(|operand| operand.1 == OperandKind::Input);
            (with(dimensions, inputs.count()), vec![element])
        }
        Operation::Intrinsic(intrinsic, of) => {
            require(
                of == array.element,
                "its type must be that of the array's elements",
            )?;
            works_on(intrinsic.specification(), of)?;
            (with(dimensions, 1), vec![element])
        }
        Operation::Row => {
            require(dimensions > 1, "an array of one dimension has no rows")?;
            let indices = up_to(dimensions - 1);
            (with(indices, 0), view(dimensions - indices))
        }
        Operation::Slice => (with(2, 0), view(dimensions)),
        _ => {
            let sizes = up_to(limits::ARRAY_DIMENSIONS);
            (with(sizes, 0), view(sizes))
        }
    })
}

fn callable(callee: &Function, kind: FunctionKind) -> Expected {
    let problem = match kind {
        FunctionKind::Kernel => "only a `kernel` can be launched",
        _ => "only a `function` can be called",
    };
    require(callee.kind == kind, problem)?;
    Ok((types(callee, callee.parameters()), callee.results.clone()))
}

/// Appends the types of a format's holes.
fn holes(format: &Format, mut types: Vec<Type>) -> Result<Vec<Type>, String> {
    for piece in &format.pieces {
        if let Piece::Value(hole, spec) = piece {
            spec.check(*hole)?;
            types.push(match *hole {
                Type::Scalar(element) => Type::Scalar(element.read_as()),
                array => array,
            });
        }
    }
    Ok(types)
}
