//! How is a request heard while the program runs? A second thread queues the messages, and cancels the
//! move that is under way when one of them cannot wait.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use serde_json::Value;
use tgc_simulator::Monitor;

type Message = Result<Value, String>;

/// Which messages end a move early.
#[derive(Clone, Copy)]
pub enum Yield {
    /// For a move that can be taken up again.
    Anything,
    /// For a step, which would forget where it began.
    Stopping,
    /// For the first run, which finds out how long the recording is.
    Leaving,
}

#[derive(Default)]
pub struct Inbox {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    queue: VecDeque<Message>,
    is_closed: bool,
    under_way: Option<(Arc<Monitor>, Yield)>,
}

impl Inbox {
    pub fn open(messages: impl Iterator<Item = Message> + Send + 'static) -> Arc<Self> {
        let inbox = Arc::new(Self::default());
        let filled = Arc::clone(&inbox);
        std::thread::spawn(move || {
            for message in messages {
                filled.change(|state| state.queue.push_back(message));
            }
            filled.change(|state| state.is_closed = true);
        });
        inbox
    }

    /// Waits for a message; `None` once they have ended.
    pub fn next(&self) -> Option<Message> {
        let is_idle = |state: &mut State| state.queue.is_empty() && !state.is_closed;
        let state = self.changed.wait_while(self.lock(), is_idle);
        state
            .unwrap_or_else(PoisonError::into_inner)
            .queue
            .pop_front()
    }

    /// The monitor for the next move.
    pub fn monitor(&self, yields: Yield) -> Arc<Monitor> {
        let monitor = Arc::new(Monitor::default());
        self.change(|state| state.under_way = Some((Arc::clone(&monitor), yields)));
        monitor
    }

    fn change(&self, change: impl FnOnce(&mut State)) {
        let mut state = self.lock();
        change(&mut state);
        if let Some((monitor, yields)) = &state.under_way
            && (state.is_closed || state.queue.iter().any(|message| yields.to(message)))
        {
            monitor.cancel();
        }
        self.changed.notify_one();
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Yield {
    fn to(self, message: &Message) -> bool {
        let command = message
            .as_ref()
            .ok()
            .and_then(|request| request["command"].as_str());
        match self {
            Self::Anything => true,
            Self::Stopping => matches!(command, Some("pause" | "terminate" | "disconnect")),
            Self::Leaving => matches!(command, Some("terminate" | "disconnect")),
        }
    }
}
