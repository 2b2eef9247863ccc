//! Whatever is done to a program, parsing gives a sound tree and errors that can be shown.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};
use tgc_diagnostics::{FileId, Span};

use crate::syntax::ast::{Block, ExprId, ExprKind, Module, StmtKind};
use crate::syntax::parse;

const PROGRAM: &str = r#""""Adds up."""
from numba import cuda
@kernel
def total(a: int32[:], größe=8):
    t = a[blockIdx.x * 0x10
          + 1.5e3]  # the tile
    while t > 0 and not größe:
        if t < 2: break
        elif t: t //= 2
        else:
            for i in range(4): continue
    match t:
        case -1 | _:
            return f"é {t!r:>4} {{ {a[0]=}\n", '\x41'
class P(NamedTuple):
    x: int = 2j
for p in zip(a, lambda x, y=1: x not in y is not ...):
    raise E(p)
else: pass
total[4, 8](a, größe=2)
"#;

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "", " ", "\t", "\n", "\n    ", "\\", "\\\n", "(", ")", "[", "]", "{", "}", " {\n", ":", ",", ";", "=", "!", ".",
    "\"", "'", "\"\"\"", "f\"{", "#", "//", "*", "++", "0", "é", "“", "\u{a0}", "\0", "@", "int ",
    "if ", "else", " for ", " in ", "def ", "class ", "try:", "except:", "lambda", "case ", "return",
];

proptest! {
    #![proptest_config(Config { cases: 1_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn mutated_programs_give_a_sound_tree(edits in prop::collection::vec((any::<Index>(), 0..4_usize, select(PIECES)), 1..5)) {
        let mut text = PROGRAM.to_owned();
        for (place, removed, piece) in edits {
            let start = text.floor_char_boundary(place.index(text.len()));
            text.replace_range(start..text.floor_char_boundary(start + removed), piece);
        }
        let (module, errors) = parse(FileId::default(), &text);
        for span in errors.iter().map(|error| error.span.unwrap()) {
            prop_assert!(text.get(span.range()).is_some(), "{span:?} in {text}");
        }
        let whole = Span::new(FileId::default(), 0..text.len());
        let error_nodes = check_block(&module, &module.body, whole);
        prop_assert!(error_nodes == 0 || !errors.is_empty(), "a silent error in {text}");
    }
}

/// Asserts that each node lies inside its parent, and counts the `Error` nodes.
fn check_block(module: &Module, block: &Block, parent: Span) -> usize {
    let mut errors = 0;
    for statement in block {
        assert!(parent.contains(statement.span), "{statement:?}");
        errors += usize::from(matches!(statement.kind, StmtKind::Error { .. }));
        statement
            .kind
            .for_each_expr(|id| errors += check_expression(module, id, statement.span));
        statement
            .kind
            .for_each_block(|block| errors += check_block(module, block, statement.span));
    }
    errors
}

fn check_expression(module: &Module, id: ExprId, parent: Span) -> usize {
    let expression = &module[id];
    assert!(parent.contains(expression.span), "{expression:?}");
    let mut errors = usize::from(matches!(expression.kind, ExprKind::Error));
    expression
        .kind
        .for_each_child(|child| errors += check_expression(module, child, expression.span));
    errors
}
