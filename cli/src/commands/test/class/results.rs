//! The grades: as lines on the screen, as a sheet, as JSON, and as a report for each student.

use std::fmt::{self, Write as _};
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use tgc_diagnostics::visible;
use tgc_driver::Refusal;

use super::super::case::{Case, Verdict};
use super::super::text::Screen;
use super::assignment::Assignment;
use super::submission::Submission;
use crate::files::{Inputs, Target, cannot};
use crate::output::Captured;

const JSON_VERSION: u32 = 1;

pub struct Grade<'a> {
    pub submission: &'a Submission,
    /// One for each test of the assignment.
    pub cases: Vec<Case>,
}

impl Grade<'_> {
    /// Each case, with the points that it earned and those that it could have.
    fn marks(&self, assignment: &Assignment) -> Vec<(&Case, f64, f64)> {
        let worth = assignment.tests().map(|(_, terms)| terms.points);
        (self.cases.iter().zip(worth))
            .map(|(case, most)| {
                (
                    case,
                    if case.verdict == Verdict::Passed {
                        most
                    } else {
                        0.0
                    },
                    most,
                )
            })
            .collect()
    }

    /// The points earned, and the most that there are.
    fn total(&self, assignment: &Assignment) -> (f64, f64) {
        let marks = self.marks(assignment);
        // 0.1 and 0.2 must make 0.3.
        let tidy = |sum: f64| (sum * 1e6).round() / 1e6;
        (
            tidy(marks.iter().map(|it| it.1).sum()),
            tidy(marks.iter().map(|it| it.2).sum()),
        )
    }

    /// With the codes of its failures, each once.
    pub fn line(&self, assignment: &Assignment, width: usize) -> String {
        let (points, most) = self.total(assignment);
        let mut codes: Vec<&str> = self
            .cases
            .iter()
            .filter_map(|it| Some(&*it.cause.as_ref()?.0))
            .collect();
        codes.sort_unstable();
        codes.dedup();
        let line = format!(
            "{:width$}  {points:>4} of {most}  {}",
            self.submission.name,
            codes.join(", ")
        );
        format!("{}\n", line.trim_end())
    }

    fn report(&self, assignment: &Assignment, seed: u32) -> String {
        let (points, most) = self.total(assignment);
        let mut report = Captured::default();
        let name = &self.submission.name;
        _ = writeln!(
            report.text,
            "{name}: {points} of {most} points, with --seed {seed}\n"
        );
        for (case, points, most) in self.marks(assignment) {
            _ = writeln!(report.text, "{points:>4} of {most:<4} {}", case.id());
        }
        report.text.push('\n');
        let mut screen = Screen::start(&mut report, self.cases.len(), 0, false);
        for case in &self.cases {
            screen.begin(case);
            screen.end(case);
        }
        screen.finish(&self.cases, self.cases.iter().map(|it| it.time).sum());
        report.text
    }

    fn json(&self, assignment: &Assignment) -> Value {
        let test = |(case, points, most): (&Case, f64, f64)| {
            let (code, message) = case.cause.clone().unzip();
            let passed = case.verdict == Verdict::Passed;
            json!({"test": case.id(), "passed": passed, "points": points, "out_of": most, "code": code, "message": message})
        };
        let tests: Vec<Value> = self.marks(assignment).into_iter().map(test).collect();
        let (points, most) = self.total(assignment);
        json!({"student": self.submission.name, "points": points, "out_of": most, "tests": tests})
    }
}

/// Where `--sheet` puts its files.
pub struct Destination {
    path: PathBuf,
    sheet: Target,
    json: Target,
    reports: PathBuf,
}

impl Destination {
    /// `submissions` is a real path.
    pub fn new(path: &Path, submissions: &Path) -> Result<Self, Refusal> {
        if !path
            .extension()
            .is_some_and(|it| it.eq_ignore_ascii_case("csv"))
        {
            let refusal = Refusal::new(format!(
                "a sheet's name ends in `.csv`, and {} does not",
                path.display()
            ));
            return Err(refusal.help("the JSON is written beside it"));
        }
        let mut reports = path.with_extension("").into_os_string();
        reports.push("_reports");
        let destination = Self {
            path: path.to_owned(),
            sheet: target(path)?,
            json: target(&path.with_extension("json"))?,
            reports: reports.into(),
        };
        if fs::canonicalize(path.with_file_name(".")).is_ok_and(|it| it.starts_with(submissions)) {
            let refusal =
                Refusal::new(format!("{} would be among the submissions", path.display()));
            return Err(refusal.help("write it to another folder"));
        }
        Ok(destination)
    }

    pub fn write(
        &self,
        assignment: &Assignment,
        seed: u32,
        grades: &[Grade],
    ) -> Result<(), Refusal> {
        self.sheet
            .write(&sheet(assignment, grades).expect("writing to memory cannot fail"))?;
        let students: Vec<Value> = grades.iter().map(|it| it.json(assignment)).collect();
        let json = json!({"version": JSON_VERSION, "seed": seed, "students": students});
        self.json.write(format!("{json:#}\n").as_bytes())?;
        fs::create_dir_all(&self.reports)
            .map_err(|error| cannot("write", self.reports.display(), &error))?;
        let write_report = |grade: &Grade| {
            let mut name = grade
                .submission
                .folder
                .file_name()
                .unwrap_or_default()
                .to_owned();
            name.push(".txt");
            target(&self.reports.join(name))?.write(grade.report(assignment, seed).as_bytes())
        };
        // One name that no file can have must not cost the others their reports.
        let written: Vec<_> = grades.iter().map(write_report).collect();
        written.into_iter().collect()
    }
}

impl fmt::Display for Destination {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let json = self.path.with_extension("json");
        let text = format!(
            "{}, {} and {}/",
            self.path.display(),
            json.display(),
            self.reports.display()
        );
        formatter.write_str(&visible(&text))
    }
}

fn target(path: &Path) -> Result<Target, Refusal> {
    Target::new(path, &Inputs::new(path))
}

fn sheet(assignment: &Assignment, grades: &[Grade]) -> csv::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut rows = (csv::WriterBuilder::new().quote_style(csv::QuoteStyle::NonNumeric))
        .from_writer(&mut bytes);
    let tests = (assignment.tests())
        .map(|(file, terms)| as_text(&Case::new(file.source.name(), &terms.name).id()));
    rows.write_record(
        ["student", "points", "out_of"]
            .map(String::from)
            .into_iter()
            .chain(tests),
    )?;
    for grade in grades {
        let (points, most) = grade.total(assignment);
        let numbers = [points, most]
            .into_iter()
            .chain(grade.marks(assignment).into_iter().map(|it| it.1));
        let name = as_text(&grade.submission.name);
        rows.write_record([name].into_iter().chain(numbers.map(|it| it.to_string())))?;
    }
    rows.flush()?;
    drop(rows);
    // Without a byte order mark, Excel does not take the file for UTF-8.
    let mark = if bytes.is_ascii() { "" } else { "\u{feff}" };
    Ok([mark.as_bytes(), &bytes].concat())
}

/// A cell that a spreadsheet will not run as a formula, nor turn into a number, a truth value or a date.
fn as_text(name: &str) -> String {
    const MONTHS: &str =
        "january february march april may june july august september october november december";
    let lower = name.to_lowercase();
    let word = lower.trim_end_matches(|it: char| !it.is_alphabetic());
    let is_date =
        word.len() >= 3 && word != lower && MONTHS.split(' ').any(|it| it.starts_with(word));
    let is_safe =
        name.starts_with(char::is_alphabetic) && !is_date && !matches!(&*lower, "true" | "false");
    format!("{}{name}", if is_safe { "" } else { "'" })
}
