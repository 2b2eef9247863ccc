//! `tgc test`: runs each `def test_*():` in some files and folders, and reports as pytest does.

mod case;
mod class;
mod junit;
mod search;
mod text;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use tgc_compiler::Options;
use tgc_driver::{Failure, Job, Policy, Refusal, TestRun};
use tgc_simulator::{Monitor, Settings};

use crate::files::{Inputs, Target};
use crate::interrupt::{Interruptible, unless_cancelled};
use crate::output::Streamed;
use crate::show::Status;
use crate::{flags, values};
use case::{Case, Verdict};
use search::Candidate;
use text::Screen;

#[derive(clap::Args)]
pub struct Test {
    /// Files, and folders to search
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// Run only the tests with TEXT in their FILE::NAME, in any case
    #[arg(short = 'k', value_name = "TEXT")]
    keyword: Option<String>,
    /// Give each test a line of its own
    #[arg(short, long)]
    verbose: bool,
    /// Write a JUnit XML report
    #[arg(long, value_name = "FILE", conflicts_with = "submissions")]
    junit: Option<PathBuf>,
    /// Let `tgc: allow` comments silence findings
    #[arg(long, alias = "honor-allow")]
    honour_allow: bool,
    /// Run each launch again in other orders and with other values, to find what this run hides
    #[arg(long)]
    shake: bool,
    /// Fail on findings with this code too, or on all `warnings`
    #[arg(long, value_name = "CODE", value_delimiter = ',')]
    deny: Vec<String>,
    /// Fail a test once a thread has run N instructions [default: 100000000]
    #[arg(long, value_name = "N", value_parser = values::steps)]
    max_steps: Option<u64>,
    /// Fail a test after N instructions and array elements in all [default: no limit; 1e7 with --submissions]
    #[arg(long, value_name = "N", value_parser = values::steps)]
    max_work: Option<u64>,
    /// Memory for all arrays of a test, such as 512M [default: 1G]
    #[arg(long, value_name = "SIZE", value_parser = values::bytes)]
    max_memory: Option<u64>,
    /// Start each test's random numbers from N [default: 0; a new one with --submissions]
    #[arg(long, value_name = "N")]
    seed: Option<u32>,
    #[command(flatten)]
    class: class::Flags,
}

/// The selected tests of one file.
struct Suite<'a> {
    file: String,
    /// Or why the file's tests cannot even be listed.
    tests: Result<(Job<'a>, Vec<String>), Failure>,
    deselected: usize,
}

impl Test {
    pub fn execute(self) -> Result<Status, Failure> {
        if let Some(submissions) = &self.class.submissions {
            return class::grade(&self, submissions);
        }
        let (started, policy) = (Instant::now(), self.policy()?);
        let candidates = search::candidates(&self.paths, None)?;
        let inputs: Vec<Inputs> = candidates.iter().map(|it| Inputs::new(&it.path)).collect();
        // A compilation that Ctrl-C has left behind may still be reading them.
        let inputs: &[Inputs] = inputs.leak();
        let (mut suites, mut report) = (Vec::new(), None);
        for (candidate, inputs) in candidates.iter().zip(inputs) {
            suites.extend(self.collect(candidate, inputs, &policy)?);
            if let Some(path) = &self.junit {
                report = Some(Target::new(path, inputs)?);
            }
        }
        let selected = suites.iter().map(Suite::size).sum();
        let deselected = suites.iter().map(|suite| suite.deselected).sum();
        if selected == 0 {
            return Err(nothing_to_run(deselected).into());
        }

        let interruptible = Interruptible::start();
        let mut output = Streamed::new();
        let mut screen = Screen::start(&mut output, selected, deselected, self.verbose);
        let cases = self.run(suites, interruptible.monitor(), &mut screen);
        screen.finish(&cases, started.elapsed());
        let shown = output.finish(|_| Ok(()));
        if let Some(report) = report {
            report.write(&junit::report(&cases))?;
        }
        shown?;
        let statuses = cases.iter().map(|case| match case.verdict {
            Verdict::Passed => Status::Success,
            Verdict::Failed => Status::ProgramHasErrors,
            Verdict::Interrupted => Status::Interrupted,
        });
        Ok(statuses.max().unwrap_or(Status::Success))
    }

    fn policy(&self) -> Result<Policy, Refusal> {
        let mut policy = flags::policy(&[], &self.deny)?;
        policy.obeys_comments = self.honour_allow;
        Ok(policy)
    }

    fn settings(&self) -> Settings {
        let mut settings = Settings::default();
        settings.max_steps = self.max_steps.unwrap_or(settings.max_steps);
        settings.max_work = self.max_work;
        settings.shake = self.shake;
        settings.max_memory = self.max_memory.unwrap_or(settings.max_memory);
        settings.seed = self.seed.unwrap_or(settings.seed);
        settings
    }

    fn collect<'a>(
        &self,
        candidate: &Candidate,
        inputs: &'a Inputs,
        policy: &Policy,
    ) -> Result<Option<Suite<'a>>, Refusal> {
        let file = candidate.path.to_string_lossy().into_owned();
        let mut deselected = 0;
        let listed = inputs.job(None, Options::default()).and_then(|mut job| {
            job.policy = policy.clone();
            let mut names = job.tests()?;
            let all = names.len();
            names.retain(|name| self.selects(&format!("{file}::{name}")));
            deselected = all - names.len();
            Ok((job, names))
        });
        match listed {
            // A student's broken file is reported by the tests that import it.
            Err(_) if !candidate.is_meant_for_tests => Ok(None),
            Err(Failure::Refused(refusal)) => Err(refusal),
            tests => Ok(Some(Suite {
                file,
                tests,
                deselected,
            })),
        }
    }

    fn selects(&self, id: &str) -> bool {
        (self.keyword.as_ref()).is_none_or(|text| id.to_lowercase().contains(&text.to_lowercase()))
    }

    fn run(
        &self,
        suites: Vec<Suite<'static>>,
        monitor: &Monitor,
        screen: &mut Screen,
    ) -> Vec<Case> {
        let settings = self.settings();
        let mut cases = Vec::new();
        for Suite { file, tests, .. } in suites {
            let (job, names) = match tests {
                Ok(tests) => tests,
                Err(failure) => {
                    let case = Case::new(&file, "(file)").judge(&failure.into());
                    screen.begin(&case);
                    screen.end(&case);
                    cases.push(case);
                    continue;
                }
            };
            let job = Arc::new(job);
            for name in names {
                let mut case = Case::new(&file, &name);
                if !monitor.is_cancelled() {
                    screen.begin(&case);
                    let started = Instant::now();
                    let job = job.clone();
                    if let Some(prepared) =
                        unless_cancelled(monitor, move || job.prepare_test(&name))
                    {
                        let run = prepared
                            .map_or_else(TestRun::from, |it| it.run_test(&settings, monitor));
                        case = case.judge(&run);
                    }
                    case.time = started.elapsed();
                    screen.end(&case);
                }
                cases.push(case);
            }
        }
        cases
    }
}

impl Suite<'_> {
    fn size(&self) -> usize {
        self.tests.as_ref().map_or(1, |(_, names)| names.len())
    }
}

fn nothing_to_run(deselected: usize) -> Refusal {
    match deselected {
        0 => Refusal::new("no tests were found")
            .help("a test is a top-level `def test_…():` in a `.tk` file"),
        _ => Refusal::new("`-k` selects none of the tests")
            .help("it takes plain text, and looks for it in each test's `FILE::NAME`"),
    }
}
