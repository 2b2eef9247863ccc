"""`python -m tgc`, its captures, and `pytest --tgc`."""

import json
import multiprocessing
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

RACY = """
    @cuda.jit
    def reverse(a):
        tile = cuda.shared.array(8, np.int32)
        t = cuda.threadIdx.x
        tile[t] = a[t]
        a[t] = tile[7 - t]
"""
LAUNCHES = """
    a = cuda.to_device(np.arange(8, dtype=np.int32))
    for _ in range(3):
        reverse[1, 8](a)
    print(a.copy_to_host())
"""


def test_a_race_is_printed_once_and_the_script_goes_on(folder):
    folder.write("race.py", RACY + LAUNCHES)
    done = folder.run("--report", "report.json", "race.py", status=1)
    assert done.stdout == "[7 6 5 4 3 2 1 0]\n"
    assert done.stderr.count("error[data-race]") == 1
    assert "race.py:8:12" in done.stderr
    report = folder.json("report.json")
    checked = folder.command("check", "--json", "race.py", status=1).stdout
    (folder.path / "checked.json").write_text(checked)
    assert report["diagnostics"] == folder.json("checked.json")["diagnostics"]
    assert list(report) == list(folder.json("checked.json"))
    assert [list(it) for it in report["launches"]] == [list(it) for it in folder.json("checked.json")["launches"]]
    for flags in (["--allow", "data-race"], ["--no-checks", "--jobs", "2"]):
        assert folder.run(*flags, "race.py").stderr == ""


def test_the_script_has_its_own_arguments_folder_and_status(folder):
    (folder.path / "app").mkdir()
    folder.write("app/beside.py", "STATUS = 7", prelude="")
    folder.write("app/main.py", "import sys, beside\nprint(__name__, sys.argv)\nsys.exit(beside.STATUS)", prelude="")
    done = folder.run("app/main.py", "--report", "-m", "--", "x", status=7)
    assert done.stdout == "__main__ ['app/main.py', '--report', '-m', '--', 'x']\n"
    folder.write(
        "tool.py",
        "import sys\nfrom numba.cuda import testing\nassert not testing.cudadevrt_missing()\nprint(cuda.__name__, sys.argv[1:])",
    )
    assert folder.run("-m", "tool", "-v").stdout == "tgc.cuda ['-v']\n"


def test_importing_the_package_replaces_nothing(folder):
    program = """if True:
        import sys
        from tgc import cuda
        @cuda.jit
        def hello():
            print("thread", cuda.threadIdx.x, 0.5)
        hello[1, 2]()
        print("numba.cuda" in sys.modules)"""
    assert folder.python("-c", program).stdout == "thread 0 0.500000\nthread 1 0.500000\nFalse\n"


@pytest.mark.parametrize(
    ("body", "code", "exception"),
    [("a[9] = 1", "out-of-bounds", "tgc.KernelError"), ("a[0] = nothing", "unknown-name", "TypingError")],
)
def test_a_report_is_written_after_an_exception(folder, body, code, exception):
    folder.write("bad.py", f"@cuda.jit\ndef k(a):\n    {body}\nk[1, 1](np.zeros(2))\nprint('not reached')")
    done = folder.run("--report", "report.json", "bad.py", status=1)
    assert (done.stdout, done.stderr.count("  File ")) == ("", 1)
    assert exception in done.stderr
    assert [(it["code"], it["line"]) for it in folder.json("report.json")["diagnostics"]] == [(code, 5)]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["missing.py"], "cannot read missing.py"),
        (["--allow", "race", "s.py"], "did you mean `data-race`?"),
        (["--report", "s.py", "s.py"], "is a name for source code"),
        (["--view", "out.txt", "s.py"], "cannot tell what to write"),
        (["--capture", ".", "s.py"], "is no part of a capture"),
        (["--no-checks"], "there is no script"),
    ],
)
def test_a_bad_command_line_runs_nothing(folder, words, message):
    folder.write("s.py", "print('ran')")
    folder.write("capture.json", "{}", prelude="")
    done = folder.run(*words, status=2)
    assert (done.stdout, message in done.stderr) == ("", True)


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a signal")
@pytest.mark.parametrize("flags", [[], ["--no-checks"]])
def test_ctrl_c_interrupts_a_launch_while_other_threads_run(folder, flags):
    folder.write(
        "long.py",
        """
        import threading
        @cuda.jit
        def count(a, rounds):
            for i in range(rounds if cuda.blockIdx.x > 2 else 9000):
                a[cuda.grid(1)] ^= i
        a = cuda.to_device(np.zeros(64 * 32, np.int64))
        count[64, 32](a, 1)
        threading.Timer(0.5, lambda: print("started", flush=True)).start()
        try:
            count[64, 32](a, 1 << 50)
        except KeyboardInterrupt:
            count[1, 1](a, 1)
            print("interrupted")
        """,
    )
    command = [sys.executable, "-m", "tgc", "--max-steps", str(1 << 60), *flags, "long.py"]
    with subprocess.Popen(command, cwd=folder.path, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline() == "started\n"
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=60)[0] == "interrupted\n"
        finally:
            process.kill()


def test_a_profile_and_a_view_are_those_of_the_commands(folder):
    double = "    @cuda.jit\n    def double(a):\n        a[cuda.grid(1)] *= 2\n"
    folder.write("two.py", RACY + double + LAUNCHES.replace("(a)\n", "(a)\n        double[2, 4](a)\n"))
    done = folder.run("--profile", "--view", "two.gif", "two.py", status=1)
    assert done.stdout == folder.command("profile", "two.py", status=1).stdout
    assert (folder.path / "two.gif").read_bytes().startswith(b"GIF89a")


def test_a_capture_is_compiled_from_its_file_as_that_is_now(folder):
    folder.write("race.py", "    import time\n" + RACY + LAUNCHES)
    folder.run("--capture", "kept", "race.py", status=1)
    assert "error[data-race]" in folder.command("run", "kept", status=1).stderr
    assert str(folder.path / "race.py") in folder.command("run", str(folder.path / "kept"), status=1).stderr
    folder.write("race.py", "\n\n    import time\n" + RACY.replace("a[t] = t", "cuda.syncthreads(); a[t] = -t"))
    shutil.copytree(folder.path, folder.path.with_name("moved"))
    (folder.path / "race.py").write_text("")
    assert "`reverse` was captured, and is no longer in race.py" in folder.command("run", "kept", status=2).stderr

    folder.path = folder.path.with_name("moved")
    assert folder.command("run", "kept").stdout == "a = [-7 -6 -5 -4 -3 -2 -1  0]\n"
    assert "launch 2: reverse[1, 8]" in folder.command("profile", "kept").stdout
    assert folder.command("view", "kept", "--launch", "1").stdout == "kept.html\n"
    session = folder.command("debug", "kept", input="break 9\ncontinue\ncontinue\nprint a\n").stdout
    assert "a = [7, 6, 5, 4, 3, 2, 1, 0]" in session


def test_a_capture_keeps_within_its_size_and_has_each_kernel(folder):
    folder.write(
        "many.py",
        """
        TABLE = np.array([5, 6])
        fill = cuda.jit(lambda a: print(a.size))
        @cuda.jit
        def last(a, pair):
            print(TABLE[1], pair[0], pair[1][1], a[0])
        for _ in range(50):
            fill[1, 1](np.zeros(10_000))
        fill[1, 1](np.zeros(1_000_000))
        last[1, 1](cuda.device_array(10_000), (2j.imag, np.arange(9)[::4]))
        """,
    )
    done = folder.run("--capture", "kept", "--capture-size", "300K", "many.py", status=1)
    assert "left out of the capture: 49" in done.stderr
    assert sum(it.stat().st_size for it in (folder.path / "kept").iterdir()) <= 300 << 10
    again = folder.command("run", "kept", status=1)
    assert again.stdout.startswith("10000\n10000\n6 2.000000 4 0.000000\n")
    assert "error[uninitialized-read]" in again.stderr


def test_the_command_points_to_the_package(folder):
    folder.write("real.py", "    import time\n" + RACY + "    with open('x') as f:\n        print([it for it in f])")
    stderr = folder.command("run", "real.py", status=1).stderr
    assert (stderr.count("error["), "`python -m tgc real.py`" in stderr) == (1, True)


@pytest.mark.parametrize("workers", [[], ["-n", "2"]])
def test_pytest_fails_each_test_that_has_an_error_finding(folder, workers):
    folder.write("kernels.py", RACY)
    folder.write("conftest.py", "import kernels", prelude="")
    folder.write(
        "test_it.py",
        """
        import pytest, tgc
        from kernels import reverse
        @pytest.mark.parametrize("again", [1, 2, 3])
        def test_right_answer(again):
            a = np.arange(8, dtype=np.int32)
            reverse[1, 8](a)
            assert a[0] == 7
        def test_expected_finding():
            with tgc.findings():
                reverse[1, 8](np.arange(8, dtype=np.int32))
        def test_expected_fault():
            with pytest.raises(tgc.KernelError):
                reverse[0, 8](np.arange(8, dtype=np.int32))
        """,
    )
    printed = folder.python("-m", "pytest", "--tgc", *workers, status=1).stdout
    assert "3 failed, 2 passed" in printed
    assert "error[data-race]" in printed
    assert "5 passed" in folder.python("-m", "pytest", "--tgc", "--tgc-flags=--allow data-race", *workers).stdout


def test_the_installed_command_runs():
    command = shutil.which("tgc", path=Path(sys.executable).parent)
    assert subprocess.run([command, "--version"], capture_output=True, text=True, check=True).stdout.startswith("tgc ")


@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_child_processes_run_on_tgc_and_their_findings_count_once(folder, method):
    program = f"""
    import multiprocessing
    def work(_):
        reverse[1, 8](a := np.arange(8, dtype=np.int32))
        return int(a[0])
    if __name__ == "__main__":
        with multiprocessing.get_context("{method}").Pool(2) as pool:
            print(pool.map(work, range(4)))
    """
    folder.write("pool.py", RACY + program)
    done = folder.run("--report", "report.json", "pool.py", status=1)
    assert (done.stdout, done.stderr.count("error[data-race]")) == ("[7, 7, 7, 7]\n", 1)
    assert [it["code"] for it in folder.json("report.json")["diagnostics"]] == ["data-race"]
    assert folder.run("--allow", "data-race", "pool.py").stderr == ""


@pytest.mark.parametrize(
    "ending",
    [
        "atexit.register(race)",
        "threading.Timer(0.2, race).start(); sys.exit()",
        "concurrent.futures.ThreadPoolExecutor().submit(race)",
        "race(); sys.exit(256)",
        "sys.stdout.close(); race()",
    ],
)
def test_a_finding_counts_however_the_program_ends(folder, ending):
    start = "    import atexit, concurrent.futures, sys, threading\n    race = lambda: reverse[1, 8](np.arange(8))\n"
    folder.write("race.py", f"{RACY}{start}    {ending}")
    assert "Traceback" not in folder.run("--report", "report.json", "race.py", status=1).stderr
    assert [it["code"] for it in folder.json("report.json")["diagnostics"]] == ["data-race"]


def test_a_kernel_is_what_python_read_though_its_file_is_edited(folder):
    factory = "import pathlib, time\ndef make():\n    return cuda.jit(lambda: print(11 * 1))\n"
    edit = "time.sleep(0.1)\nfile = pathlib.Path(__file__)\nfile.write_text(file.read_text().replace('11 *', '7 *'))\n"
    for name in ("script.py", "library.py"):
        folder.write(name, f"{factory}{edit}make()[1, 1]()")
    assert folder.run("script.py").stdout == "11\n"
    folder.write("main.py", "import library")
    assert "its file has changed" in folder.run("main.py", status=1).stderr


def test_a_capture_shows_fields_as_arrays_and_is_refused_if_its_parts_do_not_fit(folder):
    folder.write(
        "s.py",
        """
        import collections
        @cuda.jit
        def k(a, records, pair):
            records[1].x = pair.second
        k[1, 1](cuda.to_device(np.arange(4))[::-2], np.zeros(2, [("x", "i2")]), collections.namedtuple("P", "first second")(1, 2))
        """,
    )
    folder.run("--capture", "kept", "s.py")
    assert folder.command("run", "kept").stdout == "a = [3 1]\nrecords.x = [0 2]\n"
    longer, shorter = folder.json("kept/capture.json"), folder.json("kept/capture.json")
    longer["launches"][0]["arguments"][1]["scalar"]["bits"] = 9
    shorter["kernels"][0]["parameters"][2]["tuple"]["items"].pop()
    for index, message in [(longer, "does not fit its memory"), (shorter, "a value that no kernel can take")]:
        folder.write("kept/capture.json", json.dumps(index), prelude="")
        assert message in folder.command("run", "kept", status=1).stderr


def test_dynamic_shared_memory_has_each_launchs_own_size_also_in_a_capture(folder):
    folder.write(
        "sizes.py",
        """
        @cuda.jit
        def count():
            print(cuda.shared.array(0, np.float32).size, cuda.shfl_sync(1, 7, 0))
        for size in (8, np.int64(400), 0):
            count[1, 1, cuda.stream(), size]()
        """,
    )
    assert folder.run("--capture", "kept", "sizes.py").stdout == "2 7\n100 7\n0 7\n"
    assert folder.command("run", "kept").stdout == "2 7\n100 7\n0 7\n"
