//! One version of a kernel: compiled once for each set of flags, and launched many times.

use std::collections::HashSet;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyFloat, PyList};
use tgc::package::Flags;
use tgc_assembler::{FunctionId, Number, Program};
use tgc_compiler::excerpt::KernelExcerpt;
use tgc_diagnostics::{Code, Diagnostic, FoundBy, Sources, Span};
use tgc_driver::{Capture, Findings};
use tgc_simulator::{DeviceArgument, Ending, Grid, Module, Outcome};

use crate::findings::{self, Site, Told};
use crate::gpu::{self, Gpu};
use crate::memory::View;
use crate::observers::{Profiler, Recorder};
use crate::running;

/// The kernel is the first function of its program.
const KERNEL: FunctionId = FunctionId(0);

#[pyclass(frozen)]
pub struct Kernel {
    number: u64,
    excerpt: KernelExcerpt,
    /// Locked only while the GPU is.
    compiled: Mutex<Compiled>,
}

self_cell::self_cell!(
    struct Loaded {
        owner: Program,
        #[not_covariant]
        dependent: Module,
    }
);

/// What makes two findings the same.
type Identity = (Code, Option<Span>);

struct Compiled {
    flags: Arc<Flags>,
    loaded: Loaded,
    analysed: Findings,
    /// Who was last told of findings, and of which. Drawing one takes longer than a small launch.
    told: Option<(u64, HashSet<Identity>)>,
}

/// What became of a launch.
#[pyclass(frozen, get_all)]
pub struct Launched {
    /// Summed over threads. `None` if the launch was refused.
    instructions: Option<u64>,
    /// Those that this listener has not had from this kernel, and always a fault that stopped it.
    findings: Option<Told>,
    was_stopped: bool,
    /// The numbers of the parts that hold its results, if it was checked.
    results: Vec<usize>,
    /// A report with this launch, if it was profiled.
    figures: Option<String>,
}

#[pymethods]
impl Kernel {
    #[new]
    fn new(py: Python<'_>, description: &str) -> PyResult<Self> {
        static KERNELS: AtomicU64 = AtomicU64::new(0);
        let excerpt = serde_json::from_str(description)
            .map_err(|error| PyValueError::new_err(error.to_string()))?;
        Ok(Self {
            number: KERNELS.fetch_add(1, Ordering::Relaxed),
            compiled: Mutex::new(gpu::with(py, |gpu| Compiled::new(&excerpt, gpu))??),
            excerpt,
        })
    }

    fn assembly(&self, py: Python<'_>) -> PyResult<String> {
        gpu::with(py, |gpu| {
            Ok(tgc_assembler::print(
                self.compiled(gpu)?.loaded.borrow_owner(),
            ))
        })?
    }

    fn types(&self, py: Python<'_>) -> PyResult<String> {
        gpu::with(py, |gpu| {
            let options = gpu.flags.job(Capture::default()).options;
            tgc_driver::on_big_stack(|| tgc_compiler::excerpt_types(&self.excerpt, &options))
        })
    }

    fn registers(&self, py: Python<'_>) -> PyResult<u32> {
        gpu::with(py, |gpu| {
            let loaded = &self.compiled(gpu)?.loaded;
            Ok(loaded.with_dependent(|_, module| module.registers_per_thread(KERNEL)))
        })?
    }

    /// The bytes of its shared arrays, and of one thread's local arrays.
    fn declared_bytes(&self, py: Python<'_>) -> PyResult<[u64; 2]> {
        use tgc_assembler::Space::{Local, Shared};
        gpu::with(py, |gpu| {
            let compiled = self.compiled(gpu)?;
            let arrays = || compiled.loaded.borrow_owner().arrays.iter();
            Ok([Shared, Local].map(|space| {
                arrays()
                    .filter(|it| it.space == space)
                    .map(|it| it.bytes())
                    .sum()
            }))
        })?
    }

    /// `parts` are numbers and views. `site` is called only if there is a finding to place.
    fn launch(
        &self,
        sizes: ([u32; 3], [u32; 3], u32),
        parts: &Bound<'_, PyList>,
        listener: u64,
        recorders: Vec<Py<Recorder>>,
        profilers: Vec<Py<Profiler>>,
        site: &Bound<'_, PyAny>,
    ) -> PyResult<Launched> {
        let (blocks, threads, shared_bytes) = sizes;
        let (grid, arguments) = (Grid { blocks, threads }, arguments(parts)?);
        let name = &self.excerpt.functions[0].name;
        let (outcome, news, figures) = gpu::with(parts.py(), |gpu| {
            let mut compiled = self.compiled(gpu)?;
            let Gpu {
                device, settings, ..
            } = gpu;
            settings.shared_bytes = shared_bytes;
            for recorder in &recorders {
                recorder.get().lock().offer(
                    (self.number, &self.excerpt),
                    device,
                    (grid, shared_bytes),
                    &arguments,
                );
            }
            let (mut outcome, figures) =
                compiled.loaded.with_dependent_mut(|program, module| {
                    running::run(name, |monitor, print| {
                        let kernel = (module, KERNEL);
                        let Some(machine) = profilers.last().map(|it| &it.get().machine) else {
                            return (
                                device.launch(kernel, grid, &arguments, settings, monitor, print),
                                None,
                            );
                        };
                        let (outcome, profile) = device.profile(
                            kernel,
                            (grid, &arguments),
                            settings,
                            monitor,
                            print,
                            machine,
                        );
                        let figures =
                            Profiler::note(&profilers, (self.number, program), &outcome, profile);
                        (outcome, Some(figures))
                    })
                })?;
            let news = compiled.news(&mut outcome, listener);
            PyResult::Ok((outcome, news, figures))
        })??;
        let findings = news.map(|(mut sources, mut diagnostics)| {
            if let Some(site) = site.call0()?.extract::<Option<Site>>()? {
                findings::point_to_launch(&mut sources, &mut diagnostics, site);
            }
            PyResult::Ok(findings::tell(sources, diagnostics))
        });
        Ok(Launched {
            instructions: outcome.launches.first().map(|it| it.instructions),
            findings: findings.transpose()?,
            was_stopped: outcome.ending != Ending::Finished,
            results: results(parts, &outcome),
            figures,
        })
    }
}

impl Kernel {
    fn compiled(&self, gpu: &Gpu) -> PyResult<MutexGuard<'_, Compiled>> {
        let mut compiled = self.compiled.lock().unwrap_or_else(PoisonError::into_inner);
        if !Arc::ptr_eq(&compiled.flags, &gpu.flags) {
            *compiled = Compiled::new(&self.excerpt, gpu)?;
        }
        Ok(compiled)
    }
}

impl Compiled {
    fn new(excerpt: &KernelExcerpt, gpu: &Gpu) -> PyResult<Self> {
        let job = gpu.flags.job(Capture {
            kernels: vec![excerpt.clone()],
            launches: Vec::new(),
        });
        let (program, analysed) = job.build().map_err(findings::exception)?;
        Ok(Self {
            flags: gpu.flags.clone(),
            loaded: Loaded::new(program, |program| Module::new(program)),
            analysed,
            told: None,
        })
    }

    /// What a listener has yet to hear. It hears of the analysis with its first launch.
    fn news(&mut self, outcome: &mut Outcome, listener: u64) -> Option<(Sources, Vec<Diagnostic>)> {
        self.told.take_if(|it| it.0 != listener);
        let is_first = self.told.is_none();
        let (_, told) = self.told.get_or_insert_with(|| (listener, HashSet::new()));
        let was_stopped = outcome.ending != Ending::Finished;
        if !is_first
            && !was_stopped
            && outcome
                .diagnostics
                .iter()
                .all(|it| told.contains(&(it.code, it.span)))
        {
            return None;
        }
        let heard = told.clone();
        told.extend(outcome.diagnostics.iter().map(|it| (it.code, it.span)));
        let mut findings = self.analysed.clone();
        findings.add_outcome(outcome);
        let news = findings
            .diagnostics()
            .iter()
            .filter(|found| match found.found_by {
                FoundBy::Analysis => is_first,
                FoundBy::Simulation => was_stopped || !heard.contains(&(found.code, found.span)),
            });
        let news: Vec<_> = news.cloned().collect();
        (!news.is_empty()).then(|| (findings.sources().clone(), news))
    }
}

fn results(parts: &Bound<'_, PyList>, outcome: &Outcome) -> Vec<usize> {
    let has_results = |part: &Bound<'_, PyAny>| {
        part.cast::<View>().is_ok_and(|view| {
            matches!(view.get().arguments.first(), Some(DeviceArgument::Array(array)) if outcome.has_results_in(array))
        })
    };
    let parts = parts.iter().enumerate();
    (parts.filter_map(|(number, part)| has_results(&part).then_some(number))).collect()
}

/// The simulator casts each number to the type of its parameter.
fn arguments(parts: &Bound<'_, PyList>) -> PyResult<Vec<DeviceArgument>> {
    let mut arguments = Vec::with_capacity(parts.len());
    for part in parts {
        if let Ok(view) = part.cast::<View>() {
            arguments.extend_from_slice(&view.get().arguments);
        } else if let Ok(float) = part.cast::<PyFloat>() {
            arguments.push(DeviceArgument::Scalar(Number::Float64(float.value())));
        } else {
            let bits = part
                .extract::<i64>()
                .or_else(|_| part.extract::<u64>().map(|it| it as i64))?;
            arguments.push(DeviceArgument::Scalar(Number::Int64(bits)));
        }
    }
    Ok(arguments)
}
