//! Where is the program in a model's reply? In its first fenced block, after any thinking aloud.

use super::text::shortened;

const LONGEST_IN_HISTORY: usize = 16_000;

pub struct Reply {
    pub text: String,
    /// The server stopped the model at its limit of tokens.
    pub is_cut_off: bool,
    /// Who declined to answer, and why.
    pub refusal: Option<String>,
}

impl Reply {
    /// An error is worded for both the user and the model.
    pub fn program(&self) -> Result<String, String> {
        let answer = self.answer();
        first_block(answer).ok_or_else(|| {
            let fault = if let Some(refusal) = &self.refusal {
                refusal.as_str()
            } else if self.is_cut_off {
                "the reply was cut off at the token limit, before the end of a code block"
            } else if answer.is_empty() {
                "the reply was empty"
            } else {
                "the reply has no complete code block"
            };
            fault.to_owned()
        })
    }

    /// Never empty, since some servers refuse an empty message.
    pub fn for_history(&self) -> String {
        match self.answer() {
            "" => "(no answer)".to_owned(),
            answer => shortened(answer, LONGEST_IN_HISTORY),
        }
    }

    /// Reasoning models may start with drafts between `<think>` tags. The first tag is missing if
    /// the server put it in the prompt.
    fn answer(&self) -> &str {
        let answer = match self.text.split_once("</think>") {
            Some((_, after)) => after,
            None if self.text.trim_start().starts_with("<think>") => "",
            None => &self.text,
        };
        answer.trim_end()
    }
}

/// `None` also if the block is not closed: half a program may run, without its test.
fn first_block(markdown: &str) -> Option<String> {
    let mut lines = markdown.lines();
    let (indent, fence) = lines.find_map(opening_fence)?;
    let mut code = String::new();
    for line in lines {
        if line.trim_start().starts_with(fence) {
            return Some(code);
        }
        code += line.strip_prefix(indent).unwrap_or(line);
        code.push('\n');
    }
    None
}

/// The indentation and the fence, if this line opens a block.
fn opening_fence(line: &str) -> Option<(&str, &str)> {
    let (indent, rest) = line.split_at(line.len() - line.trim_start().len());
    let language = rest.trim_start_matches(['`', '~']);
    let fence = &rest[..rest.len() - language.len()];
    (fence.len() >= 3 && !language.contains('`')).then_some((indent, fence))
}
