//! Which recorded block has the values of a place in the program, and what must be said about it?

use tgc_assembler::{FunctionKind, Program};
use tgc_compiler::Probe;
use tgc_diagnostics::{Span, count, with_commas};
use tgc_simulator::{Ending, Grid, Scene};

use super::Run;
use super::trial::Trial;

/// One block of one launch, or the host thread.
#[derive(Clone, Copy)]
pub(crate) struct Place<'a> {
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

    fn addresses(self, trial: &Trial) -> Vec<u32> {
        trial.addresses(self.probe, self.start, self.end)
    }
}

impl Run {
    /// The block that ran any of these instructions, or else the one that could have.
    pub fn place(&self, addresses: &[u32]) -> Option<Place<'_>> {
        self.best_place(|_| addresses.to_vec())
    }

    /// As [`Self::place`], for source.
    pub fn place_of(&self, watched: &[Watched]) -> Option<Place<'_>> {
        self.best_place(|trial| watched.iter().flat_map(|it| it.addresses(trial)).collect())
    }

    /// The span of each probe in the main file, some more than once.
    pub fn probes(&self) -> impl Iterator<Item = (Span, Probe)> {
        let all = self.trials.iter().flat_map(|trial| &trial.probes);
        all.map(|&(span, probe, _)| (span, probe))
    }

    fn best_place(&self, addresses_in: impl Fn(&Trial) -> Vec<u32>) -> Option<Place<'_>> {
        let mut candidates = Vec::new();
        for trial in &self.trials {
            let addresses = addresses_in(trial);
            for scene in &trial.recording.scenes {
                let place = Place {
                    program: &trial.program,
                    scene,
                    run: self,
                    trial,
                };
                let ran = addresses.iter().any(|&it| scene.site(it).is_some());
                if ran || addresses.iter().any(|&it| place.could_run(it)) {
                    let is_chosen = trial.sample.is_none() && scene.launch == self.focus.launch;
                    let is_chosen = is_chosen && !place.is_host();
                    let is_own = addresses.iter().any(|&it| place.owns(it));
                    candidates.push(((!ran && !is_own, !is_chosen, place.is_host()), place));
                }
            }
        }
        let best = candidates.into_iter().min_by_key(|&(rank, _)| rank);
        best.map(|(_, place)| place)
    }
}

impl Place<'_> {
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

    /// Whether an instruction is in the very function that this block started in.
    fn owns(&self, address: u32) -> bool {
        let start = self.scene.kernel.or(self.program.host());
        self.program.function_at(address) == start
    }

    fn could_run(&self, address: u32) -> bool {
        let start = self.scene.kernel.or(self.program.host());
        let holder = self.program.function_at(address);
        let is_called = |(start, holder)| {
            self.program.function(holder).kind == FunctionKind::Function
                && super::cost::with_callees(self.program, start).contains(&holder)
        };
        self.owns(address) || start.zip(holder).is_some_and(is_called)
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
        let mut sentences = vec![self.launch()];
        if !self.scene.is_complete {
            sentences.push(match self.trial.ending {
                Ending::Faulted => "The run stopped at an error.".to_owned(),
                _ => "The editor runs a program only briefly, and cut this one short.".to_owned(),
            });
        }
        if self.run.is_repaired {
            sentences.push("Statements with errors were left out.".to_owned());
        }
        format!("*{}*", sentences.join(" "))
    }

    fn launch(&self) -> String {
        let Some(index) = self.scene.launch else {
            return "From the host code.".to_owned();
        };
        let kernel = self.scene.kernel.map(|it| self.program.function(it));
        let name = kernel.map_or("main", |kernel| kernel.source_name());
        let grid = describe_grid(self.scene.grid);
        if let Some(arguments) = &self.trial.sample {
            return format!("From a sample launch, `{name}({arguments})` on {grid}.");
        }
        let block = self.scene.grid.name_block(self.scene.block);
        let launch = match self.run.launch_count {
            0 | 1 => "the launch".to_owned(),
            _ => format!("launch {}", with_commas(index + 1)),
        };
        format!("From {block} of {launch}: `{name}` on {grid}.")
    }
}

/// `2 blocks of 8 threads`, or `2×2 blocks of 4×4 threads`.
pub(crate) fn describe_grid(grid: Grid) -> String {
    let sizes = |sizes: [u32; 3], noun: &str| match sizes.iter().rposition(|&size| size > 1) {
        None | Some(0) => count(sizes[0] as usize, noun),
        Some(last) => {
            let used: Vec<String> = sizes[..=last].iter().map(u32::to_string).collect();
            format!("{} {noun}s", used.join("×"))
        }
    };
    format!("{} of {}", sizes(grid.blocks, "block"), sizes(grid.threads, "thread"))
}
