"""`--shake`, by the flag and by `tgc.configure`."""

import pytest

HIDDEN = """
    @cuda.jit
    def last(a, out, where):
        i = cuda.grid(1)
        out[0] = 2 * a[i]
        cuda.atomic.exch(where, 0, i)
        print(i)

    a, out, where = np.ones(2), np.zeros(1), np.zeros(1, np.int32)
    for _ in range(2):
        last[2, 1](a, out, where)
    print(a, out, where)
"""


@pytest.mark.parametrize(
    ("flags", "start"), [(["--shake"], ""), ([], "\n    import tgc\n    tgc.configure(shake=True)\n")]
)
def test_shaking_finds_more_and_changes_nothing(folder, flags, start):
    folder.write("plain.py", HIDDEN)
    plain = folder.run("plain.py", status=0)
    assert (plain.stdout, plain.stderr) == ("0\n1\n0\n1\n[1. 1.] [2.] [1]\n", "")
    folder.write("shaken.py", start + HIDDEN)
    shaken = folder.run(*flags, "shaken.py", status=1)
    assert shaken.stdout == plain.stdout
    assert shaken.stderr.count("error[data-race]") == 1
    assert shaken.stderr.count("warning[order-dependent]: `where[0]` is 1 or 0") == 1


def test_shaking_needs_the_checks(folder):
    folder.write("plain.py", HIDDEN)
    assert "cannot be used with" in folder.run("--shake", "--no-checks", "plain.py", status=2).stderr
