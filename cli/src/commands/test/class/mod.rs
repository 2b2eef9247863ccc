//! `tgc test --submissions`: runs the teacher's tests against each student's folder.
//!
//! 1. `assignment.rs` reads the tests, and decides which modules are the teacher's.
//! 2. `submission.rs` lists the students, and reads the other modules from one's folder.
//! 3. `worker.rs` gives each submission a process, so that none can harm another.
//! 4. `results.rs` makes the sheet, its JSON, and the reports to hand back.

mod assignment;
mod results;
mod submission;
mod worker;

use std::hash::{BuildHasher, RandomState};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::{fs, thread};

use tgc_diagnostics::count;
use tgc_driver::{Failure, Refusal};
use tgc_simulator::Monitor;

use super::Test;
use crate::files::cannot;
use crate::interrupt::Interruptible;
use crate::output::{Output, Streamed};
use crate::show::{self, Status};
use crate::values;
use assignment::Assignment;
use results::{Destination, Grade};
use submission::Submission;
use worker::Workers;

/// For each test. An endless one reaches it within seconds, even in a single thread.
const MOST_WORK: u64 = 10_000_000;

#[derive(clap::Args)]
#[command(next_help_heading = "Grading a class")]
pub struct Flags {
    /// Run the tests against each student's folder in DIR
    #[arg(long, value_name = "DIR")]
    pub submissions: Option<PathBuf>,
    /// Write a row for each student to NAME.csv and NAME.json, and a report for each in NAME_reports/
    #[arg(long, value_name = "NAME.csv", requires = "submissions")]
    sheet: Option<PathBuf>,
    /// Submissions to grade at once [default: one for each core]
    #[arg(long, value_name = "N", value_parser = values::jobs, requires = "submissions")]
    jobs: Option<NonZeroUsize>,
    /// Fail a test that takes longer than this, whatever its work [default: 60]
    #[arg(long, value_name = "SECONDS", value_parser = values::steps, requires = "submissions")]
    max_seconds: Option<u64>,
    /// Be the worker for this folder.
    #[arg(long, hide = true, requires = "submissions")]
    worker: Option<PathBuf>,
    /// How many tests earlier workers have dealt with.
    #[arg(long, hide = true, requires = "worker")]
    skip: Option<usize>,
}

pub fn grade(test: &Test, folder: &Path) -> Result<Status, Failure> {
    let (flags, policy) = (&test.class, test.policy()?);
    let real =
        fs::canonicalize(folder).map_err(|error| cannot("read", folder.display(), &error))?;
    let assignment = Assignment::read(test, &real)?;
    if let Some(student) = &flags.worker {
        let mut settings = test.settings();
        settings.max_work.get_or_insert(MOST_WORK);
        let (submission, skip) = (Submission::new(student.clone()), flags.skip.unwrap_or(0));
        return Ok(worker::work(
            &assignment,
            &submission,
            skip,
            &policy,
            &settings,
        ));
    }
    let submissions = Submission::all_in(folder)?;
    let destination = (flags.sheet.as_deref()).map(|sheet| Destination::new(sheet, &real));
    let destination = destination.transpose()?;

    // With a seed that students know, a table of answers would pass.
    let seed = (test.seed).unwrap_or_else(|| RandomState::new().hash_one(0) as u32);
    let mut output = Streamed::new();
    let tests = count(assignment.tests().count(), "test");
    let students = count(submissions.len(), "submission");
    _ = output.print(&format!(
        "{tests}, {students}, --seed {seed}\n{}\n",
        assignment.sides()
    ));

    let interruptible = Interruptible::start();
    let monitor = interruptible.monitor();
    let workers = Workers::new(&assignment, test, seed);
    let width = submissions.iter().map(|it| it.name.chars().count()).max();
    let grades = grade_all(&submissions, &workers, flags.jobs, monitor, |grade| {
        _ = output.print(&grade.line(&assignment, width.unwrap_or(0)));
    })?;
    if monitor.is_cancelled() {
        show::note("interrupted, so no grade is written");
        return Ok(Status::Interrupted);
    }
    if let Some(destination) = destination {
        destination.write(&assignment, seed, &grades)?;
        _ = output.print(&format!("\nWrote {destination}\n"));
    }
    output.finish(|_| Ok(()))?;
    Ok(Status::Success)
}

/// Grades several submissions at once. `show` gets the grades in order, each as soon as it can.
fn grade_all<'a>(
    submissions: &'a [Submission],
    workers: &Workers,
    jobs: Option<NonZeroUsize>,
    monitor: &Monitor,
    mut show: impl FnMut(&Grade),
) -> Result<Vec<Grade<'a>>, Refusal> {
    let jobs = jobs.or_else(|| thread::available_parallelism().ok());
    let (senders, receivers): (Vec<_>, Vec<_>) =
        submissions.iter().map(|_| mpsc::channel()).unzip();
    let next = AtomicUsize::new(0);
    let work = || {
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(submission) = submissions.get(index) else {
                return;
            };
            let cases = workers.run(submission, monitor);
            _ = senders[index].send(cases.map(|cases| Grade { submission, cases }));
        }
    };
    thread::scope(|scope| {
        for _ in 0..jobs.map_or(1, NonZeroUsize::get).min(submissions.len()) {
            scope.spawn(work);
        }
        let mut grades = Vec::new();
        for grade in receivers.iter().flat_map(mpsc::Receiver::recv) {
            let grade = grade?;
            if monitor.is_cancelled() {
                break;
            }
            show(&grade);
            grades.push(grade);
        }
        Ok(grades)
    })
}
