//! Where does a run start? The program and the request decide between the host code, one kernel
//! launched directly, and a bare program.

mod bare;
mod classic;
mod cycles;
mod direct;
mod film;
mod narrowing;
mod signature;
mod testing;
mod view;

use std::collections::HashSet;
use std::ops::ControlFlow;

use tgc_assembler::{Instruction, Program};
use tgc_simulator::hardware::{Description, Listener, Profile};
use tgc_simulator::{
    Coverage, Entry, Film, Focus, Footage, LaunchRecord, Monitor, Outcome, Recording, Settings,
    Shot,
};

pub use bare::BareRequest;
pub use testing::TestRun;
pub use view::{Extent, Medium, View};

use crate::failure::quoted;
use crate::{
    ArrayFormat, BareMachine, Data, Failure, Findings, Input, Job, Launch, Refusal, Report,
};

/// What the launch flags ask for. The default runs a program as its file describes.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct LaunchRequest {
    pub kernel: Option<String>,
    pub blocks: Option<[u32; 3]>,
    pub threads: Option<[u32; 3]>,
    pub arguments: Vec<(String, Data)>,
    /// The arrays that the caller will write afterwards, so that a mistake shows before the run.
    pub saves: Vec<(String, ArrayFormat)>,
    pub bare: BareRequest,
}

impl LaunchRequest {
    fn is_direct(&self) -> bool {
        self.kernel.is_some()
            || self.blocks.is_some()
            || self.threads.is_some()
            || !self.arguments.is_empty()
    }

    fn argument(&self, name: &str) -> Option<&Data> {
        let named = self.arguments.iter().find(|(given, _)| given == name);
        named.map(|(_, data)| data)
    }

    /// Checks the names of `--arg` against `parameters`, each of them a `noun`.
    fn check_argument_names(&self, parameters: &[&str], noun: &str) -> Result<(), Refusal> {
        check_names("--arg", &self.arguments, parameters, noun)
    }

    /// Checks `--save` against the arrays that the run will leave, with their shapes.
    fn check_saves(&self, arrays: &[(&str, Vec<u64>)]) -> Result<(), Refusal> {
        let names: Vec<&str> = arrays.iter().map(|&(name, _)| name).collect();
        check_names("--save", &self.saves, &names, "array")?;
        for (name, format) in &self.saves {
            let has_records = self.argument(name).is_some_and(Data::has_records);
            if has_records && *format != ArrayFormat::Npy {
                let message = format!("`{name}` has records, which only a `.npy` file can hold");
                return Err(
                    Refusal::new(message).help(format!("or save one field, as `{name}.FIELD`"))
                );
            }
            let mut named = arrays.iter().filter(|(array, _)| array == name);
            named.try_for_each(|(_, shape)| format.check_shape(name, shape))?;
        }
        Ok(())
    }

    /// Refuses the flags that mean nothing to a program with kernels or host code.
    fn check_for_sections(&self, file: &str) -> Result<(), Refusal> {
        if let Some(flag) = self.bare.first_flag() {
            let message = format!("`{flag}` is for bare programs, and {file} is not one");
            return Err(Refusal::new(message)
                .note("a bare program is assembly with no kernel or host section"));
        }
        if !self.is_direct() && !self.saves.is_empty() {
            return Err(Refusal::new(
                "`--save` writes an array of a direct launch, and none is asked for",
            )
            .help("launch a kernel with `--blocks`, `--threads` and `--arg`"));
        }
        Ok(())
    }
}

fn check_names<T>(
    flag: &str,
    given: &[(String, T)],
    known: &[&str],
    noun: &str,
) -> Result<(), Refusal> {
    let mut seen = HashSet::new();
    for (name, _) in given {
        if !known.contains(&name.as_str()) {
            let message = format!(
                "`{flag}` names {}, but there is no such {noun}",
                quoted(name)
            );
            return Err(Refusal::new(message).suggest(name, known.iter().copied()));
        }
        if !seen.insert(name) {
            return Err(Refusal::new(format!("`{flag}` names `{name}` twice")));
        }
    }
    Ok(())
}

/// A program that is ready to run, and what analysis found in it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Prepared {
    pub program: Program,
    pub entry: Entry,
    pub findings: Findings,
}

impl Job<'_> {
    /// Compiles what the request needs, and makes its arguments within the memory of `settings`.
    pub fn prepare(
        &self,
        request: &LaunchRequest,
        settings: &Settings,
    ) -> Result<Prepared, Failure> {
        let name = self.input.name();
        if let Input::Source(file) = &self.input {
            request.check_for_sections(name)?;
            if request.is_direct() {
                return direct::from_source(self, file, request, settings);
            }
        }
        let (program, findings) = self.build_to_run()?;
        let entry = if let Input::Capture { capture, .. } = &self.input {
            request.check_for_sections(name)?;
            if request.is_direct() {
                let refusal = Refusal::new(format!(
                    "{name} is a capture, whose launches have their own grids and arguments"
                ));
                return Err(refusal
                    .help("leave out `--kernel`, `--blocks`, `--threads` and `--arg`")
                    .into());
            }
            Entry::Stored(capture.launches.clone().into())
        } else if program.is_bare() && !matches!(self.input, Input::Source(_) | Input::Ir(_)) {
            bare::entry(&program.bare, request, settings)?
        } else {
            request.check_for_sections(name)?;
            if request.is_direct() {
                direct::from_program(&program, name, request, settings)?
            } else if settings.shared_bytes > 0 {
                let refusal =
                    Refusal::new("`--shared-bytes` is for a direct launch, and none is asked for");
                return Err(refusal.help("add `--blocks` and `--threads`, or in host code write `kernel[blocks, threads, 0, bytes]`").into());
            } else {
                Entry::Host
            }
        };
        Ok(Prepared {
            program,
            entry,
            findings,
        })
    }

    /// What [`Self::prepare`] finds, for a caller that will not run the program.
    pub fn findings(
        &self,
        request: &LaunchRequest,
        settings: &Settings,
    ) -> Result<Findings, Failure> {
        match &self.input {
            Input::Source(file) | Input::Ir(file) if !request.is_direct() => {
                request.check_for_sections(self.input.name())?;
                self.analyse(file)
            }
            _ => Ok(self.prepare(request, settings)?.findings),
        }
    }
}

impl Prepared {
    /// `output` receives what the program prints, and can stop the run.
    pub fn run(
        self,
        settings: &Settings,
        monitor: &Monitor,
        output: &mut dyn FnMut(&str) -> ControlFlow<()>,
    ) -> Report {
        self.report(|program, entry| tgc_simulator::run(program, entry, settings, monitor, output))
    }

    /// Does just what [`Self::run`] does, and times each launch on the modelled GPU.
    pub fn profile(
        self,
        settings: &Settings,
        monitor: &Monitor,
        output: &mut dyn FnMut(&str) -> ControlFlow<()>,
        description: &Description,
        listener: Option<Listener>,
    ) -> (Report, Profile) {
        let mut profile = Profile::default();
        let mut report = self.report(|program, entry| {
            let outcome;
            (outcome, profile) = tgc_simulator::profile(
                program,
                entry,
                settings,
                monitor,
                output,
                description,
                listener,
            );
            outcome
        });
        report.cycles = Some(profile.cycles);
        (report, profile)
    }

    /// Runs with all checks and no output, and records what the wanted instructions saw in some blocks.
    pub fn watch(
        self,
        settings: &Settings,
        monitor: &Monitor,
        focus: Focus,
        is_wanted: fn(&Instruction) -> bool,
    ) -> (Report, Recording) {
        let mut recording = Recording::default();
        let report = self.report(|program, entry| {
            let outcome;
            (outcome, recording) =
                tgc_simulator::watch(program, entry, settings, monitor, focus, is_wanted);
            outcome
        });
        (report, recording)
    }

    /// Runs with all checks, and films one block. The film has the report's findings; if there is
    /// no film, the report says why.
    pub fn record(
        self,
        settings: &Settings,
        monitor: &Monitor,
        output: &mut dyn FnMut(&str) -> ControlFlow<()>,
        shot: &Shot,
    ) -> (Report, Option<Film>) {
        let (report, footage) = self.record_run(settings, monitor, output, (shot, Coverage::Block));
        (report, footage.map(|mut it| it.films.swap_remove(0)))
    }

    /// The same, with as much more of the run as is wanted.
    #[doc(hidden)]
    pub fn record_run(
        self,
        settings: &Settings,
        monitor: &Monitor,
        output: &mut dyn FnMut(&str) -> ControlFlow<()>,
        wanted: (&Shot, Coverage),
    ) -> (Report, Option<Footage>) {
        let (mut footage, mut refusal) = (None, None);
        let mut report = self.report(|program, entry| {
            let (outcome, made) =
                tgc_simulator::record_run(program, entry, settings, monitor, output, wanted);
            match made {
                Ok(made) => footage = Some(made),
                Err(why) => refusal = film::refusal(why, &outcome.ending, program),
            }
            outcome
        });
        report.refusal = refusal;
        for film in footage.iter_mut().flat_map(|it| &mut it.films) {
            film.restate_findings(report.findings.diagnostics());
        }
        (report, footage)
    }

    fn report(self, run: impl FnOnce(&Program, Entry) -> Outcome) -> Report {
        let Self {
            program,
            entry,
            mut findings,
        } = self;
        let has_arrays = !matches!(entry, Entry::Host);
        let bare = match &entry {
            Entry::Bare { launch, dump, .. } => Some((launch.clone(), *dump)),
            _ => None,
        };
        let mut outcome = run(&program, entry);
        findings.add_outcome(&mut outcome);
        Report {
            findings,
            refusal: None,
            profile: None,
            comparison: None,
            allocation: None,
            host_instructions: outcome.host_instructions,
            cycles: None,
            ending: Some(outcome.ending),
            launches: outcome
                .launches
                .iter()
                .map(|record| Launch::of(&program, record))
                .collect(),
            arrays: has_arrays.then_some(outcome.arrays),
            bare: bare.map(|(launch, dump)| BareMachine {
                changed: bare::changed_words(&launch, &outcome.memory),
                memory: outcome.memory,
                registers: dump.then_some(outcome.registers),
            }),
        }
    }
}

impl Launch {
    #[doc(hidden)]
    pub fn of(program: &Program, record: &LaunchRecord) -> Self {
        let kernel = record
            .kernel
            .map_or("main", |kernel| program.function(kernel).source_name());
        Self {
            kernel: kernel.to_owned(),
            grid: record.grid,
            instructions: record.instructions,
        }
    }
}
