//! Does filming a run leave it as it was, and does sampling lose no change?

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use tgc_simulator::{Entry, Film, Monitor, Pace, Settings, Shot};

use crate::product::{self, Way};
use crate::{generate, print, setting};

#[test]
fn recording_changes_no_result() {
    let first = setting("TGC_SEED", 0);
    for seed in first..first + setting("TGC_CASES", 6) {
        let source = print::source(&generate(seed, &BTreeSet::new()).0);
        let way = Way::ALL[seed as usize % 4];
        let program = product::compile(&source, way).unwrap();
        let expected = product::run(&source, way).unwrap();
        let film = |pace, frames| {
            let mut shot = Shot::default();
            (shot.pace, shot.frames) = (pace, Some(frames));
            let mut printed = String::new();
            let mut output = |text: &str| {
                printed.push_str(text);
                ControlFlow::Continue(())
            };
            let (settings, monitor) = (Settings::default(), Monitor::default());
            let (outcome, film) = tgc_simulator::record(
                &program,
                Entry::Host,
                &settings,
                &monitor,
                &mut output,
                &shot,
            );
            assert_eq!(printed, expected, "seed {seed}");
            assert!(
                !outcome.diagnostics.iter().any(|it| it.is_error()),
                "seed {seed}"
            );
            film.unwrap()
        };
        let end = final_cells(&film(Pace::Instruction, 200));
        assert_eq!(final_cells(&film(Pace::Line, 3)), end, "seed {seed}");
        assert_eq!(final_cells(&film(Pace::Barrier, 50)), end, "seed {seed}");
    }
}

fn final_cells(film: &Film) -> Vec<Vec<u64>> {
    let mut arrays: Vec<_> = film.arrays.iter().map(|it| it.initial.clone()).collect();
    for change in film.frames.iter().flat_map(|frame| &frame.changes) {
        arrays[usize::from(change.array)][change.cell as usize] = change.bits;
    }
    arrays
}
