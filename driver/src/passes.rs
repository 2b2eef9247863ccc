//! Runs chosen passes on IR text, and gives IR text back.

use tgc_compiler::{NamedPass, ir};
use tgc_diagnostics::Sources;

use crate::failure::quoted;
use crate::{Failure, Findings, Input, Job, Refusal, on_big_stack};

pub fn pass_named(name: &str) -> Result<NamedPass, Refusal> {
    NamedPass::find(name).ok_or_else(|| {
        Refusal::new(format!("there is no pass {}", quoted(name)))
            .help("`tgc opt --list-passes` lists them")
            .suggest(name, NamedPass::ALL.iter().map(|pass| pass.name))
    })
}

impl Job<'_> {
    /// The IR after all of `passes`. `watch` is shown the IR after each.
    pub fn run_passes(
        &self,
        passes: &[NamedPass],
        watch: Option<fn(NamedPass, &str)>,
    ) -> Result<String, Failure> {
        let Input::Ir(file) = &self.input else {
            let message = format!("passes run on IR, and {} is not IR", self.input.name());
            let help = "make some with `tgc build FILE.tk -O0 --emit ir -o FILE.tir`";
            return Err(Refusal::new(message).help(help).into());
        };
        let checks = self.options.checks;
        on_big_stack(|| {
            let read = tgc_compiler::read_ir(file.clone());
            let findings = Findings::new(read.sources, read.diagnostics);
            let mut module = read.module.ok_or(Failure::Rejected(findings))?;
            // Positions in the old text would only be noise in the new.
            let print = |module: &ir::Module| ir::print(module, &Sources::default());
            for &pass in passes {
                pass.run(&mut module, checks);
                if let Some(watch) = watch {
                    watch(pass, &print(&module));
                }
            }
            Ok(print(&module))
        })
    }
}
