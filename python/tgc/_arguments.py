"""What does a launch pass for a Python value? A type to compile for, and numbers and views for the machine."""

from __future__ import annotations

import enum
from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np
from numba.core import errors

from tgc import _copies
from tgc._native import View
from tgc.cuda.args import ArgHint, In, Out
from tgc.cuda.cudadrv.devicearray import DeviceNDArray, HostMemory, device_copy, empty_like, from_interface

NUMBERS: dict[type, str] = {bool: "bool", float: "float64"}


class Tuple(NamedTuple):
    """The type of a tuple. That of a number or an array of numbers is a string."""

    named_by: type | None
    items: tuple[Hashable, ...]


class Member(NamedTuple):
    owner: type
    value: Hashable


class Function(NamedTuple):
    function: object


class Arguments:
    """Host arrays are copied to the device as they are added, each on its own."""

    __slots__ = ("_borrowed", "_histories", "_mapped", "parts")

    def __init__(self) -> None:
        self.parts: list[View | int | float] = []
        self._borrowed: list[tuple[DeviceNDArray, Any]] = []
        self._histories: list[tuple[int, _copies.History]] = []
        self._mapped: dict[int, DeviceNDArray] = {}

    def add(self, value: Any) -> Hashable:
        """Gives its type."""
        kind = type(value)
        if kind is DeviceNDArray:
            given, views = value.as_argument()
            self._histories.append((len(self.parts), value.gpu_data[0].history))
            self.parts += views
            return given  # type: ignore[no-any-return]
        if kind is int:
            if not -(1 << 63) <= value < 1 << 64:
                raise ValueError(f"{value} is too large for a kernel, whose integers have 64 bits")
            self.parts.append(value)
            return "int64" if value < 1 << 63 else "uint64"
        if kind in NUMBERS:
            self.parts.append(value)
            return NUMBERS[kind]
        return self._add_other(value)

    def _add_other(self, value: Any) -> Hashable:
        match value:
            case None:
                return None
            case enum.Enum():
                number = self.add(value.value)
                return number if isinstance(value, enum.IntEnum) else Member(type(value), number)
            case np.ndarray() | np.void() | ArgHint():
                return self.add(self._borrow(value))
            case np.bool_() | np.integer() | np.inexact() | complex() if not isinstance(value, np.timedelta64):
                dtype, number = np.dtype(type(value)), value.item() if isinstance(value, np.generic) else value
                if isinstance(number, int | float | complex):
                    self.parts += [number.real, number.imag] if isinstance(number, complex) else [number]
                    return dtype.name
            case int() | float():
                return self.add(int(value) if isinstance(value, int) else float(value))
            case tuple():
                return Tuple(type(value) if hasattr(value, "_fields") else None, tuple(map(self.add, value)))
            case DeviceNDArray():
                return self.add(value.view(value.dtype))
            case _ if hasattr(value, "__cuda_array_interface__"):
                return self.add(from_interface(value.__cuda_array_interface__))
            case _ if hasattr(value, "py_func"):
                return Function(value)
        help = "; make it an array with `np.array(...)`" if isinstance(value, list | range) else ""
        raise errors.TypingError(f"a kernel cannot be given a value of type `{type(value).__name__}`{help}")

    def _borrow(self, given: Any) -> DeviceNDArray:
        host: Any = given.value if isinstance(given, ArgHint) else given
        if isinstance(host, DeviceNDArray):
            return host
        if isinstance(host, np.void):
            host = np.asarray(host)
        if isinstance(host, HostMemory) and (whole := host.whole()) is not None:
            return self._map(host, whole)
        try:
            device = empty_like(host) if isinstance(given, Out) else device_copy(host)
        except TypeError as error:
            raise errors.TypingError(str(error)) from None
        if host.flags.writeable and not isinstance(given, In):
            self._borrowed.append((device, host))
        return device

    def _map(self, host: HostMemory, whole: HostMemory) -> DeviceNDArray:
        """A GPU works on mapped memory where it lies, so views of it must alias."""
        if id(whole) not in self._mapped:
            self._mapped[id(whole)] = device_copy(whole)
            self._borrowed.append((self._mapped[id(whole)], whole))
        offset = host.ctypes.data - whole.ctypes.data
        return self._mapped[id(whole)].window(host.shape, host.strides, offset)

    def finish(self, kernel: str, results: list[int], values: tuple[Any, ...]) -> None:
        """After the launch, which gave results to the parts with these numbers."""
        _copies.launched(kernel, self._histories, results)
        if not self._borrowed:
            return
        if written := [host for device, host in self._borrowed if device.gpu_data[0].history.change]:
            _copies.check_temporaries(kernel, written, values)
        for device, host in self._borrowed:
            device.copy_to_host(host)
