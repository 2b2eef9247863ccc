//! The text that is left. What is taken out becomes spaces, so that every other byte keeps its offset.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use tgc_diagnostics::SourceFile;

use super::line::Kind;
use super::omissions::{Omissions, State, imported_modules};
use super::sketch::{Sketch, Variable};

const OPENED: &str = "if 1:";

struct Page(Vec<u8>);

impl Page {
    /// Since `try:` is a byte too short, its line takes one from the next.
    fn open_try(&mut self, room: Range<usize>) {
        let (start, end) = (room.start, room.start + OPENED.len());
        let loses_its_end = self.0[end - 1] == b'\n';
        self.replace(room, "");
        self.0[start..end].copy_from_slice(OPENED.as_bytes());
        if loses_its_end {
            self.0[end] = b'\n';
        }
    }

    /// Blanks a range of whole characters, and starts it with `text` if that fits.
    fn replace(&mut self, range: Range<usize>, text: &str) {
        let bytes = &mut self.0[range];
        bytes
            .iter_mut()
            .filter(|it| **it != b'\n')
            .for_each(|it| *it = b' ');
        if let Some(start) = bytes.get_mut(..text.len()) {
            start.copy_from_slice(text.as_bytes());
        }
    }
}

impl Omissions {
    pub fn file(&self) -> Arc<SourceFile> {
        let sketch = &self.sketch;
        let mut page = Page(sketch.file.text().into());
        for (index, line) in sketch.lines.iter().enumerate() {
            match self.states[index] {
                State::Kept => {}
                State::Trimmed => self.write_trimmed(index, &mut page),
                State::Opened => page.replace(line.text.clone(), OPENED),
                State::LeftOut => {
                    let stand_in = self.stand_in(index);
                    page.replace(line.text.clone(), stand_in);
                    let semicolon = line.semicolon(sketch.file.text());
                    if let Some(at) = semicolon.filter(|_| stand_in.is_empty()) {
                        page.replace(at..at + 1, "");
                    }
                }
            }
        }
        for index in (0..sketch.lines.len()).filter(|&it| self.states[it] == State::Opened) {
            if let Some(room) = room_after_try(sketch, index) {
                page.open_try(room);
            }
        }
        let mut text = String::from_utf8_lossy(&page.0).into_owned();
        let guessed: BTreeSet<usize> = self.guesses.iter().flatten().copied().collect();
        // A factory's variable may share its name with one that is still there.
        let is_set = |&line: &usize| self.states[line] == State::Kept;
        let variables = (self.top_variables()).filter(|it| it.binders.iter().any(is_set));
        let mut taken: BTreeSet<&str> = variables.map(|it| it.name.as_str()).collect();
        for name in guessed.iter().map(|&it| &sketch.variables[it].name) {
            if taken.insert(name) {
                text += &format!("\n{name} = {}\n", guess(name));
            }
        }
        for line in (0..sketch.lines.len()).filter(|&it| self.states[it] != State::Kept) {
            if self.is_python && sketch.lines[line].kind == Kind::Import {
                text.extend(lasting_imports(sketch, line, &mut taken));
            }
        }
        Arc::new(SourceFile::new(sketch.file.name(), &text))
    }

    /// Those that this text has outside any function.
    pub fn top_variables(&self) -> impl Iterator<Item = &Variable> {
        let all = self.sketch.variables.iter();
        all.filter(|it| it.scope.is_none_or(|it| self.states[it] == State::Opened))
    }

    /// No block may be empty, and the host code must not run on past a `raise`.
    fn stand_in(&self, index: usize) -> &'static str {
        let (line, place) = (&self.sketch.lines[index], &self.sketch.places[index]);
        let is_reached = place.parent.is_none_or(|it| {
            let holder = &self.sketch.lines[it];
            self.runs(it) && (holder.is_header() || holder.kind == Kind::Def)
        });
        let is_first = place
            .parent
            .is_some_and(|it| it + 1 == index && (is_reached || self.states[it] == State::Opened));
        let is_host = place.device.is_none();
        match line.kind {
            Kind::Stop if is_reached && is_host && line.text.len() >= "assert 0".len() => {
                "assert 0"
            }
            Kind::Plain if is_reached && is_host && line.returns => "return",
            _ if is_first || self.is_joined_to_rest(index) => "0",
            _ => "",
        }
    }

    /// Whether something that runs follows it after a semicolon.
    fn is_joined_to_rest(&self, index: usize) -> bool {
        let (lines, text) = (&self.sketch.lines, self.sketch.file.text());
        let later = index + 1..lines.len();
        let mut joined = later.take_while(|&it| lines[it - 1].is_joined_to(text, &lines[it]));
        joined.any(|it| self.runs(it))
    }

    fn write_trimmed(&self, index: usize, page: &mut Page) {
        let line = &self.sketch.lines[index];
        let words: Vec<&str> = self.sketch.words(index).collect();
        let bracket = words.iter().position(|&it| it == "(");
        let bracket = bracket.map(|it| line.words[it].start);
        match (line.kind, bracket) {
            (Kind::Def, _) => line
                .annotations
                .iter()
                .for_each(|it| page.replace(it.clone(), "")),
            (Kind::Decorator, Some(bracket)) => {
                let is_device = words.windows(3).any(|it| it == ["device", "=", "True"]);
                let options = if is_device { "(device=True)" } else { "" };
                page.replace(bracket..line.text.end, options);
            }
            (Kind::Stop, Some(bracket)) => page.replace(line.text.start..bracket + 1, "("),
            (Kind::Import, _) => {
                let (mut has_item, mut end) = (false, None);
                for item in &line.mentions {
                    let is_lost = self.is_lost(item, index + 1);
                    if let Some(end) = end.filter(|_| is_lost || !has_item) {
                        page.replace(end..item.text.start, "");
                    }
                    if is_lost {
                        page.replace(item.text.clone(), "");
                    }
                    (has_item, end) = (has_item || !is_lost, Some(item.text.end));
                }
                if !has_item {
                    page.replace(line.text.clone(), "0");
                }
            }
            _ => {}
        }
    }
}

/// What the end of the text repeats of an import that went, as one inside `try` does. Without it
/// the file would lose Numba's typing rules, and its own names for the modules.
fn lasting_imports<'a>(
    sketch: &'a Sketch,
    line: usize,
    taken: &mut BTreeSet<&'a str>,
) -> Vec<String> {
    let is_numbas = imported_modules(sketch, line).any(|it| matches!(it, "numba" | "tgc"));
    let mut imports = Vec::from_iter(is_numbas.then(|| "\nimport numba\n".to_owned()));
    for item in &sketch.lines[line].mentions {
        let written = sketch.file.text()[item.text.clone()].split_once(" as ");
        let start = match written.map(|it| it.0) {
            Some("cuda" | "numba.cuda") if is_numbas => "from numba import cuda",
            Some("numba") => "import numba",
            Some("numpy") => "import numpy",
            _ => continue,
        };
        if taken.insert(&item.name) {
            imports.push(format!("\n{start} as {}\n", item.name));
        }
    }
    imports
}

/// For a `try`, its header and the bytes after it that hold nothing which may stay, if there are any.
pub(super) fn room_after_try(sketch: &Sketch, index: usize) -> Option<Range<usize>> {
    sketch.words(index).eq(["try", ":"]).then_some(())?;
    let is_device = |it: usize| sketch.places[it].device.is_some();
    let may_stay =
        |&it: &usize| sketch.lines[it].kind == Kind::Assignment || sketch.block(it).any(is_device);
    let needed = sketch.block(index).skip(1).find(may_stay)?;
    let before = &sketch.file.text()[..sketch.lines[needed].text.start];
    let room = sketch.lines[index].text.start..before.rfind('\n')?;
    (room.len() >= OPENED.len()).then_some(room)
}

/// The value for a variable that the host code could not work out. Most are sizes.
pub(crate) fn guess(name: &str) -> &'static str {
    match name.to_ascii_lowercase().contains("type") {
        true => "float32",
        false => "8",
    }
}
