"""The nodes of an mlpack tree, and its own answers."""

import importlib
import re

import numpy as np

from ...exact.arrays import Floats
from ...model.claims import Claims, Stated
from ...model.tree import Tree
from ...spec.splits import AtMost
from ..export import Foreign, depth_first, refuse, stated_tree

mlpack = importlib.import_module("mlpack")

FIELD = re.compile(r'"(vecSize|splitDimension|dimensionType|elem)": ([^\s,]+)')


def read_tree(fitted: Foreign) -> tuple[Tree, Floats, int]:
    """The tree, the class shares of its leaves, and its number of features.

    The serialised tree is nested, and `get_cpp_params` would parse it by recursion. In its text a
    node opens with its number of children; they follow, and then its own fields.
    """
    text, _, info = fitted._get_cpp_params().decode().rpartition('"info"')
    is_categorical = re.findall("true|false", info.partition("]")[0])
    refuse({"categorical features": "true" in is_categorical})
    fields: list[list[float]] = []  # per node: those of FIELD, in its order
    unfinished: list[int] = []
    node = 0
    for field, value in FIELD.findall(text):
        if field == "vecSize":
            node = len(fields)
            unfinished.append(node)
            fields.append([])
        elif field == "splitDimension":
            node = unfinished.pop()
        fields[node].append(float(value))
    # A split keeps its threshold where a leaf keeps its shares, and its type where the class is.
    shape = depth_first([AtMost(int(own[1]), own[3]) if own[0] else None for own in fields])
    leaves = shape.is_leaf.nonzero()[0]
    stated = np.array([fields[leaf][1:] for leaf in leaves])
    votes = Stated(leaves, stated[:, 1].astype(np.int64).astype(object))
    claims = Claims(prediction=votes, probabilities=[Stated(leaves, stated[:, 2:])])
    return stated_tree(shape, claims), stated[:, 2:], len(is_categorical)


def classify(model: Foreign, queries: Floats) -> tuple[Foreign, Foreign]:
    """Its votes and its probabilities. Before 4.8 one function trains and gives both."""
    if hasattr(model, "predict"):
        return model.predict(queries.copy()), model.predict_proba(queries.copy())
    votes, shares = (
        getattr(mlpack, name, mlpack.decision_tree)(
            input_model=model, test=queries.copy(), check_input_matrices=True
        )
        for name in ("decision_tree_classify", "decision_tree_probabilities")
    )
    return votes["predictions"], shares["probabilities"]
