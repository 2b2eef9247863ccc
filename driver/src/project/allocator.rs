//! The project `allocator`. The checker proves an answer right, and runs give its cost: the
//! instructions executed, beside those of tgc's own allocation.

use std::sync::Arc;

use tgc_compiler::{NoImports, Options};
use tgc_diagnostics::{SourceFile, with_commas};

use super::behaviour::Behaviour;
use super::kernel::Kernel;
use super::{Mark, Task, explain, output_file};
use crate::{Failure, Input, Job, check_allocation};

const REGISTERS: u32 = 12;

pub(super) fn task(source: &Arc<SourceFile>) -> Result<Task, Failure> {
    let mut options = Options::default();
    options.max_registers = REGISTERS;
    let kernel = Input::Ir(Kernel::lower(source)?.in_ssa()?.file());
    let job = Job::new(kernel, &NoImports, options);

    let (text, _) = job.virtual_assembly()?;
    let name = format!("the assembly of {}", source.name());
    let given = Arc::new(SourceFile::new(name.clone(), &text));
    let program = Box::new(job.build()?.0);
    let ours = Behaviour::of(&Input::Binary { name, program })?;
    Ok(Task {
        input: text.clone(),
        readable: text,
        expected: None,
        judge: Box::new(move |output| {
            let answer = output_file(output);
            check_allocation(given.clone(), answer.clone(), REGISTERS).map_err(explain)?;
            let (cost, target) = (ours.compare(&Input::Assembly(answer))?, ours.instructions());
            Ok(Mark::out_of(target, cost, || {
                let [cost, target] = [cost, target].map(with_commas);
                format!("the output runs {cost} instructions, and tgc's allocation {target}")
            }))
        }),
    })
}
