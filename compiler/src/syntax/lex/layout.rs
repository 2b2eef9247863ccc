//! Layout: where do statements and blocks start and end?
//!
//! Blank lines go, and lines join inside brackets and after `\`. A stack of indentation levels
//! turns leading space into `Indent` and `Dedent` tokens, as in Python. Whatever the input, those
//! two are balanced and stand only between lines, and every line ends with `Newline`.

use tgc_diagnostics::Span;

use super::token::{Kind, Token};
use crate::syntax::report::{GaveUp, Report, syntax, too_deep};
use crate::syntax::{MAX_NESTING, Source};

/// The first line begins at `start`. `closers` is what `brackets::pair` found for `tokens`.
pub(super) fn lay_out(
    source: Source,
    start: u32,
    tokens: &[Token],
    closers: &[Option<u32>],
    report: &mut Report,
) -> Result<Vec<Token>, GaveUp> {
    let mut layout = Layout {
        source,
        tokens,
        closers,
        report,
        output: Vec::with_capacity(tokens.len() + tokens.len() / 8),
        levels: vec![Level::default()],
        previous_width: Width::default(),
        previous_opener: None,
        line: Vec::new(),
    };
    let mut next = 0;
    while next < tokens.len() {
        let mut margin = margin(source, tokens, next);
        margin.start = margin.start.max(start);
        next = layout.gather_line(next, Width::of(source, margin));
        layout.emit_line(margin)?;
    }
    layout.close_blocks(0, source.text.len() as u32);
    Ok(layout.output)
}

struct Layout<'a> {
    source: Source<'a>,
    tokens: &'a [Token],
    closers: &'a [Option<u32>],
    report: &'a mut Report,
    output: Vec<Token>,
    /// The open blocks, of which the first is the file.
    levels: Vec<Level>,
    previous_width: Width,
    /// The first token of the previous line, if that line ends with a colon.
    previous_opener: Option<Kind>,
    /// The tokens of the statement in hand.
    line: Vec<Token>,
}

#[derive(Default)]
struct Level {
    width: Width,
    /// A wrong width that was reported and taken for this level, so that its like pass quietly.
    mistaken: Option<Width>,
    holds_cases: bool,
}

impl Level {
    fn has(&self, width: Width) -> bool {
        self.width == width || self.mistaken == Some(width)
    }
}

impl Layout<'_> {
    /// Collects the statement that starts at token `first`, and gives the index after it.
    fn gather_line(&mut self, first: usize, width: Width) -> usize {
        self.line.clear();
        let (mut joined_until, mut has_unclosed, mut has_odd_space) = (0, false, false);
        for (index, &token) in self.tokens.iter().enumerate().skip(first) {
            match token.kind {
                Kind::Newline if index < joined_until => {}
                Kind::Newline if has_unclosed && self.seems_to_go_on(index + 1, width) => {}
                Kind::Newline => return index + 1,
                Kind::OddSpace if !has_odd_space => {
                    has_odd_space = true;
                    self.report_odd_space(token);
                }
                Kind::Continuation | Kind::OddSpace | Kind::BlockEnd => {}
                kind => {
                    match self.closers[index] {
                        Some(closer) => joined_until = joined_until.max(closer as usize),
                        None => has_unclosed |= kind.is_opener(),
                    }
                    self.line.push(token);
                }
            }
        }
        self.tokens.len()
    }

    /// After a bracket that is never closed: does the line at token `next` belong to the statement?
    fn seems_to_go_on(&self, next: usize, width: Width) -> bool {
        let Some(token) = self.tokens.get(next) else {
            return false;
        };
        let next_width = Width::of(self.source, margin(self.source, self.tokens, next));
        let after_colon = self
            .line
            .last()
            .is_some_and(|last| last.kind == Kind::Colon);
        let is_inside = next_width.is_deeper_than(width)
            || token.kind == Kind::Newline
            || token.kind.opener().is_some();
        is_inside && !after_colon && !token.kind.only_starts_statement()
    }

    fn report_odd_space(&mut self, token: Token) {
        let code = self
            .source
            .text_of(token)
            .chars()
            .next()
            .map_or(0, u32::from);
        let what = if code == 0xA0 {
            "a non-breaking space"
        } else {
            "an invisible character"
        };
        let error = syntax(
            self.source.span_of(token),
            format!("this is {what} (U+{code:04X}), not an ordinary space"),
        );
        self.report
            .add(error.help("it often comes with pasted text; retype the spaces on this line"));
    }

    fn emit_line(&mut self, margin: Span) -> Result<(), GaveUp> {
        super::words::mark_comparisons(&mut self.line);
        let (Some(&first), Some(&last)) = (self.line.first(), self.line.last()) else {
            return Ok(());
        };
        self.indent_to(margin, first)?;
        let ends_with_colon = last.kind == Kind::Colon;
        self.line[0].kind = self.soft_keyword(ends_with_colon).unwrap_or(first.kind);
        if self.line[0].kind == Kind::Case {
            self.mark_wildcards();
        }
        self.previous_opener =
            Some(self.line[0].kind).filter(|&kind| ends_with_colon || kind == Kind::Match);
        self.output.extend_from_slice(&self.line);
        self.output.push(Token::empty(Kind::Newline, last.end));
        Ok(())
    }

    /// `match` and `case` are keywords only on a line where they could not be names.
    fn soft_keyword(&self, ends_with_colon: bool) -> Option<Kind> {
        let is_header = ends_with_colon || self.line.get(1).is_some_and(|next| next.kind.is_atom());
        let holds_cases = self.levels.last().is_some_and(|level| level.holds_cases);
        match self.source.text_of(self.line[0]) {
            "match" if is_header => Some(Kind::Match),
            "case" if is_header || holds_cases => Some(Kind::Case),
            _ => None,
        }
    }

    fn mark_wildcards(&mut self) {
        for token in self
            .line
            .iter_mut()
            .take_while(|token| token.kind != Kind::Colon)
        {
            if self.source.text_of(*token) == "_" {
                token.kind = Kind::Wildcard;
            }
        }
    }

    fn indent_to(&mut self, margin: Span, first: Token) -> Result<(), GaveUp> {
        let width = Width::of(self.source, margin);
        let previous = std::mem::replace(&mut self.previous_width, width);
        let known = self.levels.iter().rposition(|level| level.has(width));
        let wants_block = self.previous_opener.is_some();
        if width.is_deeper_than(previous) && (wants_block || known.is_none()) {
            return self.open_block(width, first);
        }
        if let Some(level) = known {
            self.close_blocks(level, first.start);
            return Ok(());
        }
        let mixes_tabs = self
            .levels
            .iter()
            .any(|level| level.width.depends_on_tab_size(width));
        self.report.add(if mixes_tabs {
            syntax(
                margin,
                "this indentation mixes tabs and spaces differently from the lines above",
            )
            .help("indent the whole file with spaces only")
        } else {
            syntax(
                self.source.span_of(first),
                "this line is not lined up with any block above it",
            )
            .help("indent it exactly as far as the other lines of its block")
        });
        if mixes_tabs && wants_block {
            return self.open_block(width, first);
        }
        let level = self.likeliest_level(width, first.kind);
        self.levels[level].mistaken = Some(width);
        self.close_blocks(level, first.start);
        Ok(())
    }

    /// The nearest level; between two, the inner one, unless the line is an `else` or `elif`.
    fn likeliest_level(&self, width: Width, first: Kind) -> usize {
        let distance =
            |&level: &usize| self.levels[level].width.as_seen().abs_diff(width.as_seen());
        let nearest = match first {
            Kind::Else | Kind::Elif => (0..self.levels.len() - 1).min_by_key(distance),
            _ => (1..self.levels.len()).rev().min_by_key(distance),
        };
        nearest.unwrap_or(0)
    }

    fn open_block(&mut self, width: Width, first: Token) -> Result<(), GaveUp> {
        if self.levels.len() > MAX_NESTING {
            return Err(self
                .report
                .give_up(too_deep(self.source.span_of(first), "blocks")));
        }
        let holds_cases = self.previous_opener == Some(Kind::Match);
        self.levels.push(Level {
            width,
            mistaken: None,
            holds_cases,
        });
        self.output.push(Token::empty(Kind::Indent, first.start));
        Ok(())
    }

    /// Closes every block inside `level`.
    fn close_blocks(&mut self, level: usize, at: u32) {
        let dedents = self
            .levels
            .drain(level + 1..)
            .map(|_| Token::empty(Kind::Dedent, at));
        self.output.extend(dedents);
    }
}

/// The space at the start of the line whose first token is `tokens[first]`.
fn margin(source: Source, tokens: &[Token], first: usize) -> Span {
    let line_start = |index: usize| {
        index
            .checked_sub(1)
            .map_or(0, |newline| tokens[newline].end)
    };
    // A backslash in the first column leaves the indentation to the next line.
    let is_empty_line = |&index: &usize| {
        tokens.get(index).is_some_and(|token| {
            token.kind == Kind::Continuation && token.start == line_start(index)
        })
    };
    let first = (first..)
        .find(|index| !is_empty_line(index))
        .unwrap_or(first);
    let start = line_start(first);
    let word = tokens[first..]
        .iter()
        .find(|token| token.kind != Kind::OddSpace);
    source.span(start, word.map_or(start, |word| word.start))
}

/// An indentation, measured twice. Python accepts only what means the same for both tab sizes.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Width {
    /// With a tab stop every eight columns.
    columns: u32,
    characters: u32,
}

impl Width {
    fn of(source: Source, margin: Span) -> Self {
        source.text[margin.range()]
            .chars()
            .fold(Self::default(), |width, character| {
                let columns = match character {
                    '\x0c' => return Self::default(),
                    '\u{200b}' | '\u{feff}' => return width,
                    '\t' => (width.columns + 1).next_multiple_of(8),
                    _ => width.columns + 1,
                };
                Self {
                    columns,
                    characters: width.characters + 1,
                }
            })
    }

    fn is_deeper_than(self, other: Self) -> bool {
        self.columns > other.columns && self.characters > other.characters
    }

    fn depends_on_tab_size(self, other: Self) -> bool {
        self.columns.cmp(&other.columns) != self.characters.cmp(&other.characters)
    }

    /// The columns in an editor whose tabs are four wide, which is what the writer likely saw.
    fn as_seen(self) -> u32 {
        self.characters + (self.columns - self.characters) * 3 / 7
    }
}
