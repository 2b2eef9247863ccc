//! Which breakpoints does the client want? It sends a whole list at a time, perhaps before the launch, so
//! each wish is kept with an id of its own and is placed in the session once there is one.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use tgc_diagnostics::FileId;

use super::arguments::{Answer, Arguments};
use super::inspect::frame_from_id;
use super::places::Convention;
use super::{Debuggee, Files, places};
use crate::{Breakpoint, Line, Target};

/// A request replaces all the breakpoints of one kind.
#[derive(Clone, PartialEq)]
pub enum Kind {
    InFile(PathBuf),
    /// In a source that is not on disk.
    InText(FileId),
    Function,
    Instruction,
    Data,
}

impl Kind {
    pub fn of_source(source: Arguments, convention: Convention) -> Answer<Self> {
        Ok(match source.number_or("sourceReference", 0u32)? {
            0 => Self::InFile(convention.path_from_client(source.text("path")?)),
            reference => Self::InText(FileId(reference - 1)),
        })
    }
}

#[derive(Default)]
pub struct Breakpoints {
    wishes: Vec<Wish>,
    last_id: u64,
}

struct Wish {
    id: u64,
    kind: Kind,
    details: Value,
    placed: Answer<Breakpoint>,
}

impl Breakpoints {
    pub(super) fn replace(
        &mut self,
        kind: &Kind,
        wanted: &[Arguments],
        mut debuggee: Option<&mut Debuggee>,
        files: &dyn Files,
    ) -> Vec<Value> {
        let mut old: Vec<Wish> = self
            .wishes
            .extract_if(.., |wish| wish.kind == *kind)
            .collect();
        let mut answers = Vec::new();
        for details in wanted {
            // One that is unchanged stays, since a watched element's name may mean nothing here.
            let same = old
                .iter()
                .position(|wish| wish.details == *details.0 && wish.placed.is_ok());
            let wish = same.map(|index| old.swap_remove(index)).unwrap_or_else(|| {
                self.last_id += 1;
                let placed = match &mut debuggee {
                    Some(debuggee) => debuggee.place(kind, *details, files),
                    None => Err("the program has not been launched yet".into()),
                };
                Wish {
                    id: self.last_id,
                    kind: kind.clone(),
                    details: details.0.clone(),
                    placed,
                }
            });
            answers.push(wish.describe(debuggee.as_deref()));
            self.wishes.push(wish);
        }
        if let Some(debuggee) = debuggee {
            for placed in old.into_iter().flat_map(|wish| wish.placed) {
                // A command in the console may have deleted it already.
                _ = debuggee.session.delete(placed.number);
            }
        }
        answers
    }

    pub(super) fn place_all(&mut self, debuggee: &mut Debuggee, files: &dyn Files) -> Vec<Value> {
        let place = |wish: &mut Wish| {
            wish.placed = debuggee.place(&wish.kind, Arguments(&wish.details), files);
            wish.describe(Some(debuggee))
        };
        self.wishes.iter_mut().map(place).collect()
    }

    /// The body of a `stopped` event. A breakpoint that was set in the console has no id.
    pub fn hit(&self, number: u32) -> Value {
        let is_hit = |wish: &&Wish| (wish.placed.as_ref()).is_ok_and(|it| it.number == number);
        let wish = self.wishes.iter().find(is_hit);
        let reason = match wish.map(|wish| &wish.kind) {
            Some(Kind::Function) => "function breakpoint",
            Some(Kind::Instruction) => "instruction breakpoint",
            _ => "breakpoint",
        };
        json!({"reason": reason, "hitBreakpointIds": wish.map(|wish| wish.id).as_slice()})
    }
}

impl Wish {
    fn describe(&self, debuggee: Option<&Debuggee>) -> Value {
        let mut shown = json!({"id": self.id, "verified": self.placed.is_ok()});
        match (self.placed.as_ref().map(|placed| &placed.target), debuggee) {
            (Err(why), _) => shown["message"] = json!(why),
            (Ok(Target::Line(line)), Some(debuggee)) => {
                shown["line"] = json!(debuggee.places.line(*line))
            }
            _ => {}
        }
        shown
    }
}

impl Debuggee<'_> {
    fn place(&mut self, kind: &Kind, details: Arguments, files: &dyn Files) -> Answer<Breakpoint> {
        let condition = details.filled_text("condition");
        let session = &mut self.session;
        let sources = &session.program().sources;
        let line_in = |file| -> Answer<Line> {
            let number = self.places.line_from_client(details.number("line")?);
            Ok(Line { file, number })
        };
        let placed = match kind {
            Kind::InFile(path) => {
                let found = sources
                    .iter()
                    .find(|(_, file)| files.is_same(Path::new(file.name()), path));
                let (file, _) = found.ok_or("this file is not part of the program")?;
                session.break_at_line(line_in(file)?, condition)?
            }
            Kind::InText(file) => {
                (sources.get(*file)).ok_or("this source is not part of the program")?;
                session.break_at_line(line_in(*file)?, condition)?
            }
            Kind::Function => session.break_at_function(details.text("name")?, condition)?,
            Kind::Instruction => {
                let address = u32::try_from(places::address(details, "instructionReference")?);
                let address = address.map_err(|_| "there is no instruction here")?;
                session.break_at_address(address, condition)?
            }
            Kind::Data => {
                if details
                    .filled_text("accessType")
                    .is_some_and(|access| access != "write")
                {
                    return Err("only writes can be watched".into());
                }
                let id = details.text("dataId")?;
                let parts = id
                    .split_once(' ')
                    .and_then(|(frame, element)| Some((frame.parse().ok()?, element)));
                let (frame, element) =
                    parts.ok_or_else(|| format!("`{id}` is not from `dataBreakpointInfo`"))?;
                session.watch(frame_from_id(frame), element, condition)?
            }
        };
        if let Some(message) = details.filled_text("logMessage") {
            session.make_logpoint(placed.number, message)?;
        }
        Ok(placed)
    }
}
