"""Cooperative groups, for kernels."""

from tgc.cuda import stubs

stubs.fill(globals(), "cuda.cg")
