//! A process for each submission, which prints a line of JSON for each test.
//!
//! A worker is this same command line with `--worker FOLDER`. If it dies or falls silent, the test
//! that it was at fails, and a new worker goes on with the next.

use std::env;
use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use tgc_compiler::Options;
use tgc_driver::{Input, Job, Policy, Refusal, TestRun};
use tgc_simulator::{Ending, Monitor, Settings};

use super::super::Test;
use super::super::case::Case;
use super::assignment::Assignment;
use super::submission::{Modules, Submission};
use crate::files::cannot;
use crate::show::Status;

const MOST_SECONDS: u64 = 60;
/// In bytes. Printing an array is slow, and yet counts as one instruction of work.
const MOST_PRINTED: u64 = 4 << 20;
const POLL: Duration = Duration::from_millis(50);

/// The worker's side.
pub fn work(
    assignment: &Assignment,
    submission: &Submission,
    skip: usize,
    policy: &Policy,
    settings: &Settings,
) -> Status {
    for (tests, terms) in assignment.tests().skip(skip) {
        let (started, modules) = (Instant::now(), Modules { tests, submission });
        let mut job = Job::new(
            Input::Source(tests.source.clone()),
            &modules,
            Options::default(),
        );
        job.policy = policy.clone();
        let run = job
            .prepare_test(&terms.name)
            .map_or_else(TestRun::from, |it| {
                it.run_test_within(settings, &Monitor::default(), MOST_PRINTED)
            });
        let mut case = Case::new(tests.source.name(), &terms.name).judge(&run);
        if run.report.ending == Some(Ending::OutputClosed) {
            case = case.fail(
                "timeout",
                format!("the test printed more than {} MiB", MOST_PRINTED >> 20),
            );
        }
        case.time = started.elapsed();
        let line = serde_json::to_string(&case).expect("a case is plain data");
        if writeln!(io::stdout(), "{line}").is_err() {
            return Status::Unusable;
        }
    }
    Status::Success
}

/// The grader's side.
pub struct Workers<'a> {
    assignment: &'a Assignment,
    program: OsString,
    /// Those after `test`.
    arguments: Vec<OsString>,
    patience: Duration,
}

/// Why a worker gave no result for a test.
enum Silence {
    Ended,
    TooLong,
    Interrupted,
}

impl<'a> Workers<'a> {
    pub fn new(assignment: &'a Assignment, test: &Test, seed: u32) -> Self {
        let words = crate::WORDS.get().expect("a command line led here");
        // Under Python the process is the interpreter, and the first word is our script.
        let is_native = env::args_os().next().as_ref() == words.first();
        let executable = env::current_exe().ok().filter(|_| is_native);
        let drawn = test.seed.is_none().then(|| format!("--seed={seed}").into());
        Self {
            assignment,
            program: executable.map_or_else(|| words[0].clone(), Into::into),
            arguments: drawn
                .into_iter()
                .chain(words[2..].iter().cloned())
                .collect(),
            patience: Duration::from_secs(test.class.max_seconds.unwrap_or(MOST_SECONDS)),
        }
    }

    /// A case for each test, unless the monitor is cancelled.
    pub fn run(&self, submission: &Submission, monitor: &Monitor) -> Result<Vec<Case>, Refusal> {
        let mut cases = Vec::new();
        while cases.len() < self.assignment.tests().count() && !monitor.is_cancelled() {
            self.run_one(submission, monitor, &mut cases)
                .map_err(|error| cannot("start", self.program.display(), &error))?;
        }
        Ok(cases)
    }

    /// Adds the cases that one process gets through, and that at which it stops.
    fn run_one(
        &self,
        submission: &Submission,
        monitor: &Monitor,
        cases: &mut Vec<Case>,
    ) -> io::Result<()> {
        let mut folder = OsString::from("--worker=");
        folder.push(&submission.folder);
        let mut child = Command::new(&self.program)
            .args([
                OsString::from("test"),
                folder,
                format!("--skip={}", cases.len()).into(),
            ])
            .args(&self.arguments)
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .spawn()?;
        let lines = BufReader::new(child.stdout.take().expect("it is piped")).lines();
        let (sender, receiver) = mpsc::channel();
        thread::spawn(move || {
            let mut sent = lines.map_while(|line| serde_json::from_str::<Case>(&line.ok()?).ok());
            sent.try_for_each(|case| sender.send(case).ok())
        });
        let mut stop = None;
        for (file, terms) in self.assignment.tests().skip(cases.len()) {
            match self.next_case(&receiver, monitor) {
                Ok(case) => cases.push(case),
                Err(silence) => {
                    stop = Some((Case::new(file.source.name(), &terms.name), silence));
                    break;
                }
            }
        }
        _ = child.kill();
        let status = child.wait()?;
        cases.extend(stop.map(|(case, silence)| match silence {
            Silence::Ended => {
                case.fail("crash", format!("tgc stopped during this test ({status})"))
            }
            Silence::TooLong => case.fail(
                "timeout",
                format!(
                    "the test took longer than `--max-seconds {}`",
                    self.patience.as_secs()
                ),
            ),
            Silence::Interrupted => case,
        }));
        Ok(())
    }

    fn next_case(&self, receiver: &Receiver<Case>, monitor: &Monitor) -> Result<Case, Silence> {
        let started = Instant::now();
        while !monitor.is_cancelled() {
            match receiver.recv_timeout(POLL) {
                Ok(case) => return Ok(case),
                Err(RecvTimeoutError::Disconnected) => return Err(Silence::Ended),
                Err(_) if started.elapsed() > self.patience => return Err(Silence::TooLong),
                Err(_) => {}
            }
        }
        Err(Silence::Interrupted)
    }
}
