//! Types that the machine lacks, and the two sets of typing rules.

use super::hovers;
use crate::fixture::Fixture;

#[test]
fn values_are_shown_in_their_source_types() {
    let shown = hovers(
        "\
@kernel
def k(z, m, deep):
    t = threadIdx.x
    $0w = $0z[1, t] + 0.5 + t * 1j
    $0n = uint64(18446744073709551615) - uint64(t)
    $0h = float16(0.1 * t)
    $0back = m[::-1, t]
    z[1, t] = w + n + h + back[0] + $0deep[0, 1, 0, 1]

k[1, 3](zeros((2, 3), complex64), arange(6).reshape(2, 3), ones((1, 2, 2, 2), float16))
",
    );
    for expected in [
        "0.5+2j",
        "18446744073709551613",
        "0.2",
        "`z` has shape `(2, 3)`",
        "`back` has shape `(2,)` in thread 0",
        "[0, 1, 1]",
    ] {
        assert!(shown.contains(expected), "{expected} in {shown}");
    }
}

fn described(name: &str, text: &str) -> String {
    let fixture = Fixture::named(name, text);
    let hover = fixture.source().describe(fixture.cursor);
    hover.map(|it| it.markdown).unwrap_or_default()
}

#[test]
fn hover_says_which_rules_hold_and_where_numba_is_wider() {
    let text = "@kernel\ndef k(a):\n    t = threadIdx.x\n    s = t * t\n    a[t] = s\nk[1, 2](zeros(2, int32))\n";
    let at = |word: &str| described("k.tk", &text.replacen(word, &format!("$0{word}"), 1));
    let wider = "Typed by the rules of .tk; Numba would compute this in `int64`.";
    assert!(at("s = ").ends_with(wider));
    assert_eq!(at("* t"), format!("```tk\nt * t: int32\n```\n\n{wider}"));
    assert!(!at("t = ").contains("Typed"));
    assert!(at("k(a)").ends_with("Typed by the rules of .tk."));
    let python =
        "from numba import cuda\n@cuda.jit\ndef k(a):\n    $0i = cuda.grid(1)\n    a[i] = 1\n";
    assert!(described("k.py", python).ends_with("Typed by Numba's rules."));
}

#[test]
fn a_record_shows_each_field_in_each_thread() {
    insta::assert_snapshot!(hovers(
        "\
import numpy as np
POINT = np.dtype([('x', float32), ('z', complex64), ('at', int32, (2,))])

@kernel
def k(points):
    spots = shared.array(4, POINT)
    t = threadIdx.x
    points[t].x = t * 0.5
    points[t].at[1] = 10 - t
    $0p = $0points[t]
    if t < 2:
        spots[t].x = p.x
    $0q = spots[t]

points = zeros(4, POINT)
k[1, 4](points)
$0last = points[3]
",
    ));
}
