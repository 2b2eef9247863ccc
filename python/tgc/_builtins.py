"""Which of the compiler's built-ins is a Python object? It goes by what the object is, and not by its name."""

import builtins
import cmath
import functools
import math
import operator
from types import ModuleType

import numba
import numpy as np

from tgc import _native
from tgc.cuda import stubs

LIBRARIES = {"math": math, "cmath": cmath, "operator": operator, "np": np, "numba": numba}
# By the name of the module. The compiler looks up their members itself.
NAMESPACES = {
    **{name: name for name in ("math", "cmath", "operator", "numba")},
    **{f"tgc.cuda{rest}": f"cuda{rest}" for rest in ("", ".cg", ".libdevice", ".random")},
    **{f"numpy{rest}": f"np{rest}" for rest in ("", ".linalg", ".random")},
    "numba.types": "numba",
    "numba.core.types": "numba",
}


def path_of(value: object) -> str | None:
    """Also for a function of one of those libraries that the compiler lacks, so that it can say what to do."""
    if isinstance(value, stubs.Stub):
        return value.path
    if isinstance(value, ModuleType):
        return NAMESPACES.get(value.__name__)
    if known := _paths().get(id(value)):
        return known
    name = getattr(value, "__name__", None) if callable(value) else None
    for prefix, module in {**LIBRARIES, "builtins": builtins}.items():
        if isinstance(name, str) and vars(module).get(name) is value:
            return f"{prefix}.{name}"
    return None


@functools.cache
def _paths() -> dict[int, str]:
    paths: dict[int, str] = {}
    for spelling in _native.builtin_spellings():
        prefix, _, name = spelling.rpartition(".")
        module = LIBRARIES.get(prefix) if prefix or spelling.startswith(".") else builtins
        if module and callable(value := vars(module).get(name)):
            paths.setdefault(id(value), spelling)
    return paths
