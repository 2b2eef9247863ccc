//! Constant memory: the global arrays that a block has named with `CONST`.
//!
//! They are read like any other. Only the hardware model times them differently.

use tgc_assembler::{Element, Space};
use tgc_diagnostics::{Code, Usage, with_commas};

use super::{Block, Context, Stop, fault};
use crate::decode::Access;
use crate::lanes::FramePlace;
use crate::memory::GlobalMemory;

/// What a GPU has for one kernel.
const CONSTANT_BYTES: u64 = 64 << 10;

/// The address of each array, and its size on a GPU.
pub(super) type Constants = Vec<(u32, u64)>;

impl Block {
    pub(super) fn make_constant<O>(
        &mut self,
        base: FramePlace,
        element: Element,
        context: &mut Context<O>,
    ) -> Result<(), Stop> {
        let launch = context.launch;
        let looks = if self.registers.summary(base).is_uniform() {
            1
        } else {
            usize::MAX
        };
        for lane in self.schedule.running.mask.lanes().take(looks) {
            let array = context.memory.find(self.registers.integer(base, lane));
            let array = array.ok_or_else(|| self.no_such_array(launch))?;
            if !self.is_constant(array.address) {
                let elements = array.buffer.len() as u64 / u64::from(element.words());
                self.constants
                    .push((array.address, elements * u64::from(element.bytes())));
            }
        }
        let bytes: u64 = self.constants.iter().map(|&(_, bytes)| bytes).sum();
        if bytes > CONSTANT_BYTES && self.index == 0 && launch.settings.checks {
            let [bytes, most] = [bytes, CONSTANT_BYTES].map(with_commas);
            let message = format!(
                "this kernel has {bytes} bytes of constant memory, and a GPU allows {most}"
            );
            let note = self.diagnostic(Code::NotPortable, message, launch);
            let note = note.help("pass a large array to the kernel as an argument");
            context.findings.report(self.address(), note);
        }
        Ok(())
    }

    fn is_constant(&self, array: u32) -> bool {
        self.constants.iter().any(|&(address, _)| address == array)
    }

    fn uses_constant(&self, access: &Access, lane: usize, memory: &GlobalMemory) -> bool {
        let array = memory.find(self.registers.integer(access.base, lane));
        array.is_some_and(|array| self.is_constant(array.address))
    }

    /// Whether all the running threads use constant memory in this access.
    pub fn reads_constants(&self, access: &Access, memory: &GlobalMemory) -> bool {
        !self.constants.is_empty()
            && access.space == Space::Global
            && self
                .running()
                .lanes()
                .all(|lane| self.uses_constant(access, lane, memory))
    }

    /// The compiler refuses a write to constant memory, but assembly may have one.
    #[inline(never)]
    pub(super) fn protect_constants<O>(
        &self,
        access: &Access,
        context: &Context<O>,
    ) -> Result<(), Stop> {
        if access.usage() == Usage::Read {
            return Ok(());
        }
        let looks = if self.registers.summary(access.base).is_uniform() {
            1
        } else {
            usize::MAX
        };
        let mut lanes = self.running().lanes().take(looks);
        let Some(lane) = lanes.find(|&lane| self.uses_constant(access, lane, context.memory))
        else {
            return Ok(());
        };
        let message = format!(
            "{} writes to constant memory",
            self.name_thread(lane, context.launch)
        );
        let diagnostic = self.diagnostic(Code::Unsupported, message, context.launch);
        Err(fault(
            diagnostic
                .in_thread(lane)
                .help("an array that `CONST` has named can only be read"),
        ))
    }
}
