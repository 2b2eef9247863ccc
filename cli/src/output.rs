//! Where a program's output goes: to standard output as it comes, into the JSON report, or nowhere.

use std::io::{self, BufWriter, IsTerminal, StdoutLock, Write};
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use tgc_diagnostics::Visible;
use tgc_driver::Refusal;

use crate::files::cannot;

/// A loop that prints for ever must not fill memory.
const MOST_CAPTURED: usize = 64 << 20;
/// Output to a pipe or a file is gathered while it comes faster than this.
const FLUSH_INTERVAL: Duration = Duration::from_millis(50);

/// What a run is given to print with.
pub type Print<'a> = &'a mut dyn FnMut(&str) -> ControlFlow<()>;

pub trait Output {
    /// `Break` stops the run.
    fn print(&mut self, text: &str) -> ControlFlow<()>;

    fn is_on_screen(&self) -> bool {
        false
    }
}

pub struct Discarded;

impl Output for Discarded {
    fn print(&mut self, _: &str) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }
}

#[derive(Default)]
pub struct Captured {
    pub text: String,
    pub truncated: bool,
}

impl Output for Captured {
    fn print(&mut self, text: &str) -> ControlFlow<()> {
        if !self.truncated {
            let kept = text.floor_char_boundary(MOST_CAPTURED - self.text.len());
            self.text += &text[..kept];
            self.truncated = kept < text.len();
        }
        ControlFlow::Continue(())
    }
}

/// Standard output.
pub struct Streamed {
    writer: BufWriter<StdoutLock<'static>>,
    is_terminal: bool,
    last_flush: Option<Instant>,
    error: Option<io::Error>,
}

impl Streamed {
    pub fn new() -> Self {
        let stdout = io::stdout().lock();
        let is_terminal = stdout.is_terminal();
        Self {
            writer: BufWriter::with_capacity(64 << 10, stdout),
            is_terminal,
            last_flush: None,
            error: None,
        }
    }

    /// For a command that prints one text and nothing else.
    pub fn print_all(text: impl AsRef<[u8]>) -> Result<(), Refusal> {
        Self::new().finish(|stdout| stdout.write_all(text.as_ref()))
    }

    /// For a file that goes to standard output. Only a terminal gets other bytes than a file would.
    pub fn print_file(bytes: &[u8]) -> Result<(), Refusal> {
        match Self::new() {
            output if output.is_terminal => output.finish(|stdout| stdout.write_all(bytes)),
            output => output.close(|stdout| stdout.write_all(bytes)),
        }
    }

    pub fn print_json(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Refusal> {
        Self::new().close(|stdout| write(&mut Visible::json(stdout)))
    }

    pub fn is_untouched(&self) -> bool {
        self.last_flush.is_none()
    }

    /// Ends the program's output, which passes as it is, with words of our own.
    pub fn finish(
        self,
        last: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), Refusal> {
        self.close(|stdout| last(&mut Visible::text(stdout)))
    }

    /// A reader that has left, as `head` does, is no error.
    fn close(mut self, last: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Refusal> {
        let written = match self.error.take() {
            Some(error) => Err(error),
            None => last(&mut self.writer).and_then(|()| self.writer.flush()),
        };
        match written {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                Err(cannot("write to", "standard output", &error))
            }
            _ => Ok(()),
        }
    }

    fn write(&mut self, text: &str) -> io::Result<()> {
        self.writer.write_all(text.as_bytes())?;
        if self.is_terminal
            || self
                .last_flush
                .is_none_or(|last| last.elapsed() > FLUSH_INTERVAL)
        {
            self.last_flush = Some(Instant::now());
            self.writer.flush()?;
        }
        Ok(())
    }
}

impl Output for Streamed {
    fn print(&mut self, text: &str) -> ControlFlow<()> {
        if self.error.is_none() && !text.is_empty() {
            self.error = self.write(text).err();
        }
        if self.error.is_some() {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }

    fn is_on_screen(&self) -> bool {
        self.is_terminal
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn captured_output_stops_growing_at_a_whole_character() {
        let mut captured = Captured {
            text: "x".repeat(MOST_CAPTURED - 4),
            truncated: false,
        };
        for text in ["a", "éé", "b"] {
            assert!(captured.print(text).is_continue());
        }
        assert!(captured.truncated);
        assert_eq!(&captured.text[MOST_CAPTURED - 5..], "xaé");
    }
}
