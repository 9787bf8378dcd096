"""The exact ruling on one node that is not plainly right."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from ..inputs.conventions import Conventions
from ..spec.splits import gains_enough
from .contest import Contest, Lens, Place
from .findings import Ruling, decimal
from .rounding import BINARY32, BINARY64


def lenses(
    contest: Contest, conventions: Conventions, draws_unknown: bool, *, leaf: bool
) -> Iterator[tuple[str, Lens]]:
    """First plain binary64, then one more declared convention at a time, each with its name."""
    min_gain = contest.options.min_gain
    lens = Lens(least_gain=None if min_gain is None else Fraction(min_gain))
    if draws_unknown:
        lens = replace(lens, draws_unknown=True, draws_any_feature=conventions.features_unknown)
    yield "features_unknown" if draws_unknown else "", lens
    if leaf and conventions.zero_gain_optional:
        lens = replace(lens, least_gain=lens.least_gain or Fraction(0))
        yield "zero_gain_optional", lens
    if conventions.float32_inputs:
        lens = replace(lens, float32_inputs=True)
        yield "float32_inputs", lens
    if conventions.min_gap:
        lens = replace(lens, min_gap=conventions.min_gap)
        yield "min_gap", lens
    if leaf and conventions.least_gain:
        lens = replace(lens, least_gain=Fraction(max(min_gain or 0, conventions.least_gain)))
        yield "least_gain", lens
    if conventions.float32_scores:
        yield "float32_scores", replace(lens, u=BINARY32)


def by_convention(name: str, rule: str) -> Ruling:
    return Ruling("convention", rule, name, f"it passes only through the convention {name}")


def examine_choice(
    contest: Contest, chosen: Place, conventions: Conventions, draws_unknown: bool
) -> tuple[Ruling, Place | None]:
    """Rule on a legal split that is not an exact optimum.

    Where the build may not have seen the node's best split, a wrong one comes with a better one
    that it did see.
    """
    for name, lens in lenses(contest, conventions, draws_unknown, leaf=False):
        better = contest.against_split(chosen, lens)
        if better is None and name:
            return by_convention(name, "split.best"), None
        if better is None:
            detail = "a better split exists, by less than rounding can hide"
            return Ruling("rounding", "rounding.score", "score within rounding", detail), None
    ruling = Ruling("wrong", "split.best", "sub-optimal split", "another split scores lower")
    return ruling, better if lens.hides_cuts else None


def examine_gain(contest: Contest, chosen: Place, conventions: Conventions) -> Ruling | None:
    """Rule on a split that does not gain more than `min_gain`; None if it does."""
    split, min_gain = contest.split(chosen), contest.options.min_gain
    assert split is not None and min_gain is not None
    gain = contest.gain(split.score)
    if gains_enough(gain, contest.options):
        return None
    detail = f"its gain, {decimal(gain)}, is not above min_gain {min_gain}"
    if gain == Fraction(min_gain) and conventions.min_gain_inclusive:
        return by_convention("min_gain_inclusive", "stop.min_gain")
    for u in (BINARY64, BINARY32) if conventions.float32_scores else (BINARY64,):
        lowest = contest.score_range(chosen, u, for_gain=True)[0]
        if gains_enough(contest.gain(lowest), contest.options):
            if u == BINARY32:
                return by_convention("float32_scores", "stop.min_gain")
            return Ruling("rounding", "rounding.gain", "gain within rounding", detail)
    return Ruling("wrong", "stop.min_gain", "should have been a leaf", detail)


def examine_leaf(
    contest: Contest, conventions: Conventions, draws_unknown: bool
) -> tuple[Ruling, Place | None]:
    """Rule on a leaf that the rules would split."""
    rule = "growth.continue" if contest.options.min_gain is None else "stop.min_gain"
    if conventions.pruned:
        return by_convention("pruned", rule), None
    for name, lens in lenses(contest, conventions, draws_unknown, leaf=True):
        better = contest.against_leaf(lens)
        if better is None and name:
            return by_convention(name, rule), None
        if better is None:
            detail = "it has a split that rounding can hide"
            return Ruling("rounding", "rounding.gain", "leaf within rounding", detail), None
    ruling = Ruling("premature", rule, "premature leaf", "no rule stops growth here")
    return ruling, better if lens.hides_cuts else None
