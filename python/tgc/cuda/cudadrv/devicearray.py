"""Arrays in the GPU's memory.

Shapes, strides and offsets are NumPy's, in bytes. The machine keeps each field of records as an array of its own.
"""

from __future__ import annotations

import ctypes
import functools
import itertools
import math
import operator
import weakref
from collections.abc import Hashable, Iterator, Sequence
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np
from numba.core import types
from numba.np.numpy_support import from_dtype
from numpy.typing import DTypeLike, NDArray

from tgc._copies import History
from tgc._native import Allocation, View

Shape = tuple[int, ...]
# The low bits of a made-up pointer are an offset.
OFFSET_BITS = 40


class Records(NamedTuple):
    """The type of an array of records, as a kernel is compiled for it."""

    dimensions: int
    fields: tuple[tuple[str, str, Shape], ...]


class Field(NamedTuple):
    name: str
    element: str
    element_size: int
    shape: Shape


@functools.lru_cache
def _fields(dtype: np.dtype[Any]) -> list[Field]:
    """Numbers are as one field with no name."""
    parts = [(name, dtype[name]) for name in dtype.names] if dtype.names else [("", dtype)]
    if not all(part.base.kind in "biufc" and part.base.isnative for _, part in parts):
        raise TypeError(f"a device array cannot hold `{dtype}` elements")
    return [Field(name, part.base.name, part.base.itemsize, part.shape) for name, part in parts]


class Memory:
    """The allocations behind an array and its views, one for each field."""

    by_number: ClassVar[weakref.WeakValueDictionary[int, Memory]] = weakref.WeakValueDictionary()
    _numbers = itertools.count(1)

    def __init__(self, allocations: list[Allocation]) -> None:
        self.allocations = allocations
        self.history = History()

    @functools.cached_property
    def pointer(self) -> int:
        number = next(self._numbers)
        self.by_number[number] = self
        return number << OFFSET_BITS


class DeviceNDArray:
    __cuda_ndarray__ = __cuda_memory__ = True

    def __init__(
        self,
        shape: int | Sequence[int],
        strides: int | Sequence[int],
        dtype: DTypeLike,
        stream: Any = 0,
        gpu_data: tuple[Memory, int] | None = None,
    ) -> None:
        self.shape, self.strides, self.dtype, self.stream = as_shape(shape), as_shape(strides), np.dtype(dtype), stream
        self.ndim, self.size = len(self.shape), math.prod(self.shape)
        if len(self.strides) != self.ndim or min(self.shape, default=0) < 0:
            raise ValueError(f"an array cannot have shape {self.shape} and strides {self.strides}")
        last = sum((size - 1) * stride for size, stride in zip(self.shape, self.strides, strict=True))
        self.alloc_size = self.size and last + self.dtype.itemsize
        # Its memory, and where in that it starts.
        self.gpu_data = gpu_data or (_allocate(self.dtype, self.alloc_size // self.dtype.itemsize, False), 0)
        self._argument: tuple[Hashable, list[View]] | None = None

    def window(self, shape: Shape, strides: Shape, offset: int = 0, dtype: DTypeLike | None = None) -> DeviceNDArray:
        """Another array in the same memory."""
        memory, start = self.gpu_data
        of = self.dtype if dtype is None else dtype
        return DeviceNDArray(shape, strides, of, self.stream, (memory, start + offset))

    def as_argument(self) -> tuple[Hashable, list[View]]:
        """Its type for the compiler, and a view of each field."""
        if not self._argument:
            views = self._views()
            pairs = zip(_fields(self.dtype), views, strict=True)
            fields = tuple((field.name, view.type_name, field.shape) for field, view in pairs)
            self._argument = Records(self.ndim, fields) if self.dtype.names else views[0].type_name, views
        return self._argument

    def _views(self) -> list[View]:
        arrays = [self._field(name) for name in self.dtype.names] if self.dtype.names else [self]
        return [
            View(it.gpu_data[0].allocations[0], _fields(it.dtype)[0].element, it.gpu_data[1], it.shape, it.strides)
            for it in arrays
        ]

    def _field(self, name: str) -> DeviceNDArray:
        if name not in (names := self.dtype.names or ()):
            raise KeyError(f"these elements have no field called {name!r}")
        (memory, start), part = self.gpu_data, self.dtype[name]
        memory.history.used()
        start, *strides = (it // self.dtype.itemsize * part.itemsize for it in (start, *self.strides))
        strides += dense_strides(part.shape, part.base.itemsize)
        own = Memory([memory.allocations[names.index(name)]])
        return DeviceNDArray(self.shape + part.shape, strides, part.base, self.stream, (own, start))

    @property
    def nbytes(self) -> int:
        return self.size * self.dtype.itemsize

    def is_c_contiguous(self) -> bool:
        return self._lies("C")

    def is_f_contiguous(self) -> bool:
        return self._lies("F")

    def _lies(self, order: str) -> bool:
        axes = zip(self.shape, self.strides, dense_strides(self.shape, self.dtype.itemsize, order), strict=True)
        return self.size == 0 or all(size == 1 or stride == dense for size, stride, dense in axes)

    @property
    def flags(self) -> dict[str, bool]:
        return {"C_CONTIGUOUS": self.is_c_contiguous(), "F_CONTIGUOUS": self.is_f_contiguous()}

    @property
    def _numba_type_(self) -> Any:
        layout = "C" if self.is_c_contiguous() else "F" if self.is_f_contiguous() else "A"
        element = from_dtype(self.dtype)
        return element if self.dtype.names and not self.ndim else types.Array(element, self.ndim, layout)

    @property
    def device_ctypes_pointer(self) -> ctypes.c_void_p:
        return ctypes.c_void_p(self.__cuda_array_interface__["data"][0])

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        """Its pointer means something only to tgc."""
        memory, start = self.gpu_data
        memory.history.used()
        strides = None if self.is_c_contiguous() else self.strides
        described = {"shape": self.shape, "strides": strides, "typestr": self.dtype.str, "descr": self.dtype.descr}
        return described | {"data": (memory.pointer + start, False), "stream": int(self.stream) or None, "version": 3}

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("len() of an array with no dimensions")
        return self.shape[0]

    def __repr__(self) -> str:
        return f"<DeviceNDArray of {self.dtype}, with shape {self.shape}>"

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("the host cannot have a device array without a copy")
        return np.asarray(self.copy_to_host(), dtype)

    def __reduce__(self) -> tuple[Any, ...]:
        return device_copy, (self.copy_to_host(),)

    def copy_to_host(self, ary: NDArray[Any] | None = None, stream: Any = 0) -> NDArray[Any]:
        host = np.empty(self.shape, self.dtype, order_of(self)) if ary is None else ary
        if not host.flags.writeable:
            raise ValueError("the array to copy into is read-only")
        memory = self.gpu_data[0]
        if ary is None:
            memory.history.fetched_anew(memory)
        else:
            memory.history.used()
        for view, part in self._pair_with(host):
            dense = np.ascontiguousarray(part)
            view.read(_bytes(dense))
            if not part.flags.c_contiguous:
                part[...] = dense
        return host

    def copy_to_device(self, ary: Any, stream: Any = 0) -> None:
        self.gpu_data[0].history.used()
        if isinstance(ary, DeviceNDArray):
            self._expect_like(ary)
            ary.gpu_data[0].history.used()
            for ours, theirs in zip(self._views(), ary._views(), strict=True):
                ours.copy_from(theirs)
            return
        for view, part in self._pair_with(np.asarray(ary)):
            view.write(_bytes(np.ascontiguousarray(part)))

    def _pair_with(self, host: NDArray[Any]) -> Iterator[tuple[View, NDArray[Any]]]:
        """Each field here and on the host, turned so that the host's lies row by row if it can."""
        self._expect_like(host)
        device, host = self, np.asarray(host)
        if host.shape != self.shape:
            host = host.reshape(self.shape)
        if order_of(host) == "F":
            device, host = self.window(self.shape[::-1], self.strides[::-1]), host.T
        parts = [host[name] for name in self.dtype.names] if self.dtype.names else [host]
        return zip(device.as_argument()[1], parts, strict=True)

    def _expect_like(self, other: Any) -> None:
        if other.dtype != self.dtype:
            raise TypeError(f"incompatible dtype: {self.dtype} vs. {other.dtype}")
        if other.shape != self.shape and [it for it in other.shape if it != 1] != [it for it in self.shape if it != 1]:
            raise ValueError(f"incompatible shape: {self.shape} vs. {other.shape}")

    def __getitem__(self, key: Any) -> Any:
        part = self._select(key)
        is_view = part.ndim or part.dtype.names or any(it is ... for it in (key if isinstance(key, tuple) else [key]))
        return part if is_view else part.copy_to_host()[()]

    def __setitem__(self, key: Any, value: Any) -> None:
        part = self._select(key)
        if isinstance(value, DeviceNDArray) and value.dtype == part.dtype:
            part.copy_to_device(value.broadcast(part.shape))
        else:
            host = np.empty(part.shape, part.dtype)
            host[...] = value
            part.copy_to_device(host)

    def getitem(self, item: Any, stream: Any = 0) -> Any:
        return self[item]

    def setitem(self, key: Any, value: Any, stream: Any = 0) -> None:
        self[key] = value

    def _select(self, key: Any) -> DeviceNDArray:
        if isinstance(key, str):
            return self._field(key)
        keys = list(key) if isinstance(key, tuple) else [key]
        left = self.ndim - sum(it is not None and it is not ... for it in keys)
        if left < 0:
            raise IndexError(f"too many indices for an array of shape {self.shape}")
        rest = next((place for place, it in enumerate(keys) if it is ...), len(keys))
        keys[rest : rest + 1] = [slice(None)] * left
        axes, offset, kept = zip(self.shape, self.strides, strict=True), 0, []
        for one in keys:
            size, stride = (1, 0) if one is None else next(axes)
            if one is None or isinstance(one, slice):
                chosen = range(size)[one or slice(None)]
                offset += chosen.start * stride if chosen else 0
                kept.append((len(chosen), chosen.step * stride))
            elif not isinstance(one, int | np.integer):
                raise TypeError("a device array takes only integers and slices as indices; copy it to the host first")
            elif -size <= one < size:
                offset += int(one) % size * stride
            else:
                raise IndexError(f"index {one} is out of bounds for an axis of size {size}")
        return self.window(tuple(it[0] for it in kept), tuple(it[1] for it in kept), offset)

    def broadcast(self, shape: Shape) -> DeviceNDArray:
        """A view that repeats its elements, as NumPy would to make it fit."""
        own = self.shape[max(self.ndim - len(shape), 0) :]
        if math.prod(own) != self.size or np.broadcast_shapes(own, shape) != shape:
            raise ValueError(f"an array of shape {self.shape} cannot be broadcast to {shape}")
        steps = [0 if size == 1 else stride for size, stride in zip(self.shape, self.strides, strict=True)]
        return self.window(shape, tuple([0] * len(shape) + steps)[self.ndim :])

    def bind(self, stream: Any = 0) -> DeviceNDArray:
        return DeviceNDArray(self.shape, self.strides, self.dtype, stream, self.gpu_data)

    def reshape(self, *newshape: Any, order: Literal["C", "F"] = "C") -> DeviceNDArray:
        # Elements of no size take no memory, and NumPy works out a size of -1.
        shape = np.empty(self.shape, []).reshape(*newshape).shape
        if shape == self.shape:
            return self.bind(self.stream)
        if not self._lies(order):
            raise NotImplementedError("operation requires copying, since the array is not contiguous in that order")
        return self.window(shape, dense_strides(shape, self.dtype.itemsize, order))

    def ravel(self, order: Literal["C", "F", "A"] = "C", stream: Any = 0) -> DeviceNDArray:
        return self.reshape(self.size, order=order_of(self) if order == "A" else order)

    def squeeze(self, axis: int | Sequence[int] | None = None, stream: Any = 0) -> DeviceNDArray:
        axes = range(self.ndim)
        gone = [it for it in axes if self.shape[it] == 1] if axis is None else [axes[it] for it in as_shape(axis)]
        if any(self.shape[it] != 1 for it in gone):
            raise ValueError("cannot select an axis to squeeze out which has size not equal to one")
        return self._select(tuple(0 if it in gone else slice(None) for it in axes))

    def transpose(self, axes: Sequence[int] | None = None) -> DeviceNDArray:
        """A copy, as in Numba."""
        order = list(range(self.ndim))[::-1] if axes is None else list(axes)
        if sorted(order) != list(range(self.ndim)):
            raise ValueError(f"invalid axes list {axes!r}")
        turned = self.window(tuple(self.shape[it] for it in order), tuple(self.strides[it] for it in order))
        copy = DeviceNDArray(turned.shape, dense_strides(turned.shape, self.dtype.itemsize), self.dtype)
        copy.copy_to_device(turned)
        return copy

    @property
    def T(self) -> DeviceNDArray:
        return self.transpose()

    def view(self, dtype: DTypeLike) -> DeviceNDArray:
        wanted, shape, strides = np.dtype(dtype), self.shape, self.strides
        if wanted != self.dtype and (wanted.names or self.dtype.names):
            raise NotImplementedError(
                "records cannot be viewed as another type, since each field is an array of its own"
            )
        if wanted.itemsize != self.dtype.itemsize:
            if not (shape and self.is_c_contiguous()) or shape[-1] * self.dtype.itemsize % wanted.itemsize:
                raise ValueError(
                    f"the rows of this array are not each a whole number of contiguous `{wanted}` elements"
                )
            shape = (*shape[:-1], shape[-1] * self.dtype.itemsize // wanted.itemsize)
            strides = dense_strides(shape, wanted.itemsize)
        viewed = self.window(shape, strides, dtype=wanted)
        # What the machine cannot view is refused now, and not at the first use.
        viewed.as_argument()
        return viewed

    def split(self, section: int, stream: Any = 0) -> Iterator[DeviceNDArray]:
        if self.ndim != 1:
            raise ValueError("only support 1d array")
        return (self[start : start + section] for start in range(0, self.size, section))


DeviceNDArrayBase = DeviceRecord = DeviceNDArray


class HostMemory(np.ndarray[Any, np.dtype[Any]]):
    """A mapped or managed array. It lives on the host, and is on the device for as long as a launch takes."""

    _is_whole = False

    @classmethod
    def over(cls, array: NDArray[Any]) -> HostMemory:
        whole = array.view(cls)
        whole._is_whole = True
        return whole

    def whole(self) -> HostMemory | None:
        """The array that this one is a view of. A copy has none."""
        array: object = self
        while isinstance(array, HostMemory) and not array._is_whole:
            array = array.base
        is_usable = isinstance(array, HostMemory) and array.flags.forc and array.dtype == self.dtype
        return array if is_usable and isinstance(array, HostMemory) else None

    def copy_to_host(self, ary: NDArray[Any] | None = None, stream: Any = 0) -> NDArray[Any]:
        host = np.empty_like(self, subok=False) if ary is None else ary
        host[...] = self
        return host

    def copy_to_device(self, ary: Any, stream: Any = 0) -> None:
        self[...] = ary


MappedNDArray = ManagedNDArray = HostMemory


def as_shape(sizes: Any) -> Shape:
    return tuple(map(operator.index, sizes if isinstance(sizes, tuple | list | np.ndarray) else [sizes]))


def dense_strides(shape: Shape, itemsize: int, order: str = "C") -> Shape:
    if order == "C":
        return dense_strides(shape[::-1], itemsize, "F")[::-1]
    return tuple(itertools.accumulate(shape, operator.mul, initial=itemsize))[:-1]


def order_of(array: Any) -> Literal["C", "F"]:
    """The order that its elements come nearest to lying in."""
    steps = [abs(stride) for size, stride in zip(array.shape, array.strides, strict=True) if size > 1]
    return "F" if len(steps) > 1 and 0 < steps[0] < steps[-1] and steps == sorted(steps) else "C"


def _allocate(dtype: np.dtype[Any], size: int, will_be_filled: bool) -> Memory:
    return Memory([Allocation(it.element, size * math.prod(it.shape), will_be_filled) for it in _fields(dtype)])


def _bytes(dense: NDArray[Any]) -> NDArray[np.uint8]:
    return dense.reshape(-1).view(np.uint8)


def empty_like(array: Any, will_be_filled: bool = False) -> DeviceNDArray:
    memory = _allocate(array.dtype, array.size, will_be_filled)
    strides = dense_strides(array.shape, array.dtype.itemsize, order_of(array))
    return DeviceNDArray(array.shape, strides, array.dtype, gpu_data=(memory, 0))


def from_array_like(ary: Any, stream: Any = 0) -> DeviceNDArray:
    return empty_like(ary).bind(stream)


def device_copy(host: NDArray[Any]) -> DeviceNDArray:
    device = empty_like(host, will_be_filled=True)
    device.copy_to_device(host)
    return device


def from_interface(described: dict[str, Any]) -> DeviceNDArray:
    number, start = divmod(described["data"][0], 1 << OFFSET_BITS)
    if number not in Memory.by_number:
        raise TypeError("this array is not in tgc's memory; copy it to the host first")
    is_record = described["typestr"].startswith("|V")
    dtype = np.dtype(described["descr"] if is_record else described["typestr"])
    strides = described.get("strides") or dense_strides(described["shape"], dtype.itemsize)
    return DeviceNDArray(described["shape"], strides, dtype, gpu_data=(Memory.by_number[number], start))


def is_cuda_ndarray(value: object) -> bool:
    return isinstance(value, DeviceNDArray | HostMemory)


def auto_device(value: Any, stream: Any = 0, copy: bool = True) -> tuple[DeviceNDArray, bool]:
    """A device array for a value, and whether it is a new one."""
    if isinstance(value, DeviceNDArray):
        return value, False
    if hasattr(value, "__cuda_array_interface__"):
        return from_interface(value.__cuda_array_interface__), False
    host = np.asarray(value)
    device = device_copy(host) if copy else empty_like(host)
    device.stream = stream
    return device, True
