"""Growing by the plain loops of `spec`, for whatever `fast` does not take."""

from dataclasses import replace

import numpy as np

from ..spec.answers import vote
from ..spec.draws import draw_bootstrap
from ..spec.forests.forest import Forest
from ..spec.forests.growth import grow_trees
from ..spec.options import Options
from .counts import SummedCounts
from .dataset import Dataset
from .measuring import measured
from .model import Model
from .routes import find_nodes
from .samples import accuracy, draw_sample
from .shape import Shape
from .tree import Tree


def needs_spec(dataset: Dataset, options: Options) -> bool:
    return bool(options.nominal) and not options.is_multiway


def grow_by_spec(dataset: Dataset, options: Options) -> Model:
    size = options.ensemble.size(dataset.schema.n_classes)
    samples = [draw_sample(dataset, options, t, (), draw_bootstrap) for t in range(size)]
    real, trees = (dataset.targets, dataset.factors), []
    roots = grow_trees(dataset.data, dataset.labels, dataset.weights, options, *real)
    for root, sample in zip(roots, samples, strict=True):
        nodes = [root]
        for node in nodes:
            nodes += node.children
        shape = Shape.of([node.test for node in nodes], range(1, len(nodes)))
        labels = dataset.labels[sample.rows] * options.criterion.has_classes
        leaves = find_nodes(shape, dataset.data[sample.rows])
        counts = SummedCounts(shape, leaves, labels, sample.weights).take(np.arange(len(nodes)))
        drawn = {
            i: node.feature_indices
            for i, node in enumerate(nodes)
            if options.max_features != "all"
            and node.stop not in ("stop.pure", "stop.min_samples_split", "stop.max_depth")
        }
        trees.append(
            measured(Tree(shape, counts, sample.box, drawn), shape, dataset, options, sample)
        )
    class_counts = dataset.class_counts if options.ensemble.by_class else None
    model = Model(options, tuple(trees), dataset.schema, class_counts)
    if isinstance(options.ensemble, Forest) and options.has_classes:
        answers = model.exact_answers(dataset.data, [s.unseen(dataset) for s in samples])
        votes = np.array([vote(answer) if answer else -1 for answer in answers])
        return replace(model, out_of_bag_accuracy=accuracy(dataset, votes))
    return model
