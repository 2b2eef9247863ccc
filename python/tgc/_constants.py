"""Writes the constants that a kernel uses as source, for the compiler to read with the kernel."""

import enum
import keyword
import math
from typing import Any

import numpy as np
from numba.core import errors, types
from numba.np.numpy_support import as_dtype

IMPORTS = "import math as _math, numpy as _np\nfrom collections import namedtuple\nfrom enum import Enum, IntEnum\n"
DTYPES = "biufc"


class NotConstant(Exception):
    pass


class Constants:
    def __init__(self) -> None:
        self.source = IMPORTS
        self._taken = {"_math", "_np", "namedtuple", "Enum", "IntEnum", "complex", "Exception"}
        self._classes: dict[type, str] = {}

    def new_name(self, wanted: str) -> str:
        """The user's own name, unless another function has a global of that name."""
        name = wanted if wanted.isidentifier() and not keyword.iskeyword(wanted) else "value"
        while name in self._taken:
            name += "_"
        self._taken.add(name)
        return name

    def define(self, wanted: str, value: object) -> str:
        """Gives the name that it has in the source."""
        if isinstance(value, type):
            return self._class(value)
        text, name = self._write(value), self.new_name(wanted)
        self.source += f"{name} = {text}\n"
        return name

    def _write(self, value: Any) -> str:
        match value:
            # Flags that are combined have no name of their own.
            case enum.Enum() if value.name in type(value).__members__:
                return f"{self._class(type(value))}.{value.name}"
            case None | bool() | np.bool_():
                return str(value)
            case int():
                return hex(value) if value.bit_length() > 64 else str(int(value))
            case float() if math.isfinite(value):
                return repr(float(value))
            case float():
                return "_math.nan" if math.isnan(value) else "_math.inf" if value > 0 else "-_math.inf"
            case complex():
                return f"complex({self._write(value.real)}, {self._write(value.imag)})"
            case np.number() if not isinstance(value.item(), np.generic):
                return f"{self._write(value.dtype)}({self._write(value.item())})"
            case str():
                return ascii(value)
            case tuple():
                items = "".join(f"{self._write(item)}, " for item in value)
                return f"{self._class(type(value)) if hasattr(value, '_fields') else ''}({items})"
            case np.dtype() if value.names:
                fields = [(name, value[name].base, value[name].shape) for name in value.names]
                return f"_np.dtype([{', '.join(self._write(it if it[2] else it[:2]) for it in fields)}])"
            case np.dtype() if value.kind in DTYPES and value.char not in "gG":
                return f"_np.{value.name}"
            case type() if issubclass(value, np.generic):
                return self._write(np.dtype(value))
            case types.Type():
                try:
                    return self._write(as_dtype(value))
                except errors.NumbaError:
                    pass
        raise NotConstant

    def _class(self, kind: Any) -> str:
        if kind in self._classes:
            return self._classes[kind]
        if issubclass(kind, enum.Enum) and kind.__members__:
            lines = "".join(f"    {name} = {self._write(it.value)}\n" for name, it in kind.__members__.items())
            name = self.new_name(kind.__name__)
            self.source += f"class {name}({'IntEnum' if issubclass(kind, int) else 'Enum'}):\n{lines}"
        elif issubclass(kind, tuple) and hasattr(kind, "_fields"):
            defaults = self._write(tuple(kind._field_defaults.values()))
            name = self.new_name(kind.__name__)
            self.source += f"{name} = namedtuple({kind.__name__!a}, {kind._fields!a}, defaults={defaults})\n"
        elif issubclass(kind, BaseException):
            name = self.new_name(kind.__name__)
            self.source += f"class {name}(Exception):\n    pass\n"
        else:
            text, name = self._write(kind), self.new_name(kind.__name__)
            self.source += f"{name} = {text}\n"
        return self._classes.setdefault(kind, name)
