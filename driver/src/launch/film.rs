//! Words for a run that has nothing to film.

use tgc_assembler::{FunctionKind, Program};
use tgc_diagnostics::count;
use tgc_simulator::{Ending, NoFilm};

use crate::Refusal;

/// `None` where the report says why already.
pub(crate) fn refusal(why: NoFilm, ending: &Ending, program: &Program) -> Option<Refusal> {
    let numbers = |many: u64| match many {
        1 => "its number is 0".to_owned(),
        _ => format!("give a number from 0 to {}", many - 1),
    };
    Some(match why {
        NoFilm::Cancelled => return None,
        NoFilm::NoSuchLaunch { launches: 0 } if *ending == Ending::Faulted => return None,
        NoFilm::NoSuchLaunch { launches: 0 } => {
            let refusal =
                Refusal::new("the program launches no kernel, so there is nothing to show");
            let mut functions = program.functions.iter();
            let kernel = functions.find(|function| function.kind == FunctionKind::Kernel);
            let name = kernel.map_or("kernel", |kernel| kernel.source_name());
            refusal.help(format!(
                "add `{name}[blocks, threads](…)` to the file, or give `--blocks`, `--threads` and `--arg`"
            ))
        }
        NoFilm::NoSuchLaunch { launches } => {
            let noun = if launches == 1 { "launch" } else { "launches" };
            Refusal::new(format!(
                "`--launch` is too high: the run made {launches} {noun}"
            ))
            .help(numbers(launches))
        }
        NoFilm::NoSuchBlock { launch, blocks } => Refusal::new(format!(
            "`--block` is too high: launch {launch} has {}",
            count(blocks as usize, "block")
        ))
        .help(numbers(blocks.into())),
        NoFilm::NeverRan { launch, block } => Refusal::new(format!(
            "block {block} of launch {launch} ran no instruction, so there is nothing to show"
        )),
    })
}
