"""The judge's entry point, and all that it returns."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache

from ..model import wording
from ..model.conventions import NEED_A_GRANT
from ..model.model import Model
from ..model.rows import NodeRows
from ..spec.splits import AtMost, Split, Test
from .diagnosis import diagnose
from .findings import Choice, Finding, Objection
from .judgement import Judgement
from .problem import Problem
from .samples import OF_SAMPLES

SPLIT_VERDICTS = ("canonical", "tied", "rounding", "convention", "wrong")
LEAF_VERDICTS = ("justified", "rounding", "convention", "premature")
MOST_ROWS_LISTED, MOST_CONDITIONS_LISTED = 20, 32


@dataclass(frozen=True, repr=False)
class Result:
    strict: bool
    splits: Mapping[str, int]  # by verdict
    leaves: Mapping[str, int]  # by verdict
    stop_rules: Mapping[str, int]  # the justified leaves, by rule
    conventions: Mapping[str, int]  # the nodes that pass only through one, by its name
    ungranted: Mapping[str, str]  # those that it asks for and needs, with the flag that grants each
    findings: tuple[Finding, ...]
    causes: tuple[str, ...]  # each explains all the faults; the likeliest is first
    unchecked: tuple[str, ...]
    subject: Model = field(compare=False)  # its splits, with the counts that the data gives


def judge(problem: Problem, *, explain: bool = True) -> Result:
    judgement, n_trees = Judgement(problem), len(problem.samples)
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
        if not objections and any(Judgement(problem.under({name: False})).objections()):
            conventions[name] = 1
    return Result(
        strict=problem.strict,
        splits=splits,
        leaves=leaves,
        stop_rules=dict(sorted(stop_rules.items())),
        conventions=dict(sorted(conventions.items())),
        ungranted=_ungranted(problem, objections),
        findings=tuple(_findings(problem, objections)),
        causes=diagnose(problem, objections) if explain else (),
        unchecked=tuple(sorted(judgement.unchecked)),
        subject=judgement.truth,
    )


def _ungranted(problem: Problem, objections: list[Objection]) -> dict[str, str]:
    """Judge again as the subject asks, and see which of the conventions withheld it then uses."""
    counted = vars(problem.model.conventions)
    asked = {
        k: v for k, v in problem.asked.declared().items() if k in NEED_A_GRANT and v > counted[k]
    }
    if not asked or not any(objection.ruling.fails(strict=False) for objection in objections):
        return {}
    judgement = Judgement(replace(problem.under(asked), strict=False))
    if sum(1 for _ in judgement.objections()) >= len(objections):
        return {}
    used = {ruling.kind for _, ruling in judgement.tally} | {r.kind for r in judgement.claims}
    return {
        k: f"--allow {k}" + (f"={v!r}" if v is not True else "")
        for k, v in asked.items()
        if k in used
    }


def _findings(problem: Problem, objections: list[Objection]) -> list[Finding]:
    model, data = problem.model, problem.dataset.data
    rows_of = cache(lambda t: NodeRows(model.routes[t], data, problem.samples[t].rows))

    def choice(test: Test, split: Split | None, less_than: bool = False) -> Choice:
        threshold = test.threshold if isinstance(test, AtMost) else None
        condition = wording.describe(test, model.schema, None, less_than, model.options.missing)
        return Choice(test.feature, threshold, condition, split.score if split else None)

    def finding(objection: Objection) -> Finding:
        t, node, ruling, best = objection.tree, objection.node, objection.ruling, objection.best
        if t is None:
            return Finding(None, node, **vars(ruling), path=(), n_rows=len(data), rows=())
        shape, rows = model.trees[t].shape, rows_of(t).of(node)
        test = None if ruling.verdict == "wrong value" else shape.test(node)
        return Finding(
            tree=None if model.is_one_tree else t,
            node=node,
            **vars(ruling),
            path=tuple(wording.path(model, shape, node, MOST_CONDITIONS_LISTED)),
            n_rows=len(rows),
            rows=tuple(rows[:MOST_ROWS_LISTED].tolist()),
            chosen=choice(test, objection.chosen, model.conventions.less_than) if test else None,
            best=choice(best.test, best) if best else None,
        )

    return list(map(finding, objections))
