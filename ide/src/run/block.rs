//! Which recorded block has the values of a place in the program, and what must be said about it?

use itertools::Itertools;
use tgc_assembler::{Function, Instruction, Program};
use tgc_compiler::Probe;
use tgc_diagnostics::{Span, count};
use tgc_simulator::{Ending, Grid, Scene};

use super::Run;
use super::trial::Trial;
use crate::markdown::as_code;
use crate::values::is_access;

const CUT_SHORT: &str =
    "The run was cut short: it needs more time or memory than the editor gives it.";

/// One block of one launch, or the host thread.
#[derive(Clone, Copy)]
pub(crate) struct RecordedBlock<'a> {
    pub program: &'a Program,
    pub scene: &'a Scene,
    run: &'a Run,
    trial: &'a Trial,
}

/// A place in the source, by its probes.
#[derive(Clone, Copy)]
pub(crate) struct Watched {
    probe: Probe,
    start: u32,
    end: Option<u32>,
}

impl Watched {
    pub fn exactly(probe: Probe, span: Span) -> Self {
        Self {
            end: Some(span.end),
            ..Self::starting(probe, span)
        }
    }

    /// For statements, whose ends move when a part of them is left out.
    pub fn starting(probe: Probe, span: Span) -> Self {
        Self {
            probe,
            start: span.start,
            end: None,
        }
    }

    /// One place has several when its function has several versions, or a loop's test is repeated.
    fn addresses(self, trial: &Trial) -> Vec<u32> {
        let from = (trial.probes).partition_point(|(span, ..)| span.start < self.start);
        (trial.probes[from..].iter())
            .take_while(|(span, ..)| span.start == self.start)
            .filter(|(span, probe, _)| {
                *probe == self.probe && self.end.is_none_or(|end| end == span.end)
            })
            .map(|&(.., address)| address)
            .collect()
    }
}

impl Run {
    /// The block of a launch whose values hovers show, if they show that launch at all.
    pub fn shown_block(&self, mut launch: u64) -> Option<u32> {
        for part in &self.parts {
            match launch.checked_sub(part.launches.len() as u64) {
                Some(later) => launch = later,
                None => return part.shown_block(launch),
            }
        }
        let own = self.trials.iter().filter(|it| it.sample.is_none());
        let mut scenes = own.flat_map(|trial| &trial.recording.scenes);
        Some(scenes.find(|it| it.launch == Some(launch))?.block)
    }

    /// The block that ran any of these instructions, or else the one that could have.
    pub(crate) fn block(&self, addresses: &[u32]) -> Option<RecordedBlock<'_>> {
        self.best_block(|_| addresses.to_vec())
    }

    /// As [`Self::block`], for source.
    pub(crate) fn block_of(&self, watched: &[Watched]) -> Option<RecordedBlock<'_>> {
        self.best_block(|trial| watched.iter().flat_map(|it| it.addresses(trial)).collect())
    }

    /// The span of each probe in the main file, some more than once.
    pub(crate) fn probes(&self) -> impl Iterator<Item = (Span, Probe)> {
        let all = self.trials.iter().flat_map(|trial| &trial.probes);
        all.map(|&(span, probe, _)| (span, probe))
    }

    fn best_block(&self, addresses_in: impl Fn(&Trial) -> Vec<u32>) -> Option<RecordedBlock<'_>> {
        let mut candidates = Vec::new();
        for trial in &self.trials {
            let addresses = addresses_in(trial);
            for (scene, reach) in trial.recording.scenes.iter().zip(&trial.reach) {
                let block = RecordedBlock {
                    program: &trial.program,
                    scene,
                    run: self,
                    trial,
                };
                let ran = addresses.iter().any(|&it| scene.site(it).is_some());
                let mut holders = addresses
                    .iter()
                    .filter_map(|&it| trial.program.function_at(it));
                let is_own = addresses.iter().any(|&it| block.owns(it));
                if ran || is_own || holders.any(|it| reach.contains(&it)) {
                    let is_chosen = trial.sample.is_none() && scene.launch == self.focus.launch;
                    let is_chosen = is_chosen && !block.is_host();
                    candidates.push(((!ran && !is_own, !is_chosen, block.is_host()), block));
                }
            }
        }
        let best = candidates.into_iter().min_by_key(|&(rank, _)| rank);
        best.map(|(_, block)| block)
    }
}

impl<'a> RecordedBlock<'a> {
    pub fn is_host(&self) -> bool {
        self.scene.launch.is_none()
    }

    /// How many the block has.
    pub fn threads(&self) -> usize {
        self.scene.grid.threads.iter().product::<u32>() as usize
    }

    pub fn addresses(&self, watched: Watched) -> Vec<u32> {
        watched.addresses(self.trial)
    }

    /// The loads, stores and atomics that were compiled from exactly this source.
    pub fn accesses(&self, span: Span) -> impl Iterator<Item = (u32, &'a Instruction)> {
        let code = (0..).zip(&self.program.code);
        code.filter(move |(_, it)| it.span == Some(span) && is_access(it))
    }

    /// The same for warp operations.
    pub fn collectives(&self, span: Span) -> Vec<u32> {
        let code = (0..).zip(&self.program.code);
        let found = code.filter(|(_, it)| it.span == Some(span) && it.collective().is_some());
        found.map(|(address, _)| address).collect()
    }

    /// Whether an instruction is in the very function that this block started in.
    fn owns(&self, address: u32) -> bool {
        let start = self.scene.kernel.or(self.program.host());
        self.program.function_at(address) == start
    }

    /// The function that holds an instruction, as `tgc build` compiles it.
    pub fn built_function(&self, address: u32) -> Option<(&'a Program, &'a Function)> {
        let probed = self.program.function(self.program.function_at(address)?);
        let built = self.run.built.as_ref()?.program()?;
        let is_same = |it: &&Function| it.span == probed.span && it.parameters == probed.parameters;
        Some((built, built.functions.iter().find(is_same)?))
    }

    /// What to say when no thread came.
    pub fn nobody_came(&self) -> &'static str {
        match (self.scene.is_complete, self.is_host()) {
            (false, _) => "The run did not get this far.",
            (true, true) => "The host code did not get here.",
            (true, false) => "No thread of this block got here.",
        }
    }

    /// In Markdown: the launch and block, and any reason why values may be missing.
    pub fn origin(&self) -> String {
        let launch = self.launch();
        let mut sentences = vec![launch.as_str()];
        sentences.extend(
            self.run
                .origin
                .filter(|_| self.trial.sample.is_none() && !self.is_host()),
        );
        let own = self.run.trials.first().filter(|it| it.sample.is_none());
        let ran_out = |trial: &Trial| trial.ending == Ending::OutOfBudget;
        if ran_out(self.trial) || own.is_some_and(ran_out) {
            sentences.push(CUT_SHORT);
        } else if !self.scene.is_complete {
            sentences.push(match self.trial.ending {
                Ending::Faulted => "The run stopped at an error.",
                _ => CUT_SHORT,
            });
        }
        if self.run.repaired.is_some() {
            sentences.push("Statements with errors were left out.");
        }
        format!("*{}*", sentences.join(" "))
    }

    fn launch(&self) -> String {
        let Some(index) = self.scene.launch else {
            return "From the host code.".to_owned();
        };
        let kernel = self.scene.kernel.map(|it| self.program.function(it));
        // A name in assembly may hold any character.
        let name = as_code(kernel.map_or("main", |kernel| kernel.source_name()));
        let grid = describe_grid(self.scene.grid);
        if let Some(arguments) = self.trial.sample.as_deref().map(as_code) {
            return format!("From a sample launch with {grid}: `{name}({arguments})`.");
        }
        let block = self.scene.grid.name_block(self.scene.block);
        let which = match (self.run.first_launch, self.run.launch_count) {
            (0, 0 | 1) => String::new(),
            (first, _) => format!(" (launch {})", first + index),
        };
        format!("From {block} of `{name}`, launched with {grid}{which}.")
    }
}

/// `2 blocks of 8 threads`, or `2×2 blocks of 4×4 threads`.
pub(crate) fn describe_grid(grid: Grid) -> String {
    let sizes = |sizes: [u32; 3], noun: &str| match sizes.iter().rposition(|&size| size > 1) {
        None | Some(0) => count(sizes[0] as usize, noun),
        Some(last) => format!("{} {noun}s", sizes[..=last].iter().join("×")),
    };
    let blocks = sizes(grid.blocks, "block");
    format!("{blocks} of {}", sizes(grid.threads, "thread"))
}
