//! The routines of `routines.tk` as IR. Each is compiled when it is first needed.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use tgc_assembler::Type;
use tgc_diagnostics::SourceFile;

use crate::{Entry, NoImports, Options, ir, pipeline};

#[derive(Default)]
pub(super) struct Routines {
    compiled: FxHashMap<&'static str, Rc<ir::Module>>,
}

impl Routines {
    /// A module that starts with the routine. A routine always gets the same types.
    pub fn get(&mut self, name: &'static str, parameters: Vec<Type>) -> Rc<ir::Module> {
        let compile = || {
            let options = Options {
                optimise: false,
                checks: false,
                entry: Entry::Function {
                    name: name.to_owned(),
                    parameters,
                },
                ..Options::default()
            };
            let file = SourceFile::new("routines.tk", include_str!("routines.tk"));
            let lowered = pipeline::lower(Arc::new(file), &NoImports, &options);
            match lowered.module {
                Some(module) => Rc::new(module),
                None => unreachable!("routines.tk compiles: {:?}", lowered.diagnostics),
            }
        };
        self.compiled.entry(name).or_insert_with(compile).clone()
    }
}
