"""Try the oracle on bugs that libraries shipped; rewrite their table in docs/judge/libraries.md.

    python examples/shipped_bugs.py [FOLDER]

pip installs each release into a temporary folder of its own, or under FOLDER, where it is kept for
the next run. Use Python 3.11, for which most of the releases have wheels.
"""

import importlib
import json
import math
import os
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from scoreboard import rewrite, table

import treeoracle

SOURCE = Path(__file__).resolve().parent.parent / "reference"
CURRENT = {"scikit-learn": "1.9.1", "mlpack": "4.8.0"}
NUMPY = "numpy==1.26.4"  # which every release here accepts
N, E = math.nan, 2.0**-52


@dataclass(frozen=True)
class Bug:
    """`rule` and `case` are what should catch it. Whether they do is never written here."""

    release: str
    fault: str
    x: Sequence[float | tuple[float, ...]]
    y: Sequence[float]
    rule: str = ""
    case: str = ""
    weights: Sequence[float] | None = None
    estimator: str = "tree.DecisionTreeClassifier"
    parameters: dict[str, object] = field(default_factory=dict)

    @property
    def library(self) -> str:
        return self.release.split()[0]

    def rules_broken(self) -> list[str]:
        """By the release that this interpreter has."""
        X = np.array(self.x, float).reshape(len(self.x), -1)
        if self.library == "mlpack":
            mlpack = importlib.import_module("mlpack")
            train = getattr(mlpack, "decision_tree_train", mlpack.decision_tree)
            plain = {"minimum_leaf_size": 1, "minimum_gain_split": 1e-300, "copy_all_inputs": True}
            model = train(training=X, labels=self.y, **plain)
        else:
            module, name = self.estimator.split(".")
            estimator = getattr(importlib.import_module(f"sklearn.{module}"), name)
            model = estimator(random_state=0, **self.parameters).fit(X, self.y, self.weights)
        report = treeoracle.check(model, X, self.y, weights=self.weights)
        return sorted({finding.rule for finding in report.findings})


def regression(criterion: str, **parameters: object) -> dict[str, Any]:
    parameters = {"criterion": criterion, **parameters}
    return {"estimator": "tree.DecisionTreeRegressor", "parameters": parameters}


def forest(**parameters: object) -> dict[str, Any]:
    return {"estimator": "ensemble.RandomForestClassifier", "parameters": parameters}


BUGS = [
    Bug(
        "scikit-learn 1.0.2",
        "scores Poisson cuts by a wrong formula",
        *([0, 1, 2], [1, 2, 2], "split.best", "regression/poisson-stump"),
        **regression("poisson", max_depth=1),
    ),
    Bug(
        "scikit-learn 1.4.0",
        "carries one feature's missing values over to the next",
        *([(N, 1), (4, 5), (3, 4)], [0, 1, 0], "stop.pure", "missing/gini-in-the-losing-feature"),
    ),
    Bug(
        "scikit-learn 1.4.0",
        "leaves missing values out of a child's impurity",
        *([N, 1, 2, 3], [3, 1, 9, 9], "leaf.value", "missing/squared-error-impurities-of-a-stump"),
        **regression("squared_error", max_depth=1),
    ),
    Bug(
        "scikit-learn 1.7.2",
        "takes one value beside missing ones for a constant",
        *([0, N], [0, 1], "growth.continue", "missing/gini-beside-one-value"),
    ),
    Bug(
        "scikit-learn 1.7.2",
        "sends every missing value right in `decision_path`",
        *([0, 1, N], [0, 1, 0], "missing.side", "missing/gini-path-goes-left"),
    ),
    Bug(
        "scikit-learn 1.7.2",
        "puts the last present value in the wrong child",
        *([(1, N), (0, 0), (2, 2)], [1, 1, 0], "leaf.counts", "missing/gini-last-present-value"),
    ),
    Bug(
        "scikit-learn 1.7.2",
        "loses track of the weighted median",
        *([1, 2, 3, 4], [4, 5, 4, 4], "split.best", "regression/absolute-error-weighted-stump"),
        weights=[1, 4, 1, 3],
        **regression("absolute_error", max_depth=1),
    ),
    Bug(
        "scikit-learn 1.7.2",
        "forgets its own gap of 1e-7, and so makes the cut that the rules ask for",
        *([0, 1e-8], [0, 1]),
    ),
    Bug(
        "scikit-learn 1.8.0",
        "overlooks a missing value that follows another in its row",
        *([(N, N), (0, 0)], [0, 1], "split.nonempty", "missing/gini-one-row-lacks-all"),
    ),
    Bug(
        "scikit-learn 1.8.0",
        "takes Poisson's impurity from the wrong rows if missing values go left",
        *([N, 2, 3], [2, 0, 2], "leaf.value", "missing/poisson-belong-left"),
        **regression("poisson"),
    ),
    Bug(
        "scikit-learn 1.8.0",
        "does not divide the gain of `friedman_mse` by the number of rows",
        *([0, 1], [0, 1], "stop.min_gain"),
        **regression("friedman_mse", min_impurity_decrease=0.3),
    ),
    Bug(
        "scikit-learn 1.8.0",
        "accepts weights that are all 0",
        *([0, 1], [0, 1], "input.weights", "invalid/all-weights-zero"),
        weights=[0, 0],
    ),
    Bug(
        "scikit-learn 1.9.1",
        "takes a rounding error for the sum of a child of zeros, and then gives up on the node",
        *([3, 2, 1, 0], [0, 20.2, 30.3, 10.1], "growth.continue"),
        **regression("poisson"),
    ),
    Bug(
        "scikit-learn 1.9.1",
        "counts a row that every tree drew in `oob_score_`",
        *([0, 1, 2], [0, 1, 1], "forest.out_of_bag"),
        **forest(n_estimators=1, oob_score=True),
    ),
    Bug(
        "mlpack 4.3.0.post2",
        "rounds a midpoint up to the upper value",
        *(
            [1 + E, 1 + E, 1 + 2 * E, 1 + 2 * E],
            [0, 0, 1, 1],
            "split.nonempty",
            "extremes/neighbours-twice",
        ),
    ),
    Bug(
        "mlpack 4.8.0",
        "never tries the last legal cut",
        *([0, 1, 2], [0, 0, 1], "split.best", "thresholds/gini-last-cut"),
    ),
    Bug(
        "mlpack 4.8.0",
        "overflows in the midpoint",
        *([1e308, 1e308, 1.6e308, 1.6e308], [0, 0, 1, 1], "protocol", "extremes/huge-duplicates"),
    ),
]


@dataclass(frozen=True)
class Release:
    name: str
    folder: Path

    @cached_property
    def is_installed(self) -> bool:
        pip = [
            sys.executable,
            "-m",
            "pip",
            "install",
            "--only-binary=:all:",
            "--target",
            str(self.folder),
        ]
        wanted = [self.name.replace(" ", "=="), NUMPY]
        return self.folder.is_dir() or not subprocess.call(
            [*pip, "--quiet", "--no-compile", "--no-warn-conflicts", *wanted]
        )

    def python(self, *arguments: object) -> subprocess.CompletedProcess[str]:
        """With this release, what it needs, and the oracle, but no other package."""
        paths = {"PYTHONPATH": os.pathsep.join(map(str, [self.folder, SOURCE]))}
        command = [sys.executable, "-S", *map(str, arguments)]
        return subprocess.run(command, env=os.environ | paths, capture_output=True, text=True)

    def status(self, case: str) -> str:
        """That of a golden case."""
        library = self.name.split()[0]
        run = self.python(
            "-m", "treeoracle", "conform", "--json", "--id", case, "--library", library
        )
        if run.returncode not in (0, 1) or not run.stdout:
            sys.exit(f"no verdict on {self.name}, so the page is left as it was: {run.stderr}")
        return str(json.loads(run.stdout)["cases"][0]["status"])

    def check(self, bug: Bug) -> list[str] | str:
        """The rules that `check` finds broken, or why there is no verdict."""
        run = self.python(Path(__file__).resolve(), "--check", BUGS.index(bug))
        if run.returncode < 0:
            return "the library crashes"
        return "no verdict" if run.returncode else json.loads(run.stdout.splitlines()[-1])


def bug_row(bug: Bug, release: Release, current: Release) -> list[str]:
    """A catch counts only if the current release is the faulty one, or raises no such alarm."""
    row = [bug.release.removesuffix(".post2"), bug.fault]
    if not release.is_installed:
        return [*row, "**missed**: no wheel to try", "**missed**"]
    found, control = release.check(bug), [] if release is current else current.check(bug)
    if isinstance(found, list) and bug.rule in found and control == []:
        by_check = f"`{bug.rule}`"
    else:
        by_check = f"**missed**: {found}" if isinstance(found, str) else "**missed**"
    is_caught = (
        bug.case
        and release.status(bug.case) == "failed"
        and (release is current or current.status(bug.case) == "passed")
    )
    return [*row, by_check, f"`{bug.case}`" if is_caught else "**missed**"]


def tables(folder: Path) -> str:
    names = dict.fromkeys(bug.release for bug in BUGS)
    releases = {name: Release(name, folder / name.replace(" ", "-")) for name in names}
    current = {library: releases[f"{library} {version}"] for library, version in CURRENT.items()}
    installed = [release for release in releases.values() if release.is_installed]
    if not all(release in installed for release in current.values()):
        sys.exit("a current release cannot be installed, so the page is left as it was")
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        rows = list(pool.map(lambda b: bug_row(b, releases[b.release], current[b.library]), BUGS))
    caught = sum(any(cell.startswith("`") for cell in row[-2:]) for row in rows)
    parts = [
        f"Of these {len(BUGS)} bugs, {caught} are caught.\n",
        table(["release", "what it does", "`check` cites", "golden case"], rows),
    ]
    return "\n".join(parts)


def main(*arguments: str) -> None:
    if arguments[:1] == ("--check",):
        warnings.simplefilter("ignore")
        print(json.dumps(BUGS[int(arguments[1])].rules_broken()))
        return
    with tempfile.TemporaryDirectory() as temporary:
        rewrite("shipped bugs", tables(Path(arguments[0] if arguments else temporary).resolve()))


if __name__ == "__main__":
    main(*sys.argv[1:])
