//! Where would Numba compute in a wider type than a `.tk` file does? The files are lowered under
//! each set of rules, and the two type tables are compared.

use std::collections::BTreeMap;
use std::path::Path;

use tgc_assembler::Dtype;
use tgc_diagnostics::{FileId, SourceFile, Sources, Span};

use super::Outline;
use crate::lower::{Recorded, specialise};
use crate::{Imports, Options, Typing, pipeline};

#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Wider {
    pub span: Span,
    /// It is a variable or an element that is assigned here, and not an expression.
    pub is_target: bool,
    pub here: Dtype,
    pub in_numba: Dtype,
}

impl Outline {
    /// The places of the main file, in order. This takes two more passes of the front end.
    #[doc(hidden)]
    pub fn wider_under_numba(&self) -> Vec<Wider> {
        if self.typing != Some(Typing::Tk) {
            return Vec::new();
        }
        let numbas = scalar_types(&self.sources, Typing::Numba);
        let wider = |((span, is_target), here): ((Span, bool), Dtype)| {
            let in_numba = *numbas.get(&(span, is_target))?;
            (in_numba.bytes() > here.bytes()).then_some(Wider {
                span,
                is_target,
                here,
                in_numba,
            })
        };
        scalar_types(&self.sources, Typing::Tk)
            .into_iter()
            .filter_map(wider)
            .collect()
    }
}

/// The widest type that each place has in any version of its function. A constant is exact.
fn scalar_types(sources: &Sources, typing: Typing) -> BTreeMap<(Span, bool), Dtype> {
    let options = Options {
        typing: Some(typing),
        ..Options::default()
    };
    let main = sources.get(FileId(0)).expect("a main file").clone();
    let (types, ..) =
        pipeline::front_end(main, &Loaded(sources), &options, |mut context, found| {
            context.recorded = Recorded::Everything;
            let mut types = BTreeMap::new();
            for version in specialise::all_versions(context, found).versions {
                let own = version
                    .type_table
                    .iter()
                    .filter(|it| it.span.file == FileId(0));
                for entry in own.filter(|it| !it.value.is_constant()) {
                    if let Some(dtype) = entry.value.scalar_type() {
                        let known: &mut Dtype =
                            types.entry((entry.span, entry.is_target)).or_insert(dtype);
                        *known = std::cmp::max_by_key(*known, dtype, |it| it.bytes());
                    }
                }
            }
            types
        });
    types
}

/// The files that an earlier pass read.
struct Loaded<'a>(&'a Sources);

impl Imports for Loaded<'_> {
    fn read(&self, module: &str) -> Result<SourceFile, String> {
        let mut files = self.0.iter().map(|(_, file)| file);
        let found = files.find(|it| {
            Path::new(it.name())
                .file_stem()
                .is_some_and(|it| it == module)
        });
        let file = found.ok_or("there is no such file")?;
        Ok(SourceFile::new(file.name(), file.text()))
    }
}
