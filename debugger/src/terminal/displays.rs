//! The expressions that are shown at every stop.

use super::{Answer, numbers, values};
use crate::expression::Expression;
use crate::{Frame, Mistake, Session};

#[derive(Default)]
pub(super) struct Displays {
    /// Each with its number, and as `print` takes it.
    expressions: Vec<(u32, String)>,
    made: u32,
}

impl Displays {
    /// With no argument, shows those that there are.
    pub fn add(&mut self, session: &Session, frame: Frame, argument: &str) -> Answer {
        match argument {
            "" if self.expressions.is_empty() => Ok("Nothing is displayed.\n".to_owned()),
            "" => Ok(self.show(session, frame)),
            _ => {
                Expression::parse(argument.trim_start_matches("/x"))?;
                self.made += 1;
                self.expressions.push((self.made, argument.to_owned()));
                Ok(row(session, frame, self.made, argument))
            }
        }
    }

    pub fn remove(&mut self, argument: &str) -> Answer {
        if argument.is_empty() {
            self.expressions.clear();
        }
        for number in numbers(argument, "a display's number")? {
            let index = self.expressions.iter().position(|it| it.0 == number);
            let index = index.ok_or_else(|| Mistake(format!("there is no display {number}")))?;
            self.expressions.remove(index);
        }
        Ok(String::new())
    }

    pub fn show(&self, session: &Session, frame: Frame) -> String {
        (self.expressions.iter())
            .map(|(number, expression)| row(session, frame, *number, expression))
            .collect()
    }
}

fn row(session: &Session, frame: Frame, number: u32, expression: &str) -> String {
    match values::print(session, frame, expression) {
        Ok(text) => format!("{number}: {text}"),
        Err(mistake) => format!("{number}: {expression} = <{mistake}>\n"),
    }
}
