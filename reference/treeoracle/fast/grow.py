"""Growing trees level by level. No node's split depends on the order of growth."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ..exact.arrays import Floats, Ints, Mask
from ..model.answers import accuracy
from ..model.dataset import Dataset
from ..model.model import Model
from ..model.progress import progress
from ..model.samples import Sample, draw_sample
from ..model.shape import Shape
from ..model.tree import Tree
from ..spec.boosting.ensemble import Boosting
from ..spec.forests.ensemble import Answer, Oracle
from ..spec.forests.forest import Forest
from ..spec.options import Options
from .answers import Predictor
from .boosting import grow_booster
from .candidates import Candidates
from .draws import bootstrap, draw
from .grown import Grown
from .histograms import Histograms
from .levels import Level
from .pruning.budget import Budget, grow_and_prune
from .samples import grown_together, may_merge, with_copies_merged
from .search import Search
from .splits import split
from .table import Table
from .usable import usable_features


def grow_model(dataset: Dataset, options: Options) -> Model:
    """The trees of `spec.forests.growth.grow_trees`."""
    if isinstance(options.ensemble, Boosting):
        return grow_booster(dataset, options, _grow_model)
    return _grow_model(Table(dataset), options)


def _grow_model(table: Table, options: Options) -> Model:
    dataset = table.dataset
    ensemble = options.ensemble
    K = table.dataset.schema.n_classes
    stand_ins = table.stand_ins if may_merge(options) else None
    has_accuracy = isinstance(ensemble, Forest) and options.has_classes
    trees: list[Tree] = []
    earlier: list[Oracle] = []
    unseen: list[Mask] = []
    # Samples are drawn only as they are needed, so each can see the trees grown before it.
    size = ensemble.size(K)
    samples = (draw_sample(dataset, options, t, earlier, bootstrap) for t in range(size))
    with progress("growing", size) as show:
        for batch in ([s] for s in samples) if ensemble.looks_back else grown_together(samples):
            merged = (
                batch if stand_ins is None else [with_copies_merged(s, stand_ins) for s in batch]
            )
            roots = Level.roots(dataset, options, merged)
            copies = _copies(batch, stand_ins) if options.missing else None
            grow = partial(_grow, table, roots, merged, copies, lambda n: show(len(trees) + n))
            trees.extend(grow_and_prune(grow, options))
            earlier += [partial(_answer, tree, options, K) for tree in trees[len(earlier) :]]
            unseen += [sample.unseen(dataset) for sample in batch if has_accuracy]
    class_counts = dataset.class_counts if ensemble.by_class else None
    model = Model(options, tuple(trees), dataset.schema, class_counts)
    if has_accuracy:
        votes = Predictor(model).votes(dataset.data, unseen)
        return replace(model, out_of_bag_accuracy=accuracy(dataset, votes))
    return model


def _copies(samples: Sequence[Sample], stand_ins: Ints | None) -> Ints | None:
    """(trees, rows): how many rows each stands for, if any are merged."""
    if stand_ins is None:
        return None
    return np.array([np.bincount(stand_ins[s.rows], minlength=len(stand_ins)) for s in samples])


def _n_rows(copies: Ints, tree: Ints, splits: Shape, children: Level) -> Ints:
    """`tree` is per node of `splits`."""
    own = copies[tree.take(splits.owner).repeat(children.sizes), children.row]
    return np.add.reduceat(own, children.bounds[:-1])


def _answer(tree: Tree, options: Options, K: int, x: Floats) -> Answer:
    return tree.answer(int(tree.find(tree.shape, x[None])[0]), options.criterion, K)


def _grow(
    table: Table,
    level: Level,
    samples: Sequence[Sample],
    copies: Ints | None,
    report: Callable[[float], None],
    budget: Budget,
) -> Iterator[Tree]:
    """Grow from these roots. `report` hears how many trees' worth of rows are in leaves."""
    n_rows = len(level.row)
    tree = np.arange(len(level))
    grown = Grown(level, samples)
    histograms = Histograms(table, min(1, level.options.features_to_try(table.D) / table.D))
    while (is_open := level.may_split & budget.wanted(tree)).any():
        searched = level.only(is_open)
        competing = None
        runs = histograms.follow(level, is_open, searched)
        if level.options.max_features != "all":
            competing = draw(searched, usable_features(table, searched, runs))
        search = Search(table, searched, competing, runs)
        best = search.best()
        own = tree.compress(is_open)
        counter = None if copies is None else partial(_n_rows, copies, own)
        splits, children = split(search, best, counter)
        budget.hear(is_open, splits, partial(_gains, search, best))
        grown.add(level, tree, is_open, splits, competing)
        level = children
        tree = own.take(splits.owner)
        report(len(samples) * (1 - len(searched.row) / n_rows))
    grown.add(level, tree, is_open, None, None)
    report(len(samples))
    return grown.trees()


def _gains(search: Search, best: Candidates) -> Floats:
    """Roughly that of each node's split."""
    gains = np.full(len(search.level), np.nan)
    gains[best.node] = search.scan.screen.gain(best.node, best.merit)
    return gains
