"""What a loaded file must state, if it is to give answers, importances or a pruning path."""

import numpy as np

from ..exact.arrays import Floats, Ints, Mask
from ..fast.pruning.gains import Gains
from ..model.errors import InputError
from ..model.model import Model
from ..model.shape import Kind
from ..model.tree import Tree
from ..spec.criteria import Criterion


def need_counts(nodes: Mask | bool, totals: Ints, purpose: str) -> None:
    if (silent := nodes & (totals == 0)).any():
        raise InputError(f"node {silent.argmax()} states no counts, so there are no {purpose}")


def need_numbers(nodes: Mask | bool, numbers: Floats, key: str, purpose: str) -> None:
    if (silent := nodes & ~np.isfinite(numbers)).any():
        raise InputError(f"node {silent.argmax()} states no {key}, so there are no {purpose}")


def need_values(model: Model) -> None:
    for tree in model.trees:
        assert tree.fits is not None
        need_numbers(tree.shape.kind != Kind.AT_MOST, tree.fits.values, "prediction", "answers")


def need_summaries(tree: Tree, criterion: Criterion, purpose: str) -> None:
    """A file must state enough of every node to give its error."""
    need_counts(True, tree.counts.total, purpose)
    if tree.claims is None:
        return
    if (heavy := tree.counts.total > 2 * tree.counts.total[0]).any():
        raise InputError(f"node {heavy.argmax()} outweighs the root, so there are no {purpose}")
    if tree.fits is not None:
        need_numbers(True, tree.fits.values, "prediction", purpose)
        if criterion.name != "poisson":
            need_numbers(True, tree.fits.deviations, "impurity", purpose)
        elif (negative := tree.fits.values < 0).any():
            raise InputError(
                f"node {negative.argmax()} predicts below 0, so there are no {purpose}"
            )
    if not criterion.needs_labels and tree.box is None:
        raise InputError(f"the file states no box, so there are no {purpose}")


def is_rounded(tree: Tree) -> bool:
    """A file holds a regression's numbers, and real weights, only to the nearest binary64."""
    return tree.claims is not None and (tree.fits is not None or tree.counts.count.dtype == object)


def need_clear_gains(model: Model) -> None:
    """Gains are differences, which a file's rounding can swamp."""
    low = high = 0.0
    for tree in filter(is_rounded, model.trees):
        least, most = Gains(tree, model.options.criterion).bounds
        low = low + least[~tree.shape.is_leaf].sum()
        high = high + most[~tree.shape.is_leaf].sum()
    if not high <= low * (1 + 1e-6):
        raise InputError(
            "the file's numbers are rounded too much to give the importances; grow the model again"
        )
