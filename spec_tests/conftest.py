import os
import shutil
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from treeoracle.cli.main import main

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("TREEORACLE_EXAMPLES", "60")),
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    """A folder to work in, with the shipped examples, and this Python's commands on the path."""
    examples = Path(__file__).parent.parent / "examples"
    shutil.copytree(examples, tmp_path / "examples", ignore=shutil.ignore_patterns("node_modules"))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    return tmp_path


@pytest.fixture
def cli(workspace, capsys):
    """Run the command line in the workspace; return its status, output and errors."""

    def run(*arguments):
        return main([str(argument) for argument in arguments]), *capsys.readouterr()

    return run


@pytest.fixture(scope="module")
def no_diagnosis():
    """For tests of verdicts alone. Looking for a cause takes far longer than judging."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("treeoracle.api.checking.diagnose", lambda *_: ())
        yield
