//! The table of built-ins, as an editor sees it.

use super::{Signature, Target};
use crate::builtins::{self, Action, Availability, Builtin, Device, METHODS, Member};

/// A function, type or value that the language brings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BuiltIn(pub(super) &'static Builtin);

impl BuiltIn {
    /// What `value.name(…)` calls. Its first parameter is that value, if it has any.
    pub fn method(name: &str) -> Option<Self> {
        match builtins::member(METHODS, name)? {
            Member::Builtin(method) => Some(Self(method)),
            Member::Namespace(_) => None,
        }
    }

    pub fn methods() -> impl Iterator<Item = (&'static str, Self)> {
        builtins::member_names(METHODS).filter_map(|name| Some((name, Self::method(name)?)))
    }

    /// Its usual spelling, such as `atomic.add`.
    pub fn name(self) -> &'static str {
        self.0.name()
    }

    /// In Markdown.
    pub fn meaning(self) -> &'static str {
        self.0.meaning
    }

    /// `None` for what is not called, such as `threadIdx`.
    pub fn signature(self) -> Option<Signature> {
        let parameters = self.0.parameters().map(|written| {
            let name = written.split('=').next().unwrap_or_default();
            (name.to_owned(), written.to_owned())
        });
        (self.0.signature.contains('(')).then(|| Signature::new(self.name(), parameters))
    }

    pub fn works_on_host(self) -> bool {
        self.0.availability != Availability::Kernel
    }

    pub fn works_on_device(self) -> bool {
        self.0.availability != Availability::Host
    }

    pub fn is_type(self) -> bool {
        use Action::*;
        matches!(self.0.action, Dtype(_) | PythonType(_) | Annotation)
    }

    pub fn is_decorator(self) -> bool {
        matches!(self.0.action, Action::Decorator(_))
    }

    /// Whether it has the axes `x`, `y` and `z`.
    pub fn is_position(self) -> bool {
        matches!(self.0.action, Action::Position(_))
    }

    pub fn is_barrier(self) -> bool {
        matches!(self.0.action, Action::Device(Device::Barrier(_)))
    }
}

impl Target {
    /// Follows a path such as `cuda.atomic`.
    pub fn built_in(path: &str) -> Option<Self> {
        builtins::bare(path).map(|member| match member {
            Member::Builtin(builtin) => Self::BuiltIn(BuiltIn(builtin)),
            Member::Namespace(namespace) => Self::Namespace(namespace),
        })
    }

    /// The names in a built-in namespace, or else those that need none.
    pub fn built_in_names(namespace: Option<&str>) -> Vec<&'static str> {
        match namespace {
            Some(namespace) => builtins::member_names(namespace).collect(),
            None => builtins::bare_names().collect(),
        }
    }
}

impl Signature {
    /// Each parameter is its name, and how it is written.
    pub fn new(name: &str, parameters: impl IntoIterator<Item = (String, String)>) -> Self {
        let mut text = format!("{name}(");
        let mut places = Vec::new();
        for (name, written) in parameters {
            if !places.is_empty() {
                text += ", ";
            }
            places.push((name, text.len()..text.len() + written.len()));
            text += &written;
        }
        Self {
            text: text + ")",
            parameters: places,
        }
    }
}
