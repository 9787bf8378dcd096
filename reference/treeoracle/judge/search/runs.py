"""The sums of the rows that share a node, a column's value and a label.

A node's rows are those of its children. So its runs are its children's runs, merged, and the work
goes from the deepest nodes up. Each row is handled once, and a value that repeats costs little.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...exact.arrays import Ints
from ...model.errors import InputError
from ..walk import Walk

CHUNK = 1 << 15  # about so many runs are handed on together


class Runs(NamedTuple):
    """Those of one node lie together, in the order of `number` and then of `label`."""

    node: Ints
    number: Ints  # of the value
    label: Ints  # a class, or whatever else the formula wants kept apart; or 0
    sums: Ints  # (places, runs), of digits

    def take(self, chosen: Ints) -> "Runs":
        return Runs(*(field.take(chosen, axis=-1) for field in self))

    @staticmethod
    def join(parts: "list[Runs]") -> "Runs":
        if len(parts) == 1:
            return parts[0]
        return Runs(*(np.concatenate(own, axis=-1) for own in zip(*parts, strict=True)))


class Layer(NamedTuple):
    """Some nodes whose runs are made together. A *slot* is a place in `nodes`."""

    nodes: Ints
    entries: Ints  # those that come in here, and not through the layer before
    slot: Ints  # of each of those
    slot_of_parent: Ints  # of each node of the layer before; empty if its runs are not wanted here


def nested_layers(walk: Walk, wanted: Ints) -> list[Layer]:
    """For nodes whose parents are all wanted too. An entry comes in at the deepest that has it.

    There is a layer for each depth, from the deepest up. Say that the root has a leaf and a split,
    and both splits are wanted. The first layer has the lower split, with all its entries. The
    second has the root, with the leaf's entries, and the lower split's runs handed up to it.
    """
    is_wanted = np.zeros(len(walk.shape), bool)
    is_wanted[wanted] = True
    slot = np.zeros(len(walk.shape), np.int64)
    home = np.arange(len(walk.shape))  # the deepest wanted node on the way to each
    level = np.zeros(len(walk.shape), np.int64)  # of a wanted node: 1 for a root, and so on
    by_depth = []
    for nodes in walk.generations:
        home[nodes] = np.where(is_wanted[nodes], nodes, home[walk.parent[nodes]])
        nodes = nodes[is_wanted[nodes]]
        by_depth.append(nodes)
        slot[nodes] = np.arange(len(nodes))
        level[nodes] = len(by_depth)

    home = home[walk.ends]  # now of each entry
    order = stable_order(level[home], len(by_depth) + 1)
    by_level = np.split(order, np.bincount(level[home], minlength=len(by_depth) + 1).cumsum())
    layers = []
    below = wanted[:0]
    for nodes, incoming in zip(by_depth[::-1], by_level[-2::-1], strict=False):
        if len(nodes):
            entries = walk.roots.entries[incoming]
            layers.append(Layer(nodes, entries, slot[home[incoming]], slot[walk.parent[below]]))
        below = nodes
    return layers


def runs_of(
    layers: list[Layer], blocks: list[Ints], row: Ints, label: Ints, digits: Ints
) -> Iterator[Runs]:
    """A block is some neighbouring rows of `Columns.number`. The last three are by entry.

    A run's key is one integer: its slot, its value's number and its label, as digits of it.
    """
    n_labels = int(label.max()) + 1
    incoming = [
        [own.take(layer.entries, axis=-1) for own in (row, label, digits)] for layer in layers
    ]
    waiting: list[Runs] = []
    for numbers in blocks:
        least = int(numbers[0].min())
        span = (int(numbers[-1].max()) + 1 - least) * n_labels  # the keys of one slot
        slot = row[:0]  # of each run of the layer before
        rest = row[:0]  # of its key
        sums = digits[:, :0]
        for layer, (rows, labels, terms) in zip(layers, incoming, strict=True):
            if len(layer.nodes) * span >= 2**63:
                raise InputError("the table has too many distinct values and targets to be judged")
            cells = numbers.take(rows, axis=1) * n_labels
            cells += layer.slot * span + labels - least * n_labels
            keys = cells.ravel()
            parts = [terms] * len(numbers)
            if len(layer.slot_of_parent):
                keys = np.append(keys, (layer.slot_of_parent * span).take(slot) + rest)
                parts.append(sums)
            keys, sums = added_up(keys, np.concatenate(parts, axis=1), len(layer.nodes) * span)
            slot = keys // span
            rest = keys - slot * span
            # Pieces of whole nodes, small enough for the processor's cache.
            starts = slot.searchsorted(slot[CHUNK::CHUNK]).tolist()
            for start, stop in pairwise(sorted({0, *starts, len(slot)})):
                number = rest[start:stop] // n_labels
                own_label = rest[start:stop] - number * n_labels
                node = layer.nodes.take(slot[start:stop])
                waiting.append(Runs(node, number + least, own_label, sums[:, start:stop]))
                if sum(len(runs.node) for runs in waiting) >= CHUNK // 2:
                    yield Runs.join(waiting)
                    waiting = []
    if waiting:
        yield Runs.join(waiting)


def added_up(keys: Ints, terms: Ints, n_keys: int) -> tuple[Ints, Ints]:
    """The distinct keys in ascending order, and the sums of each one's terms.

    Where there are few possible keys each gets a place in a table. Otherwise they are sorted.
    """
    if n_keys <= 4 * len(keys):
        table = np.zeros((len(terms), n_keys), np.int64)
        for sums, own in zip(table, terms, strict=True):
            np.add.at(sums, keys, own)
        present = np.flatnonzero(table[0] > 0)  # place 0 counts rows
        return present, table.take(present, axis=1)
    order = stable_order(keys, n_keys)
    keys = keys.take(order)
    bounds = bounds_of(keys)
    terms = terms.take(order, axis=1)
    if len(bounds) > len(keys):  # no two are equal
        return keys, terms
    at_bounds = running_sums(terms).take(bounds, axis=1)
    return keys.take(bounds[:-1]), at_bounds[:, 1:] - at_bounds[:, :-1]


def stable_order(keys: Ints, n_keys: int) -> Ints:
    """A stable argsort. Where a key has room for its own place, a plain sort is much quicker."""
    bits = len(keys).bit_length()
    if n_keys << bits >= 2**63:
        return keys.argsort(kind="stable")
    packed = keys << bits
    packed |= np.arange(len(keys))
    packed.sort()
    packed &= (1 << bits) - 1
    return packed


def bounds_of(keys: Ints) -> Ints:
    """Where each stretch of equal keys starts, and last where they end."""
    is_bound = np.ones(len(keys) + 1, bool)
    np.not_equal(keys[1:], keys[:-1], out=is_bound[1:-1])
    return np.flatnonzero(is_bound)


def cuts_in(number: Ints, bounds: Ints) -> tuple[Ints, Ints]:
    """The runs that start a new value inside a segment, and the segment of each.

    Segment s is the runs from `bounds[s]` up to `bounds[s + 1]`.
    """
    is_cut = np.ones(len(number), bool)
    np.not_equal(number[1:], number[:-1], out=is_cut[1:])
    is_cut[bounds[:-1]] = False
    cut = np.flatnonzero(is_cut)
    return cut, np.arange(len(bounds) - 1).repeat(bounds[1:] - bounds[:-1]).take(cut)


def running_sums(terms: Ints) -> Ints:
    """Item i of each row is the sum of its first i terms. It may wrap round; no difference does."""
    sums = np.zeros((len(terms), terms.shape[1] + 1), np.int64)
    terms.cumsum(axis=1, out=sums[:, 1:])
    return sums
