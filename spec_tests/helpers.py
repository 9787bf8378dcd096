"""Small things that several test files need."""

from pathlib import Path

import numpy as np

from treeoracle import spec
from treeoracle.conformance.cases import options_of
from treeoracle.growing import grow_model
from treeoracle.inputs.dataset import read_dataset
from treeoracle.inputs.recipe import read_recipe
from treeoracle.spec import forests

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


def grow_by_spec(case):
    """The roots that `spec` alone grows for a protocol case, and the checked training set."""
    recipe = read_recipe(options_of(case))
    dataset = read_dataset(case["data"], case.get("labels"), case.get("weights"), recipe)
    labels = dataset.labels if recipe.needs_labels else None
    everything = spec.Node(dataset.data, labels, weights=dataset.weights)
    training = everything.child(dataset.weights > 0, dataset.box)
    if recipe.kind == "generative":
        by_class = forests.grow_generative(training, dataset.options, recipe.plan)
        return [root for forest in by_class for root in forest], dataset
    return forests.grow_forest(training, dataset.options, recipe.plan), dataset


def grow_case(case):
    """The model that the public functions grow for a protocol case."""
    return grow_model(case["data"], case.get("labels"), case.get("weights"), options_of(case))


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
