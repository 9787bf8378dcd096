"""The kind of a difference, and its tree and split. Nothing here can change a verdict."""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

import numpy as np

from ...exact.arrays import Floats, Ints, Mask
from ...formats.columns import Cells
from ...model.shape import Kind, Shape
from .axes import is_near
from .differences import Gaps
from .probing import Aim, Batch
from .sides import Side

Fault = Literal["trees", "value", "threshold", "category", "missing", "label"]


class Cause(NamedTuple):
    kind: Fault
    tree: int | None = None
    node: int = 0
    is_certain: bool = False  # or else the place only fits the differing rows best


def n_trees(side: Side) -> int:
    """Those with a split, since a converter may drop or add others."""
    return sum(len(member.shape) > 1 for member in side.members)


def simplest(rows: Cells, among: Mask) -> int:
    """The place of the first of those rows with the fewest values other than 0."""
    return int(np.where(among, (rows != 0).sum(axis=1), np.inf).argmin())


def causes(
    source: Side, export: Side, batch: Batch, found: Gaps
) -> Iterator[tuple[Cause, int, int]]:
    """Share the differing rows out: each cause, the place of its simplest row, and their number.

    One row of each aim is looked into, and stands for the others. Those of the leaves come first,
    since a wrong value also spoils every other probe that reaches it.
    """
    guide = source if source.members else export
    if found.in_label.any():
        yield Cause("label"), simplest(batch.rows, found.in_label), int(found.in_label.sum())
    differs = found.in_numbers
    unexplained = differs.copy()
    for aim in Aim:
        if not (own := unexplained & (batch.aims == aim)).any():
            continue
        row = batch.rows[place := simplest(batch.rows, own)]
        are_twins = len(source.members) == len(export.members)
        trees = _unlike(source, export, row) if are_twins else []
        fits = _suspects(guide, trees or range(len(guide.members)), batch, row, differs)
        cause, rows = max(fits, key=lambda fit: differs[fit[1]].sum() / (len(fit[1]) + 1))
        if are_twins:
            cause = _parting(source, export, row) or cause
        elif cause.kind == "value" and 0 < n_trees(source) != n_trees(export) > 0:
            cause = Cause("trees")
        own[rows] |= unexplained[rows]
        unexplained &= ~own
        yield cause, place, int(own.sum())


def _steps(shape: Shape, x: Floats) -> Iterator[tuple[int, int]]:
    """Each split that a row passes, and the edge that it takes; -1 if it ends there."""
    node = edge = 0
    while edge >= 0 and not shape.is_leaf[node]:
        edge = shape.follow(np.array([node]), x[shape.feature[[node]]]).item()
        yield node, edge
        node = shape.child.item(edge)


def _kind_at(shape: Shape, node: int, x: Floats) -> Fault:
    if shape.kind[node] != Kind.AT_MOST:
        return "category"
    return "missing" if np.isnan(x[shape.feature[node]]) else "threshold"


def _suspects(
    side: Side, trees: Iterable[int], batch: Batch, row: Cells, differs: Mask
) -> Iterator[tuple[Cause, Ints]]:
    """Each fault that could touch this row, with all the rows that it would touch.

    A wrong split touches those that reach it with the same value. A wrong value touches all that
    reach its node, so the probe of a leaf must be among those that differ.
    """
    yield Cause("value"), np.zeros(0, np.int64)
    data = side.seen_rows(batch.rows)
    [x] = side.seen_rows(row[None])
    spoils_leaf = differs & (batch.aims == Aim.LEAF)
    for t in trees:
        shape = side.routes[t]
        here = np.arange(len(data))
        for node, edge in _steps(shape, x):
            j = shape.feature[node]
            values = data[here, j]
            kind = _kind_at(shape, node, x)
            if kind != "threshold" or is_near(x[j], shape.threshold[node]):
                yield Cause(kind, t, node), here[np.isclose(values, x[j], 0, 0, equal_nan=True)]
            here = here[shape.follow(np.full(len(here), node), values) == edge]
            if spoils_leaf[here].any():
                yield Cause("value", t, shape.child.item(edge) if edge >= 0 else node), here


def _unlike(source: Side, export: Side, row: Cells) -> list[int]:
    """The trees that add another value for the row than their twins do."""
    added = [[own.sum() for own in side.terms(row[None])] for side in (source, export)]
    return np.flatnonzero(~np.isclose(added[0], added[1], atol=0)).tolist()


def _parting(source: Side, export: Side, row: Cells) -> Cause | None:
    """The first threshold at which two matching trees send the row different ways."""
    [x] = source.seen_rows(row[None])
    [y] = export.seen_rows(row[None])
    for t, (one, other) in enumerate(zip(source.routes, export.routes, strict=True)):
        for (node, edge), (twin, way) in zip(_steps(one, x), _steps(other, y), strict=False):
            if one.feature[node] != other.feature[twin]:
                break
            kind = _kind_at(one, node, x)
            if kind != "category" and one.branch[edge] != other.branch[way]:
                return Cause(kind, t, node, is_certain=True)
    return None
