//! How does an editor drive a [`Session`]? Through the Debug Adapter Protocol: JSON requests come in,
//! and JSON responses and events go out.
//!
//! A request that moves the run is answered at once and the move is made afterwards, so that `pause`
//! can end it. Every other request is answered from the state where the run stands.

mod arguments;
mod breakpoints;
mod console;
mod inbox;
mod inspect;
mod moves;
mod outbox;
mod places;
mod wire;

use std::cell::OnceCell;
use std::path::Path;

use serde_json::{Value, json};
use tgc_diagnostics::{Colour, Diagnostic, render};
use tgc_driver::{Failure, Findings, Prepared};
use tgc_simulator::Settings;

use crate::{Session, Terminal};
use arguments::{Answer, Arguments};
use breakpoints::{Breakpoints, Kind};
use inbox::{Inbox, Yield};
use inspect::Container;
use moves::Move;
use outbox::Outbox;
use places::{Convention, Places};
pub use wire::{read_message, write_message};

/// What the adapter needs of the file system.
pub trait Files {
    /// Reads and compiles a program, with flags of `tgc run`.
    fn load(&self, program: &Path, flags: &[&str]) -> Result<(Prepared, Settings), Failure>;
    /// Whether both paths lead to one file that exists.
    fn is_same(&self, one: &Path, other: &Path) -> bool;
}

/// Serves one client, until it disconnects or its messages end. They are read on another thread.
pub fn serve(
    messages: impl Iterator<Item = Result<Value, String>> + Send + 'static,
    send: &mut dyn FnMut(&Value),
    files: &dyn Files,
) {
    let inbox = Inbox::open(messages);
    let program = OnceCell::new();
    let mut adapter = Adapter {
        inbox: &inbox,
        program: &program,
        files,
        outbox: Outbox::new(send),
        convention: Convention::default(),
        breakpoints: Breakpoints::default(),
        debuggee: None,
        is_configured: false,
        is_disconnected: false,
    };
    while !adapter.is_disconnected {
        adapter.make_move();
        match inbox.next() {
            Some(message) => adapter.receive(message),
            None => break,
        }
    }
}

struct Adapter<'a> {
    inbox: &'a Inbox,
    /// A connection launches one program, which its session borrows.
    program: &'a OnceCell<Prepared>,
    files: &'a dyn Files,
    outbox: Outbox<'a>,
    convention: Convention,
    breakpoints: Breakpoints,
    debuggee: Option<Debuggee<'a>>,
    is_configured: bool,
    is_disconnected: bool,
}

/// The program that has been launched.
struct Debuggee<'a> {
    session: Session<'a>,
    terminal: Terminal,
    places: Places<'a>,
    /// Asked for and not yet finished.
    pending: Option<Move>,
    /// With `noDebug`, nothing stops the run.
    never_stops: bool,
    /// What the variable references of this stop stand for, from 1.
    containers: Vec<Container>,
    /// The findings that this stop is for.
    findings: Vec<Diagnostic>,
}

impl<'a> Adapter<'a> {
    fn receive(&mut self, message: Result<Value, String>) {
        match message {
            Ok(request) if request["type"] == "request" && request["seq"].is_i64() => {
                let answer = (Arguments(&request).text("command"))
                    .and_then(|command| self.answer(command, Arguments(&request["arguments"])));
                self.outbox.respond(&request, answer);
            }
            Ok(_) => self.outbox.print("console", "a message is not a request\n"),
            Err(problem) => self.outbox.print("console", &format!("{problem}\n")),
        }
        self.outbox.send_events();
    }

    fn answer(&mut self, command: &str, arguments: Arguments) -> Answer {
        match command {
            "initialize" => self.initialize(arguments),
            "launch" => self.launch(arguments),
            "configurationDone" => {
                self.is_configured = true;
                Ok(json!({}))
            }
            "terminate" | "disconnect" => {
                self.is_disconnected = command == "disconnect";
                if self.debuggee.is_some() || command == "terminate" {
                    self.terminate();
                }
                Ok(json!({}))
            }

            "setBreakpoints" => self.set_breakpoints(
                Kind::of_source(arguments.part("source"), self.convention)?,
                arguments,
            ),
            "setFunctionBreakpoints" => self.set_breakpoints(Kind::Function, arguments),
            "setInstructionBreakpoints" => self.set_breakpoints(Kind::Instruction, arguments),
            "setDataBreakpoints" => self.set_breakpoints(Kind::Data, arguments),
            // Findings always stop the run, so no filter is on offer.
            "setExceptionBreakpoints" => Ok(json!({})),

            _ if let Some(asked) = moves::named(command) => {
                self.debuggee()?.ask_to_move(asked, arguments)
            }
            "pause" => self.pause(),

            "threads" => Ok(self
                .debuggee
                .as_ref()
                .map_or(json!({"threads": []}), Debuggee::threads)),
            "stackTrace" => self.debuggee()?.stack_trace(arguments),
            "scopes" => self.debuggee()?.scopes(arguments),
            "variables" => self.debuggee()?.variables(arguments),
            "evaluate" if arguments.0["context"] == "repl" => self.console(arguments),
            "evaluate" => self.debuggee()?.evaluate(arguments),
            "dataBreakpointInfo" => self.debuggee()?.data_breakpoint_info(arguments),
            "exceptionInfo" => self.debuggee()?.exception_info(),
            "disassemble" => self.debuggee()?.disassemble(arguments),
            "source" => self.debuggee()?.source(arguments),
            _ => Err(format!("tgc does not support the request `{command}`")),
        }
    }

    fn debuggee(&mut self) -> Answer<&mut Debuggee<'a>> {
        Ok(self.debuggee.as_mut().ok_or("no program is running")?)
    }

    fn terminate(&mut self) {
        self.debuggee = None;
        self.outbox.event("terminated", json!({}));
    }

    fn initialize(&mut self, arguments: Arguments) -> Answer {
        self.convention = Convention {
            has_uris: arguments.0["pathFormat"] == "uri",
            first_line: arguments.flag_or("linesStartAt1", true)?.into(),
            first_column: arguments.flag_or("columnsStartAt1", true)?.into(),
        };
        self.outbox.event("initialized", json!({}));
        Ok(json!({
            "supportsConfigurationDoneRequest": true,
            "supportsTerminateRequest": true,
            "supportsConditionalBreakpoints": true,
            "supportsFunctionBreakpoints": true,
            "supportsInstructionBreakpoints": true,
            "supportsDataBreakpoints": true,
            "supportsLogPoints": true,
            "supportsStepBack": true,
            "supportsSteppingGranularity": true,
            "supportsEvaluateForHovers": true,
            "supportsExceptionInfoRequest": true,
            "supportsDisassembleRequest": true,
        }))
    }

    fn launch(&mut self, arguments: Arguments) -> Answer {
        if self.program.get().is_some() {
            return Err("a program has been launched already".into());
        }
        let program = self.convention.path_from_client(arguments.text("program")?);
        let never_stops = arguments.flag_or("noDebug", false)?;
        let stops_on_entry = arguments.flag_or("stopOnEntry", false)? && !never_stops;
        let flags: Option<Vec<&str>> = (arguments.list("args")?.iter())
            .map(|flag| flag.0.as_str())
            .collect();
        let flags = flags.ok_or("`args` must be a list of strings")?;
        let loaded = self.files.load(&program, &flags);
        let (prepared, settings) = loaded.map_err(|failure| self.explain(failure))?;
        let prepared = self.program.get_or_init(|| prepared);
        let session = Session::new(prepared, &settings, &self.inbox.monitor(Yield::Leaving));
        self.report(session.analysis());
        let debuggee = self.debuggee.insert(Debuggee {
            places: Places::new(&session.program().sources, self.convention, self.files),
            pending: Some(if stops_on_entry {
                Move::Entry
            } else {
                Move::Run
            }),
            never_stops,
            containers: Vec::new(),
            findings: Vec::new(),
            terminal: Terminal::new(Colour::Plain),
            session,
        });
        for changed in self.breakpoints.place_all(debuggee, self.files) {
            self.outbox.event(
                "breakpoint",
                json!({"reason": "changed", "breakpoint": changed}),
            );
        }
        Ok(json!({}))
    }

    fn set_breakpoints(&mut self, kind: Kind, arguments: Arguments) -> Answer {
        let wanted = arguments.list("breakpoints")?;
        let set = self
            .breakpoints
            .replace(&kind, &wanted, self.debuggee.as_mut(), self.files);
        Ok(json!({"breakpoints": set}))
    }

    /// One line for the client's dialog. All the errors go to its console.
    fn explain(&mut self, failure: Failure) -> String {
        let findings = match failure {
            Failure::Rejected(findings) => findings,
            Failure::Refused(refusal) => {
                let parts = [refusal.message]
                    .into_iter()
                    .chain(refusal.notes)
                    .chain(refusal.help);
                return parts.collect::<Vec<_>>().join("; ");
            }
        };
        self.report(&findings);
        let sources = findings.sources();
        let first = findings.diagnostics().iter().find(|found| found.is_error());
        let detail = first.map(|error| match error.span {
            Some(span) => format!(
                ": {}:{}: {}",
                sources[span.file].name(),
                sources.start(span).line,
                error.message
            ),
            None => format!(": {}", error.message),
        });
        format!("the program does not compile{}", detail.unwrap_or_default())
    }

    fn report(&mut self, findings: &Findings) {
        for found in findings.diagnostics() {
            self.outbox
                .print("stderr", &render(found, findings.sources(), Colour::Plain));
        }
    }
}
