"""The tables that time something else than growing or judging beside a peer."""

import sys
import tempfile
import time
import tracemalloc
from collections.abc import Iterator, Mapping
from functools import partial
from importlib import import_module
from pathlib import Path

import numpy as np
import peers
from peers import Job
from tables import REAL, Table, normal, synthetic
from timing import first_call, python, race
from work import GROWING, Row, seconds, titled, versus

import treeoracle


def first_calls() -> Iterator[Row]:
    yield "a Gini tree in a fresh process", "treeoracle", "scikit-learn", "speed"
    for name, load in REAL.items():
        table = load()
        ours = first_call("treeoracle", table)
        theirs = first_call("scikit-learn", table)
        yield titled(name, table[0].shape), seconds(ours), seconds(theirs), f"{theirs / ours:.2f}"


def predicting() -> Iterator[Row]:
    yield GROWING
    for K in 2, 10:
        table = synthetic(100_000, K)
        queries = synthetic(1_000_000, K)[0]
        theirs = import_module("sklearn.tree").DecisionTreeClassifier(random_state=0).fit(*table)
        predict = partial(treeoracle.grow_decision_tree(*table).predict, queries)
        cells = versus(predict, {"scikit-learn": partial(theirs.predict, queries)})
        yield titled("synthetic", queries.shape), f"tree, {K} classes", *cells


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
        [took] = race({"": peers.ours(peers.Task(*table))}).values()
        cost = f"{took / work * 1e9:.0f} ns"
        yield titled("synthetic", table[0].shape), seconds(took), cost, f"{memory:.1f}"


def waited(jobs: Mapping[str, Job]) -> Iterator[Row]:
    times = race(jobs, time.perf_counter)
    return ((name, seconds(took)) for name, took in times.items())


def calls() -> Iterator[Row]:
    yield "work", "time"
    X, y = synthetic(220_000, 10)
    tree = treeoracle.grow_decision_tree(X, y)
    queries = normal(1_000_000)
    X = X[:100_000]
    y = y[:100_000]
    points = queries[:100_000]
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
        file = Path(folder, "table.csv")
        saved = Path(folder, "tree.json")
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
