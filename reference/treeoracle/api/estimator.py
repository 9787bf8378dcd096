"""What every kind of model that users hold can do."""

import copy
from dataclasses import replace
from functools import cached_property
from typing import Any

from ..fast.answers import Predictor
from ..formats.files import FilePath, check_writable, json_lines, write_file
from ..formats.limits import check_size
from ..formats.tree_writer import to_document
from ..model.dataset import Label
from ..model.errors import InputError, brief
from ..model.model import Model
from ..model.scores import Scores
from ..model.shape import Kind
from ..show import graphviz, notebook, text
from ..spec.forests.ensemble import ONE_TREE
from .needs import need_counts


class Estimator:
    """What every kind can do: print, and go into a dict or a file."""

    def __init__(self, model: Model, document: object = None, is_member: bool = False) -> None:
        self.model = model
        self.document = document  # a loaded file, kept only to be written again whole
        self.is_member = is_member

    def to_dict(self) -> dict[str, Any]:
        """The contents of the model's file."""
        loaded = self.document
        return copy.deepcopy(loaded) if isinstance(loaded, dict) else to_document(self.model)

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
            need_counts(tree.shape.kind != Kind.AT_MOST, tree.counts.total, "answers")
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
