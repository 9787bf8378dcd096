"""The judge's entry point, and all that it returns."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from ..model.model import Model
from .evidence import findings_of
from .findings import Finding
from .grants import ungranted
from .kinds import judgement_of, objections
from .problem import OF_SAMPLES, Problem

SPLIT_VERDICTS = ("canonical", "tied", "rounding", "convention", "wrong")
LEAF_VERDICTS = ("justified", "rounding", "convention", "premature")


@dataclass(frozen=True, repr=False)
class Result:
    strict: bool
    splits: Mapping[str, int]  # by verdict
    leaves: Mapping[str, int]  # by verdict
    stop_rules: Mapping[str, int]  # the justified leaves, by rule
    conventions: Mapping[str, int]  # the nodes that pass only through one, by its name
    costs: Mapping[str, float]  # by excuse: the share of the gain that the subject went without
    ungranted: Mapping[str, str]  # those that it asks for and needs, with the flag that grants each
    findings: tuple[Finding, ...]
    unchecked: tuple[str, ...]
    undecided: tuple[str, ...]  # why the rightness of some nodes was not decided
    subject: Model = field(compare=False)  # its splits, with the counts that the data gives

    @property
    def verdict(self) -> Literal["pass", "fail", "incomplete"]:
        """One finding is enough to fail. A pass needs every node to be decided."""
        if self.findings:
            return "fail"
        return "incomplete" if self.undecided else "pass"


def judge(problem: Problem) -> Result:
    """Rule on every node, and on all else that the subject states."""
    judgement = judgement_of(problem)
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
        costs=judgement.costs.shares() if judgement.costs.lost else {},
        ungranted=ungranted(problem, found) if found else {},
        findings=findings_of(problem, found) if found else (),
        unchecked=tuple(sorted(judgement.unchecked)),
        undecided=tuple(sorted(judgement.undecided)),
        subject=judgement.truth,
    )
