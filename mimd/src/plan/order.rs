//! In what order should the subinterpreters of `sis` stand?
//!
//! Each executes one kind of instruction and fetches the next, so a PE runs
//! several instructions in one pass if it meets them in the right order. The
//! code `PUSH LD ADD ADD` takes four passes under the order `ADD LD PUSH`, and
//! one under `PUSH LD ADD ADD`.
//!
//! Following Dietz and Young, "MIMD Interpretation on a GPU" (LCPC 2009),
//! frequencies decide how often each subinterpreter appears, and a genetic
//! algorithm shortens the way from the first instruction of each digram to the
//! second. The seed is fixed, so one mix always gives one order.

use fastrand::Rng;

use super::mix::Mix;

const SEED: u64 = 2009;
const POPULATION: usize = 16;
const CHILDREN: usize = 2000;

/// Lists every opcode at least once.
pub(super) fn order(mix: &Mix) -> Vec<usize> {
    let mut random = Rng::with_seed(SEED);
    let genes = appearances(&mix.instructions);
    let judged = |order: Vec<usize>| (cost(&order, mix), order);
    let mut population = vec![judged(follow_digrams(genes.clone(), mix))];
    while population.len() < POPULATION {
        let mut order = genes.clone();
        random.shuffle(&mut order);
        population.push(judged(order));
    }
    for _ in 0..CHILDREN {
        population.sort_by(|a, b| a.0.total_cmp(&b.0));
        // The better of two picks, so fit orders breed more often.
        let mut parent =
            || &population[random.usize(..POPULATION).min(random.usize(..POPULATION))].1;
        let (mother, father) = (parent(), parent());
        let mut child = cross(mother, father, &mut random);
        mutate(&mut child, &mut random);
        let child = judged(child);
        // Twins would crowd out the variety that crossing needs.
        if population.iter().all(|other| other.0 != child.0) {
            population[POPULATION - 1] = child;
        }
    }
    population.sort_by(|a, b| a.0.total_cmp(&b.0));
    population.swap_remove(0).1
}

/// Each opcode, repeated. With `k` copies the wait for one falls as `1/k` while
/// the pass grows by `k`, so the best `k` goes with the root of the frequency.
fn appearances(frequencies: &[u64]) -> Vec<usize> {
    let mean = frequencies.iter().sum::<u64>().max(1) as f64 / frequencies.len() as f64;
    let copies = |frequency: u64| ((frequency as f64 / mean).sqrt().round() as usize).max(1);
    (frequencies.iter().enumerate())
        .flat_map(|(opcode, &frequency)| std::iter::repeat_n(opcode, copies(frequency)))
        .collect()
}

/// A good ancestor: after each subinterpreter, its likeliest unplaced successor.
fn follow_digrams(mut order: Vec<usize>, mix: &Mix) -> Vec<usize> {
    for place in 1..order.len() {
        let weight = |&other: &usize| mix.digrams.get(&(order[place - 1], order[other]));
        let best = (place..order.len()).max_by_key(weight).unwrap_or(place);
        order.swap(place, best);
    }
    order
}

/// The frequency-weighted distance between the instructions of each digram.
fn cost(order: &[usize], mix: &Mix) -> f64 {
    let mut places = vec![Vec::new(); mix.instructions.len()];
    for (place, &opcode) in order.iter().enumerate() {
        places[opcode].push(place);
    }
    let mut total = 0.0;
    for (&(first, second), &frequency) in &mix.digrams {
        let mut distance = 0;
        for &from in &places[first] {
            distance += next_place(&places[second], from, order.len()) - from;
        }
        total += frequency as f64 * distance as f64 / places[first].len() as f64;
    }
    total
}

/// The first of `places` after `from`, counting on into the next pass.
fn next_place(places: &[usize], from: usize, length: usize) -> usize {
    let later = places.iter().copied().find(|&place| place > from);
    later.unwrap_or_else(|| places[0] + length)
}

/// Order crossover: a stretch of the mother, then the rest in the father's order.
fn cross(mother: &[usize], father: &[usize], random: &mut Rng) -> Vec<usize> {
    let start = random.usize(..mother.len());
    let mut child = mother[start..random.usize(start..=mother.len())].to_vec();
    let mut taken = vec![0; mother.len()];
    for &opcode in &child {
        taken[opcode] += 1;
    }
    for &opcode in father {
        match taken[opcode] {
            0 => child.push(opcode),
            _ => taken[opcode] -= 1,
        }
    }
    child
}

fn mutate(order: &mut Vec<usize>, random: &mut Rng) {
    let moved = order.remove(random.usize(..order.len()));
    order.insert(random.usize(..=order.len()), moved);
}

#[cfg(test)]
mod tests {
    use super::*;

    const PUSH: usize = 0;
    const LD: usize = 1;
    const ADD: usize = 2;

    fn passes(code: &[usize], order: &[usize]) -> usize {
        let mut code = code.iter().peekable();
        let mut passes = 0;
        while code.peek().is_some() {
            passes += 1;
            for subinterpreter in order {
                code.next_if_eq(&subinterpreter);
            }
        }
        passes
    }

    fn looping(code: &[usize]) -> Mix {
        let mut mix = Mix::new(code.iter().max().unwrap() + 1);
        for (place, &opcode) in code.iter().enumerate() {
            mix.instructions[opcode] += 1;
            *mix.digrams
                .entry((opcode, code[(place + 1) % code.len()]))
                .or_default() += 1;
        }
        mix
    }

    #[test]
    fn the_order_decides_the_number_of_passes() {
        let code = [PUSH, LD, ADD, ADD];
        assert_eq!(passes(&code, &[ADD, LD, PUSH]), 4);
        assert_eq!(passes(&code, &[PUSH, ADD, LD]), 3);
        assert_eq!(passes(&code, &[PUSH, LD, ADD]), 2);
        assert_eq!(passes(&code, &[PUSH, LD, ADD, ADD]), 1);
    }

    #[test]
    fn cost_is_the_distance_round_the_sequence() {
        let mix = looping(&[PUSH, LD, ADD, ADD]);
        assert_eq!(cost(&[PUSH, LD, ADD], &mix), 1.0 + 1.0 + 3.0 + 1.0);
        assert_eq!(cost(&[ADD, LD, PUSH], &mix), 2.0 + 2.0 + 3.0 + 2.0);
    }

    #[test]
    fn frequent_instructions_repeat_and_unseen_ones_stay() {
        assert_eq!(appearances(&[90, 0, 5, 5]), [0, 0, 1, 2, 3]);
    }

    #[test]
    fn a_loop_of_distinct_instructions_takes_one_pass_a_turn() {
        let code = [3, 7, 0, 5, 1, 6, 2, 4];
        assert!(passes(&code.repeat(100), &order(&looping(&code))) <= 101);
    }

    #[test]
    fn evolution_improves_on_the_greedy_order_and_is_repeatable() {
        let mut random = Rng::with_seed(1);
        let code: Vec<usize> = (0..60).map(|_| random.usize(..20)).collect();
        let mix = looping(&code);
        let greedy = follow_digrams(appearances(&mix.instructions), &mix);
        let mut evolved = order(&mix);
        assert!(cost(&evolved, &mix) < cost(&greedy, &mix));
        assert_eq!(evolved, order(&mix));
        evolved.sort_unstable();
        assert_eq!(evolved, appearances(&mix.instructions));
    }
}
