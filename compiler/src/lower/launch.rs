//! Launches: which kernel, on how many blocks and threads?

use tgc_assembler::{Element, Intrinsic, Layout, Opcode};
use tgc_diagnostics::Span;

use super::arguments::Signature;
use super::call::Prepared;
use super::declarations::Role;
use super::errors::{mismatch, unsupported};
use super::{Lowerer, Operand, Outcome, Poisoned};
use crate::ir::Operation;
use crate::syntax::ast::ExprId;
use crate::types::{Brackets, Object, Value};

/// The threads in a block of `forall`, unless it is told. Numba asks the GPU for this number.
const USUAL_BLOCK: u32 = 256;

impl Lowerer<'_> {
    /// `kernel[blocks, threads]`. After a mistake in the sizes, the call is still checked.
    pub(super) fn configure(&mut self, kernel: &Operand, sizes: &[ExprId], span: Span) -> Outcome {
        self.expect_launchable(kernel, span)?;
        let sizes = self
            .launch_sizes(sizes, span)
            .unwrap_or_else(|_| vec![Value::Poison]);
        Ok(Value::Object(
            Object::Launch,
            [kernel.value.clone()].into_iter().chain(sizes).collect(),
        ))
    }

    /// `kernel.forall(n)`: enough whole blocks for `n` threads.
    pub(super) fn for_all(&mut self, kernel: &Operand, call: ExprId) -> Outcome {
        let span = self.tree[call].span;
        self.expect_launchable(kernel, span)?;
        let parameters = vec![
            ("ntasks", false),
            ("tpb", true),
            ("stream", true),
            ("sharedmem", true),
        ];
        let given = self.given(call, false)?;
        let arguments = self.bind_to(
            &Signature {
                name: "forall",
                parameters,
                rest_at: None,
            },
            given,
            None,
        )?;
        let mut integer = |operand: &Operand| {
            self.expect_integer(operand, "an argument of `forall`")?;
            Ok(self.as_index(&operand.value, operand.span))
        };
        let tasks = integer(&arguments["ntasks"])?;
        let threads = arguments
            .get("tpb")
            .map_or(Ok(Value::integer(0)), integer)?;
        let sizes = self.call_library(
            "cover",
            &[&tasks, &threads, &Value::integer(USUAL_BLOCK)],
            span,
        );
        let mut items = vec![kernel.value.clone()];
        for size in sizes.items() {
            items.extend([size.clone(), Value::integer(1), Value::integer(1)]);
        }
        items.extend(self.dynamic_bytes(arguments.get("stream"), arguments.get("sharedmem"))?);
        Ok(Value::Object(Object::ForAll, items.into()))
    }

    fn expect_launchable(&mut self, kernel: &Operand, span: Span) -> Outcome<()> {
        let (scope, header) = self.header(&kernel.value, span)?;
        if header.role != Role::Function {
            return Ok(());
        }
        let name = self.context.names.scopes[scope].name();
        let error = mismatch(
            span,
            format!("`{name}` is not a kernel, so it cannot be launched"),
        );
        self.fail(
            error
                .label(header.span, "a plain function")
                .help("put `@kernel` or `@cuda.jit` above its `def`"),
        )
    }

    /// `items` are those of the [`Object`].
    pub(super) fn launch(&mut self, kind: Object, items: &[Value], call: ExprId) -> Outcome {
        let (span, kernel, sizes) = (self.tree[call].span, &items[0], &items[1..]);
        self.expect_host(
            span,
            "launching a kernel",
            "launch both kernels from the host, one after the other",
        )?;
        let prepared = self.prepare(kernel, true, call)?;
        if sizes.contains(&Value::Poison) {
            return Err(Poisoned);
        }
        let (prepared, written_copies) = self.with_rows(kernel, prepared, span)?;
        let (sizes, bytes) = sizes.split_at(6);
        let mut operands = self.parts_of(sizes, span);
        operands.extend(prepared.operands);
        let mut end = None;
        if kind == Object::ForAll {
            let (mut some, none) = (
                self.junction("launch", span),
                end.insert(self.junction("end_launch", span)),
            );
            let has_work = self.test(Opcode::Greater, &sizes[0], 0, span);
            self.branch(&has_work, &mut some, none, span);
            self.place(&some);
        }
        if !bytes.is_empty() {
            let bytes = self.parts_of(bytes, span);
            let dynamic = Operation::Intrinsic(Intrinsic::DynamicBytes, Element::Int64);
            self.code.effect(dynamic, &bytes, span);
        }
        self.code
            .effect(Operation::Launch(prepared.callee), &operands, span);
        if let Some(mut end) = end {
            self.jump(&mut end, None);
            self.place(&end);
        }
        for (view, copy) in written_copies {
            self.fill(&view, &copy.at(span), span)?;
        }
        Ok(Value::NONE)
    }

    /// No strides describe `a.T.ravel()`, and a kernel cannot allocate. So one that reshapes such a
    /// view is launched on copies. Also gives each view that must be copied back, with its copy.
    fn with_rows(
        &mut self,
        kernel: &Value,
        prepared: Prepared,
        span: Span,
    ) -> Outcome<(Prepared, Vec<(Value, Value)>)> {
        let mut copies = Vec::new();
        let Some(reshape) = prepared.needs_rows else {
            return Ok((prepared, copies));
        };
        let arguments = prepared.arguments.iter();
        let arguments = Vec::from_iter(arguments.map(|it| self.gathered(it, &mut copies, span)));
        if copies.is_empty() {
            return Ok((prepared, copies));
        }
        self.note_unportable_reshape(reshape, span);
        // The version for the views is not launched after all.
        self.called.pop();
        let prepared = self.version_for(kernel, true, &arguments, span)?;
        copies.retain(|(_, copy)| {
            let storage = self.parts_of([copy], span)[0];
            let parameter = prepared.operands.iter().position(|&it| it == storage);
            (self.callees.as_ref().zip(parameter))
                .is_some_and(|(callees, parameter)| callees.may_write(prepared.callee, parameter))
        });
        Ok((prepared, copies))
    }

    /// The same value, with a copy for each view in it that does not lie row by row.
    fn gathered(&mut self, value: &Value, copies: &mut Vec<(Value, Value)>, span: Span) -> Value {
        if value.view_type().is_some_and(|it| it.layout != Layout::C) {
            let copy = self.copy(value, None, Some(Layout::C), span);
            copies.push((value.clone(), copy.clone()));
            return copy;
        }
        value
            .map_items(|item| self.gathered(item, copies, span))
            .unwrap_or_else(|| value.clone())
    }

    /// What a kernel gets for a variable that it captures: its arrays as they are at the launch.
    pub(super) fn frozen(&mut self, value: &Value, span: Span) -> Value {
        if value.dimensions().is_some() {
            return self.copy_any(value, None, None, span);
        }
        value
            .map_items(|item| self.frozen(item, span))
            .unwrap_or_else(|| value.clone())
    }

    /// Blocks on three axes, threads on three axes, then any bytes of dynamic shared memory.
    fn launch_sizes(&mut self, configuration: &[ExprId], brackets: Span) -> Outcome<Vec<Value>> {
        let mut given: Vec<Operand> = configuration.iter().map(|&it| self.expr(it)).collect();
        if let [only] = &given[..]
            && let Value::Sequence(Brackets::Tuple, items) = &only.value
        {
            given = items.iter().map(|item| only.with(item)).collect();
        }
        if given.iter().any(|it| it.value == Value::Poison) {
            return Err(Poisoned);
        }
        if !(2..=4).contains(&given.len()) {
            let error = mismatch(
                brackets,
                "a launch needs a number of blocks and a number of threads",
            );
            return self
                .fail(error.help(
                    "write `[blocks, threads]`, where each is an integer or a tuple of them",
                ));
        }
        let mut sizes = Vec::new();
        for (operand, noun) in given.iter().zip(["blocks", "threads"]) {
            let mut axes = self.sizes(operand, &format!("the number of {noun}"))?;
            axes.resize(3, Value::integer(1));
            sizes.extend(axes.iter().map(|it| self.materialise(it, operand.span)));
        }
        sizes.extend(self.dynamic_bytes(given.get(2), given.get(3))?);
        Ok(sizes)
    }

    /// The bytes of dynamic shared memory as an `int64`, unless there are surely none.
    fn dynamic_bytes(
        &mut self,
        stream: Option<&Operand>,
        bytes: Option<&Operand>,
    ) -> Outcome<Option<Value>> {
        let is_given = |it: &&Operand| self.known_integer(&it.value) != Some(0);
        let (stream, bytes) = (stream.filter(is_given), bytes.filter(is_given));
        if let Some(stream) = stream.filter(|it| it.value != Value::NONE) {
            let error = unsupported(stream.span, "streams are not supported");
            return self.fail(error.help(
                "write `0` here; the bytes of dynamic shared memory come fourth, as in `[blocks, threads, 0, bytes]`",
            ));
        }
        let Some(bytes) = bytes else {
            return Ok(None);
        };
        self.expect_integer(bytes, "the number of bytes of dynamic shared memory")?;
        let bytes = self.convert(&bytes.value, Element::Int64, bytes.span);
        Ok(Some(Value::Scalar(bytes, Element::Int64.into())))
    }
}
