//! Checked blocks that run out of order, or on several cores, must give just what they give in order.

mod generate;

use std::ops::ControlFlow;
use std::sync::Arc;

use indoc::{formatdoc, indoc};
use tgc_assembler::{Element, FunctionKind, Number, Program};
use tgc_compiler::{NoImports, Options};
use tgc_diagnostics::{Colour, SourceFile, render};
use tgc_simulator::{Argument, Array, AttemptCounts, Entry, Grid, Monitor, Settings};

fn compile(source: &str) -> Program {
    let file = Arc::new(SourceFile::new("test.tk", source));
    let compilation = tgc_compiler::compile(file, &NoImports, &Options::default());
    let first = compilation.diagnostics.first();
    let error = first.map(|it| render(it, &compilation.sources, Colour::Plain));
    (compilation.program).unwrap_or_else(|| panic!("{source}\n{}", error.unwrap()))
}

/// All that a run shows, as text.
fn run(program: &Program, entry: Entry, settings: &Settings) -> (String, AttemptCounts) {
    let mut text = String::new();
    let outcome = tgc_simulator::run(program, entry, settings, &Monitor::default(), &mut |it| {
        text.push_str(it);
        ControlFlow::Continue(())
    });
    for diagnostic in &outcome.diagnostics {
        text += &render(diagnostic, &program.sources, Colour::Plain);
    }
    let (launches, barriers) = (&outcome.launches, &outcome.barriers_passed);
    text += &format!(
        "{:?}\n{launches:?}\n{barriers:?}\n{:?}",
        outcome.ending, outcome.arrays
    );
    (text, outcome.attempts)
}

/// Gives the text of a run in order, and the attempts of one on two cores.
fn compare(source: &str, entry: Entry, adjust: impl Fn(&mut Settings)) -> (String, AttemptCounts) {
    let (program, mut settings) = (compile(source), Settings::default());
    adjust(&mut settings);
    settings.is_in_order = true;
    let (expected, none) = run(&program, entry.clone(), &settings);
    assert_eq!(none, AttemptCounts::default());
    settings.is_in_order = false;
    let [_, attempts] = [1, 2].map(|jobs| {
        settings.jobs = Some(jobs);
        let (text, attempts) = run(&program, entry.clone(), &settings);
        assert!(
            text == expected,
            "{source}\nwith {jobs} jobs:\n{text}\nin order:\n{expected}"
        );
        attempts
    });
    (expected, attempts)
}

fn compare_host(source: &str) -> (String, AttemptCounts) {
    compare(source, Entry::Host, |_| {})
}

fn has_two_cores() -> bool {
    std::thread::available_parallelism().is_ok_and(|it| it.get() > 1)
}

/// A launch of the source's kernel on arrays of `size` elements that count up.
fn direct(source: &str, grid: Grid, elements: &[Element], size: u32) -> Entry {
    let program = compile(source);
    let mut functions = program.function_ids();
    let kernel = functions.find(|&it| program.function(it).kind == FunctionKind::Kernel);
    let array = |&element| {
        let values = (0..size as i32).map(Number::Int32);
        Argument::Array(Array::from_numbers(element, vec![size], values).unwrap())
    };
    Entry::Kernel {
        kernel: kernel.unwrap(),
        grid,
        arguments: elements.iter().map(array).collect(),
    }
}

/// 64 blocks of 256 threads run `body`, on arrays that the host then sums.
fn launch(body: &str) -> String {
    formatdoc! {"
        @kernel
        def k(a, out, total):
            i = grid(1)
            {body}
        a, out, total = arange(16384, dtype=int32), zeros(16384, int32), zeros(1, float32)
        k[64, 256](a, out, total)
        print(a.sum(), out.sum(), total[0])
    "}
}

#[test]
fn independent_blocks_run_on_several_cores() {
    let (text, attempts) = compare_host(&launch("out[i] = a[i] + 1; a[i] = 1"));
    assert!(text.starts_with("16384 134225920 0.0\nFinished"), "{text}");
    let parallel = u64::from(has_two_cores());
    assert_eq!(
        (attempts.kept, attempts.parallel, attempts.undone),
        (1, parallel, 0)
    );
}

#[test]
fn a_race_between_the_first_block_and_the_last_is_reported_from_a_run_in_order() {
    let (text, attempts) = compare_host(&launch("a[i] += 1\n    if i == 16383: out[0] = a[0]"));
    assert!(
        text.contains("data-race") && text.contains("thread 255 of block 63"),
        "{text}"
    );
    // Each element has grown once, however often the blocks ran.
    assert!(text.starts_with("134225920 1 "), "{text}");
    assert!(attempts.kept == 0 && attempts.undone > 0, "{attempts:?}");
}

#[test]
fn threads_that_share_elements_across_a_barrier_get_shadow_cells_on_each_core() {
    let (text, attempts) = compare_host(&launch("a[i] *= 2; syncthreads(); out[i] = a[i ^ 1]"));
    assert!(
        text.starts_with("268419072 268419072 0.0\nFinished"),
        "{text}"
    );
    assert_eq!(
        (attempts.undone, attempts.parallel),
        (1, u64::from(has_two_cores()))
    );
}

#[test]
fn float_atomics_round_as_they_do_in_order() {
    let (text, attempts) = compare_host(&launch(
        "atomic.add(total, 0, float32(1) / float32(1 + a[i] % 977))",
    ));
    let total = (0..16384).fold(0f32, |total, i| total + 1.0 / (1 + i % 977) as f32);
    assert!(text.contains(&format!(" {total}\n")), "{total}\n{text}");
    assert_eq!(
        (attempts.parallel, attempts.undone),
        (u64::from(has_two_cores()), 0)
    );
}

#[test]
fn a_sum_that_overflows_only_in_order_is_found() {
    let body = "if threadIdx.x == 0: atomic.add(out, 0, 10**8 if blockIdx.x < 32 else -10**8)";
    let (text, attempts) = compare_host(&launch(body));
    assert!(
        text.contains("integer-overflow") && text.contains("block 21"),
        "{text}"
    );
    assert_eq!(attempts.kept, 0);
}

#[test]
fn after_a_fault_no_later_block_has_left_a_trace() {
    let source = indoc! {"
        @kernel
        def k(out: int32[:]):
            i = grid(1)
            out[i] = -1
            if blockIdx.x == 3:
                for j in range(20000):
                    out[i] = j
                assert i < 0
    "};
    for threads in [8, 256] {
        let grid = Grid {
            blocks: [64, 1, 1],
            threads: [threads, 1, 1],
        };
        let entry = direct(source, grid, &[Element::Int32], 64 * threads);
        let (text, attempts) = compare(source, entry, |_| {});
        assert!(
            text.contains(&format!("19999, {}, ", 4 * threads)),
            "{text}"
        );
        assert_eq!((attempts.kept, attempts.undone), (0, 1));
    }
}

#[test]
fn the_memory_for_going_back_counts_towards_the_limit() {
    let (source, arrays) = (launch("out[i] = a[i]"), 2 * 4 * 16384 + 4);
    let within = |bytes: u64| compare(&source, Entry::Host, |it| it.max_memory = arrays + bytes).1;
    let (roomy, tight) = (within(80_000), within(60_000));
    assert!(
        roomy.kept == 1 && (4 * 16384..80_000).contains(&roomy.most_bytes),
        "{roomy:?}"
    );
    assert_eq!(tight, AttemptCounts::default());
}

#[test]
fn a_kernel_that_always_races_is_seldom_tried_again() {
    let source = launch("out[threadIdx.x] = i") + "for r in range(40): k[4096, 8](a, out, total)\n";
    let (_, attempts) = compare_host(&source);
    // The pauses double, so six of the launches are tried, each by at most two methods.
    let tries = 1..=12;
    assert!(
        attempts.kept == 0 && tries.contains(&attempts.undone),
        "{attempts:?}"
    );
}

#[test]
fn small_blocks_without_checks_still_report_the_lowest_that_faults() {
    let source = indoc! {"
        @kernel
        def k(a, out):
            i = grid(1)
            out[i] = 7 // (a[i] - 8090)
            out[i] = 7 // (a[i] - 8070)
        k[4096, 4](arange(16384, dtype=int32), zeros(16384, int32))
    "};
    let mut settings = Settings::default();
    settings.checks = false;
    let (text, _) = run(&compile(source), Entry::Host, &settings);
    assert!(text.contains("thread 2 of block 2017"), "{text}");
}

#[test]
fn small_blocks_keep_their_shared_memory_apart_with_checks_or_without() {
    let source = indoc! {"
        @kernel
        def k(a, total):
            flags, tile = shared.array(3, int32), shared.array((2, 12), float64)
            t, row = threadIdx.x % 12, tile[threadIdx.x // 12]
            tile[threadIdx.x // 12, t] = a[grid(1)]
            if threadIdx.x < 3: flags[threadIdx.x] = blockIdx.x
            syncthreads()
            a[grid(1)] = row[11 - t] + flags[t * t % 3]
            atomic.add(total, 0, int64(a[grid(1)]) * t)
        a, total = arange(24 * 2000, dtype=int32), zeros(1, int64)
        k[2000, 24](a, total)
        print(total[0])
    "};
    let each = |i: i64| (i - i % 12 + 11 - i % 12 + i / 24) * (i % 12);
    let total = format!("{}\n", (0..24 * 2000).map(each).sum::<i64>());
    assert!(compare_host(source).0.starts_with(&total));
    let mut settings = Settings::default();
    settings.checks = false;
    assert!(
        run(&compile(source), Entry::Host, &settings)
            .0
            .starts_with(&total)
    );
}

#[test]
fn totals_are_sampled_all_over_the_grid() {
    for (blocks, large) in [(8, "40:48"), (1000, "7992:"), (1000, "5000:5300")] {
        let (text, _) = compare_host(&formatdoc! {"
            @kernel
            def k(start, out):
                total = start[grid(1)]
                for j in range(100):
                    total += float32(1)
                out[grid(1)] = total
            start = zeros(8 * {blocks}, float32)
            start[{large}] = 3e7
            k[{blocks}, 8](start, zeros_like(start))
        "});
        assert!(text.contains("absorbed-addition"), "{large}: {text}");
    }
}

#[test]
fn a_nan_in_a_bundle_does_not_hide_an_infinity_beside_it() {
    let (text, _) = compare_host(include_str!("infinity.tk"));
    assert!(text.contains("the infinity comes from"), "{text}");
}

#[test]
fn large_local_arrays_keep_blocks_apart() {
    let source = launch("room = local.array(20000, int32); room[i] = i; out[i] = room[i]");
    let (_, attempts) = compare_host(&source.replace("k[64, 256]", "k[64, 1]"));
    assert_eq!((attempts.kept, attempts.bundled), (1, 0));
}

#[test]
fn generated_launches_give_what_they_give_in_order() {
    const CASES: u64 = 150;
    let (mut all, mut clean) = (AttemptCounts::default(), 0);
    for seed in 0..CASES {
        let case = generate::case(&mut fastrand::Rng::with_seed(seed));
        let entry = direct(&case.kernel, case.grid, &generate::ELEMENTS, case.size);
        compare(&case.kernel, entry, |_| {});
        let (text, attempts) = compare_host(&(case.kernel + &case.host));
        clean += u64::from(!text.contains("test.tk"));
        all.kept += attempts.kept;
        all.bundled += attempts.bundled;
        all.undone += attempts.undone;
    }
    let counts = [clean, all.kept, all.bundled, all.undone];
    assert!(counts.iter().all(|&count| count > CASES / 12), "{counts:?}");
}
