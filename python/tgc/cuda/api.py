"""The host's functions. Each one has finished when it returns, so streams and events have nothing to wait for."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from tgc.cuda.cudadrv import devicearray, devices
from tgc.cuda.cudadrv.devicearray import DeviceNDArray, HostMemory, Shape
from tgc.cuda.cudadrv.driver import Device, Event, Stream, event_elapsed_time

__all__ = [
    "as_cuda_array",
    "close",
    "cuda_error",
    "current_context",
    "default_stream",
    "defer_cleanup",
    "detect",
    "device_array",
    "device_array_like",
    "event",
    "event_elapsed_time",
    "external_stream",
    "from_cuda_array_interface",
    "get_current_device",
    "is_available",
    "is_cuda_array",
    "is_float16_supported",
    "is_supported_version",
    "legacy_default_stream",
    "list_devices",
    "managed_array",
    "mapped",
    "mapped_array",
    "mapped_array_like",
    "per_thread_default_stream",
    "pinned",
    "pinned_array",
    "pinned_array_like",
    "profile_start",
    "profile_stop",
    "profiling",
    "select_device",
    "stream",
    "synchronize",
    "to_device",
]

Sizes = int | Sequence[int]


def to_device(obj: Any, stream: Any = 0, copy: bool = True, to: DeviceNDArray | None = None) -> Any:
    if to is None:
        # Kernels can use mapped memory as it is.
        if isinstance(obj, HostMemory) and obj.whole() is not None:
            return obj
        device, is_new = devicearray.auto_device(obj, stream, copy)
        if is_new:
            memory = device.gpu_data[0]
            memory.history.uploaded(memory)
        return device
    if copy:
        to.copy_to_device(obj)
    return to


def device_array(
    shape: Sizes, dtype: DTypeLike = np.float64, strides: Sizes | None = None, order: str = "C", stream: Any = 0
) -> DeviceNDArray:
    """An array with nothing written in it."""
    return DeviceNDArray(*_layout(shape, dtype, strides, order), stream=stream)


device_array_like = devicearray.from_array_like


def pinned_array(shape: Sizes, dtype: DTypeLike = np.float64, strides: Sizes | None = None, order: str = "C") -> Any:
    sizes, steps, of = _layout(shape, dtype, strides, order)
    return np.ndarray(sizes, of, strides=steps)


def pinned_array_like(ary: Any) -> Any:
    return np.empty(ary.shape, ary.dtype, order=devicearray.order_of(ary))


def mapped_array(
    shape: Sizes,
    dtype: DTypeLike = np.float64,
    strides: Sizes | None = None,
    order: str = "C",
    *options: object,
    **more_options: object,
) -> Any:
    """An array that both the host and kernels can use."""
    return HostMemory.over(pinned_array(shape, dtype, strides, order))


managed_array = mapped_array


def mapped_array_like(ary: Any, *options: object, **more_options: object) -> Any:
    return HostMemory.over(pinned_array_like(ary))


@contextmanager
def pinned(*arrays: object) -> Iterator[None]:
    """Does nothing, since no copy is quicker for it."""
    yield


@contextmanager
def mapped(*arrays: Any, stream: Any = 0) -> Iterator[Any]:
    views = [HostMemory.over(array) for array in arrays]
    yield views[0] if len(views) == 1 else views


def _layout(shape: Sizes, dtype: DTypeLike, strides: Sizes | None, order: str) -> tuple[Shape, Shape, np.dtype[Any]]:
    sizes, of = devicearray.as_shape(shape), np.dtype(dtype)
    if order not in ("C", "F"):
        raise ValueError(f"order must be 'C' or 'F', not {order!r}")
    steps = devicearray.dense_strides(sizes, of.itemsize, order) if strides is None else devicearray.as_shape(strides)
    return sizes, steps, of


def is_cuda_array(obj: object) -> bool:
    return hasattr(obj, "__cuda_array_interface__")


def as_cuda_array(obj: Any, sync: bool = True) -> DeviceNDArray:
    if not is_cuda_array(obj):
        raise TypeError(f"a value of type `{type(obj).__name__}` has no `__cuda_array_interface__`")
    return devicearray.from_interface(obj.__cuda_array_interface__)


def from_cuda_array_interface(desc: dict[str, Any], owner: object = None, sync: bool = True) -> DeviceNDArray:
    return devicearray.from_interface(desc)


def stream() -> Stream:
    return Stream()


def default_stream() -> Stream:
    return Stream(0)


def external_stream(ptr: int) -> Stream:
    return Stream(ptr)


legacy_default_stream = per_thread_default_stream = default_stream


def event(timing: bool = True) -> Event:
    return Event()


def synchronize() -> None:
    """Does nothing, since no work is ever left waiting."""


profile_start = profile_stop = close = synchronize
profiling = defer_cleanup = pinned
current_context = devices.get_context


def select_device(device_id: int) -> Device:
    return devices.get_context(device_id).device


def get_current_device() -> Device:
    return devices.get_context().device


def list_devices() -> list[Device]:
    return devices.gpus


def is_available() -> bool:
    return True


is_float16_supported = is_supported_version = is_available


def cuda_error() -> None:
    """There is no driver that could have failed to start."""


def detect() -> bool:
    device = get_current_device()
    major, minor = device.compute_capability
    print(f"Found 1 CUDA device\nid {device.id}: {device.name.decode()}, compute capability {major}.{minor}")
    return True
