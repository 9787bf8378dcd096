"""The public functions that judge a tree."""

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from .adapters import export_model, is_binding_output
from .errors import InputError, brief
from .formats.files import read_json
from .formats.tree_reader import read_record
from .judge.report import Report, judge
from .judge.trial import prepare
from .models import Model


def check(
    subject: Any,
    X: Any,
    y: Any = None,
    strict: bool = False,
    *,
    weights: Any = None,
    options: Mapping[str, Any] | None = None,
    conventions: Mapping[str, Any] | None = None,
) -> Report:
    """Judge every node of a tree or forest against the data that it was grown on.

    `subject` is one of our models, a tree file's dict or path, or a fitted model of a library
    that has an adapter. `options` and `conventions` add to or replace the subject's own.

    >>> nodes = [{"feature": 0, "threshold": 0.5, "children": [1, 2]}, {}, {}]
    >>> tree = {"format": "treeoracle-tree/1", "options": {"max_depth": 1}, "nodes": nodes}
    >>> check(tree, [[0], [1], [2]], [0, 1, 1]).ok, check(tree, [[0], [1], [2]], [0, 0, 1]).ok
    (True, False)
    """
    additions = {"options": options, "conventions": conventions}
    for key, changes in additions.items():
        if changes is not None and not isinstance(changes, Mapping):
            raise InputError(f"{key} must be a dict, not {brief(changes)}")
    other_weights = {}
    unchecked: tuple[str, ...] = ()
    if isinstance(subject, Model):
        if subject.record.is_member:
            raise InputError("this tree was grown on its forest's sample; check the whole forest")
        document = subject.record.stated or subject.to_dict()
    elif isinstance(subject, Mapping) and not is_binding_output(subject):
        document = subject
    elif isinstance(subject, str | os.PathLike):
        document = read_json(subject)
    else:
        export = export_model(subject, X, y, weights, options or ())
        document, X, weights = export.document, export.X, export.weights
        other_weights, unchecked = export.other_weights, export.unchecked
    for key, changes in additions.items():
        if changes and isinstance(document, Mapping) and isinstance(document.get(key) or {}, dict):
            document = {**document, key: {**(document.get(key) or {}), **changes}}
    trial = prepare(read_record(document), X, y, weights, bool(strict))
    report = judge(replace(trial, other_weights=other_weights))
    return replace(report, unchecked=unchecked + report.unchecked)


def assert_conforms(
    subject: Any, X: Any, y: Any = None, strict: bool = False, **keywords: Any
) -> Report:
    """As `check`, but a subject that fails raises an AssertionError that holds the report."""
    __tracebackhide__ = True  # pytest then points at the caller
    report = check(subject, X, y, strict, **keywords)
    if not report.ok:
        raise AssertionError(str(report))
    return report
