//! From which instructions can a thread return from its kernel without passing a grid barrier?
//!
//! A search backwards from each `return`. Calls are not told apart, so it may find too many.

use tgc_assembler::Opcode;

use super::{DecodedStep, Prepared};

impl Prepared<'_> {
    /// A flag for each address. In a bare program, every way of ending counts as a `return`.
    pub fn leads_to_return(&self) -> Vec<bool> {
        // After the instructions comes a node for the end of each routine.
        let end_of = |routine: usize| self.steps.len() + routine;
        let mut sources = vec![Vec::new(); end_of(self.routines.len())];
        let is_bare = self.program.is_bare();
        let mut pending = Vec::from_iter(is_bare.then(|| end_of(0)));
        for (number, routine) in self.routines.iter().enumerate() {
            let node = |address: u32| match routine.code.contains(&address) {
                true => address as usize,
                false => end_of(number),
            };
            for address in routine.code.clone() {
                let (step, here) = (&self.steps[address as usize], address as usize);
                match *step {
                    DecodedStep::Barrier(barrier) if barrier.opcode == Opcode::SyncGrid => continue,
                    DecodedStep::End { is_return } if is_return || is_bare => pending.push(here),
                    DecodedStep::Return(_) => sources[end_of(number)].push(here),
                    DecodedStep::Call { routine, .. } => {
                        sources[self.routines[routine as usize].code.start as usize].push(here);
                        sources[node(address + 1)].push(end_of(routine as usize));
                    }
                    _ if step.jumps_anywhere() => pending.push(here),
                    _ => {}
                }
                step.successors(address)
                    .for_each(|next| sources[node(next)].push(here));
            }
        }
        let mut leads = vec![false; sources.len()];
        while let Some(node) = pending.pop() {
            leads[node] = true;
            pending.append(&mut sources[node]);
        }
        leads.truncate(self.steps.len());
        leads
    }
}
