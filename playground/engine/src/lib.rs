//! tgc as a WebAssembly module. It answers one question at a time, in JSON.
//!
//! `../src/protocol.ts` has the same questions and answers as TypeScript's types.

mod abi;
mod editing;
mod offsets;
mod program;
mod running;
mod stages;

use serde::Deserialize;
use serde_json::{Value, json};
use tgc_diagnostics::decode_text;
use tgc_driver::{Failure, Refusal, Report};

use editing::Revision;
use program::Program;
use stages::Stage;

#[derive(Deserialize)]
struct Request {
    program: Program,
    question: Question,
}

#[derive(Deserialize)]
#[serde(tag = "ask", rename_all = "lowercase")]
enum Question {
    Problems {
        run: bool,
    },
    CutShort,
    Fixes {
        problem: usize,
    },
    Hover {
        at: usize,
    },
    Completions {
        at: usize,
    },
    Signature {
        at: usize,
    },
    Run,
    Profile,
    Record {
        launch: Option<u64>,
        block: Option<u32>,
    },
    Test,
    Stage {
        stage: Stage,
    },
    Decode {
        bytes: Vec<u8>,
    },
}

#[derive(Default)]
struct Engine {
    /// An editor asks many questions between two edits.
    last: Option<Revision>,
}

impl Engine {
    /// Either `{"answer": …}` or `{"refusal": "…"}`. `print` receives a run's output as it comes.
    fn reply(&mut self, request: &[u8], print: fn(&str)) -> Value {
        let request = serde_json::from_slice(request).map_err(|it| Refusal::new(it.to_string()));
        match request
            .map_err(Failure::from)
            .and_then(|it| self.answer(it, print))
        {
            Ok(answer) => json!({ "answer": answer }),
            Err(failure) => json!({ "refusal": running::told(&Report::from(failure)) }),
        }
    }

    fn answer(&mut self, request: Request, print: fn(&str)) -> Result<Value, Failure> {
        let Request { program, question } = request;
        Ok(match question {
            Question::Problems { run } => self.revision(program)?.problems(run),
            Question::CutShort => json!(self.revision(program)?.is_cut_short()),
            Question::Fixes { problem } => self.revision(program)?.fixes(problem),
            Question::Hover { at } => json!(self.revision(program)?.hover(at)),
            Question::Completions { at } => self.revision(program)?.completions(at),
            Question::Signature { at } => json!(self.revision(program)?.signature(at)),
            Question::Run => running::run(&program, print)?,
            Question::Profile => running::profile(&program)?,
            Question::Record { launch, block } => running::record(&program, launch, block)?,
            Question::Test => running::test(&program)?,
            Question::Stage { stage } => json!(stage.print(&program)?),
            Question::Decode { bytes } => {
                let text = decode_text(&bytes);
                json!(text.map_err(|it| Refusal::new(it.to_string()).at(&program.main))?)
            }
        })
    }

    fn revision(&mut self, program: Program) -> Result<&Revision, Refusal> {
        let revision = match self.last.take() {
            Some(last) if last.program == program => last,
            _ => Revision::new(program)?,
        };
        Ok(self.last.insert(revision))
    }
}
