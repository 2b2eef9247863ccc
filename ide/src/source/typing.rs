//! What does a hover say of the typing rules: which are in force, and where would Numba's differ?

use tgc_compiler::Typing;
use tgc_compiler::editor::{DefinitionKind, Target, Wider};
use tgc_diagnostics::Span;

use super::{MAIN, Source};
use crate::markdown::{as_code, code_block};

impl Source {
    /// A function's name always says. In a `.tk` file a value says only where the rules matter.
    pub(super) fn describe_typing(&self, word: Span) -> Option<String> {
        let outline = &self.outline;
        let typing = outline.typing?;
        let Target::Definition(id) = outline.occurrence_at(MAIN, word.start)?.target else {
            return None;
        };
        let is_function = matches!(outline[id].kind, DefinitionKind::Function(_));
        if outline[id].span.file != MAIN {
            return None;
        }
        if is_function || typing != Typing::Tk {
            return Some(format!("Typed {typing}."));
        }
        let mut wider = self.wider().iter();
        wider
            .find(|it| it.is_target && it.span == word)
            .map(sentence)
    }

    /// For an operator whose result would be wider under Numba's rules.
    pub(super) fn describe_operator(&self, offset: u32) -> Option<(Span, Vec<String>)> {
        let text = self.file.text();
        if !b"+-*/%<>&|^~".contains(text.as_bytes().get(offset as usize)?) {
            return None;
        }
        let symbol = Span::new(MAIN, offset as usize..offset as usize + 1);
        let around = self
            .wider()
            .iter()
            .filter(|it| !it.is_target && it.span.contains(symbol));
        let wider = around.min_by_key(|it| it.span.end - it.span.start)?;
        let header = format!("{}: {}", as_code(&text[wider.span.range()]), wider.here);
        Some((wider.span, vec![code_block("tk", &header), sentence(wider)]))
    }

    fn wider(&self) -> &[Wider] {
        self.wider
            .get_or_init(|| tgc_driver::wider_under_numba(&self.outline))
    }
}

fn sentence(wider: &Wider) -> String {
    format!(
        "Typed {}; Numba would compute this in `{}`.",
        Typing::Tk,
        wider.in_numba
    )
}
