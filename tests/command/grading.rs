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
