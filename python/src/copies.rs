//! The `stale-copy` notes. Python finds them, and here they get their words and meet the flags.

use pyo3::prelude::*;
use tgc_diagnostics::{Diagnostic, FoundBy, Sources, StaleCopy};

use crate::findings::{self, Site, Told};
use crate::gpu;

/// `None` if it is allowed.
#[pyfunction]
pub fn stale_copy(
    py: Python<'_>,
    kernel: &str,
    made: Site,
    launch: Site,
    read: Site,
) -> PyResult<Option<Told>> {
    let mut sources = Sources::default();
    let spans = [made, launch, read].map(|site| findings::span_of(site, &mut sources));
    let [Some(made), Some(launch), Some(read)] = spans else {
        return Ok(None);
    };
    let stale = StaleCopy {
        kernel,
        made,
        launch,
        read,
    };
    tell(py, stale.diagnostic(&sources), sources)
}

#[pyfunction]
pub fn thrown_away(py: Python<'_>, call: Site) -> PyResult<Option<Told>> {
    let mut sources = Sources::default();
    let Some(call) = findings::span_of(call, &mut sources) else {
        return Ok(None);
    };
    tell(py, StaleCopy::thrown_away(call, &sources), sources)
}

fn tell(py: Python<'_>, note: Diagnostic, sources: Sources) -> PyResult<Option<Told>> {
    let note = note.found_by(FoundBy::Simulation);
    let judged = gpu::with(py, |gpu| gpu.flags.judge(&note, &sources))?;
    Ok(judged.map(|note| findings::tell(sources, vec![note])))
}
