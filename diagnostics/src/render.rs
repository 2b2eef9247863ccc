//! Draws a diagnostic with the source lines that it points at.

use std::ops::Range;

use codespan_reporting::diagnostic as codespan;
use codespan_reporting::files::{Error, Files};
use codespan_reporting::term::{self, termcolor};

use crate::{Diagnostic, FileId, Severity, Sources, Span, Visible, visible};

/// Longer lines are generated code; quoting them would bury the message.
const LONGEST_QUOTED_LINE: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Colour {
    Plain,
    Ansi,
}

/// The text of one diagnostic for a terminal, ending in an empty line.
pub fn render(diagnostic: &Diagnostic, sources: &Sources, colour: Colour) -> String {
    let mut buffer = match colour {
        Colour::Plain => termcolor::Buffer::no_color(),
        Colour::Ansi => termcolor::Buffer::ansi(),
    };
    let report = to_codespan(diagnostic, sources);
    let config = term::Config::default();
    let mut writer = Visible::text(&mut buffer);
    match term::emit_to_write_style(&mut writer, &config, &Quoted(sources), &report) {
        Ok(()) => String::from_utf8_lossy(buffer.as_slice()).into_owned(),
        Err(_) => format!(
            "{}[{}]: {}\n\n",
            diagnostic.severity.name(),
            diagnostic.code,
            visible(&diagnostic.message)
        ),
    }
}

fn to_codespan(diagnostic: &Diagnostic, sources: &Sources) -> codespan::Diagnostic<FileId> {
    let severity = match diagnostic.severity {
        Severity::Note => codespan::Severity::Note,
        Severity::Warning => codespan::Severity::Warning,
        Severity::Error => codespan::Severity::Error,
    };
    let mut report = codespan::Diagnostic::new(severity)
        .with_code(diagnostic.code)
        .with_message(&diagnostic.message);
    let primary = diagnostic
        .span
        .map(|span| (codespan::LabelStyle::Primary, span, &diagnostic.caption));
    let secondary = diagnostic
        .labels
        .iter()
        .map(|label| (codespan::LabelStyle::Secondary, label.span, &label.message));
    for (style, span, message) in primary.into_iter().chain(secondary) {
        if is_quotable(span, sources) {
            report
                .labels
                .push(codespan::Label::new(style, span.file, span.range()).with_message(message));
        } else if let Some(file) = sources.get(span.file) {
            let at = file.location(span.start);
            let place = format!("at {}:{}:{} {message}", file.name(), at.line, at.column);
            report.notes.push(place.trim_end().to_owned());
        }
    }
    report
        .notes
        .extend(diagnostic.notes.iter().map(|note| format!("note: {note}")));
    report
        .notes
        .extend(diagnostic.help.iter().map(|help| format!("help: {help}")));
    report
}

fn is_quotable(span: Span, sources: &Sources) -> bool {
    sources.get(span.file).is_some_and(|file| {
        let lines = file.location(span.start).line..=file.location(span.end).line;
        file.text().get(span.range()).is_some()
            && lines
                .filter_map(|line| file.line(line))
                .all(|line| line.len() <= LONGEST_QUOTED_LINE)
    })
}

/// Our files, as codespan wants to see them: with lines counted from 0.
struct Quoted<'a>(&'a Sources);

impl<'a> Files<'a> for Quoted<'a> {
    type FileId = FileId;
    type Name = &'a str;
    type Source = &'a str;

    fn name(&'a self, file: FileId) -> Result<&'a str, Error> {
        Ok(self.0[file].name())
    }

    fn source(&'a self, file: FileId) -> Result<&'a str, Error> {
        Ok(self.0[file].text())
    }

    fn line_index(&'a self, file: FileId, offset: usize) -> Result<usize, Error> {
        Ok(self.0[file].location(offset as u32).line as usize - 1)
    }

    fn line_range(&'a self, file: FileId, index: usize) -> Result<Range<usize>, Error> {
        let file = &self.0[file];
        let too_large = Error::LineTooLarge {
            given: index,
            max: file.line_count() as usize - 1,
        };
        let range = file.line_range(index as u32 + 1).ok_or(too_large)?;
        Ok(range.start..(range.end + 1).min(file.text().len()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Code, SourceFile};

    fn rendered(text: &str, range: Range<usize>) -> String {
        let mut sources = Sources::default();
        let file = sources.add(SourceFile::new("a.tk", text));
        let diagnostic = Diagnostic::new(
            Code::UnknownName,
            Span::new(file, range),
            "`y` is not defined",
        )
        .caption("used here")
        .help("did you mean `x`?");
        render(&diagnostic, &sources, Colour::Plain)
    }

    #[test]
    fn quotes_the_line() {
        insta::assert_snapshot!(rendered("x = 1\nprint(y)\n", 12..13), @r"
        error[unknown-name]: `y` is not defined
          ┌─ a.tk:2:7
          │
        2 │ print(y)
          │       ^ used here
          │
          = help: did you mean `x`?
        ");
    }

    #[test]
    fn names_the_place_on_a_very_long_line() {
        insta::assert_snapshot!(rendered(&"y + ".repeat(1000), 8..9), @r"
        error[unknown-name]: `y` is not defined
         = at a.tk:1:9 used here
         = help: did you mean `x`?
        ");
    }
}
