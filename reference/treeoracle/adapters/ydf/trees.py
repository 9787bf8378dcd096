"""The trees of a YDF model, with all that their nodes state."""

from collections.abc import Mapping, Sequence

import numpy as np

from ...model.claims import Claims, Restated, Stated
from ...model.dataset import Label, Schema, translate
from ...model.errors import InputError
from ...model.tree import Tree
from ...spec.splits import AtMost, OneOf
from ..export import Foreign, Unsupported, depth_first, stated_tree
from .columns import Columns

OTHER_CONDITIONS = {
    "na_condition": "splits on whether a value is missing (allow_na_conditions)",
    "oblique_condition": "oblique splits (split_axis)",
}


def read_tree(columns: Columns, t: int, schema: Schema) -> tuple[Tree, list[Restated]]:
    """Also the splits that send a missing value elsewhere than the value that stood in for it.

    The nodes keep YDF's order: depth first, with the child that fails the condition on the left.
    """
    nodes = columns.model._model.GetTree(t)
    ranks = {j: translate(own, schema.categories[j]).tolist() for j, own in columns.words.items()}
    tests = [_test(columns, n.condition, ranks) if n.HasField("condition") else None for n in nodes]
    strays = []
    for i, test in enumerate(tests):
        if test is not None:
            fill = columns.fills[test.feature]
            if isinstance(test, OneOf):
                due = ranks[test.feature][int(fill)] in test.right
            else:
                due = fill >= test.threshold
            if (side := nodes[i].condition.na_value) != due:
                other = "the condition at the value that stood in for a missing one"
                strays.append(Restated("missing.side", "na_value", side, other, due, t, i))
    return stated_tree(depth_first(tests), _claims(nodes, schema.classes)), strays


def _test(columns: Columns, stated: Foreign, ranks: Mapping[int, list[int]]) -> AtMost | OneOf:
    kind = stated.condition.WhichOneof("type")
    j = columns.place.get(stated.attribute)
    if kind in OTHER_CONDITIONS:
        raise Unsupported(f"cannot judge {OTHER_CONDITIONS[kind]}")
    if j is None:
        raise InputError(f"a split is on column {stated.attribute}, which is no input feature")
    if kind == "higher_condition":
        return AtMost(j, stated.condition.higher_condition.threshold)
    if kind == "true_value_condition":
        return AtMost(j, 0.5)
    values = range(len(columns.words[j]))
    if kind == "contains_condition":
        right = set(stated.condition.contains_condition.elements)
    else:
        bits = int.from_bytes(stated.condition.contains_bitmap_condition.elements_bitmap, "little")
        right = {value for value in values if bits >> value & 1}
    sides = ([ranks[j][v] for v in values if (v in right) == side] for side in (False, True))
    return OneOf(j, *(tuple(sorted(side)) for side in sides))


def _claims(nodes: Sequence[Foreign], classes: Sequence[Label] | None) -> Claims:
    """Inner nodes may state no output, and best-first growth leaves out the numbers of rows."""
    rows = np.array([node.num_pos_training_examples_without_weight for node in nodes], np.float64)
    n_rows = Stated(rows.nonzero()[0], rows[rows != 0])
    field = "regressor" if classes is None else "classifier"
    places = np.flatnonzero([node.HasField(field) for node in nodes])
    outputs = [getattr(nodes[i], field) for i in places.tolist()]
    tops = np.array([output.top_value for output in outputs])
    stating = [i for i, output in enumerate(outputs) if output.HasField("distribution")]
    sums = [outputs[i].distribution for i in stating]
    totals = np.array([own.count if classes is None else own.sum for own in sums])
    count = Stated(places[stating], totals)
    if classes is None:
        return Claims(count=count, n_rows=n_rows, value=Stated(places, tops))
    # Class 0 stands for labels that the model does not know, and has no rows.
    votes = Stated(places, np.fromiter([None, *classes], object)[tops])
    counts = np.array([own.counts[1:] for own in sums]).reshape(len(sums), len(classes))
    with np.errstate(invalid="ignore"):
        shares = Stated(count.nodes, counts / totals[:, None])
    return Claims(count=count, n_rows=n_rows, prediction=votes, probabilities=[shares])
