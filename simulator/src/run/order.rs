//! A launch as it is asked for, and as it is accepted if a GPU would take it.

use std::sync::Arc;

use tgc_assembler::limits::{SHARED_BYTES, THREADS_PER_BLOCK, THREADS_PER_LAUNCH};
use tgc_assembler::{FunctionId, Number, Program};
use tgc_diagnostics::{Code, Diagnostic, Span, naming, with_commas};

use crate::Grid;
use crate::decode::KernelPlan;
use crate::engine::{Stop, fault};

/// The grid of the host code.
pub(crate) const ONE_THREAD: Grid = Grid {
    blocks: [1; 3],
    threads: [1; 3],
};

/// A launch before its sizes are checked. The fields are those of an [`Order`].
#[derive(Clone)]
pub(crate) struct Request {
    pub kernel: Option<FunctionId>,
    pub plan: Arc<KernelPlan>,
    pub blocks: [i64; 3],
    pub threads: [i64; 3],
    pub arguments: Vec<Number>,
    pub presets: Vec<(u32, i32)>,
    pub span: Option<Span>,
}

/// A launch that has started. The host thread is one too.
pub(crate) struct Order {
    /// Counted from 0; `None` for the host thread.
    pub number: Option<u64>,
    /// Of its first dispatch.
    pub time: u64,
    /// `None` for a bare program.
    pub kernel: Option<FunctionId>,
    pub plan: Arc<KernelPlan>,
    pub grid: Grid,
    pub arguments: Vec<Number>,
    /// The `R` registers that a bare program starts with.
    pub presets: Vec<(u32, i32)>,
    pub span: Option<Span>,
}

impl Request {
    /// For one thread with no arguments.
    pub fn new(kernel: Option<FunctionId>, plan: Arc<KernelPlan>) -> Self {
        Self {
            kernel,
            plan,
            blocks: [1; 3],
            threads: [1; 3],
            arguments: Vec::new(),
            presets: Vec::new(),
            span: None,
        }
    }

    pub fn check(self, program: &Program, number: Option<u64>, time: u64) -> Result<Order, Stop> {
        Ok(Order {
            grid: check_sizes(&self, program).map_err(fault)?,
            number,
            time,
            kernel: self.kernel,
            plan: self.plan,
            arguments: self.arguments,
            presets: self.presets,
            span: self.span,
        })
    }
}

impl Order {
    /// A note, if the launch is longer on some axis than a real GPU allows.
    pub fn unportable(&self) -> Option<Diagnostic> {
        let Grid { blocks, threads } = self.grid;
        let axes = [
            (threads[2], 64, "threads on the z axis of its blocks"),
            (blocks[1], 65_535, "blocks on the y axis of its grid"),
            (blocks[2], 65_535, "blocks on the z axis of its grid"),
        ];
        let (size, most, what) = axes.into_iter().find(|(size, most, _)| size > most)?;
        let message = format!(
            "this launch has {} {what}, and a GPU allows {}",
            with_commas(size),
            with_commas(most)
        );
        Some(
            Diagnostic::new(Code::NotPortable, self.span, message)
                .help("put the long side on the x axis"),
        )
    }
}

/// An array's address and sizes, as registers hold them.
pub(super) fn array_parts(address: i32, shape: &[u64]) -> impl Iterator<Item = Number> {
    std::iter::once(address)
        .chain(shape.iter().map(|&size| size as i32))
        .map(Number::Int32)
}

#[expect(clippy::result_large_err, reason = "the caller boxes it at once")]
fn check_sizes(request: &Request, program: &Program) -> Result<Grid, Diagnostic> {
    let (blocks, threads) = (request.blocks, request.threads);
    let (plan, span) = (&request.plan, request.span);
    let refuse = |problem: String| {
        let kernel = request
            .kernel
            .map(|kernel| format!("`{}`", program.function(kernel).source_name()));
        let message = format!("{} {problem}", kernel.as_deref().unwrap_or("the program"));
        Diagnostic::new(Code::BadLaunch, span, message)
    };
    if blocks.iter().any(|&size| size < 1) {
        let help =
            "a grid needs at least one block; to round up, write `(n + threads - 1) // threads`";
        return Err(refuse(format!("is launched with {} blocks", spell(blocks))).help(help));
    }
    if threads.iter().any(|&size| size < 1) {
        return Err(refuse(format!(
            "is launched with {} threads in a block",
            spell(threads)
        ))
        .help("a block needs at least one thread"));
    }
    let (block_count, block_size) = (product(blocks), product(threads));
    if block_size > THREADS_PER_BLOCK.into() {
        let problem = format!(
            "is launched with {} threads in a block, and the most is {}",
            with_commas(block_size),
            with_commas(THREADS_PER_BLOCK)
        );
        return Err(refuse(problem)
            .help("use more blocks with fewer threads each; the order is `[blocks, threads]`"));
    }
    let total = block_count.saturating_mul(block_size);
    if total > THREADS_PER_LAUNCH.into() {
        let problem = format!(
            "is launched with {} threads, and the most is {}",
            with_commas(total),
            with_commas(THREADS_PER_LAUNCH)
        );
        return Err(refuse(problem)
            .help("launch fewer blocks, and let each thread loop over several elements"));
    }
    if plan.shared_bytes > SHARED_BYTES.into() {
        let problem = format!(
            "needs {} bytes of shared memory, and a block has {}",
            with_commas(plan.shared_bytes),
            with_commas(SHARED_BYTES)
        );
        let mut arrays: Vec<_> = plan.shared_addresses.keys().collect();
        arrays.sort();
        arrays.retain(|&&id| !program.array(id).is_dynamic());
        let mut diagnostic = arrays.into_iter().map(|&id| program.array(id)).fold(
            refuse(problem),
            |diagnostic, array| {
                diagnostic.label(
                    array.span,
                    format!(
                        "`{}` takes {} bytes",
                        array.source_name(),
                        with_commas(array.bytes())
                    ),
                )
            },
        );
        if plan.given_bytes > 0 {
            let given = with_commas(plan.given_bytes);
            diagnostic = diagnostic.note(format!(
                "the launch asks for {given} of them, as dynamic shared memory"
            ));
        }
        return Err(diagnostic.help(
            "use smaller tiles, or a narrower type: a `float64` takes 8 bytes, and a `float32` 4",
        ));
    }
    Ok(Grid {
        blocks: blocks.map(|size| size as u32),
        threads: threads.map(|size| size as u32),
    })
}

fn product(sizes: [i64; 3]) -> u128 {
    sizes.iter().fold(1, |product: u128, &size| {
        product.saturating_mul(size as u128)
    })
}

/// As the launch would be written: `0`, or `(4, 0)`.
fn spell(sizes: [i64; 3]) -> String {
    match sizes.iter().rposition(|&size| size != 1) {
        None | Some(0) => sizes[0].to_string(),
        Some(last) => naming::shape(&sizes[..=last]),
    }
}
