//! The report for people, laid out like pytest's: progress, failures, warnings and a summary.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use clap::builder::styling::{AnsiColor, Style};
use tgc_diagnostics::{Colour, count};

use super::case::{Case, Verdict};
use crate::output::Output;
use crate::show;

const WIDTH: usize = 80;
const MOST_WARNINGS: usize = 20;

pub struct Screen<'a> {
    output: &'a mut dyn Output,
    verbose: bool,
    selected: usize,
    deselected: usize,
    done: usize,
    /// The file whose line of progress is open, and how long that line is.
    line: Option<(String, usize)>,
}

impl<'a> Screen<'a> {
    pub fn start(
        output: &'a mut dyn Output,
        selected: usize,
        deselected: usize,
        verbose: bool,
    ) -> Self {
        let mut screen = Self {
            output,
            verbose,
            selected,
            deselected,
            done: 0,
            line: None,
        };
        let collected = count(selected + deselected, "test");
        screen.print(&format!("collected {collected}\n\n"));
        screen
    }

    pub fn begin(&mut self, case: &Case) {
        if self.verbose || self.line.as_ref().is_none_or(|line| line.0 != case.file) {
            self.close_line();
            let title = if self.verbose { &case.id() } else { &case.file };
            self.print(&format!("{title} "));
            self.line = Some((case.file.clone(), title.chars().count() + 1));
        }
    }

    pub fn end(&mut self, case: &Case) {
        let (letter, word) = match case.verdict {
            Verdict::Passed => (".", "PASSED"),
            Verdict::Failed => ("F", "FAILED"),
            Verdict::Interrupted => ("!", "INTERRUPTED"),
        };
        let mark = if self.verbose { word } else { letter };
        self.print_as(case.verdict, mark);
        self.done += 1;
        if let Some((_, length)) = &mut self.line {
            *length += mark.len();
        }
    }

    pub fn finish(mut self, cases: &[Case], time: Duration) {
        self.close_line();
        self.print("\n");
        let with =
            |verdict| -> Vec<&Case> { cases.iter().filter(|it| it.verdict == verdict).collect() };
        let (failed, interrupted) = (with(Verdict::Failed), with(Verdict::Interrupted));
        self.failures(&failed);
        let warnings = self.warnings(cases);
        self.short_summary(&failed);
        if let Some(case) = interrupted.first() {
            self.print(&rule('!', &format!("interrupted at {}", case.id())));
            self.print(&case.details);
        }
        let counts = [
            (failed.len(), "failed"),
            (with(Verdict::Passed).len(), "passed"),
            (interrupted.len(), "not finished"),
            (self.deselected, "deselected"),
            (warnings, if warnings == 1 { "warning" } else { "warnings" }),
        ];
        let counts: Vec<String> = (counts.iter().filter(|it| it.0 > 0))
            .map(|(number, word)| format!("{number} {word}"))
            .collect();
        let summary = format!("{} in {:.2}s", counts.join(", "), time.as_secs_f64());
        let worst = failed.first().or(interrupted.first());
        self.print_as(
            worst.map_or(Verdict::Passed, |it| it.verdict),
            &rule('=', &summary),
        );
    }

    fn failures(&mut self, failed: &[&Case]) {
        if !failed.is_empty() {
            self.print(&rule('=', "FAILURES"));
        }
        // One mistake in a student's file often fails every test in the same way.
        let mut first_with: HashMap<&str, String> = HashMap::new();
        for case in failed {
            self.print_as(Verdict::Failed, &rule('_', &case.id()));
            if let Some(first) = first_with.get(&*case.details) {
                self.print(&format!("The same errors as {first}.\n\n"));
            } else {
                self.print(&case.details);
                first_with.insert(&case.details, case.id());
            }
            if !case.output.is_empty() {
                self.print(&rule('-', "Captured output"));
                self.print(&format!("{}\n", case.output.trim_end_matches('\n')));
            }
        }
    }

    /// Shows each warning once, and gives their number.
    fn warnings(&mut self, cases: &[Case]) -> usize {
        let mut seen = HashSet::new();
        let all = cases.iter().flat_map(|case| &case.warnings);
        let warnings: Vec<&String> = all.filter(|&warning| seen.insert(warning)).collect();
        if !warnings.is_empty() {
            self.print(&rule('=', "warnings summary"));
        }
        for warning in warnings.iter().take(MOST_WARNINGS) {
            self.print(warning);
        }
        warnings.len()
    }

    fn short_summary(&mut self, failed: &[&Case]) {
        if !failed.is_empty() {
            self.print(&rule('=', "short test summary info"));
        }
        for case in failed {
            self.print_as(Verdict::Failed, "FAILED");
            let cause = (case.cause.as_ref()).map(|(code, text)| format!(" - {code}: {text}"));
            self.print(&format!(" {}{}\n", case.id(), cause.unwrap_or_default()));
        }
    }

    fn close_line(&mut self) {
        if let Some((_, length)) = self.line.take() {
            let share = format!(" [{:3}%]", self.done * 100 / self.selected);
            let room = WIDTH.saturating_sub(length);
            self.print(&format!("{share:>room$}\n"));
        }
    }

    fn print_as(&mut self, verdict: Verdict, text: &str) {
        let is_coloured = self.output.is_on_screen() && matches!(show::colour(), Colour::Ansi);
        let style = match verdict {
            _ if !is_coloured => Style::new(),
            Verdict::Passed => AnsiColor::Green.on_default(),
            Verdict::Failed => AnsiColor::Red.on_default(),
            Verdict::Interrupted => AnsiColor::Yellow.on_default(),
        };
        self.print(&format!("{style}{text}{style:#}"));
    }

    /// The tests go on when nobody reads this, for the exit status and the JUnit report.
    fn print(&mut self, text: &str) {
        _ = self.output.print(text);
    }
}

/// A line with a title in its middle.
fn rule(fill: char, title: &str) -> String {
    let room = WIDTH.saturating_sub(title.chars().count() + 2).max(2);
    let [before, after] = [room / 2, room.div_ceil(2)].map(|it| fill.to_string().repeat(it));
    format!("{before} {title} {after}\n")
}
