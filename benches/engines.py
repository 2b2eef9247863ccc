"""The engines under comparison. Each runs a workload at a SCALE, and gives its checksum and time."""

import os
import re
import shutil
import sys
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from processes import HERE, Command, Failure, execute
from workload import Workload, copy_common

PEERS = ("pocl", "oclgrind", "numba")


class Run(NamedTuple):
    checksum: int
    wall: float
    cpu: float


Engine = Callable[[Workload, int], Run]
INSTANT = Run(0, 0, 0)


def best(runs: Sequence[Run]) -> Run:
    if len({run.checksum for run in runs}) > 1:
        raise Failure("the checksum changes from run to run")
    return Run(runs[0].checksum, min(run.wall for run in runs), min(run.cpu for run in runs))


class Engines:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.host = folder / "host"
        self.checksums: dict[tuple[str, int], int] = {}
        copy_common(folder)
        execute([os.environ.get("CC", "cc"), "-O2", HERE / "host.c", "-o", self.host, "-lOpenCL"])

    def available(self, tgc: str, peers: Sequence[str], python: str) -> dict[str, Engine]:
        engines: dict[str, Engine] = {"pocl": self.pocl} if "pocl" in peers else {}
        run = [tgc, "run", "--max-memory", "4G"]
        engines["tgc-unchecked"] = self.program([*run, "--no-checks"])
        engines["tgc-checked"] = self.program(run)
        if "oclgrind" in peers and shutil.which("oclgrind"):
            engines["oclgrind"] = partial(self.opencl, ["oclgrind"])
            engines["oclgrind-races"] = partial(self.opencl, ["oclgrind", "--data-races"])
        elif "oclgrind" in peers:
            print("skipping oclgrind: not on the PATH", file=sys.stderr)
        if "numba" in peers:
            try:
                engines["numba"] = self.numba(python)
            except Failure:
                print("skipping numba: not importable (see --python)", file=sys.stderr)
        return engines

    def expected_checksum(self, workload: Workload, scale: int) -> int:
        if (workload.name, scale) not in self.checksums:
            self.pocl(workload, scale, passes=1)
        return self.checksums[workload.name, scale]

    def pocl(self, workload: Workload, scale: int, passes: int = 2) -> Run:
        """The first pass may compile the kernels, so timing needs a second."""
        run = self.opencl([], workload, scale, passes)
        self.checksums.setdefault((workload.name, scale), run.checksum)
        return run

    def opencl(self, prefix: Command, workload: Workload, scale: int, passes: int = 1) -> Run:
        env = {"POCL_CACHE_DIR": str(self.folder / "pocl")}
        command = [*prefix, self.host, workload.opencl.name, passes]
        done = execute(command, workload.plan(scale), env, cwd=workload.opencl.parent)
        if prefix and done.stderr:
            raise Failure(f"Oclgrind reported: {done.stderr[:400]}")
        lines = map(str.split, done.stdout.splitlines())
        return best([Run(int(value), float(wall), float(cpu)) for value, wall, cpu in lines])

    def numba(self, python: str) -> Engine:
        env = {"NUMBA_ENABLE_CUDASIM": "1"}
        imports = [execute([python, "-c", "from numba import cuda"], env=env) for _ in range(2)]
        return self.program([python], env, best([Run(0, it.wall, it.cpu) for it in imports]))

    def program(
        self, command: Command, env: Mapping[str, str] | None = None, startup: Run = INSTANT
    ) -> Engine:
        """An engine that runs the .tk file itself, timed as a whole process less its start-up."""

        def run(workload: Workload, scale: int) -> Run:
            path = self.folder / f"{workload.name}.tk"
            path.write_text(workload.source(scale))
            done = execute([*command, path], env=env)
            if not re.fullmatch(r"-?\d+", done.stdout.strip()):
                raise Failure(f"expected one checksum, got {done.stdout[:200]!r}")
            wall = max(done.wall - startup.wall, done.wall / 10)
            return Run(int(done.stdout), wall, max(done.cpu - startup.cpu, done.cpu / 10))

        return run
