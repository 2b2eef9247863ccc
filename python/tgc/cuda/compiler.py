"""Numba's ways to make PTX, which programs may import without using."""

from typing import NoReturn


def compile(*arguments: object, **keywords: object) -> NoReturn:
    raise NotImplementedError("tgc makes no PTX; a kernel's `inspect_asm()` gives the assembly that it does make")


compile_ptx = compile_for_current_device = compile_ptx_for_current_device = compile
