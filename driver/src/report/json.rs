//! The object that `--json` prints.
//!
//! Scripts rely on these structs, so they are kept apart from the types that they describe: a field
//! may be added here, and none may go.

use std::io::{self, Write};

use serde::{Serialize, Serializer};
use tgc_assembler::{Dtype, Number, Scalar};
use tgc_diagnostics::{Code, Diagnostic, FoundBy, Severity, Sources, Span};
use tgc_simulator::Array;

use crate::profile::json::JsonProfile;
use crate::{AllocationCost, Comparison, Refusal, Report};

/// Writes one object for all of `reports`. `truncated` says that `output` is only the start of
/// what was printed. Arrays and memory are those of the last report that has any.
pub fn write_json(
    mut writer: impl Write,
    reports: &[Report],
    output: &str,
    truncated: bool,
) -> io::Result<()> {
    let dump = reports.iter().rev().find_map(|report| {
        let bare = report.bare.as_ref()?;
        Some(Dump {
            memory: &bare.memory,
            registers: bare.registers.as_ref()?,
        })
    });
    let object = Object {
        ok: reports.iter().all(Report::is_ok),
        output,
        output_truncated: truncated,
        interrupted: reports.iter().any(Report::was_cancelled),
        diagnostics: reports.iter().flat_map(diagnostics).collect(),
        launches: reports,
        arrays: reports
            .iter()
            .rev()
            .find_map(|report| report.arrays.as_deref().map(Arrays)),
        dump,
        against: reports.iter().find_map(|it| it.comparison.as_deref()),
        allocation: reports.iter().rev().find_map(|it| it.allocation),
    };
    serde_json::to_writer(&mut writer, &object)?;
    writeln!(writer)
}

#[derive(Serialize)]
struct Object<'a> {
    ok: bool,
    output: &'a str,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    output_truncated: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    interrupted: bool,
    diagnostics: Vec<JsonDiagnostic<'a>>,
    #[serde(serialize_with = "launches")]
    launches: &'a [Report],
    #[serde(skip_serializing_if = "Option::is_none")]
    arrays: Option<Arrays<'a>>,
    #[serde(flatten)]
    dump: Option<Dump<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    against: Option<&'a Comparison>,
    #[serde(skip_serializing_if = "Option::is_none")]
    allocation: Option<AllocationCost>,
}

#[derive(Serialize)]
struct Dump<'a> {
    memory: &'a [i32],
    registers: &'a [Vec<i32>],
}

#[derive(Serialize)]
struct JsonDiagnostic<'a> {
    code: &'static str,
    severity: &'static str,
    found_by: &'static str,
    message: &'a str,
    #[serde(flatten)]
    place: Location<'a>,
    caption: &'a str,
    labels: Vec<JsonLabel<'a>>,
    notes: &'a [String],
    help: Option<&'a str>,
}

#[derive(Serialize)]
struct JsonLabel<'a> {
    message: &'a str,
    #[serde(flatten)]
    place: Location<'a>,
}

/// All null for a diagnostic that has no place.
#[derive(Default, Serialize)]
struct Location<'a> {
    file: Option<&'a str>,
    line: Option<u32>,
    column: Option<u32>,
    end_line: Option<u32>,
    end_column: Option<u32>,
}

#[derive(Serialize)]
struct JsonLaunch<'a> {
    kernel: &'a str,
    blocks: [u32; 3],
    threads: [u32; 3],
    instructions: u64,
    #[serde(flatten)]
    profile: Option<JsonProfile<'a>>,
}

fn diagnostics(report: &Report) -> impl Iterator<Item = JsonDiagnostic<'_>> {
    let findings = &report.findings;
    let found = findings
        .diagnostics()
        .iter()
        .map(|found| diagnostic(found, findings.sources()));
    found.chain(report.refusal.iter().map(refusal))
}

fn diagnostic<'a>(found: &'a Diagnostic, sources: &'a Sources) -> JsonDiagnostic<'a> {
    let labels = found.labels.iter().map(|label| JsonLabel {
        message: &label.message,
        place: place(label.span, sources),
    });
    JsonDiagnostic {
        code: found.code.name(),
        severity: found.severity.name(),
        found_by: finder(found.found_by),
        message: &found.message,
        place: found
            .span
            .map(|span| place(span, sources))
            .unwrap_or_default(),
        caption: &found.caption,
        labels: labels.collect(),
        notes: &found.notes,
        help: found.help.as_deref(),
    }
}

fn refusal(refusal: &Refusal) -> JsonDiagnostic<'_> {
    JsonDiagnostic {
        code: refusal.code.map_or("usage", Code::name),
        severity: Severity::Error.name(),
        found_by: finder(FoundBy::Analysis),
        message: &refusal.message,
        place: Location::default(),
        caption: "",
        labels: Vec::new(),
        notes: &refusal.notes,
        help: refusal.help.as_deref(),
    }
}

fn finder(found_by: FoundBy) -> &'static str {
    match found_by {
        FoundBy::Analysis => "analysis",
        FoundBy::Simulation => "simulation",
    }
}

fn place(span: Span, sources: &Sources) -> Location<'_> {
    let Some(file) = sources.get(span.file) else {
        return Location::default();
    };
    let (start, end) = (file.location(span.start), file.location(span.end));
    Location {
        file: Some(file.name()),
        line: Some(start.line),
        column: Some(start.column),
        end_line: Some(end.line),
        end_column: Some(end.column),
    }
}

/// Written one at a time, as there may be millions.
fn launches<S: Serializer>(reports: &[Report], serializer: S) -> Result<S::Ok, S::Error> {
    let each = |report| (0..).map_while(move |number| launch(report, number));
    serializer.collect_seq(reports.iter().flat_map(each))
}

fn launch(report: &Report, number: usize) -> Option<JsonLaunch<'_>> {
    let launch = report.launches.get(number)?;
    let profile = report.profile.as_deref().and_then(|profiled| {
        Some(JsonProfile::new(
            profiled,
            profiled.profile.launches.get(number)?,
        ))
    });
    Some(JsonLaunch {
        kernel: &launch.kernel,
        blocks: launch.grid.blocks,
        threads: launch.grid.threads,
        instructions: launch.instructions,
        profile,
    })
}

/// An object with the arrays in their own order.
struct Arrays<'a>(&'a [(String, Array)]);

impl Serialize for Arrays<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, array)| (name, Flat(array))))
    }
}

struct Flat<'a>(&'a Array);

impl Serialize for Flat<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.scalars().map(JsonNumber))
    }
}

/// One element of an array. JSON has no number for `nan`, `inf`, `-inf` or `0.5+1j`, so those are strings.
pub(crate) struct JsonNumber(pub Scalar);

impl Serialize for JsonNumber {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(number) = *self;
        match number.with_shortest_digits() {
            bit if number.dtype == Dtype::Bool => serializer.serialize_bool(bit.as_i64() != 0),
            bits if number.dtype == Dtype::Uint64 => serializer.serialize_u64(bits.bits()),
            real if number.dtype.is_complex() || !real.as_f64().is_finite() => {
                serializer.serialize_str(&crate::data::spell(number))
            }
            Number::Float32(value) => serializer.serialize_f32(value),
            Number::Float64(value) => serializer.serialize_f64(value),
            integer => serializer.serialize_i64(integer.as_i64()),
        }
    }
}
