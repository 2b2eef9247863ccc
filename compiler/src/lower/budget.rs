//! The budget: how much lowering may one compilation do?
//!
//! Tuples, versions and walks each have a limit, but those multiply. So the work of them all is
//! counted too, in values made or copied, against a budget that grows with the source.

use std::cell::Cell;

use tgc_diagnostics::{Code, Diagnostic, Sources, Span};

use super::Lowerer;

const FOR_ANY_PROGRAM: usize = 2_000_000;
const FOR_EACH_BYTE: usize = 16;

#[derive(Default)]
pub(crate) struct Budget {
    left: Cell<usize>,
    ran_out_at: Cell<Option<Span>>,
}

impl Budget {
    /// Fills it, for a pass over these files.
    pub(crate) fn refill(&self, sources: &Sources) {
        let bytes: usize = sources.iter().map(|(_, file)| file.text().len()).sum();
        self.left.set(FOR_ANY_PROGRAM + FOR_EACH_BYTE * bytes);
        self.ran_out_at.set(None);
    }

    pub(super) fn spend(&self, values: usize) {
        self.left.set(self.left.get().saturating_sub(values));
    }

    /// The error, if it has run out.
    pub(super) fn error(&self) -> Option<Diagnostic> {
        let error = Diagnostic::new(Code::Limit, self.ran_out_at.get()?, "this program takes too much work to compile")
            .caption("the compiler gave up here")
            .note("a function is compiled again for each set of argument types, and each value in a tuple counts");
        Some(error.help("keep a growing collection in an array, and split a very long function"))
    }
}

impl Lowerer<'_> {
    /// Whether to lower the code at `span`. Once the budget has run out, no code is reached.
    pub(super) fn goes_on(&mut self, span: Span) -> bool {
        let budget = &self.context.declarations.budget;
        if budget.left.get() == 0 && self.code.is_reachable() {
            budget
                .ran_out_at
                .set(budget.ran_out_at.get().or(Some(span)));
            self.code.current = None;
        }
        self.code.is_reachable()
    }

    pub(super) fn spend(&self, values: usize) {
        self.context.declarations.budget.spend(values);
    }
}
