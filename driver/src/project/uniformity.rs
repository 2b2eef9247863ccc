//! The project `uniformity`. An answer must be sound, and scores by its precision.
//!
//! A claim that goes no further than tgc's analysis is sound, since that is. One that goes further
//! may be better than ours, so it stands unless a run shows two threads that disagree.

use std::cell::OnceCell;
use std::sync::Arc;

use serde_json::Value;
use tgc_diagnostics::SourceFile;

use super::behaviour::Behaviour;
use super::kernel::{Kernel, Listing, items, name_of};
use super::trace::{Group, Trace, defined_in, tested_in};
use super::{Mark, Task, Verdict, exact, explain};
use crate::{Failure, Input};

/// From the strongest claim to none, each with the threads that it says agree.
const CLASSES: [(&str, Option<Group>); 4] = [
    ("uniform", Some(Group::Grid)),
    ("block-uniform", Some(Group::Block)),
    ("warp-uniform", Some(Group::Warp)),
    ("divergent", None),
];
const DIVERGENT: usize = CLASSES.len() - 1;

/// A value or a branch, for the student to classify.
struct Question<'a> {
    /// Where an answer has its class: the table, and the key in that.
    table: &'static str,
    key: &'a str,
    block: usize,
    value: &'a str,
    /// False for what takes no analysis, such as a constant.
    is_scored: bool,
}

pub(super) fn task(source: &Arc<SourceFile>) -> Result<Task, Failure> {
    let given = Kernel::lower(source)?.in_ssa()?;
    // A kernel that cannot run could refute nothing.
    Behaviour::of(&Input::Ir(given.file()))?;
    let ours = given.uniformity()?;
    Ok(Task {
        input: given.file().text().to_owned(),
        readable: given.text.clone(),
        expected: None,
        judge: Box::new(move |output| judge(&given, &ours, &exact::parse(output)?)),
    })
}

fn judge(kernel: &Listing, ours: &Value, answer: &Value) -> Verdict {
    for table in ["values", "branches"] {
        if !answer["functions"][0][table].is_object() {
            return Err(format!("the output has no object `functions[0].{table}`"));
        }
    }
    let trace = OnceCell::new();
    let (mut possible, mut missed) = (0, Vec::new());
    for question in questions(kernel) {
        // No thread reaches what has no class of these four.
        let Ok(known) = question.class(ours) else {
            continue;
        };
        let claimed = question.class(answer)?;
        let (subject, (class, group)) = (question.subject(), CLASSES[claimed]);
        if let Some(group) = group.filter(|_| claimed < known) {
            let trace = trace.get_or_init(|| Trace::of(kernel).map_err(explain));
            let trace = trace.as_ref().map_err(String::clone)?;
            if let Some(witness) = trace.disagreement(question.block, question.value, group) {
                return Err(format!("{subject} is not {class}\n{witness}"));
            }
        }
        if question.is_scored && known < DIVERGENT {
            possible += 1;
            if claimed > known {
                missed.push(format!(
                    "{subject} is called {class}, and is {}",
                    CLASSES[known].0
                ));
            }
        }
    }
    let earned = possible - missed.len() as u64;
    Ok(Mark::out_of(earned, possible, || missed.swap_remove(0)))
}

fn questions(kernel: &Listing) -> Vec<Question<'_>> {
    let mut questions = Vec::new();
    for (index, block) in kernel.blocks().iter().enumerate() {
        let is_plain = |value: &str| {
            let mut instructions = items(&block["instructions"]).iter();
            instructions.any(|it| {
                name_of(&it["results"][0]) == value
                    && (it["op"] == "constant" || it["op"] == "position")
            })
        };
        questions.extend(defined_in(block).map(|value| Question {
            table: "values",
            key: value,
            block: index,
            value,
            is_scored: !is_plain(value),
        }));
        questions.extend(tested_in(block).map(|value| Question {
            table: "branches",
            key: name_of(block),
            block: index,
            value,
            is_scored: true,
        }));
    }
    questions
}

impl Question<'_> {
    /// Its place in [`CLASSES`]. What an answer leaves out is divergent.
    fn class(&self, answer: &Value) -> Result<usize, String> {
        match &answer["functions"][0][self.table][self.key] {
            Value::Null => Ok(DIVERGENT),
            class => (CLASSES
                .iter()
                .position(|(name, _)| class.as_str() == Some(name)))
            .ok_or_else(|| {
                let names = CLASSES.map(|(name, _)| name).join(", ");
                format!("the class of {} is none of these: {names}", self.subject())
            }),
        }
    }

    fn subject(&self) -> String {
        match self.table {
            "values" => format!("`%{}`", self.key),
            _ => format!("the branch of `{}`", self.key),
        }
    }
}
