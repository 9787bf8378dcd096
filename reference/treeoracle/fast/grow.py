"""Growing trees level by level. No node's split depends on the order of growth."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from ..model.counts import Counts, SummedCounts, room_for_counts
from ..model.dataset import Dataset
from ..model.levels import Level, stable_order
from ..model.model import Model
from ..model.progress import progress
from ..model.routes import find_nodes
from ..model.samples import Sample, accuracy, batches, draw_sample, may_merge
from ..model.shape import Shape
from ..model.tree import Tree
from ..spec.arrays import Floats, Ints, Mask
from ..spec.boosting.ensemble import Boosting
from ..spec.forests.ensemble import Answer, Oracle
from ..spec.forests.forest import Forest
from ..spec.options import Options
from .answers import Predictor
from .boosting import grow_booster
from .candidates import Candidates
from .draws import bootstrap, draw
from .measuring import measured
from .pruning import Budget, grow_and_prune
from .search import Search, Table, usable_features
from .splits import split


def grow_model(dataset: Dataset, options: Options) -> Model:
    """The trees of `spec.forests.growth.grow_trees`."""
    if isinstance(options.ensemble, Boosting):
        return grow_booster(dataset, options, _grow_model)
    return _grow_model(Table(dataset), options)


def _grow_model(table: Table, options: Options) -> Model:
    dataset, ensemble, K = table.dataset, options.ensemble, table.dataset.schema.n_classes
    stand_ins = table.stand_ins if may_merge(options) else None
    trees: list[Tree] = []
    earlier: list[Oracle] = []
    unseen: list[Mask] = []
    # Samples are drawn only as they are needed, so each can see the trees grown before it.
    size = ensemble.size(K)
    samples = (draw_sample(dataset, options, t, earlier, bootstrap) for t in range(size))
    with progress("growing", size) as show:
        for batch in ([s] for s in samples) if ensemble.looks_back else batches(samples):
            merged = batch if stand_ins is None else [s.merged(stand_ins) for s in batch]
            roots = Level.roots(dataset, options, merged)
            copies = None
            if stand_ins is not None and options.missing:
                copies = np.array(
                    [np.bincount(stand_ins[s.rows], minlength=table.n) for s in batch]
                )
            grow = partial(
                _grow, table, roots, merged, copies, lambda done: show(len(trees) + done)
            )
            trees.extend(grow_and_prune(grow, options))
            earlier += [partial(_answer, tree, options, K) for tree in trees[len(earlier) :]]
            unseen += [sample.unseen(dataset) for sample in batch]
    class_counts = dataset.class_counts if ensemble.by_class else None
    model = Model(options, tuple(trees), dataset.schema, class_counts)
    if isinstance(ensemble, Forest) and options.has_classes:
        votes = Predictor(model).votes(dataset.data, unseen)
        return replace(model, out_of_bag_accuracy=accuracy(dataset, votes))
    return model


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
    """Grow from these roots. `report` hears how many trees' worth of rows are in leaves.

    `copies` is (trees, rows), and says how many rows each stands for, where that matters.
    """
    n_rows, tree = len(level.row), np.arange(len(level))
    room = room_for_counts(n_rows)
    counts, trees, searched, shapes, draws = [], [], [], [], []
    while True:
        is_open = (level.stops == 0) & budget.wanted(tree)
        trees.append(tree)
        searched.append(is_open)
        if (room := room - len(level.counts.label)) >= 0:
            counts.append(level.counts)
        if not is_open.any():
            break
        level, competing = level.only(is_open), None
        if level.options.max_features != "all":
            competing = draw(level, usable_features(table, level))
            draws.append(np.packbits(competing, axis=1))
        search = Search(table, level, competing)
        best, tree = search.best(), tree[is_open]
        own_copies = None if copies is None else copies[tree.take(level.node), level.row]
        splits, level = split(search, best, own_copies)
        budget.hear(is_open, splits, partial(_gains, search, best))
        shapes.append(splits)
        tree = tree.take(splits.owner)
        report(len(samples) * (1 - len(level.row) / n_rows))
    report(len(samples))

    # Within each tree, the nodes are already in level order.
    tree, is_open = np.concatenate(trees), np.concatenate(searched)
    all_counts = Counts.join(counts) if room >= 0 else None
    all_splits = Shape.join([*shapes, Shape.of([None], [])])
    place = np.where(is_open, is_open.cumsum() - 1, len(all_splits) - 1)
    all_draws = np.concatenate(draws) if draws else None
    members = np.split(stable_order(tree, len(samples)), np.bincount(tree).cumsum()[:-1])
    for sample, nodes in zip(samples, members, strict=True):
        shape = replace(all_splits.take(place[nodes]), child=np.arange(1, len(nodes)))
        own = is_open[nodes].nonzero()[0]
        drawn = {} if all_draws is None else Drawn(own, all_draws[place[nodes[own]]])
        if all_counts is not None:
            own_counts = all_counts.take(nodes) if len(samples) > 1 else all_counts
        else:
            leaves = find_nodes(shape, level.dataset.data[sample.rows])
            labels = level.dataset.labels[sample.rows] * level.options.criterion.has_classes
            own_counts = SummedCounts(shape, leaves, labels, sample.weights)
        grown = Tree(shape, own_counts, sample.box, drawn)
        yield measured(grown, shape, level.dataset, level.options, sample)


def best_splits(table: Table, level: Level, competing: Mask | None) -> Shape:
    """A split or a leaf for each node of a level whose entries are rows of their own."""
    search = Search(table, level, competing)
    return split(search, search.best())[0]


def _gains(search: Search, best: Candidates) -> Floats:
    """Roughly that of each node's split."""
    gains = np.full(len(search.level), np.nan)
    gains[best.node] = search.scan.screen.gain(best.node, best.merit)
    return gains


@dataclass(frozen=True, eq=False)
class Drawn(Mapping[int, Sequence[int]]):
    """The features drawn at each node. A dict of them would take longer to fill than to draw."""

    nodes: Ints  # ascending
    bits: NDArray[np.uint8]  # a row for each, with a bit for each feature

    def __getitem__(self, node: int) -> tuple[int, ...]:
        i = self.nodes.searchsorted(node)
        if i == len(self.nodes) or self.nodes[i] != node:
            raise KeyError(node)
        return tuple(np.unpackbits(self.bits[i]).nonzero()[0].tolist())

    def __iter__(self) -> Iterator[int]:
        yield from self.nodes.tolist()

    def __len__(self) -> int:
        return len(self.nodes)
