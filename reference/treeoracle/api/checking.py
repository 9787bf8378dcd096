"""The public functions that judge a tree."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TypedDict, Unpack

from numpy.typing import ArrayLike

from ..adapters import export_model, is_binding_output
from ..adapters.export import Arguments, Assumption, Export
from ..diagnosis.inquiry import diagnose
from ..formats.files import read_json
from ..formats.frames import ColumnLike, TableLike
from ..formats.kinds import package_of_file, refuse_other_kinds
from ..formats.linked.nodes import is_root
from ..formats.options import read_grants
from ..formats.training import read_dataset, training_frame
from ..formats.tree_reader import read_model
from ..formats.values import Json
from ..judge.problem import Problem, prepare
from ..judge.result import Result, judge
from ..model.errors import InputError
from ..model.model import Model
from ..show.report import Report
from .estimator import Estimator
from .roots import RootOptions, as_keywords, read_root_and_rows


def check(
    subject: object,
    X: TableLike | None = None,
    y: ColumnLike | None = None,
    strict: bool = False,
    *,
    weights: ArrayLike | None = None,
    options: RootOptions = None,
    conventions: Json | None = None,
    exhaustive: bool = False,
) -> Report:
    """Judge every node of a tree or forest against the data that it was grown on.

    `subject` is one of our models, a tree file's dict or path, a fitted model of a library that
    has an adapter, an ONNX tree ensemble, the path of one or of a saved XGBoost or LightGBM model,
    or a root Node, whose own `data` and `labels` stand in for a missing X and y.
    `options` add to or replace the subject's own, and `conventions` are granted to it.
    `exhaustive` scores every candidate in `spec`'s arithmetic, which is slow on large tables.

    >>> nodes = [{"feature": 0, "threshold": 0.5, "children": [1, 2]}, {}, {}]
    >>> tree = {"format": "treeoracle-tree/1", "options": {"max_depth": 1}, "nodes": nodes}
    >>> check(tree, [[0], [1], [2]], [0, 1, 1]).ok, check(tree, [[0], [1], [2]], [0, 0, 1]).ok
    (True, False)
    """
    changes = as_keywords(options)
    stated = None
    if is_root(subject):
        export = Export(*read_root_and_rows(subject, X, y, weights, changes))
    elif X is None:
        raise InputError("X is missing; only a root Node brings its own training rows")
    elif (stated := _model_of_file(subject, changes)) is None:
        export = export_model(subject, Arguments(X, y, weights, changes, read_grants(conventions)))
    else:
        frame = training_frame(X, stated.schema)
        export = Export(stated, read_dataset(frame, y, weights, stated.options))
    # An adapter speaks for the caller; a file only for itself.
    grants = {
        **(export.model.conventions.declared() if stated is None else {}),
        **export.limits,
        **{k: v for k, v in read_grants(conventions).items() if k not in export.spent},
    }

    def problem_of(model: Model) -> Problem:
        problem = prepare(
            model, export.dataset, strict=bool(strict), exhaustive=bool(exhaustive), grants=grants
        )
        return replace(problem, other_weights=export.other_weights, can_state_grown=bool(stated))

    bug = export.bug
    is_allowed = bug and grants.get(bug.name) and not strict
    problem = problem_of(bug.model if bug and is_allowed else export.model)
    result = judge(problem)
    if bug and is_allowed:
        result = replace(result, conventions={**result.conventions, bug.name: 1})
    elif bug and result.findings:
        left = judge(problem_of(bug.model)).findings
        if len(left) < len(result.findings):
            result = replace(
                result, ungranted={**result.ungranted, bug.name: f"--allow {bug.name}"}
            )
        if not left:
            return Report.of(_in_doubt(result, export.assumptions), (bug.text,))
    doubted = _in_doubt(result, export.assumptions)
    causes = diagnose(problem, result) if doubted.findings else ()
    return Report.of(result if causes else doubted, causes)  # a cause explains every finding


def _in_doubt(result: Result, assumptions: Sequence[Assumption]) -> Result:
    """Set aside each finding that an assumption could explain, and name that assumption."""
    findings = result.findings
    undecided = result.undecided
    for assumption in assumptions if findings else ():
        explained = set(map(id, assumption.explains(result)))
        left = tuple(finding for finding in findings if id(finding) not in explained)
        undecided += (assumption.text,) * (len(left) < len(findings))
        findings = left
    doubted = replace(result, findings=findings, undecided=undecided)
    if findings or not result.findings:
        return doubted
    splits = {**result.splits, "wrong": 0, "undecided": result.splits["wrong"]}
    leaves = {**result.leaves, "premature": 0, "undecided": result.leaves["premature"]}
    return replace(doubted, splits=splits, leaves=leaves)


def _model_of_file(subject: object, changes: Json) -> Model | None:
    """Our own trees get no shortcut: they are judged from their files."""
    if isinstance(subject, Estimator):
        subject.refuse_if_member("check")
        if subject.document is not None and not changes:
            return subject.model
        return read_model(subject.to_dict(), changes)
    if isinstance(subject, Mapping) and not is_binding_output(subject):
        return read_model(subject, changes)
    if isinstance(subject, str | os.PathLike) and not package_of_file(subject):
        refuse_other_kinds(subject)
        return read_model(read_json(subject), changes)
    return None


class CheckKeywords(TypedDict, total=False):
    weights: ArrayLike | None
    options: RootOptions
    conventions: Json | None
    exhaustive: bool


def assert_conforms(
    subject: object,
    X: TableLike | None = None,
    y: ColumnLike | None = None,
    strict: bool = False,
    **keywords: Unpack[CheckKeywords],
) -> Report:
    """As `check`, but anything other than a pass raises an AssertionError with the report."""
    __tracebackhide__ = True  # pytest then points at the caller
    report = check(subject, X, y, strict, **keywords)
    if not report.ok:
        raise AssertionError(str(report))
    return report
