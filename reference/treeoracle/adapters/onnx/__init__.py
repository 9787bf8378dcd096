"""An ONNX tree ensemble. It holds splits and leaves, and nothing of how they were chosen."""

import os
from dataclasses import replace

import numpy as np

from ...formats.frames import read_frame
from ...formats.options import read_options
from ...formats.training import read_dataset
from ...formats.values import Json, json_object
from ...model.claims import Claims, Restated, Stated
from ...model.dataset import Dataset, Schema
from ...model.errors import InputError, brief
from ...model.model import Model
from ...model.tree import Tree
from ...spec.boosting.ensemble import Boosting
from ...spec.options import Options
from .. import export_model
from ..boosting.reading import EARLY_STOPPING
from ..export import Arguments, Export, Foreign, refuse, stated_tree, with_sample
from . import sources
from .graph import load, read_graph
from .nodes import class_labels, read_nodes
from .outputs import Leaves, n_copies, of_booster, of_forest, read_outputs
from .shapes import Splits, strays

VERSIONS = "1.16", "2"
OWN_KEYS = ("source", "samples")
NO_NAN = "where missing values go, since X has none; the option missing asks for that too"


class Ensemble:
    """A graph, with the options that the caller states."""

    def __init__(self, model: Foreign, options: Json) -> None:
        self.graph = graph = read_graph(
            load(model) if isinstance(model, str | os.PathLike) else model
        )
        self.splits = Splits(nodes := read_nodes(graph), graph.compares_doubles)
        self.outputs = outputs = read_outputs(graph, nodes)
        self.changes = dict(json_object("options", options))
        self.source, self.samples = (self.changes.pop(key, None) for key in OWN_KEYS)
        self.n_trees = len(nodes.roots) // n_copies(outputs, self.splits)
        is_boosted = bool(outputs.loss or "loss" in self.changes)
        is_boosted |= "base_values" in graph.attributes and "criterion" not in self.changes
        stated = self.source if isinstance(self.source, str) else None
        self.name = sources.source_name(stated, graph, nodes, is_boosted)
        self.is_boosted = is_boosted or self.name in sources.BOOSTERS

    @property
    def stated(self) -> Json:
        """The options by the graph's own form, and then the caller's."""
        outputs, K = self.outputs, self.outputs.n_scores
        own: dict[str, object] = {}
        if self.is_boosted:
            of_classes = "softmax" if K > 1 else "logistic"
            own["loss"] = of_classes if outputs.has_classes else "squared"
        else:
            own["criterion"] = "gini" if outputs.has_classes else "squared_error"
            if self.n_trees > 1 or self.samples is not None or "bootstrap" in self.changes:
                own["n_trees"] = self.n_trees
        if members := self.splits.nodes.members:
            own["nominal"] = np.unique(self.splits.nodes.feature[[*members]]).tolist()
            own["nominal_splits"] = "subset"
        return own | self.changes

    @property
    def schema(self) -> Schema:
        return Schema(class_labels(self.graph), n_features=self.graph.n_features)


def outline(path: Foreign, options: Json) -> Model:
    """What it takes to find a graph's columns in a table."""
    ensemble = Ensemble(path, options)
    return Model(read_options({**ensemble.stated, "missing": True}), (), ensemble.schema)


def export(model: Foreign, arguments: Arguments) -> Export:
    ensemble = Ensemble(model, arguments.options)
    source = _source(ensemble, replace(arguments, options=ensemble.changes))
    like, dataset, splits = source.model, source.dataset, ensemble.splits
    takes_missing = bool(ensemble.changes.get("missing") or _has_missing(dataset))
    schema = replace(ensemble.schema, categories=dataset.schema.categories)
    conventions = replace(
        like.conventions,
        less_than=splits.less_than,
        float32_inputs=like.conventions.float32_inputs or not ensemble.graph.compares_doubles,
        float32_thresholds=splits.are_float32,
        float32_scores=True,
    )
    gaps = ensemble.graph.unchecked + (() if takes_missing else (NO_NAN,))
    options = replace(like.options, missing=takes_missing)
    whole = Model(options, (), schema, conventions=conventions, dialect=like.dialect)
    whole = (_booster if like.is_booster else _forest)(whole, ensemble, source)
    if like.is_booster and options.has_classes and not ensemble.outputs.loss:
        gaps += ("its probabilities, since it has no post-transform and answers with raw scores",)
    if not like.trees:
        gaps += (_assumption(ensemble.name),)
    whole = replace(whole, unchecked=gaps)
    is_same_table = whole.features_used <= dataset.data.shape[1]
    if conventions.float32_inputs and ensemble.graph.compares_doubles and is_same_table:
        whole = replace(whole, restated=(*whole.restated, *strays(whole, dataset.data)))
    return Export(whole, dataset, limits=source.limits)


def _assumption(name: str) -> str:
    whose = "the rules' own" if name == sources.RULES else f"{name}'s"
    return (
        f"how it was trained, which ONNX does not record: any option not stated is {whose} "
        f"default; state others, or pass {sources.PASS_THE_SOURCE}"
    )


def _has_missing(dataset: Dataset) -> bool:
    categories = dataset.schema.categories.values()
    return bool(np.isnan(dataset.data).any()) or any(None in values for values in categories)


def _source(ensemble: Ensemble, arguments: Arguments) -> Export:
    """A model with the options and conventions that the trees were grown by, and their rows."""
    if not isinstance(ensemble.source, str | None):
        source = export_model(ensemble.source, arguments)
        _refuse_other_outputs(ensemble, source.model.options)
        _refuse_names(source.dataset)
        return source
    frame = read_frame(arguments.X.toarray() if arguments.is_sparse else arguments.X)
    options = read_options({**ensemble.stated, "missing": True}, frame.index)
    _refuse_other_outputs(ensemble, options)
    _refuse_names(dataset := read_dataset(frame, arguments.y, arguments.weights, options))
    if (D := ensemble.graph.n_features) not in (None, len(frame.columns)):
        raise InputError(f"the graph takes {D} features, but X has {len(frame.columns)}")
    if ensemble.name in sources.BOOSTERS:
        return sources.stand_in(ensemble.name, arguments, dataset)
    stated = {**ensemble.stated, "nominal": options.nominal}
    return sources.by_options(ensemble.name, stated, dataset, ensemble.n_trees)


def _refuse_other_outputs(ensemble: Ensemble, options: Options) -> None:
    graph, outputs = ensemble.graph, ensemble.outputs
    is_regressor = graph.operator == "TreeEnsembleRegressor" and not outputs.loss
    names_task = ensemble.changes.keys() & {"criterion", "loss"} or ensemble.source is not None
    refuse(
        {
            "a density model": not options.criterion.needs_labels,
            "a classifier as a regression model": outputs.has_classes and not options.has_classes,
            "several targets; if they are classes, state the criterion or the loss": (
                is_regressor and outputs.n_scores > 1 and not names_task
            ),
        }
    )


def _refuse_names(dataset: Dataset) -> None:
    for j, values in dataset.schema.categories.items():
        if isinstance(values[0], str):
            raise InputError(f"X, column {j} holds names; pass the numbers that the graph is given")


def _trees(whole: Model, splits: Splits, leaves: Leaves) -> list[Tree]:
    trees = []
    for t, values in leaves:
        shape = splits.shape(t, whole.schema.categories, whole.options.missing)
        stated = Stated(shape.is_leaf.nonzero()[0], values[shape.is_leaf])
        claims = Claims(value=stated) if values.ndim == 1 else Claims(probabilities=[stated])
        trees.append(stated_tree(shape, claims))
    return trees


def _booster(whole: Model, ensemble: Ensemble, source: Export) -> Model:
    outputs, boosting, K = ensemble.outputs, whole.options.ensemble, ensemble.outputs.n_scores
    assert isinstance(boosting, Boosting)
    loss, classes = boosting.loss, source.dataset.schema.classes
    if outputs.loss not in (None, loss.name) or K != loss.n_scores(len(classes or ())):
        raise InputError(f"the graph's {K} scores are not those of the {loss.name} loss on this y")
    if whole.schema.classes not in (None, classes):
        raise InputError(
            f"the graph has the labels {brief(whole.schema.classes)}; y has {brief(classes)}"
        )
    leaves, start = of_booster(outputs, ensemble.splits), outputs.base
    if whole.dialect.start_in_leaves:
        start = np.array(source.model.initial_scores)
        leaves[:K] = [(t, values + outputs.base[t] - start[t]) for t, values in leaves[:K]]
    options = replace(whole.options, ensemble=replace(boosting, n_trees=len(leaves) // K))
    trees = tuple(_trees(whole, ensemble.splits, leaves))
    whole = replace(whole, options=options, trees=trees, initial_scores=tuple(start.tolist()))
    if not source.model.trees or EARLY_STOPPING in source.model.unchecked:
        return whole
    own, due = (sum(len(tree.shape) > 1 for tree in m.trees) for m in (whole, source.model))
    fact = Restated("boosting.rounds", "its number of trees with a split", own, "its source's", due)
    return replace(whole, restated=(fact,))


def _forest(whole: Model, ensemble: Ensemble, source: Export) -> Model:
    """Or a single tree."""
    options, T = whole.options, ensemble.n_trees
    refuse({f"{ensemble.outputs.loss} scores as the answers of plain trees": ensemble.outputs.loss})
    if T != options.ensemble.n_trees:
        raise InputError(f"the graph has {T} trees, and not {options.ensemble.n_trees}")
    leaves = of_forest(ensemble.outputs, ensemble.splits, options.has_classes)
    trees, weights = _trees(whole, ensemble.splits, leaves), list[Foreign]([None] * T)
    if source.model.trees:
        weights = [tree.claims and tree.claims.weights for tree in source.model.trees]
        whole = replace(whole, resampling=source.model.resampling)
    elif options.ensemble.bootstrap and options.seed is None:
        seed = ensemble.changes.get("seed")
        whole, weights = sources.with_samples(whole, source.dataset, ensemble.samples, seed, T)
    return replace(whole, trees=tuple(map(with_sample, trees, weights)))
