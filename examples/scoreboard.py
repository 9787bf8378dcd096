"""Run the golden suite on eight libraries, and rewrite the scoreboard in docs/judge/libraries.md.

    python examples/scoreboard.py

It needs scikit-learn, mlpack, XGBoost, LightGBM and YDF, Rscript with rpart, ranger and jsonlite,
and `npm install` in examples/ml-cart. Each failed case needs its cause in expected_failures/.
"""

import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from treeoracle.adapters import library_grants
from treeoracle.conformance import Case, golden_cases
from treeoracle.conformance.expected import covering, read_expected_failures
from treeoracle.conformance.process import BuildProcess
from treeoracle.conformance.runner import Run, run_cases
from treeoracle.conformance.summary import conventions_used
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


def golden_run(name: str, cases: Sequence[Case]) -> Run:
    expected = read_expected_failures(EXAMPLES / "expected_failures" / f"{name}.txt")
    with LIBRARIES[name].process() as build:
        return Run(run_cases(cases, build, strict=False), expected, strict=False)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)


def score_row(name: str, run: Run) -> list[object]:
    needed = sorted(conventions_used(run))
    return [
        f"{name} {LIBRARIES[name].version().strip()}",
        run.tally["passed"],
        run.tally["expected"],
        run.tally["undecided"],
        ", ".join(f"`{convention}`" for convention in needed),
    ]


def cause_rows(name: str, run: Run) -> Iterator[list[object]]:
    cases_of: dict[str, list[Case]] = defaultdict(list)
    for outcome in run.outcomes:
        if entry := covering(run.expected, outcome):
            cases_of[entry.reason].append(outcome.case)
    for reason, cases in cases_of.items():
        smallest = min(cases, key=lambda case: len(case.request["data"]))
        yield [f"{name} {reason}", len(cases), f"`{smallest.id}`"]


def scoreboard(runs: Mapping[str, Run]) -> str:
    scores = [score_row(name, run) for name, run in runs.items()]
    causes = [row for name, run in runs.items() for row in cause_rows(name, run)]
    parts = [
        table(["library", "passed", "failed", "undecided", "conventions needed"], scores),
        table(["cause", "failed cases", "the smallest"], causes),
    ]
    return "\n".join(parts)


def rewrite(name: str, section: str) -> None:
    """Replace what stands between the page's two marks of that name."""
    start, end = f"<!-- {name} -->\n", f"<!-- end of {name} -->\n"
    before, _, rest = PAGE.read_text("utf-8").partition(start)
    PAGE.write_text(f"{before}{start}\n{section}\n{end}{rest.partition(end)[2]}", "utf-8")


def main() -> None:
    try:
        runs = {name: golden_run(name, golden_cases()) for name in LIBRARIES}
        section = scoreboard(runs)
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"a library is missing, so the page is left as it was: {error}")
    for name, run in runs.items():
        if unexplained := [outcome.case.id for outcome in run.failures] + [*run.stale]:
            sys.exit(f"update expected_failures/{name}.txt for: {', '.join(unexplained)}")
    rewrite("scoreboard", section)


if __name__ == "__main__":
    main()
