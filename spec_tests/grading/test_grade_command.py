"""`treeoracle grade`, with its child processes."""

import csv
import json
import os
import select
import sys
from pathlib import Path

import pytest

from helpers import ROOT

LEAF = "def make_decision_leaf_node(node):\n    node.response = np.bincount(node.labels).argmax()\n"


def solution(name, body):
    """A purity function with this body, between two right functions."""
    Path(name).write_text(
        f"import os, sys, subprocess\n{LEAF}def node_is_pure(node):\n    {body}\n"
        "def make_density_leaf_node(node, N):\n"
        "    node.response = np.float(len(node.data)) / N / np.product(node.box[1] - node.box[0])\n"
    )
    return name


@pytest.mark.slow
def test_whatever_one_function_does_the_others_are_graded(cli):
    bodies = {
        "loops.py": "while True:\n        try: print('x' * 999)\n        except: pass",
        "dies.py": "os._exit(0)",
        "exits.py": "open('litter', 'w'); sys.exit(0) if len(node.data) > 1 else input()",
    }
    if sys.platform == "linux":
        bodies["hoards.py"] = "return len(bytearray(8 << 30)) and len(set(node.labels)) == 1"
    status, out, errors = cli(
        "grade", "--json", "--timeout", 1, *map(solution, bodies, bodies.values())
    )
    assert (status, errors) == (1, "") and not Path("litter").exists()
    said = ["ran out of its 1 s in line", "crashed Python", "EOFError", "MemoryError"]
    for file, words in zip(json.loads(out)["files"], said, strict=False):
        assert [part["status"] for part in file["parts"][1:5]] == ["pass", "fail", "absent", "pass"]
        assert words in file["parts"][2]["feedback"][-1]


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="it reads a pipe that a process would hold")
def test_no_process_is_left_behind(cli, workspace):
    os.mkfifo("pipe")
    reader = os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)
    start = f"subprocess.Popen(['sleep', '60'], stdout=open({str(workspace / 'pipe')!r}, 'w'))"
    _, out, _ = cli("grade", solution("starts.py", f"{start}; return len(set(node.labels)) == 1"))
    assert "fail" not in out
    assert select.select([reader], [], [], 20)[0] and os.read(reader, 1) == b""
    os.close(reader)


@pytest.mark.slow
def test_the_class_table_has_a_row_for_every_file_and_stays_text(cli):
    Path("=1+1.py").write_text(LEAF)
    Path("empty.py").write_text("print('nothing')")
    files = ["=1+1.py", "empty.py", "missing.py"]
    status, out, _ = cli("grade", "--csv", *files)
    rows = list(csv.DictReader(out.splitlines()))
    assert status == 2
    assert [row["file"] for row in rows] == ["'=1+1.py", *files[1:]]
    assert [row["verdict"] for row in rows] == ["incomplete", "incomplete", "unusable"]
    notes = ["too little", "too little", "cannot read"]
    assert all(note in row["notes"] for note, row in zip(notes, rows, strict=True))


@pytest.mark.slow
def test_a_folder_is_one_submission_whose_files_import_each_other_and_run_no_work(cli, workspace):
    source = (ROOT / "spec_tests/solutions/plain.py").read_text()
    base = source[source.index("class Tree:") : source.index("class DecisionTree")]
    tree = source[source.index("class DecisionTree") : source.index("class DensityTree")]
    work = f"\nimport no_such_package\nopen({str(workspace / 'ran')!r}, 'w')\n"
    files = {
        "base.py": f"class Node: pass\n{base}{work}",
        "code/steps.py": "from base import Node\n"
        + source[source.index("def mid") : source.index("def loo")],
        "code/tree.py": f"from ..base import Tree\nfrom steps import *\n{tree}{work}",
        "template.py": "def make_decision_leaf_node(node):\n    ...\n",
        ".ipynb_checkpoints/old.py": "def make_density_leaf_node(node, N):\n    return 0\n",
    }
    files["code/steps.py"] = files["code/steps.py"].replace("shares**2", "shares**two")
    files["code/tree.py"] = files["code/tree.py"].replace(">= n_min", "> n_min")
    for name, text in files.items():
        Path("handed in", name).parent.mkdir(parents=True, exist_ok=True)
        Path("handed in", name).write_text(text)
    status, out, _ = cli("grade", "--json", "handed in")
    [graded] = json.loads(out)["files"]
    split, leaf, _, _, density_leaf, tree, _ = graded["parts"]
    assert (status, leaf["status"], density_leaf["status"]) == (1, "pass", "absent")
    assert "code/steps.py, line 9 raised NameError" in split["feedback"][-1]
    assert tree["mistakes"][0].startswith("n_min off by one")
    assert not Path("ran").exists()
