//! One execution of one compiled program, with its recording and an index of its probes.

use std::collections::BTreeSet;

use tgc_assembler::{FunctionId, Instruction, Program};
use tgc_compiler::Probe;
use tgc_diagnostics::{Diagnostic, FileId, Span};
use tgc_driver::{Prepared, Report};
use tgc_simulator::{Ending, Focus, Monitor, Recording, Settings};

use super::cost::with_callees;

use crate::values::is_access;

pub(super) struct Trial {
    pub program: Program,
    pub recording: Recording,
    /// For each scene, the functions that its threads could run.
    pub reach: Vec<BTreeSet<FunctionId>>,
    pub ending: Ending,
    /// For a sample launch, its arguments as they could be written.
    pub sample: Option<String>,
    pub sample_races: Vec<Diagnostic>,
    /// Those of the main file with their addresses, in the order of the source.
    pub probes: Vec<(Span, Probe, u32)>,
}

impl Trial {
    pub fn new(
        prepared: Prepared,
        settings: &Settings,
        monitor: &Monitor,
        focus: Focus,
    ) -> (Self, Report) {
        let program = prepared.program.clone();
        let mut probes: Vec<_> = (0..)
            .zip(&program.code)
            .filter_map(|(address, it)| Some((it.span?, Probe::of(it)?.0, address)))
            .filter(|(span, ..)| span.file == FileId::default())
            .collect();
        probes.sort_unstable();
        let is_wanted: fn(&Instruction) -> bool = match program.listing {
            Some(_) => |_| true,
            None => |it| Probe::of(it).is_some() || is_access(it) || it.collective().is_some(),
        };
        let (report, recording) = prepared.watch(settings, monitor, focus, is_wanted);
        let starts = (recording.scenes.iter()).map(|it| it.kernel.or(program.host()));
        let reach = starts.map(|start| start.map(|it| with_callees(&program, it)));
        let trial = Self {
            reach: reach.map(Option::unwrap_or_default).collect(),
            program,
            recording,
            ending: report.ending.clone().unwrap_or_default(),
            sample: None,
            sample_races: Vec::new(),
            probes,
        };
        (trial, report)
    }

    pub fn launched(&self, name: &str) -> bool {
        let mut kernels = self.recording.scenes.iter().filter_map(|it| it.kernel);
        kernels.any(|kernel| self.program.function(kernel).source_name() == name)
    }
}
