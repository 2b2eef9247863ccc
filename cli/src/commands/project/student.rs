//! Runs a student's program on one input, and comes back whatever it does.
//!
//! A thread serves each pipe, so that no read or write can hold up the one that watches the clock.
//! This guards against mistakes and is no sandbox: the program can do all that its user can.

use std::fmt;
use std::io::{self, Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use tgc_simulator::Monitor;

use crate::files::reason;

/// On each stream. The largest answer is a few dozen KiB.
const MOST_OUTPUT: usize = 4 << 20;
/// How long the pipes may stay open once the program has ended.
const GRACE: Duration = Duration::from_secs(2);
const POLL: Duration = Duration::from_millis(2);
/// The statuses with which a shell says that it could not run a command.
const NOT_STARTED: &[i32] = if cfg!(windows) { &[9009] } else { &[126, 127] };

pub struct Ran {
    pub output: Result<Vec<u8>, Fault>,
    pub stderr: String,
}

/// Why there is no answer to judge.
pub enum Fault {
    NotStarted(String),
    Crashed(ExitStatus),
    TimedOut(Duration),
    Flooded,
    LeftRunning,
    Interrupted,
}

pub fn run(command: &str, input: &str, limit: Duration, monitor: &Monitor) -> Ran {
    let watched = Process::start(command).and_then(|mut process| {
        let child = &mut process.0;
        feed(child.stdin.take(), input.to_owned())?;
        let streams = [
            Stream::read(child.stdout.take())?,
            Stream::read(child.stderr.take())?,
        ];
        let fault = watch(child, &streams, limit, monitor)?;
        let [stdout, stderr] = streams.map(|it| std::mem::take(&mut *lock(&it.bytes)));
        Ok(Ran {
            output: fault.map_or(Ok(stdout), Err),
            stderr: String::from_utf8_lossy(&stderr).into_owned(),
        })
    });
    watched.unwrap_or_else(|error| Ran {
        output: Err(Fault::NotStarted(reason(&error))),
        stderr: String::new(),
    })
}

fn watch(
    child: &mut Child,
    streams: &[Stream; 2],
    limit: Duration,
    monitor: &Monitor,
) -> io::Result<Option<Fault>> {
    let (started, mut ended) = (Instant::now(), None);
    loop {
        // In this order, so that a stream that has closed has also been measured in full.
        let are_closed = streams.iter().all(|it| it.reader.is_finished());
        let is_flooded = streams.iter().any(|it| lock(&it.bytes).len() > MOST_OUTPUT);
        return Ok(match child.try_wait()? {
            _ if monitor.is_cancelled() => Some(Fault::Interrupted),
            _ if is_flooded => Some(Fault::Flooded),
            Some(status) if are_closed => Fault::of(status),
            Some(_) if ended.get_or_insert_with(Instant::now).elapsed() > GRACE => {
                Some(Fault::LeftRunning)
            }
            None if started.elapsed() > limit => Some(Fault::TimedOut(limit)),
            _ => {
                thread::sleep(POLL);
                continue;
            }
        });
    }
}

/// A shell. On Unix it leads a group of processes, all of which end when this is dropped.
struct Process(Child);

impl Process {
    fn start(command: &str) -> io::Result<Self> {
        let mut shell = shell(command);
        shell
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        shell.spawn().map(Self)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        #[cfg(unix)]
        {
            use rustix::process::{Pid, Signal, kill_process_group};
            _ = kill_process_group(Pid::from_child(&self.0), Signal::KILL);
        }
        if self.0.kill().is_ok() {
            _ = self.0.wait();
        }
    }
}

#[cfg(unix)]
fn shell(command: &str) -> Command {
    use std::os::unix::process::CommandExt;
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", command]).process_group(0);
    shell
}

#[cfg(windows)]
fn shell(command: &str) -> Command {
    use std::os::windows::process::CommandExt;
    let mut shell = Command::new("cmd");
    shell.arg("/C").raw_arg(command);
    shell
}

/// A program need not read its input, so a failed write is no fault.
fn feed(pipe: Option<impl Write + Send + 'static>, input: String) -> io::Result<()> {
    let write = move || _ = pipe.map(|mut pipe| pipe.write_all(input.as_bytes()));
    thread::Builder::new().spawn(write).map(drop)
}

/// What has come through a pipe so far. Reading stops just past the limit.
struct Stream {
    bytes: Arc<Mutex<Vec<u8>>>,
    reader: JoinHandle<()>,
}

impl Stream {
    fn read(pipe: Option<impl Read + Send + 'static>) -> io::Result<Self> {
        let mut pipe = pipe
            .ok_or(io::ErrorKind::BrokenPipe)?
            .take(MOST_OUTPUT as u64 + 1);
        let bytes = Arc::new(Mutex::new(Vec::new()));
        let gathered = bytes.clone();
        let reader = thread::Builder::new().spawn(move || {
            let mut buffer = [0; 8192];
            while let Ok(length @ 1..) = pipe.read(&mut buffer) {
                lock(&gathered).extend_from_slice(&buffer[..length]);
            }
        })?;
        Ok(Self { bytes, reader })
    }
}

fn lock(bytes: &Mutex<Vec<u8>>) -> MutexGuard<'_, Vec<u8>> {
    bytes.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Fault {
    fn of(status: ExitStatus) -> Option<Self> {
        match status.code() {
            Some(0) => None,
            Some(code) if NOT_STARTED.contains(&code) => Some(Self::NotStarted(
                "the shell cannot find or run it".to_owned(),
            )),
            _ => Some(Self::Crashed(status)),
        }
    }

    pub fn verdict(&self) -> &'static str {
        match self {
            Self::NotStarted(_) => "not-started",
            Self::Crashed(_) => "crashed",
            Self::TimedOut(_) => "timed-out",
            Self::Flooded => "flooded",
            Self::LeftRunning => "left-running",
            Self::Interrupted => "interrupted",
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("the program ")?;
        match self {
            Self::NotStarted(why) => write!(formatter, "could not start: {why}"),
            Self::Crashed(status) => write!(formatter, "ended with {status}"),
            Self::TimedOut(limit) => {
                write!(formatter, "was stopped at the time limit of {limit:?}")
            }
            Self::Flooded => write!(formatter, "wrote more than {} MiB", MOST_OUTPUT >> 20),
            Self::LeftRunning => write!(
                formatter,
                "ended, but left a process that holds its output open"
            ),
            Self::Interrupted => write!(formatter, "was interrupted"),
        }
    }
}
