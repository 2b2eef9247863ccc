import json
import subprocess
import sys
import textwrap

import pytest

PRELUDE = "import numpy as np\nfrom numba import cuda\n"


class Folder:
    """A scratch folder, in which programs run as a user would run them."""

    def __init__(self, path):
        self.path = path

    def write(self, name, text, prelude=PRELUDE):
        (self.path / name).write_text(prelude + textwrap.dedent(text).lstrip("\n"), encoding="utf-8")

    def python(self, *words, status=0, **options):
        done = subprocess.run(
            [sys.executable, *words], cwd=self.path, capture_output=True, text=True, timeout=120, check=False, **options
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done

    def run(self, *words, status=0):
        return self.python("-m", "tgc", *words, status=status)

    def command(self, *words, status=0, **options):
        start = "import sys; from tgc._command import main; sys.exit(main())"
        return self.python("-c", start, *words, status=status, **options)

    def json(self, name):
        return json.loads((self.path / name).read_text())


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)
