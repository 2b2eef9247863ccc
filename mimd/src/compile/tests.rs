use std::sync::Arc;

use indoc::indoc;
use insta::assert_snapshot;
use tgc_compiler::Imports;
use tgc_diagnostics::{SourceFile, Sources};

use crate::assemble::{Unit, link};

struct Beside;

impl Imports for Beside {
    fn read(&self, module: &str) -> Result<SourceFile, String> {
        let text = "def power(x, n):\n    for _ in range(n):\n        x *= x\n    return x\n";
        Ok(SourceFile::new(format!("{module}.tk"), text))
    }
}

/// The diagnostics, then the text.
fn compiled(source: &str) -> String {
    let compiled = super::compile(Arc::new(SourceFile::new("test.tk", source)), &Beside);
    let diagnostics = compiled.diagnostics.iter().map(|it| {
        let line = it.span.map_or(0, |span| compiled.sources.start(span).line);
        let help = it.help.as_deref().unwrap_or("-");
        format!(
            "{line}: {:?} {:?}: {} ({help})\n",
            it.severity, it.code, it.message
        )
    });
    diagnostics.collect::<String>() + compiled.text.as_deref().unwrap_or_default()
}

#[test]
fn recursion_needs_no_locals_and_host_code_is_ignored() {
    assert_snapshot!(compiled(indoc! {"
        def fact(n):
            if n < 2:
                return 1
            return n * fact(n - 1)

        def main(pe):
            return fact(pe % 10)

        print(main(3), no_such_name)
    "}));
}

#[test]
fn loops_test_at_the_bottom_and_share_slots() {
    assert_snapshot!(compiled(indoc! {"
        def main(pe):
            a, b = 0, 1
            for i in range(pe):
                a, b = b, a + b
            squares = local.array(8, uint8)
            while a != 0:
                squares[a] = a * a
                a //= 2
            return squares[1] + b
    "}));
}

#[test]
fn tuples_matches_and_messages() {
    assert_snapshot!(compiled(indoc! {r#"
        def split(n, by):
            return n // by, n % by

        def main(pe):
            high, low = split(100, pe)
            match low:
                case 0 | 5:
                    print(f'{{"{high:4d}"}}', pe > 1)
                case _:
                    assert high > 0, "too small"
            return int32(pe * -0.5)
    "#}));
}

#[test]
fn other_pes_libraries_and_native_code() {
    assert_snapshot!(compiled(indoc! {"
        from mimd import external, pe_count, remote
        from native import power

        def gcd(a, b):
            return external()

        def main(pe):
            mine = local.array(2, int32)
            mine[1] = power(gcd(pe, 6), 2)
            syncthreads()
            return remote(mine, (pe + 1) % pe_count(), 1)
    "}));
}

#[test]
fn mistakes_are_explained() {
    let programs = [
        "def start(pe):\n    return 0\n",
        "def main():\n    return 0\n",
        "@kernel\ndef main(pe):\n    pass\n",
        "def main(pe):\n    print(pe)\n",
        "def main(pe):\n    return float32(pe)\n",
        "def main(pe):\n    return pe, pe\n",
        "def main(pe):\n    return grid(1)\n",
        "def main(pe):\n    return int32(pe * 5000000000)\n",
        "def main(pe):\n    a = shared.array(4, int32)\n    b = local.array(4, uint32)\n    return syncthreads_or(pe)\n",
        "def main(pe):\n    return int32(uint64(pe) // uint64(pe + 1))\n",
    ];
    assert_snapshot!(programs.map(compiled).concat());
}

#[test]
fn a_library_exports_its_functions_of_numbers() {
    let file = |text| Arc::new(SourceFile::new("test.tk", text));
    let library = file(indoc! {"
        def _first(a):
            return a[0]

        def total(a: int32[:]):
            return a[0] + a[1]

        def half(x: float32):
            return x / 2

        def gcd(a, b):
            return a if b == 0 else gcd(b, a % b)
    "});
    let library = super::compile_library(library, &Beside).text.unwrap();
    assert_snapshot!(library);

    let program = file(indoc! {r#"
        from mimd import external

        def gcd(a, b):
            return external()

        def main(pe):
            assert pe != 9, "nine"
            print(f"{pe:3d}", float32(pe) * 1e-9 if pe else float32(2))
            return gcd(pe, 12)
    "#});
    let program = super::compile(program, &Beside).text.unwrap();
    let mut sources = Sources::default();
    let units = [(program, Some(4)), (library, None)].map(|(text, pes)| Unit {
        file: sources.add(SourceFile::new("test.mog", &text)),
        pes,
    });
    let linked = link(&sources, &units).unwrap();
    assert!(linked.headroom.is_some(), "the stack's depth is proven");
}
