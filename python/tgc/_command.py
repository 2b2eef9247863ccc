"""The `tgc` command, which the native module holds."""

import signal
import sys

from tgc import _native


def main() -> int:
    # Python would only note a Ctrl-C, and act on it once the command had ended.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.command(sys.argv)
