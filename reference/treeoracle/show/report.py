"""The judge's report, as an object, as text and as JSON."""

import json
import textwrap
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from ..formats.columns import are_measurements
from ..formats.options import stated_options
from ..judge.findings import Choice, Finding, decimal
from ..judge.result import Result
from ..model.errors import brief
from ..model.wording import count_of
from ..spec.boosting.ensemble import Boosting
from ..spec.options import Options
from . import notebook
from .numbers import exact_text, rounded
from .text import all_of

REPORT_FORMAT = "treeoracle-report/1"
SCREENFUL = 3  # findings shown in full by default
WIDEST_SCORE = 60
EXIT_STATUS = {"pass": 0, "fail": 1, "incomplete": 2}
COSTLY = 0.1  # a headline says so if excuses cost more than this share of the gain
# For each stop rule: the options that can make it end a root, and its cause if none is stated.
FORBIDDING = {
    "stop.pure": ((), "a label with one value"),
    "stop.max_depth": (("max_depth",), "max_depth"),
    "stop.min_samples_split": (("min_samples_split",), "too few rows"),
    "stop.no_candidate": (
        ("min_samples_leaf", "min_child_hessian", "bin_edges"),
        "features that offer no legal cut",
    ),
    "stop.min_gain": (
        ("min_gain", "min_samples_leaf", "min_child_hessian", "bin_edges", "l1", "l2"),
        "features that offer no gain",
    ),
    "growth.best_first": (("max_leaf_nodes", "ccp_alpha"), "max_leaf_nodes"),
    "growth.ccp_alpha": (("ccp_alpha",), "ccp_alpha"),
}
COLOURS = {"pass": "#0072B2", "fail": "#D55E00", "incomplete": "#777777"}


@dataclass(frozen=True, repr=False)
class Report(Result):
    """The outcome of `check`. It is true if the subject passes."""

    causes: tuple[str, ...] = ()  # each explains all the faults; the likeliest is first

    @staticmethod
    def of(result: Result, causes: tuple[str, ...] = ()) -> "Report":
        return Report(**vars(result), causes=causes)

    @property
    def ok(self) -> bool:
        return self.verdict == "pass"

    @property
    def exit_status(self) -> int:
        return EXIT_STATUS[self.verdict]

    @property
    def diagnosis(self) -> str | None:
        return self.causes[0] if self.causes else None

    @property
    def label(self) -> str | None:
        return self.subject.schema.label_name

    @property
    def weights(self) -> str | None:
        return self.subject.schema.weight_name

    @property
    def options(self) -> dict[str, object]:
        """Those that it was judged under, other than the criterion and the defaults."""
        options = self.subject.options
        schema = self.subject.schema
        least = options.criterion.default_min_samples_split
        usual = stated_options(Options(options.criterion, min_samples_split=least))
        if isinstance(options.ensemble, Boosting):  # what it is grown by has no usual value
            usual |= {"min_gain": 0, "nominal_splits": "subset", "l1": 0, "min_child_hessian": 0}
        # A column of words is nominal by default.
        nominal = [j for j, own in schema.categories.items() if not isinstance(own[0], str)]
        stated = stated_options(replace(options, nominal=tuple(nominal)))
        if options.seed is None:
            stated.pop("seed", None)
        if isinstance(options.ensemble, Boosting) and (edges := options.ensemble.bin_edges):
            stated["bin_edges"] = f"{sum(map(len, edges.values())):,} in all"
        return {key: value for key, value in stated.items() if value != usual.get(key)}

    @property
    def verdict_lines(self) -> list[str]:
        """The headline and, since loose options let nearly any tree pass, those of a pass."""
        # `missing` excuses no tree, and a library's model has it whatever it was trained on.
        parts = [f"{k} {_setting(value)}" for k, value in self.options.items() if k != "missing"]
        return [self.headline] + [f"options: {', '.join(parts)}"] * bool(self.ok and parts)

    def __bool__(self) -> bool:
        return self.ok

    def to_dict(self) -> dict[str, Any]:
        counts = ("splits", "leaves", "stop_rules", "conventions", "costs", "ungranted")
        return {
            "format": REPORT_FORMAT,
            "verdict": self.verdict,
            "ok": self.ok,
            "strict": self.strict,
            "criterion": self.subject.options.criterion.name,
            "options": self.options,
            "label": self.label,
            "weights": self.weights,
            "diagnosis": self.diagnosis,
            "causes": list(self.causes),
            **{name: dict(getattr(self, name)) for name in counts},
            "unchecked": list(self.unchecked),
            "undecided": list(self.undecided),
            "findings": [finding.to_dict() for finding in self.findings],
        }

    def __str__(self) -> str:
        return self.text()

    def __repr__(self) -> str:
        return f"<Report: {'; '.join(self.verdict_lines)}>"

    def _repr_html_(self) -> str:
        headline, *lines = self.text(20).split("\n")
        return notebook.block(headline, notebook.preformatted(lines), COLOURS[self.verdict])

    @property
    def headline(self) -> str:
        mode = self.subject.options.criterion.name + (", strict" if self.strict else "")
        if self.ok:
            nodes = sum(self.splits.values()) + sum(self.leaves.values())
            return "; ".join([f"PASS ({mode}): {count_of(nodes, 'node')} judged", *self._caveats()])
        if not self.findings:
            lead = f"INCOMPLETE ({mode}): nothing is found wrong, but not all is decided"
            return "; ".join([lead, *self._caveats()])
        faults = sum(finding.is_fault for finding in self.findings)
        total = f"FAIL ({mode}): {count_of(len(self.findings), 'finding')}"
        if self.diagnosis is None:
            return total
        cause = self.diagnosis
        if len(self.causes) > 1:
            cause += f" (one of {len(self.causes)} causes that fit these rows)"
        subject = "it is" if faults == 1 else f"all {faults:,} findings are"
        if faults < len(self.findings):
            return f"{total}; those that fail without strict are explained by {cause}"
        lead = f"{total};" if faults == 1 else f"FAIL ({mode}):"
        return f"{lead} {subject} explained by {cause}"

    def _caveats(self) -> Iterator[str]:
        """A file sets its own question. So the headline says what could make a pass worthless."""
        roles = {"label": self.label, "weights": self.weights}
        if named := [f"{role} {brief(name)}" for role, name in roles.items() if name is not None]:
            yield ", ".join(named)
        if not any(self.splits.values()) and (reasons := self._why_no_split()):
            yield f"no split, because of {' and '.join(reasons)}"
        if sum(self.costs.values()) > COSTLY:
            names = [name for name, share in self.costs.items() if share > COSTLY / len(self.costs)]
            share = sum(self.costs[name] for name in names)
            yield f"{share:.0%} of what it could gain is excused by {' and '.join(names)}"

    def _why_no_split(self) -> list[str]:
        """For each rule that ends a root: the options behind it, or else what the rows lack."""
        options = self.options
        reasons = []
        for rule in self.stop_rules:
            names, otherwise = FORBIDDING.get(rule, ((), rule))
            stated = [f"{name} {_setting(options[name])}" for name in names if name in options]
            reasons.append(", ".join(stated) or otherwise)
        return reasons

    def text(self, most: int | None = SCREENFUL) -> str:
        """The report with at most `most` findings in full; None shows them all."""
        lines = self.verdict_lines + [f"or, on these rows, by {cause}" for cause in self.causes[1:]]
        classes = self.subject.schema.classes or ()
        if self.findings and are_measurements(classes, self.subject.trees[0].N):
            lines.append(
                f"each of the label's {len(classes):,} numbers was taken as a class; "
                "a regression tree needs its criterion stated, such as squared_error"
            )
        counts = {"splits": self.splits, "leaves": self.leaves, "conventions": self.conventions}
        for name, tally in counts.items():
            parts = [f"{n:,} {key}" for key, n in tally.items() if n]
            lines += [f"{name}: {', '.join(parts)}"] if parts else []
        for name, flag in self.ungranted.items():
            lines.append(f"not granted: {name}, which it asks for and needs; {flag} grants it")
        lines += [f"not decided: {what}" for what in self.undecided]
        lines += [f"not checked: {what}" for what in self.unchecked]
        groups: dict[tuple[str, str], list[Finding]] = {}
        for finding in self.findings:
            groups.setdefault((finding.kind, finding.rule), []).append(finding)
        # Each kind gets its first finding shown before any kind gets a second.
        turns = sorted((i, g) for g, group in enumerate(groups.values()) for i in range(len(group)))
        shown = Counter(g for _, g in turns[:most])
        for g, ((kind, rule), group) in enumerate(groups.items()):
            lines += ["", f"{kind} [{rule}]: {count_of(len(group), 'node')}"]
            for finding in group[: shown[g]]:
                lines += _describe(finding)
            if rest := group[shown[g] :]:
                places = ", ".join(map(_place, rest[:6])) + (", ..." if len(rest) > 6 else "")
                lines.append(f"  {'also' if shown[g] else 'at'} {places}")
        return "\n".join(lines)


def _setting(value: object) -> str:
    return value if isinstance(value, str) else textwrap.shorten(json.dumps(value), WIDEST_SCORE)


def _place(finding: Finding) -> str:
    return ("" if finding.tree is None else f"tree {finding.tree} ") + f"node {finding.node}"


def _describe(finding: Finding) -> Iterator[str]:
    path = finding.path if len(finding.path) <= 8 else ("...", *finding.path[-8:])
    listed = ", ".join(map(str, finding.rows[:8])) + (", ..." if finding.n_rows > 8 else "")
    rows = count_of(finding.n_rows, "row") + (f" ({listed})" if finding.rows else "")
    yield f"  {_place(finding)}, {rows}: {finding.detail}"
    yield f"    path:   {all_of(path) or 'the root'}"
    scores = []
    for name, choice in ("chosen:", finding.chosen), ("best:  ", finding.best):
        if choice is not None:
            yield f"    {name} {choice.condition}{_score(choice)}"
            scores += [] if choice.score is None else [choice.score]
    if len(scores) == 2 and scores[0] != scores[1] and len({rounded(s, 6) for s in scores}) == 1:
        yield f"    the scores differ by {rounded(scores[0] - scores[1])}"


def _score(choice: Choice) -> str:
    if choice.score is None:
        return ""
    value: float | str | None = decimal(choice.score)
    if not value and choice.score != 0:  # it is beyond binary64's range
        value = rounded(choice.score, 17)
    exact = exact_text(choice.score, WIDEST_SCORE)
    return f"   score {exact} = {value}" if exact else f"   score about {value}"
