"""The list of GPUs, which has one."""

from collections.abc import Callable
from typing import TypeVar

from tgc.cuda.cudadrv.driver import DEVICE, Context, Device

Function = TypeVar("Function", bound=Callable[..., object])


class _Devices(list[Device]):
    @property
    def current(self) -> Device:
        return self[0]

    @property
    def lst(self) -> list[Device]:
        return list(self)


gpus = _Devices([DEVICE])
_context = Context(gpus.current)


def get_context(devnum: int | None = None) -> Context:
    if devnum:
        raise IndexError(f"there is no device {devnum}: tgc has one GPU, whose number is 0")
    return _context


def require_context(function: Function) -> Function:
    return function


def reset() -> None:
    """Does nothing, since an array's memory is freed with the array."""
