//! What did a request ask for? Its arguments are read by name, and a wrong one is named in the refusal.

use serde_json::Value;

use crate::Mistake;

/// A refusal is a sentence for the user.
pub type Answer<T = Value> = Result<T, String>;

impl From<Mistake> for String {
    fn from(mistake: Mistake) -> Self {
        mistake.0
    }
}

#[derive(Clone, Copy)]
pub struct Arguments<'a>(pub &'a Value);

impl<'a> Arguments<'a> {
    pub fn has(self, name: &str) -> bool {
        !self.0[name].is_null()
    }

    pub fn part(self, name: &str) -> Self {
        Self(&self.0[name])
    }

    pub fn text(self, name: &str) -> Answer<&'a str> {
        (self.0[name].as_str()).ok_or_else(|| format!("`{name}` must be a string"))
    }

    /// Clients send an empty string for a box that was left empty.
    pub fn filled_text(self, name: &str) -> Option<&'a str> {
        self.0[name].as_str().filter(|text| !text.trim().is_empty())
    }

    pub fn number<T: TryFrom<i64>>(self, name: &str) -> Answer<T> {
        let number = self.0[name].as_i64();
        let number = number.ok_or_else(|| format!("`{name}` must be a whole number"))?;
        T::try_from(number).map_err(|_| format!("`{name}` cannot be {number}"))
    }

    pub fn number_or<T: TryFrom<i64>>(self, name: &str, default: T) -> Answer<T> {
        if self.has(name) {
            self.number(name)
        } else {
            Ok(default)
        }
    }

    pub fn flag_or(self, name: &str, default: bool) -> Answer<bool> {
        match self.0[name] {
            Value::Null => Ok(default),
            Value::Bool(flag) => Ok(flag),
            _ => Err(format!("`{name}` must be true or false")),
        }
    }

    /// A list that is left out is empty.
    pub fn list(self, name: &str) -> Answer<Vec<Self>> {
        match &self.0[name] {
            Value::Null => Ok(Vec::new()),
            Value::Array(items) => Ok(items.iter().map(Self).collect()),
            _ => Err(format!("`{name}` must be a list")),
        }
    }
}
