"""Makes `numba.cuda` another name for `tgc.cuda`.

Nothing is imported until the program asks, so it can still set Numba's environment variables first.
"""

import importlib.util
import sys
from collections.abc import Sequence
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType

THEIRS, OURS = "numba.cuda", "tgc.cuda"
# Where in Numba each of our packages finds the modules that it lacks. The simulator's need no driver.
FALLBACKS = {"": ["cuda"], ".cudadrv": ["cuda/simulator/cudadrv", "cuda/cudadrv"]}


def install() -> bool:
    """Tells whether Numba's own module had been imported by then."""
    if any(isinstance(finder, _Finder) for finder in sys.meta_path):
        return False
    sys.meta_path.insert(0, _Finder())
    earlier = [name for name in sys.modules if _below(THEIRS, name) is not None]
    for name in earlier:
        del sys.modules[name]
    if earlier:
        importlib.import_module(THEIRS)
    return bool(earlier)


def _below(package: str, name: str) -> str | None:
    return name.removeprefix(package) if f"{name}.".startswith(f"{package}.") else None


def _is_provided(rest: str) -> bool:
    path = Path(__file__).parent.joinpath("cuda", *rest.split("."))
    return path.with_suffix(".py").is_file() or (path / "__init__.py").is_file()


class _Finder(MetaPathFinder):
    """Each module is loaded once, under its own name, whichever name it is asked for by."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if (rest := _below(THEIRS, name)) is not None and _is_provided(rest):
            return ModuleSpec(name, _Alias(OURS + rest, FALLBACKS.get(rest, [])))
        # `from numba.cuda import testing` asks for `tgc.cuda.testing`.
        if (rest := _below(OURS, name)) and not _is_provided(rest) and importlib.util.find_spec(THEIRS + rest):
            return ModuleSpec(name, _Alias(THEIRS + rest, []))
        return None


class _Alias(Loader):
    def __init__(self, real_name: str, fallbacks: list[str]) -> None:
        self._real_name, self._fallbacks = real_name, fallbacks

    def exec_module(self, module: ModuleType) -> None:
        real = importlib.import_module(self._real_name)
        for fallback in self._fallbacks:
            real.__path__.append(str(Path(sys.modules["numba"].__path__[0], fallback)))
        sys.modules[module.__name__] = real
