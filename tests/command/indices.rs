//! Indices: those that count from the end, those of views, and the notes for what a GPU would refuse.

use crate::folder::{Folder, all_codes};

/// A `.py` file with one kernel, `k(m, out)`, on 4 threads. `m` has the shape (4, 6).
fn numba_kernel(body: &str) -> Folder {
    let source = indoc::formatdoc! {"
        import numpy as np
        from numba import cuda

        @cuda.jit
        def k(m, out):
            i = cuda.grid(1)
            {body}

        out = np.zeros(4, np.int64)
        k[1, 4](np.arange(24).reshape(4, 6), out)
        print(out)
    "};
    Folder::with(&[("k.py", &source)])
}

#[test]
fn a_computed_negative_index_wraps_with_a_note() {
    let folder = numba_kernel("out[i] = m[i - 2, -1]");
    let lines = ["run k.py", "run k.py -O0", "run k.py --no-checks"];
    let denied = folder.transcript(1, &["run k.py --deny negative-index"]);
    insta::assert_snapshot!(folder.transcript(0, &lines) + &denied);
}

#[test]
fn a_negative_index_that_folds_keeps_its_note() {
    let folder = numba_kernel("j = -1; out[i] = m[i, j]");
    assert_eq!(all_codes(&folder.json("run k.py", 0)), ["negative-index"]);
}

#[test]
fn the_host_counts_from_the_end_with_no_note() {
    let source = "import numba\nimport numpy as np\na = np.arange(3)\nfor i in range(3):\n    print(a[i - 2])\n";
    let folder = Folder::with(&[("host.py", source)]);
    assert_eq!(folder.output("run host.py"), "1\n2\n0\n");
    assert_eq!(all_codes(&folder.json("run host.py", 0)), [""; 0]);
}

#[test]
fn analysis_and_the_run_show_an_element_as_it_is_written() {
    let mut shown = String::new();
    for body in [
        "out[i] = m[i - 5, 0]",
        "out[i] = m[:, i + 3][0]",
        "out[i] = m[1:3:2, i + 3][0]",
        "out[i] = m.T[0, i + 1]",
        "out[i] = m.reshape(2, 1, 2, 2, 3)[1, 0, 1, 0, i]",
        "column = m[:, 2]; column[i // 2] = i",
    ] {
        let folder = numba_kernel(body);
        shown += &folder.transcript(1, &["check k.py --static", "run k.py"]);
    }
    insta::assert_snapshot!(shown);
}

#[test]
fn the_new_checks_survive_as_ir_and_as_assembly() {
    let folder = numba_kernel("out[i] = m[:, i - 1][3]");
    for (emit, file) in [("--emit ir", "k.tir"), ("", "k.tgpu"), ("", "k.tgb")] {
        folder.output(&format!("build k.py -o {file} {emit}"));
        let line = format!("run {file}");
        assert_eq!(all_codes(&folder.json(&line, 0)), ["negative-index"]);
        assert_eq!(folder.output(&(line + " --no-checks")), "[23 18 19 20]\n");
    }
}

#[test]
fn indices_that_fit_an_int32_are_computed_in_one() {
    let folder = numba_kernel("if 0 < i < m.shape[0] - 1: out[i] = m[i - 1, i + 1]");
    folder.output("build k.py -o k.tgpu");
    let assembly = folder.read("k.tgpu");
    let kernel = &assembly[assembly.find(".kernel").unwrap()..];
    for needless in ["WRAP", "TO.I64", "I64TO"] {
        assert!(!kernel.contains(needless), "{kernel}");
    }
}

#[test]
fn what_a_gpu_would_refuse_gets_a_note() {
    for (body, launch, element, is_portable) in [
        ("pass", "1, (1, 1, 64)", "int32", true),
        ("pass", "1, (1, 1, 65)", "int32", false),
        ("pass", "(1, 65535), 1", "int32", true),
        ("pass", "(1, 65536), 1", "int32", false),
        ("pass", "(1, 1, 65536), 1", "int32", false),
        ("atomic.add(a, 0, 1)", "1, 2", "float32", true),
        ("atomic.add(a, 0, 1)", "1, 2", "int16", false),
        ("atomic.exch(a, 0, 1)", "1, 2", "uint32", true),
        ("atomic.exch(a, 0, 1)", "1, 2", "float32", false),
        (
            "a[0] = a[0]; a[0].v = a[0].v",
            "1, 1",
            "[('v', int32, (2,))]",
            true,
        ),
        ("a[:] = a", "1, 1", "[('v', int32, (2,))]", false),
        ("print(f'{a[0]}')", "1, 1", "int32", true),
        ("print(f'{a[0]:3}')", "1, 1", "int32", false),
    ] {
        let source = format!(
            "@kernel\ndef k(a):\n    {body}\nk[{launch}](zeros(1, {element}))\nprint(f'{{1:3}}')\n"
        );
        let report = Folder::with(&[("k.tk", &source)]).json("run k.tk", 0);
        let expected: &[&str] = if is_portable { &[] } else { &["not-portable"] };
        assert_eq!(all_codes(&report), expected, "{source}");
    }
}

#[test]
fn a_bad_index_of_a_tuple_or_of_random_states_is_told_in_the_users_words() {
    let random = indoc::indoc! {"
        @kernel
        def k(rng, out):
            out[0] = xoroshiro128p_uniform_float32(rng, 2)

        k[1, 1](create_xoroshiro128p_states(2, 1), zeros(1))
    "};
    let shown = [
        numba_kernel("steps = (1, 2, 4); out[i] = steps[i]").transcript(1, &["run k.py"]),
        Folder::with(&[("k.tk", random)]).transcript(1, &["run k.tk"]),
    ];
    insta::assert_snapshot!(shown.concat());
}

#[test]
fn reshaping_a_transposed_argument_and_copying_an_array_get_notes() {
    let source = indoc::indoc! {"
        import numpy as np
        from numba import cuda

        @cuda.jit
        def k(m, out):
            out[:] = m.ravel()

        out = np.zeros(6, np.int64)
        k[1, 1](np.arange(6).reshape(2, 3).T, out)
        print(out)
    "};
    insta::assert_snapshot!(Folder::with(&[("k.py", source)]).transcript(0, &["run k.py"]));
}
