"""The device, its context, streams and events."""

from __future__ import annotations

import functools
import itertools
import runpy
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numba

from tgc import _native
from tgc._findings import KernelError

if TYPE_CHECKING:
    import asyncio

USE_NV_BINDING = False
# What the machine has addresses for.
MEMORY = 7 << 30

# Where a driver would refuse a launch or report a fault, this is what tgc raises.
CudaAPIError = KernelError


class Device:
    """The limits are the simulator's, and the sizes of a core those of the `warp32` model."""

    id = 0
    name = b"tgc simulator"
    uuid = "GPU-00000000-0000-0000-0000-000000000000"
    compute_capability = COMPUTE_CAPABILITY = (7, 5)
    COMPUTE_CAPABILITY_MAJOR, COMPUTE_CAPABILITY_MINOR = compute_capability
    supports_float16 = True

    WARP_SIZE = 32
    MAX_THREADS_PER_BLOCK = 1024
    MAX_BLOCK_DIM_X, MAX_BLOCK_DIM_Y, MAX_BLOCK_DIM_Z = 1024, 1024, 64
    MAX_GRID_DIM_X, MAX_GRID_DIM_Y, MAX_GRID_DIM_Z = (1 << 31) - 1, 65535, 65535
    MAX_SHARED_MEMORY_PER_BLOCK = MAX_SHARED_MEMORY_PER_BLOCK_OPTIN = 48 << 10
    TOTAL_CONSTANT_MEMORY = 64 << 10
    MULTIPROCESSOR_COUNT = 4
    MAX_THREADS_PER_MULTI_PROCESSOR = MAX_THREADS_PER_MULTIPROCESSOR = 1536
    MAX_SHARED_MEMORY_PER_MULTIPROCESSOR = 64 << 10
    MAX_REGISTERS_PER_BLOCK = MAX_REGISTERS_PER_MULTIPROCESSOR = 64 << 10
    CAN_MAP_HOST_MEMORY = MANAGED_MEMORY = UNIFIED_ADDRESSING = COOPERATIVE_LAUNCH = 1
    # In kHz. Programs divide by these, though nothing here keeps time by them.
    CLOCK_RATE = MEMORY_CLOCK_RATE = 1_000_000

    def __getattr__(self, name: str) -> int:
        """The driver's other attributes are of things that this GPU lacks."""
        if f"CU_DEVICE_ATTRIBUTE_{name}" not in _driver_constants():
            raise AttributeError(f"a device has no attribute `{name}`")
        return 0

    def reset(self) -> None:
        """Does nothing, since an array's memory is freed with the array."""

    def __enter__(self) -> Device:  # noqa: PYI034 (`Self` needs Python 3.11)
        return self

    def __exit__(self, *exception: object) -> None:
        """There is no other device to go back to."""

    def __repr__(self) -> str:
        return f"<CUDA device {self.id} {self.name.decode()!r}>"


DEVICE = Device()


@functools.cache
def _driver_constants() -> dict[str, object]:
    # To import it would be to import Numba's own `cuda`.
    return runpy.run_path(str(Path(numba.__path__[0], "cuda/cudadrv/enums.py")))


class MemoryInfo(NamedTuple):
    free: int
    total: int


class Context:
    def __init__(self, device: Device) -> None:
        self.device = device
        # Programs clear this to get memory back, which here is never held.
        self.deallocations: list[object] = []

    def get_memory_info(self) -> MemoryInfo:
        in_use, limit = _native.bytes_in_use()
        total = min(limit, MEMORY)
        return MemoryInfo(max(total - in_use, 0), total)

    def synchronize(self) -> None:
        """Does nothing, since no work is ever left waiting."""

    reset = push = pop = synchronize


class Stream:
    _handles = itertools.count(1)

    def __init__(self, handle: int | None = None) -> None:
        self.handle = next(self._handles) if handle is None else handle

    def __int__(self) -> int:
        return self.handle

    def synchronize(self) -> None:
        """Does nothing, since no work is ever left waiting."""

    @contextmanager
    def auto_synchronize(self) -> Iterator[Stream]:
        yield self

    def add_callback(self, callback: Callable[[Stream, int, Any], object], arg: Any = None) -> None:
        callback(self, 0, arg)

    def async_done(self) -> asyncio.Future[Stream]:
        import asyncio

        done: asyncio.Future[Stream] = asyncio.get_running_loop().create_future()
        done.set_result(self)
        return done

    def __repr__(self) -> str:
        return f"<CUDA stream {self.handle}>" if self.handle else "<Default CUDA stream>"


class Event:
    def __init__(self) -> None:
        self._time: float | None = None

    def record(self, stream: object = 0) -> None:
        self._time = time.perf_counter()

    def query(self) -> bool:
        return True

    def synchronize(self) -> None:
        """Does nothing, since no work is ever left waiting."""

    def wait(self, stream: object = 0) -> None:
        """Likewise."""

    def elapsed_time(self, evtend: Event) -> float:
        """The milliseconds that the simulator took, which say little about a GPU."""
        if self._time is None or evtend._time is None:
            raise RuntimeError("both events must have been recorded")
        return 1000 * (evtend._time - self._time)


def event_elapsed_time(evtstart: Event, evtend: Event) -> float:
    return evtstart.elapsed_time(evtend)


class Driver:
    is_available = True

    def get_device_count(self) -> int:
        return 1

    def get_device(self, devnum: int = 0) -> Device:
        return [DEVICE][devnum]

    def get_version(self) -> tuple[int, int]:
        return 12, 0


driver = Driver()
