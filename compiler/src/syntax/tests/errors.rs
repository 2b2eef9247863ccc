//! One mistake gives one error, of the right kind, in words that a beginner can act on.

use tgc_diagnostics::Code;

use super::{codes, rendered_errors};

/// Checks that each source gives exactly one error, with this code, and renders them all.
#[track_caller]
fn one_error_each(code: Code, sources: &[&str]) -> String {
    let wrong = sources.iter().filter(|source| codes(source) != [code]);
    let wrong: Vec<_> = wrong
        .map(|source| format!("{source}\n{}", rendered_errors(source)))
        .collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    sources
        .iter()
        .map(|source| format!("=== {source:?}\n{}", rendered_errors(source)))
        .collect()
}

#[test]
fn headers_and_blocks() {
    let shown = one_error_each(
        Code::Syntax,
        &[
            "if a < b\n    x = 1\nelse:\n    x = 2",
            "def f(a)\n    return a",
            "while a x += 1",
            "match x\n    case 1:\n        pass",
            "if:\n    x = 1",
            "def f:\n    return 1",
            "def (a):\n    return a",
            "def f(1):\n    return 1",
            "for i range(4):\n    break",
            "whlie a:\n    break",
            "if a:\n    x = 1\nelse a > 2:\n    x = 2",
            "if a:\n    x = 1\nx = 2\nelse:\n    x = 3",
            "def f():\nreturn 1",
            "if a:",
            "@kernel\nx = 1",
            "x = 1\n    y = 2\n    z = 3\nw = 4",
            "def f():\n    if a:\n        x = 1\n      y = 2\n      z = 3\n    return x",
            "if a:\n    x = 1\n\ty = 2\n\tz = 3",
            "if a: if b: x = 1",
            "match x:\n    y = 1",
            "match x:\n    case _:\n        pass\n    case 1:\n        pass",
            "case 1:\n    pass",
            "except E:\n    pass",
            "break",
            "while a:\n    def f():\n        continue",
            "if a: return",
            "fori in range(4):\n    break",
            "def f(a):\n    global a",
            "def f():\n    x = 1\n    global x",
        ],
    );
    insta::assert_snapshot!(shown);
}

#[test]
fn habits_from_other_languages() {
    let shown = one_error_each(
        Code::Syntax,
        &[
            "if a:\n    x = 1\nelse if b:\n    x = 2\nelse:\n    x = 3",
            "if a = 1:\n    pass",
            "if a && b:\n    pass",
            "x = a || b",
            "x = !a",
            "i++",
            "a[i--] = 1",
            "if a => 1: pass",
            "x = a ? b : c",
            "x := 1",
            "if (a < b)\n{\n    x = 1\n}\ny = 2",
            "if (a < b) {\n    x = 1\n}\ny = 2",
            "// don't (yet",
            "x = 1 // the first",
            "x = 1 /* first */",
            "int x = 1",
            "def f(int n):\n    return n",
            "void f(int n):\n    return n",
            "for (i = 0; i < n; i++):\n    continue",
            "add<<<1, 32>>>(a)",
            "x = (int) y",
            "atomicAdd(&a[0], 1)",
            "print \"hello\"",
            "x = 1.0f",
        ],
    );
    insta::assert_snapshot!(shown);
}

#[test]
fn characters_strings_and_brackets() {
    let shown = one_error_each(
        Code::Syntax,
        &[
            "print(“it is”, x)",
            "if a:\n\u{a0}\u{a0}x\u{a0}= 1\n  y = 2",
            "x = a − b",
            "x = $a",
            "x = 2n",
            "x = 007",
            "x = 1 + \\ \ny",
            "x = 1 + \\\n",
            "print(\"hello)\nx = 1",
            "\"\"\"Adds up\nall the numbers.\n\nx = 1",
            "x = '\\x4'",
            "print(f'{x')",
            "print(f'x}')",
            "print(f'{}')",
            "print(f'{x!z}')",
            "print(f'é {x +}')",
            "x = f(a,\n      g(b)\ny = 2",
            "if f(a:\n    x = 1\nelse:\n    x = 2",
            "x = f(a[i)",
            "x = f(a))",
            "f(g(a, dtype=int32, b)",
        ],
    );
    insta::assert_snapshot!(shown);
}

#[test]
fn expressions_and_targets() {
    let shown = one_error_each(
        Code::Syntax,
        &[
            "x =",
            "x = a + * b",
            "x = a.",
            "f(a b)",
            "my total = 1",
            "x = a if b",
            "lambda = 0.5",
            "x = lambda * 2",
            "f = lambda x",
            "f = lambda a, a: a",
            "x = a is not",
            "x = 0x1j",
            "in = 1",
            "a(i) = 1",
            "a + b = c",
            "x, 1 = t",
            "True = 1",
            "a, b += 1",
            "f(a=1, 2)",
            "f(a=1, a=2)",
            "def f(a, a): pass",
            "def f(a=1, b): pass",
            "from numba",
        ],
    );
    insta::assert_snapshot!(shown);
}

#[test]
fn python_outside_the_language() {
    let shown = one_error_each(
        Code::Unsupported,
        &[
            "@dataclass\nclass Point:\n    def size(self):\n        return 1",
            "f = lambda **x: x",
            "class P(NamedTuple):\n    def size(self):\n        return 1",
            "def f():\n    class C(Enum):\n        A = 1",
            "try:\n    x = 1\nexcept E as e:\n    x = 2\nelse:\n    x = 3\nfinally:\n    x = 4",
            "with a as b:\n    pass",
            "if a: raise",
            "raise E from e",
            "del a",
            "def f():\n    yield 1",
            "async def f():\n    return 1",
            "def f():\n    nonlocal x",
            "x = [i for i in range(4)]",
            "x = sum(i for i in a)",
            "x = {\n    1: 2,\n}",
            "x = {1, 2}",
            "a, *b = t",
            "def f(**named): pass",
            "def f(*args, last): pass",
            "def f(a, *, b): pass",
            "if (n := 1) > 0: pass",
            "x = b'a'",
            "x = f'{a:{width}}'",
            "match x:\n    case 'a':\n        pass",
            "match x:\n    case 1 if a:\n        pass",
        ],
    );
    insta::assert_snapshot!(shown);
}

#[test]
fn every_mistake_of_a_file_is_reported_in_order() {
    let source = "x = (1\ndef f(a)\n    y = 007\n    del y\nbreak\nz = 'a\n";
    let mut sources = tgc_diagnostics::Sources::default();
    let file = sources.add(tgc_diagnostics::SourceFile::new("test.tk", source));
    let (_, errors) = super::parse(file, source);
    let lines: Vec<_> = errors
        .iter()
        .map(|error| sources.start(error.span.unwrap()).line)
        .collect();
    assert_eq!(lines, [1, 2, 3, 4, 5, 6]);
}
