//! Which lines are left out? Those that do not compile, and then each that reads a variable which
//! they would have set, since it would get an older value or none.
//!
//! In a Python file, device code outlives the host code around it. A header above it becomes
//! `if 1:`, and a variable that it can no longer read gets a guessed value. The host code may not
//! launch a kernel that rests on a guess.

use std::ops::Range;
use std::sync::Arc;

use tgc_compiler::is_built_in_module;

use super::calls::Effect;
use super::line::{Kind, Mention, Role};
use super::sketch::Sketch;
use super::text::room_after_try;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum State {
    Kept,
    /// A `def` without its annotations, a decorator without its options, an import without its
    /// lost names, or the argument of `sys.exit`.
    Trimmed,
    /// A header that only holds its block.
    Opened,
    LeftOut,
}

#[derive(Clone)]
pub(crate) struct Omissions {
    pub sketch: Arc<Sketch>,
    pub is_python: bool,
    /// For each line.
    pub states: Vec<State>,
    /// For each variable, the line from which its value is not known.
    lost: Vec<Option<usize>>,
    /// For each device function, the variables whose guessed values it reads.
    pub guesses: Vec<Vec<usize>>,
    /// For each function, whether a `return` with a value is left out.
    lacks_result: Vec<bool>,
    has_changed: bool,
}

impl Omissions {
    pub fn new(sketch: Arc<Sketch>, is_python: bool) -> Self {
        let lines = sketch.lines.len();
        Self {
            is_python,
            states: vec![State::Kept; lines],
            lost: vec![None; sketch.variables.len()],
            guesses: vec![Vec::new(); lines],
            lacks_result: vec![false; lines],
            has_changed: false,
            sketch,
        }
    }

    pub fn runs(&self, line: usize) -> bool {
        matches!(self.states[line], State::Kept | State::Trimmed)
    }

    /// Takes out as little as may cure an error at a place.
    pub fn blame(&mut self, error: Range<usize>) {
        let sketch = self.sketch.clone();
        let Some(mut index) = sketch.line_at(error.start as u32) else {
            return;
        };
        // An error that the text's repair has caused is the fault of what holds it.
        while let (false, Some(parent)) = (self.runs(index), sketch.places[index].parent) {
            index = parent;
        }
        let (line, place) = (&sketch.lines[index], &sketch.places[index]);
        let is_whole = self.states[index] == State::Kept;
        let item = line
            .mentions
            .iter()
            .find(|it| it.text.contains(&error.start));
        match line.kind {
            _ if !self.is_python => self.leave_out(index),
            Kind::Def if is_whole && !line.annotations.is_empty() => self.trim(index),
            Kind::Decorator if is_whole && place.is_jitted => self.trim(index),
            Kind::Decorator if place.device.is_some() && !place.is_jitted => {
                self.set(index, State::LeftOut);
            }
            Kind::Import if item.is_some_and(|it| !self.is_lost(it, index + 1)) => {
                self.trim(index);
                item.into_iter().for_each(|it| self.lose(it, index));
            }
            _ => self.leave_out(index),
        }
    }

    pub fn trim(&mut self, line: usize) {
        self.set(line, State::Trimmed);
    }

    pub fn open(&mut self, line: usize) {
        self.set(line, State::Opened);
    }

    /// With the rest of its statement.
    pub fn leave_out(&mut self, line: usize) {
        let sketch = self.sketch.clone();
        let spares = self.is_python && sketch.places[line].device.is_none();
        let mut lines = sketch.places[line].statement.clone();
        while let Some(index) = lines.next() {
            let is_device = |it: usize| spares && sketch.places[it].device.is_some();
            if !sketch.block(index).any(is_device) {
                if !(spares && index != line && self.is_constant_of_factory(index, line)) {
                    self.set(index, State::LeftOut);
                }
            } else if sketch.words(index).next() == Some("try")
                && room_after_try(&sketch, index).is_none()
            {
                // Its header has no room for another.
                lines.start = sketch.places[index].end;
                sketch
                    .block(index)
                    .for_each(|it| self.set(it, State::LeftOut));
            } else if !is_device(index) && self.states[index] != State::LeftOut {
                self.open(index);
            }
        }
    }

    /// Whether a line sets a variable of a function or a `try` that is being opened, from numbers alone.
    fn is_constant_of_factory(&self, index: usize, opened: usize) -> bool {
        let (line, place) = (&self.sketch.lines[index], &self.sketch.places[index]);
        let is_in_factory = place.parent.is_some_and(|it| {
            let is_try = self.sketch.words(it).next() == Some("try");
            it >= self.sketch.places[opened].statement.start
                && (self.sketch.lines[it].kind == Kind::Def || is_try)
                && self.states[it] == State::Opened
        });
        let is_read = |it: &Mention| {
            let mut device = self.sketch.block(place.parent.unwrap_or(index));
            device.any(|line| {
                let mut mentions = self.sketch.lines[line].mentions.iter();
                self.sketch.places[line].device.is_some()
                    && mentions.any(|other| other.variable == it.variable)
            })
        };
        is_in_factory
            && line.kind == Kind::Assignment
            && (place.is_jitted
                || line.effect == Effect::Counts
                    && line.mentions.iter().any(|it| it.binds() && is_read(it)))
    }

    /// Gives up a variable of the host code, wherever it is set.
    pub fn give_up(&mut self, variable: usize) {
        let sketch = self.sketch.clone();
        self.has_changed |= self.lost[variable].replace(0) != Some(0);
        for &binder in &sketch.variables[variable].binders {
            match sketch.lines[binder].kind {
                _ if !self.runs(binder) => {}
                Kind::Import => self.trim(binder),
                _ => self.leave_out(binder),
            }
        }
    }

    /// Follows what has been left out to all that it takes along. Tells whether there was anything new.
    pub fn settle(&mut self) -> bool {
        let has_changed = self.has_changed;
        while std::mem::take(&mut self.has_changed) {
            for line in 0..self.states.len() {
                match self.runs(line) {
                    true => self.check_reads(line),
                    false => self.lose_results(line),
                }
            }
        }
        has_changed
    }

    fn lose_results(&mut self, index: usize) {
        let sketch = self.sketch.clone();
        let (line, place) = (&sketch.lines[index], &sketch.places[index]);
        // Without its `global`, an assignment sets a variable of the function's own.
        let is_set_here = |mention: &Mention| {
            let variable = mention.variable.filter(|_| line.kind == Kind::Global);
            let mut binders = variable
                .iter()
                .flat_map(|&it| &sketch.variables[it].binders);
            binders.any(|&it| sketch.places[it].scope == place.scope)
        };
        for mention in line
            .mentions
            .iter()
            .filter(|it| it.binds() || it.is_resized || is_set_here(it))
        {
            // The built-ins need no import.
            let mut binders = mention
                .variable
                .iter()
                .flat_map(|&it| &sketch.variables[it].binders);
            if !binders.any(|&it| imports_built_ins(&sketch, it)) {
                self.lose(mention, index);
            }
        }
        // `from settings import *` may set anything anew.
        if line.mentions.iter().any(|it| it.name == "*") && !imports_built_ins(&sketch, index) {
            let earlier = (0..index).filter(|&it| {
                sketch.lines[it].kind == Kind::Assignment && sketch.places[it].scope.is_none()
            });
            for mention in earlier.flat_map(|it| &sketch.lines[it].mentions) {
                if mention.binds() {
                    self.lose(mention, index);
                }
            }
        }
        if let Some(function) = place.scope.filter(|_| line.has_result) {
            self.has_changed |= !std::mem::replace(&mut self.lacks_result[function], true);
        }
        let mut around = std::iter::successors(Some(index), |&it| sketch.places[it].parent);
        if line.breaks
            && place.device.is_none()
            && let Some(around) = around.find(|&it| sketch.lines[it].kind == Kind::Loop)
            && self.runs(around)
        {
            self.leave_out(around);
        }
    }

    fn check_reads(&mut self, index: usize) {
        let sketch = self.sketch.clone();
        let (line, place) = (&sketch.lines[index], &sketch.places[index]);
        let is_unwrapped = line.kind == Kind::Stop && self.states[index] == State::Trimmed;
        let remaining = line.mentions.iter().skip(usize::from(is_unwrapped));
        for mention in remaining.filter(|it| it.reads()) {
            let Some(id) = mention.variable else { continue };
            let variable = &sketch.variables[id];
            let is_lost = self.is_lost(mention, index);
            let is_hosts = || {
                variable
                    .binders
                    .iter()
                    .all(|&it| sketch.places[it].device.is_none())
            };
            // After `k = cuda.jit(f)`, `k` stands for `f`.
            let is_made = variable
                .binders
                .iter()
                .any(|&it| sketch.places[it].is_jitted);
            let functions = if is_made {
                &variable.functions
            } else {
                &variable.definitions
            };
            let mut guesses: Vec<usize> = functions
                .iter()
                .flat_map(|&it| self.guesses[it].clone())
                .collect();
            let is_used = !matches!(line.kind, Kind::Call | Kind::Stop) || line.launches;
            let lacks_result =
                is_used && variable.definitions.iter().any(|&it| self.lacks_result[it]);
            match place.device.filter(|_| self.is_python) {
                Some(_)
                    if line.kind == Kind::Decorator
                        && is_lost
                        && self.states[index] == State::Kept =>
                {
                    self.blame(line.text.clone());
                }
                Some(_) if line.kind == Kind::Decorator => {}
                Some(function) if !lacks_result && (!is_lost || is_hosts()) => {
                    if is_lost {
                        self.give_up(id);
                        guesses.push(id);
                    }
                    for guess in guesses {
                        if !self.guesses[function].contains(&guess) {
                            self.guesses[function].push(guess);
                            self.has_changed = true;
                        }
                    }
                }
                _ if is_lost || lacks_result || !guesses.is_empty() && !place.is_jitted => {
                    self.leave_out(index);
                }
                _ => {}
            }
        }
    }

    pub fn is_lost(&self, mention: &Mention, line: usize) -> bool {
        mention.variable.is_some_and(|variable| {
            let is_own = self.sketch.variables[variable].scope == self.sketch.places[line].scope;
            self.lost[variable].is_some_and(|from| from <= line || !is_own)
        })
    }

    fn lose(&mut self, mention: &Mention, line: usize) {
        let Some(variable) = mention.variable else {
            return;
        };
        let is_own = self.sketch.variables[variable].scope == self.sketch.places[line].scope;
        let from = match is_own && mention.role != Role::Parameter {
            true => self.sketch.next_to_run(line),
            false => 0,
        };
        if self.lost[variable].is_none_or(|it| from < it) {
            (self.lost[variable], self.has_changed) = (Some(from), true);
        }
    }

    fn set(&mut self, line: usize, state: State) {
        self.has_changed |= std::mem::replace(&mut self.states[line], state) != state;
    }
}

/// Whether a line imports only from modules that the compiler has, such as NumPy.
pub(crate) fn imports_built_ins(sketch: &Sketch, line: usize) -> bool {
    sketch.lines[line].kind == Kind::Import
        && imported_modules(sketch, line).all(is_built_in_module)
}

/// The first name of each module that an import names.
pub(crate) fn imported_modules(sketch: &Sketch, line: usize) -> impl Iterator<Item = &str> {
    let is_from = sketch.words(line).next() == Some("from");
    let pairs = sketch.words(line).zip(sketch.words(line).skip(1));
    let starts = move |before: &str| match is_from {
        true => before == "from",
        false => matches!(before, "import" | ","),
    };
    pairs.filter(move |it| starts(it.0)).map(|it| it.1)
}
