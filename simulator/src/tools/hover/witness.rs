//! The kinds of record that a run can make. They share one copy of the engine.

use tgc_assembler::FunctionId;

use super::Recorder;
use crate::Grid;
use crate::engine::{Launch, Reason, Stop};
use crate::findings::Findings;
use crate::hardware::Profiler;
use crate::memory::GlobalMemory;
use crate::tools::film::Camera;

pub(crate) enum Witness<'a> {
    Hover(&'a mut Recorder),
    Film(&'a mut Camera),
    Profile(Box<Profiler<'a>>),
}

impl Witness<'_> {
    pub fn start_host(&mut self, grid: Grid) {
        if let Self::Hover(recorder) = self {
            recorder.start_host(grid);
        }
    }

    pub fn start_launch(&mut self, kernel: Option<FunctionId>, launch: &Launch) {
        match self {
            Self::Hover(recorder) => recorder.start_launch(kernel, launch.grid),
            Self::Profile(profiler) => profiler.start_launch(kernel, launch),
            Self::Film(camera) => camera.start_launch(),
        }
    }

    /// Passes the launch's result on, but ends a run that has nothing more to show.
    pub fn finish_launch(
        &mut self,
        result: Result<(), Stop>,
        findings: &Findings,
        memory: &GlobalMemory,
    ) -> Result<(), Stop> {
        match self {
            Self::Hover(recorder) => recorder.resume_host(),
            Self::Profile(profiler) => profiler.finish_launch(),
            Self::Film(camera) => {
                let fault = match result.as_ref().map_err(|stop| &**stop) {
                    Err(Reason::Fault(diagnostic)) => Some(diagnostic),
                    _ => None,
                };
                camera.finish_launch(findings, memory, fault);
                if camera.is_done() {
                    return result.and(Err(Box::new(Reason::OutputClosed)));
                }
            }
        }
        result
    }
}
