"""Judging a build that is supposed never to try the first or the last cut of a feature."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..model.levels import Level
from ..model.proposals import Ranking
from ..spec.arrays import Floats, Mask
from .candidates import NodeCandidates


@dataclass(frozen=True)
class Skipped:
    """A cut, in each node and feature, that a diagnosis supposes was never tried."""

    end: Literal["first", "last"]
    by_row: bool = False  # it leaves exactly `min_samples_leaf` rows; else it is the outermost
    unless_alone: bool = False


def may_be_skipped(skipped: Skipped, level: Level, x: Floats, below: Floats, above: Floats) -> Mask:
    """Per node: is its own cut, between `below` and `above` of the values x, the outermost?"""
    first = skipped.end == "first"
    beyond = x < below.take(level.node) if first else x > above.take(level.node)
    return np.bincount(level.node[beyond], minlength=len(level)) < level.options.min_samples_leaf


def without_skipped(skipped: Skipped, candidates: NodeCandidates) -> NodeCandidates:
    node, options, ranking = candidates.node, candidates.options, candidates.ranking
    tried = np.ones(len(candidates), bool)
    for j in np.unique(ranking.feature[candidates.is_numeric]):
        cuts = np.flatnonzero(ranking.feature == j)
        c = cuts[0 if skipped.end == "first" else -1]
        n_rows = ((node.data[:, j] <= ranking.below[c]) == (skipped.end == "first")).sum()
        spared = skipped.unless_alone and len(cuts) == 1
        tried[c] = n_rows != options.min_samples_leaf if skipped.by_row else spared
    columns = ranking.feature[tried], ranking.below[tried], ranking.above[tried]
    rest = Ranking(*columns, ranking.merit[tried], ranking.slack)
    return NodeCandidates(node, candidates.N, options, rest)
