//! Which work can PEs share though their instructions differ?
//!
//! For `csi` (common subexpression induction), take each instruction's costly micro-operations,
//! and find the cheapest sequence that contains all of these in order. `LDL` is `Spill Load`, `LD`
//! is `Load` and `PUSH` is `Spill`, so one `Spill` and one `Load` serve all three. The cheap steps
//! go between, in as few phases as possible, since each phase decodes again.

use std::collections::{BTreeMap, BTreeSet};

use super::{Decoder, Phase, Planned, Step};
use crate::instructions::Micro;

/// A step that costs less is not worth the test of who needs it.
const COSTLY: u32 = 10;

/// Steps of one instruction, which may go before any common step from `earliest` to `latest`.
struct Run {
    opcode: usize,
    steps: Vec<Step>,
    earliest: usize,
    latest: usize,
}

pub(super) fn phases(
    instructions: &[Planned],
    decoder: impl Fn(&[usize]) -> Decoder,
) -> Vec<Phase> {
    let users = |step: &Step| {
        instructions
            .iter()
            .filter(|user| user.micros.contains(step))
            .count()
    };
    let shareable = |step: &Step| match step {
        Step::Micro(micro) if micro.cost() >= COSTLY && users(step) > 1 => Some(*micro),
        _ => None,
    };
    let needs = instructions
        .iter()
        .map(|planned| planned.micros.iter().filter_map(shareable).collect());
    let common = supersequence(needs.collect(), &mut BTreeMap::new());

    let mut sharers = vec![Vec::new(); common.len()];
    let mut runs = Vec::new();
    for (opcode, planned) in instructions.iter().enumerate() {
        let (mut earliest, mut steps) = (0, Vec::new());
        for step in &planned.micros {
            let Some(micro) = shareable(step) else {
                steps.push(step.clone());
                continue;
            };
            let latest = (earliest..common.len()).find(|&place| common[place] == micro);
            let latest = latest.expect("a supersequence holds every step");
            sharers[latest].push(opcode);
            runs.push(Run {
                opcode,
                steps: std::mem::take(&mut steps),
                earliest,
                latest,
            });
            earliest = latest + 1;
        }
        runs.push(Run {
            opcode,
            steps,
            earliest,
            latest: common.len(),
        });
    }
    runs.retain(|run| !run.steps.is_empty());

    let mut phases = Vec::new();
    for place in 0..=common.len() {
        // Decode only when some run can wait no longer, and then take all that are ready.
        if runs.iter().any(|run| run.latest == place) {
            let (ready, waiting): (Vec<Run>, _) =
                runs.into_iter().partition(|run| run.earliest <= place);
            runs = waiting;
            let opcodes: Vec<usize> = ready.iter().map(|run| run.opcode).collect();
            let bodies = ready
                .into_iter()
                .map(|run| (run.opcode, run.steps))
                .collect();
            phases.push(Phase::Private {
                bodies,
                decoder: decoder(&opcodes),
            });
        }
        if let Some((&micro, opcodes)) = common.get(place).zip(sharers.get_mut(place)) {
            phases.push(Phase::Common {
                micro: Step::Micro(micro),
                opcodes: std::mem::take(opcodes),
            });
        }
    }
    phases
}

type Needs = BTreeSet<Vec<Micro>>;

/// The cheapest common supersequence. It starts as one of `needs` does, so try each start. That
/// is exponential, but the table has only a dozen different needs, of at most three steps.
fn supersequence(needs: Needs, known: &mut BTreeMap<Needs, Vec<Micro>>) -> Vec<Micro> {
    if let Some(best) = known.get(&needs) {
        return best.clone();
    }
    let starts: BTreeSet<Micro> = needs
        .iter()
        .filter_map(|need| need.first().copied())
        .collect();
    let candidates = starts.into_iter().map(|start| {
        let rest = needs
            .iter()
            .map(|need| need.strip_prefix(&[start]).unwrap_or(need).to_vec());
        [vec![start], supersequence(rest.collect(), known)].concat()
    });
    let cost = |sequence: &Vec<Micro>| sequence.iter().map(|micro| micro.cost()).sum::<u32>();
    let best = candidates.min_by_key(cost).unwrap_or_default();
    known.insert(needs, best.clone());
    best
}

/// For `dfd`: finds operands before the PEs diverge, where a fifth of the instructions run need
/// them. Every PE then does so, needed or not, so only steps that can do no harm qualify.
pub(super) fn hoist_operands(instructions: &mut [Planned], frequencies: &[u64]) -> Vec<Step> {
    let text = |line: &str| Step::Text(line.to_owned());
    let (read, shrink) = Micro::Pop
        .statement()
        .split_once('\n')
        .expect("a pop reads, then shrinks");
    // A step, the part of it that moves, and the part that stays.
    let candidates = [
        (Micro::FrameAddress, Step::Micro(Micro::FrameAddress), None),
        (Micro::Pop, text(read), Some(text(shrink))),
    ];
    let mut shared = Vec::new();
    for (micro, moved, left) in candidates {
        let step = Step::Micro(micro);
        let users: Vec<usize> = (0..instructions.len())
            .filter(|&user| instructions[user].micros.contains(&step))
            .collect();
        let frequency: u64 = users.iter().map(|&user| frequencies[user]).sum();
        if users.len() > 1 && 5 * frequency >= frequencies.iter().sum() {
            shared.push(moved);
            for user in users {
                let body = std::mem::take(&mut instructions[user].micros).into_iter();
                instructions[user].micros = body
                    .filter_map(|own| if own == step { left.clone() } else { Some(own) })
                    .collect();
            }
        }
    }
    shared
}
