"""Print the tables of docs/performance.md: `tox -e benchmarks`, or `-- targets` for one table.

Rivals take turns in one process, and each gets its least CPU time over the repeats.
"""

import os
import platform
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import peers
from peers import Job

import treeoracle

datasets = import_module("sklearn.datasets")
Row = tuple[str, ...]
RATIOS = ("work", "treeoracle", "peer", "peer's time", "peer / treeoracle")


def race(
    jobs: Mapping[str, Job], repeats: int = 3, clock: Callable[[], float] = time.process_time
) -> dict[str, float]:
    times = dict.fromkeys(jobs, float("inf"))
    for _ in range(repeats):
        for name, job in jobs.items():
            start = clock()
            job()
            times[name] = min(times[name], clock() - start)
    return times


def seconds(value: float) -> str:
    return f"{value:.2f} s" if value >= 0.1 else f"{value * 1000:.3g} ms"


def versus(
    work: str, ours: Job, rivals: Mapping[str, Job], target: float | None = None, repeats: int = 3
) -> Row:
    times = race({"ours": ours, **rivals}, repeats)
    own, peer = times.pop("ours"), min(times, key=times.__getitem__)
    ratio = times[peer] / own
    verdict = () if target is None else (f"{target:g}", "met" if ratio >= target else "**missed**")
    return work, seconds(own), peer, seconds(times[peer]), f"{ratio:.2f}", *verdict


def classification(n: int, K: int = 2, D: int = 20) -> Any:
    return datasets.make_classification(
        n, D, n_informative=10, n_classes=K, flip_y=0.02, random_state=0
    )


def targets() -> Iterator[Row]:
    yield *RATIOS, "target", ""
    ours: Job
    for K in (2, 10):
        X, y = classification(100_000, K)
        for criterion in ("gini", "entropy"):
            ours = partial(treeoracle.grow_decision_tree, X, y, criterion)
            yield versus(
                f"grow 100,000 x 20, {K} classes, {criterion}",
                ours,
                peers.growers(X, y, criterion),
                2,
            )
        for criterion in ("gini", "entropy"):
            fit = peers.sklearn(X, y, criterion)
            ours = partial(treeoracle.assert_conforms, fit(), X, y)
            yield versus(
                f"judge scikit-learn's tree, {K} classes, {criterion}",
                ours,
                {"scikit-learn growing it": fit},
                1,
                2,
            )
        queries = classification(1_000_000, K)[0]
        predict = partial(treeoracle.grow_decision_tree(X, y).predict, queries)
        rival = partial(peers.sklearn(X, y)().predict, queries)
        yield versus(f"predict 1,000,000 rows, {K} classes", predict, {"scikit-learn": rival}, 0.5)
    X = np.random.default_rng(0).normal(size=(100_000, 8))
    density = partial(treeoracle.grow_density_tree, X, min_samples_split=11, min_samples_leaf=5)
    yield versus("density tree, 100,000 x 8", density, {"mlpack": peers.mlpack_density(X)}, 2)
    for name in ("iris", "wine", "breast_cancer", "digits"):
        X, y = getattr(datasets, f"load_{name}")(return_X_y=True)
        ours = partial(treeoracle.grow_decision_tree, X, y)
        yield versus(
            f"grow {name.replace('_', ' ')}", ours, {"scikit-learn": peers.sklearn(X, y)}, 1, 50
        )
    X, y = classification(50_000)
    ours = partial(treeoracle.grow_decision_forest, X, y)
    yield versus(
        "20-tree forest, 50,000 x 20", ours, {"scikit-learn": peers.sklearn_forest(X, y)}, 1, 2
    )


def scale() -> Iterator[Row]:
    yield "measure", "measured", "target", ""
    small, large = classification(100_000), classification(1_000_000)
    grow = treeoracle.grow_decision_tree
    times = race({"small": partial(grow, *small), "large": partial(grow, *large)}, 2)
    tracemalloc.start()
    grow(*large)
    memory = 1 + tracemalloc.get_traced_memory()[1] / large[0].nbytes
    tracemalloc.stop()
    commands = {"ours": ["-m", "treeoracle", "--version"], "numpy": ["-c", "import numpy"]}
    starts = race(
        {name: partial(python, *words) for name, words in commands.items()}, 20, time.perf_counter
    )
    for measure, value, limit, unit in [
        (
            f"1,000,000 x 20 ({seconds(times['large'])}) against 100,000 x 20",
            times["large"] / times["small"],
            15,
            "x",
        ),
        ("its peak memory, the input included, against the input", memory, 6, "x"),
        (
            "start-up of the command line beyond `import numpy`",
            1000 * (starts["ours"] - starts["numpy"]),
            100,
            " ms",
        ),
    ]:
        yield (
            measure,
            f"{value:.1f}{unit}",
            f"{limit}{unit}",
            "met" if value <= limit else "**missed**",
        )


def shapes() -> Iterator[Row]:
    yield RATIOS
    ours: Job
    rng = np.random.default_rng(0)
    X, y = classification(50_000)
    tables = {
        "few distinct values, 50,000 x 20": (np.round(X / 3), y),
        "1,000 features, 5,000 rows": classification(5000, D=1000),
        "1,000 classes, 20,000 x 10": (
            X[:20_000, :10],
            np.argsort(np.argsort(X[:20_000, :3].sum(axis=1))) // 20,
        ),
        "every label different, 2,000 x 5": (X[:2000, :5], np.arange(2000)),
        "pure noise, 50,000 x 20": (X, rng.integers(0, 2, 50_000)),
        "a chain, 5,000 x 1": (np.arange(5000.0)[:, None], np.arange(5000) % 2),
        "one column 20 times, 20,000 rows": (X[:20_000, [0] * 20], y[:20_000]),
    }
    for name, (rows, labels) in tables.items():
        for criterion in ("gini", "entropy"):
            ours = partial(treeoracle.grow_decision_tree, rows, labels, criterion)
            yield versus(
                f"{name}, {criterion}",
                ours,
                {"scikit-learn": peers.sklearn(rows, labels, criterion)},
                repeats=1,
            )
    X, y = datasets.load_digits(return_X_y=True)
    ours = partial(treeoracle.grow_decision_forest, X, y)
    yield versus("20-tree forest, digits", ours, {"scikit-learn": peers.sklearn_forest(X, y)})


def python(*words: object) -> None:
    subprocess.run([sys.executable, *map(str, words)], check=True, capture_output=True)


def paths() -> Iterator[Row]:
    yield "work", "time"
    X, y = classification(220_000, 10)
    tree = treeoracle.grow_decision_tree(X, y)
    nodes, normal = (
        f"{len(tree.to_dict()['nodes']):,} nodes",
        np.random.default_rng(0).normal(size=(1_000_000, 8)),
    )
    density = treeoracle.grow_density_tree(
        normal[:100_000], min_samples_split=11, min_samples_leaf=5
    )
    with tempfile.TemporaryDirectory() as folder:
        big, table, saved = (Path(folder, name) for name in ("big.json", "table.csv", "tree.json"))
        np.savetxt(
            table,
            np.c_[X, y][:100_000],
            "%.17g",
            ",",
            header=",".join([*"abcdefghijklmnopqrst", "y"]),
            comments="",
        )
        command = partial(python, "-m", "treeoracle")
        jobs: dict[str, Job] = {
            f"save a tree of {nodes}": partial(tree.save, big),
            "load it": partial(treeoracle.load, big),
            "print it": partial(str, tree),
            "its feature importances": tree.feature_importances,
            "`density` of 1,000,000 rows, first call": lambda: type(density)(
                density.record
            ).density(normal),
            "judge that density tree (100,000 x 8)": partial(
                treeoracle.assert_conforms, density, normal[:100_000]
            ),
            "grow 100,000 x 20, 10 classes, with `min_gain=0`": partial(
                treeoracle.grow_decision_tree, X[:100_000], y[:100_000], min_gain=0
            ),
            "read a CSV file of 100,000 x 21 (`grow --max-depth 0`)": partial(
                command, "grow", table, "--max-depth", 0
            ),
            "`grow -o` on that file": partial(command, "grow", table, "-o", saved),
            "`check` on it": partial(command, "check", table, saved),
            "`predict` on it": partial(command, "predict", saved, table),
            "`conform` on the reference": partial(
                command, "conform", "--", sys.executable, "-m", "treeoracle", "serve"
            ),
        }
        yield from (
            (name, seconds(value)) for name, value in race(jobs, 2, time.perf_counter).items()
        )


if __name__ == "__main__":
    if os.environ.get("OMP_NUM_THREADS") != "1":
        sys.exit("set OMP_NUM_THREADS=1 and OPENBLAS_NUM_THREADS=1, as `tox -e benchmarks` does")
    tables = {table.__name__: table for table in (targets, scale, shapes, paths)}
    print(f"Python {platform.python_version()}, numpy {np.__version__}, {platform.machine()}")
    for name in sys.argv[1:] or tables:
        print(f"\n## {name}\n")
        for i, row in enumerate(tables[name]()):
            print(
                "|", " | ".join(row), "|" + ("\n" + "|---" * len(row) + "|") * (i == 0), flush=True
            )
