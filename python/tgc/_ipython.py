"""`%load_ext tgc`, and what else knows of IPython."""

import sys
from typing import Any

from tgc import _findings, _replace


def load_ipython_extension(shell: Any) -> None:
    if _replace.install():
        _findings.say("note: `numba.cuda` was imported before tgc, so run the cells that use it again\n")
    shell.events.register("pre_run_cell", _start_cell)


def _start_cell(_: object) -> None:
    # A cell that is run again should show its findings again.
    _findings.listeners[0] = _findings.Listener()


def _shell() -> Any:
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None


def show(value: object) -> None:
    """Shows a value under the running cell, if there is one."""
    if _shell():
        from IPython.display import display

        display(value)


def cell_name(file: str) -> str | None:
    """Such as `Cell In[3]`, for the made-up file that IPython compiles a cell as."""
    shell = _shell()
    words = shell and shell.compile.format_code_name(file)
    return " ".join(words) if words else None
