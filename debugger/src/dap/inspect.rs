//! What can be seen at a stop? Threads, their calls, and each call's variables, arrays and registers.

use serde_json::{Value, json};
use tgc_assembler::limits;
use tgc_diagnostics::with_commas;

use super::arguments::{Answer, Arguments};
use super::{Debuggee, places};
use crate::{Frame, ThreadState, Variable};

/// For a client that asks for a huge array without pages.
const MOST_ELEMENTS: u32 = 10_000;

/// Something that the client can open.
#[derive(Clone)]
pub struct Container {
    frame: Frame,
    contents: Contents,
}

#[derive(Clone)]
enum Contents {
    Variables,
    Arrays,
    Registers,
    /// Of the array that this expression gives.
    Elements(String),
}

/// Clients take 0 for "none".
pub fn thread_id(thread: u32) -> u32 {
    thread + 1
}

fn frame_id(frame: Frame) -> u64 {
    frame.depth as u64 * u64::from(limits::THREADS_PER_BLOCK) + u64::from(thread_id(frame.thread))
}

pub fn frame_from_id(id: u32) -> Frame {
    let index = id.wrapping_sub(1);
    Frame {
        thread: index % limits::THREADS_PER_BLOCK,
        depth: (index / limits::THREADS_PER_BLOCK) as usize,
    }
}

impl Debuggee<'_> {
    pub(super) fn threads(&self) -> Value {
        let threads = self.session.threads().into_iter().map(|thread| {
            let state = match thread.state {
                ThreadState::Executing => "",
                ThreadState::MaskedOff => " (masked off)",
                ThreadState::AtBarrier => " (at a barrier)",
                ThreadState::Finished => " (finished)",
            };
            let state = thread
                .warp_wait
                .map_or(state.to_owned(), |it| format!(" ({it})"));
            json!({"id": thread_id(thread.index), "name": thread.name + &state})
        });
        json!({"threads": threads.collect::<Value>()})
    }

    pub(super) fn thread(&self, arguments: Arguments) -> Answer<u32> {
        let id = arguments.number_or("threadId", thread_id(self.session.selected()))?;
        let exists = (1..=self.session.threads().len()).contains(&(id as usize));
        (exists.then(|| id - 1)).ok_or_else(|| format!("there is no thread {id}"))
    }

    /// Without a `frameId`, it is the selected thread's innermost.
    pub(super) fn frame(&self, arguments: Arguments) -> Answer<Frame> {
        if !arguments.has("frameId") {
            return Ok(Frame {
                thread: self.session.selected(),
                depth: 0,
            });
        }
        let id = arguments.number("frameId")?;
        let frame = frame_from_id(id);
        let exists = (frame.thread as usize) < self.session.threads().len()
            && frame.depth < self.session.stack(frame.thread).len();
        exists
            .then_some(frame)
            .ok_or_else(|| format!("there is no frame {id}"))
    }

    pub(super) fn stack_trace(&self, arguments: Arguments) -> Answer {
        let thread = self.thread(arguments)?;
        let stack = self.session.stack(thread);
        let levels = match arguments.number_or("levels", 0)? {
            0 => stack.len(),
            levels => levels,
        };
        let shown = stack
            .iter()
            .enumerate()
            .skip(arguments.number_or("startFrame", 0)?);
        let frames = shown.take(levels).map(|(depth, place)| {
            let mut frame = json!({
                "id": frame_id(Frame { thread, depth }),
                "name": place.function,
                "line": 0,
                "column": 0,
                "instructionPointerReference": places::reference(place.address),
            });
            self.places.describe(place, "source", &mut frame);
            frame
        });
        Ok(json!({"stackFrames": frames.collect::<Value>(), "totalFrames": stack.len()}))
    }

    pub(super) fn scopes(&mut self, arguments: Arguments) -> Answer {
        let frame = self.frame(arguments)?;
        let scopes = [
            ("Variables", "locals", Contents::Variables),
            ("Arrays", "locals", Contents::Arrays),
            ("Registers", "registers", Contents::Registers),
        ];
        let scopes = scopes.map(|(name, hint, contents)| {
            let reference = self.refer_to(frame, contents);
            json!({"name": name, "presentationHint": hint, "variablesReference": reference, "expensive": false})
        });
        Ok(json!({"scopes": scopes}))
    }

    pub(super) fn variables(&mut self, arguments: Arguments) -> Answer {
        let container = self.container(arguments)?;
        let is_array = matches!(container.contents, Contents::Elements(_));
        if arguments.0["filter"] == if is_array { "named" } else { "indexed" } {
            return Ok(json!({"variables": []}));
        }
        let start = arguments.number_or("start", 0)?;
        let count = match arguments.number_or("count", 0)? {
            0 => u32::MAX,
            count => count,
        };
        let page = self.page(&container, start, count.min(MOST_ELEMENTS))?;
        let variables = page.iter().map(|variable| {
            let mut shown = self.describe(container.frame, variable, "value");
            shown["name"] = json!(variable.name);
            shown["evaluateName"] = json!(variable.expression);
            shown
        });
        let mut variables: Vec<Value> = variables.collect();
        if let Contents::Elements(array) = &container.contents {
            let length = self.session.evaluate(container.frame, array)?.length;
            let wanted = length.unwrap_or(0).saturating_sub(start).min(count);
            if wanted > MOST_ELEMENTS {
                let rest = with_commas(wanted - MOST_ELEMENTS);
                let value = format!(
                    "{rest} more; evaluate {array}[{}:] for them",
                    start + MOST_ELEMENTS
                );
                variables.push(json!({"name": "...", "value": value, "variablesReference": 0}));
            }
        }
        Ok(json!({"variables": variables}))
    }

    pub(super) fn evaluate(&mut self, arguments: Arguments) -> Answer {
        let frame = self.frame(arguments)?;
        let result = self
            .session
            .evaluate(frame, arguments.text("expression")?)?;
        Ok(self.describe(frame, &result, "result"))
    }

    /// `name` is a child of the container if one is given, and else an expression.
    pub(super) fn data_breakpoint_info(&self, arguments: Arguments) -> Answer {
        let name = arguments.text("name")?;
        let (frame, contents) = match arguments.number_or("variablesReference", 0)? {
            0 => (self.frame(arguments)?, Contents::Variables),
            _ => self
                .container(arguments)
                .map(|it| (it.frame, it.contents))?,
        };
        let mut expression = name.to_owned();
        if let Contents::Elements(array) = contents {
            let index: Option<u32> = name.trim_matches(['[', ']']).parse().ok();
            let index = index.ok_or_else(|| format!("`{array}` has no element `{name}`"))?;
            let mut found =
                (self.session).elements(frame, &array, index..index.saturating_add(1))?;
            expression = found.pop().map(|it| it.expression).unwrap_or_default();
        }
        Ok(match self.session.watched(frame, &expression) {
            Ok(watched) => json!({
                "dataId": format!("{} {}", frame_id(frame), watched.name()),
                "description": watched.name(),
                "accessTypes": ["write"],
            }),
            Err(mistake) => json!({"dataId": null, "description": mistake.to_string()}),
        })
    }

    fn page(&self, container: &Container, start: u32, count: u32) -> Answer<Vec<Variable>> {
        let (session, frame) = (&self.session, container.frame);
        let all = match &container.contents {
            Contents::Variables => session.variables(frame),
            Contents::Arrays => session.arrays(frame),
            Contents::Registers => session.registers(frame),
            Contents::Elements(array) => {
                return Ok(session.elements(frame, array, start..start.saturating_add(count))?);
            }
        };
        Ok(all
            .into_iter()
            .skip(start as usize)
            .take(count as usize)
            .collect())
    }

    /// The protocol has two names for the `field` that holds a value.
    fn describe(&mut self, frame: Frame, variable: &Variable, field: &str) -> Value {
        let mut shown =
            json!({field: variable.value, "type": variable.type_name, "variablesReference": 0});
        if let Some(length) = variable.length {
            let elements = Contents::Elements(variable.expression.clone());
            shown["variablesReference"] = json!(self.refer_to(frame, elements));
            shown["indexedVariables"] = json!(length);
        }
        shown
    }

    fn refer_to(&mut self, frame: Frame, contents: Contents) -> usize {
        self.containers.push(Container { frame, contents });
        self.containers.len()
    }

    fn container(&self, arguments: Arguments) -> Answer<Container> {
        let reference: usize = arguments.number("variablesReference")?;
        let container = self.containers.get(reference.wrapping_sub(1)).cloned();
        container.ok_or_else(|| format!("this stop has no variables numbered {reference}"))
    }
}
