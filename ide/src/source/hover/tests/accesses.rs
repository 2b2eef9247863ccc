//! How accesses coalesce or conflict.

use indoc::indoc;
use insta::assert_snapshot;

/// Only the hovered places, and the verdicts.
fn verdicts(text: &str) -> String {
    let hovers = super::hovers(text);
    let lines = hovers
        .lines()
        .filter(|it| it.starts_with('═') || it.starts_with("**"));
    lines.collect::<Vec<_>>().join("\n")
}

#[test]
fn global_accesses_coalesce_into_sectors() {
    assert_snapshot!(verdicts(indoc! {"
        @kernel
        def k(a: float32[:], m: float32[:, :], wide: float64[:], small: uint8[:]):
            t = threadIdx.x
            $0a[t] = 1
            x = $0a[8 * t] + $0a[0] + a$0[t + 1] + a[$0t]
            $0m[t, 0] += x + $0m[0, t]
            $0wide[t] = x
            atomic.$0add(m, (1, t), 1)
            $0small[t] = 1
            x += $0a[3 * t + 1]
            own = local.array(2, float32)
            $0own[0] = x
            if t == 3:
                $0wide[40] = 0

        h = zeros(256, float32)
        $0h[0] = 1
        k[1, 32](h, zeros((32, 32), float32), zeros(64, float64), zeros(32, uint8))
    "}));
}

#[test]
fn shared_accesses_conflict_in_banks() {
    assert_snapshot!(verdicts(indoc! {"
        @kernel
        def k():
            s = shared.array(2112, float32)
            wide = shared.array(64, float64)
            t = threadIdx.x
            $0s[2 * t] = 1
            $0s[32 * t] = 1
            $0s[33 * t] = 1
            $0wide[t] = $0s[0]
            $0s[t * (1 + t // 32)] = 1
            for power in range(3):
                $0s[t << power] = 1

        k[1, 64]()
    "}));
}

#[test]
fn constant_memory_broadcasts_or_takes_turns() {
    assert_snapshot!(verdicts(indoc! {"
        TABLE = arange(8)

        @kernel
        def k(out):
            table = const.array_like(TABLE)
            out[threadIdx.x] = $0table[3] + $0table[threadIdx.x % 8]

        k[1, 32](zeros(32))
    "}));
}

#[test]
fn a_tile_that_is_read_down_its_columns_is_not_taken_for_records() {
    let verdict = verdicts(indoc! {"
        @kernel
        def k(m):
            x, y = grid(2)
            $0m[x, y] = 1

        k[1, (16, 16)](zeros((64, 64), float32))
    "});
    assert!(verdict.contains("**Not fully coalesced**"), "{verdict}");
}
