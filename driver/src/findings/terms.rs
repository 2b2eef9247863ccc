//! What is a test worth, and which findings does it allow? Comments on the line of its `def` say:
//!
//! ```text
//! def test_total():  # tgc: points(3)  # tgc: allow(data-race)
//! ```

use tgc_diagnostics::{Code, Diagnostic, SourceFile, Span, nearest};

use super::comments::{Piece, requests};
use crate::Refusal;

const MOST_POINTS: f64 = 1e6;

/// The terms on which one test is marked.
#[derive(Clone, Debug)]
pub struct Terms {
    pub name: String,
    pub points: f64,
    pub(crate) allowed: Vec<Code>,
}

/// The terms of each test of a file, and a warning for each mistake in their comments.
pub(crate) fn read_terms(
    file: &SourceFile,
    tests: &tgc_compiler::Tests,
) -> (Vec<Terms>, Vec<Diagnostic>) {
    let usual = |name: &String| Terms {
        name: name.clone(),
        points: 1.0,
        allowed: Vec::new(),
    };
    let mut all: Vec<Terms> = tests.names.iter().map(usual).collect();
    let mut mistakes = Vec::new();
    let line = |offset| file.location(offset).line;
    for request in requests(Default::default(), file) {
        let is_here = |definition: &Span| line(definition.start) == line(request.start);
        let terms = tests
            .definitions
            .iter()
            .position(is_here)
            .map(|it| &mut all[it]);
        let mut refuse = |message: &str, help: &str| {
            mistakes.push(*request.warning(Code::Syntax, Refusal::new(message).help(help)));
        };
        let word = request.first_word();
        let is_points = word == "points" || nearest(word, ["points"]).is_some();
        match terms {
            None if word == "points" => refuse(
                "these points are for no test",
                "put the comment on the line of the test's `def`",
            ),
            None => {}
            Some(_) if request.text.matches('(').count() > 1 => refuse(
                "this comment asks for more than one thing",
                "write `# tgc: points(3)  # tgc: allow(data-race)`",
            ),
            Some(terms) if is_points => match points(request) {
                Some(points) => terms.points = points,
                None => refuse(
                    "this comment gives no points",
                    "write a number from 0 to 1000000, as in `tgc: points(2.5)`",
                ),
            },
            Some(terms) => {
                for code in request.codes() {
                    match code {
                        Ok(code) => terms.allowed.push(code),
                        Err(mistake) => mistakes.push(*mistake),
                    }
                }
            }
        }
    }
    (all, mistakes)
}

fn points(request: Piece<'_>) -> Option<f64> {
    let number = request.after("points")?.after("(")?.before(')')?;
    (number.text.parse().ok()).filter(|points| (0.0..=MOST_POINTS).contains(points))
}
