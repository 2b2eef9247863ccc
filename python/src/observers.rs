//! What watches several launches: a profiler times each as it runs, and a recorder keeps them for later.

use std::fmt;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use pyo3::prelude::*;
use tgc_assembler::Program;
use tgc_driver::profile::Profiled;
use tgc_driver::{Launch, Report};
use tgc_simulator::Outcome;
use tgc_simulator::hardware::{Description, Profile};

use crate::flags::{Flags, Output, usage_error};
use crate::{findings, gpu, running};

#[pyclass(frozen)]
pub struct Recorder(Mutex<tgc_driver::Recorder>);

#[pymethods]
impl Recorder {
    #[new]
    fn new(flags: &Flags) -> Self {
        Self(Mutex::new(tgc_driver::Recorder::new(flags.0.capture_size)))
    }

    /// How many launches it has kept, and how many it has left out.
    fn counts(&self) -> (usize, u64) {
        let recorder = self.lock();
        (recorder.capture.launches.len(), recorder.left_out)
    }

    fn save(&self, folder: &Output) -> PyResult<()> {
        folder
            .folder()?
            .write(self.lock().capture.clone())
            .map_err(usage_error)
    }

    /// What `tgc view` would write to a file of this name.
    fn draw(&self, py: Python<'_>, flags: &Flags, title: &str, name: PathBuf) -> PyResult<Vec<u8>> {
        let capture = self.lock().capture.clone();
        let drawn = gpu::with(py, |_| {
            running::run(title, |monitor, _| {
                flags.0.draw(capture, title, &name, monitor)
            })
        })??;
        Ok(drawn
            .map_err(findings::exception)?
            .expect("only an exception stops it"))
    }
}

impl Recorder {
    pub fn lock(&self) -> MutexGuard<'_, tgc_driver::Recorder> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[pyclass(frozen)]
pub struct Profiler {
    pub machine: Description,
    kernels: Mutex<Vec<Timed>>,
}

/// The launches of one kernel.
struct Timed {
    kernel: u64,
    profiled: Profiled,
    /// Their places among those of all kernels.
    numbers: Vec<usize>,
}

#[pymethods]
impl Profiler {
    #[new]
    fn new(flags: &Flags) -> PyResult<Self> {
        Ok(Self {
            machine: flags.0.machine().map_err(usage_error)?,
            kernels: Mutex::default(),
        })
    }

    /// What `tgc profile` prints.
    fn text(&self) -> String {
        let kernels = self.kernels.lock().unwrap_or_else(PoisonError::into_inner);
        let all: Vec<_> = kernels
            .iter()
            .map(|it| (&it.profiled, &it.numbers[..]))
            .collect();
        let text = fmt::from_fn(|out| Profiled::write_together(out, &all)).to_string();
        tgc_diagnostics::visible(&text).into_owned()
    }
}

impl Profiler {
    /// Tells a launch to each profiler of the last one's machine, and gives its figures as JSON.
    pub fn note(
        profilers: &[Py<Self>],
        (kernel, program): (u64, &Program),
        outcome: &Outcome,
        profile: Profile,
    ) -> String {
        let machine = &profilers[profilers.len() - 1].get().machine;
        for profiler in profilers
            .iter()
            .map(Py::get)
            .filter(|it| it.machine == *machine)
        {
            profiler.add(kernel, program, &profile);
        }
        let mut report = Report::default();
        report.launches = outcome
            .launches
            .iter()
            .map(|it| Launch::of(program, it))
            .collect();
        report.profile = Some(Box::new(Profiled::new(
            program.clone(),
            machine.clone(),
            profile,
        )));
        findings::json(report)
    }

    fn add(&self, kernel: u64, program: &Program, profile: &Profile) {
        let mut kernels = self.kernels.lock().unwrap_or_else(PoisonError::into_inner);
        let number = kernels.iter().map(|it| it.numbers.len()).sum();
        let place = kernels
            .iter()
            .position(|it| it.kernel == kernel)
            .unwrap_or_else(|| {
                let profiled =
                    Profiled::new(program.clone(), self.machine.clone(), Profile::default());
                kernels.push(Timed {
                    kernel,
                    profiled,
                    numbers: Vec::new(),
                });
                kernels.len() - 1
            });
        let timed = &mut kernels[place];
        timed.profiled.profile.cycles += profile.cycles;
        for launch in profile
            .launches
            .iter()
            .filter(|_| number < Profile::LAUNCHES_KEPT)
        {
            timed.profiled.profile.launches.push(launch.clone());
            timed.numbers.push(number);
        }
    }
}
