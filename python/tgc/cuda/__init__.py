"""What `numba.cuda` offers, on a simulated GPU. Its modules are named as Numba's are, since programs import from them."""

from typing import TYPE_CHECKING, Any

from numba import types

from tgc import _source
from tgc._findings import KernelError
from tgc.cuda import cg, libdevice, stubs
from tgc.cuda.api import *
from tgc.cuda.args import In, InOut, Out
from tgc.cuda.compiler import compile, compile_for_current_device, compile_ptx, compile_ptx_for_current_device
from tgc.cuda.cudadrv import devicearray, devices, driver
from tgc.cuda.cudadrv.devices import gpus, require_context
from tgc.cuda.cudadrv.error import CudaSupportError
from tgc.cuda.cudadrv.runtime import runtime
from tgc.cuda.decorators import declare_device, jit
from tgc.cuda.reduction import Reduce

from tgc.cuda import random  # isort: skip

reduce = Reduce
KernelRuntimeError = KernelError
implementation = "tgc"

stubs.fill(globals(), "cuda", otherwise=types)
_source.remember_sources()

if TYPE_CHECKING:

    def __getattr__(name: str) -> Any: ...
