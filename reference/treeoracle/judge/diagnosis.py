"""Looking for one cause behind all the findings, and confirming it by judging again."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, Literal, NamedTuple

import numpy as np

from ..model.errors import InputError
from ..model.samples import Sample
from ..spec.arrays import Ints
from ..spec.criteria import ENTROPY, GINI, LOO, LOO_UNCORRECTED, Criterion
from ..spec.options import Options
from .findings import Objection
from .half_mistakes import WrongCount, WrongVolume
from .judgement import Judgement
from .problem import Problem
from .skipped import Skipped
from .walk import Walk

OTHER_CRITERIA: dict[Criterion, dict[Criterion, str]] = {
    GINI: {ENTROPY: "the criterion being entropy, not gini"},
    ENTROPY: {GINI: "the criterion being gini, not entropy"},
    LOO: {
        WrongVolume(): "one mistake of loo-uncorrected: vl = t / (M - m), without the - m",
        WrongCount(): "one mistake of loo-uncorrected: the node's n - 1 in place of N - 1",
        LOO_UNCORRECTED: "both mistakes of loo-uncorrected: vl = t / (M - m), n - 1 for N - 1",
    },
    LOO_UNCORRECTED: {LOO: "the criterion being loo, not loo-uncorrected"},
}
CONVENTIONS = {
    "zero_gain_optional": "refusing splits that gain nothing",
    "min_gain_inclusive": "splitting when the gain equals min_gain",
    "any_tied_vote": "giving tied votes to another class than the first",
    "float32_inputs": "rounding the inputs to float32",
    "float32_thresholds": "float32 thresholds read as decimals",
    "float32_inputs float32_thresholds": "float32 inputs and thresholds",
    "float32_scores": "scores computed in float32",
    "float32_inputs float32_thresholds float32_scores": "float32 throughout",
    "less_than float32_inputs float32_thresholds": "x < t on float32 inputs and thresholds",
    "threshold_anywhere": "thresholds that cut the right gap, but not at its midpoint",
    "less_than threshold_anywhere": "x < t, with thresholds that are not midpoints",
}
ENDS: tuple[Literal["first", "last"], ...] = ("last", "first")


class Guess(NamedTuple):
    cause: str
    supposed: Problem
    parts: frozenset[str]  # what it supposes, so that one that merely adds to another is dropped


def diagnose(problem: Problem, objections: Sequence[Objection]) -> tuple[str, ...]:
    """The causes under which the subject has no fault at all, the likeliest first.

    Few rows often fit several.
    """
    faults = [objection for objection in objections if objection.ruling.fails(strict=False)]
    confirmed: list[Guess] = []
    for guess in _guesses(replace(problem, strict=False), faults) if faults else ():
        if not any(known.parts <= guess.parts for known in confirmed) and _holds(guess, faults[0]):
            confirmed.append(guess)
    return tuple(guess.cause for guess in confirmed)


def _holds(guess: Guess, fault: Objection) -> bool:
    # Most guesses fail at the first faulty node, which is cheap to judge alone.
    there = Walk(guess.supposed, range(t := fault.tree or 0, t + 1)).objections(only=fault.node)
    try:
        return not any(there) and not any(Judgement(guess.supposed).objections())
    except InputError:
        return False


def _guess(cause: str, supposed: Problem, *parts: str) -> Guess:
    return Guess(cause, supposed, frozenset(parts or [cause]))


def _guesses(problem: Problem, faults: Sequence[Objection]) -> Iterator[Guess]:
    options = problem.model.options
    yield from _other_weights(problem)
    yield from _other_conventions(problem)
    for criterion, cause in OTHER_CRITERIA.get(options.criterion, {}).items():
        yield _guess(cause, _with_options(problem, criterion=criterion))
    # A slip in a limit that was asked for is likelier than one in a default.
    limits = list(_other_limits(problem))
    usual = Options(min_samples_split=options.criterion.default_min_samples_split)
    is_usual = {name: getattr(options, name) == getattr(usual, name) for name, _ in limits}
    yield from (guess for name, guess in limits if not is_usual[name])
    yield from _skipped_cuts(problem)
    yield from (guess for name, guess in limits if is_usual[name])
    if options.max_features == "all" and len(faults) > 2 and problem.dataset.data.shape[1] > 3:
        subsets = _with_conventions(
            _with_options(problem, max_features="sqrt"), features_unknown=True
        )
        cause = "random feature subsets (state max_features, and declare features_unknown)"
        yield _guess(cause, subsets)


def _other_conventions(problem: Problem) -> Iterator[Guess]:
    conventions, density = problem.model.conventions, problem.samples[0].box is not None
    cause = "the other operator, x < t, or midpoints that round up to the larger value"
    if conventions.less_than:
        cause = "the other operator, x <= t, or midpoints that round down to the smaller value"
    yield _guess(
        cause, _with_conventions(problem, less_than=not conventions.less_than), "less_than"
    )
    for names, cause in CONVENTIONS.items():
        declared = dict.fromkeys(names.split(), True)
        impossible = density and "float32_inputs" in declared
        if not impossible and not declared.keys() <= conventions.declared().keys():
            supposed = _with_conventions(problem, **declared)
            yield _guess(f"{cause} (see {', '.join(declared)})", supposed, *declared)


def _skipped_cuts(problem: Problem) -> Iterator[Guess]:
    for end in ENDS:
        cause, gainless = f"never trying the {end} legal cut", CONVENTIONS["zero_gain_optional"]
        ways = [Skipped(end, by_row=True), Skipped(end), Skipped(end, unless_alone=True)]
        problems = [replace(problem, skipped=skipped) for skipped in ways]
        yield from (_guess(cause, supposed) for supposed in problems)
        for supposed in problems if not problem.model.conventions.zero_gain_optional else ():
            both = _with_conventions(supposed, zero_gain_optional=True)
            yield _guess(f"{cause}, and {gainless}", both, cause, "zero_gain_optional")


def _other_limits(problem: Problem) -> Iterator[tuple[str, Guess]]:
    options = problem.model.options
    for name, least in ("max_depth", 0), ("min_samples_split", 2), ("min_samples_leaf", 1):
        limit = getattr(options, name)
        for other in () if limit is None else (limit - 1, limit + 1):
            if other >= least:
                cause = f"{name} being off by one: it acts as {other}, not {limit}"
                yield name, _guess(cause, _with_options(problem, **{name: other}))
    depth = max(tree.shape.depth for tree in problem.model.trees)
    if options.max_depth is None and depth > 1:
        cause = f"a max_depth of {depth} that the options do not state"
        yield "max_depth", _guess(cause, _with_options(problem, max_depth=depth))


def _other_weights(problem: Problem) -> Iterator[Guess]:
    others: dict[str, Ints] = dict(problem.other_weights)
    if problem.dataset.weights.max() > 1:
        others["ignoring the row weights"] = np.minimum(problem.dataset.weights, 1)
    for cause, weights in others.items() if problem.model.is_one_tree else ():
        sample = Sample.of(problem.dataset, problem.model.options, 0, weights)
        yield _guess(cause, replace(problem, samples=(sample,)))


def _with_options(problem: Problem, **changes: Any) -> Problem:
    options = replace(problem.model.options, **changes)
    return replace(problem, model=replace(problem.model, options=options))


def _with_conventions(problem: Problem, **changes: Any) -> Problem:
    conventions = replace(problem.model.conventions, **changes)
    return replace(problem, model=replace(problem.model, conventions=conventions))
