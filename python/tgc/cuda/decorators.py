"""`cuda.jit`."""

from types import FunctionType
from typing import Any, NoReturn

from numba.core import sigutils, types
from numba.core.typing import signature as make_signature

from tgc.cuda.dispatcher import CUDADispatcher


def jit(func_or_sig: Any = None, device: bool = False, *options: Any, link: Any = (), **more_options: Any) -> Any:
    """Marks a kernel or a device function. Options such as `fastmath`, `debug` and `cache` change nothing here."""
    if link:
        raise NotImplementedError("tgc cannot link CUDA C or PTX")
    is_function = isinstance(getattr(func_or_sig, "py_func", func_or_sig), FunctionType)
    given = None if is_function else func_or_sig
    signatures = [] if given is None else given if isinstance(given, list) else [given]
    parsed = [parse_signature(it) for it in signatures]
    if not device and any(it.return_type not in (None, types.void) for it in parsed):
        raise TypeError("CUDA kernel must have void return type.")

    def decorate(function: Any) -> CUDADispatcher:
        function = getattr(function, "py_func", function)
        if not isinstance(function, FunctionType):
            raise TypeError(f"`cuda.jit` marks a function, and this is of type `{type(function).__name__}`")
        dispatcher = CUDADispatcher(function, device, parsed)
        dispatcher.extensions += more_options.get("extensions", ())
        return dispatcher

    return decorate(func_or_sig) if is_function else decorate


def parse_signature(signature: object) -> Any:
    arguments, result = sigutils.normalize_signature(signature)
    return make_signature(result, *arguments)


def declare_device(*arguments: object, **keywords: object) -> NoReturn:
    raise NotImplementedError("tgc cannot link CUDA C or PTX")
