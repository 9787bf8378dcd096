"""What the failed cases have in common and the passed ones lack.

No mistake is known here. Each case is measured, and the measures of the failed cases are set
against those of the passed ones. Every sentence is a count, so it is true whatever the bug is.
"""

import json
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import reduce
from operator import and_

import numpy as np

from ..exact.arrays import Floats
from ..fast.grow import grow_model
from ..model.traversal import depth_of
from .protocol import read_request
from .replies import Outcome

# How much a case has of each thing. The words for a size have {} in place of a number.
Traits = Counter[str]

LUCK = 0.01  # a trait is named only if cases picked at random would share it more rarely
MOST_NAMED = 3  # of sizes that set the failures apart equally well
LARGEST = 2.0**64  # of the sizes that are told apart


def in_common(failed: Sequence[Outcome], outcomes: Sequence[Outcome]) -> Iterator[str]:
    """A sentence on what sets the failed cases apart from those of the outcomes that passed.

    The failures of two bugs may share nothing. Then each rule that many of them break is tried.
    """
    by_rule: dict[str, list[Traits]] = {}
    for outcome in failed:
        if not outcome.case.is_invalid:
            by_rule.setdefault(outcome.rule, []).append(_traits(outcome))
    if not by_rule:
        return
    passed = [_traits(o) for o in outcomes if o.status == "passed" and not o.case.is_invalid]
    every = [traits for group in by_rule.values() for traits in group]
    if sentence := _sentence(every, "that failed", passed):
        yield sentence
        return
    for rule, group in by_rule.items():
        is_many = len(group) > 1 + len(every) / 10
        if is_many and (sentence := _sentence(group, f"that broke [{rule}]", passed)):
            yield sentence


def _sentence(failed: list[Traits], which: str, passed: list[Traits]) -> str | None:
    """Names, of the traits that all the failed cases have, the one that the fewest others have.

    A further one is added if it rules out most of those others, which takes stronger evidence.
    """
    n = len(failed)
    shared = reduce(and_, failed)  # the least of each trait
    words: list[str] = []
    alike = passed
    while shared:
        having = {name: [own for own in alike if own[name] >= shared[name]] for name in shared}
        # A size's bound is fitted to the failures, so it has to do twice as well as a plain fact.
        fewest = having[min(shared, key=lambda name: len(having[name]) * (1 + ("{}" in name)))]
        # The chance that n cases, picked from the failed and the alike, would all have it.
        luck = math.comb(n + len(fewest), n) / math.comb(n + len(alike), n)
        if luck > (LUCK**2 if words else LUCK) or len(fewest) > len(alike) / 2:
            break
        # Facts that do equally well mostly say one thing. Of sizes, any may be the limit.
        first, *rivals = (name for name in shared if having[name] == fewest)
        named = [first, *(name for name in rivals if "{}" in name)][:MOST_NAMED]
        words += [_worded(name, shared[name], passed) for name in named]
        alike = fewest
    if not words:
        return None
    subject = f"all {n:,} valid cases {which} have" if n > 1 else f"the valid case {which} has"
    others = f"only {len(alike):,}" if alike else "none"
    verb = "do" if len(alike) > 1 else "does"
    return f"{subject} {' and '.join(words)}; {others} of the {len(passed):,} that passed {verb}"


def _worded(name: str, least: int, passed: list[Traits]) -> str:
    """A size's bound may lie anywhere in a gap between the cases. Most limits are powers of 2.

    >>> _worded("{} leaves", 300, [Counter({"{} leaves": 40})])
    'more than 256 leaves (a limit may lie from 40 to 299)'
    """
    below = max(1, *(own[name] for own in passed if own[name] < least))
    if below >= least - 1:
        return name.replace("{}", f"at least {least:,}")
    bound = max(below, 2 ** ((least - 1).bit_length() - 1))
    gap = f"a limit may lie from {below:,} to {least - 1:,}"
    return f"{name.format(f'more than {bound:,}')} ({gap})"


def _traits(outcome: Outcome) -> Traits:
    """The options, kinds of data and sizes of a valid case. Those of a tree are a right tree's."""
    table = outcome.case.shared_request
    if outcome.status == "passed" and outcome.report is not None:
        model = outcome.report.subject
    else:
        request = read_request(table)
        model = grow_model(request.dataset, request.options)
    shapes = [tree.shape for tree in model.trees]
    options = table.get("options") or {}
    # A wrong default shows where an option is left out.
    defaulted = ["l2", "learning_rate", "max_depth"] if model.is_booster else ["min_samples_split"]
    data = np.array(table["data"], float)
    is_missing = np.isnan(data)
    weights = np.array(table.get("weights") or [1] * len(data), float)
    has_whole_weights = "weights" in table and (weights % 1 == 0).all()
    distinct = [len(np.unique(column[~np.isnan(column)])) for column in data.T]
    nominal = [distinct[j] for j in table.get("nominal") or ()]
    codes = np.nan_to_num(data[:, table.get("nominal") or []])
    base_scores = options.get("base_scores") or ()
    kinds = {
        "nominal features": bool(nominal),
        "a feature with one value": 1 in distinct,
        "missing values": is_missing.any(),
        "missing values in the queries": any(None in row for row in table.get("queries") or ()),
        "weights other than 1": (weights != 1).any(),
        "weights of 0": (weights == 0).any(),
        **_kinds_of_number("values", data[~is_missing]),
        **_kinds_of_number("targets", np.array(table.get("targets") or (), float)),
        **_kinds_of_number("weights", weights),
        **{
            f"{k} = {json.dumps(v)}".removesuffix(".0"): not isinstance(v, list)
            for k, v in options.items()
        },
        "an l2 above 0": model.is_booster and options.get("l2") != 0,
        **{f"the option {name}": True for name in options},
        **{f"{name} left to its default": name not in options for name in defaulted},
    }
    sizes = {
        "{} leaves": max(shape.is_leaf.sum() for shape in shapes),
        "a depth of {}": max(map(depth_of, shapes)),
        "{} trees": len(shapes),
        "{} rows": len(data),
        "{} features": len(distinct),
        "{} classes": len(set(table.get("labels") or ())),
        "{} values in a nominal feature": max(nominal, default=0),
        "a nominal value of {}": codes.max(initial=0),
        "a base score whose size is {}": max(map(abs, base_scores), default=0),
        "{} distinct values in a feature": max(distinct),
        "{} missing values in a feature": is_missing.sum(axis=0).max(),
        "whole weights that add up to {}": weights.sum() if has_whole_weights else 0,
    }
    traits = Counter(name for name, holds in kinds.items() if holds)
    traits.update({name: int(min(size, LARGEST)) for name, size in sizes.items() if size > 1})
    return traits


def _kinds_of_number(noun: str, numbers: Floats) -> dict[str, np.bool_]:
    with np.errstate(over="ignore"):
        single = numbers.astype(np.float32)
    return {
        f"negative {noun}": (numbers < 0).any(),
        f"{noun} that are not whole": (numbers % 1 != 0).any(),
        f"{noun} that float32 would round": (single != numbers).any(),
        f"{noun} too large for float32": np.isinf(single).any(),
        f"{noun} too small for float32": ((single == 0) & (numbers != 0)).any(),
    }
