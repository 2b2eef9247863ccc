//! The built-ins of a kernel: positions, declared arrays, barriers and atomics.

use tgc_assembler::{
    ArrayDeclaration, ArrayType, Element, HostFunction, Opcode, PositionKind, Space, Type,
};
use tgc_diagnostics::{Code, Diagnostic, Span};

use crate::Probe;
use crate::builtins::Device;
use crate::ir::Operation;
use crate::lower::arguments::Arguments;
use crate::lower::builder::Fact;
use crate::lower::errors::{mismatch, unsupported};
use crate::lower::index::Place;
use crate::lower::{Lowerer, Operand, Outcome, Side};

use crate::types::{CompileTimeValue, Constant, Value, numpy, rules};

impl Lowerer<'_> {
    pub(super) fn device(&mut self, device: Device, arguments: &Arguments<'_>) -> Outcome {
        match device {
            Device::Grid => self.on_axes(arguments, Self::global_position),
            Device::GridSize => self.on_axes(arguments, Self::global_size),
            Device::SharedArray => self.declare(Space::Shared, arguments),
            Device::LocalArray => self.declare(Space::Local, arguments),
            Device::Barrier(opcode) => self.barrier(opcode, arguments),
            Device::ThisGrid => Ok(Value::CompileTime(CompileTimeValue::Grid)),
            Device::Atomic(opcode) => self.atomic(opcode, arguments),
        }
    }

    /// One value for one axis, or a tuple for two or three.
    fn on_axes(
        &mut self,
        arguments: &Arguments<'_>,
        on_axis: fn(&mut Self, u8, Span) -> Value,
    ) -> Outcome {
        let (axes, span) = (&arguments["ndim"], arguments.span);
        match self.known_integer(&axes.value) {
            Some(1) => Ok(on_axis(self, 0, span)),
            Some(axes @ (2 | 3)) => Ok(Value::tuple(
                (0..axes as u8).map(|axis| on_axis(self, axis, span)),
            )),
            _ => {
                let error = mismatch(
                    axes.span,
                    format!("{} must be the constant 1, 2 or 3", arguments.subject()),
                );
                self.fail(error.caption("this is the number of axes"))
            }
        }
    }

    fn global_position(&mut self, axis: u8, span: Span) -> Value {
        let [block, size, thread] = [
            PositionKind::BlockIndex,
            PositionKind::BlockSize,
            PositionKind::ThreadIndex,
        ]
        .map(|source_type| self.position(source_type, axis, span));
        self.compute(Opcode::MultiplyAddWrapping, &[&block, &size, &thread], span)
    }

    fn global_size(&mut self, axis: u8, span: Span) -> Value {
        let [threads, blocks] = [PositionKind::BlockSize, PositionKind::GridSize]
            .map(|source_type| self.position(source_type, axis, span));
        self.compute(Opcode::MultiplyWrapping, &[&threads, &blocks], span)
    }

    fn declare(&mut self, space: Space, arguments: &Arguments<'_>) -> Outcome {
        let span = arguments.span;
        let sizes = self.sizes(&arguments["shape"], "an array's size")?;
        let element = self.expect_dtype(&arguments["dtype"])?;
        let shape = sizes
            .iter()
            .map(|size| self.constant_size(&arguments["shape"].with(size), space));
        let shape: Vec<u32> = shape.collect::<Outcome<_>>()?;
        // The host has one thread, so every array is its own.
        if self.side == Side::Host {
            return Ok(self.host(
                HostFunction::Empty,
                &sizes,
                numpy::array(element, shape.len()),
                span,
            ));
        }
        let of = ArrayType {
            element,
            dimensions: shape.len() as u8,
            space,
        };
        let name = self.assigning.unwrap_or("array").to_owned();
        let id = self.arrays.push(ArrayDeclaration {
            name,
            space,
            element,
            shape: shape.clone(),
            span: Some(span),
        });
        let array = self.view(Operation::Declare(id), &[], of, span);
        self.code.note(array.id, Fact::Shape(shape));
        Ok(Value::Array(array))
    }

    fn constant_size(&mut self, size: &Operand, space: Space) -> Outcome<u32> {
        let (span, space) = (size.span, space.name());
        let is_huge = matches!(size.value, Value::Constant(Constant::Integer(_)));
        self.fail(match self.known_integer(&size.value) {
            Some(known @ 1..=0x7FFF_FFFF) => return Ok(known as u32),
            Some(0) if space == "shared" => unsupported(span, "a shared array of size 0 is dynamic, which is not supported")
                .help("give it a constant shape that is large enough for every launch"),
            Some(known @ ..=0) => mismatch(span, format!("the size of a {space} array must be at least 1, not {known}")),
            None if !is_huge => Diagnostic::new(Code::NotConstant, span, format!("the shape of a {space} array must be known when compiling"))
                .caption("this is not known until the kernel runs")
                .help("use a constant, such as `SIZE = 256` at the top of the file, that is large enough for every launch"),
            _ => Diagnostic::new(Code::Limit, span, format!("this is far too large for a {space} array")),
        })
    }

    fn barrier(&mut self, opcode: Opcode, arguments: &Arguments<'_>) -> Outcome {
        let span = arguments.span;
        self.probe(Probe::Barrier, &[], span);
        let Some(&predicate) = arguments.all().first() else {
            self.code.effect(Operation::Barrier(opcode), &[], span);
            return Ok(Value::NONE);
        };
        let vote = self.truth(predicate)?;
        let vote = self.convert(&vote, Element::Bool, span);
        Ok(self.code.value(
            Operation::Barrier(opcode),
            &[vote],
            Type::Scalar(Element::Int32),
            span,
        ))
    }

    fn atomic(&mut self, opcode: Opcode, arguments: &Arguments<'_>) -> Outcome {
        let (base, span) = (&arguments["array"], arguments.span);
        if base.value.scalar_type().is_some() {
            let error = mismatch(
                base.span,
                format!("`{}` needs an array, not a single number", arguments.name),
            );
            return self.fail(error.help(format!(
                "give the array and the index apart, as in `{}(a, i, x)`",
                arguments.name
            )));
        }
        let array =
            self.expect_array(base, &format!("the first argument of `{}`", arguments.name))?;
        let types = opcode.specification().types;
        if !types.contains(&array.of.element) {
            let names: Vec<String> = types.iter().map(|it| format!("`{it}`")).collect();
            let error = mismatch(
                base.span,
                format!(
                    "`{}` does not work on `{}` elements",
                    arguments.name, array.of.element
                ),
            );
            return self.fail(error.help(format!(
                "use an array of one of these: {}",
                names.join(", ")
            )));
        }

        let indices = self.indices(&arguments["index"]);
        if indices.len() != usize::from(array.of.dimensions) {
            let error = self.wrong_index_count(base, array, indices.len(), arguments["index"].span);
            return self
                .fail(error.note("an atomic takes several indices as a tuple: `(row, column)`"));
        }
        let Place::Element {
            mut operands,
            element,
        } = self.locate(base, array, &indices, span)?
        else {
            unreachable!("an index for each dimension leads to an element");
        };
        for input in &arguments.all()[2..] {
            self.expect_scalar(input, "the value of an element")?;
            operands.push(self.convert(&input.value, element, input.span));
        }
        Ok(self.code.value(
            Operation::Atomic(opcode),
            &operands,
            Type::Scalar(rules::read(element)),
            span,
        ))
    }
}
