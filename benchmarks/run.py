"""Print the two tables of docs/reference/performance.md, or the tables that are named, or `all`."""

import os
import platform
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import product

import calls
import numpy as np
import peers
import work
from tables import REAL, SHAPES, SYNTHETIC, WITH_TARGETS
from work import GROWING, JUDGING, Row, Work

MODELS = ("tree", "forest")
CRITERIA = ("gini", "entropy")


def growing() -> Iterator[Row]:
    """Of each kind of model, a usual case and the worst that is known."""
    yield GROWING
    for table in "iris", "digits", "diamonds", "vocabulary", "census", "synthetic, 10 classes":
        yield Work(table).growing()
    for table in "diamonds", "MNIST", "vocabulary":
        yield Work(table, "forest").growing()
    yield Work("labsup", "forest", real_weights=True).growing()
    for table in "diamonds", "randhie":
        yield Work(table, "tree", "squared_error").growing()
    for table in "diamonds", "weather":
        yield Work(table, "forest", "squared_error").growing()
    yield Work("diamonds", "tree", "absolute_error").growing()
    yield work.growing_a_density_tree()
    yield work.growing_a_booster("hist")


def judging() -> Iterator[Row]:
    """Likewise."""
    yield JUDGING
    for table in "iris", "digits", "diamonds", "stops", "synthetic, 10 classes":
        yield Work(table).judging()
    for table in "diamonds", "MNIST", "stops":
        yield Work(table, "forest").judging()
    yield Work("diamonds", "tree", "squared_error").judging()
    yield Work("weather", "forest", "squared_error").judging()
    yield work.judging_a_booster("XGBoost")
    yield work.judging_a_booster("LightGBM")
    yield work.judging_categorical_splits()


def boosting() -> Iterator[Row]:
    yield GROWING
    yield from map(work.growing_a_booster, ["exact", "hist"])
    yield JUDGING
    yield from map(work.judging_a_booster, peers.BOOSTERS)


def both_ways(works: list[Work]) -> Iterator[Row]:
    yield GROWING
    yield from map(Work.growing, works)
    yield JUDGING
    yield from map(Work.judging, works)


SURVEYS = {
    "trees": [Work(table, "tree", name) for table, name in product(REAL | SYNTHETIC, CRITERIA)],
    "forests": [Work(table, "forest") for table in REAL],
    "limits": [
        Work("labsup", model, limits=limits)
        for limits in ({"max_depth": 8}, {"min_samples_leaf": 5}, {"max_leaf_nodes": 50})
        for model in MODELS
    ],
    "regression": [Work(table, "tree", name) for table in WITH_TARGETS for name in peers.REGRESSION]
    + [Work(table, "forest", "squared_error") for table in WITH_TARGETS],
    "weights": [
        Work(table, model, real_weights=is_weighted, blanked=not is_weighted)
        for table, is_weighted, model in product(["diamonds", "labsup"], [True, False], MODELS)
    ],
    "shapes": [Work(table, "tree", name) for table, name in product(SHAPES, CRITERIA)],
}
OTHERS = boosting, calls.predicting, calls.first_calls, calls.scale, calls.calls, calls.commands
REPORTS: dict[str, Callable[[], Iterable[Row]]] = {
    "growing": growing,
    "judging": judging,
    **{name: partial(both_ways, works) for name, works in SURVEYS.items()},
    **{report.__name__: report for report in OTHERS},
}


def show(rows: Iterable[Row]) -> None:
    """As Markdown. The first row is a heading, and so is one that starts a second table."""
    for i, row in enumerate(rows):
        line = f"| {' | '.join(row)} |"
        if i == 0 or row == JUDGING:
            line = f"\n{line}\n{'|---' * len(row)}|"
        print(line, flush=True)


if __name__ == "__main__":
    if os.environ.get("OMP_NUM_THREADS") != "1":
        sys.exit("set OMP_NUM_THREADS=1 and OPENBLAS_NUM_THREADS=1, as `tox -e benchmarks` does")
    warnings.filterwarnings("ignore", "The number of unique classes")  # scikit-learn's
    names = [*REPORTS] if sys.argv[1:] == ["all"] else sys.argv[1:] or ["growing", "judging"]
    if not REPORTS.keys() >= set(names):
        sys.exit(f"name `all`, or some of these tables: {', '.join(REPORTS)}")
    print(f"Python {platform.python_version()}, numpy {np.__version__}, {platform.machine()}")
    for name in names:
        print(f"\n## {name.replace('_', ' ').capitalize()}")
        show(REPORTS[name]())
