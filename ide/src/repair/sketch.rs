//! A sketch of any Python, however broken: its logical lines, how they nest, which variable each
//! name means, and which functions run on the GPU.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use tgc_compiler::editor::{Lexeme, LexemeKind, lexemes};
use tgc_diagnostics::SourceFile;

use super::calls::Effect;
use super::line::{Kind, Line, Role, is_simple};

/// A line is known by its place in [`Self::lines`], and a function or a class by its header's.
pub(crate) struct Sketch {
    pub file: Arc<SourceFile>,
    pub lines: Vec<Line>,
    /// One for each line.
    pub places: Vec<Place>,
    pub variables: Vec<Variable>,
    /// The lines that may give an array a second name.
    pub aliasing: Vec<usize>,
}

#[derive(Clone, Default)]
pub(crate) struct Place {
    pub parent: Option<usize>,
    /// The function or class around it.
    pub scope: Option<usize>,
    /// The line after its block.
    pub end: usize,
    /// The lines of its whole statement, with all decorators and clauses.
    pub statement: Range<usize>,
    /// The outermost loop around it, in its scope.
    pub outer_loop: Option<usize>,
    /// The outermost kernel or device function that it is part of.
    pub device: Option<usize>,
    /// It is the header of a kernel, or the decorator or assignment that makes one.
    pub is_jitted: bool,
}

#[derive(Default)]
pub(crate) struct Variable {
    pub name: String,
    pub scope: Option<usize>,
    /// The lines that give it a value.
    pub binders: Vec<usize>,
    /// Those of them that define it as a function.
    pub definitions: Vec<usize>,
    pub may_be_array: bool,
    /// Those that calling it, or what it gives, may run.
    pub functions: Vec<usize>,
}

impl Sketch {
    pub fn new(file: Arc<SourceFile>) -> Self {
        let text = file.text();
        let lines = logical_lines(text).into_iter();
        let lines: Vec<Line> = lines.map(|it| Line::read(text, &it)).collect();
        let mut sketch = Self {
            places: nest(text, &lines),
            file,
            lines,
            variables: Vec::new(),
            aliasing: Vec::new(),
        };
        sketch.resolve_names();
        sketch.find_device_code();
        sketch.describe_variables();
        sketch
    }

    pub fn words(&self, line: usize) -> impl Iterator<Item = &str> {
        let words = self.lines[line].words.iter();
        words.map(|it| &self.file.text()[it.clone()])
    }

    /// The line that an offset is in, or after.
    pub fn line_at(&self, offset: u32) -> Option<usize> {
        let starts_by_then = |it: &Line| it.text.start <= offset as usize;
        self.lines.partition_point(starts_by_then).checked_sub(1)
    }

    /// A header with its block.
    pub fn block(&self, line: usize) -> Range<usize> {
        line..self.places[line].end
    }

    /// The first line that can run after this one.
    pub fn next_to_run(&self, line: usize) -> usize {
        self.places[line].outer_loop.unwrap_or(line + 1)
    }

    /// The variables that a line names, other than by binding them.
    pub fn read_by(&self, line: usize) -> impl Iterator<Item = &Variable> {
        let read = self.lines[line].mentions.iter().filter(|it| it.reads());
        read.filter_map(|it| Some(&self.variables[it.variable?]))
    }

    pub fn name_of(&self, function: usize) -> &str {
        let name = self.lines[function].mentions.first();
        name.map_or("", |it| &it.name)
    }

    pub fn functions(&self) -> impl Iterator<Item = usize> {
        (0..self.lines.len()).filter(|&it| self.lines[it].kind == Kind::Def)
    }

    /// These functions, and all that they name in turn.
    pub fn reached_from(&self, mut pending: Vec<usize>) -> Vec<bool> {
        let mut is_reached = vec![false; self.lines.len()];
        while let Some(function) = pending.pop() {
            if !std::mem::replace(&mut is_reached[function], true) {
                let named = self.block(function).flat_map(|line| self.read_by(line));
                pending.extend(named.flat_map(|it| it.definitions.iter().chain(&it.functions)));
            }
        }
        is_reached
    }

    fn resolve_names(&mut self) {
        let mut known: HashMap<(Option<usize>, String), usize> = HashMap::new();
        let mut declared = Vec::new();
        for (index, line) in self.lines.iter_mut().enumerate() {
            for mention in &mut line.mentions {
                let scope = match mention.role {
                    Role::Parameter => Some(index),
                    _ => self.places[index].scope,
                };
                let is_global = self.file.text()[line.text.clone()].starts_with("global ");
                if line.kind == Kind::Global {
                    declared.push((scope, mention.name.clone()));
                }
                let scope = scope.filter(|_| !is_global);
                let key = || (scope, mention.name.clone());
                if is_global || mention.binds() && !declared.contains(&key()) {
                    let variable = *known.entry(key()).or_insert(self.variables.len());
                    if variable == self.variables.len() {
                        self.variables.push(Variable {
                            name: mention.name.clone(),
                            scope,
                            ..Variable::default()
                        });
                    }
                    mention.variable = Some(variable);
                }
            }
        }
        let is_class: Vec<bool> = self.lines.iter().map(|it| it.kind == Kind::Class).collect();
        for (index, line) in self.lines.iter_mut().enumerate() {
            let own = match line.kind {
                Kind::Def => Some(index),
                _ => self.places[index].scope,
            };
            for mention in &mut line.mentions {
                let around = std::iter::successors(Some(own), |&it| Some(self.places[it?].scope));
                let mut visible =
                    around.filter(|&it| it == own || it.is_none_or(|it| !is_class[it]));
                let find = |scope| known.get(&(scope, mention.name.clone())).copied();
                mention.variable = mention.variable.or_else(|| visible.find_map(find));
                if let Some(variable) = mention.variable.filter(|_| mention.binds()) {
                    let variable = &mut self.variables[variable];
                    variable.binders.push(index);
                    if line.kind == Kind::Def && mention.role == Role::Bind {
                        variable.definitions.push(index);
                    }
                }
            }
        }
    }

    fn find_device_code(&mut self) {
        let (mut modules, mut makers) = (vec!["cuda", "tgc"], vec!["kernel"]);
        for (index, line) in self.lines.iter().enumerate() {
            let from_cuda = || {
                self.words(index)
                    .take_while(|&it| it != "import")
                    .any(|it| it == "cuda")
            };
            for item in line.mentions.iter().filter(|_| line.kind == Kind::Import) {
                match self.file.text()[item.text.clone()].split(' ').next() {
                    Some("cuda" | "numba.cuda") => modules.push(&item.name),
                    Some("jit") if from_cuda() => makers.push(&item.name),
                    _ => {}
                }
            }
        }
        let makes_kernel = |index: usize| {
            let words: Vec<&str> = self.words(index).collect();
            words.windows(3).any(|it| match it {
                [module, ".", "jit" | "reduce" | "kernel"] => modules.contains(module),
                ["=", maker, "("] => makers[1..].contains(maker),
                _ => false,
            }) || matches!(words[..], ["@", maker, ..] if makers.contains(&maker))
        };
        let (mut makings, mut jitted) = (Vec::new(), Vec::new());
        for (index, line) in self.lines.iter().enumerate() {
            let before = jitted.len();
            if line.kind == Kind::Decorator && makes_kernel(index) {
                let mut statement = self.places[index].statement.clone();
                jitted.extend(statement.find(|&it| self.lines[it].kind == Kind::Def));
            } else if line.kind == Kind::Assignment && makes_kernel(index) {
                jitted.extend(self.read_by(index).flat_map(|it| &it.definitions));
            }
            makings.extend((jitted.len() > before).then_some(index));
        }
        for &line in makings.iter().chain(&jitted) {
            self.places[line].is_jitted = true;
        }
        let is_reached = self.reached_from(jitted);
        for function in (0..self.lines.len()).filter(|&it| is_reached[it]) {
            for line in self.places[function].statement.clone() {
                self.places[line].device.get_or_insert(function);
            }
        }
    }

    fn describe_variables(&mut self) {
        for (index, line) in self.lines.iter().enumerate() {
            let is_device = |&it: &usize| self.places[it].device == Some(it);
            let mut functions: Vec<usize> = match line.kind {
                Kind::Def | Kind::Class => self.block(index).filter(is_device).collect(),
                _ if line.launches => Vec::new(),
                _ => (self.read_by(index).flat_map(|it| it.functions.clone()))
                    .filter(is_device)
                    .collect(),
            };
            functions.extend((line.kind == Kind::Def).then_some(index));
            let is_host = self.places[index].device.is_none();
            let names_array = line.mentions.iter().any(|it| {
                let is_array = it
                    .variable
                    .is_some_and(|it| self.variables[it].may_be_array);
                is_array
                    && it.role == Role::Read
                    && (is_host || !it.is_indexed || self.words(index).any(|it| it == ":"))
            });
            let makes_array = !matches!(line.kind, Kind::Def | Kind::Class | Kind::Import)
                && (line.effect > Effect::Counts || names_array);
            if names_array && makes_array && line.effect != Effect::Copies {
                let binds = line.mentions.iter().any(|it| it.role == Role::Bind);
                self.aliasing.extend(binds.then_some(index));
            }
            for mention in &line.mentions {
                let Some(variable) = mention.variable.map(|it| &mut self.variables[it]) else {
                    continue;
                };
                match mention.role {
                    Role::Parameter => variable.may_be_array |= is_host,
                    Role::Bind => {
                        variable.may_be_array |= makes_array;
                        variable.functions.extend(&functions);
                        variable.functions.sort_unstable();
                        variable.functions.dedup();
                    }
                    _ => variable.may_be_array |= mention.is_indexed && !line.launches,
                }
            }
        }
    }
}

/// A semicolon ends one too, unless it lies in the block of a header on the same line. A bracket
/// that is never closed holds nothing, so that it spoils only its own line.
pub(crate) fn logical_lines(text: &str) -> Vec<Vec<Lexeme>> {
    let all = lexemes(text, 0..text.len());
    let (mut open, mut nesting) = (Vec::new(), vec![0; all.len()]);
    for (index, lexeme) in all.iter().enumerate() {
        match &text[lexeme.range.clone()] {
            "(" | "[" | "{" => open.push(index),
            ")" | "]" | "}" => {
                if let Some(opener) = open.pop() {
                    (nesting[opener], nesting[index]) = (1, -1);
                }
            }
            "def" | "class" | "return" | "while" => open.clear(),
            _ => {}
        }
    }
    let (mut lines, mut line, mut depth) = (Vec::new(), Vec::new(), 0);
    for (lexeme, change) in all.into_iter().zip(nesting) {
        depth += change;
        let is_semicolon = depth == 0 && &text[lexeme.range.clone()] == ";";
        if is_semicolon && is_simple(text, &line) {
            lines.push(std::mem::take(&mut line));
        } else if lexeme.kind != LexemeKind::Newline {
            line.push(lexeme);
        } else if depth == 0 {
            lines.push(std::mem::take(&mut line));
        }
    }
    lines.push(line);
    lines.retain(|it| !it.is_empty());
    lines
}

fn nest(text: &str, lines: &[Line]) -> Vec<Place> {
    let mut places: Vec<Place> = Vec::with_capacity(lines.len());
    // The lines whose blocks may go on, each with its indentation.
    let mut open: Vec<(usize, usize)> = Vec::new();
    let mut indentation = 0;
    for (index, line) in lines.iter().enumerate() {
        if index == 0 || !lines[index - 1].is_joined_to(text, line) {
            let before = &text[..line.text.start];
            indentation = before.len() - before.rfind('\n').map_or(0, |it| it + 1);
        }
        let kept = open.partition_point(|it| it.0 < indentation);
        let sibling = open.get(kept).map(|it| it.1).filter(|&it| match line.kind {
            Kind::Clause => lines[it].is_header(),
            Kind::Decorator | Kind::Def | Kind::Class => lines[it].kind == Kind::Decorator,
            _ => false,
        });
        open.truncate(kept);
        let parent = open.last().map(|it| it.1);
        let (scope, outer_loop) = match parent {
            Some(it) if matches!(lines[it].kind, Kind::Def | Kind::Class) => (parent, None),
            Some(it) => (places[it].scope, places[it].outer_loop),
            None => (None, None),
        };
        places.push(Place {
            parent,
            scope,
            outer_loop: outer_loop.or((line.kind == Kind::Loop).then_some(index)),
            statement: sibling.map_or(index, |it| places[it].statement.start)..index,
            ..Place::default()
        });
        open.push((indentation, index));
        for &(_, holder) in &open {
            let first = places[holder].statement.start;
            (places[holder].end, places[first].statement.end) = (index + 1, index + 1);
        }
    }
    for index in 0..places.len() {
        places[index].statement = places[places[index].statement.start].statement.clone();
    }
    places
}
