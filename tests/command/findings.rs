//! Findings that are easy to miss, to make up, or to give the wrong advice for.

use indoc::{formatdoc, indoc};

use crate::folder::{Folder, all_codes};

fn found(source: &str, status: i32) -> Vec<String> {
    let report = Folder::with(&[("k.tk", source)]).json("run k.tk", status);
    all_codes(&report).into_iter().map(str::to_owned).collect()
}

fn said(source: &str, line: &str) -> String {
    Folder::with(&[("k.tk", source)]).transcript(1, &[line])
}

#[test]
fn shared_memory_is_counted_in_bytes() {
    let program = |size: u32| {
        formatdoc! {"
            @kernel
            def k(a):
                s = shared.array({size}, uint8)
                s[{size} - 1] = 1
                a[0] = s[{size} - 1]
            k[1, 1](zeros(1, int32))
        "}
    };
    assert!(found(&program(49_152), 0).is_empty());
    assert!(said(&program(49_153), "run k.tk").contains("needs 49,153 bytes"));
    let folder = Folder::with(&[("k.tk", &program(8192))]);
    let report = folder.json("profile k.tk --machine warp32", 0).to_string();
    assert!(report.contains(r#""blocks_per_core":8"#), "{report}");
}

#[test]
fn a_grid_barrier_does_not_order_a_thread_that_has_returned() {
    let races = |before: &str, leaves: &str, after: &str, status| {
        let source = formatdoc! {"
            @kernel
            def k(a):
                s = shared.array(8, int32)
                i = grid(1)
                {before}
                if {leaves}:
                    return
                cg.this_grid().sync()
                if i == 0:
                    {after}
            k[2, 4](zeros(8, int32))
        "};
        found(&source, status).contains(&"data-race".to_owned())
    };
    assert!(races("a[i] = 1", "i == 3", "print(a[3])", 1));
    assert!(races("a[i] = 1", "i >= 4", "print(a[7])", 1));
    assert!(races("s[i] = 1", "i == 3", "print(s[3])", 1));
    assert!(races("x = a[0]", "i == 7 + x", "a[0] = 1", 1));
    assert!(races("a[i] = 1", "i == 3", "a[3] = 2", 1));
    assert!(!races("a[i] = 1", "i == 3", "a[3] = 1", 0));
    assert!(!races("a[i] = 1", "i == 3", "print(a[2])", 0));
    assert!(!races(
        "a[i] = 1\n    syncthreads()",
        "i == 3",
        "print(a[3])",
        0
    ));
}

#[test]
fn a_copy_or_a_transpose_keeps_which_elements_are_written() {
    for (copy, written, unwritten) in [
        ("a.T", "3, 2, 1", "3, 2, 0"),
        ("a.T.T", "1, 2, 3", "1, 2, 2"),
        ("a[1].T", "3, 2", "2, 2"),
        ("a.T.astype(int32).flatten()", "23", "22"),
        ("a.T", "2, 1, 0", "1, 2, 0"),
    ] {
        let reading = |index| {
            format!(
                "a = empty((2, 3, 4))\na[1, 2, 3] = 1\na[0, 1, 2] = 1\nb = {copy}\nprint(b[{index}])\n"
            )
        };
        assert!(found(&reading(written), 0).is_empty(), "{copy}");
        assert_eq!(found(&reading(unwritten), 1), ["uninitialized-read"]);
    }
}

#[test]
fn stores_agree_when_their_bits_do() {
    let storing = |values: &str| {
        format!("@kernel\ndef k(a, b):\n    a[0] = b[threadIdx.x]\nk[1, 2](zeros(1), {values})\n")
    };
    assert_eq!(
        found(&storing("zeros(2) * array([1, -1])"), 1),
        ["data-race"]
    );
    assert!(found(&storing("zeros(2) / zeros(2)"), 0).is_empty());
}

#[test]
fn a_race_to_mark_an_element_may_be_meant() {
    let source = indoc! {"
        @kernel
        def push(to, level, depth):
            v = grid(1)
            if level[v] == depth - 1:
                if level[to[v]] == -1:
                    level[to[v]] = depth
        push[1, 3](array([2, 2, 0]), array([0, 0, -1]), 1)
    "};
    insta::assert_snapshot!(said(source, "run k.tk"));
    let allowed = source.replace("= depth\n", "= depth  # tgc: allow(data-race)\n");
    assert!(found(&allowed, 0).is_empty());
}

#[test]
fn a_literal_index_needs_no_test() {
    for (index, help) in [
        ("a[n, 4]", "so the last is 3"),
        ("a[2, n]", "so the last is 1"),
        ("a[n, -5]", "the first element is at -4"),
        ("a[n + 2, 0]", "test the index first"),
    ] {
        let source = format!("a = zeros((2, 4), int32)\nn = a.sum()\nprint({index})\n");
        let text = said(&source, "run k.tk");
        assert!(text.contains(help), "{text}");
    }
}
