"""Run the golden suite on eight libraries, and rewrite the scoreboard in docs/judge/libraries.md.

    python examples/scoreboard.py

It needs scikit-learn, mlpack, XGBoost, LightGBM and YDF, Rscript with rpart, ranger and jsonlite,
and `npm install` in examples/ml-cart.
"""

import json
import subprocess
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from treeoracle.adapters import library_grants
from treeoracle.conformance import Case, Outcome, golden_cases
from treeoracle.conformance.process import BuildProcess
from treeoracle.conformance.runner import Run, run_cases
from treeoracle.conformance.summary import by_topic, conventions_used
from treeoracle.model.conventions import Grants

EXAMPLES = Path(__file__).resolve().parent
PAGE = EXAMPLES.parent / "docs" / "judge" / "libraries.md"
TIMEOUT = 60  # seconds per case, so that a busy machine fails nobody


@dataclass(frozen=True)
class Library:
    build: Sequence[str]
    print_version: Sequence[str]
    grants: Callable[[], Grants] = dict  # as with --allow

    def process(self) -> BuildProcess:
        return BuildProcess(self.build, TIMEOUT, self.grants())

    def version(self) -> str:
        return subprocess.check_output(self.print_version, text=True, cwd=EXAMPLES / "ml-cart")


def python_library(package: str) -> Library:
    return Library(
        [sys.executable, "-m", "treeoracle", "serve", "--library", package],
        [sys.executable, "-c", f"import {package}; print({package}.__version__)"],
        lambda: library_grants(package),
    )


def r_library(package: str, grants: Grants) -> Library:
    return Library(
        ["Rscript", str(EXAMPLES / package / "build.R")],
        ["Rscript", "-e", f"library(jsonlite); cat(format(packageVersion('{package}')))"],
        lambda: grants,
    )


LIBRARIES = {
    "scikit-learn": python_library("sklearn"),
    "mlpack": python_library("mlpack"),
    "XGBoost": python_library("xgboost"),
    "LightGBM": python_library("lightgbm"),
    "YDF": python_library("ydf"),
    "rpart": r_library("rpart", {"least_gain": 1e-9}),
    "ranger": r_library("ranger", {"unlucky_draws": True}),
    "ml-cart": Library(
        ["node", str(EXAMPLES / "ml-cart" / "build.js")],
        ["node", "-p", "require('ml-cart/package.json').version"],
    ),
}


@dataclass(frozen=True)
class Departure:
    """A small input on which a library leaves the rules. The verdict is never written here."""

    library: str
    behaviour: str
    x: Sequence[float | list[float]]
    y: str | list[float]  # a digit per row, or targets
    query: float | None = None
    weights: list[float] | None = None
    max_depth: int | None = None

    @property
    def case(self) -> Case:
        task: dict[str, object]
        y: dict[str, object]
        if isinstance(self.y, str):
            task, y = {"criterion": "gini"}, {"labels": [int(digit) for digit in self.y]}
        else:
            task, y = {"criterion": "squared_error", "regression": True}, {"targets": self.y}
        table = {
            "options": task
            | ({"max_depth": self.max_depth} if self.max_depth else {})
            | ({"real_weights": True} if any(w % 1 for w in self.weights or ()) else {}),
            "data": [row if isinstance(row, list) else [row] for row in self.x],
            **y,
            "queries": [] if self.query is None else [[self.query]],
        }
        weights = {"weights": self.weights} if self.weights else {}
        return Case("departure", (), self.behaviour, table | weights, {})

    def __str__(self) -> str:
        query = "" if self.query is None else f"; query {self.query}"
        weights = f"; weights {self.weights}" if self.weights else ""
        depth = f"; max_depth {self.max_depth}" if self.max_depth else ""
        y = " ".join(map(str, self.y))
        return f"x = {json.dumps(self.x)[1:-1]}; y = {y}{query}{weights}{depth}"


E = 2.0**-52
DEPARTURES = [
    Departure(
        "scikit-learn", "takes values within 1e-7 for equal", [1e-8, 2e-8, 6e-8, 7e-8], "0011"
    ),
    Departure("scikit-learn", "rounds a query to float32", [16777216, 16777222], "01", 16777219),
    Departure("mlpack", "never tries the last legal cut", [0, 1, 2], "001"),
    Departure("mlpack", "overflows in the midpoint", [1e308, 1e308, 1.6e308, 1.6e308], "0011"),
    Departure("XGBoost", "overflows float32 in the midpoint", [2e38, 3e38], "01"),
    Departure("XGBoost", "splits a heavy pure node", [0, 1, 2], "011", weights=[1, 11587, 1]),
    Departure("LightGBM", "splits a pure node", [0, 1, 2, 3], "0111"),
    Departure(
        "LightGBM",
        "never returns to a feature that gained nothing higher up",
        [[0, 0], [0, 0], [0, 1], [1, 1]],
        "0101",
    ),
    Departure(
        "LightGBM",
        "skips a cut where its estimate of a child's rows is below 0",
        [0, 1, 2, 3, 4],
        "10000",
        weights=[1, 8, 8, 4, 4],
        max_depth=1,
    ),
    Departure("YDF", "overflows float32 in a target's square", [0, 1], [0, 2.0**64]),
    Departure("rpart", "rounds the midpoint down to the lower value", [1, 1 + E], "01"),
    Departure("rpart", "overflows in the midpoint", [1e308, 1.6e308], "01"),
    Departure("rpart", "raises an error on a single class", [0, 1], "00"),
    Departure(
        "rpart",
        "forgoes a gain below 1e-10 of an earlier one",
        [0, 1, 2, 3],
        "0120",
        weights=[10**11, 10**11, 1, 1],
    ),
    Departure(
        "rpart",
        "misstates probabilities where a class weighs less than 1",
        [0, 1, 2],
        "001",
        weights=[0.5, 0, 1.5],
    ),
    Departure("ranger", "overflows in the midpoint", [1e308, 1.6e308], "01"),
    Departure(
        "ranger", "lets uncentred sums cancel", [0, 1, 2], [10**9, 10**9, 10**9 + 1], max_depth=1
    ),
    Departure("ml-cart", "cuts only where neighbouring labels differ", [0, 1, 2, 1, 2], "00111"),
    Departure("ml-cart", "stops where a gain equals the parent's", [*range(8)], "01001101"),
    Departure("ml-cart", "rounds the midpoint down to the lower value", [1, 1 + E], "01"),
    Departure("ml-cart", "overflows in the midpoint", [1e308, 1.6e308], "01"),
]


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)


def topic_rows(runs: Mapping[str, Run]) -> Iterator[list[object]]:
    scores = [by_topic(run) for run in runs.values()]
    for topic in scores[0]:
        counts = [(score[topic]["passed"], score[topic]["failed"]) for score in scores]
        cells = [
            f"{passed} / {passed + failed}" if passed + failed else "-" for passed, failed in counts
        ]
        yield [topic, sum(scores[0][topic].values()), *cells]
    totals = [Counter(outcome.status for outcome in run.outcomes) for run in runs.values()]
    for status in ("passed", "failed", "unsupported"):
        yield [f"**{status}**", "", *(total[status] for total in totals)]


def convention_rows(runs: Mapping[str, Run]) -> Iterator[list[object]]:
    for name, run in runs.items():
        needed = conventions_used(run)
        reports = (outcome.report for outcome in run.outcomes if outcome.report is not None)
        declared = {c for report in reports for c in report.subject.conventions.declared()}
        declared |= needed.keys()
        yield [name, ", ".join(f"`{c}` ({needed.get(c, 0)})" for c in sorted(declared))]


def failure_rows(runs: Mapping[str, Run]) -> Iterator[list[object]]:
    for name, run in runs.items():
        for rule, n in Counter(outcome.rule for outcome in run.failures).most_common():
            cases = [outcome.case for outcome in run.failures if outcome.rule == rule]
            smallest = min(cases, key=lambda case: len(case.request["data"]))
            yield [name, f"`{rule}`", n, f"`{smallest.id}`"]


def verdict(outcome: Outcome) -> str:
    report = outcome.report
    if outcome.status == "passed" and outcome.conventions:
        return "passes under " + ", ".join(f"`{name}`" for name in outcome.conventions)
    if report is not None and report.findings:
        return f"{report.findings[0].kind} (`{outcome.rule}`)"
    return outcome.reason.partition(":")[0] or outcome.status


def scoreboard(cases: Sequence[Case], names: Iterable[str]) -> str:
    runs, versions, departures = {}, [], []
    for name in names:
        versions.append(f"{name} {LIBRARIES[name].version().strip()}")
        with LIBRARIES[name].process() as build:
            runs[name] = Run(run_cases(cases, build, strict=False), (), strict=False)
            for departure in (d for d in DEPARTURES if d.library == name):
                outcome = build.outcome(departure.case, strict=False)
                departures.append([name, departure.behaviour, str(departure), verdict(outcome)])
    parts = [
        "Each cell has the cases passed, out of those that the library supports.\n",
        table(["topic", "cases", *versions], topic_rows(runs)),
        "### Conventions\n",
        table(["library", "declared (and the passed cases that needed it)"], convention_rows(runs)),
        "### Small inputs\n",
        table(["library", "what it does", "input", "verdict"], departures),
        "### Failed cases\n",
        table(["library", "first rule broken", "cases", "the smallest"], failure_rows(runs)),
    ]
    return "\n".join(parts)


def rewrite(name: str, section: str) -> None:
    """Replace what stands between the page's two marks of that name."""
    start, end = f"<!-- {name} -->\n", f"<!-- end of {name} -->\n"
    before, _, rest = PAGE.read_text("utf-8").partition(start)
    PAGE.write_text(f"{before}{start}\n{section}\n{end}{rest.partition(end)[2]}", "utf-8")


def main() -> None:
    try:
        section = scoreboard(golden_cases(), LIBRARIES)
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"a library is missing, so the page is left as it was: {error}")
    rewrite("scoreboard", section)


if __name__ == "__main__":
    main()
