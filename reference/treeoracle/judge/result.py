"""The judge's entry point, and all that it returns."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from ..model.conventions import NEED_A_GRANT
from ..model.model import Model
from .boosting.judgement import BoosterJudgement
from .evidence import findings_of
from .findings import Finding, Objection
from .judgement import Judgement
from .problem import OF_SAMPLES, Problem
from .pruning.stated import JudgementWithGrown

SPLIT_VERDICTS = ("canonical", "tied", "rounding", "convention", "wrong")
LEAF_VERDICTS = ("justified", "rounding", "convention", "premature")


@dataclass(frozen=True, repr=False)
class Result:
    strict: bool
    splits: Mapping[str, int]  # by verdict
    leaves: Mapping[str, int]  # by verdict
    stop_rules: Mapping[str, int]  # the justified leaves, by rule
    conventions: Mapping[str, int]  # the nodes that pass only through one, by its name
    ungranted: Mapping[str, str]  # those that it asks for and needs, with the flag that grants each
    findings: tuple[Finding, ...]
    unchecked: tuple[str, ...]
    subject: Model = field(compare=False)  # its splits, with the counts that the data gives


def judge(problem: Problem) -> Result:
    """The subject passes if there are no findings."""
    judgement = _judgement(problem)
    n_trees = len(problem.samples)
    found = sorted(
        judgement.objections(), key=lambda each: n_trees if each.tree is None else each.tree
    )
    splits = dict.fromkeys(SPLIT_VERDICTS, 0)
    leaves = dict.fromkeys(LEAF_VERDICTS, 0)
    for (is_leaf, ruling), n in judgement.tally.items():
        (leaves if is_leaf else splits)[ruling.verdict] += n
    stop_rules = Counter({ruling.rule: n for ruling, n in judgement.counts("justified").items()})
    conventions = judgement.conventions_used()
    for name in problem.model.conventions.declared().keys() & OF_SAMPLES:
        if not found and any(objections(problem.under({name: False}))):
            conventions[name] = 1
    return Result(
        strict=problem.strict,
        splits=splits,
        leaves=leaves,
        stop_rules=dict(sorted(stop_rules.items())),
        conventions=dict(sorted(conventions.items())),
        ungranted=_ungranted(problem, found) if found else {},
        findings=findings_of(problem, found) if found else (),
        unchecked=tuple(sorted(judgement.unchecked)),
        subject=judgement.truth,
    )


def objections(problem: Problem) -> Iterator[Objection]:
    """What fails, as it is found, for a caller that may stop at the first."""
    return _judgement(problem).objections()


def _judgement(problem: Problem) -> Judgement:
    model = problem.model
    if model.is_booster:
        return BoosterJudgement(problem)
    if model.options.ccp_alpha and all(tree.grown for tree in model.trees):
        return JudgementWithGrown(problem)
    return Judgement(problem)


def _ungranted(problem: Problem, found: list[Objection]) -> dict[str, str]:
    """Judge again as the subject asks, and see which of the conventions withheld it then uses."""
    granted = vars(problem.model.conventions)
    declared = problem.asked.declared()
    asked = {
        name: declared[name]
        for name in declared
        if name in NEED_A_GRANT and declared[name] > granted[name]
    }
    if not asked or not any(objection.ruling.fails(strict=False) for objection in found):
        return {}
    problem = replace(problem, strict=False)
    judgement = _judgement(problem.under(asked))
    if (n_left := len([*judgement.objections()])) >= len(found):
        return {}
    used = asked.keys() & judgement.conventions_used()
    for name in [name for name in asked if name in used and granted[name]]:
        # It was granted in part, and that part may be all that is needed.
        if (
            len(used) > 1
            and len([*objections(problem.under({**asked, name: granted[name]}))]) <= n_left
        ):
            used.remove(name)
    values = {
        name: "" if asked[name] is True else f"={asked[name]!r}" for name in asked if name in used
    }
    return {name: f"--allow {name}{value}" for name, value in values.items()}
