"""From the JSON of a file, whoever wrote it, to a Model [file.tree]."""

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
from .node_reader import (
    read_claims,
    read_counts,
    read_drawn,
    read_node_weights,
    read_shape,
    stated_fits,
)
from .options import read_box, read_conventions, read_options
from .training import read_weights
from .tree_writer import FOREST_FORMAT, TREE_FORMAT
from .values import Json, amount, as_floats, json_object, whole

MAX_NESTING = 16  # a forest file needs 7
HEADER = {"format", "options", "conventions", "n_features", "feature_names", "classes"}
HEADER |= {"label_name", "weight_name", "$schema"}
NODE_KEYS = {"feature", "threshold", "missing", "values", "children", "features", "count", "n_rows"}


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
    if name == FOREST_FORMAT and stated.get("n_trees") is None and is_plain_forest:
        stated["n_trees"] = len(_objects(document, "trees"))

    def column(j: int | str) -> int:
        if isinstance(j, str) and j not in (schema.feature_names or ()):
            raise InputError(f"nominal feature {brief(j)} is not among the feature_names")
        return j if isinstance(j, int) else (schema.feature_names or ()).index(j)

    options = read_options(stated, column)
    if options.ensemble != ONE_TREE and name == TREE_FORMAT:
        raise InputError(f"a file with n_trees, generative or loss has the format {FOREST_FORMAT}")
    return read_trees(document, options, schema)


def read_trees(document: Json, options: Options, schema: Schema) -> Model:
    """The trees of a file or of a reply, and what it says of them."""
    ensemble, labelled = options.ensemble, options.criterion.needs_labels
    members = [document] if ensemble == ONE_TREE else _objects(document, "trees")
    K = len(members) // ensemble.n_trees
    if len(members) != ensemble.size(K):
        key = "n_rounds" if isinstance(ensemble, Boosting) else "n_trees"
        raise InputError(f"{key} is {ensemble.n_trees}, but the file has {len(members)} trees")
    if ensemble.by_class and schema.classes is not None and len(schema.classes) != K:
        raise InputError(f"the file has {len(schema.classes)} classes, but trees for {K}")
    schema, trees = replace(schema, categories=_categories(members, options)), []
    for t, member in enumerate(members):
        with nullcontext() if ensemble == ONE_TREE else located(f"tree {t}"):
            trees.append(_tree(member, options, schema))
    if len({tree.grown is None for tree in trees}) > 1:
        silent = [tree.grown for tree in trees].index(None)
        raise InputError(f"tree {silent} lacks `grown`, which all trees state or none")
    votes = options.criterion.has_classes and ensemble != ONE_TREE
    accuracy = document.get("out_of_bag_accuracy") if votes else None
    shares = document.get("importances") if labelled else None
    model = Model(
        options,
        tuple(trees),
        schema,
        class_counts=_class_counts(document.get("class_counts"), K) if ensemble.by_class else None,
        out_of_bag_accuracy=None if accuracy is None else amount("out_of_bag_accuracy", accuracy),
        initial_scores=_initial_scores(document, K) if isinstance(ensemble, Boosting) else None,
        conventions=read_conventions(document.get("conventions")),
        unchecked=tuple(_unknown_keys(document, members, options)),
        answers=None if shares is None else Answers(np.zeros(0), importances=as_floats(shares)),
    )
    if model.features_used > (schema.n_features or model.features_used):
        raise InputError(f"feature {model.features_used - 1} is used, of {schema.n_features}")
    return model


def _tree(member: Json, options: Options, schema: Schema) -> Tree:
    nodes, labelled = _objects(member, "nodes"), options.criterion.needs_labels
    shape = read_shape(nodes, schema.categories)
    box = options.box if member.get("box") is None or labelled else read_box(member["box"])
    if box is not None and len(box[0]) <= shape.feature.max():
        raise InputError(f"feature {shape.feature.max()} is used, but the box has {len(box[0])}")
    weights = member.get("weights") if _states_samples(options) else None
    claims = read_claims(
        nodes, options.criterion, None if weights is None else read_weights(weights)
    )
    has_classes = options.criterion.has_classes
    counts = read_counts(nodes, has_classes, schema.n_classes if schema.classes else None)
    fits = stated_fits(claims, counts) if options.criterion.kind == "regression" else None
    grown = None
    if options.ccp_alpha and member.get("grown") is not None:
        with located("grown"):
            grown = _tree(
                {**member, "nodes": _objects(member, "grown"), "grown": None}, options, schema
            )
    return Tree(shape, counts, box, read_drawn(nodes), claims, fits, grown)


def _all_nodes(members: Sequence[Json], options: Options) -> Iterator[Json]:
    for member in members:
        yield from _objects(member, "nodes")
        if options.ccp_alpha and member.get("grown") is not None:
            yield from _objects(member, "grown")


def _states_samples(options: Options) -> bool:
    return options.ensemble.bootstrap and options.seed is None


def _unknown_keys(document: Json, members: Sequence[Json], options: Options) -> Iterator[str]:
    of_tree = {"nodes", "weights"} if _states_samples(options) else {"nodes"}
    of_tree |= {"grown"} if options.ccp_alpha else set()
    if options.criterion.has_classes:
        of_node, of_all = {"counts", "prediction", "probabilities", "impurity"}, {"importances"}
        of_ensemble = {"trees", "out_of_bag_accuracy"}
    elif options.criterion.needs_labels:
        of_node, of_all, of_ensemble = {"prediction", "impurity"}, {"importances"}, {"trees"}
    else:
        of_node, of_tree, of_all = {"density"}, of_tree | {"box"}, set()
        of_ensemble = {"trees", "class_counts"} if options.needs_labels else {"trees"}
    if isinstance(options.ensemble, Boosting):
        of_ensemble.add("initial_scores")
    unknown = document.keys() - HEADER - of_all
    if options.ensemble == ONE_TREE:
        unknown -= of_tree
    else:
        unknown = (unknown - of_ensemble) | (set().union(*members) - of_tree)
    yield from (f"the key {brief(key)}, which has no meaning here" for key in unknown)
    keys = set[str]().union(*_all_nodes(members, options))
    yield from (f"the unknown node key {brief(key)}" for key in keys - NODE_KEYS - of_node)


def _check_nesting(document: Json) -> None:
    values = list(document.values())
    for _ in range(MAX_NESTING):
        inner: list[object] = []
        # By identity, since a caller's dict may hold the same list many times, or itself.
        for value in {id(v): v for v in values if isinstance(v, (dict, list))}.values():
            inner += value.values() if isinstance(value, dict) else value
        if not (values := inner):
            return
    raise InputError(f"nested more than {MAX_NESTING} deep; a tree file is a flat list of nodes")


def _categories(members: Sequence[Json], options: Options) -> Categories:
    """The values that each nominal feature's splits mention."""
    categories = {}
    nodes = list(_all_nodes(members, options)) if options.nominal else []
    for j in options.nominal:
        lists = [node.get("values") for node in nodes if node.get("feature") == j]
        values = [value for listed in lists if isinstance(listed, list) for value in listed]
        values = [v for own in values for v in (own if isinstance(own, list) else [own])]
        present = [value for value in values if value is not None]
        with located(f"feature {j}"):
            names, _ = sorted_codes(read_vector(tuple(present), "values"), lambda _: "values")
        categories[j] = names if len(present) == len(values) else (*names, None)
    return categories


def _initial_scores(document: Json, K: int) -> tuple[float, ...]:
    """Every gradient depends on them, so a booster must state them."""
    if not isinstance(stated := document.get("initial_scores"), list) or len(stated) != K:
        raise InputError(f"initial_scores must list {count_of(K, 'number')}, not {brief(stated)}")
    return tuple(read_numbers("initial_scores", stated).tolist())


def _class_counts(stated: object, K: int) -> tuple[Amount, ...] | None:
    if stated is None:
        return None
    if not isinstance(stated, list) or len(stated) != K:
        raise InputError(f"class_counts must list {K} counts, not {brief(stated)}")
    if not all(weights := read_node_weights(stated)):
        raise InputError(f"each of class_counts must be above 0, not {brief(stated)}")
    return tuple(w if isinstance(w, int) else Fraction(w) for w in weights)


def _objects(document: Json, key: str) -> list[Json]:
    items = document.get(key)
    if not isinstance(items, list) or not items:
        raise InputError(f"{key} must be a list with at least one entry, not {brief(items)}")
    for i, item in enumerate(items):
        if not isinstance(item, dict):
            raise InputError(f"{key}[{i}] must be an object, not {brief(item)}")
    return items


def _schema(document: Json) -> Schema:
    listed = _distinct(document, "feature_names", str)
    names, D = (tuple(map(str, listed)), len(listed)) if listed else (None, None)
    if document.get("n_features") is not None:
        D = whole("n_features", document["n_features"], 1)
        if names is not None and len(names) != D:
            raise InputError(f"n_features is {D}, but there are {len(names)} feature_names")
    texts = (_text(key, document.get(key)) for key in ("label_name", "weight_name"))
    return Schema(_distinct(document, "classes", object), {}, D, names, *texts)


def _distinct(document: Json, key: str, kind: type) -> tuple[Label, ...] | None:
    if (items := document.get(key)) is None:
        return None
    if not isinstance(items, list) or not items or not all(isinstance(i, kind) for i in items):
        raise InputError(f"{key} must be a list of names, not {brief(items)}")
    cells = read_vector(items, key)
    if len(sorted_codes(cells, lambda i: f"{key}[{i}]")[0]) < len(items):
        raise InputError(f"{key} names something twice: {brief(items)}")
    return tuple(cells)


def _text(key: str, value: object) -> str | None:
    if value is not None and not isinstance(value, str):
        raise InputError(f"{key} must be text, not {brief(value)}")
    return value
