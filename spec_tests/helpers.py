"""Small things that several test files need."""

from pathlib import Path

import numpy as np

from treeoracle import spec
from treeoracle.api.growing import grow
from treeoracle.api.models import public_model
from treeoracle.conformance.protocol import options_of
from treeoracle.formats.training import read_training
from treeoracle.spec.forests.growth import grow_trees

ROOT = Path(__file__).parent.parent
E = 2.0**-52


def column(*values):
    return [[value] for value in values]


def steps(n):
    """The one feature 0, 1, 2, ..."""
    return column(*range(n))


def example_table(name):
    """The features and the labels of a shipped table."""
    _, *rows = (line.split(",") for line in (ROOT / "examples" / name).read_text().split())
    cell = str if name == "weather.csv" else float
    return [list(map(cell, row[:-1])) for row in rows], [row[-1] for row in rows]


def tree_file(nodes, conventions=None, **options):
    extra = {"conventions": conventions} if conventions else {}
    return {"format": "treeoracle-tree/1", "options": options, "nodes": nodes, **extra}


def stump(threshold, feature=0, conventions=None, **options):
    nodes = [{"feature": feature, "threshold": threshold, "children": [1, 2]}, {}, {}]
    return tree_file(nodes, conventions, **{"max_depth": 1, **options})


def _arguments(case):
    y = case.get("targets", case.get("labels"))
    return case["data"], y, case.get("weights"), {"seed": 0, **options_of(case)}


def read_case(case):
    """The training set and the options of a protocol case."""
    return read_training(*_arguments(case))


def grow_by_spec(case):
    """The roots that `spec` alone grows for a protocol case, its training set and its options."""
    dataset, options = read_case(case)
    rows, real = (dataset.data, dataset.labels, dataset.weights), (dataset.targets, dataset.factors)
    return grow_trees(*rows, options, *real), dataset, options


def grow_case(case):
    """The model that the public functions grow for a protocol case."""
    return public_model(grow(*_arguments(case)))


def level_order(root):
    nodes = [root]
    for node in nodes:
        nodes.extend(node.children)
    return nodes


def splits_of(model):
    """Each node's feature, threshold and children, from the model's file."""
    document = model.to_dict()
    return [
        [(node.get("feature"), node.get("threshold"), node.get("children")) for node in t["nodes"]]
        for t in document.get("trees", [document])
    ]


def density_node(*values, box=None):
    data = np.array(column(*values), dtype=float)
    m, M = box or (min(values), max(values))
    return spec.Node(data, box=(np.array([m]), np.array([M])))
