//! Who writes an element or a variable, and what? A write is read off the steps before and after it.

use tgc_assembler::{Space, Type};
use tgc_simulator::{Moment, Monitor, Replay, ThreadStatus};

use super::scope::FrameScope;
use super::{Session, Turn, name_threads};
use crate::expression::{Array, Scope};
use crate::{Frame, Mistake, Stop, Write};

/// What is watched, and whose it is: an address or a name alone is used again by other arrays,
/// blocks and threads.
pub(crate) struct Watched {
    subject: Subject,
    turn: Turn,
    thread: u32,
}

enum Subject {
    Element {
        element: Array,
        made_at: Option<u64>,
    },
    /// With the addresses of the instructions that assign it.
    Variable { name: String, assignments: Vec<u32> },
}

impl Watched {
    pub fn name(&self) -> String {
        match &self.subject {
            Subject::Element { element, .. } => element.name(),
            Subject::Variable { name, .. } => name.clone(),
        }
    }

    fn exists(&self, moment: &Moment) -> bool {
        match &self.subject {
            Subject::Element { element, made_at } if element.space == Space::Global => {
                (moment.array_at(element.address as i32)).is_some_and(|it| it.made_at == *made_at)
            }
            _ => Turn::of(moment) == self.turn,
        }
    }

    pub fn may_be_written_at(&self, replay: &Replay, address: u32) -> bool {
        match &self.subject {
            Subject::Element { element, .. } => replay.may_write(address, element.space),
            Subject::Variable { assignments, .. } => assignments.contains(&address),
        }
    }

    /// The threads that are about to write it, in order.
    pub fn writers(&self, moment: &Moment) -> Vec<u32> {
        match &self.subject {
            _ if !self.exists(moment) => Vec::new(),
            Subject::Element { element, .. } => (moment.accesses().iter())
                .filter(|access| access.writes(element.space, element.address as i32))
                .map(|access| access.thread)
                .filter(|&thread| element.space != Space::Local || thread == self.thread)
                .collect(),
            Subject::Variable { assignments, .. } => {
                let assigns = moment.address().is_some_and(|it| assignments.contains(&it))
                    && moment.status(self.thread) == ThreadStatus::Executing;
                assigns.then_some(self.thread).into_iter().collect()
            }
        }
    }
}

impl Session<'_> {
    pub(crate) fn watched(&self, frame: Frame, text: &str) -> Result<Watched, Mistake> {
        match self.watched_variable(frame, text.trim()) {
            Some(variable) => Ok(variable),
            None => self.watched_element(frame, self.element(frame, text)?),
        }
    }

    /// A scalar of the frame's function, which need not have a value yet.
    fn watched_variable(&self, frame: Frame, name: &str) -> Option<Watched> {
        let scope = self.scope(frame);
        let address = scope.call?.address();
        // A complex variable is watched where it gets its second part.
        let parts = [name.to_owned(), format!("{name}.imag")];
        let is_scalar = |part: &&String| {
            (self.map.homes(part, address)).any(|it| matches!(it.value_type, Type::Scalar(_)))
        };
        let part = parts.iter().find(is_scalar)?;
        let (turn, thread) = if scope.is_in_kernel {
            (Turn::of(&self.replay.moment()), frame.thread)
        } else {
            (Turn::HOST, 0)
        };
        let subject = Subject::Variable {
            name: name.to_owned(),
            assignments: self.map.assignments(part, address),
        };
        Some(Watched {
            subject,
            turn,
            thread,
        })
    }

    fn watched_element(&self, frame: Frame, element: Array) -> Result<Watched, Mistake> {
        let moment = self.replay.moment();
        let is_of_host = moment.launch().is_some() && !self.scope(frame).is_in_kernel;
        if element.space == Space::Local && is_of_host {
            let message = "this local array is the host's; `finish` the kernel first";
            return Err(Mistake(message.to_owned()));
        }
        let made_at = (moment.array_at(element.address as i32)).and_then(|array| array.made_at);
        Ok(Watched {
            subject: Subject::Element { element, made_at },
            turn: Turn::of(&moment),
            thread: frame.thread,
        })
    }

    /// Who last wrote an element? `None` if it still has the value that the run began with.
    pub fn last_write(
        &mut self,
        frame: Frame,
        element: &str,
        monitor: &Monitor,
    ) -> Result<Option<Write>, Mistake> {
        let element = self.element(frame, element)?;
        if element.peek(&self.scope(frame))?.is_none() {
            return Ok(None);
        }
        let word = (element.space, element.address as i32);
        let (watched, now) = (self.watched_element(frame, element)?, self.step());
        let Some(writer) = self.replay.last_writer(word, frame.thread, monitor) else {
            if monitor.is_cancelled() {
                return Err(Mistake("the search was interrupted".to_owned()));
            }
            return Ok(None);
        };
        let new = self.value_of(&watched);
        self.replay.seek(writer.time);
        let write = self.coming_write(&watched, writer.thread).completed(new);
        self.replay.seek(now);
        Ok(Some(write))
    }

    fn value_of(&self, watched: &Watched) -> Option<String> {
        let (moment, thread) = (self.replay.moment(), watched.thread);
        let scope = FrameScope::new(&self.map, moment, Frame { thread, depth: 0 });
        let value = match &watched.subject {
            Subject::Element { element, .. } => element.read(&scope).ok()?.to_string(),
            Subject::Variable { name, .. } => scope.name(name).ok()?.show(&scope),
        };
        watched.exists(&moment).then_some(value)
    }

    fn coming_write(&self, watched: &Watched, thread: u32) -> Write {
        let moment = self.replay.moment();
        Write {
            element: watched.name(),
            thread: name_threads(&moment, &[thread]),
            place: self.map.place(moment.address().unwrap_or(0)),
            step: moment.time(),
            old: self.value_of(watched),
            new: String::new(),
        }
    }

    /// If the next instruction writes what is watched, runs it, and says whether to stop.
    pub(super) fn cross_watched_write(&mut self) -> Option<Stop> {
        let (moment, now) = (self.replay.moment(), self.step());
        let mut coming = Vec::new();
        for (index, trap) in self.traps.iter().enumerate() {
            if let Some(watched) = trap.watched.as_ref().filter(|_| now < self.last_step()) {
                // Of the threads that write at once, the last has its way.
                let thread = watched.writers(&moment).pop();
                coming.extend(
                    thread.map(|thread| (index, thread, self.coming_write(watched, thread))),
                );
            }
        }
        if !coming.is_empty() {
            self.replay.seek(now + 1);
        }
        for (index, thread, write) in coming {
            let trap = &self.traps[index];
            let number = trap.shown.number;
            match trap.admit(&self.map, &self.replay.moment(), [thread].into_iter()) {
                Ok(admitted) if admitted.is_empty() => {}
                Ok(_) => {
                    let write = write.completed(self.value_of(trap.watched.as_ref()?));
                    self.favourite = thread;
                    return Some(Stop::Watchpoint { number, write });
                }
                Err((_, mistake)) => {
                    self.favourite = thread;
                    return Some(Stop::BadCondition { number, mistake });
                }
            }
        }
        None
    }
}

impl Write {
    /// A block's last instruction takes its shared memory with it, so there may be no value.
    fn completed(self, new: Option<String>) -> Self {
        let new = new.unwrap_or_else(|| "?".to_owned());
        Self { new, ..self }
    }
}
