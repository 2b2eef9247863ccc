//! The project `optimiser`. An answer must behave the same, and scores the instructions that it
//! saves, as a share of those that the textbook's passes save.

use std::sync::Arc;

use tgc_diagnostics::{SourceFile, with_commas};

use super::behaviour::Behaviour;
use super::kernel::{Kernel, unoptimised};
use super::{Mark, Task, output_file};
use crate::{Failure, Input, pass_named};

/// Those that the handout describes. The rest of `-O1` would put full marks out of reach.
const PASSES: [&str; 8] = [
    "fold",
    "identities",
    "copies",
    "numbering",
    "invariants",
    "numbering",
    "dead-code",
    "blocks",
];

pub(super) fn task(source: &Arc<SourceFile>) -> Result<Task, Failure> {
    let given = Kernel::lower(source)?.in_ssa()?;
    let original = Input::Ir(given.file());
    let behaviour = Behaviour::of(&original)?;

    let passes = PASSES.into_iter().map(pass_named);
    let passes = passes.collect::<Result<Vec<_>, _>>()?;
    let mut job = unoptimised(original);
    // A student need not keep an unused sum for its warning of overflow.
    job.options.checks = false;
    let ours = job.run_passes(&passes, None)?;
    let before = behaviour.instructions();
    let target = Behaviour::of(&Input::Ir(output_file(&ours)))?.instructions();
    Ok(Task {
        input: given.file().text().to_owned(),
        readable: given.text,
        expected: None,
        judge: Box::new(move |output| {
            let after = behaviour.compare(&Input::Ir(output_file(output)))?;
            let saved = |count| before.saturating_sub(count);
            let shortfall = || {
                let [before, after, target] = [before, after, target].map(with_commas);
                format!(
                    "the input runs {before} instructions, the output {after}, and tgc's {target}"
                )
            };
            Ok(match saved(target) {
                0 => Mark::UNSCORED,
                possible => Mark::out_of(saved(after), possible, shortfall),
            })
        }),
    })
}
