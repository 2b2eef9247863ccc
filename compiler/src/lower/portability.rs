//! What runs here, but would not compile for a GPU under Numba? Each such place gets a note.

use tgc_assembler::{Dtype, Opcode};
use tgc_diagnostics::{Code, Diagnostic, Span};

use super::{Lowerer, Side};

impl Lowerer<'_> {
    /// `name` is the atomic's in the source.
    pub(super) fn note_unportable_atomic(
        &mut self,
        row: &tgc_assembler::Specification,
        name: &str,
        dtype: Dtype,
        span: Span,
    ) {
        use Opcode::{AtomicAdd, AtomicMaximum, AtomicMinimum, AtomicSubtract};
        // The intrinsics that take floats are `nanmin` and `nanmax`, which Numba has too.
        let takes_floats = row.intrinsic.is_some()
            || matches!(
                row.opcode,
                AtomicAdd | AtomicSubtract | AtomicMinimum | AtomicMaximum
            );
        let is_portable = match dtype {
            Dtype::Int32 | Dtype::Uint32 | Dtype::Int64 | Dtype::Uint64 => true,
            Dtype::Float32 | Dtype::Float64 => takes_floats,
            _ => false,
        };
        if !is_portable {
            let kinds = if takes_floats {
                "integers or floats"
            } else {
                "integers"
            };
            let message = format!("Numba has no `{name}` on `{dtype}` elements");
            self.note_unportable(
                span,
                message,
                format!("use an array of {kinds} of 32 or 64 bits"),
            );
        }
    }

    pub(super) fn note_unportable_format(&mut self, span: Span) {
        let message = "Numba cannot format a value in a kernel".to_owned();
        self.note_unportable(
            span,
            message,
            "give `print` the value itself, or format it on the host".to_owned(),
        );
    }

    pub(super) fn note_unportable_reshape(&mut self, reshape: Span, launch: Span) {
        let message = "Numba cannot reshape this in a kernel, since it does not lie row by row";
        self.findings.push(
            Diagnostic::new(Code::NotPortable, reshape, message)
                .label(launch, "so this launch works on copies of its views")
                .help("pass `np.ascontiguousarray(…)` of the view, or index it with `.flat[i]`"),
        );
    }

    pub(super) fn note_unportable_copy(&mut self, span: Span) {
        self.note_unportable(
            span,
            "Numba cannot copy one array into another in a kernel".to_owned(),
            "copy the elements in a loop, in an order that reads each before it is overwritten"
                .to_owned(),
        );
    }

    fn note_unportable(&mut self, span: Span, message: String, help: String) {
        if self.side == Side::Device && self.code.is_reachable() && !self.in_library() {
            self.findings
                .push(Diagnostic::new(Code::NotPortable, span, message).help(help));
        }
    }
}
