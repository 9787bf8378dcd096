"""The ends of the command lines that start these builds."""

import os
import shutil
import sys
from pathlib import Path

import pytest

BUILDS = Path(__file__).parent
REFERENCE = ["--", sys.executable, "-m", "treeoracle", "serve"]
PLAIN = ["--", sys.executable, BUILDS / "plain.py"]
BOOSTER = ["--", sys.executable, BUILDS / "plain_booster.py"]
needs_node = pytest.mark.skipif(
    not shutil.which("node") and not os.environ.get("CI"), reason="needs Node.js"
)


def unruly(*arguments):
    return ["--", sys.executable, BUILDS / "unruly.py", *arguments]


def wrong(name):
    return ["--", sys.executable, BUILDS / "mistakes.py", name]


def evasive(name):
    return ["--", sys.executable, BUILDS / "evasive.py", name]
