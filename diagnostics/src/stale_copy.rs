//! The words of `stale-copy`, which the compiler, the simulator and the Python package all report.

use crate::{Code, Diagnostic, Sources, Span};

/// A kernel has changed a copy that nothing uses afterwards, and the host has read the original.
pub struct StaleCopy<'a> {
    pub kernel: &'a str,
    /// The expression that made the copy.
    pub made: Span,
    pub launch: Span,
    /// Where the host reads the original.
    pub read: Span,
}

impl StaleCopy<'_> {
    pub fn diagnostic(&self, sources: &Sources) -> Diagnostic {
        let (kernel, made) = (self.kernel, sources.text(self.made));
        let made = made.lines().next().unwrap_or_default();
        let is_on_device = made.contains("to_device(");
        let fetch = "fetch the results after the launch, with `.copy_to_host()`";
        let stale = "this reads the original, which the kernel did not change";
        if self.launch.contains(self.made) {
            let message =
                format!("`{kernel}` wrote to `{made}`, a temporary copy that is then lost");
            let rest = if is_on_device {
                fetch
            } else {
                "read that afterwards"
            };
            return Diagnostic::new(Code::StaleCopy, self.made, message)
                .caption("this makes a new array")
                .label(self.read, stale)
                .help(format!(
                    "pass the array itself, or give the copy a name and {rest}"
                ));
        }
        let message =
            format!("`{kernel}` changed the copy that `{made}` made, and nothing read it back");
        Diagnostic::new(Code::StaleCopy, self.launch, message)
            .caption("the results are in the copy")
            .label(self.made, "the copy is made here")
            .label(self.read, stale)
            .help(match is_on_device {
                true => fetch,
                false => "read the copy, or give the kernel the array itself",
            })
    }

    /// For a call of `copy_to_host` that is a whole statement.
    pub fn thrown_away(call: Span, sources: &Sources) -> Diagnostic {
        let text = sources.text(call).rsplit_once(".copy_to_host");
        let array = text.map_or("d", |(array, _)| array);
        let message = "the result of `copy_to_host()` is thrown away";
        Diagnostic::new(Code::StaleCopy, call, message)
            .caption("this makes a new array, and changes no other")
            .help(format!(
                "keep it, as in `result = {array}.copy_to_host()`, or name an array to fill: `{array}.copy_to_host(result)`"
            ))
    }
}
