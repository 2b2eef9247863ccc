//! The trees of valid programs, and what is left of broken ones.

use indoc::indoc;
use tgc_diagnostics::{FileId, SourceFile};

use super::{codes, rendered_errors, tree};
use crate::syntax::{dump_tokens, parse};

#[track_caller]
fn source_and_tree(source: &str) -> String {
    assert_eq!(rendered_errors(source), "");
    format!("{source}\n{}", tree(source))
}

#[test]
fn statements() {
    let shown = source_and_tree(indoc! {"
        import numpy as np, a.b
        from ..numba import (cuda, float32 as f,)
        from math import *
        @cuda.jit(device=True)
        def f(a: float32[:, :], n=1) -> int:
            global g, h
            x = y, z = t; x //= 2; w: int = 0;
            for i, j in a:
                if i: break
                elif j: continue
                else: pass
            while x: assert x, 'why'
            match x:
                case -1 | (2):
                    return
                case _: return 1,
    "});
    insta::assert_snapshot!(shown);
}

#[test]
fn lambdas_classes_and_word_operators() {
    let shown = source_and_tree(indoc! {"
        class P(NamedTuple):
            x: int = 2j
        for a in b in c:
            raise E(not a not in b, a is not None, f'{a in b}')
        else:
            f = lambda x, y=1: x[..., y] if x else y
    "});
    insta::assert_snapshot!(shown);
}

#[test]
fn precedence_and_chains() {
    let shown = source_and_tree(indoc! {"
        a - b + c * d // e
        -a ** -b ** c
        a | b ^ c & d << e
        not a < b <= c or d and e and f
        (a < b) < c
        a if b else c if d else e
        k[(2, 2), 8](a[(i, j)], b[1:, ::2].c, n=[(), None])
    "});
    insta::assert_snapshot!(shown);
}

#[test]
fn literals() {
    let shown = source_and_tree(indoc! {r#"
        0, 0_0, 1_000, 0xFF, 0o17, 0b1_0, 18446744073709551616
        1., .5, 1_0.2_5e-1, 09.5, 1E3, 1if größe else 瓦片
        "a\n\x41\101\u00e9\U0001F642\d\
        b" r'\n\'' '''"it's"
        '''
        "{" f"{{{a!r}}} {b = } {c=:>8.3f} {f"{d["k"]:x}"} {e != 1}"
    "#});
    insta::assert_snapshot!(shown);
}

#[test]
fn broken_lines_keep_their_names_and_blocks() {
    let source = indoc! {"
        @kernel
        def f(a b, *rest:
            int n = 3
            x, a[i] = yield 0
            for k in range(n) +:
                if k = 1:
                    break
                else if k:
                    y = k
            try:
                z = 1
            except E as e:
                z = 2
            return z
        class Point:
            pass
        w = (1 +
        v = 2
            u = 3
    "};
    insta::assert_snapshot!(format!("{source}\n{}", tree(source)));
}

#[test]
fn tokens() {
    let source = "if a:  # why\n\n    x += (1,\n  2.0)\nprint('é')";
    insta::assert_snapshot!(dump_tokens(&SourceFile::new("test.tk", source)));
}

#[test]
fn unusual_layouts_are_accepted() {
    for source in [
        "",
        "\n  \n\t# only a comment",
        "if a:\n\tif b:\n\t\tx = 1\n\ty = 2\n",
        "if a:\n  x = 1\n      # odd comment\n  y = 2\n   ",
        "x = 1 + \\\n        2\ny = 3 \\\n\n",
        "\x0cif a:\n\x0c    x = 1\n\x0c\n",
        "if a:\n\\\n    x = 1\n    y = 2\n",
        "def f():\n    if a:\n        global x\n    elif x:\n        pass\n",
        "x = (\n1\n    +\n  2\n)\n",
        "match = 1\ncase = match\nmatch(case)\nmatch[1]: int = 2\n_ = 3\n",
        "match (a, b):\n    case 1: case = _\n",
    ] {
        assert_eq!(codes(source), [], "{source:?}");
    }
}

#[test]
fn spans_cover_the_text_of_each_expression() {
    let source = "y = (a + b) * f'é {c[1:]}'";
    let (module, _) = parse(FileId::default(), source);
    let texts: Vec<_> = module
        .exprs
        .values()
        .map(|expr| &source[expr.span.range()])
        .collect();
    let expected = [
        "y",
        "a",
        "b",
        "a + b",
        "c",
        "1",
        "1:",
        "c[1:]",
        "f'é {c[1:]}'",
        &source[4..],
    ];
    assert_eq!(texts, expected);
}

#[test]
fn two_spellings_of_a_letter_are_one_name() {
    assert_eq!(tree("cafe\u{301}"), tree("caf\u{e9}"));
}
