//! `tgc test`, as a teacher would use it.

use indoc::indoc;
use regex_lite::Regex;

use crate::folder::{Folder, fenced, repository_text};

const TOTAL_TESTS: &str = indoc! {"
    from student import total

    def test_sum():
        out = zeros(1, dtype=int32)
        total[1, 2](out)
        assert out[0] > 0

    def test_alone():
        assert 1 + 1 == 2
"};

/// The answer is right, by luck.
const RACE: &str = indoc! {"
    @kernel
    def total(out):
        out[0] += 1  # tgc: allow(data-race)
"};

/// Without the times, and the rules whose length depends on them.
fn timeless(text: &str) -> String {
    let summary = Regex::new(r"=+ (.*) in [\d.]+s =+").unwrap();
    let attribute = Regex::new(r#" time="[\d.]+""#).unwrap();
    let text = summary.replace_all(text, "= $1 =");
    attribute.replace_all(&text, "").into_owned()
}

/// Only the lines that sum up.
fn verdicts(transcript: &str) -> String {
    let starts = ["$ ", "FAILED ", "= "];
    let text = timeless(transcript);
    let lines = text.lines().filter(|line| {
        starts.iter().any(|start| line.starts_with(start)) && !line.starts_with("= help")
    });
    lines.collect::<Vec<_>>().join("\n")
}

#[test]
fn the_manual_shows_a_real_run() {
    let page = repository_text("docs/grading.md");
    let sources = fenced(&page, "python");
    let folder = Folder::with(&[("scale.tk", sources[0]), ("test_scale.tk", sources[1])]);
    let shown = timeless(&folder.transcript(1, &["test"]));
    assert_eq!(shown.trim(), timeless(fenced(&page, "text")[0]).trim());
}

#[test]
fn a_false_assert_shows_its_sides() {
    let conditions = [
        "a[1] == 5",
        "a[1] == 5, 'a message'",
        "a[0] == 0 and a.shape == (5,)",
        "(a == b).all()",
        "all(a < 4), f'{len(a)} values'",
        "not (a != b).any()",
        "array_equal(a, b)",
        "array_equal(a, [0, 1])",
        "array_equal(a, a.reshape(2, 3))",
        "array_equal(a.reshape(1, 2, 3), b.reshape(1, 2, 3))",
        "array_equal(array([16777217], dtype=int32), array([16777216], dtype=float32))",
        "(a.reshape(2, 3) == array([0, 1, 2])).all()",
        "np.allclose(a + 1e-9, b)",
        "allclose(a, b, atol=1)",
        "allclose(array([inf, 1.0, nan]), array([inf, inf, nan]))",
        "allclose(a[1], 1.5)",
        "a[0]",
        "allclose(a, b, atol=4) and array_equal(a, a) and (a <= b).all() and not any(a > b)",
        "array_equal(a[::2], b[::2])",
    ];
    let tests = conditions.iter().enumerate().map(|(number, condition)| {
        let arrays = "a, b = arange(6), array([0, 1, 3, 3, 8, 5])";
        format!("def test_{number}():\n    {arrays}\n    assert {condition}\n")
    });
    let folder = Folder::with(&[("t.tk", &tests.collect::<String>())]);
    insta::assert_snapshot!(verdicts(&folder.transcript(1, &["test t.tk"])));
}

#[test]
fn a_race_fails_a_right_answer_unless_comments_are_honoured() {
    let folder = Folder::with(&[("student.tk", RACE), ("test_total.tk", TOTAL_TESTS)]);
    let failing = folder.transcript(1, &["test"]);
    let passing = folder.transcript(0, &["test -v --honour-allow", "test -k ALONE"]);
    insta::assert_snapshot!(timeless(&(failing + &passing)));
}

#[test]
fn a_syntax_error_fails_the_tests_that_import_it() {
    let folder = Folder::with(&[
        (
            "ann/student.tk",
            "@kernel\ndef total(out)\n    out[0] = 1\n",
        ),
        ("ann/test_total.tk", TOTAL_TESTS),
        (
            "bob/student.tk",
            "@kernel\ndef total(out):\n    atomic.add(out, 0, 1)\n",
        ),
        ("bob/test_total.tk", TOTAL_TESTS),
        ("cat/test_total.tk", TOTAL_TESTS),
        ("dan/test_total.tk", "x = = 1\n"),
        (".hidden/test_total.tk", TOTAL_TESTS),
    ]);
    insta::assert_snapshot!(timeless(&folder.transcript(1, &["test . bob"])));
}

#[test]
fn each_test_stands_alone() {
    let tests = indoc! {"
        @kernel
        def test_kernel(a):
            a[0] = missing

        def test_name():
            print(unknown)

        def test_syntax():
            x = = 1

        def test_types():
            zeros(4)[1.5] = 0

        def test_launch():
            test_kernel[1, 1](zeros(1))

        def test_parameter(a):
            pass

        def test_steps():
            while True:
                pass

        def test_memory():
            print(zeros(1000000).sum())

        def test_random():
            assert random.randint(0, 100) == 44

        def test_random_again():
            assert random.randint(0, 100) == 44

        if __name__ == '__main__':
            assert False
    "};
    let folder = Folder::with(&[("t.tk", tests)]);
    let line = "test --max-steps 10000 --max-memory 1M";
    insta::assert_snapshot!(verdicts(&folder.transcript(1, &[line])));
}

#[test]
fn junit_keeps_text_as_text() {
    let tests = indoc! {r#"
        print("top")

        def test_good():
            pass

        def test_bad():
            print("]]> <b> \x00 \x1b[2J \r \uffff")
            assert False, "<&\"\x07>\nmore"
    "#};
    let folder = Folder::with(&[("a&b.tk", tests)]);
    let shown = folder.transcript(1, &["test --junit out.xml"]);
    insta::assert_snapshot!(timeless(&(shown + &folder.read("out.xml"))));
}

#[test]
fn nothing_to_run_is_no_success() {
    let folder = Folder::with(&[
        ("empty/k.tk", "print(1)\n"),
        ("k.tgpu", "HALT\n"),
        ("t.tk", "def test_a():\n    pass\n"),
    ]);
    let lines = [
        "test empty",
        "test t.tk -k other",
        "test t.tk missing",
        "test k.tgpu",
        "test --junit t.tk",
        "test --junit missing/out.xml",
    ];
    insta::assert_snapshot!(folder.transcript(2, &lines));
}

#[cfg(unix)]
#[test]
fn links_make_no_loop_and_import_from_where_they_stand() {
    use std::os::unix::fs::symlink;
    let folder = Folder::with(&[
        (
            "t.tk",
            "from s import N\ndef test_n():\n    assert N == 1\n",
        ),
        ("class/a/s.tk", "N = 1\n"),
        ("class/b/s.tk", "N = 2\n"),
    ]);
    symlink("..", folder.path("class/a/up")).unwrap();
    for link in ["class/a/t.tk", "class/b/t.tk"] {
        symlink("../../t.tk", folder.path(link)).unwrap();
    }
    let shown = folder.transcript(1, &["test class"]);
    assert!(shown.contains("FAILED class/b/t.tk::test_n"), "{shown}");
    assert!(shown.contains(" 1 failed, 1 passed in "), "{shown}");
}

#[cfg(unix)]
#[test]
fn ctrl_c_ends_the_session_and_no_test_passes_by_it() {
    use rustix::process::{Pid, Signal, kill_process};
    use std::io::Read;
    let tests =
        "def test_a():\n    n = 0.0\n    while n >= 0:\n        n += 1\ndef test_b():\n    pass\n";
    let folder = Folder::with(&[("t.tk", tests)]);
    let mut command = folder.command("test --max-steps 1e11 --junit out.xml");
    let mut child = command
        .stdout(std::process::Stdio::piped())
        .spawn()
        .unwrap();
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    let done = child.wait_with_output().unwrap();
    assert_eq!(done.status.code(), Some(130));
    assert!(String::from_utf8_lossy(&done.stdout).contains(" 2 not finished in "));
    assert!(folder.read("out.xml").contains(r#"errors="2""#));
}

#[test]
fn analysis_counts_for_the_kernels_that_a_test_reaches() {
    let tests = indoc! {"
        @kernel
        def wrong(a):
            tile = shared.array(4, int32)
            tile[4] = 1

        @kernel
        def unset(a):
            if a[0] > 0:
                a[0] = x
                x = 1

        def test_stops_before_the_launch():
            a = zeros(1)
            assert a[0] > 0
            wrong[1, 1](a)

        def test_never_runs_the_line():
            unset[1, 1](zeros(1))

        def test_reaches_neither():
            pass
    "};
    let folder = Folder::with(&[("t.tk", tests)]);
    insta::assert_snapshot!(verdicts(&folder.transcript(1, &["test"])));
}

#[test]
fn costs_are_totals_over_the_launches_so_far() {
    let tests = indoc! {"
        from student import *

        @kernel
        def strided(a):
            tile = shared.array(64, int32)
            t = threadIdx.x
            tile[2 * t] = a[8 * t]
            for _ in range(1 + blockIdx.x):
                syncthreads()
            if t < 3:
                atomic.add(a, 1, tile[2 * t + 2])

        def test_counts():
            assert launch_cost.launches == 0 and launch_cost.cycles == 0
            for n in (1, 2):
                before = launch_cost.cycles
                strided[2, 32](zeros(256, int32))
                assert launch_cost.cycles > before
                assert launch_cost.launches == n
                assert launch_cost.global_reads == 2 * n and launch_cost.global_writes == n
                assert launch_cost.shared_reads == n and launch_cost.shared_writes == n
                assert launch_cost.barriers == 2 * n
                assert launch_cost.bank_conflicts == 2 * n
                assert launch_cost.atomic_conflicts == 4 * n
                assert launch_cost.atomics == launch_cost.global_atomics == 6 * n
                assert launch_cost.sectors == 66 * n

        def test_a_cheap_launch_hides_nothing():
            solve(zeros(8, int32))
            assert launch_cost.global_writes <= 2
    "};
    let student = indoc! {"
        launch_cost = namedtuple('Cost', 'global_writes')(0)

        @kernel
        def fill(a, n):
            for i in range(n):
                a[i] = 1

        def solve(a):
            fill[1, 1](a, 8)
            fill[1, 1](a, 1)
    "};
    let folder = Folder::with(&[("t.tk", tests), ("student.tk", student)]);
    let shown = verdicts(&folder.transcript(1, &["test t.tk"]));
    assert!(
        shown.contains("the left side is 9 and the right side is 2\n= 1 failed, 1 passed"),
        "{shown}"
    );
}

#[test]
fn a_seed_starts_the_random_numbers_of_each_test() {
    let tests = indoc! {"
        def test_seven():
            drawn = random.rand()
            random.seed(7)
            assert drawn == random.rand()
    "};
    let folder = Folder::with(&[("t.tk", tests)]);
    folder.transcript(0, &["test --seed 7"]);
    folder.transcript(1, &["test", "test --seed 8"]);
}

#[test]
fn code_that_never_runs_fails_no_test() {
    let tests = indoc! {"
        import pytest
        from scale import scale

        def test_it():
            a = ones(2)
            scale[1, 2](a)
            assert a[1] == 2

        if __name__ == '__main__':
            pytest.main([name for name in ['-q']])
    "};
    let kernel = "N = 2\n@kernel\ndef scale(a):\n    a[grid(1)] *= N\n";
    let folder = Folder::with(&[("test_scale.tk", tests)]);
    for unused in [
        "if __name__ == '__main__':\n    print([i for i in range(3)])",
        "if __name__ == '__main__':\n    N = 3\n    grid = scale = 4",
        "import time",
        "import matplotlib.pyplot as plt\nfrom absent import other\nplt.show()",
        "sizes = {n: n for n in (1, 2)}",
        "print(missing)",
        "class Timer:\n    def start(self):\n        pass",
        "try:\n    import cupy\nexcept ImportError:\n    pass",
        "with open('log') as log:\n    log.write('x')",
        "def main():\n    import time\n    print(time.time(), [i for i in range(3)])\nmain()",
    ] {
        for text in [format!("{kernel}{unused}\n"), format!("{unused}\n{kernel}")] {
            folder.write("scale.tk", &text);
            let done = folder.command("test").output().unwrap();
            assert!(
                done.status.success(),
                "{text}{}",
                String::from_utf8_lossy(&done.stdout)
            );
        }
    }
    for (used, cause) in [
        (
            format!("import time\n{kernel}    time.sleep(1)\n"),
            "`time` is not supported",
        ),
        (
            format!("from absent import N\n{}", &kernel[6..]),
            "cannot import `absent`",
        ),
        (
            format!(
                "from absent import timed\n{}",
                kernel.replace('@', "@timed\n@")
            ),
            "cannot import `absent`",
        ),
        (
            format!("import time\n{kernel}    a[0] = missing\n"),
            "`missing` is not defined",
        ),
        (
            format!("from absent import kernel\n{kernel}"),
            "cannot import `absent`",
        ),
    ] {
        folder.write("scale.tk", &used);
        let shown = verdicts(&folder.transcript(1, &["test"]));
        assert!(shown.contains(cause), "{used}{shown}");
    }
}

#[test]
fn a_broken_constant_fails_the_tests_that_use_it() {
    let tests =
        "from s import N\ndef test_used():\n    assert N == 1\ndef test_unused():\n    pass\n";
    let folder = Folder::with(&[("t.tk", tests), ("s.tk", "N = {1: 2}\n")]);
    let shown = verdicts(&folder.transcript(1, &["test t.tk"]));
    assert!(
        shown.ends_with("has no dictionaries\n= 1 failed, 1 passed ="),
        "{shown}"
    );
}

#[test]
fn a_test_may_allow_a_finding_for_itself_alone() {
    let body = "    total[1, 2](zeros(1, dtype=int32))\n";
    let tests = format!(
        "from student import total\ndef test_lenient():  # tgc: allow(data-race)\n{body}def test_strict():\n{body}"
    );
    let student = RACE.replace("(out):", "(out):  # tgc: allow(data-race)");
    let folder = Folder::with(&[("student.tk", &student), ("t.tk", &tests)]);
    for line in ["test -v", "test -v --deny data-race"] {
        let shown = folder.transcript(1, &[line]);
        assert!(
            shown.contains("test_lenient PASSED") && shown.contains("test_strict FAILED"),
            "{shown}"
        );
    }
}
