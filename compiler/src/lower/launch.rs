//! Launches: which kernel, on how many blocks and threads?

use tgc_assembler::Opcode;
use tgc_diagnostics::Span;

use super::arguments::Signature;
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
        let parameters = vec![("ntasks", false), ("tpb", true)];
        let given = self.given(call, false);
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
        self.code
            .effect(Operation::Launch(prepared.callee), &operands, span);
        if let Some(mut end) = end {
            self.jump(&mut end, None);
            self.place(&end);
        }
        Ok(Value::NONE)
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

    /// Blocks on three axes, then threads on three axes.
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
        if let Some(extra) = given[2..]
            .iter()
            .find(|it| self.known_integer(&it.value) != Some(0))
        {
            let error = unsupported(
                extra.span,
                "streams and dynamic shared memory are not supported",
            );
            return self.fail(
                error.help(
                    "write `[blocks, threads]`, and give each `shared.array` a constant shape",
                ),
            );
        }
        let mut sizes = Vec::new();
        for (operand, noun) in given.iter().zip(["blocks", "threads"]) {
            let mut axes = self.sizes(operand, &format!("the number of {noun}"))?;
            axes.resize(3, Value::integer(1));
            sizes.extend(axes.iter().map(|it| self.materialise(it, operand.span)));
        }
        Ok(sizes)
    }
}
