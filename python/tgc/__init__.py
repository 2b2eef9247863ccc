"""Runs Numba CUDA programs with no GPU, and finds their races.

`python -m tgc script.py` runs a script as it is, and `from tgc import cuda` stands in for `from numba import cuda`.
Importing this much loads neither NumPy nor Numba, so that the `tgc` command and the pytest plugin start quickly.
"""

from tgc._findings import Finding, KernelError, Label, findings
from tgc._ipython import load_ipython_extension
from tgc._native import VERSION as __version__
from tgc._native import UsageError
from tgc._watching import Profile, Recording, configure, profile, view

__all__ = [
    "Finding",
    "KernelError",
    "Label",
    "Profile",
    "Recording",
    "UsageError",
    "__version__",
    "configure",
    "findings",
    "load_ipython_extension",
    "profile",
    "view",
]
