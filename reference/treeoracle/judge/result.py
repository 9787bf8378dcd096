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
from .problem import Problem
from .samples import OF_SAMPLES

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
    judgement, n_trees = _judgement(problem), len(problem.samples)
    objections = sorted(judgement.objections(), key=lambda o: n_trees if o.tree is None else o.tree)
    splits, leaves = dict.fromkeys(SPLIT_VERDICTS, 0), dict.fromkeys(LEAF_VERDICTS, 0)
    stop_rules: Counter[str] = Counter()
    conventions: Counter[str] = Counter()
    rulings = judgement.claims
    for (is_leaf, ruling), n in judgement.tally.items():
        (leaves if is_leaf else splits)[ruling.verdict] += n
        rulings[ruling] += n
    for ruling, n in rulings.items():
        if ruling.verdict == "justified":
            stop_rules[ruling.rule] += n
        elif ruling.verdict == "convention":
            conventions[ruling.kind] += n
    for name in problem.model.conventions.declared().keys() & OF_SAMPLES:
        if not objections and any(_judgement(problem.under({name: False})).objections()):
            conventions[name] = 1
    return Result(
        strict=problem.strict,
        splits=splits,
        leaves=leaves,
        stop_rules=dict(sorted(stop_rules.items())),
        conventions=dict(sorted(conventions.items())),
        ungranted=_ungranted(problem, objections),
        findings=findings_of(problem, objections),
        unchecked=tuple(sorted(judgement.unchecked)),
        subject=judgement.truth,
    )


def objections(problem: Problem) -> Iterator[Objection]:
    """What fails, as it is found, for a caller that may stop at the first."""
    return _judgement(problem).objections()


def _judgement(problem: Problem) -> Judgement | BoosterJudgement:
    return BoosterJudgement(problem) if problem.model.is_booster else Judgement(problem)


def _ungranted(problem: Problem, objections: list[Objection]) -> dict[str, str]:
    """Judge again as the subject asks, and see which of the conventions withheld it then uses."""
    counted = vars(problem.model.conventions)
    asked = {
        k: v for k, v in problem.asked.declared().items() if k in NEED_A_GRANT and v > counted[k]
    }
    if not asked or not any(objection.ruling.fails(strict=False) for objection in objections):
        return {}
    judgement = _judgement(replace(problem.under(asked), strict=False))
    if (left := sum(1 for _ in judgement.objections())) >= len(objections):
        return {}
    used = {ruling.kind for _, ruling in judgement.tally} | {r.kind for r in judgement.claims}
    for name in [k for k in asked if k in used and counted[k]]:
        # It was granted in part, and that part may be all that is needed.
        fewer = _judgement(replace(problem.under({**asked, name: counted[name]}), strict=False))
        if len(used & asked.keys()) > 1 and sum(1 for _ in fewer.objections()) <= left:
            used.remove(name)
    return {
        k: f"--allow {k}" + (f"={v!r}" if v is not True else "")
        for k, v in asked.items()
        if k in used
    }
