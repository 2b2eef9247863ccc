//! How is `.tk` text put together? Line by line, with the indentation kept here.

/// Lists and comments wrap at this column.
const WIDTH: usize = 100;

#[derive(Default)]
pub(super) struct Source {
    pub text: String,
    depth: usize,
}

impl Source {
    /// Appends one line or several, at the current depth.
    pub fn line(&mut self, lines: impl AsRef<str>) {
        for line in lines.as_ref().split('\n') {
            if !line.is_empty() {
                self.text += &"    ".repeat(self.depth);
                self.text += line;
            }
            self.text.push('\n');
        }
    }

    /// Appends `header`, and under it what `fill` writes.
    pub fn block(&mut self, header: impl AsRef<str>, fill: impl FnOnce(&mut Self)) {
        self.line(header);
        self.depth += 1;
        let start = self.text.len();
        fill(self);
        let mut written = self.text[start..].lines();
        if written.all(|line| line.trim_start().starts_with('#')) {
            self.line("pass");
        }
        self.depth -= 1;
    }

    /// Appends `name = array([values], dtype)`.
    pub fn array(&mut self, name: &str, values: impl IntoIterator<Item = i32>, dtype: &str) {
        let values: Vec<_> = values.into_iter().map(|it| it.to_string()).collect();
        let whole = format!("{name} = array([{}], {dtype})", values.join(", "));
        if whole.len() <= WIDTH {
            return self.line(whole);
        }
        self.block(format!("{name} = array(["), |out| {
            for row in values.chunks(8) {
                out.line(row.join(", ") + ",");
            }
        });
        self.line(format!("], {dtype})"));
    }
}

/// The names in some `.tk`, and the words of its comments and strings.
pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it| !is_in_word(it)).filter(|it| !it.is_empty())
}

pub(super) fn mentions(text: &str, name: &str) -> bool {
    words(text).any(|word| word == name)
}

/// Replaces a name wherever it is a whole word, and not an attribute.
pub(super) fn rename(text: &str, name: &str, replacement: &str) -> String {
    let mut renamed = String::new();
    let mut copied = 0;
    for (start, _) in text.match_indices(name) {
        let end = start + name.len();
        let joined = text[..start].ends_with(|it| is_in_word(it) || it == '.')
            || text[end..].starts_with(is_in_word);
        if !joined {
            renamed += &text[copied..start];
            renamed += replacement;
            copied = end;
        }
    }
    renamed + &text[copied..]
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// Text as it is written between the double quotes of a string, or in a comment.
pub(super) fn escape(text: &str) -> String {
    let one = |character: char| match character {
        '"' | '\\' => format!("\\{character}"),
        '\n' => "\\n".to_owned(),
        _ if character.is_control() => format!("\\x{:02x}", u32::from(character)),
        _ => character.to_string(),
    };
    text.chars().map(one).collect()
}
