//! The built-ins of a kernel: positions, declared arrays, barriers and atomics.

use tgc_assembler::{
    ArrayDeclaration, ArrayType, Dtype, Element, HostFunction, Intrinsic, Layout, Opcode,
    PositionKind, Space, Specification, Type, ViewType,
};
use tgc_diagnostics::{Code, Diagnostic, Span};

use crate::Probe;
use crate::builtins::Device;
use crate::ir::Operation;
use crate::lower::arguments::Arguments;
use crate::lower::arrays::Place;
use crate::lower::builder::Fact;
use crate::lower::errors::mismatch;
use crate::lower::{Lowerer, Operand, Outcome, Side};

use crate::types::{Array, CompileTimeValue, Constant, SourceType, Value, View};

impl Lowerer<'_> {
    pub(super) fn device(&mut self, device: Device, arguments: &Arguments<'_>) -> Outcome {
        match device {
            Device::Grid => self.on_axes(arguments, Self::global_position),
            Device::GridSize => self.on_axes(arguments, Self::global_size),
            Device::SharedArray => self.declare(Space::Shared, arguments),
            Device::LocalArray => self.declare(Space::Local, arguments),
            Device::ConstantArray => self.constant_array(&arguments["ndarray"], arguments.span),
            Device::Barrier(opcode) => self.barrier(opcode, arguments),
            Device::ThisGrid => Ok(Value::CompileTime(CompileTimeValue::Grid)),
            Device::Atomic(opcode) => self.atomic(opcode.specification(), arguments),
            Device::AtomicRow(intrinsic) => self.atomic(intrinsic.specification(), arguments),
            Device::CompareAndSwap => {
                let array = &arguments["array"];
                if array.value.dimensions() > Some(1) {
                    let error = mismatch(
                        array.span,
                        format!("`{}` needs an array of one dimension", arguments.name),
                    );
                    return self.fail(error.help("write `atomic.cas(array, index, old, new)`"));
                }
                let mut arguments = arguments.clone();
                let first = Value::integer(0).at(array.span);
                arguments.named.insert(1, ("index", Some(first)));
                self.atomic(Opcode::AtomicCompareExchange.specification(), &arguments)
            }
        }
    }

    /// One value for one axis, or a tuple for two or three.
    fn on_axes(
        &mut self,
        arguments: &Arguments<'_>,
        on_axis: fn(&mut Self, u8, Span) -> Value,
    ) -> Outcome {
        let (axes, span) = (&arguments["ndim"], arguments.span);
        let on_axis = |this: &mut Self, axis| {
            let number = on_axis(this, axis, span);
            this.as_source_integer(&number, span)
        };
        match self.known_integer(&axes.value) {
            Some(1) => Ok(on_axis(self, 0)),
            Some(axes @ (2 | 3)) => Ok(Value::tuple(
                (0..axes as u8).map(|axis| on_axis(self, axis)),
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
        let (written, span) = (&arguments["shape"], arguments.span);
        let sizes = self.array_sizes(written)?;
        if let ([size], Space::Shared) = (&sizes[..], space)
            && self.known_integer(size) == Some(0)
            && self.side != Side::Host
        {
            return self.dynamic_array(&arguments["dtype"], span);
        }
        let array = self.new_array(&arguments["dtype"], &sizes, &mut |this, dtype, sizes| {
            let shape = sizes.iter().map(|size| {
                this.whatever_the_guess(|this| this.constant_size(&written.with(size), space))
            });
            let shape: Vec<u32> = shape.collect::<Outcome<_>>()?;
            // The host has one thread, so every array is its own.
            if this.side == Side::Host {
                return Ok(this.allocate(HostFunction::Empty, dtype, sizes, span));
            }
            let of = ViewType {
                dtype,
                dimensions: shape.len() as u8,
                layout: Layout::C,
                storage: dtype.storage(),
                space,
            };
            if let SourceType::Array(of) = SourceType::array(of) {
                return Ok(Value::Array(this.declare_array(of, shape, span)));
            }
            let length = shape
                .iter()
                .fold(dtype.parts(), |length, &size| length.saturating_mul(size));
            let length = this.constant_size(&written.with(&Value::integer(length)), space)?;
            let storage = this.declare_array(of.storage_type(), vec![length], span);
            let view = View::filling(
                of,
                storage.id,
                shape.into_iter().map(Value::integer).collect(),
            );
            Ok(this.value_of(view, span))
        })?;
        if self.side != Side::Host {
            self.describe_declared(&array, span);
        }
        Ok(array)
    }

    fn declare_array(&mut self, of: ArrayType, shape: Vec<u32>, span: Span) -> Array {
        let id = self.arrays.push(ArrayDeclaration {
            name: self.assigning.unwrap_or("array").to_owned(),
            space: of.space,
            element: of.element,
            shape: shape.clone(),
            span: Some(span),
        });
        let array = self.machine_array(Operation::Declare(id), &[], of, span);
        self.code.note(array.id, Fact::Shape(shape));
        array
    }

    /// Constant memory is the kernel's copy of a captured array, which `read_only` makes sure of.
    fn constant_array(&mut self, array: &Operand, span: Span) -> Outcome {
        if array.value.dimensions().is_none() {
            return self.wrong(array, "the argument of `const.array_like`", "an array");
        }
        for part in self.parts_of([&array.value], span) {
            let Type::Array(of) = self.code.function.values[part] else {
                continue;
            };
            if of.space != Space::Global {
                let message = format!(
                    "a {} array cannot be put in constant memory",
                    of.space.name()
                );
                return self
                    .fail(mismatch(array.span, message).help("make the array outside the kernel"));
            }
            self.code.effect(
                Operation::Intrinsic(Intrinsic::ConstantMemory, of.element),
                &[part],
                span,
            );
        }
        Ok(array.value.clone())
    }

    fn constant_size(&mut self, size: &Operand, space: Space) -> Outcome<u32> {
        let help = match space {
            Space::Shared => {
                "use a constant, such as `SIZE = 256` at the top of the file; or write `0`, and launch with `[blocks, threads, 0, bytes]`"
            }
            _ => {
                "use a constant, such as `SIZE = 256` at the top of the file, that is large enough for every launch"
            }
        };
        let (span, space) = (size.span, space.name());
        let is_huge = matches!(size.value, Value::Constant(Constant::Integer(..)));
        self.fail(match self.known_integer(&size.value) {
            Some(known @ 1..=0x7FFF_FFFF) => return Ok(known as u32),
            Some(0) if space == "shared" => {
                mismatch(span, "a dynamic shared array has one dimension")
                    .help("give it the shape `0`, and then `.reshape()` a slice of it")
            }
            Some(known @ ..=0) => mismatch(
                span,
                format!("the size of a {space} array must be at least 1, not {known}"),
            ),
            None if !is_huge => Diagnostic::new(
                Code::NotConstant,
                span,
                format!("the shape of a {space} array must be known when compiling"),
            )
            .caption("this is not known until the kernel runs")
            .help(help),
            _ => Diagnostic::new(
                Code::Limit,
                span,
                format!("this is far too large for a {space} array"),
            ),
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

    fn atomic(&mut self, row: &'static Specification, arguments: &Arguments<'_>) -> Outcome {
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
        let of = self.expect_view(base, &format!("the first argument of `{}`", arguments.name))?;
        let Some(operation) = atomic_on(row, of.dtype).filter(|_| of.storage == of.dtype.storage())
        else {
            let dtypes = Dtype::ALL
                .into_iter()
                .filter(|&it| atomic_on(row, it).is_some());
            let names: Vec<String> = dtypes.map(|it| format!("`{it}`")).collect();
            let error = mismatch(
                base.span,
                format!(
                    "`{}` does not work on `{}` elements",
                    arguments.name, of.dtype
                ),
            );
            return self.fail(error.help(format!(
                "use an array of one of these: {}",
                names.join(", ")
            )));
        };

        self.note_unportable_atomic(row, arguments.name, of.dtype, span);
        let indices = self.indices(&arguments["index"]);
        if indices.len() != usize::from(of.dimensions) {
            let error = self.wrong_index_count(base, indices.len(), arguments["index"].span);
            return self
                .fail(error.note("an atomic takes several indices as a tuple: `(row, column)`"));
        }
        let Place::Element {
            array,
            indices,
            dtype,
        } = self.locate(base, &indices, span)?
        else {
            return self.fail(mismatch(
                arguments["index"].span,
                "an atomic needs an integer for each dimension",
            ));
        };
        let mut operands = self.address(array, &indices, 0, span);
        for input in &arguments.all()[2..] {
            self.expect_scalar(input, "the value of an element")?;
            operands.push(self.convert(&input.value, dtype, input.span));
        }
        let old = self
            .code
            .emit(operation, &operands, Type::Scalar(dtype.register()), span);
        Ok(Value::Scalar(old, self.rules.read(dtype)))
    }
}

/// The operation that does what a row does, to elements of this dtype.
fn atomic_on(row: &'static Specification, dtype: Dtype) -> Option<Operation> {
    use Intrinsic::*;
    let row =
        match (row.opcode, row.intrinsic, dtype) {
            (.., Dtype::Float16 | Dtype::Complex64 | Dtype::Complex128) => return None,
            (_, Some(AtomicIncrement | AtomicDecrement), _) if !dtype.is_unsigned() => return None,
            // A `uint64` has the bits of an `int64`, but not its order.
            (Opcode::AtomicMinimum, _, Dtype::Uint64)
            | (_, Some(AtomicNanMinimum), Dtype::Uint64) => AtomicUnsignedMinimum.specification(),
            (Opcode::AtomicMaximum, _, Dtype::Uint64)
            | (_, Some(AtomicNanMaximum), Dtype::Uint64) => AtomicUnsignedMaximum.specification(),
            (_, Some(AtomicNanMinimum), _) if dtype.is_integral() => {
                Opcode::AtomicMinimum.specification()
            }
            (_, Some(AtomicNanMaximum), _) if dtype.is_integral() => {
                Opcode::AtomicMaximum.specification()
            }
            _ => row,
        };
    row.types
        .contains(&dtype.storage())
        .then(|| match row.intrinsic {
            Some(intrinsic) => Operation::Intrinsic(intrinsic, dtype.storage()),
            None => Operation::Atomic(row.opcode),
        })
}
