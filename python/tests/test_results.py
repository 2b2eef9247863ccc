"""The notes about results that do not arrive, and their innocent neighbours."""

import pytest

START = """
@cuda.jit
def add_one(a, out):
    i = cuda.grid(1)
    if i < a.size:
        out[i] = a[i] + 1
a = np.arange(100.0)
out = np.zeros_like(a)
"""
# The line of a case's first statement.
FIRST = 10
ON_DEVICE = "d = cuda.to_device(out)\nadd_one[4, 32](a, d)\n"


def findings(folder, program, *flags, status=0):
    folder.write("p.py", START + program)
    folder.run("--report", "report.json", *flags, "p.py", status=status)
    return folder.json("report.json")["diagnostics"]


@pytest.mark.parametrize(
    ("program", "line", "words"),
    [
        (ON_DEVICE + "print(out)", 1, "changed the copy that `cuda.to_device(out)` made"),
        (ON_DEVICE + "d.copy_to_host()\nprint(out)", 2, "thrown away"),
        ("add_one[4, 32](a, cuda.to_device(out))\nprint(out)", 0, "a temporary copy"),
        ("add_one[4, 32](a, out.astype(np.float32))\nprint(out)", 0, "`out.astype(np.float32)`, a temporary copy"),
        ("add_one[4, 32](a, out[a >= 0])\nprint(out)", 0, "a temporary copy"),
        ("def f(x):\n    d = cuda.to_device(x)\n    add_one[4, 32](a, d)\n    return x\nf(out)", 2, "read it back"),
    ],
)
def test_results_in_a_forgotten_copy_are_noted(folder, program, line, words):
    [found] = findings(folder, program)
    assert (found["code"], found["severity"], found["line"]) == ("stale-copy", "note", FIRST + line)
    assert words in found["message"]


def test_a_short_launch_is_noted_and_shown(folder):
    [found] = findings(folder, "add_one[3, 32](a, out)")
    assert found["code"] == "uncovered-output"
    assert "96 threads wrote `out[0:96]` of 100" in found["message"]
    assert [label["line"] for label in found["labels"]] == [FIRST]


def test_innocent_neighbours_get_no_note(folder):
    cases = [
        ON_DEVICE + "wanted = out + 1\nprint(d.copy_to_host(), wanted)",
        ON_DEVICE + "d.copy_to_host(out)\nprint(out)",
        ON_DEVICE + "print(d[3], out)",
        ON_DEVICE + "d.copy_to_host()\nprint(d.copy_to_host())",
        ON_DEVICE + "cuda.synchronize()\nprint(out.shape, len(out))",
        ON_DEVICE + "add_one[4, 32](d, out)\nprint(out)",
        "add_one[4, 32](a, out.copy())\nadd_one[4, 32](a, out)\nprint(out)",
        ON_DEVICE + ON_DEVICE + "print(d.copy_to_host(), out)",
        ON_DEVICE + "result = d.copy_to_host()\nadd_one[4, 32](a, d)\nprint(result, out)",
        ON_DEVICE + "cuda.to_device(a).copy_to_host(out)\nprint(out)",
        ON_DEVICE + "out[:] = a\nprint(out)",
        "add_one[4, 32](a, out.copy())\nb = out.copy()\nadd_one[4, 32](a, b)\nprint(b, out)",
        "add_one[4, 32](a, out.ravel())\nprint(out)",
        "add_one[4, 32](a.astype(np.float32), out[:])\nprint(a, out)",
    ]
    functions = [f"def f(a, out):\n    {case.replace(chr(10), chr(10) + '    ')}\nf(a, out)\n" for case in cases]
    assert findings(folder, "".join(functions)) == []


def test_a_program_that_was_cut_short_might_have_fetched_its_results(folder):
    assert findings(folder, ON_DEVICE + "print(out)\n1 / 0", status=1) == []
    assert [it["code"] for it in findings(folder, ON_DEVICE + "assert out.any()", status=1)] == ["stale-copy"]


def test_flags_and_comments_apply(folder):
    assert findings(folder, ON_DEVICE + "print(out)", "--deny", "stale-copy", status=1)[0]["severity"] == "error"
    assert findings(folder, ON_DEVICE + "print(out)  # tgc: allow(stale-copy)") == []
    assert findings(folder, ON_DEVICE + "print(out)", "--no-checks") == []
