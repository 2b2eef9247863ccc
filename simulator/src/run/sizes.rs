//! Is a launch one that a GPU would take?

use tgc_assembler::Program;
use tgc_assembler::limits::{SHARED_WORDS, THREADS_PER_BLOCK, THREADS_PER_LAUNCH};
use tgc_diagnostics::{Code, Diagnostic, naming, with_commas};

use super::Request;
use crate::Grid;
use crate::decode::KernelPlan;

#[expect(clippy::result_large_err, reason = "the caller boxes it at once")]
pub(super) fn check_launch(
    request: &Request,
    plan: &KernelPlan,
    program: &Program,
) -> Result<Grid, Diagnostic> {
    let Request {
        blocks,
        threads,
        span,
        ..
    } = *request;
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
    if plan.shared_words > SHARED_WORDS.into() {
        let problem = format!(
            "needs {} words of shared memory, and a block has {}",
            with_commas(plan.shared_words),
            with_commas(SHARED_WORDS)
        );
        let mut arrays: Vec<_> = plan.shared_addresses.keys().collect();
        arrays.sort();
        let diagnostic = arrays.into_iter().map(|&id| program.array(id)).fold(
            refuse(problem),
            |diagnostic, array| {
                diagnostic.label(
                    array.span,
                    format!(
                        "`{}` takes {} words",
                        array.source_name(),
                        with_commas(array.words())
                    ),
                )
            },
        );
        return Err(diagnostic.help("use smaller tiles; an `int64` or a `float64` takes two words"));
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

/// An amount of memory for a message: `96 bytes`, `1.5 GiB`.
pub(super) fn bytes(bytes: u64) -> String {
    const UNITS: [&str; 7] = ["bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
    let power = bytes.max(1).ilog(1024);
    let amount = bytes as f64 / 1024f64.powi(power as i32);
    format!(
        "{} {}",
        (amount * 10.0).round() / 10.0,
        UNITS[power as usize]
    )
}
