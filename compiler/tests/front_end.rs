//! The front end, from source text to IR or to rendered errors.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use tgc_assembler::{FunctionKind, Number, Type};
use tgc_compiler::{Compilation, Entry, Imports, Options, Stage, compile, kernels, print_stage};
use tgc_diagnostics::{Code, Colour, SourceFile, render};

/// Files by module name.
struct Library<'a>(&'a [(&'a str, &'a str)]);

impl Imports for Library<'_> {
    fn read(&self, module: &str) -> Result<SourceFile, String> {
        let (_, text) = self
            .0
            .iter()
            .find(|it| it.0 == module)
            .ok_or("there is no such file")?;
        Ok(SourceFile::new(format!("{module}.tk"), text))
    }
}

const LIBRARY: Library<'_> = Library(&[("library", "def double(x):\n    return 2 * x\n")]);

fn file(text: &str) -> Arc<SourceFile> {
    Arc::new(SourceFile::new("case.tk", text))
}

fn unoptimised() -> Options {
    let mut options = Options::default();
    options.optimise = false;
    options
}

fn codes(compilation: &Compilation) -> Vec<Code> {
    compilation.diagnostics.iter().map(|it| it.code).collect()
}

/// Snapshots each file of a folder, above what `show` makes of it.
fn snapshot_each(folder: &str, show: impl Fn(&str) -> String) {
    let cases = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests")
        .join(folder);
    for entry in fs::read_dir(cases).unwrap() {
        let path = entry.unwrap().path();
        let source = fs::read_to_string(&path).unwrap();
        let name = format!("{folder}_{}", path.file_stem().unwrap().display());
        insta::assert_snapshot!(name, format!("{source}\n-----\n{}", show(&source)));
    }
}

#[test]
fn sources_lower_to_these_functions() {
    snapshot_each("lowering", |source| {
        let printed = print_stage(file(source), &LIBRARY, &unoptimised(), Stage::Ir);
        assert!(!printed.diagnostics.iter().any(|it| it.is_error()));
        printed.text.unwrap()
    });
}

#[test]
fn mistakes_get_these_errors() {
    snapshot_each("errors", |source| {
        let Compilation {
            sources,
            diagnostics,
            ..
        } = compile(file(source), &LIBRARY, &unoptimised());
        diagnostics
            .iter()
            .map(|it| render(it, &sources, Colour::Plain))
            .collect()
    });
}

#[test]
fn a_read_before_any_assignment_still_leaves_a_program() {
    let scalar = compile(file("print(x)\nx = 1\nx = 2\n"), &LIBRARY, &unoptimised());
    assert_eq!(codes(&scalar), [Code::UninitializedRead]);
    assert!(scalar.program.is_some());
    let array = compile(
        file("print(x[0])\nx = zeros(1)\n"),
        &LIBRARY,
        &unoptimised(),
    );
    assert_eq!(codes(&array), [Code::UninitializedRead]);
    assert!(array.program.is_none());
}

#[test]
fn a_launch_with_round_brackets_is_one_mistake() {
    let source = "@kernel\ndef k(a, b):\n    a[0] = b[0]\nk(2, 4)(zeros(1), ones(1))\n";
    let compilation = compile(file(source), &LIBRARY, &unoptimised());
    assert_eq!(codes(&compilation), [Code::TypeMismatch]);
}

#[test]
fn a_tuple_that_keeps_doubling_meets_a_limit() {
    let source = format!("t = (1, 2)\n{}", "t = t + t\n".repeat(40));
    let compilation = compile(file(&source), &LIBRARY, &unoptimised());
    assert_eq!(codes(&compilation), [Code::Limit]);
}

#[test]
fn files_may_import_each_other_in_a_circle() {
    let library = Library(&[
        (
            "even",
            "from odd import *\nN = 4\ndef even(n):\n    return n == 0 or odd(n - 1)\nprint(N)\n",
        ),
        (
            "odd",
            "from even import even as other\ndef odd(n):\n    return n != 0 and other(n - 1)\n",
        ),
    ]);
    let source = "import even as parity\nfrom even import N, odd\nM = N * 2\nprint(parity.even(M), odd(N))\n";
    let compilation = compile(file(source), &library, &unoptimised());
    assert_eq!(codes(&compilation), []);
    let names: Vec<String> = compilation
        .program
        .unwrap()
        .functions
        .into_iter()
        .map(|it| it.name)
        .collect();
    assert_eq!(names, ["host", "even", "odd"]);
}

const TWO_KERNELS: &str = "
def corner(m):
    return m[0][0]

@kernel
def first(m, v: float32[:], n, scale=0.5):
    v[n] = corner(m) * scale

@kernel
def second(a):
    a[0] = 1

second[1, 1](zeros(1))
";

#[test]
fn a_kernels_parameters_are_described() {
    let found = kernels(file(TWO_KERNELS), &LIBRARY).kernels;
    assert_eq!([&found[0].name, &found[1].name], ["first", "second"]);
    let parameters = &found[0].parameters;
    let dimensions: Vec<_> = parameters.iter().map(|it| it.used_as_array).collect();
    assert_eq!(dimensions, [Some(2), Some(1), None, None]);
    assert_eq!(parameters[1].annotation, "float32[:]".parse().ok());
    assert_eq!(parameters[3].default, Some(Number::Float64(0.5)));
}

#[test]
fn a_direct_launch_has_one_kernel_and_no_host_code() {
    let parameters: Vec<Type> = vec!["int64[:]".parse().unwrap()];
    let mut options = unoptimised();
    options.entry = Entry::Kernel {
        name: "second".to_owned(),
        parameters: parameters.clone(),
    };
    let functions = compile(file(TWO_KERNELS), &LIBRARY, &options)
        .program
        .unwrap()
        .functions;
    assert_eq!(functions.len(), 1);
    assert_eq!(
        (functions[0].kind, functions[0].parameters[0].value_type),
        (FunctionKind::Kernel, parameters[0])
    );
}

/// The IR of a program that must have no mistakes.
fn ir_of(source: String) -> String {
    let lower = move || print_stage(file(&source), &LIBRARY, &unoptimised(), Stage::Ir);
    let printed = std::thread::Builder::new()
        .stack_size(16 << 20)
        .spawn(lower)
        .unwrap()
        .join()
        .unwrap();
    assert_eq!(printed.diagnostics, []);
    printed.text.unwrap()
}

#[test]
fn a_type_widens_through_deeply_nested_loops() {
    let loops: String = (0..150)
        .map(|depth| format!("{}for i{depth} in range(1):\n", " ".repeat(depth)))
        .collect();
    let ir = ir_of(format!(
        "s = 0\n{loops}{}s += 0.5\nprint(s)\n",
        " ".repeat(150)
    ));
    assert!(ir.contains("{float64}"));
}

#[test]
fn a_result_comes_back_along_a_long_chain_of_calls() {
    let chain: String = (0..2000)
        .map(|n| format!("def f{n}(x):\n    return f{}(x)\n", n + 1))
        .collect();
    let ir = ir_of(format!(
        "{chain}def f2000(x):\n    return float32(x)\nprint(f0(1))\n"
    ));
    assert!(ir.contains("{float32}"));
}

#[test]
fn endless_specialisation_meets_a_limit() {
    for source in [
        "def f(s):\n    f(s + 'a')\nf('')\n",
        "def f(t):\n    f((t, 1))\nf(1)\n",
    ] {
        let found = codes(&compile(file(source), &LIBRARY, &unoptimised()));
        assert_eq!(found, [Code::Limit]);
    }
}

fn diagnose(source: &str) -> Compilation {
    compile(file(source), &LIBRARY, &Options::default())
}

#[test]
fn limits_that_multiply_meet_one_budget() {
    let growing = "def f(x, n):\n    if n > 0:\n        f(x + (1,), n - 1)\nf((1,), 3)\n";
    let wide = format!(
        "def f(t):\n{}{}f((1,))\n",
        "    t = t + t\n".repeat(16),
        "    t = t\n".repeat(5000)
    );
    for source in [growing, &wide] {
        let compilation = diagnose(source);
        assert_eq!(codes(&compilation), [Code::Limit]);
        assert!(compilation.diagnostics[0].message.contains("too much work"));
    }
}

#[test]
fn many_arms_with_a_variable_each_give_little_code() {
    let each = |line: &dyn Fn(usize) -> String| (0..200).map(line).collect::<String>();
    let source = format!(
        "def f(n):\n{}    if n < 0:\n        pass\n{}    return 0{}\nprint(f(random.randint(200)))\n",
        each(&|i| format!("    x{i} = 0\n")),
        each(&|i| format!("    elif n == {i}:\n        x{i} = {i}\n")),
        each(&|i| format!(" + x{i}")),
    );
    let instructions = diagnose(&source).program.unwrap().code.len();
    assert!(instructions < 200 * 50, "{instructions}");
}

#[test]
fn zeros_of_two_signs_race() {
    let source = "@kernel\ndef k(a):\n    a[0] = 0.0 if threadIdx.x else -0.0\nk[1, 8](zeros(8))\n";
    assert_eq!(codes(&diagnose(source)), [Code::DataRace]);
}

#[test]
fn a_guess_causes_no_error() {
    let grey = "@kernel\ndef k(rgb, out):\n    x, y = grid(2)\n    r, g, b = rgb[y, x]\n    out[y, x] = r + g + b\n";
    assert_eq!(codes(&diagnose(grey)), []);
    let pair = diagnose("@kernel\ndef k(pair, out):\n    x, y = pair\n    out[grid(1)] = x + y\n");
    assert!(pair.program.is_some() && !pair.diagnostics[0].is_error());
    for wrong_for_any_types in [
        "a[0] = grid(4)",
        "return a[0]",
        "s = shared.array(n, float32)",
        "x = a[0] / 2\n    a[x] = n",
        "for i in range(n / 2): a[i] = 0",
    ] {
        let compilation = diagnose(&format!(
            "@kernel\ndef k(a, n):\n    {wrong_for_any_types}\n"
        ));
        assert!(compilation.program.is_none(), "{wrong_for_any_types}");
    }
}
