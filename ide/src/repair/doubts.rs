//! Which findings of a repaired program hold for the whole one too?
//!
//! A line that was left out may have changed the arrays that it names, and in device code may have
//! been a barrier or a `return`. The doubt spreads forwards through variables, calls and launches,
//! and a finding stays if it reaches none of its places in a way that matters to it.

use tgc_diagnostics::{Code, Diagnostic, FileId, FoundBy};

use super::line::{Kind, Mention, Role};
use super::omissions::Omissions;
use super::sketch::Sketch;

/// What may be wrong about a line. Each includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Doubt {
    Nothing,
    Values,
    /// Which threads come, or which elements they touch, for it depends on doubtful values.
    Course,
    /// A barrier or a jump before it may be missing, which misleads the analyses too.
    Order,
}

pub(crate) struct Doubts {
    omissions: Omissions,
    lines: Vec<Doubt>,
    /// For each variable, the line from which it may hold other values.
    variables: Vec<Option<usize>>,
    has_changed: bool,
}

impl Doubts {
    pub fn new(omissions: Omissions) -> Self {
        let sketch = omissions.sketch.clone();
        let mut doubts = Self {
            lines: vec![Doubt::Nothing; sketch.lines.len()],
            variables: vec![None; sketch.variables.len()],
            has_changed: true,
            omissions,
        };
        while std::mem::take(&mut doubts.has_changed) {
            for line in 0..sketch.lines.len() {
                match doubts.omissions.runs(line) {
                    true => doubts.spread(&sketch, line),
                    false => doubts.arise(&sketch, line),
                }
            }
        }
        doubts
    }

    pub fn spares(&self, found: &Diagnostic) -> bool {
        let fatal = match (found.found_by, found.code) {
            // Its reader may be what was left out.
            (_, Code::Unused) => return false,
            (FoundBy::Analysis, _) => Doubt::Order,
            (_, Code::DataRace | Code::OutOfBounds | Code::DivergentBarrier) => Doubt::Course,
            _ => Doubt::Values,
        };
        let sketch = &self.omissions.sketch;
        let line_of = |span: tgc_diagnostics::Span| {
            sketch
                .line_at(span.start)
                .filter(|_| span.file == FileId::default())
        };
        let own = found.span.and_then(line_of);
        let device = own.and_then(|it| sketch.places[it].device);
        // A barrier may be there for an access that was left out after it.
        if found.code == Code::RedundantBarrier && device.is_some_and(|it| self.touches(it)) {
            return false;
        }
        // The doubts of a launch have been passed on to those lines of its kernel that they concern.
        let labels = found.labels.iter().filter_map(|it| line_of(it.span));
        let labels = labels.filter(|&it| device.is_none() || sketch.places[it].device.is_some());
        (own.into_iter().chain(labels)).all(|it| self.omissions.runs(it) && self.lines[it] < fatal)
    }

    /// Whether any line of a function is in doubt.
    pub fn touches(&self, function: usize) -> bool {
        self.worst_in(function) > Doubt::Nothing
    }

    fn worst_in(&self, function: usize) -> Doubt {
        let lines = &self.lines[self.omissions.sketch.block(function)];
        lines.iter().copied().max().unwrap_or(Doubt::Nothing)
    }

    /// What a line that was left out might have done.
    fn arise(&mut self, sketch: &Sketch, index: usize) {
        let (line, place) = (&sketch.lines[index], &sketch.places[index]);
        if self.doubt_results(sketch, index, false) || place.device.is_some() {
            self.raise(index..index + 1, Doubt::Values);
        }
        let is_unknown = line.may_change_arrays() && line.kind != Kind::Assignment;
        let calls = sketch.read_by(index).any(|it| !it.functions.is_empty());
        let jumps = line.returns || line.breaks || line.kind == Kind::Stop;
        if place.device.is_some()
            && line.kind != Kind::Decorator
            && (is_unknown || calls || jumps || line.synchronises)
        {
            self.raise_what_follows(sketch, index, Doubt::Order);
        }
    }

    fn spread(&mut self, sketch: &Sketch, index: usize) {
        let (line, place) = (&sketch.lines[index], &sketch.places[index]);
        let mentions = line.mentions.iter();
        let doubtful: Vec<&Mention> = mentions.filter(|it| self.is_doubtful(it, index)).collect();
        if line.is_header() && !doubtful.is_empty() {
            self.raise(index..place.statement.end, Doubt::Course);
            let mut inside = sketch.lines[place.statement.clone()].iter();
            if inside.any(|it| it.returns || it.breaks || it.synchronises && place.device.is_some())
            {
                self.raise_what_follows(sketch, index, Doubt::Course);
            }
        }
        for mention in &doubtful {
            let is_address = mention.is_in_index
                || mention.argument == Some(1)
                    && !line.launches
                    && sketch.words(index).any(|it| it == "atomic");
            self.raise(
                index..index + 1,
                if is_address {
                    Doubt::Course
                } else {
                    Doubt::Values
                },
            );
        }
        let mut callees: Vec<usize> = sketch
            .read_by(index)
            .flat_map(|it| it.functions.clone())
            .collect();
        if line.launches && callees.is_empty() {
            callees.extend(sketch.functions().filter(|&it| sketch.places[it].is_jitted));
        }
        for &callee in &callees {
            if self.lines[index] >= Doubt::Course {
                self.raise(sketch.block(callee), self.lines[index]);
            }
            let parameters = sketch.lines[callee].mentions.iter();
            let parameters: Vec<_> = parameters.filter(|it| it.role == Role::Parameter).collect();
            for argument in &doubtful {
                let position = argument.argument.filter(|_| callees.len() == 1);
                let receivers = position.and_then(|it| parameters.get(it..=it));
                for parameter in receivers.unwrap_or(&parameters) {
                    parameter
                        .variable
                        .into_iter()
                        .for_each(|it| self.doubt(it, 0));
                }
            }
            let worst = self.worst_in(callee);
            self.raise(index..index + 1, worst.min(Doubt::Values));
            if worst == Doubt::Order && place.device.is_some() {
                self.raise_what_follows(sketch, index, worst);
            }
        }
        if self.lines[index] > Doubt::Nothing && line.kind != Kind::Def {
            self.doubt_results(sketch, index, true);
        }
    }

    /// Doubts what a line may change, and tells whether there is any such thing.
    fn doubt_results(&mut self, sketch: &Sketch, index: usize, has_run: bool) -> bool {
        let (line, place) = (&sketch.lines[index], &sketch.places[index]);
        let mut has_results = false;
        for mention in &line.mentions {
            let Some(id) = mention.variable else { continue };
            let variable = &sketch.variables[id];
            let from = match variable.scope == place.scope {
                true => sketch.next_to_run(index),
                false => place.scope.unwrap_or(0),
            };
            let changes_elements = match mention.role {
                Role::Store => true,
                Role::Update => variable.may_be_array,
                Role::Read => {
                    variable.may_be_array && line.may_change_arrays() && !mention.is_in_index
                }
                _ => false,
            };
            if changes_elements {
                self.doubt_with_aliases(sketch, id, from);
            } else if has_run && mention.binds() {
                self.doubt(id, from);
            }
            has_results |= changes_elements;
        }
        has_results
    }

    /// After `b = a[1:]`, a change to either is a change to both.
    fn doubt_with_aliases(&mut self, sketch: &Sketch, variable: usize, from: usize) {
        let mut pending = vec![variable];
        while let Some(variable) = pending.pop() {
            if self.variables[variable].is_some_and(|it| it <= from) {
                continue;
            }
            self.doubt(variable, from);
            let arrays = |line: usize| {
                let mentions = sketch.lines[line].mentions.iter();
                let whole = mentions.filter(|it| it.role != Role::Measure && !it.is_in_index);
                whole
                    .filter_map(|it| it.variable)
                    .filter(|&it| sketch.variables[it].may_be_array)
            };
            for &line in &sketch.aliasing {
                if arrays(line).any(|it| it == variable) {
                    pending.extend(arrays(line));
                }
            }
        }
    }

    fn is_doubtful(&self, mention: &Mention, line: usize) -> bool {
        let sketch = &self.omissions.sketch;
        let reads = matches!(mention.role, Role::Read | Role::Update);
        // An element's update is a store that reads too.
        let updates = mention.role == Role::Store && !sketch.words(line).any(|it| it == "=");
        mention
            .variable
            .filter(|_| reads || updates)
            .is_some_and(|variable| {
                let is_own = sketch.variables[variable].scope == sketch.places[line].scope;
                self.variables[variable].is_some_and(|from| from <= line || !is_own)
            })
    }

    fn doubt(&mut self, variable: usize, from: usize) {
        if self.variables[variable].is_none_or(|it| from < it) {
            (self.variables[variable], self.has_changed) = (Some(from), true);
        }
    }

    fn raise_what_follows(&mut self, sketch: &Sketch, line: usize, doubt: Doubt) {
        let scope = sketch.places[line].scope;
        let end = scope.map_or(sketch.lines.len(), |it| sketch.places[it].end);
        let following = sketch.next_to_run(line)..end;
        self.raise(
            following.filter(|&it| sketch.places[it].scope == scope),
            doubt,
        );
        // So that the callers hear of it, even if nothing follows.
        self.raise(line..line + usize::from(!self.omissions.runs(line)), doubt);
    }

    fn raise(&mut self, lines: impl Iterator<Item = usize>, doubt: Doubt) {
        for line in lines {
            self.has_changed |= self.lines[line] < doubt;
            self.lines[line] = self.lines[line].max(doubt);
        }
    }
}
