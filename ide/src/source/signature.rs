//! Signature help: which call is the cursor in, and at which of its parameters?

use tgc_compiler::editor::{self, BuiltIn, Role, Target};

use super::cursor::Cursor;
use super::{Source, meaning};
use crate::answers::Signature;

/// A bracket that is still open at the cursor. Its places are those of lexemes.
struct Open {
    bracket: usize,
    /// What stands before it, or before the square brackets of a launch.
    callee: usize,
    commas: usize,
    /// Where the latest argument starts.
    argument: usize,
}

impl Source {
    pub fn signature(&self, offset: u32) -> Option<Signature> {
        let cursor = Cursor::new(self, offset)?;
        let mut open = open_brackets(&cursor).into_iter().rev();
        open.find_map(|it| help(&cursor, &it))
    }
}

/// The outermost comes first.
fn open_brackets(cursor: &Cursor<'_>) -> Vec<Open> {
    let mut open: Vec<Open> = Vec::new();
    let mut closed: Option<Open> = None;
    for index in 0..cursor.before.len() {
        let previous = index.wrapping_sub(1);
        match cursor.spelling(index) {
            bracket @ ("(" | "[") => {
                let is_launch = bracket == "(" && cursor.spelling(previous) == "]";
                let launch = closed.take().filter(|_| is_launch);
                open.push(Open {
                    bracket: index,
                    callee: launch.map_or(previous, |it| it.callee),
                    commas: 0,
                    argument: index + 1,
                });
            }
            ")" | "]" => closed = open.pop(),
            "," => {
                if let Some(innermost) = open.last_mut() {
                    innermost.commas += 1;
                    innermost.argument = index + 1;
                }
            }
            _ => {}
        }
    }
    open
}

fn help(cursor: &Cursor<'_>, open: &Open) -> Option<Signature> {
    let outline = cursor.outline;
    let callee = cursor
        .name(open.callee)
        .filter(|it| it.role != Role::Binding)?;
    let function = meaning::function(outline, callee.target);
    if cursor.spelling(open.bracket) == "[" {
        return function
            .filter(|it| it.is_kernel)
            .map(|_| launch(&callee.name, open.commas));
    }
    let signature = match callee.target {
        Target::BuiltIn(it) if callee.role == Role::Member && !follows_module(cursor, open) => {
            as_method(&callee.name, it)?
        }
        Target::BuiltIn(it) => it.signature()?,
        _ => function?.signature.clone(),
    };
    let is_keyword = cursor.spelling(open.argument + 1) == "=";
    let mut names = signature.parameters.iter().enumerate();
    let active = names.position(|(index, (name, _))| match is_keyword {
        true => name == cursor.spelling(open.argument),
        false => index == open.commas || name.starts_with('*'),
    });
    Some(Signature {
        active,
        parameters: signature.parameters.into_iter().map(|it| it.1).collect(),
        label: signature.text,
        documentation: meaning::documentation(outline, callee.target),
    })
}

/// Tells `np.sum(a)` from `a.sum()`.
fn follows_module(cursor: &Cursor<'_>, open: &Open) -> bool {
    let owner = cursor.name(open.callee.wrapping_sub(2));
    owner.is_some_and(|it| matches!(it.target, Target::Namespace(_) | Target::File(_)))
}

/// Without the parameter that stands before the dot.
fn as_method(name: &str, method: BuiltIn) -> Option<editor::Signature> {
    let editor::Signature {
        text, parameters, ..
    } = method.signature()?;
    let rest = parameters.into_iter().skip(1);
    let written = rest.map(|(name, place)| (name, text[place].to_owned()));
    Some(editor::Signature::new(name, written))
}

fn launch(kernel: &str, commas: usize) -> Signature {
    let mut label = format!("{kernel}[");
    let parameters = [("blocks", ", "), ("threads", "]")].map(|(name, after)| {
        let start = label.len();
        label.extend([name, after]);
        start..start + name.len()
    });
    let meaning = "The number of blocks, and of threads in each. A tuple gives up to three axes.";
    Signature {
        label,
        active: (commas < parameters.len()).then_some(commas),
        parameters: parameters.into(),
        documentation: Some(meaning.to_owned()),
    }
}
