"""From the JSON of a file, whoever wrote it, to a Model [file.tree].

A *member* is the object that holds one tree's `nodes`: an entry of `trees`, or the file itself.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from fractions import Fraction

import numpy as np

from ..exact.rationals import Amount
from ..model.claims import Answers
from ..model.dataset import Categories, Label, Schema
from ..model.errors import InputError, brief, located
from ..model.model import Model
from ..model.tree import Tree
from ..model.wording import count_of
from ..spec.boosting.ensemble import Boosting
from ..spec.forests.ensemble import ONE_TREE
from ..spec.options import Options
from .boosting import read_numbers
from .columns import read_vector, sorted_codes
from .node_reader import read_node_weights, read_nodes
from .options import read_box, read_conventions, read_options
from .training import read_weights
from .tree_writer import FOREST_FORMAT, TREE_FORMAT
from .values import Json, amount, as_floats, json_object, whole

MAX_NESTING = 16  # a forest file needs 7
HEADER = {
    "$schema",
    "format",
    "options",
    "conventions",
    "n_features",
    "feature_names",
    "classes",
    "label_name",
    "weight_name",
}
NODE_KEYS = {"feature", "threshold", "missing", "values", "children", "features", "count", "n_rows"}
MORE_NODE_KEYS = {
    "decision": {"counts", "prediction", "probabilities", "impurity"},
    "regression": {"prediction", "impurity"},
    "density": {"density"},
}


def read_model(document: object, changes: Json | None = None) -> Model:
    """`changes` add to or replace the file's own options."""
    if not isinstance(document, Mapping):
        raise InputError(f"a tree file is a JSON object, not {brief(document)}")
    name = document.get("format")
    if name not in (TREE_FORMAT, FOREST_FORMAT):
        found = "no format is stated" if name is None else f"unknown format {brief(name)}"
        raise InputError(f"{found}; this version reads {TREE_FORMAT} and {FOREST_FORMAT}")
    _check_nesting(document)
    schema = _schema(document)
    stated = {**json_object("options", document.get("options")), **(changes or {})}
    is_plain_forest = not stated.get("generative") and stated.get("loss") is None
    if name == FOREST_FORMAT and is_plain_forest and stated.get("n_trees") is None:
        stated["n_trees"] = len(_objects(document, "trees"))
    names = schema.feature_names or ()

    def column(feature: int | str) -> int:
        if isinstance(feature, int):
            return feature
        if feature not in names:
            raise InputError(f"nominal feature {brief(feature)} is not among the feature_names")
        return names.index(feature)

    options = read_options(stated, column)
    if options.ensemble != ONE_TREE and name == TREE_FORMAT:
        raise InputError(f"a file with n_trees, generative or loss has the format {FOREST_FORMAT}")
    return read_trees(document, options, schema)


def read_trees(document: Json, options: Options, schema: Schema) -> Model:
    """The trees of a file or of a reply, and what it says of them."""
    ensemble = options.ensemble
    is_booster = isinstance(ensemble, Boosting)
    members = [document] if ensemble == ONE_TREE else _objects(document, "trees")
    K = len(members) // ensemble.n_trees  # the classes that have trees of their own, or else 1
    if len(members) != ensemble.size(K):
        key = "n_rounds" if is_booster else "n_trees"
        raise InputError(f"{key} is {ensemble.n_trees}, but the file has {len(members)} trees")
    if ensemble.by_class and schema.classes and len(schema.classes) != K:
        raise InputError(f"the file has {len(schema.classes)} classes, but trees for {K}")

    of_file, of_member = _keys(options)
    strays = document.keys() - of_file - of_member
    if ensemble != ONE_TREE:
        strays = (document.keys() - of_file) | (set().union(*members) - of_member)
    known = _only(of_file, document)
    members = [_only(of_member, member) for member in members]
    all_nodes = list(_all_nodes(members))
    schema = replace(schema, categories=_categories(all_nodes, options.nominal))
    trees = []
    for t, member in enumerate(members):
        with nullcontext() if ensemble == ONE_TREE else located(f"tree {t}"):
            trees.append(_tree(member, options, schema))
    grown = [tree.grown for tree in trees]
    if any(grown) and not all(grown):
        raise InputError(f"tree {grown.index(None)} lacks `grown`, which all trees state or none")

    accuracy = known.get("out_of_bag_accuracy")
    shares = known.get("importances")
    node_strays = set[str]().union(*all_nodes) - NODE_KEYS - MORE_NODE_KEYS[options.criterion.kind]
    model = Model(
        options,
        tuple(trees),
        schema,
        class_counts=_class_counts(known.get("class_counts"), K),
        out_of_bag_accuracy=None if accuracy is None else amount("out_of_bag_accuracy", accuracy),
        initial_scores=_initial_scores(known.get("initial_scores"), K) if is_booster else None,
        conventions=read_conventions(known.get("conventions")),
        unchecked=(
            *sorted(f"the key {brief(key)}, which has no meaning here" for key in strays),
            *sorted(f"the unknown node key {brief(key)}" for key in node_strays),
        ),
        answers=None if shares is None else Answers(np.zeros(0), importances=as_floats(shares)),
    )
    if schema.n_features and model.features_used > schema.n_features:
        raise InputError(f"feature {model.features_used - 1} is used, of {schema.n_features}")
    return model


def _keys(options: Options) -> tuple[set[str], set[str]]:
    """The keys of the file, and of each member, that have a meaning under these options.

    No other is read, and so any other is listed as not checked.
    """
    ensemble = options.ensemble
    criterion = options.criterion
    of_file = {
        "trees": ensemble != ONE_TREE,
        "importances": criterion.needs_labels,
        "out_of_bag_accuracy": criterion.has_classes and ensemble != ONE_TREE,
        "class_counts": ensemble.by_class,
        "initial_scores": isinstance(ensemble, Boosting),
    }
    of_member = {
        "nodes": True,
        "box": not criterion.needs_labels,
        "weights": ensemble.bootstrap and options.seed is None,
        "grown": options.ccp_alpha > 0,
    }
    return HEADER | {*filter(of_file.get, of_file)}, {*filter(of_member.get, of_member)}


def _tree(member: Json, options: Options, schema: Schema) -> Tree:
    """`member` has only keys that have a meaning."""
    box = read_box(member["box"]) if "box" in member else options.box
    sample = read_weights(member["weights"]) if "weights" in member else None
    n_classes = len(schema.classes) if schema.classes else None

    def tree_under(key: str) -> Tree:
        nodes = _objects(member, key)
        return read_nodes(nodes, options.criterion, schema.categories, box, n_classes, sample)

    tree = tree_under("nodes")
    if "grown" not in member:
        return tree
    with located("grown"):
        return replace(tree, grown=tree_under("grown"))


def _only(keys: set[str], stated: Json) -> Json:
    """What is stated under these keys. Null means the same as absent."""
    return {key: stated[key] for key in keys if stated.get(key) is not None}


def _check_nesting(document: Json) -> None:
    """A loaded file is copied and written again by recursion, unknown keys and all."""
    values = list(document.values())
    for _ in range(MAX_NESTING):
        # By identity, since a caller's dict may hold the same list many times, or itself.
        containers = {id(value): value for value in values if isinstance(value, (dict, list))}
        values = []
        for container in containers.values():
            values += container.values() if isinstance(container, dict) else container
    if values:
        raise InputError(
            f"nested more than {MAX_NESTING} deep; a tree file is a flat list of nodes"
        )


def _all_nodes(members: Sequence[Json]) -> Iterator[Json]:
    """Those of every tree, pruned or not. What is no node is passed over, and refused later."""
    for member in members:
        for nodes in member.get("nodes"), member.get("grown"):
            if isinstance(nodes, list):
                yield from (node for node in nodes if isinstance(node, dict))


def _categories(nodes: Sequence[Json], nominal: Sequence[int]) -> Categories:
    """The values that each nominal feature's splits mention, sorted, with a missing one last."""
    categories = {}
    for j in nominal:
        mentioned = []
        for node in nodes:
            if node.get("feature") == j and isinstance(values := node.get("values"), list):
                for entry in values:
                    mentioned += entry if isinstance(entry, list) else [entry]
        present = np.fromiter((value for value in mentioned if value is not None), object)
        with located(f"feature {j}"):
            names, _ = sorted_codes(present, lambda _: "values")
        categories[j] = names if len(present) == len(mentioned) else (*names, None)
    return categories


def _initial_scores(stated: object, K: int) -> tuple[float, ...]:
    """Every gradient depends on them, so a booster must state them."""
    if not isinstance(stated, list) or len(stated) != K:
        raise InputError(f"initial_scores must list {count_of(K, 'number')}, not {brief(stated)}")
    return tuple(read_numbers("initial_scores", stated).tolist())


def _class_counts(stated: object, K: int) -> tuple[Amount, ...] | None:
    """Each class's weight, from which a generative classifier has its priors."""
    if stated is None:
        return None
    if not isinstance(stated, list) or len(stated) != K:
        raise InputError(f"class_counts must list {K} counts, not {brief(stated)}")
    weights = read_node_weights(stated)
    if not all(weights):
        raise InputError(f"each of class_counts must be above 0, not {brief(stated)}")
    return tuple(weight if isinstance(weight, int) else Fraction(weight) for weight in weights)


def _objects(document: Json, key: str) -> list[Json]:
    """The list of JSON objects under this key, which may not be empty."""
    items = document.get(key)
    if not isinstance(items, list) or not items:
        raise InputError(f"{key} must be a list with at least one entry, not {brief(items)}")
    for i, item in enumerate(items):
        if not isinstance(item, dict):
            raise InputError(f"{key}[{i}] must be an object, not {brief(item)}")
    return items


def _schema(document: Json) -> Schema:
    """The names that the file gives, all of which it may leave out."""
    listed = _distinct(document, "feature_names", str)
    names = None if listed is None else tuple(map(str, listed))
    D = None if names is None else len(names)
    if document.get("n_features") is not None:
        D = whole("n_features", document["n_features"], 1)
    if names and len(names) != D:
        raise InputError(f"n_features is {D}, but there are {len(names)} feature_names")
    return Schema(
        classes=_distinct(document, "classes", object),
        n_features=D,
        feature_names=names,
        label_name=_text(document, "label_name"),
        weight_name=_text(document, "weight_name"),
    )


def _distinct(document: Json, key: str, kind: type) -> tuple[Label, ...] | None:
    """A list of names of this kind, none of which comes twice."""
    items = document.get(key)
    if items is None:
        return None
    if not isinstance(items, list) or not items or not all(isinstance(i, kind) for i in items):
        raise InputError(f"{key} must be a list of names, not {brief(items)}")
    cells = read_vector(items, key)
    distinct, _ = sorted_codes(cells, lambda i: f"{key}[{i}]")
    if len(distinct) < len(items):
        raise InputError(f"{key} names something twice: {brief(items)}")
    return tuple(cells)


def _text(document: Json, key: str) -> str | None:
    """The name of one column."""
    value = document.get(key)
    if value is not None and not isinstance(value, str):
        raise InputError(f"{key} must be text, not {brief(value)}")
    return value
