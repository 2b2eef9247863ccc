"""NVIDIA's library of maths, for kernels."""

from tgc.cuda import stubs

stubs.fill(globals(), "cuda.libdevice")
