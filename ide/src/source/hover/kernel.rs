//! What does a kernel cost, and how is it launched?

use itertools::Itertools;
use tgc_diagnostics::{Span, count};
use tgc_simulator::Grid;

use super::Source;
use crate::run::{Cost, Run, describe_grid};

/// How many versions, and how many sizes of launch, are listed.
const MOST_LISTED: usize = 4;

pub(super) fn summary(source: &Source, run: &Run, token: Span) -> Option<String> {
    let definition = source.definition(token.start)?;
    let versions = run.costs().iter().filter(|it| it.span == Some(definition));
    let versions: Vec<&Cost> = versions.take(MOST_LISTED).collect();
    let costs = match versions[..] {
        [] => return None,
        [only] => format!("{}.", describe(only)),
        _ => {
            let item =
                |cost: &&Cost| format!("- `({})`: {}", cost.parameters.join(", "), describe(cost));
            versions.iter().map(item).join("\n")
        }
    };
    Some(format!("{costs}\n\n{}", launches(run, &versions[0].kernel)))
}

fn describe(cost: &Cost) -> String {
    let shared = match (cost.shared_bytes, cost.has_dynamic_array) {
        (0, false) => "no shared memory".to_owned(),
        (0, true) => "the shared memory that its launch gives".to_owned(),
        (bytes, false) => count(bytes as usize, "byte") + " of shared memory per block",
        (bytes, true) => {
            count(bytes as usize, "byte") + " of shared memory per block and what its launch gives"
        }
    };
    let registers = count(cost.registers as usize, "register");
    let instructions = count(cost.instructions, "instruction");
    format!("{registers} per thread, {shared}, {instructions}")
}

fn launches(run: &Run, kernel: &str) -> String {
    let mut sizes: Vec<(Grid, usize)> = Vec::new();
    for launch in run.launches().iter().filter(|it| it.kernel == kernel) {
        match sizes.iter_mut().find(|(grid, _)| *grid == launch.grid) {
            Some((_, times)) => *times += 1,
            None => sizes.push((launch.grid, 1)),
        }
    }
    if sizes.is_empty() && !run.has_more_launches() {
        return "The run did not launch it, so its values come from a sample launch.".to_owned();
    }
    let item = |&(grid, times): &(Grid, usize)| match times {
        1 => format!("once with {}", describe_grid(grid)),
        _ => format!("{} with {}", count(times, "time"), describe_grid(grid)),
    };
    let mut items: Vec<String> = sizes.iter().take(MOST_LISTED).map(item).collect();
    if sizes.len() > MOST_LISTED || run.has_more_launches() {
        items.push("…".to_owned());
    }
    format!("Launched {}.", items.join("; "))
}
