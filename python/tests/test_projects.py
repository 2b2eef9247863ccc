"""Each grader of `tgc project` fails its skeleton, passes a solution, and fails that solution with one slip."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).parents[2]
SOLUTIONS = REPOSITORY / "tests" / "projects"
TGC = os.environ.get("TGC", "tgc")
PROJECTS = ["lexer", "parser", "ssa", "uniformity", "barriers", "optimiser", "allocator"]

# The project, a piece of its solution, what takes its place, and words of the first difference.
SLIPS = {
    "one dedent for many blocks": ("lexer", "while depth <", "if depth <", '"kind":"dedent"'),
    "square brackets that end a line": (
        "lexer",
        '(it[0] in "([") - (it[0] in ")]")',
        '(it[0] == "(") - (it[0] == ")")',
        "newline",
    ),
    "keywords inside names": ("lexer", r"{KEYWORD})\b)", "{KEYWORD}))", '"text":"iffy"'),
    "xor tighter than and": ("parser", '"^", "&"', '"&", "^"', "body[1].value.operands[1]"),
    "a frontier that is not iterated": ("ssa", "pending.append(join)", "pass", "first difference: out["),
    "names that leak between arms": ("ssa", "dict(current))", "current)", "error["),
    "no sync dependence": ("uniformity", "max(met + left", "max(left", "thread 1 of block 0 has %"),
    "no temporal dependence": ("uniformity", "home.get(value) in loop", "False", "is not uniform"),
    "one shared array for all blocks": ("uniformity", '"declare": 1', '"declare": 0', "thread 0 of block 1 has %"),
    "both of two barriers go": (
        "barriers",
        "conflicting(conflicting(barriers))",
        "conflicting(barriers)",
        "barriers[0]",
    ),
    "warps that never part": ("barriers", '("warp-uniform", "divergent")', '("divergent",)', "barriers[0]"),
    "sums that do not wrap": (
        "optimiser",
        "(FOLDS[op](*known) + 2**31) % 2**32 - 2**31",
        "int(FOLDS[op](*known))",
        "571428571",
    ),
    "shifts that cannot fault": ("optimiser", '"mod", "shl", "shr") and', '"mod") and', "the error"),
    "division that rounds to zero": ("optimiser", '"min": min', '"floordiv": lambda a, b: int(a / b)', "out[0]"),
    "loads reused across a store": ("optimiser", '("load", "store", "syncb")', '("store", "syncb")', "out["),
    "bounds dropped": (
        "optimiser",
        'has_effect(it) or it["results"][0]',
        'it["op"] != "bound" and has_effect(it) or [*it["results"], {"name": ""}][0]',
        "the error",
    ),
    "a division hoisted": (
        "optimiser",
        'if not has_effect(it) and it["op"]',
        'if it["results"] and it["op"]',
        "with 1 block of 48",
    ),
    "liveness that ignores loops": ("allocator", "while before != live:", "while before is None:", "error["),
    "one register too many": ("allocator", "REGISTERS = 12", "REGISTERS = 13", "R12"),
}

IN_REVERSE_POSTORDER = """
unvisited, postorder = {it["name"]: it for it in function["blocks"]}, []
def visit(name):
    if block := unvisited.pop(name, None):
        for target in block["terminator"]["targets"]:
            visit(target["block"])
        postorder.append(block)
visit(function["blocks"][0]["name"])
function["blocks"] = postorder[::-1]
"""


def tgc(folder, *words):
    return subprocess.run(
        [TGC, "project", *words], cwd=folder, capture_output=True, text=True, timeout=120, check=False
    )


def start(folder, project, solution=None):
    assert tgc(folder, "new", project, ".").returncode == 0
    if solution is not None:
        shutil.copy(SOLUTIONS / "graphs.py", folder)
        (folder / f"{project}.py").write_text(solution)


def solution(project):
    return (SOLUTIONS / f"{project}.py").read_text()


def grade(folder, project, *flags):
    # Without `site`, Python starts in a third of the time.
    command = shlex.join([sys.executable, "-S", f"{project}.py"])
    done = tgc(folder, "grade", project, "--command", command, "--json", *flags)
    marks = json.loads(done.stdout)
    assert done.returncode == (0 if marks["ok"] else 1), done.stdout
    return marks


def verdicts(marks):
    return {case["verdict"] for case in marks["cases"]}


def test_every_project_is_tested(tmp_path):
    assert [line.split()[0] for line in tgc(tmp_path, "list").stdout.splitlines()] == PROJECTS
    assert {slip[0] for slip in SLIPS.values()} == set(PROJECTS)


@pytest.mark.parametrize("project", PROJECTS)
def test_the_skeleton_runs_and_fails(tmp_path, project):
    start(tmp_path, project)
    marks = grade(tmp_path, project)
    assert not marks["ok"]
    assert marks["score"] < 50
    assert verdicts(marks) <= {"right", "wrong"}
    failure = marks["smallest_failure"]
    assert failure["input"] == (tmp_path / "corpus" / f"{failure['name']}.in").read_text()
    assert "not JSON" not in failure["detail"]


@pytest.mark.parametrize("project", PROJECTS)
def test_a_solution_passes(tmp_path, project):
    start(tmp_path, project, solution(project))
    marks = grade(tmp_path, project)
    assert marks["ok"], marks["cases"]


@pytest.mark.parametrize("project", ["ssa", "optimiser"])
def test_an_answer_is_right_in_any_order_of_blocks(tmp_path, project):
    start(tmp_path, project, solution(project).replace("json.dump(", IN_REVERSE_POSTORDER + "json.dump("))
    assert verdicts(grade(tmp_path, project)) == {"right"}


@pytest.mark.parametrize("slip", SLIPS)
def test_a_solution_with_a_slip_fails(tmp_path, slip):
    project, old, new, words = SLIPS[slip]
    assert solution(project).count(old) == 1
    start(tmp_path, project, solution(project).replace(old, new))
    marks = grade(tmp_path, project)
    assert not marks["ok"]
    assert "wrong" in verdicts(marks)
    assert verdicts(marks) <= {"right", "wrong"}
    assert words in marks["smallest_failure"]["detail"]


def test_an_allocation_that_spills_needlessly_is_right_but_fails(tmp_path):
    start(tmp_path, "allocator", solution("allocator").replace("REGISTERS = 12", "REGISTERS = 4"))
    marks = grade(tmp_path, "allocator")
    assert verdicts(marks) == {"right"}
    assert not marks["ok"]
    assert "tgc's allocation" in marks["smallest_failure"]["detail"]
