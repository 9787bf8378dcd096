"""One row of a table: a piece of work, timed beside a library that does the same."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np
import peers
from peers import Job
from tables import REAL, SHAPES, SYNTHETIC, WITH_TARGETS, diamonds_frame, normal, synthetic
from timing import race

import treeoracle

Row = tuple[str, ...]
GROWING = ("table", "model", "treeoracle", "fastest peer", "its time", "speed")
JUDGING = ("table", "model", "judging", "trained by", "training", "trainings")
BOOSTED_ROWS = 20_000


def seconds(value: float) -> str:
    return f"{value:.2f} s" if value >= 0.1 else f"{value * 1000:.3g} ms"


def titled(name: str, shape: tuple[int, ...]) -> str:
    return "{}, {:,} x {:,}".format(name, *shape)


def versus(ours: Job, rivals: Mapping[str, Job]) -> Row:
    """The last four cells of GROWING."""
    times = race({"ours": ours, **rivals})
    our_time = times.pop("ours")
    peer = min(times, key=times.__getitem__)
    return seconds(our_time), peer, seconds(times[peer]), f"{times[peer] / our_time:.2f}"


def judged(library: str, train: Job, X: Any, y: Any, weights: Any = None) -> Row:
    """The last four cells of JUDGING, for the model that `train` returns. It must pass."""
    models: list[object] = []
    jobs: dict[str, Job] = {
        "training": lambda: models.append(train()),
        "judging": lambda: treeoracle.assert_conforms(models[-1], X, y, weights=weights),
    }
    training, judging = race(jobs).values()
    return seconds(judging), library, seconds(training), f"{judging / training:.1f}"


@dataclass(frozen=True)
class Work:
    """A tree or a forest on a table of `tables`."""

    table: str
    model: str = "tree"
    criterion: str = "gini"
    limits: Mapping[str, int] = field(default_factory=dict)
    real_weights: bool = False
    blanked: bool = False  # each cell is missing with a chance of a tenth

    def growing(self) -> Row:
        cells, task = self._prepare()
        if self.model == "forest" or self.limits or self.table in SHAPES:
            rivals = {"scikit-learn": peers.sklearn(task, self.model)}
        else:
            rivals = {name: peers.TREES[name](task) for name in peers.able(task)}
        return *cells, *versus(peers.ours(task, self.model), rivals)

    def judging(self) -> Row:
        cells, task = self._prepare()
        train = peers.sklearn(task, self.model)
        return *cells, *judged("scikit-learn", train, task.X, task.y, task.weights)

    def _prepare(self) -> tuple[Row, peers.Task]:
        """The first two cells, and what each library is given."""
        tables = WITH_TARGETS if self.criterion in peers.REGRESSION else REAL | SYNTHETIC | SHAPES
        X, y = tables[self.table]()
        random = np.random.default_rng(0)
        words = [self.model, f"`{self.criterion}`"]
        words += [f"`{name}={limit}`" for name, limit in self.limits.items()]
        weights = None
        if self.real_weights:
            weights = random.lognormal(size=len(y))
            words.append("real weights")
        if self.blanked:
            X = np.where(random.random(X.shape) < 0.1, np.nan, X)
            words.append("a tenth missing")
        cells = titled(self.table, X.shape), ", ".join(words)
        return cells, peers.Task(X, y, self.criterion, weights, self.limits)


def growing_a_density_tree() -> Row:
    X = normal(100_000)
    ours = partial(treeoracle.grow_density_tree, X, min_samples_split=11, min_samples_leaf=5)
    cells = versus(ours, {"mlpack": peers.mlpack_density(X)})
    return titled("normal", X.shape), "density tree", *cells


def growing_a_booster(method: str) -> Row:
    """With XGBoost's default depth, rate and limits. `method` is "exact" or "hist"."""
    X, y = synthetic(BOOSTED_ROWS)
    edges = [*np.quantile(X, np.arange(1, 256) / 256, axis=0).T] if method == "hist" else []
    grow = partial(treeoracle.grow_booster, X, y, "logistic", 100, 0.3)
    ours = partial(grow, max_depth=6, min_child_hessian=1, bin_edges=edges)
    rival = import_module("xgboost").XGBClassifier(n_jobs=1, tree_method=method)
    cells = versus(ours, {"XGBoost": partial(rival.fit, X, y)})
    return titled("synthetic", X.shape), f"booster, `{method}`", *cells


def judging_a_booster(library: str) -> Row:
    X, y = synthetic(BOOSTED_ROWS)
    train = partial(peers.BOOSTERS[library]().fit, X, y)
    return titled("synthetic", X.shape), "booster", *judged(library, train, X, y)


def judging_categorical_splits() -> Row:
    X, y = diamonds_frame()
    train = partial(import_module("lightgbm").LGBMRegressor(n_jobs=1, verbose=-1).fit, X, y)
    cells = judged("LightGBM", train, X, y)
    return titled("diamonds", X.shape), "booster, categorical columns", *cells
