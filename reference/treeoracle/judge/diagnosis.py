"""Looking for one cause behind all the findings, and confirming it by judging again."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..errors import InputError
from ..spec.node import Criterion, Ints
from .findings import Finding
from .trial import Skipped, Trial
from .verdicts import Judgement
from .walk import Walk

Guess = tuple[str, Trial]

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
SKIPPED: dict[Skipped, str] = {
    "last row": "never trying the last legal cut",
    "last cut": "never trying the last legal cut",
    "first row": "never trying the first legal cut",
    "first cut": "never trying the first legal cut",
}
CONVENTIONS = {
    "zero_gain_optional": "refusing splits that gain nothing",
    "min_gain_inclusive": "splitting when the gain equals min_gain",
    "any_tied_vote": "giving tied votes to another class than the first",
    "float32_thresholds": "float32 thresholds read as decimals",
    "float32_inputs": "rounding the inputs to float32",
    "float32_inputs float32_thresholds": "float32 inputs and thresholds",
    "float32_scores": "scores computed in float32",
    "float32_inputs float32_thresholds float32_scores": "float32 throughout",
    "less_than float32_inputs float32_thresholds": "x < t on float32 inputs and thresholds",
    "threshold_anywhere": "thresholds that cut the right gap, but not at its midpoint",
    "less_than threshold_anywhere": "x < t, with thresholds that are not midpoints",
}


def diagnose(trial: Trial, findings: Sequence[Finding]) -> str | None:
    """The first likely cause under which the subject has no fault at all."""
    faults = [finding for finding in findings if finding.is_fault]
    if not faults:
        return None
    for cause, supposed in _guesses(replace(trial, strict=False), faults):
        # Most guesses fail at the first faulty node, which is cheap to judge alone.
        first = Walk(supposed, faults[0].tree or 0).findings(only=faults[0].node)
        try:
            if next(first, None) is None and next(Judgement(supposed).findings(), None) is None:
                return cause
        except InputError:
            continue
    return None


def _guesses(trial: Trial, faults: Sequence[Finding]) -> Iterator[Guess]:
    options, conventions = trial.record.recipe.options, trial.record.conventions
    yield from _other_weights(trial)
    operator = "x <= t, not x < t" if conventions.less_than else "x < t, not x <= t"
    flipped = _with_conventions(trial, less_than=not conventions.less_than)
    yield f"the other operator: {operator}, going left", flipped
    yield from _other_limits(trial)
    for names, cause in CONVENTIONS.items():
        declared = dict.fromkeys(names.split(), True)
        impossible = "float32_inputs" in declared and options.is_density
        if not impossible and not declared.keys() <= conventions.declared().keys():
            yield f"{cause} (declare {', '.join(declared)})", _with_conventions(trial, **declared)
    criteria = [
        (cause, _with_options(trial, criterion=criterion))
        for criterion, cause in OTHER_CRITERIA[options.criterion].items()
    ]
    skips = [(cause, replace(trial, skipped=skipped)) for skipped, cause in SKIPPED.items()]
    yield from criteria + skips
    for cause, supposed in skips if not conventions.zero_gain_optional else ():
        both = f"{cause}, and {CONVENTIONS['zero_gain_optional']}"
        yield both, _with_conventions(supposed, zero_gain_optional=True)
    if options.max_features == "all" and len(faults) > 2 and trial.dataset.data.shape[1] > 3:
        subsets = _with_conventions(
            _with_options(trial, max_features="sqrt"), features_unknown=True
        )
        cause = "random feature subsets (state max_features, and declare features_unknown)"
        yield cause, subsets


def _other_limits(trial: Trial) -> Iterator[Guess]:
    options = trial.record.recipe.options
    for name, least in ("max_depth", 0), ("min_samples_split", 2), ("min_samples_leaf", 1):
        limit = getattr(options, name)
        for other in () if limit is None else (limit - 1, limit + 1):
            if other >= least:
                cause = f"{name} being off by one: it acts as {other}, not {limit}"
                yield cause, _with_options(trial, **{name: other})
    if options.max_depth is None:
        depth = max(sum(1 for _ in tree.shape.generations()) for tree in trial.record.trees) - 1
        if depth > 1:
            cause = f"a max_depth of {depth} that the options do not state"
            yield cause, _with_options(trial, max_depth=depth)


def _other_weights(trial: Trial) -> Iterator[Guess]:
    others: dict[str, Ints] = dict(trial.other_weights)
    if trial.dataset.weights.max() > 1:
        others["ignoring the row weights"] = np.minimum(trial.dataset.weights, 1)
    for cause, weights in others.items() if trial.record.recipe.kind == "tree" else ():
        plot = trial.plots[0]
        yield cause, replace(trial, plots=(replace(plot, weights=weights[plot.rows]),))


def _with_options(trial: Trial, **changes: Any) -> Trial:
    recipe = trial.record.recipe
    recipe = replace(recipe, options=replace(recipe.options, **changes))
    return replace(trial, record=replace(trial.record, recipe=recipe))


def _with_conventions(trial: Trial, **changes: Any) -> Trial:
    conventions = replace(trial.record.conventions, **changes)
    return replace(trial, record=replace(trial.record, conventions=conventions))
