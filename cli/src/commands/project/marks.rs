//! The marks of one program on one project, as text and as JSON.

use std::io::{self, Write};

use serde_json::{Value, json};
use tgc_driver::project::{Case, Project};

use super::student::Ran;

const RIGHT: &str = "right";
/// Of standard error, whose last lines have the reason for a crash.
const MOST_LINES: usize = 12;
const MOST_COLUMNS: usize = 300;

pub struct Marks<'a> {
    pub project: &'a Project,
    /// From the smallest input to the largest.
    pub rows: Vec<Row<'a>>,
}

pub struct Row<'a> {
    case: &'a Case,
    verdict: &'static str,
    /// From 0 to 1, or `None` for a right answer that does not count.
    score: Option<f64>,
    /// What is wrong, or why a right answer lost marks.
    detail: Option<String>,
    stderr: String,
}

impl<'a> Row<'a> {
    pub fn of(case: &'a Case, ran: Ran) -> Self {
        let (verdict, score, detail) = match ran.output.map(|output| case.task.judge(&output)) {
            Ok(Ok(mark)) => (RIGHT, mark.score, mark.shortfall),
            Ok(Err(difference)) => ("wrong", Some(0.0), Some(difference)),
            Err(fault) => (fault.verdict(), Some(0.0), Some(fault.to_string())),
        };
        let lines = Vec::from_iter(ran.stderr.lines());
        let last = &lines[lines.len().saturating_sub(MOST_LINES)..];
        Self {
            case,
            verdict,
            score,
            detail: detail.map(|it| clipped(it.lines())),
            stderr: clipped(last.iter().copied()),
        }
    }

    pub fn not_run(case: &'a Case) -> Self {
        Self {
            case,
            verdict: "not-run",
            score: Some(0.0),
            detail: None,
            stderr: String::new(),
        }
    }

    fn write_in_full(&self, out: &mut dyn Write) -> io::Result<()> {
        let fails = if self.verdict == RIGHT {
            "loses marks"
        } else {
            "fails"
        };
        writeln!(
            out,
            "The smallest input that {fails} is `{}`:\n",
            self.case.name
        )?;
        write_indented(out, &self.case.task.readable)?;
        writeln!(out, "{}\n", self.detail.as_deref().unwrap_or_default())?;
        if !self.stderr.is_empty() {
            writeln!(out, "Its standard error ends with:\n")?;
            write_indented(out, &self.stderr)?;
        }
        Ok(())
    }
}

impl Marks<'_> {
    pub fn passes(&self) -> bool {
        self.right() == self.rows.len() && self.score() >= self.project.pass_mark
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let names = self.rows.iter().map(|row| row.case.name.chars().count());
        let width = names.max().unwrap_or_default();
        for row in &self.rows {
            let score = row.score.map_or("-".into(), |it| percent(it).to_string());
            let name = &row.case.name;
            writeln!(out, "{name:width$}  {score:>3}  {}", row.verdict)?;
        }
        writeln!(out)?;
        if let Some(row) = self.smallest_failure() {
            row.write_in_full(out)?;
        }
        writeln!(
            out,
            "{} {}: {} of {} right, score {} of 100. A pass needs all right and {}.",
            self.project.name,
            if self.passes() { "passes" } else { "fails" },
            self.right(),
            self.rows.len(),
            self.score(),
            self.project.pass_mark,
        )
    }

    pub fn to_json(&self) -> Value {
        let cases = self.rows.iter().map(|row| {
            json!({
                "name": row.case.name,
                "verdict": row.verdict,
                "score": row.score.map(percent),
                "detail": row.detail,
                "stderr": row.stderr,
            })
        });
        let failure = self.smallest_failure().map(|row| {
            json!({ "name": row.case.name, "input": row.case.task.input, "detail": row.detail })
        });
        json!({
            "ok": self.passes(),
            "project": self.project.name,
            "score": self.score(),
            "pass_mark": self.project.pass_mark,
            "cases": Vec::from_iter(cases),
            "smallest_failure": failure,
        })
    }

    fn right(&self) -> usize {
        self.rows.iter().filter(|row| row.verdict == RIGHT).count()
    }

    fn score(&self) -> u32 {
        match Vec::from_iter(self.rows.iter().filter_map(|row| row.score)) {
            scores if scores.is_empty() => 100,
            scores => percent(scores.iter().sum::<f64>() / scores.len() as f64),
        }
    }

    /// A wrong answer matters more than a weak one.
    fn smallest_failure(&self) -> Option<&Row<'_>> {
        let wrong = self.rows.iter().find(|row| row.verdict != RIGHT);
        wrong.or_else(|| self.rows.iter().find(|row| row.detail.is_some()))
    }
}

/// To the nearest, except that only full marks give 100.
fn percent(score: f64) -> u32 {
    let most = if score < 1.0 { 99 } else { 100 };
    ((score * 100.0).round() as u32).min(most)
}

fn clipped<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    let clip = |line: &'a str| &line[..line.floor_char_boundary(MOST_COLUMNS)];
    Vec::from_iter(lines.map(clip)).join("\n")
}

fn write_indented(out: &mut dyn Write, text: &str) -> io::Result<()> {
    for line in text.lines() {
        writeln!(out, "{}", format!("    {line}").trim_end())?;
    }
    writeln!(out)
}
