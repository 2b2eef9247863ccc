//! Writes the JSON of `docs/stages.md`, for people to read too: fields keep their order, and
//! whatever is short stays on one line.

use tgc_diagnostics::Location;

/// The `version` of every format.
pub(crate) const VERSION: u32 = 1;
/// A longer list or object has a line for each item.
const LONGEST_LINE: usize = 160;
/// Without a limit, the size of a deep tree would go with the square of its depth.
const DEEPEST_INDENT: usize = 40;

pub(crate) type Fields = Vec<(&'static str, Json)>;

pub(crate) struct Json {
    /// Its length on one line.
    width: usize,
    shape: Shape,
}

enum Shape {
    Atom(String),
    /// The items between two brackets, each after its key if it has one.
    Group([char; 2], Vec<(String, Json)>),
}

/// A whole file, which starts with its format and version.
pub(crate) fn document(format: &str, fields: Fields) -> String {
    let head = [("format", format.into()), ("version", VERSION.into())];
    let mut text = String::new();
    Json::object(head.into_iter().chain(fields)).write(0, &mut text);
    text + "\n"
}

pub(crate) fn place(location: Location) -> Fields {
    vec![
        ("line", location.line.into()),
        ("column", location.column.into()),
    ]
}

impl Json {
    pub fn list(items: impl IntoIterator<Item = impl Into<Self>>) -> Self {
        let items = items.into_iter().map(|item| (String::new(), item.into()));
        Self::group(['[', ']'], items.collect())
    }

    pub fn object<'a>(fields: impl IntoIterator<Item = (&'a str, Self)>) -> Self {
        let keyed = |(key, value)| (format!("{}: ", quoted(key)), value);
        Self::group(['{', '}'], fields.into_iter().map(keyed).collect())
    }

    /// A number as Rust prints it. JSON has no `nan` or `inf`, so those become strings.
    pub fn number(digits: String) -> Self {
        if digits.ends_with(|last: char| last.is_ascii_digit()) {
            Self::atom(digits)
        } else {
            digits.into()
        }
    }

    fn atom(text: String) -> Self {
        Self {
            width: text.len(),
            shape: Shape::Atom(text),
        }
    }

    fn group(brackets: [char; 2], items: Vec<(String, Self)>) -> Self {
        let widths = items.iter().map(|(key, item)| key.len() + item.width + 2);
        Self {
            width: widths.sum(),
            shape: Shape::Group(brackets, items),
        }
    }

    fn write(&self, depth: usize, text: &mut String) {
        let ([open, close], items) = match &self.shape {
            Shape::Atom(atom) => return text.push_str(atom),
            Shape::Group(brackets, items) => (*brackets, items),
        };
        let is_broken = self.width > LONGEST_LINE;
        let new_line = |text: &mut String, depth: usize| {
            if is_broken {
                text.push('\n');
                text.extend(std::iter::repeat_n("  ", depth.min(DEEPEST_INDENT)));
            }
        };
        text.push(open);
        for (index, (key, item)) in items.iter().enumerate() {
            if index > 0 {
                text.push_str(if is_broken { "," } else { ", " });
            }
            new_line(text, depth + 1);
            text.push_str(key);
            item.write(depth + 1, text);
        }
        new_line(text, depth);
        text.push(close);
    }
}

fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

impl From<&str> for Json {
    fn from(text: &str) -> Self {
        Self::atom(quoted(text))
    }
}

impl From<String> for Json {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

impl From<u32> for Json {
    fn from(number: u32) -> Self {
        Self::atom(number.to_string())
    }
}

impl From<bool> for Json {
    fn from(truth: bool) -> Self {
        Self::atom(truth.to_string())
    }
}

impl<T: Into<Self>> From<Option<T>> for Json {
    fn from(value: Option<T>) -> Self {
        value.map_or_else(|| Self::atom("null".to_owned()), Into::into)
    }
}
