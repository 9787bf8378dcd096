"""From the dict of a file, whoever wrote it, to a Record [file.tree]."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from ..errors import InputError, brief
from ..flat import FlatTree
from ..inputs.conventions import read_conventions
from ..inputs.features import Categories, read_vector, sorted_codes
from ..inputs.recipe import Recipe, amount, read_box, read_recipe, whole
from ..record import Record
from .files import FilePath, located, read_json
from .node_reader import read_counts, read_drawn, read_shape
from .tree_writer import FOREST_FORMAT, TREE_FORMAT

MAX_NESTING = 16  # a forest file needs 7


def load_record(path: FilePath) -> Record:
    document = read_json(path)
    with located(path):
        return read_record(document)


def read_record(document: Any) -> Record:
    if not isinstance(document, Mapping):
        raise InputError(f"a tree file is a JSON object, not {brief(document)}")
    name = document.get("format")
    if name not in (TREE_FORMAT, FOREST_FORMAT):
        found = "no format is stated" if name is None else f"unknown format {brief(name)}"
        raise InputError(f"{found}; this version reads {TREE_FORMAT} and {FOREST_FORMAT}")
    _check_nesting(document)
    names = _distinct(document, "feature_names", str)
    classes = _distinct(document, "classes", object)
    members = [document] if name == TREE_FORMAT else _objects(document, "trees")
    recipe = _recipe(document, len(members), names)
    record = Record(
        recipe=recipe,
        trees=(),
        classes=classes,
        n_features=_n_features(document, names),
        feature_names=names,
        label_name=_text(document, "label_name"),
        weight_name=_text(document, "weight_name"),
        conventions=read_conventions(document.get("conventions")),
        stated=document,
    )
    categories = _categories(members, recipe.options.nominal)
    trees = []
    for t, member in enumerate(members):
        try:
            trees.append(_tree(member, record, categories))
        except InputError as error:
            raise error if name == TREE_FORMAT else InputError(f"tree {t}: {error}") from None
    record = replace(record, trees=tuple(trees), categories=categories)
    if record.n_features is not None and record.features_used > record.n_features:
        raise InputError(f"feature {record.features_used - 1} is used, of {record.n_features}")
    if document.get("out_of_bag_accuracy") is not None:
        accuracy = amount("out_of_bag_accuracy", document["out_of_bag_accuracy"])
        record = replace(record, out_of_bag_accuracy=accuracy)
    return replace(record, class_counts=_class_counts(document, record))


def _check_nesting(document: Mapping[str, Any]) -> None:
    values = list(document.values())
    for _ in range(MAX_NESTING):
        inner: list[Any] = []
        # By identity, since a caller's dict may hold the same list many times, or itself.
        for value in {id(v): v for v in values if type(v) in (dict, list)}.values():
            inner += value.values() if type(value) is dict else value
        if not (values := inner):
            return
    raise InputError(f"nested more than {MAX_NESTING} deep; a tree file is a flat list of nodes")


def _recipe(document: Mapping[str, Any], n_members: int, names: Sequence[str] | None) -> Recipe:
    stated = {} if document.get("options") is None else document["options"]
    if not isinstance(stated, Mapping):
        raise InputError(f"options must be an object, not {brief(stated)}")
    forest = document["format"] == FOREST_FORMAT
    if forest and stated.get("n_trees") is None and not stated.get("generative"):
        stated = {**stated, "n_trees": n_members}
    recipe = read_recipe(stated, forest=forest)
    if recipe.kind != "tree" and not forest:
        raise InputError(f"a file with n_trees or generative has the format {FOREST_FORMAT}")
    T = recipe.plan.n_trees
    if n_members % T or (recipe.kind == "forest" and n_members != T):
        raise InputError(f"n_trees is {T}, but the file has {n_members} trees")
    for j in recipe.nominal:
        if isinstance(j, str) and j not in (names or ()):
            raise InputError(f"nominal feature {brief(j)} is not among the feature_names")
    nominal = {(names or ()).index(j) if isinstance(j, str) else j for j in recipe.nominal}
    return replace(recipe, options=replace(recipe.options, nominal=tuple(sorted(nominal))))


def _tree(member: Mapping[str, Any], record: Record, categories: Categories) -> FlatTree:
    nodes = _objects(member, "nodes")
    density = record.recipe.options.is_density
    box = record.recipe.box if member.get("box") is None else read_box(member["box"])
    shape = read_shape(nodes, categories)
    if density and box is not None and len(box[0]) <= shape.feature.max():
        raise InputError(f"feature {shape.feature.max()} is used, but the box has {len(box[0])}")
    counts = read_counts(nodes, density, record.classes)
    return FlatTree(shape, counts, box if density else None, read_drawn(nodes), member)


def _categories(members: Sequence[Mapping[str, Any]], nominal: Sequence[int]) -> Categories:
    """The values that each nominal feature's splits mention."""
    mentioned: dict[int, list[Any]] = {j: [] for j in nominal}
    for member in members if nominal else ():
        for node in _objects(member, "nodes"):
            if node.get("feature") in nominal and isinstance(node.get("values"), list):
                mentioned[node["feature"]] += node["values"]
    categories = {}
    for j, values in mentioned.items():
        with located(f"feature {j}"):
            categories[j], _ = sorted_codes(read_vector(values, "values"), lambda _: "values")
    return categories


def _class_counts(document: Mapping[str, Any], record: Record) -> tuple[int, ...] | None:
    stated, K = document.get("class_counts"), len(record.trees) // record.recipe.plan.n_trees
    if record.recipe.kind != "generative":
        return None
    if record.classes is not None and len(record.classes) != K:
        raise InputError(f"the file has {len(record.classes)} classes, but trees for {K}")
    if stated is None:
        return None
    if not isinstance(stated, list) or len(stated) != K:
        raise InputError(f"class_counts must list {K} counts, not {brief(stated)}")
    return tuple(whole("each of class_counts", count, 1) for count in stated)


def _objects(document: Mapping[str, Any], key: str) -> list[dict[str, Any]]:
    items = document.get(key)
    if not isinstance(items, list) or not items:
        raise InputError(f"{key} must be a list with at least one entry, not {brief(items)}")
    for i, item in enumerate(items):
        if not isinstance(item, dict):
            raise InputError(f"{key}[{i}] must be an object, not {brief(item)}")
    return items


def _distinct(document: Mapping[str, Any], key: str, kind: type) -> tuple[Any, ...] | None:
    items = document.get(key)
    if items is None:
        return None
    if not isinstance(items, list) or not items or not all(isinstance(i, kind) for i in items):
        raise InputError(f"{key} must be a list of names, not {brief(items)}")
    cells = read_vector(items, key)
    if len(sorted_codes(cells, lambda i: f"{key}[{i}]")[0]) < len(items):
        raise InputError(f"{key} names something twice: {brief(items)}")
    return tuple(cells)


def _n_features(document: Mapping[str, Any], names: Sequence[str] | None) -> int | None:
    if document.get("n_features") is None:
        return None if names is None else len(names)
    count = whole("n_features", document["n_features"], 1)
    if names is not None and len(names) != count:
        raise InputError(f"n_features is {count}, but there are {len(names)} feature_names")
    return count


def _text(document: Mapping[str, Any], key: str) -> str | None:
    value = document.get(key)
    if value is not None and not isinstance(value, str):
        raise InputError(f"{key} must be text, not {brief(value)}")
    return value
