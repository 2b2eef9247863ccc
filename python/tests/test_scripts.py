"""Whole Numba programs, which are model-written: each prints its `.out`, or has the fault that a comment marks."""

import re
from pathlib import Path

import pytest

SCRIPTS = sorted(Path(__file__).with_name("scripts").glob("*.py"))
EXAMPLES = Path(__file__).parents[2] / "examples" / "python"


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda it: it.stem)
def test_script(folder, script):
    lines = enumerate(script.read_text().splitlines(), start=1)
    marked = {(code, number) for number, line in lines for code in re.findall(r"# expect: ([a-z-]+)", line)}
    printed = folder.run("--report", "report.json", str(script), status=int(bool(marked))).stdout
    found = [it for it in folder.json("report.json")["diagnostics"] if it["severity"] != "note"]
    assert marked <= {(it["code"], place["line"]) for it in found for place in [it, *it["labels"]]}
    if not marked:
        assert (found, printed) == ([], script.with_suffix(".out").read_text())


def test_the_example_script_draws_its_plot(folder):
    assert "the hottest cell is at 99.0" in folder.run(str(EXAMPLES / "heat.py"), "--steps", "20").stdout
    assert (folder.path / "heat.png").read_bytes().startswith(b"\x89PNG")


def test_the_example_notebook_runs_in_a_real_kernel(tmp_path):
    import nbclient
    import nbformat

    notebook = nbformat.read(EXAMPLES / "reduction.ipynb", as_version=4)
    racy = notebook.cells[4]
    notebook.cells.insert(5, nbformat.v4.new_code_cell("block_sums[4, THREADS](values, sums)"))
    nbclient.NotebookClient(notebook, timeout=120, resources={"metadata": {"path": tmp_path}}).execute()
    *_, again, fixed, profiled, viewed = [cell for cell in notebook.cells if cell.cell_type == "code"]

    def stream(cell, name):
        return "".join(it.text for it in cell.outputs if it.get("name") == name)

    assert "error[data-race]" in stream(racy, "stderr")
    assert "Cell In[3]:9" in stream(racy, "stderr")
    assert "error[data-race]" in stream(again, "stderr")
    assert (stream(fixed, "stderr"), stream(fixed, "stdout")) == ("", "8128.0 8128.0\n")
    assert "launch 0: block_sums[4, 32]" in profiled.outputs[0].data["text/html"]
    assert "&lt;!doctype html" in viewed.outputs[0].data["text/html"].lower()
