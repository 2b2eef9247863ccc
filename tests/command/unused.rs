//! The `unused` note.

use indoc::indoc;

use crate::folder::{Folder, all_codes};

/// The line of each `unused` note.
fn noted(source: &str, flags: &str, status: i32) -> Vec<u64> {
    let report = Folder::with(&[("k.tk", source)]).json(&format!("check k.tk {flags}"), status);
    let all = report["diagnostics"].as_array().unwrap().iter();
    all.filter(|found| found["code"] == "unused")
        .map(|found| found["line"].as_u64().unwrap())
        .collect()
}

const FORGETFUL: &str = indoc! {"
    def twice(x):
        spare = x
        spare = 2 * x
        low, high = x, x
        typed: int = 3
        first = second = x
        return x + second

    print(twice(1), twice(1.5))
"};

#[test]
fn each_variable_gets_one_note_whatever_its_versions() {
    assert_eq!(noted(FORGETFUL, "", 0), [2, 4, 4, 5, 6]);
}

#[test]
fn errors_and_no_checks_leave_the_notes_out() {
    assert_eq!(noted(FORGETFUL, "--no-checks", 0), [0; 0]);
    assert_eq!(
        noted(&format!("{FORGETFUL}print(missing)\n"), "", 1),
        [0; 0]
    );
}

#[test]
fn an_array_parameter_that_is_given_a_value_for_nothing() {
    let source = indoc! {"
        @kernel
        def k(a, once, guarded, looped, sliced, swapped):
            i = grid(1)
            once = a[i]
            once = 2 * a[i]
            if i < guarded.shape[0]:
                guarded = a[i]
            for j in range(looped.size):
                looped = a[j]
            sliced = sliced[1:]
            sliced[i] = 1
            for j in range(2):
                swapped[i] = 1
                swapped = a

        k[1, 1](zeros(2), zeros(2), zeros((2, 2)).T, zeros(2), zeros(2), zeros(2))
    "};
    assert_eq!(noted(source, "", 0), [4, 7, 9]);
}

#[test]
fn names_that_have_a_reason_get_none() {
    let source = indoc! {r#"
        EXPORTED = 3
        scratch = zeros(2)

        @kernel
        def k(a, ignored):
            ignored = 1
            _old = atomic.add(a, 0, 1)
            x, y = grid(2)
            index, stored = 1, 2
            a[index], rest = stored, 0
            view = a[1:]
            view[x] = 2
            size = 4
            kind = int32
            strip = local.array(size, kind)
            for repeat in range(2):
                strip[0] = 1
            shown = 5
            if EXPORTED == 0:
                print(f"{shown}")

        k[1, 1](zeros(2, int32), 0)
    "#};
    let report = Folder::with(&[("k.tk", source)]).json("check k.tk", 0);
    assert_eq!(all_codes(&report), [""; 0]);
}
