//! The size of dynamic shared memory: who gives it, who asks for it, and what to say if it is too small.

use tgc_assembler::{ArrayId, Space};
use tgc_diagnostics::{Code, Diagnostic, count, with_commas};

use super::{Block, Context, Launch, Start, Stop, fault};
use crate::decode::{Access, DecodedStep, Input, Layout};
use crate::lanes::{Mask, Summary};

impl Block {
    #[inline(never)]
    pub(super) fn lay_out<O>(
        &mut self,
        layout: Layout,
        context: &mut Context<O>,
    ) -> Result<(), Stop> {
        let launch = context.launch;
        match (layout, launch.start) {
            (Layout::Length { array, output }, _) => self.set(Some(output), length(array, launch)),
            (Layout::DynamicBytes(bytes), Start::Host) => self.ask_for(bytes, launch)?,
            (Layout::DynamicBytes(_), _) => return Err(self.only_for_host(launch)),
            // Host code may call a device function, and has only one kind of memory.
            (Layout::Constant { .. }, Start::Host) => {}
            (Layout::Constant { base, element }, _) => {
                self.make_constant(base, element, context)?
            }
        }
        Ok(())
    }

    fn ask_for(&mut self, bytes: Input, launch: &Launch) -> Result<(), Stop> {
        let bytes = bytes.integer(&self.registers, 0).as_i64();
        self.next_dynamic_bytes = bytes.try_into().map_err(|_| {
            let message = format!("this launch asks for {bytes} bytes of dynamic shared memory");
            let diagnostic = self.diagnostic(Code::BadLaunch, message, launch);
            fault(diagnostic.help("the number of bytes cannot be negative"))
        })?;
        Ok(())
    }

    /// Says how many bytes it would take, if these threads' access is past the end of dynamic shared memory.
    pub(super) fn with_shortage(
        &self,
        diagnostic: Diagnostic,
        access: &Access,
        threads: &Mask,
        launch: &Launch,
    ) -> Diagnostic {
        let dynamic = &launch.plan.dynamic;
        let Some(window) = dynamic
            .window_for(access.element)
            .filter(|_| access.space == Space::Shared)
        else {
            return diagnostic;
        };
        let needed = threads
            .lanes()
            .filter(|&lane| window.has_base(self.registers.integer(access.base, lane)))
            .map(|lane| access.word_address(&self.registers, lane))
            .map(|first| window.bytes_up_to(first + i64::from(access.element.words())));
        let Some(needed) = needed.max().filter(|&needed| needed > dynamic.bytes.into()) else {
            return diagnostic;
        };
        let (given, needed) = (
            count(dynamic.bytes as usize, "byte"),
            with_commas(needed as u64),
        );
        let code = &launch.prepared.program.code[self.address() as usize];
        let how = match code.span {
            Some(_) => "`kernel[blocks, threads, 0, bytes]`",
            None => "`DYNAMIC`",
        };
        let mut diagnostic = diagnostic.help(format!(
            "the size counts bytes, not elements: give it with {how}, or with `--shared-bytes` in a direct launch"
        ));
        diagnostic.message += &format!(
            ": the launch gives {given} of dynamic shared memory, and this needs {needed}"
        );
        diagnostic
    }

    /// The same for a check of bounds, which knows sizes and no address. A copy of the block goes on
    /// to the access that the check guards, and there the address is known.
    pub(super) fn with_shortage_ahead(
        &self,
        diagnostic: Diagnostic,
        threads: &Mask,
        launch: &Launch,
    ) -> Diagnostic {
        if launch.plan.dynamic.end().is_none() {
            return diagnostic;
        }
        let (prepared, mut copy) = (launch.prepared, self.clone());
        let span = |address: u32| prepared.program.code[address as usize].span;
        for address in self.next_address()..self.routine(launch).code.end {
            let (registers, active) = (&mut copy.registers, copy.schedule.active());
            match &prepared.steps[address as usize] {
                DecodedStep::Nothing | DecodedStep::Bound(_) => {}
                &DecodedStep::Copy { input, output } => {
                    registers.copy_from(registers.frame, input, output, active)
                }
                DecodedStep::Compute(step) => {
                    if step.lane_by_lane(registers, active).is_err() {
                        break;
                    }
                }
                &DecodedStep::SharedAddress { array, output } => copy.set(
                    Some(output),
                    Summary::uniform(launch.plan.shared_addresses[&array].into()),
                ),
                // The element of a record is checked where it starts, before its field.
                DecodedStep::Access(access)
                    if span(address).map(|it| it.start)
                        == span(self.address()).map(|it| it.start) =>
                {
                    return copy.with_shortage(diagnostic, access, threads, launch);
                }
                _ => break,
            }
        }
        diagnostic
    }
}

fn length(array: ArrayId, launch: &Launch) -> Summary {
    let array = launch.prepared.program.array(array);
    let dynamic = launch.plan.dynamic.bytes / array.element.bytes();
    Summary::uniform(array.sizes().next().flatten().unwrap_or(dynamic).into())
}
