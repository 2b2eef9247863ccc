//! `tgc ask`: has a language model write a kernel, and keeps it only if it passes every check.
//!
//! Each attempt takes the program out of a reply and runs it. What went wrong is the next question.

mod endpoint;
mod network;
mod reply;
mod retry;
mod text;
mod trial;

use std::path::{Path, PathBuf};
use std::time::Duration;

use tgc_diagnostics::count;
use tgc_driver::{Failure, FileKind, Refusal};

use crate::files::{Inputs, Target, is_stdout};
use crate::show::{self, Status};
use endpoint::{Endpoint, Message};
use trial::Passed;

const LESSON: &str = include_str!("prompt.md");

#[derive(clap::Args)]
pub struct Ask {
    /// What the kernel should do, in quotes
    description: String,
    /// Where to write: source, or assembly if OUT ends in .tgpu [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// How many programs to ask for before giving up
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..=100))]
    attempts: u32,
    /// The base of an OpenAI-compatible API [default: $TGC_MODEL_URL]; a key goes in $TGC_API_KEY
    #[arg(long, value_name = "URL")]
    model_url: Option<String>,
    /// The model's name [default: $TGC_MODEL]
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// How long to wait for each reply
    #[arg(long, value_name = "SECONDS", default_value_t = 300, value_parser = clap::value_parser!(u64).range(1..=86_400))]
    timeout: u64,
}

impl Ask {
    pub fn execute(self) -> Result<Status, Failure> {
        if self.description.trim().is_empty() {
            let help = "say what the kernel should do: tgc ask \"add two vectors\"";
            return Err(Refusal::new("the description is empty").help(help).into());
        }
        let endpoint = Endpoint::new(
            self.model_url.as_deref(),
            self.model.as_deref(),
            Duration::from_secs(self.timeout),
        )?;
        // Replies cost time and money, so a bad path is refused before the first.
        let path = self.output.as_deref().filter(|path| !is_stdout(path));
        let target = match path {
            None => Target::stdout(),
            Some(path) => Target::for_source(path, &Inputs::new(Path::new("")))?,
        };
        let passed = match self.converse(&endpoint) {
            Ok(passed) => passed,
            Err(reason) => {
                show::as_text(&reason.note("nothing was written").into());
                return Ok(Status::ProgramHasErrors);
            }
        };
        let bytes = match path.and_then(FileKind::of) {
            Some(FileKind::Assembly) => tgc_assembler::print(&passed.program).into_bytes(),
            Some(FileKind::Binary) => tgc_assembler::encode(&passed.program),
            _ => passed.source.clone().into_bytes(),
        };
        target.write(&bytes)?;
        if !passed.warnings.is_empty() {
            endpoint.tell(&format!("it has warnings\n{}", passed.warnings));
        }
        endpoint.tell(&format!("checked: {}", passed.checked()));
        endpoint.tell(&format!("not checked: {}", passed.not_checked()));
        if let Some(path) = path {
            show::note(&format!("wrote {}", path.display()));
        }
        Ok(Status::Success)
    }

    fn converse(&self, endpoint: &Endpoint) -> Result<Passed, Refusal> {
        let mut messages = vec![
            Message::new("system", LESSON),
            Message::new("user", &self.description),
        ];
        let opening = messages.len();
        for attempt in 1..=self.attempts {
            endpoint.tell(&format!(
                "attempt {attempt} of {}: asking {endpoint}",
                self.attempts
            ));
            let reply = endpoint.complete(&messages)?;
            let fault = match reply.program().and_then(trial::judge) {
                Ok(passed) => return Ok(passed),
                Err(fault) => fault,
            };
            endpoint.tell(&format!("attempt {attempt} failed: {fault}"));
            // Only the latest try is kept, so the conversation fits a small model's context.
            messages.truncate(opening);
            messages.push(Message::new("assistant", &reply.for_history()));
            messages.push(Message::new(
                "user",
                &format!(
                    "That failed: {fault}\n\nSend the whole corrected program in one code block."
                ),
            ));
        }
        let attempts = count(self.attempts as usize, "attempt");
        Err(Refusal::new(format!("no program passed in {attempts}"))
            .help("describe the kernel more exactly, raise `--attempts`, or try a larger model"))
    }
}
