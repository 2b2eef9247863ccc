//! The half of a hover that needs no run: types, uniformity and its causes, and signatures.

use itertools::Itertools;
use tgc_compiler::Outline;
use tgc_compiler::editor::{
    Cause, DefinitionKind, Form, Function, Level, Occurrence, StatementKind, Target, Uniformity,
    Value,
};
use tgc_diagnostics::Span;

use super::{MAIN, Source, cursor, meaning};
use crate::answers::Hover;
use crate::markdown::{code_block, plain};

/// How many of a function's versions are listed.
const MOST_VERSIONS: usize = 6;

impl Source {
    pub fn describe(&self, offset: u32) -> Option<Hover> {
        let outline = &self.outline;
        if outline.occurrence_at(MAIN, offset).is_none()
            && let Some((span, paragraphs)) = self.describe_operator(offset)
        {
            let markdown = paragraphs.join("\n\n");
            return Some(Hover { span, markdown });
        }
        let span = cursor::token_at(self.file.text(), offset as usize)?;
        let named = outline.occurrence_at(MAIN, offset);
        let mut paragraphs = match named {
            Some(name) => self.describe_name(name),
            None if let Some(value) = self.value_ending_in(span) => describe_value(outline, value),
            None => describe_condition(outline, span)?,
        };
        let span = named.map_or(span, |name| name.span);
        paragraphs.extend(named.and_then(|name| self.describe_typing(name.span)));
        let markdown = paragraphs.join("\n\n");
        Some(Hover { span, markdown })
    }

    /// On the `a` of `a[i]` this gives the element, and then the array's type.
    fn describe_name(&self, name: &Occurrence) -> Vec<String> {
        let outline = &self.outline;
        let target = name.target;
        let mut paragraphs = Vec::new();
        let Target::Definition(id) = target else {
            paragraphs.push(code_block("tk", &built_in_header(outline, name)));
            paragraphs.extend(meaning::documentation(outline, target));
            return paragraphs;
        };
        let definition = &outline[id];
        match (&definition.kind, outline.value(name.span)) {
            (DefinitionKind::Function(function), _) => {
                paragraphs.push(code_block("tk", &function_header(function)));
                paragraphs.extend(meaning::documentation(outline, target));
                paragraphs.extend(versions(outline, function));
            }
            (DefinitionKind::Constant(value), _) => {
                paragraphs.push(code_block("tk", &format!("{} = {value}", name.name)));
                paragraphs.push("A constant: it is known when the program is compiled.".into());
            }
            (_, Some(value)) => {
                let mut own = describe_value(outline, value);
                if let Some(element) = self.element_of(name.span) {
                    paragraphs.extend(describe_value(outline, element));
                    // A second verdict, on the array, would seem to contradict the first.
                    own.truncate(1);
                }
                paragraphs.extend(own);
                if outline[definition.scope].has_guessed_types {
                    paragraphs.push(GUESSED.into());
                }
            }
            (_, None) => {
                let header = match nearest_value(outline, name) {
                    Some(value) => format!("{}: {}", name.name, meaning::type_name(value)),
                    None => name.name.clone(),
                };
                paragraphs.push(code_block("tk", &header));
            }
        }
        paragraphs
    }

    /// The longest of `a[i]` and `a[i][j]`, given the `a`.
    fn element_of(&self, array: Span) -> Option<&Value> {
        let values = &self.outline.values;
        let later = values[values.partition_point(|it| it.span <= array)..].iter();
        let longer = later.take_while(|it| (it.span.file, it.span.start) == (MAIN, array.start));
        longer.take_while(|it| it.form == Form::Element).last()
    }

    /// The attribute that a word ends, or the element that a bracket closes.
    fn value_ending_in(&self, token: Span) -> Option<&Value> {
        let mut values = self.outline.values.iter();
        values.rfind(|it| it.span.contains(token) && it.span.end == token.end)
    }
}

const GUESSED: &str =
    "tgc sees no launch of this kernel, so the types of its parameters are guesses.";

/// What a variable held where it was last seen, for a line that does not compile.
pub(super) fn nearest_value<'a>(outline: &'a Outline, name: &Occurrence) -> Option<&'a Value> {
    let Target::Definition(id) = name.target else {
        return None;
    };
    let earlier = outline.occurrences.iter().rev();
    let mut same = earlier.filter(|it| it.target == name.target && it.span <= name.span);
    let seen = same.find_map(|it| outline.value(it.span));
    seen.or_else(|| outline.value(outline[id].span))
}

fn built_in_header(outline: &Outline, name: &Occurrence) -> String {
    match name.target {
        Target::File(file) => format!("import {}  # {}", name.name, outline.sources[file].name()),
        Target::Namespace(namespace) => format!("{namespace}  # a built-in module"),
        target => meaning::detail(outline, target).unwrap_or_else(|| name.name.clone()),
    }
}

fn function_header(function: &Function) -> String {
    let decorator = if function.is_kernel { "@kernel\n" } else { "" };
    format!("{decorator}def {}", function.signature.text)
}

fn versions(outline: &Outline, function: &Function) -> Option<String> {
    if outline[function.body].has_guessed_types {
        return Some(GUESSED.into());
    }
    let versions: Vec<&String> = function.versions.iter().sorted().dedup().collect();
    let shown = versions.iter().take(MOST_VERSIONS);
    let mut shown: Vec<String> = shown.map(|it| format!("`{it}`")).collect();
    shown.extend((versions.len() > MOST_VERSIONS).then(|| "…".to_owned()));
    let verb = if function.is_kernel {
        "Launched"
    } else {
        "Called"
    };
    (!shown.is_empty()).then(|| format!("{verb} with {}.", shown.join(", ")))
}

fn describe_value(outline: &Outline, value: &Value) -> Vec<String> {
    let source = (outline.sources.text(value.span).split_whitespace()).join(" ");
    let header = format!("{source}: {}", meaning::type_name(value));
    let mut paragraphs = vec![code_block("tk", &header)];
    let Some(uniformity) = &value.uniformity else {
        return paragraphs;
    };
    let is_array = value.is_array;
    let verdict = match (uniformity.level, is_array) {
        (Level::Grid, false) => "**Uniform**: the same in every thread.",
        (Level::Block, false) => "**Block-uniform**: the same in the threads of one block.",
        (Level::Divergent, false) if uniformity.is_warp_uniform => {
            "**Warp-uniform**: the same in the threads of one warp."
        }
        (Level::Divergent, true) if uniformity.is_warp_uniform => {
            "**Warp-uniform**: the threads of one warp have the same array."
        }
        (Level::Divergent, false) => "**Divergent**: it can differ between the threads of a block.",
        (Level::Grid, true) => "**Uniform**: every thread has the same array.",
        (Level::Block, true) => "**Block-uniform**: the threads of one block have the same array.",
        (Level::Divergent, true) => "**Divergent**: each thread can have a different array.",
    };
    paragraphs.push(
        match uniformity.formula.as_ref().filter(|it| **it != source) {
            Some(formula) => format!("{verdict} In any launch it is `{formula}`."),
            None => verdict.to_owned(),
        },
    );
    paragraphs.extend(causes(outline, uniformity));
    paragraphs
}

/// For the keyword of an `if`, a loop or a `match`.
fn describe_condition(outline: &Outline, keyword: Span) -> Option<Vec<String>> {
    let mut statements = outline.statements.iter();
    let statement = statements.find(|it| (it.span.file, it.span.start) == (MAIN, keyword.start))?;
    let uniformity = statement.condition.as_ref()?;
    let is_loop = matches!(statement.kind, StatementKind::While | StatementKind::For);
    let verdict = match (uniformity.level, is_loop) {
        (Level::Grid, false) => "**Uniform branch**: the threads that come here all go one way.",
        (Level::Block, false) => "**Block-uniform branch**: the threads of one block go one way.",
        (Level::Divergent, false) if uniformity.is_warp_uniform => {
            "**Warp-uniform branch**: the threads of one warp go one way."
        }
        (Level::Divergent, true) if uniformity.is_warp_uniform => {
            "**Warp-uniform loop**: its test gives the threads of one warp the same answer."
        }
        (Level::Divergent, false) => "**Divergent branch**: the threads of a block can part here.",
        (Level::Grid, true) => "**Uniform loop**: its test gives every thread the same answer.",
        (Level::Block, true) => {
            "**Block-uniform loop**: its test gives the threads of one block the same answer."
        }
        (Level::Divergent, true) => {
            "**Divergent loop**: the threads of a block can leave in different rounds."
        }
    };
    let mut paragraphs = vec![verdict.to_owned()];
    paragraphs.extend(causes(outline, uniformity));
    Some(paragraphs)
}

/// A list that leads back to where the difference comes from.
fn causes(outline: &Outline, uniformity: &Uniformity) -> Option<String> {
    let item = |cause: &Cause| {
        let place = cause.span.map(|span| {
            let line = outline.sources.start(span).line;
            match span.file {
                MAIN => format!(" (line {line})"),
                file => format!(" ({}, line {line})", plain(outline.sources[file].name())),
            }
        });
        format!("- because {}{}", cause.text, place.unwrap_or_default())
    };
    (!uniformity.causes.is_empty()).then(|| uniformity.causes.iter().map(item).join("\n"))
}
