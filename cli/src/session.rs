//! One run of one file, from its flags to its report, with the progress bar, Ctrl-C and `--save`.

use std::path::Path;

use tgc_assembler::{FunctionKind, Program, limits};
use tgc_driver::profile::Profiled;
use tgc_driver::{ArrayFormat, BareRequest, Data, Failure, Input, Prepared, Refusal, Report};
use tgc_simulator::{Monitor, Settings};

use crate::files::{Inputs, Target};
use crate::flags::RunFlags;
use crate::interrupt::Interruptible;
use crate::machine::Machine;
use crate::output::{Output, Print};
use crate::progress;

pub struct Session {
    prepared: Prepared,
    settings: Settings,
    saves: Vec<Save>,
}

struct Save {
    array: String,
    /// Its argument if that is records, whose layout the file keeps.
    given: Option<Data>,
    format: ArrayFormat,
    target: Target,
}

impl Session {
    /// Finds whatever is wrong with the flags and files before the run takes any time.
    pub fn prepare(file: &Path, flags: &RunFlags) -> Result<Self, Failure> {
        Self::from_inputs(&Inputs::new(file), flags)
    }

    /// For the other side of a comparison. It saves nothing, and a source has no use for the
    /// flags that a bare program needs. One that is compiled already keeps the registers that it has.
    pub fn prepare_reference(file: &Path, flags: &RunFlags) -> Result<Self, Failure> {
        let inputs = Inputs::new(file);
        let (mut job, settings) = (flags.compile.job(&inputs)?, flags.settings());
        let mut request = flags.request(&inputs)?;
        request.saves.clear();
        if matches!(job.input, Input::Source(_) | Input::Ir(_)) {
            request.bare = BareRequest::default();
        } else if !matches!(job.input, Input::Capture { .. }) {
            job.options.max_registers = limits::REGISTERS;
        }
        Ok(Self {
            prepared: job.prepare(&request, &settings)?,
            settings,
            saves: Vec::new(),
        })
    }

    pub fn from_inputs(inputs: &Inputs, flags: &RunFlags) -> Result<Self, Failure> {
        let job = flags.compile.job(inputs)?;
        let settings = flags.settings();
        let mut request = flags.request(inputs)?;
        let prepared = job.prepare(&request, &settings)?;
        let mut saves: Vec<Save> = Vec::new();
        for (array, path) in &flags.launch.saves {
            let target = Target::new(path, inputs)?;
            if saves
                .iter()
                .any(|earlier| earlier.target.is_same_file(&target))
            {
                return Err(Refusal::new(format!(
                    "`--save` writes two arrays to {}",
                    path.display()
                ))
                .into());
            }
            let named = request
                .arguments
                .extract_if(.., |(name, _)| name == array)
                .next();
            saves.push(Save {
                given: named.map(|(_, data)| data).filter(Data::has_records),
                array: array.clone(),
                format: ArrayFormat::of(path)?,
                target,
            });
        }
        Ok(Self {
            prepared,
            settings,
            saves,
        })
    }

    pub fn saves_to(&self, target: &Target) -> bool {
        self.saves
            .iter()
            .any(|save| save.target.is_same_file(target))
    }

    pub fn program(&self) -> &Program {
        &self.prepared.program
    }

    pub fn first_kernel(&self) -> Option<String> {
        let mut functions = self.prepared.program.functions.iter();
        let kernel = functions.find(|function| function.kind == FunctionKind::Kernel)?;
        Some(kernel.source_name().to_owned())
    }

    pub fn run(self, output: &mut dyn Output) -> Report {
        self.run_with(output, Prepared::run)
    }

    pub fn profile(self, output: &mut dyn Output, mut machine: Machine) -> Report {
        let mut report = self.run_with(output, |prepared, settings, monitor, print| {
            machine.follow(monitor, print, |print, machine, listener| {
                let program = prepared.program.clone();
                let (mut report, profile) =
                    prepared.profile(settings, monitor, print, machine, listener);
                report.profile = Some(Box::new(Profiled::new(program, machine.clone(), profile)));
                report
            })
        });
        machine.save(&mut report);
        report
    }

    pub fn run_with(
        self,
        output: &mut dyn Output,
        run: impl FnOnce(Prepared, &Settings, &Monitor, Print) -> Report,
    ) -> Report {
        let Self {
            prepared,
            settings,
            saves,
        } = self;
        let functions = prepared.program.functions.iter();
        let names: Vec<String> = functions
            .map(|function| function.source_name().to_owned())
            .collect();
        let mut report = {
            let interruptible = Interruptible::start();
            let monitor = interruptible.monitor();
            progress::show_during(monitor, &names, output, |print| {
                run(prepared, &settings, monitor, print)
            })
        };
        // The arrays of a run that stopped half way would pass for results.
        if report.finished() && report.refusal.is_none() {
            report.refusal = saves.iter().try_for_each(|save| save.write(&report)).err();
        }
        report
    }
}

impl Save {
    fn write(&self, report: &Report) -> Result<(), Refusal> {
        let arrays = report.arrays.as_deref().unwrap_or_default();
        if let Some(bytes) =
            (self.given.as_ref()).and_then(|it| it.write_records(&self.array, arrays))
        {
            return self.target.write(&bytes);
        }
        let mut named = arrays.iter().filter(|(name, _)| *name == self.array);
        named.try_for_each(|(_, array)| self.target.write(&self.format.write(array)))
    }
}
