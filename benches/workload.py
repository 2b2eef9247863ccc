"""One workload: a .tk program and its OpenCL twin, whose work grows linearly with SCALE."""

import builtins
import itertools
import math
import re
import shutil
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace

from processes import HERE, Failure

SCALE_LINE = re.compile(r"^SCALE = 1$", re.MULTILINE)

COMMON = HERE / "workloads" / "common.py"

Shape = int | tuple[int, int]


class Workload:
    def __init__(self, path: Path) -> None:
        self.name = path.stem
        self.opencl = path.with_suffix(".cl")
        self.text = path.read_text()
        work = re.search(r"^# work per SCALE: (\d+) (.+)$", self.text, re.MULTILINE)
        largest = re.search(r"^# largest SCALE: (\d+)$", self.text, re.MULTILINE)
        if not (work and largest and SCALE_LINE.search(self.text) and self.opencl.exists()):
            raise Failure(
                f"{path.name} needs a .cl twin and the lines 'SCALE = 1', "
                "'# work per SCALE: N UNIT' and '# largest SCALE: N'"
            )
        self.work, self.unit, self.largest = int(work[1]), work[2], int(largest[1])

    def source(self, scale: int) -> str:
        return SCALE_LINE.sub(f"SCALE = {scale}", self.text, count=1)

    def plan(self, scale: int) -> str:
        """Run the host code against stand-ins that record it as a plan for host.c."""
        steps: list[str] = []
        numbers = itertools.count()

        class Array:
            def __init__(self, shape: Shape, dtype: object = None) -> None:
                self.number = next(numbers)
                steps.append(f"array {math.prod(axes(shape))} {axes(shape)[0]}")

            def copy_to_host(self) -> list[int]:
                steps.append(f"result {self.number}")
                return [0]

        class Kernel:
            def __init__(self, function: Callable[..., object]) -> None:
                self.name = function.__name__

            def __getitem__(self, geometry: tuple[Shape, Shape]) -> Callable[..., None]:
                def launch(*args: Array | int) -> None:
                    words = [f"a{a.number}" if isinstance(a, Array) else f"i{a:d}" for a in args]
                    fields = (self.name, *axes(geometry[0]), *axes(geometry[1]), len(args), *words)
                    steps.append("launch " + " ".join(map(str, fields)))

                return launch

        def jit(function: Callable[..., object] | None = None, device: bool = False) -> object:
            return Kernel(function) if function else Kernel

        cuda = SimpleNamespace(jit=jit, to_device=lambda array: array)
        module = SimpleNamespace(cuda=cuda, zeros=Array, int32=int, float32=float)
        names = dict(vars(builtins), __import__=lambda *_: module, print=lambda *_: None)
        common: dict[str, object] = {"__builtins__": names}
        exec(COMMON.read_text(), common)  # noqa: S102
        vars(module).update(common)
        exec(self.source(scale), {"__builtins__": names})  # noqa: S102 (a workload is Python)
        return "\n".join(steps) + "\n"


def copy_common(folder: Path) -> None:
    """Put what the workloads import beside the scaled copies that will be run in a folder."""
    shutil.copy(COMMON, folder)


def axes(shape: Shape) -> tuple[int, int]:
    return shape if isinstance(shape, tuple) else (shape, 1)
