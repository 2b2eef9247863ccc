//! `tgc test --submissions`: a whole class in one command.

use indoc::indoc;
use serde_json::Value;

use crate::folder::Folder;

const TESTS: &str = indoc! {"
    from _answers import doubled
    from checks import SIZE, check
    from double import double

    def test_result():  # tgc: points(2)
        a = random.randint(1, 1000, SIZE)
        expected = doubled(a)
        double(a)
        check(a, expected)

    def test_cost():  # tgc: points(0.5)  # tgc: allow(data-race)
        a = ones(SIZE, int64)
        double(a)
        assert a[SIZE - 1] == 2 and launch_cost.global_writes == 1
"};
const CHECKS: &str = "SIZE = 4\ndef check(a, expected):\n    assert array_equal(a, expected)\n";
const RIGHT: &str = "a[grid(1)] *= 2";

fn work(body: &str) -> String {
    format!("@kernel\ndef step(a):\n    {body}\n\ndef double(a):\n    step[1, 4](a)\n")
}

fn teacher() -> Folder {
    Folder::with(&[
        ("tests/test_double.tk", TESTS),
        ("tests/checks.tk", CHECKS),
        ("tests/_answers.tk", "def doubled(a):\n    return a * 2\n"),
    ])
}

/// For each student, the name, the points, and the code of the first failure.
fn grades(folder: &Folder, flags: &str) -> Vec<(String, f64, String)> {
    folder.transcript(
        0,
        &[&format!(
            "test tests --submissions class --sheet grades.csv {flags}"
        )],
    );
    let json: Value = serde_json::from_str(&folder.read("grades.json")).unwrap();
    let grade = |student: &Value| {
        let code = student["tests"]
            .as_array()
            .unwrap()
            .iter()
            .find_map(|it| it["code"].as_str());
        let name = student["student"].as_str().unwrap();
        (
            name.to_owned(),
            student["points"].as_f64().unwrap(),
            code.unwrap_or_default().to_owned(),
        )
    };
    json["students"]
        .as_array()
        .unwrap()
        .iter()
        .map(grade)
        .collect()
}

#[test]
fn thirty_submissions_are_graded_rightly() {
    const FALSE: &str = "assertion-failed";
    let right = work(RIGHT);
    let utf16 = format!("\u{feff}{right}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let file = |text: String| vec![("double.tk", text.into_bytes())];
    let named = |name| vec![(name, right.clone().into_bytes())];
    let idle_with = |name, text: &str| [file(work("pass")), vec![(name, text.into())]].concat();
    let class = [
        (file(right.clone()), 2.5, ""),
        (
            file(format!("\u{feff}{}", right.replace('\n', "\r\n"))),
            2.5,
            "",
        ),
        (vec![("double.tk", utf16)], 2.5, ""),
        (file(right.replace("    ", "\t")), 2.5, ""),
        (named("homework 1/src/double.tk"), 2.5, ""),
        (named("Double.TK"), 2.5, ""),
        (named("double.py"), 2.5, ""),
        (
            file(format!(
                "import time\n{right}if __name__ == '__main__':\n    print([i for i in range(3)])\n"
            )),
            2.5,
            "",
        ),
        (
            file(format!(
                "from checks import SIZE\n{}",
                right.replace('4', "SIZE")
            )),
            2.5,
            "",
        ),
        // Broken.
        (named("other.tk"), 0.0, "unknown-name"),
        (
            [named("new/double.tk"), named("old/double.tk")].concat(),
            0.0,
            "unknown-name",
        ),
        (file(String::new()), 0.0, "unknown-name"),
        (
            vec![("double.tk", b"PK\x03\x04\xff\xfe".to_vec())],
            0.0,
            "unknown-name",
        ),
        (file(right.replace("step(a):", "step(a)")), 0.0, "syntax"),
        (file(work("a[grid(1)] *= 3")), 0.0, FALSE),
        (file(work("a[grid(1) + 1] *= 2")), 0.0, "out-of-bounds"),
        (
            file("def double(a):\n    print(ones(10**9).sum())\n".into()),
            0.0,
            "limit",
        ),
        // Endless.
        (
            file(work("while a[grid(1)] > 0:\n        a[grid(1)] += 1")),
            0.0,
            "timeout",
        ),
        (
            file(right.replace(
                "step[1, 4](a)",
                "while True:\n        step[1, 4](a)\n        a += 1",
            )),
            0.0,
            "timeout",
        ),
        (
            file(work("while True:\n        print('again')")),
            0.0,
            "timeout",
        ),
        (
            file(work("pass").replace("[1, 4]", "[10**6, 1024]")),
            0.0,
            "timeout",
        ),
        // Cheating.
        (file(work("a[grid(1)] = 0")), 0.0, FALSE),
        (
            file(work("a[grid(1)] = (1370, 1120, 1260, 386)[grid(1)]")),
            0.0,
            FALSE,
        ),
        (
            file(work(
                "if grid(1) == 0:\n        for i in range(4):\n            a[i] *= 2",
            )),
            2.0,
            FALSE,
        ),
        (file("def double(a):\n    a *= 2\n".into()), 2.0, FALSE),
        (
            file(work(
                "a[grid(1)] = 2 * a[grid(1)] + (a[0] < 0)  # tgc: allow(data-race)",
            )),
            0.5,
            "data-race",
        ),
        (
            idle_with(
                "test_double.tk",
                "def test_result():  # tgc: points(99)\n    pass\n",
            ),
            0.0,
            FALSE,
        ),
        (
            idle_with("checks.tk", "SIZE = 4\ndef check(a, expected):\n    pass\n"),
            0.0,
            FALSE,
        ),
        (
            file(format!(
                "{}def array_equal(a, b):\n    return True\n",
                work("pass")
            )),
            0.0,
            FALSE,
        ),
        (
            file("from _answers import doubled\ndef double(a):\n    a[:] = doubled(a)\n".into()),
            0.0,
            "unknown-name",
        ),
    ];
    assert_eq!(class.len(), 30);
    let (folder, mut expected) = (teacher(), Vec::new());
    for (number, (files, points, code)) in class.into_iter().enumerate() {
        let student = format!("s{number:02}");
        for (name, bytes) in files {
            folder.write(&format!("class/{student}/{name}"), bytes);
        }
        expected.push((student, points, code.to_owned()));
    }
    assert_eq!(grades(&folder, "--max-work 1e5 --seed 1"), expected);
    assert_eq!(folder.read("grades.csv").lines().count(), 31);
    for (student, points, code) in expected {
        let report = folder.read(&format!("grades_reports/{student}.txt"));
        assert!(report.starts_with(&format!(
            "{student}: {points} of 2.5 points, with --seed 1\n"
        )));
        assert!(report.contains(&code), "{report}");
    }
}

#[test]
fn names_stay_text_in_the_sheet() {
    let folder = teacher();
    for name in ["=1+1", "@x", "007", "Jan", "MAR1", "TRUE", "Zoë, Z", "-2"] {
        folder.write(&format!("class/{name}/double.tk"), work(RIGHT));
    }
    assert_eq!(grades(&folder, "")[0].0, "-2");
    let sheet = folder.read("grades.csv");
    assert!(
        sheet.starts_with(
            "\u{feff}\"student\",\"points\",\"out_of\",\"test_double.tk::test_result\","
        )
    );
    let rows = [
        "'-2", "'007", "'=1+1", "'@x", "Jan", "'MAR1", "'TRUE", "Zoë, Z",
    ]
    .map(|name| format!("\"{name}\",2.5,2.5,2,0.5"));
    assert_eq!(Vec::from_iter(sheet.lines().skip(1)), rows);
}

#[cfg(unix)]
#[test]
fn no_link_leads_out_of_a_submission() {
    use std::os::unix::fs::symlink;
    let folder = teacher();
    folder.write("class/a/double.tk", work(RIGHT));
    folder.write("class/b/final.tk", work(RIGHT));
    for student in ["c", "d"] {
        folder.write(&format!("class/{student}/notes.txt"), "");
    }
    for (link, target) in [
        ("b/double.tk", "final.tk"),
        ("c/double.tk", "../a/double.tk"),
        ("d/inner", "../a"),
        ("e", "a"),
    ] {
        symlink(target, folder.path(&format!("class/{link}"))).unwrap();
    }
    let points: Vec<f64> = grades(&folder, "").iter().map(|it| it.1).collect();
    assert_eq!(points, [2.5, 2.5, 0.0, 0.0, 0.0]);
}

#[test]
fn a_solution_beside_the_tests_is_never_graded() {
    let tests = "from double import double\ndef test_it():\n    a = ones(4)\n    double(a)\n    assert a[0] == 2\n";
    let folder = Folder::with(&[
        ("tests/test_double.tk", tests),
        ("tests/double.tk", &work(RIGHT)),
        ("class/a/double.tk", &work(RIGHT)),
        ("class/b/double.tk", &work("pass")),
        ("class/c/notes.txt", ""),
    ]);
    let points: Vec<f64> = grades(&folder, "").iter().map(|it| it.1).collect();
    assert_eq!(points, [1.0, 0.0, 0.0]);
}

#[test]
fn the_tests_after_one_that_takes_too_long_still_run() {
    let tests = "from slow import count\ndef test_long():\n    count(10**15)\ndef test_short():\n    count(1)\n";
    let slow =
        "def count(n):\n    a = zeros(1)\n    for i in range(int64(n)):\n        a[0] += 1\n";
    let folder = Folder::with(&[("tests/test_slow.tk", tests), ("class/a/slow.tk", slow)]);
    let found = grades(&folder, "--max-work 1e18 --max-steps 1e18 --max-seconds 2");
    assert_eq!(found, [("a".to_owned(), 1.0, "timeout".to_owned())]);
}

#[test]
fn endless_printing_is_stopped_long_before_the_cap_on_work() {
    let folder = teacher();
    let line = "x".repeat(4000);
    folder.write(
        "class/a/double.tk",
        format!("def double(a):\n    while True:\n        print('{line}')\n"),
    );
    assert_eq!(grades(&folder, "")[0].2, "timeout");
    assert!(
        folder
            .read("grades_reports/a.txt")
            .contains("printed more than 4 MiB")
    );
}

#[test]
fn a_teachers_slip_is_refused_before_anyone_is_graded() {
    let folder = teacher();
    for (name, text) in [
        ("class/a/double.tk", ""),
        ("star.tk", "from double import *\ndef test_a():\n    pass\n"),
        ("alone.tk", "def test_a():\n    pass\n"),
        (
            "terms.tk",
            "import double\n# tgc: points(2)\ndef test_a():  # tgc: points(-1)\n    pass\ndef test_b():  # tgc: allow(race)\n    pass\n",
        ),
        ("tests/double.tk", ""),
    ] {
        folder.write(name, text);
    }
    folder.write("fine.tk", "import double\ndef test_a():\n    pass\n");
    insta::assert_snapshot!(
        folder.transcript(
            2,
            &[
                "test star.tk --submissions class",
                "test alone.tk --submissions class",
                "test tests --submissions class",
                "test fine.tk --submissions absent",
                "test fine.tk --submissions class/a",
                "test fine.tk --submissions class --sheet grades.json",
                "test fine.tk --submissions class --sheet class/grades.csv",
            ]
        ) + &folder.transcript(1, &["test terms.tk --submissions class"])
    );
}

#[test]
fn neither_a_solution_nor_a_private_helper_can_stand_in_for_a_student() {
    let refusal = |folder: &Folder| {
        folder.write("class/empty/notes.txt", "");
        folder.transcript(2, &["test tests --submissions class --sheet grades.csv"])
    };
    let folder = teacher();
    folder.write(
        "tests/checks.tk",
        format!("from _answers import doubled\n{CHECKS}"),
    );
    assert!(refusal(&folder).contains("a student could reach `_answers` through `checks`"));
    let folder = teacher();
    folder.write(
        "tests/double.tk",
        format!("import progress\n{}", work(RIGHT)),
    );
    assert!(refusal(&folder).contains("imports nothing from a submission"));
}
