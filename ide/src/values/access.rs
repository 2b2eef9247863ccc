//! How does an access coalesce or conflict? The recorded addresses are split into warps and given
//! to the hardware model's own rules, and the worst warp is described.

use tgc_assembler::{Effect, Instruction, Opcode, Operand, Space};
use tgc_diagnostics::count;
use tgc_simulator::Visit;
use tgc_simulator::hardware::{Description, bank_passes, coalesce, constant_turns, element_bytes};

use super::{History, Moment, name_round};
use crate::run::RecordedBlock;

/// What one warp's access takes: sectors of global memory, passes over shared memory, or turns at constant memory.
struct Request<'a> {
    moment: Moment<'a>,
    space: Space,
    warp: u32,
    threads: usize,
    takes: u32,
    /// With the same elements side by side.
    needs: u32,
    /// Whether it may be one field of small records, whose others a later access gets from the same sectors.
    is_strided: bool,
}

pub(crate) fn is_access(instruction: &Instruction) -> bool {
    let effect = instruction.specification().effect;
    matches!(effect, Effect::Load | Effect::Store | Effect::Atomic)
}

/// `None` unless threads of a kernel used global or shared memory there.
pub(crate) fn describe_access(
    block: &RecordedBlock<'_>,
    history: &History<'_>,
    noun: &str,
) -> Option<String> {
    if block.is_host() {
        return None;
    }
    let machine = Description::warp32();
    let all: Vec<Request<'_>> = (history.moments.iter())
        .flat_map(|&moment| requests(block, moment, &machine).unwrap_or_default())
        .collect();
    // Of equals, the first.
    let worst = (all.iter().rev()).max_by_key(|it| (it.waste(), it.threads))?;
    let unlike = || all.iter().filter(|it| it.waste() != worst.waste());
    let warp = match unlike().any(|it| it.moment.number == worst.moment.number) {
        true => format!("warp {}", worst.warp),
        false => "a warp".to_owned(),
    };
    let first = history.moments.first()?.number;
    let varies = unlike().any(|it| it.warp == worst.warp) || worst.moment.number != first;
    let when = match varies {
        true => format!(" in {}", name_round(noun, worst.moment.number)),
        false => String::new(),
    };
    Some(worst.describe(&warp, &when))
}

impl Request<'_> {
    fn waste(&self) -> u32 {
        self.takes.saturating_sub(self.needs)
    }

    fn describe(&self, warp: &str, when: &str) -> String {
        let Self { takes, needs, .. } = *self;
        let who = format!("{} of {warp}", count(self.threads, "thread"));
        let (touch, take) = match self.threads {
            1 => ("touches", "takes"),
            _ => ("touch", "take"),
        };
        let sectors = count(takes as usize, "sector");
        let passes = format!("{takes} {}", if takes == 1 { "pass" } else { "passes" });
        let is_constant = self.moment.visit.is_constant;
        match (self.space, self.waste()) {
            (_, 0) if is_constant => {
                format!("**Broadcast**: {who} {touch} one address of constant memory.")
            }
            _ if is_constant => format!(
                "**No broadcast**{when}: {who} take {takes} turns, one for each address of constant memory."
            ),
            (Space::Shared, 0) => format!("**No bank conflict**: {who} {take} {passes}."),
            (Space::Shared, _) => format!(
                "**{}-way bank conflict**{when}: {who} take {passes}, where {needs} would do.",
                takes.div_ceil(needs)
            ),
            (_, 0) => format!("**Coalesced**: {who} {touch} {sectors}."),
            _ if self.is_strided => format!(
                "**Strided**{when}: {who} {touch} {sectors}, where {needs} would do. \
                 Nothing is wasted if the warp also uses the elements between, as with a pixel's channels."
            ),
            _ => format!(
                "**Not fully coalesced**{when}: {who} {touch} {sectors}, where {needs} would do."
            ),
        }
    }
}

fn requests<'a>(
    block: &RecordedBlock<'_>,
    moment: Moment<'a>,
    machine: &Description,
) -> Option<Vec<Request<'a>>> {
    let instruction = &block.program.code[moment.address as usize];
    let (space, addresses) = addresses(instruction, moment.visit)?;
    let warps = (moment.visit.threads.iter()).map(|&thread| u32::from(thread) / machine.warp_size);
    let lanes: Vec<(u32, u64)> = warps.zip(addresses).collect();
    let request = |lanes: &[(u32, u64)]| {
        let mut addresses: Vec<u64> = lanes.iter().map(|&(_, address)| address).collect();
        let bytes = element_bytes(instruction.element);
        let mut is_strided = false;
        let (takes, needs) = if space == Space::Shared {
            let passes = bank_passes(machine, &mut addresses, bytes);
            (passes.taken, passes.ideal)
        } else if moment.visit.is_constant {
            (constant_turns(&mut addresses), 1)
        } else {
            let traffic = coalesce(machine, &mut addresses, bytes, &mut Vec::new());
            let is_spaced = |pair: &[u64]| pair[1] - pair[0] != u64::from(bytes);
            is_strided =
                traffic.is_of_small_records(&addresses) && addresses.windows(2).all(is_spaced);
            (traffic.sectors as u32, traffic.ideal_sectors as u32)
        };
        Request {
            moment,
            space,
            warp: lanes[0].0,
            threads: lanes.len(),
            takes,
            needs,
            is_strided,
        }
    };
    Some(lanes.chunk_by(|a, b| a.0 == b.0).map(request).collect())
}

/// The byte at which each thread's element starts.
fn addresses(instruction: &Instruction, visit: &Visit) -> Option<(Space, Vec<u64>)> {
    let numbers = |operand| Some(visit.bits(operand)?.into_iter().map(|bits| bits as i32));
    // An address outside memory faults, and may come out as anything here.
    let byte = |word: i32, offset: i64| (4 * i64::from(word) + offset).unsigned_abs();
    let (space, operand) = match instruction.opcode {
        Opcode::LoadGlobal => (Space::Global, 1),
        Opcode::StoreGlobal => (Space::Global, 0),
        Opcode::LoadShared => (Space::Shared, 1),
        Opcode::StoreShared => (Space::Shared, 0),
        // The others name a space, and then a base and an index.
        _ => {
            let mut operands = instruction.operands.iter().enumerate();
            let (space, base) = operands.find_map(|(position, operand)| match operand {
                Operand::Space(space) if *space != Space::Local => Some((*space, position + 1)),
                _ => None,
            })?;
            let size = i64::from(element_bytes(instruction.element));
            let elements = numbers(base)?.zip(numbers(base + 1)?);
            let addresses = elements.map(|(base, index)| byte(base, i64::from(index) * size));
            return Some((space, addresses.collect()));
        }
    };
    Some((space, numbers(operand)?.map(|word| byte(word, 0)).collect()))
}
