"""The objects that users hold: trees, forests and the generative classifier."""

import copy
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from ..fast.answers import Predictor
from ..fast.table import slices
from ..formats.columns import Cells, read_vector
from ..formats.file_size import bounded_document
from ..formats.files import FilePath, check_writable, json_lines, write_file
from ..formats.frames import TableLike, encode_queries
from ..formats.limits import check_size
from ..model.dataset import Label
from ..model.errors import InputError, brief
from ..model.gains import ERRORS, Gains
from ..model.importance import feature_importances
from ..model.model import Model
from ..model.pruning import PruningPath, pruning_path
from ..model.scores import Scores
from ..model.shape import Kind
from ..model.tree import Tree
from ..show import graphviz, notebook, text
from ..spec.arrays import Floats, Ints, Mask
from ..spec.criteria import Criterion
from ..spec.forests.ensemble import ONE_TREE


class Estimator:
    """What every kind can do: print, and go into a dict or a file."""

    def __init__(self, model: Model, document: object = None, is_member: bool = False) -> None:
        self.model = model
        self.document = document  # a loaded file, kept only to be written again whole
        self.is_member = is_member

    def to_dict(self) -> dict[str, Any]:
        """The contents of the model's file."""
        loaded = self.document
        return copy.deepcopy(loaded) if isinstance(loaded, dict) else bounded_document(self.model)

    def save(self, path: FilePath) -> None:
        """Write the model as JSON. If that fails, a file already at `path` stays whole."""
        self.refuse_if_member("save")
        for values in (self.model.schema.classes or (), *self.model.schema.categories.values()):
            for value in values:
                if not isinstance(value, str | int | float | None):
                    raise InputError(
                        f"a file holds text and numbers as labels, but not {brief(value)}"
                    )
        check_writable(path)
        document = self.document or self.to_dict()
        try:
            content = json_lines(document) + "\n"
        except (ValueError, TypeError) as error:
            raise InputError(f"JSON cannot hold this tree: {error}") from None
        check_size("the model's file", len(content), "bytes")
        write_file(path, content)

    def refuse_if_member(self, verb: str) -> None:
        if self.is_member:
            raise InputError(
                f"this tree is a part of a larger model; {verb} the whole forest or booster"
            )

    def __str__(self) -> str:
        return text.render(self.model)

    def __repr__(self) -> str:
        return f"<{text.title(self.model)}>"

    def to_graphviz(self) -> str:
        """The model in Graphviz's DOT language."""
        return graphviz.to_graphviz(self.model)

    def _repr_html_(self) -> str:
        return notebook.model_html(self.model)

    @cached_property
    def _labels(self) -> tuple[Label, ...]:
        """The classes, which are 0, 1, 2 and so on if the file names none."""
        if (classes := self.model.schema.classes) is not None:
            return classes
        trees = self.model.trees
        listed = [tree.claims.counts.values.max(initial=0) for tree in trees if tree.claims]
        counted = [tree.counts.label.max(initial=0) + 1 for tree in trees]
        K = int(max(len(trees) // self.model.options.ensemble.n_trees, *listed, *counted))
        check_size("the model", K, "classes")
        return tuple(range(K))

    @cached_property
    def _predictor(self) -> Predictor:
        for tree in self.model.trees:
            _need_counts(tree.shape.kind != Kind.AT_MOST, tree.counts.total, "answers")
            if tree.box is None and not self.model.options.criterion.needs_labels:
                raise InputError("the file states no box, so there are no densities")
        if self.model.options.ensemble.by_class and self.model.class_counts is None:
            raise InputError("the file states no class_counts, so there are no priors")
        return Predictor(
            replace(self.model, schema=replace(self.model.schema, classes=self._labels))
        )

    @cached_property
    def _answers(self) -> Predictor | Scores:
        """What gives classes and values."""
        return self._predictor

    def _members(self) -> list[Model]:
        options = replace(self.model.options, ensemble=ONE_TREE)
        single = replace(self.model, options=options, out_of_bag_accuracy=None, initial_scores=None)
        return [replace(single, trees=(tree,)) for tree in self.model.trees]


def _need_counts(nodes: Mask | bool, totals: Ints, purpose: str) -> None:
    if (silent := nodes & (totals == 0)).any():
        raise InputError(f"node {silent.argmax()} states no counts, so there are no {purpose}")


def _need_numbers(nodes: Mask | bool, numbers: Floats, key: str, purpose: str) -> None:
    if (silent := nodes & ~np.isfinite(numbers)).any():
        raise InputError(f"node {silent.argmax()} states no {key}, so there are no {purpose}")


def _need_values(model: Model) -> None:
    for tree in model.trees:
        assert tree.fits is not None
        _need_numbers(tree.shape.kind != Kind.AT_MOST, tree.fits.values, "prediction", "answers")


def _need_summaries(tree: Tree, criterion: Criterion, purpose: str) -> None:
    """A file must state enough of every node to give its error."""
    _need_counts(True, tree.counts.total, purpose)
    if tree.claims is None:
        return
    if (heavy := tree.counts.total > 2 * tree.counts.total[0]).any():
        raise InputError(f"node {heavy.argmax()} outweighs the root, so there are no {purpose}")
    if tree.fits is not None:
        _need_numbers(True, tree.fits.values, "prediction", purpose)
        if criterion.name != "poisson":
            _need_numbers(True, tree.fits.deviations, "impurity", purpose)
        elif (negative := tree.fits.values < 0).any():
            raise InputError(
                f"node {negative.argmax()} predicts below 0, so there are no {purpose}"
            )
    if not criterion.needs_labels and tree.box is None:
        raise InputError(f"the file states no box, so there are no {purpose}")


def _is_rounded(tree: Tree) -> bool:
    """A file holds a regression's numbers, and real weights, only to the nearest binary64."""
    return tree.claims is not None and (tree.fits is not None or tree.counts.count.dtype == object)


def _need_clear_gains(model: Model) -> None:
    """Gains are differences, which a file's rounding can swamp."""
    low = high = 0.0
    for tree in filter(_is_rounded, model.trees):
        least, most = Gains(tree, model.options.criterion).bounds
        low, high = low + least[~tree.shape.is_leaf].sum(), high + most[~tree.shape.is_leaf].sum()
    if not high <= low * (1 + 1e-6):
        raise InputError(
            "the file's numbers are rounded too much to give the importances; grow the model again"
        )


def _label_array(labels: Sequence[Label]) -> Cells:
    """Labels in a native array if that changes none of them, and as objects otherwise."""
    if {type(label) for label in labels} in ({str}, {int}, {float}, {bool}):
        native = np.array(labels)
        if native.tolist() == list(labels):
            return native
    return read_vector(tuple(labels), "labels")


class Classifier(Estimator):
    @cached_property
    def classes(self) -> Cells:
        """The labels, in the order of the columns of `predict_proba`."""
        return _label_array(self._labels)

    def predict(self, X: TableLike) -> Cells:
        """The most probable class of each row of X."""
        return self.classes.take(self._answers.votes(encode_queries(X, self.model)))

    def predict_proba(self, X: TableLike) -> Floats:
        """A row of class probabilities for each row of X."""
        data, K = encode_queries(X, self.model), len(self._labels)
        check_size("the answer", len(data) * K, "cells", "; ask for fewer rows")
        answers = np.empty((len(data), K))
        for part in slices(len(data), K // 64):  # so that only the answer itself is large
            answers[part] = self._answers.probabilities(data[part])
        return answers


class _Supervised(Estimator):
    def feature_importances(self) -> Floats:
        """Each feature's share of the total gain."""
        for tree in self.model.trees:
            _need_summaries(tree, self.model.options.criterion, "importances")
        if self.model.options.criterion.name in ERRORS:
            _need_clear_gains(self.model)
        D = self.model.schema.n_features or self.model.features_used
        return np.array(feature_importances(self.model, D))


class _SingleTree(Estimator):
    def apply(self, X: TableLike) -> Ints:
        """The number of the node that answers for each row of X; -1 outside a density's box."""
        return self.model.trees[0].find(self.model.routes[0], encode_queries(X, self.model))

    def pruning_path(self) -> PruningPath:
        """The subtrees that `ccp_alpha` can give, each with its least alpha, error and leaves."""
        [tree], options = self.model.trees, self.model.options
        _need_summaries(tree, options.criterion, "gains")
        return pruning_path(Gains(tree, options.criterion), options.ccp_alpha, _is_rounded(tree))


class DecisionTree(Classifier, _Supervised, _SingleTree):
    def predict(self, X: TableLike) -> Cells:
        """The class of each row of X. A file's own word comes before its counts."""
        nodes, (labels, known) = self.apply(X), self._predictions
        if len(silent := nodes[~known.take(nodes)]):
            raise InputError(f"node {silent[0]} states neither a prediction nor counts")
        return labels.take(nodes)

    @cached_property
    def _predictions(self) -> tuple[Cells, Mask]:
        """Per node: its answer, and whether it has one."""
        [tree] = self.model.trees
        labels, known = self.classes.take(tree.counts.majority), tree.counts.majority >= 0
        if tree.claims is None or not len((said := tree.claims.prediction).nodes):
            return labels, known
        labels = labels.astype(object)
        labels[~known] = said.values[:1]  # never given out, but of the labels' own type
        labels[said.nodes], known[said.nodes] = said.values, True
        return _label_array(labels.tolist()), known


class DecisionForest(Classifier, _Supervised):
    @property
    def out_of_bag_accuracy(self) -> float | None:
        """The accuracy on training rows, each put to the trees that did not draw it."""
        return self.model.out_of_bag_accuracy

    @property
    def trees(self) -> list[DecisionTree]:
        """The members, to print and to ask. Save and check the forest as a whole."""
        return [DecisionTree(model, is_member=True) for model in self._members()]


class Regressor(_Supervised):
    def predict(self, X: TableLike) -> Floats:
        """The value for each row of X."""
        return self._answers.values(encode_queries(X, self.model))

    @cached_property
    def _predictor(self) -> Predictor:
        _need_values(self.model)
        return Predictor(self.model)


class RegressionTree(Regressor, _SingleTree):
    """A piecewise-constant fit to numeric targets."""


class RegressionForest(Regressor):
    @property
    def trees(self) -> list[RegressionTree]:
        """The members, to print and to ask. Save and check the forest as a whole."""
        return [RegressionTree(model, is_member=True) for model in self._members()]


class GenerativeClassifier(Classifier):
    def used_priors(self, X: TableLike) -> Mask:
        """Which rows have zero density under every class, and so get the priors."""
        return self._predictor.used_priors(encode_queries(X, self.model))


class DensityEstimator(Estimator):
    def density(self, X: TableLike) -> Floats:
        """The density at each row of X; 0 outside the root box."""
        return self._predictor.densities(encode_queries(X, self.model))

    def log_density(self, X: TableLike) -> Floats:
        """Its natural logarithm, which is finite even where `density` under- or overflows."""
        return self._predictor.log_densities(encode_queries(X, self.model))


class DensityTree(DensityEstimator, _SingleTree):
    """A piecewise-constant density on boxes."""


class DensityForest(DensityEstimator):
    @property
    def trees(self) -> list[DensityTree]:
        """The members, to print and to ask. Save and check the forest as a whole."""
        return [DensityTree(model, is_member=True) for model in self._members()]


class _Booster(_Supervised):
    def scores(self, X: TableLike) -> Floats:
        """For each row of X a row of scores: one or, under softmax, one for each class."""
        return self._answers.scores(encode_queries(X, self.model))

    @property
    def trees(self) -> list[RegressionTree]:
        """The members, round after round, to print and to ask."""
        return [RegressionTree(model, is_member=True) for model in self._members()]

    @cached_property
    def _answers(self) -> Scores:
        _need_values(self.model)
        return Scores(self.model)


class BoostedRegressor(_Booster, Regressor):
    """A start, and the sum of many small trees."""


class BoostedClassifier(_Booster, Classifier):
    @cached_property
    def _labels(self) -> tuple[Label, ...]:
        K = max(2, len(self.model.initial_scores or ()))
        return self.model.schema.classes or tuple(range(K))


AnyModel = (
    DecisionTree
    | DensityTree
    | DecisionForest
    | DensityForest
    | GenerativeClassifier
    | RegressionTree
    | RegressionForest
    | BoostedRegressor
    | BoostedClassifier
)
# By the name of the ensemble, and the kind of the criterion.
CLASSES: dict[tuple[str, str], type[AnyModel]] = {
    ("tree", "decision"): DecisionTree,
    ("tree", "density"): DensityTree,
    ("forest", "decision"): DecisionForest,
    ("forest", "density"): DensityForest,
    ("tree", "regression"): RegressionTree,
    ("forest", "regression"): RegressionForest,
    ("generative", "density"): GenerativeClassifier,
}


def public_model(model: Model, document: object = None) -> AnyModel:
    if model.initial_scores is not None:
        return (BoostedClassifier if model.options.has_classes else BoostedRegressor)(
            model, document
        )
    return CLASSES[model.options.ensemble.name, model.options.criterion.kind](model, document)
