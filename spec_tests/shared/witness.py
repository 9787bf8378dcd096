"""Brute force that shares no code with the product, and uses other forms of the formulas."""

import math
from collections import Counter
from decimal import Decimal, localcontext
from fractions import Fraction
from itertools import pairwise

import numpy as np


def midpoint(a, b):
    t = float((Fraction(a) + Fraction(b)) / 2)  # Python rounds this quotient correctly
    return a if t == b else t


def gini_cost(groups):
    """Pairs of rows in a child that disagree, over the child's size."""
    return sum(Fraction(sum(a != b for a in group for b in group), len(group)) for group in groups)


def entropy_cost(groups):
    """2 to the power of n times the score: a fraction of big integers."""
    sizes = math.prod(len(group) ** len(group) for group in groups)
    return Fraction(sizes, math.prod(c**c for group in groups for c in Counter(group).values()))


def loo_cost(inside, sides, others):
    """The integral of the squared estimate, less twice its mean at each point left out.

    `inside` has the points of each interval of `sides`; `others` more lie elsewhere.
    """
    points = [(i, x) for i, xs in enumerate(inside) for x in xs]
    N = len(points) + others
    widths = [Fraction(high) - Fraction(low) for low, high in sides]
    integral = sum((len(xs) / (N * w)) ** 2 * w for xs, w in zip(inside, widths, strict=True))
    at_left_out = 0
    for out, (i, _) in enumerate(points):
        rest = points[:out] + points[out + 1 :]
        at_left_out += sum(cell == i for cell, _ in rest) / ((N - 1) * widths[i])
    return (integral - 2 * at_left_out / N) * sum(widths)


def costs(rows, labels, criterion, least=1, nominal=(), box=None, N=None):
    """The cost of every legal candidate, keyed by feature and threshold, in tie order."""
    found = {}
    for j in range(len(rows[0])):
        xs = [row[j] for row in rows]
        values = sorted(set(xs))
        for t in [None] if j in nominal else [midpoint(a, b) for a, b in pairwise(values)]:
            keys = xs if t is None else [x > t for x in xs]
            members = [[i for i, k in enumerate(keys) if k == key] for key in sorted(set(keys))]
            if len(members) < 2 or min(map(len, members)) < least:
                continue
            if criterion != "loo":
                cost = gini_cost if criterion == "gini" else entropy_cost
                found[j, t] = cost([[labels[i] for i in group] for group in members])
            elif t != box[0][j]:
                sides = [(box[0][j], t), (t, box[1][j])]
                found[j, t] = loo_cost(members, sides, N - len(rows))
    return found


# The functions below take weighted rows, and are quick enough for hundreds of thousands of them.


def exact_cost(children, criterion, sides=None, N=None):
    """From the class counts of each child. Entropy is right to 70 digits, and the others exact."""
    if criterion == "gini":
        return sum(Fraction(sum(c * (sum(k) - c) for c in k), sum(k)) for k in children)
    if criterion == "loo":
        widths = [Fraction(high) - Fraction(low) for low, high in pairwise(sides)]
        terms = [
            Fraction(k * k, N * N) - Fraction(2 * k * (k - 1), N * (N - 1)) for [k] in children
        ]
        return sum(term / width for term, width in zip(terms, widths, strict=True)) * sum(widths)
    with localcontext(prec=90):
        nats = sum(c * (Decimal(sum(k)) / c).ln() for k in children for c in k if c)
    with localcontext(prec=70):
        return +nats


def rough_costs(counts, criterion, volumes, N):
    """What each row of counts adds to a cost, and a size beside which its error is negligible."""
    n = counts.sum(axis=1, keepdims=True)
    if criterion == "loo":
        k = n[:, 0] / N
        return (k * k - 2 * k * (n[:, 0] - 1) / (N - 1)) / volumes, 3 * k * k / volumes
    others = n - counts  # whole numbers within 2^53, so nothing cancels inexactly
    terms = others / n if criterion == "gini" else np.log1p(others / np.maximum(counts, 1))
    return ((counts * terms).sum(axis=1),) * 2


def best_cut(x, labels, weights, criterion, side=None, N=None, below=None):
    """The cost of a feature's first best cut and the value below it, or None if it has no cut.

    Given `below`, that cut is the only one. `side` is the box's extent along the feature.
    """
    values, ranks = np.unique(x, return_inverse=True)
    if len(values) < 2:
        return None
    K = labels.max() + 1
    left = np.bincount(ranks * K + labels, weights, len(values) * K).reshape(-1, K).cumsum(axis=0)
    left, right = left[:-1], left[-1] - left[:-1]
    m, M = side or (values[0], values[-1])
    t = (values[:-1] + values[1:]) / 2
    rough, size = np.add(
        rough_costs(left, criterion, (t - m) / (M - m), N),
        rough_costs(right, criterion, (M - t) / (M - m), N),
    )
    close = rough - 1e-12 * size <= min(rough + 1e-12 * size)
    found = []
    for i in np.flatnonzero(close if below is None else values[:-1] == below):
        children = [[int(count) for count in child[i]] for child in (left, right)]
        sides = m, midpoint(values[i], values[i + 1]), M
        found.append((exact_cost(children, criterion, sides, N), values[i]))
    return min(found)


def nominal_cost(x, labels, weights, criterion):
    """As `best_cut`, for a child per value."""
    children = [np.bincount(labels[x == value], weights[x == value]) for value in np.unique(x)]
    counts = [[int(count) for count in child] for child in children]
    return (exact_cost(counts, criterion), None) if len(counts) > 1 else None
