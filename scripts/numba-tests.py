#!/usr/bin/env python3
"""Runs Numba's own CUDA tests on tgc and on Numba's simulator, and compares what passes.

Use the Python that has the package installed. The tests are those in its Numba. The exit status is 1 if
tgc passes less than 95% of what the simulator does.
"""

import argparse
import collections
import contextlib
import json
import os
import subprocess
import sys
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

# Those that test kernels, and not Numba's internals.
MODULES = ["array", "array_args", "array_methods", "atomics", "blackscholes", "boolean", "casting", "complex", "complex_kernel", "constmem", "cooperative_groups", "device_func", "enums", "forall", "freevar", "frexp_ldexp", "globals", "idiv", "intrinsics", "iterators", "lang", "laplace", "localmem", "mandel", "math", "matmul", "minmax", "montecarlo", "nondet", "operator", "powi", "print", "py2_div_issue", "random", "record_dtype", "recursion", "reduction", "slicing", "sm", "sm_creation", "sync", "warp_ops"]
LEAST_SHARE = 0.95
PASSED, SKIPPED = "passed", "skipped"

# For each test, one of those two words or the first line of its failure.
Results = dict[str, str]


def run_here(module: str) -> Results:
    def flatten(suite: unittest.TestSuite | unittest.TestCase) -> list[unittest.TestCase]:
        return [case for it in suite for case in flatten(it)] if isinstance(suite, unittest.TestSuite) else [suite]

    results = {}
    for case in flatten(unittest.defaultTestLoader.loadTestsFromName(f"numba.cuda.tests.cudapy.test_{module}")):
        result = unittest.TestResult()
        unittest.TestSuite([case]).run(result)
        outcome = SKIPPED if result.skipped or result.expectedFailures else PASSED
        for _, trace in (result.errors + result.failures)[:1]:
            lines = [line for line in trace.splitlines() if line[:1].isalpha() and not line.startswith("Traceback")]
            outcome = " ".join(lines[:2])[:200]
        results[case.id().removeprefix("numba.cuda.tests.cudapy.")] = outcome
    return results


def run_apart(module: str, python: list[str]) -> Results:
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "results.json")
        command = [sys.executable, *python, str(Path(__file__).resolve()), "--write", str(out), module]
        environment = os.environ | {"NUMBA_ENABLE_CUDASIM": "1"}
        if python:
            # A test may start a Python of its own, which would otherwise run its kernels on Numba's simulator.
            Path(folder, "sitecustomize.py").write_text("import tgc._replace\ntgc._replace.install()\n")
            environment["PYTHONPATH"] = os.pathsep.join(filter(None, [folder, os.environ.get("PYTHONPATH")]))
        done = subprocess.run(command, env=environment, cwd=folder, capture_output=True, text=True, check=False)
        if not out.exists():
            sys.exit(f"test_{module} did not end:\n{done.stderr[-2000:]}")
        return dict(json.loads(out.read_text()))


def run_all(modules: list[str], python: list[str]) -> Results:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return {name: it for each in pool.map(lambda it: run_apart(it, python), modules) for name, it in each.items()}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("modules", nargs="*", default=MODULES, help="such as `sync`; by default all that test kernels")
    parser.add_argument("--simulator", type=Path, help="keep the simulator's results in this file, which takes minutes")
    parser.add_argument("--write", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.write:
        options.write.write_text(json.dumps(run_here(options.modules[0])))
        return 0

    theirs: Results = {}
    with contextlib.suppress(FileNotFoundError):
        theirs = json.loads(options.simulator.read_text()) if options.simulator else {}
    known = {name.partition(".")[0].removeprefix("test_") for name in theirs}
    theirs |= run_all([it for it in options.modules if it not in known], [])
    if options.simulator:
        options.simulator.write_text(json.dumps(theirs))
    ours = run_all(options.modules, ["-m", "tgc"])

    wanted = [name for name, it in theirs.items() if it == PASSED and name.split(".")[0][5:] in options.modules]
    failures = collections.defaultdict(list)
    for name in wanted:
        if ours.get(name) != PASSED:
            failures[ours.get(name, "not loaded")].append(name)
    for reason, names in sorted(failures.items(), key=lambda it: -len(it[1])):
        print(f"{len(names):3}  {reason}", *(f"       {name}" for name in names), sep="\n")
    passed = len(wanted) - sum(map(len, failures.values()))
    print(f"tgc passes {passed} of the {len(wanted)} tests that Numba's simulator passes: {passed / len(wanted):.1%}")
    return int(passed < LEAST_SHARE * len(wanted))


if __name__ == "__main__":
    sys.exit(main())
