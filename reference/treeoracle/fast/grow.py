"""Growing trees level by level, which is right since no node's split depends on the order."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from ..exact.arrays import Floats, Mask
from ..model.answers import accuracy
from ..model.dataset import Dataset
from ..model.model import Model
from ..model.progress import progress
from ..model.samples import Sample, draw_sample
from ..model.tree import Tree
from ..spec.boosting.ensemble import Boosting
from ..spec.forests.ensemble import Answer, Oracle
from ..spec.forests.forest import Forest
from ..spec.options import Options
from .answers import Predictor
from .boosting import grow_booster
from .cuts.histograms import Histograms
from .draws import bootstrap, draw
from .grown import LEAF, Grown
from .pruning.budget import Budget, grow_and_prune
from .rows.levels import Level
from .rows.table import Table
from .samples import BATCH, find_stand_ins, grown_together, with_copies_merged
from .screens import screen_for
from .search.search import Search
from .search.splits import split
from .search.usable import usable_features


def grow_model(dataset: Dataset, options: Options) -> Model:
    """The trees of `spec.forests.growth.grow_trees`."""
    if isinstance(options.ensemble, Boosting):
        return grow_booster(dataset, options, _grow_model)
    return _grow_model(Table(dataset), options)


def _grow_model(table: Table, options: Options) -> Model:
    dataset = table.dataset
    ensemble = options.ensemble
    K = dataset.schema.n_classes
    stand_ins = find_stand_ins(table, options)
    has_accuracy = isinstance(ensemble, Forest) and options.has_classes
    trees: list[Tree] = []
    earlier: list[Oracle] = []
    unseen: list[Mask] = []
    n_trees = ensemble.size(K)
    # Samples are drawn only as they are needed, so each can see the trees grown before it.
    samples = (draw_sample(dataset, options, t, earlier, bootstrap) for t in range(n_trees))
    with progress("growing", n_trees) as show:
        for batch in grown_together(samples, 0 if ensemble.looks_back else BATCH):
            merged = [with_copies_merged(sample, stand_ins) for sample in batch]
            grow = partial(_grow, table, options, merged, lambda done: show(len(trees) + done))
            trees.extend(grow_and_prune(grow, options))
            earlier += [partial(_answer, tree, options, K) for tree in trees[len(earlier) :]]
            unseen += [sample.unseen(dataset) for sample in batch if has_accuracy]
    class_counts = dataset.class_counts if ensemble.by_class else None
    model = Model(options, tuple(trees), dataset.schema, class_counts)
    if has_accuracy:
        votes = Predictor(model).votes(dataset.data, unseen)
        return replace(model, out_of_bag_accuracy=accuracy(dataset, votes))
    return model


def _answer(tree: Tree, options: Options, K: int, x: Floats) -> Answer:
    return tree.answer(tree.find(tree.shape, x[None]).item(), options.criterion, K)


def _grow(
    table: Table,
    options: Options,
    samples: Sequence[Sample],
    report: Callable[[float], None],
    budget: Budget,
) -> Iterator[Tree]:
    """A tree on each sample. `report` hears how many trees' worth of rows are in leaves."""
    level = Level.roots(table, options, samples)
    n_rows = len(level.row)
    grown = Grown(level, samples)
    histograms = Histograms(level, screen_for(level).summands)
    splits = LEAF
    while (is_open := level.may_split & budget.wanted(level.tree)).any():
        searched = level.only(is_open)
        runs = histograms.follow(splits, level, is_open)
        drawn = None
        if options.max_features != "all":
            drawn = draw(searched, usable_features(searched, runs))
        search = Search(searched, drawn, runs)
        splits, children = split(search)
        budget.hear(is_open, splits, search.rough_gains)
        grown.add(level, is_open, splits, drawn)
        report(len(samples) * (1 - len(searched.row) / n_rows))
        level = children
    grown.add(level, is_open, LEAF, None)
    report(len(samples))
    return grown.trees()
