"""Looking for one cause behind all the findings, and confirming it by judging again."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, Literal, NamedTuple

import numpy as np

from ..errors import InputError
from ..spec.node import Criterion, Ints
from .findings import Finding
from .trial import Skipped, Trial
from .verdicts import Judgement
from .walk import Walk

OTHER_CRITERIA: dict[Criterion, dict[Criterion, str]] = {
    "gini": {"entropy": "the criterion being entropy, not gini"},
    "entropy": {"gini": "the criterion being gini, not entropy"},
    "loo": {
        "loo-wrong-volume": "one mistake of loo-uncorrected: vl = t / (M - m), without the - m",
        "loo-wrong-count": "one mistake of loo-uncorrected: the node's n - 1 in place of N - 1",
        "loo-uncorrected": "both mistakes of loo-uncorrected: vl = t / (M - m), n - 1 for N - 1",
    },
    "loo-uncorrected": {"loo": "the criterion being loo, not loo-uncorrected"},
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
    supposed: Trial
    parts: frozenset[str]  # what it supposes, so that one that merely adds to another is dropped


def diagnose(trial: Trial, findings: Sequence[Finding]) -> tuple[str, ...]:
    """The causes under which the subject has no fault at all, the likeliest first.

    Few rows often fit several.
    """
    faults = [finding for finding in findings if finding.is_fault]
    confirmed: list[Guess] = []
    for guess in _guesses(replace(trial, strict=False), faults) if faults else ():
        if not any(known.parts <= guess.parts for known in confirmed) and _holds(guess, faults[0]):
            confirmed.append(guess)
    return tuple(guess.cause for guess in confirmed)


def _holds(guess: Guess, fault: Finding) -> bool:
    # Most guesses fail at the first faulty node, which is cheap to judge alone.
    there = Walk(guess.supposed, fault.tree or 0).findings(only=fault.node)
    try:
        return not any(there) and not any(Judgement(guess.supposed).findings())
    except InputError:
        return False


def _guess(cause: str, supposed: Trial, *parts: str) -> Guess:
    return Guess(cause, supposed, frozenset(parts or [cause]))


def _guesses(trial: Trial, faults: Sequence[Finding]) -> Iterator[Guess]:
    options = trial.record.recipe.options
    yield from _other_weights(trial)
    yield from _other_conventions(trial)
    for criterion, cause in OTHER_CRITERIA[options.criterion].items():
        yield _guess(cause, _with_options(trial, criterion=criterion))
    # A slip in a limit that was asked for is likelier than one in a default.
    limits = list(_other_limits(trial))
    asked_for = (trial.record.stated or {}).get("options") or {}
    usual = {"min_samples_split": 2, "min_samples_leaf": 1}
    yield from (
        guess for name, guess in limits if asked_for.get(name) not in (None, usual.get(name))
    )
    yield from _skipped_cuts(trial)
    yield from (guess for name, guess in limits if asked_for.get(name) in (None, usual.get(name)))
    if options.max_features == "all" and len(faults) > 2 and trial.dataset.data.shape[1] > 3:
        subsets = _with_conventions(
            _with_options(trial, max_features="sqrt"), features_unknown=True
        )
        cause = "random feature subsets (state max_features, and declare features_unknown)"
        yield _guess(cause, subsets)


def _other_conventions(trial: Trial) -> Iterator[Guess]:
    conventions, density = trial.record.conventions, trial.record.recipe.options.is_density
    cause = "the other operator, x < t, or midpoints that round up to the larger value"
    if conventions.less_than:
        cause = "the other operator, x <= t, or midpoints that round down to the smaller value"
    yield _guess(cause, _with_conventions(trial, less_than=not conventions.less_than), "less_than")
    for names, cause in CONVENTIONS.items():
        declared = dict.fromkeys(names.split(), True)
        impossible = density and "float32_inputs" in declared
        if not impossible and not declared.keys() <= conventions.declared().keys():
            supposed = _with_conventions(trial, **declared)
            yield _guess(f"{cause} (see {', '.join(declared)})", supposed, *declared)


def _skipped_cuts(trial: Trial) -> Iterator[Guess]:
    for end in ENDS:
        cause, gainless = f"never trying the {end} legal cut", CONVENTIONS["zero_gain_optional"]
        ways = [Skipped(end, by_row=True), Skipped(end), Skipped(end, unless_alone=True)]
        trials = [replace(trial, skipped=skipped) for skipped in ways]
        yield from (_guess(cause, supposed) for supposed in trials)
        for supposed in trials if not trial.record.conventions.zero_gain_optional else ():
            both = _with_conventions(supposed, zero_gain_optional=True)
            yield _guess(f"{cause}, and {gainless}", both, cause, "zero_gain_optional")


def _other_limits(trial: Trial) -> Iterator[tuple[str, Guess]]:
    options = trial.record.recipe.options
    for name, least in ("max_depth", 0), ("min_samples_split", 2), ("min_samples_leaf", 1):
        limit = getattr(options, name)
        for other in () if limit is None else (limit - 1, limit + 1):
            if other >= least:
                cause = f"{name} being off by one: it acts as {other}, not {limit}"
                yield name, _guess(cause, _with_options(trial, **{name: other}))
    depth = max(tree.shape.depth for tree in trial.record.trees)
    if options.max_depth is None and depth > 1:
        cause = f"a max_depth of {depth} that the options do not state"
        yield "max_depth", _guess(cause, _with_options(trial, max_depth=depth))


def _other_weights(trial: Trial) -> Iterator[Guess]:
    others: dict[str, Ints] = dict(trial.other_weights)
    if trial.dataset.weights.max() > 1:
        others["ignoring the row weights"] = np.minimum(trial.dataset.weights, 1)
    for cause, weights in others.items() if trial.record.recipe.kind == "tree" else ():
        plot = trial.plots[0]
        yield _guess(cause, replace(trial, plots=(replace(plot, weights=weights[plot.rows]),)))


def _with_options(trial: Trial, **changes: Any) -> Trial:
    recipe = trial.record.recipe
    recipe = replace(recipe, options=replace(recipe.options, **changes))
    return replace(trial, record=replace(trial.record, recipe=recipe))


def _with_conventions(trial: Trial, **changes: Any) -> Trial:
    conventions = replace(trial.record.conventions, **changes)
    return replace(trial, record=replace(trial.record, conventions=conventions))
