//! Deep input ends in one error, and long input is no trouble.

use tgc_diagnostics::{Code, FileId};

use super::codes;
use crate::syntax::parse;

fn wrapped(before: &str, after: &str, depth: usize) -> String {
    format!("{}x{}", before.repeat(depth), after.repeat(depth))
}

fn nested_ifs(depth: usize) -> String {
    let headers: String = (0..depth)
        .map(|level| format!("{:level$}if x:\n", ""))
        .collect();
    format!("{headers}{:depth$}pass", "")
}

#[test]
fn two_hundred_levels_are_the_most() {
    let forms = [
        ("(", ")"),
        ("[", "]"),
        ("f(", ")"),
        ("-", ""),
        ("not ", ""),
        ("x ** ", ""),
        ("x if x else ", ""),
        ("", ".b"),
        ("", "[0]"),
        ("", "()"),
        ("1 + x * (", ")"),
    ];
    for (before, after) in forms {
        assert_eq!(codes(&wrapped(before, after, 200)), [], "{before}x{after}");
        for depth in [201, 10_000] {
            assert_eq!(
                codes(&wrapped(before, after, depth)),
                [Code::Limit],
                "{before}x{after}"
            );
        }
    }
    assert_eq!(codes(&nested_ifs(200)), []);
    assert_eq!(codes(&nested_ifs(201)), [Code::Limit]);
}

#[test]
fn strings_inside_strings_have_a_limit() {
    assert_eq!(codes(&wrapped("f'{", "}'", 20)), []);
    assert_eq!(codes(&wrapped("f'{", "}'", 21)), [Code::Limit]);
    assert_eq!(codes(&wrapped("f'{", "}'", 10_000)), [Code::Limit]);
}

#[test]
fn chains_are_not_nesting() {
    for link in [" + x", " < x", " and x", ", x", " = x", "; x"] {
        assert_eq!(codes(&wrapped("", link, 5_000)), [], "{link}");
    }
    assert_eq!(
        codes(&format!("if x: pass\n{}", "elif x: pass\n".repeat(3_000))),
        []
    );
}

#[test]
fn huge_numbers_and_files_are_refused() {
    assert_eq!(codes(&format!("0x{}", "f".repeat(1_024))), []);
    assert_eq!(codes(&format!("0x1{}", "0".repeat(1_024))), [Code::Limit]);
    assert_eq!(codes(&"9".repeat(100_000)), [Code::Limit]);
    assert_eq!(codes(&"x\n".repeat((2 << 20) + 1)), [Code::Limit]);
}

#[test]
fn only_the_first_fifty_errors_are_shown() {
    for lines in [51, 5_000] {
        let (_, errors) = parse(FileId::default(), &"x = (\n".repeat(lines));
        assert_eq!(errors.len(), 50);
        assert!(errors[49].notes[0].contains("more errors"));
    }
}
