"""The objects that users hold: trees, forests, boosters and the generative classifier."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ..exact.arrays import Floats, Ints, Mask
from ..fast.answers import Predictor
from ..fast.importance import feature_importances
from ..fast.pruning.gains import ERRORS, Gains
from ..fast.pruning.rules import PruningPath, pruning_path
from ..fast.rows.arrays import slices
from ..formats.columns import Cells, read_vector
from ..formats.frames import TableLike, encode_queries
from ..formats.limits import check_size
from ..model.dataset import Label
from ..model.errors import InputError
from ..model.model import Model
from ..model.scores import Scores
from .estimator import Estimator
from .needs import is_rounded, need_clear_gains, need_summaries, need_values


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
        data = encode_queries(X, self.model)
        K = len(self._labels)
        check_size("the answer", len(data) * K, "cells", "; ask for fewer rows")
        answers = np.empty((len(data), K))
        for part in slices(len(data), K // 64):  # so that only the answer itself is large
            answers[part] = self._answers.probabilities(data[part])
        return answers


class _Supervised(Estimator):
    def feature_importances(self) -> Floats:
        """Each feature's share of the total gain."""
        for tree in self.model.trees:
            need_summaries(tree, self.model.options.criterion, "importances")
        if self.model.options.criterion.name in ERRORS:
            need_clear_gains(self.model)
        D = self.model.schema.n_features or self.model.features_used
        return np.array(feature_importances(self.model, D))


class _SingleTree(Estimator):
    def apply(self, X: TableLike) -> Ints:
        """The number of the node that answers for each row of X; -1 outside a density's box."""
        return self.model.trees[0].find(self.model.routes[0], encode_queries(X, self.model))

    def pruning_path(self) -> PruningPath:
        """The subtrees that `ccp_alpha` can give, each with its least alpha, error and leaves."""
        [tree] = self.model.trees
        options = self.model.options
        need_summaries(tree, options.criterion, "gains")
        return pruning_path(Gains(tree, options.criterion), options.ccp_alpha, is_rounded(tree))


class DecisionTree(Classifier, _Supervised, _SingleTree):
    def predict(self, X: TableLike) -> Cells:
        """The class of each row of X. A file's own word comes before its counts."""
        nodes = self.apply(X)
        labels, known = self._predictions
        if len(silent := nodes[~known.take(nodes)]):
            raise InputError(f"node {silent[0]} states neither a prediction nor counts")
        return labels.take(nodes)

    @cached_property
    def _predictions(self) -> tuple[Cells, Mask]:
        """Per node: its answer, and whether it has one."""
        [tree] = self.model.trees
        labels = self.classes.take(tree.counts.majority)
        known = tree.counts.majority >= 0
        if tree.claims is None or not len((said := tree.claims.prediction).nodes):
            return labels, known
        labels = labels.astype(object)
        labels[~known] = said.values[:1]  # never given out, but of the labels' own type
        labels[said.nodes] = said.values
        known[said.nodes] = True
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
        need_values(self.model)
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
        need_values(self.model)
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
        booster = BoostedClassifier if model.options.has_classes else BoostedRegressor
        return booster(model, document)
    return CLASSES[model.options.ensemble.name, model.options.criterion.kind](model, document)
