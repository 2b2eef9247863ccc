//! `tgc run --against`: runs a program and a reference with the same flags, and compares them.

use std::io::{self, Write};
use std::path::Path;

use tgc_diagnostics::{visible, with_commas};
use tgc_driver::{Comparison, Failure, Refusal, Report};
use tgc_simulator::hardware::Description;

use crate::flags::RunFlags;
use crate::output::{Captured, Streamed};
use crate::session::Session;
use crate::show::{self, Status};

pub fn compare(file: &Path, reference_file: &Path, flags: &RunFlags) -> Result<Status, Failure> {
    // The reference goes first: if the flags do not fit it, the program is not to blame.
    let reference = Session::prepare_reference(reference_file, flags)?;
    let session = Session::prepare(file, flags)?;
    let (mut output, mut expected) = (Captured::default(), Captured::default());
    let reference = timed(reference, &mut expected);
    if reference.was_cancelled() {
        return Ok(if flags.json {
            show::as_json(&[reference], &output)
        } else {
            show::as_text(&reference)
        });
    }
    let mut report = timed(session, &mut output);
    if expected.truncated {
        let refusal = Refusal::new("the reference prints too much to compare with");
        report.refusal.get_or_insert(refusal);
    } else if !report.was_cancelled() {
        match Comparison::of((&report, &output.text), (&reference, &expected.text)) {
            Ok(comparison) => report.comparison = Some(Box::new(comparison)),
            Err(refusal) => _ = report.refusal.get_or_insert(refusal),
        }
    }
    let reports = [report, reference.findings.into()];
    if flags.json {
        return Ok(show::as_json(&reports, &output));
    }
    let [status, other] = reports.each_ref().map(show::as_text_without_hint);
    show::hint(&reports);
    if let Some(comparison) = &reports[0].comparison {
        Streamed::new().finish(|stdout| write(stdout, comparison, [file, reference_file]))?;
    }
    Ok(status.max(other))
}

/// Runs on the machine that `tgc profile` models unless it is told another.
fn timed(session: Session, output: &mut Captured) -> Report {
    let machine = Description::warp32();
    session.run_with(output, |prepared, settings, monitor, print| {
        prepared.profile(settings, monitor, print, &machine, None).0
    })
}

fn write(out: &mut dyn Write, comparison: &Comparison, files: [&Path; 2]) -> io::Result<()> {
    let names = files.map(|file| format!("{}:", file.display()));
    let width = names[0].chars().count().max(names[1].chars().count());
    let pair = |one: &str, other: &str| {
        format!("  {:width$} {one}\n  {:width$} {other}", names[0], names[1])
    };
    match &comparison.difference {
        Some(difference) => {
            let sides = pair(&visible(&difference.found), &visible(&difference.expected));
            writeln!(out, "first difference: {}\n{sides}", difference.place)?;
        }
        None => {
            let (compared, rule) = (comparison.compared.join(", "), Comparison::float_rule());
            writeln!(out, "no difference in {compared} ({rule})")?;
        }
    }
    let host = (
        comparison.host_instructions,
        comparison.reference_host_instructions,
    );
    let kernels = (comparison.instructions, comparison.reference_instructions);
    for (title, counts) in [
        ("instructions", Some(kernels)),
        ("host instructions", Some(host).filter(|&it| it != (0, 0))),
        ("cycles", comparison.cycles.zip(comparison.reference_cycles)),
    ] {
        if let Some((one, other)) = counts {
            writeln!(
                out,
                "{title}\n{}",
                pair(&with_commas(one), &with_commas(other))
            )?;
        }
    }
    Ok(())
}
