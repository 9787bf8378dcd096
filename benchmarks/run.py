"""Print the tables of docs/reference/performance.md: `tox -e benchmarks [-- trees forests]`."""

import os
import platform
import sys
import tempfile
import time
import tracemalloc
import warnings
from collections.abc import Iterator, Mapping
from functools import partial
from importlib import import_module
from pathlib import Path

import numpy as np
import peers
from cart import boosting, regression, weights
from cells import JUDGED, RATIO, Row, judged, seconds, titled, versus
from peers import GROWERS, Job
from tables import REAL, SYNTHETIC, Table, normal, odd_shapes, synthetic
from timing import first_call, python, race

import treeoracle

FIRST_CALL = ("treeoracle, first call", "peer / treeoracle, first calls")
CRITERIA = ("gini", "entropy")


def growing(ours: str, rivals: list[str], table: Table, criterion: str) -> Row:
    """The cells of RATIO and FIRST_CALL."""
    jobs = {name: GROWERS[name](table, criterion) for name in rivals}
    cells = versus(GROWERS[ours](table, criterion), jobs)
    own, theirs = (first_call(name, table, criterion) for name in (ours, cells[1]))
    return *cells, seconds(own), f"{theirs / own:.2f}"


def trees() -> Iterator[Row]:
    yield "table", "criterion", *RATIO, *FIRST_CALL
    for name, load in (REAL | SYNTHETIC).items():
        table = load()
        for criterion in CRITERIA:
            cells = growing("treeoracle", peers.able(table, criterion), table, criterion)
            yield titled(name, table), criterion, *cells


def forests() -> Iterator[Row]:
    yield "20 trees on", *RATIO, *FIRST_CALL
    for name, load in (REAL | {"synthetic": partial(synthetic, 50_000)}).items():
        table = load()
        cells = growing("treeoracle's forest", ["scikit-learn's forest"], table, "gini")
        yield titled(name, table), *cells


def judging() -> Iterator[Row]:
    yield "table", "scikit-learn's", *JUDGED
    for name, load in (REAL | SYNTHETIC).items():
        table = load()
        fits = {f"tree, {criterion}": peers.sklearn(table, criterion) for criterion in CRITERIA}
        if name in REAL:
            fits["forest"] = peers.sklearn_forest(table, "gini")
        for subject, fit in fits.items():
            yield titled(name, table), subject, *judged(fit, table)


def limits() -> Iterator[Row]:
    yield "labsup", "work", "treeoracle", "scikit-learn's growing", "scikit-learn / treeoracle"
    table = REAL["labsup"]()
    learners = {
        "tree": import_module("sklearn.tree").DecisionTreeClassifier,
        "forest": partial(import_module("sklearn.ensemble").RandomForestClassifier, 20),
    }
    for name, limit in ("max_depth", 8), ("min_samples_leaf", 5), ("max_leaf_nodes", 50):
        for what, learner in learners.items():
            fit = partial(learner(random_state=0, **{name: limit}).fit, *table)
            grow = partial(getattr(treeoracle, f"grow_decision_{what}"), *table, **{name: limit})
            own, _, theirs, ratio = versus(grow, {"scikit-learn": fit})
            yield f"`{name}={limit}`", what, own, theirs, ratio
            yield f"`{name}={limit}`", f"judge a {what}", *judged(fit, table)


def shapes() -> Iterator[Row]:
    yield "work", *RATIO
    for name, table in odd_shapes().items():
        for criterion in CRITERIA:
            rival = {"scikit-learn": peers.sklearn(table, criterion)}
            yield (
                f"{titled(name, table)}, {criterion}",
                *versus(peers.ours(table, criterion), rival),
            )
    X = normal(100_000)
    density = partial(treeoracle.grow_density_tree, X, min_samples_split=11, min_samples_leaf=5)
    yield "a density tree, 100,000 x 8", *versus(density, {"mlpack": peers.mlpack_density(X)})
    for K in (2, 10):
        table, queries = synthetic(100_000, K), synthetic(1_000_000, K)[0]
        theirs = import_module("sklearn.tree").DecisionTreeClassifier(random_state=0).fit(*table)
        predict = partial(treeoracle.grow_decision_tree(*table).predict, queries)
        rival = {"scikit-learn": partial(theirs.predict, queries)}
        yield f"predict 1,000,000 rows, {K} classes", *versus(predict, rival)


def rows_times_levels(table: Table) -> int:
    """The sum of the depths of the leaves that the rows end in."""
    tree = treeoracle.grow_decision_tree(*table)
    nodes = tree.to_dict()["nodes"]
    depth = np.zeros(len(nodes), np.int64)
    for i, node in enumerate(nodes):
        depth[node.get("children", [])] = depth[i] + 1
    return int(depth[tree.apply(table[0])].sum())


def scale() -> Iterator[Row]:
    yield "table", "time", "per row and level", "peak memory, input included / input"
    for table in synthetic(100_000), synthetic(1_000_000):
        tracemalloc.start()
        work = rows_times_levels(table)
        memory = 1 + tracemalloc.get_traced_memory()[1] / table[0].nbytes
        tracemalloc.stop()
        [took] = race({"": peers.ours(table, "gini")}).values()
        cost = f"{took / work * 1e9:.0f} ns"
        yield titled("synthetic", table), seconds(took), cost, f"{memory:.1f}"


def waited(jobs: Mapping[str, Job]) -> Iterator[Row]:
    times = race(jobs, time.perf_counter)
    return ((name, seconds(took)) for name, took in times.items())


def calls() -> Iterator[Row]:
    yield "work", "time"
    X, y = synthetic(220_000, 10)
    tree, queries = treeoracle.grow_decision_tree(X, y), normal(1_000_000)
    X, y, points = X[:100_000], y[:100_000], queries[:100_000]
    density = treeoracle.grow_density_tree(points, min_samples_split=11, min_samples_leaf=5)
    wrong = treeoracle.grow_decision_tree(X, np.random.default_rng(0).permutation(y), max_depth=12)
    labsup = REAL["labsup"]()
    forest = treeoracle.grow_decision_forest(*labsup)
    start = time.perf_counter()
    density.density(queries)
    yield "`density` of 1,000,000 rows, first call", seconds(time.perf_counter() - start)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "tree.json")
        jobs: dict[str, Job] = {
            "judge that density tree (100,000 x 8)": partial(treeoracle.check, density, points),
            f"save a tree of {len(tree.to_dict()['nodes']):,} nodes": partial(tree.save, file),
            "load it": partial(treeoracle.load, file),
            "print it": partial(str, tree),
            "its feature importances": tree.feature_importances,
            "grow 100,000 x 20, 10 classes, with `min_gain=0`": partial(
                treeoracle.grow_decision_tree, X, y, min_gain=0
            ),
            "judge a tree of depth 12 that was grown on shuffled labels": partial(
                treeoracle.check, wrong, X, y
            ),
            "judge a full tree that was grown on other rows": partial(treeoracle.check, tree, X, y),
            "judge our own forest on labsup, by way of its file": partial(
                treeoracle.check, forest, *labsup
            ),
        }
        yield from waited(jobs)


def commands() -> Iterator[Row]:
    yield "command", "time"
    command = partial(python, "-m", "treeoracle")
    build = "--", sys.executable, "-m", "treeoracle", "serve"
    with tempfile.TemporaryDirectory() as folder:
        file, saved = Path(folder, "table.csv"), Path(folder, "tree.json")
        header = ",".join([*"abcdefghijklmnopqrst", "y"])
        np.savetxt(file, np.c_[synthetic(100_000, 10)], "%.17g", ",", header=header, comments="")
        jobs: dict[str, Job] = {
            "`python -c 'import numpy'`": partial(python, "-c", "import numpy"),
            "`--version`": partial(command, "--version"),
            "read a CSV file of 100,000 x 21 (`grow --max-depth 0`)": partial(
                command, "grow", file, "--max-depth", 0
            ),
            "`grow -o` on that file": partial(command, "grow", file, "-o", saved),
            "`check` on it": partial(command, "check", file, saved),
            "`predict` on it": partial(command, "predict", saved, file),
            "`conform` on the reference": partial(command, "conform", *build),
        }
        yield from waited(jobs)
    fuzz = partial(command, "fuzz", "--tables", 500, "--seconds", 600, *build)
    [took] = race({"": fuzz}, time.perf_counter).values()
    yield (
        "`fuzz` on the reference, 500 tables",
        f"{seconds(took)}, {500 / took:.0f} tables a second",
    )


if __name__ == "__main__":
    if os.environ.get("OMP_NUM_THREADS") != "1":
        sys.exit("set OMP_NUM_THREADS=1 and OPENBLAS_NUM_THREADS=1, as `tox -e benchmarks` does")
    warnings.filterwarnings("ignore", "The number of unique classes")  # scikit-learn's
    listed = [trees, forests, judging, limits, regression, weights, boosting]
    listed += shapes, scale, calls, commands
    reports = {report.__name__: report for report in listed}
    if not reports.keys() >= set(sys.argv[1:]):
        sys.exit(f"the tables are: {', '.join(reports)}")
    print(f"Python {platform.python_version()}, numpy {np.__version__}, {platform.machine()}")
    for name in sys.argv[1:] or reports:
        print(f"\n## {name}\n")
        for i, row in enumerate(reports[name]()):
            print("|", " | ".join(row), "|", flush=True)
            if i == 0:
                print("|---" * len(row) + "|")
