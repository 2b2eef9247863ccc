//! Who writes an element, and what? A write is read off the steps before and after it.

use tgc_assembler::Space;
use tgc_simulator::{Moment, Monitor};

use super::scope::FrameScope;
use super::{Session, Turn, name_threads};
use crate::expression::Array;
use crate::{Frame, Mistake, Stop, Write};

/// An element, and whose it is: an address alone is used again by other arrays, blocks and threads.
pub(super) struct Watched {
    pub element: Array,
    turn: Turn,
    thread: u32,
    made_at: Option<u64>,
}

impl Watched {
    fn address(&self) -> i32 {
        self.element.address as i32
    }

    fn exists(&self, moment: &Moment) -> bool {
        match self.element.space {
            Space::Global => {
                (moment.array_at(self.address())).is_some_and(|array| array.made_at == self.made_at)
            }
            _ => Turn::of(moment) == self.turn,
        }
    }

    /// The threads that are about to write it, in order.
    pub fn writers(&self, moment: &Moment) -> Vec<u32> {
        if !self.exists(moment) {
            return Vec::new();
        }
        let space = self.element.space;
        (moment.accesses().iter())
            .filter(|access| access.writes(space, self.address()))
            .map(|access| access.thread)
            .filter(|&thread| space != Space::Local || thread == self.thread)
            .collect()
    }
}

impl Session<'_> {
    pub(super) fn watched(&self, frame: Frame, element: &str) -> Result<Watched, Mistake> {
        let (element, moment) = (self.element(frame, element)?, self.replay.moment());
        let is_of_host = moment.launch().is_some() && !self.scope(frame).is_in_kernel;
        if element.space == Space::Local && is_of_host {
            let message = "this local array is the host's; `finish` the kernel first";
            return Err(Mistake(message.to_owned()));
        }
        Ok(Watched {
            made_at: (moment.array_at(element.address as i32)).and_then(|array| array.made_at),
            element,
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
        let (watched, now) = (self.watched(frame, element)?, self.step());
        let word = (watched.element.space, watched.address());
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
        let value = watched.element.read(&scope).ok();
        Some(value.filter(|_| watched.exists(&moment))?.to_string())
    }

    fn coming_write(&self, watched: &Watched, thread: u32) -> Write {
        let moment = self.replay.moment();
        Write {
            element: watched.element.name(),
            thread: name_threads(&moment, &[thread]),
            place: self.map.place(moment.address().unwrap_or(0)),
            step: moment.time(),
            old: self.value_of(watched),
            new: String::new(),
        }
    }

    /// If the next instruction writes a watched element, runs it, and says whether to stop.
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
                Err(mistake) => return Some(Stop::BadCondition { number, mistake }),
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
