"""Child processes: they run their kernels on tgc too, and what they find counts for the program."""

import hashlib
import multiprocessing.spawn
import pickle
import shutil
import tempfile
import uuid
from pathlib import Path
from typing import Any

from tgc import _findings, _native, _replace
from tgc._findings import Finding


class Ledger:
    """The findings of a program and of its child processes, as a folder with a file for each."""

    def __init__(self) -> None:
        # It is made with the first finding, since a program that is killed would leave it behind.
        self._folder = Path(tempfile.gettempdir(), f"tgc-{uuid.uuid4()}")

    def enter(self, key: object, found: Finding) -> bool:
        """Tells whether this process is the first to find it."""
        self._folder.mkdir(mode=0o700, exist_ok=True)
        try:
            with open(self._folder / hashlib.sha256(ascii(key).encode()).hexdigest(), "xb") as file:
                pickle.dump(found, file)
        except FileExistsError:
            return False
        return True

    def close(self) -> list[Finding]:
        entries = [it.read_bytes() for it in sorted(self._folder.glob("*"))]
        shutil.rmtree(self._folder, ignore_errors=True)
        # One is empty if its process was ended just then.
        return [pickle.loads(it) for it in entries if it]


def take_over(words: list[str], ledger: Ledger | None = None) -> None:
    """Replaces `numba.cuda` and puts some flags in force, in this process and in its children."""
    _native.configure(_native.Flags(words))
    _replace.install()
    _findings.listeners[0].ledger = ledger
    prepare = multiprocessing.spawn.get_preparation_data

    class TakeOver:
        def __reduce__(self) -> tuple[Any, ...]:
            return take_over, (words, ledger)

    # A child unpickles this before it imports the program, which a fork server must not have done for it.
    multiprocessing.spawn.get_preparation_data = lambda name: {**prepare(name), "tgc": TakeOver()}
    multiprocessing.set_forkserver_preload([])
