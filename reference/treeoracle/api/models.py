"""The objects that users hold: trees, forests and the generative classifier."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .errors import InputError
from .fast import answers
from .fast.importance import feature_importances
from .fast.route import find_nodes
from .formats import tree_writer
from .formats.files import FilePath
from .inputs.features import encode, read_frame, read_vector, translate
from .record import Record
from .show import text
from .spec.node import Floats, Ints, Mask


class Model:
    """What every kind can do: print, and go into a dict or a file."""

    def __init__(self, record: Record) -> None:
        self.record = record

    def to_dict(self) -> dict[str, Any]:
        """The contents of the model's file."""
        return tree_writer.to_document(self.record)

    def save(self, path: FilePath) -> None:
        """Write the model as JSON. If that fails, a file already at `path` stays whole."""
        tree_writer.save(self.record, path)

    def __str__(self) -> str:
        return text.render(self.record)

    def __repr__(self) -> str:
        return f"<{text.title(self.record)}>"

    def to_graphviz(self) -> str:
        """The model in Graphviz's DOT language."""
        from .show.graphviz import to_graphviz

        return to_graphviz(self.record)

    def _repr_html_(self) -> str:
        from .show.notebook import model_html

        return model_html(self.record)

    def encode(self, X: Any) -> Floats:
        """X as the trees know it: columns in their order, nominal values as their ranks."""
        record = self.record
        frame = read_frame(X).select(record.feature_names)
        D, box = len(frame.columns), record.trees[0].box
        expected = record.n_features if box is None else len(box[0])
        needed = expected or max(D, record.features_used)
        if D != needed:
            raise InputError(f"X has {D} columns, but the model needs {needed}")
        data, categories = encode(frame, record.categories)
        for j, values in categories.items():
            data[:, j] = translate(values, record.categories[j])[data[:, j].astype(np.int64)]
        return data

    def _need_counts(self, purpose: str, *, everywhere: bool = False) -> None:
        for tree in self.record.trees:
            asked = everywhere | np.isnan(tree.shape.threshold)
            for node in np.flatnonzero(asked & (tree.counts.total == 0)):
                raise InputError(f"node {node} states no counts, so there are no {purpose}")


class _Classifier(Model):
    @cached_property
    def classes(self) -> NDArray[Any]:
        """The labels, in the order of the columns of `predict_proba`."""
        return _label_array(self._labelled.classes or ())

    @cached_property
    def _labelled(self) -> Record:
        """The record, with classes 0, 1, 2 and so on if its file names none."""
        record = self.record
        if record.classes is not None:
            return record
        K = len(record.trees) // record.recipe.plan.n_trees
        for tree in record.trees:
            stated = (node.get("counts") for node in (tree.stated or {})["nodes"])
            listed = max((len(counts) for counts in stated if isinstance(counts, list)), default=0)
            K = max(K, listed, int(tree.counts.label.max(initial=0)) + 1)
        return replace(record, classes=tuple(range(K)))


def _label_array(labels: Any) -> NDArray[Any]:
    """Labels in a native array if that changes none of them, and as objects otherwise."""
    if {type(label) for label in labels} in ({str}, {int}, {float}, {bool}):
        native = np.array(labels)
        if native.tolist() == list(labels):
            return native
    return read_vector(tuple(labels), "labels")


class _Decider(_Classifier):
    def predict_proba(self, X: Any) -> Floats:
        """A row of class probabilities for each row of X."""
        self._need_counts("probabilities")
        record, rows = self._labelled, self.encode(X)
        if len(record.trees) == 1:
            return answers.summed_shares(record, rows)
        return answers.poll(record, rows)[1] / len(record.trees)

    def feature_importances(self) -> Floats:
        """Each feature's share of the total gain."""
        self._need_counts("importances", everywhere=True)
        D = self.record.n_features or max(1, self.record.features_used)
        return np.array(feature_importances(self.record.trees, D, self.record.recipe.options))


class DecisionTree(_Decider):
    def apply(self, X: Any) -> Ints:
        """The number of the node that answers for each row of X."""
        return find_nodes(self.record.routes[0], self.encode(X))

    def predict(self, X: Any) -> NDArray[Any]:
        """The class of each row of X."""
        nodes = self.apply(X)
        labels, known = self._predictions
        for node in nodes[~known.take(nodes)]:
            raise InputError(f"node {node} states neither a prediction nor counts")
        return labels.take(nodes)

    @cached_property
    def _predictions(self) -> tuple[NDArray[Any], Mask]:
        """Per node: its answer, and whether it has one. A file's own word comes first."""
        tree = self.record.trees[0]
        labels, known = self.classes.take(tree.counts.majority), tree.counts.majority >= 0
        stated = [node.get("prediction") for node in (tree.stated or {"nodes": []})["nodes"]]
        said = [i for i, label in enumerate(stated) if label is not None]
        if not said:
            return labels, known
        known[said] = True
        fill = stated[said[0]]
        counted = zip(stated, labels.tolist(), known, strict=True)
        return _label_array([(c if k else fill) if s is None else s for s, c, k in counted]), known


class DecisionForest(_Decider):
    @property
    def out_of_bag_accuracy(self) -> float | None:
        """The accuracy on training rows, each put to the trees that did not draw it."""
        return self.record.out_of_bag_accuracy

    @property
    def trees(self) -> list[DecisionTree]:
        """The members, to print and to ask. Save and check the forest as a whole."""
        return [DecisionTree(record) for record in _members(self.record)]

    def predict(self, X: Any) -> NDArray[Any]:
        """The class with the largest mean probability, for each row of X."""
        self._need_counts("votes")
        return self.classes.take(answers.poll(self._labelled, self.encode(X))[0])


def _members(record: Record) -> list[Record]:
    recipe = replace(record.recipe, kind="tree")
    single = replace(record, recipe=recipe, is_member=True, out_of_bag_accuracy=None, stated=None)
    return [replace(single, trees=(tree,)) for tree in record.trees]


class _Boxed(Model):
    @cached_property
    def _densities(self) -> list[answers.Densities]:
        self._need_counts("densities")
        if any(tree.box is None for tree in self.record.trees):
            raise InputError("the file states no box, so there are no densities")
        return [answers.Densities(tree) for tree in self.record.trees]


class _Estimator(_Boxed):
    def density(self, X: Any) -> Floats:
        """The density at each row of X; 0 outside the root box."""
        return answers.mean_density(self._densities, self.record.routes, self.encode(X))

    def log_density(self, X: Any) -> Floats:
        """Its natural logarithm, which is finite even where `density` under- or overflows."""
        return answers.mean_log_density(self._densities, self.record.routes, self.encode(X))


class DensityTree(_Estimator):
    """A piecewise-constant density on boxes."""


class DensityForest(_Estimator):
    @property
    def trees(self) -> list[DensityTree]:
        """The members, to print and to ask. Save and check the forest as a whole."""
        return [DensityTree(record) for record in _members(self.record)]


class GenerativeClassifier(_Classifier, _Boxed):
    def predict(self, X: Any) -> NDArray[Any]:
        """The class with the largest prior times density, for each row of X."""
        return self.classes.take(self._bayes(X).votes())

    def predict_proba(self, X: Any) -> Floats:
        """A row of posterior class probabilities for each row of X."""
        return self._bayes(X).probabilities()

    def used_priors(self, X: Any) -> Mask:
        """Which rows have zero density under every class, and so get the priors."""
        return self._bayes(X).unsupported

    def _bayes(self, X: Any) -> answers.Bayes:
        if self.record.class_counts is None:
            raise InputError("the file states no class_counts, so there are no priors")
        return answers.Bayes(self.record, self._densities, self.encode(X))


AnyModel = DecisionTree | DensityTree | DecisionForest | DensityForest | GenerativeClassifier


def model_of(record: Record) -> AnyModel:
    density = record.recipe.options.is_density
    if record.recipe.kind == "tree":
        return DensityTree(record) if density else DecisionTree(record)
    if record.recipe.kind == "forest":
        return DensityForest(record) if density else DecisionForest(record)
    return GenerativeClassifier(record)
