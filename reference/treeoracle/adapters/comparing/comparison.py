"""Asking both sides about every probe, and the outcome in words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ...formats.columns import Cells
from ...formats.limits import check_size
from ...model.comparisons import to_float32
from ...model.conventions import Conventions
from ...model.dataset import Schema
from ...model.errors import InputError, located
from ...model.wording import count_of, describe, feature_name, plain
from .axes import UNSEEN, Scope, axes_of
from .causes import Cause, Fault, causes, n_trees
from .differences import aligned, gaps, roundoff
from .probing import Batch, Prober, batches, undecided_rows
from .sides import Outputs, Side

GRANTABLE = ("float32_thresholds", "float32_inputs", "float32_scores")
NO_TREES = "not decided: neither side's trees can be read, so only the given rows were asked about"
FEW_DIGITS = "not decided: the export prints too few digits; it needs nine significant ones"
TITLES: dict[Fault, str] = {
    "trees": "the number of trees",
    "value": "a value",
    "threshold": "a threshold",
    "category": "a category",
    "missing": "a side for NaN",
    "label": "a label",
}


class Difference(NamedTuple):
    """All of one kind, shown by the simplest."""

    kind: Fault
    n_rows: int
    row: Cells
    source: str  # its answer for that row
    export: str
    tree: int | None  # of the source or, if only its trees can be read, of the export
    node: int
    remark: str  # the place in words


@dataclass(repr=False)
class Comparison:
    """The outcome of `compare`. It is true if the export passes."""

    n_rows: int = 0
    differences: dict[Fault, Difference] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)  # what was covered, and what was not
    doubts: list[str] = field(default_factory=list)  # why agreement is no pass

    @property
    def verdict(self) -> str:
        if self.differences:
            return "fail"
        return "incomplete" if self.doubts else "pass"

    @property
    def ok(self) -> bool:
        return self.verdict == "pass"

    @property
    def exit_status(self) -> int:
        return ("pass", "fail", "incomplete").index(self.verdict)

    @property
    def row(self) -> Cells | None:
        """The simplest row on which the two differ."""
        rows = [difference.row for difference in self.differences.values()]
        return min(rows, key=lambda row: (row != 0).sum(), default=None)

    @property
    def headline(self) -> str:
        n_differing = sum(difference.n_rows for difference in self.differences.values())
        outcome = f"differ on {n_differing:,} of" if n_differing else "agree on"
        return f"{self.verdict.upper()}: the two {outcome} {count_of(self.n_rows, 'row')}"

    def text(self) -> str:
        lines = [self.headline]
        for own in self.differences.values():
            lines += [
                f"{TITLES[own.kind]} ({count_of(own.n_rows, 'row')}){own.remark}",
                f"  row:    {_listed(own.row)}",
                f"  source: {own.source}",
                f"  export: {own.export}",
            ]
        return "\n".join(lines + self.doubts + self.notes)

    __str__ = text

    def __repr__(self) -> str:
        return f"<Comparison: {self.headline}>"

    def __bool__(self) -> bool:
        return self.ok


def _listed(cells: Cells) -> str:
    return ", ".join(plain(cell).removesuffix(".0") for cell in cells.tolist())


def _answer(outputs: Outputs, i: int) -> str:
    label = "" if outputs.labels is None else f" (label {plain(outputs.labels[i])})"
    return _listed(outputs.numbers[i]) + label


def _n_features(sides: Sequence[Side], given: Cells | None) -> int:
    stated = [side.n_features for side in sides] + ([] if given is None else [given.shape[1]])
    widths = {width for width in stated if width}
    used = [int(own.shape.feature.max()) for side in sides for own in side.members]
    needed = 1 + max(used, default=0)
    if len(widths) > 1:
        raise InputError(f"the two sides and X must have one number of features, not {widths}")
    if (D := min(widths, default=needed)) < needed:
        raise InputError(f"a tree splits on feature {needed - 1}, but a row has {D}")
    check_size("the model", D, "columns")
    return D


class Trial:
    """The sides, of which the first is the source, and the rows that they are asked about."""

    def __init__(
        self, sides: Sequence[Side], given: Cells | None, missing: bool | None, grants: Conventions
    ) -> None:
        self.sides = sides
        self.given = given
        self.guide = next((side for side in sides if side.members), sides[0])
        if given is None and not self.guide.members:
            raise InputError("no trees can be read here, so pass rows: X, or --data")
        takes_missing = all(side.takes_missing for side in sides)
        if missing and not takes_missing:
            raise InputError("one side takes no missing values, so they cannot be asked about")
        self.grants = grants
        self.scope = Scope(
            float32=grants.float32_inputs or any(s.conventions.float32_inputs for s in sides),
            missing=takes_missing if missing is None else bool(missing),
            fractions=all(side.takes_fractions for side in sides),
            negligible=max(side.negligible for side in sides),
            float32_thresholds=grants.float32_thresholds,
        )
        if given is not None and given.dtype != object and self.scope.float32:
            self.given = to_float32(given)
        self.axes = axes_of(sides, _n_features(sides, given), self.scope)
        self.probers = [Prober(side, self.axes) for side in sides]
        if self.guide.link == "logistic":
            origins = undecided_rows(self.guide, self.axes)
            self.probers.append(Prober(self.guide, self.axes, origins))

    def batches(self) -> Iterator[Batch]:
        return batches(self.probers, self.given)

    def run(self) -> Comparison:
        source, export = self.sides
        report = Comparison(doubts=[] if self.guide.members else [NO_TREES])
        n_ties = 0
        largest = 0.0
        for batch in self.batches():
            with located("the source"):
                due = source.ask(batch.rows)
            with located("the export"):
                said = export.ask(batch.rows)
                due, given = aligned(self.sides, due, said)
            export_u = max(roundoff(export, said.numbers), float(self.grants.u))
            u = roundoff(source, due.numbers) + export_u
            found = gaps(self.guide, u, batch.rows, due, given)
            report.n_rows += len(batch.rows)
            n_ties += found.at_tie.sum()
            largest = max(largest, found.largest)
            if found.in_print.any():
                report.doubts = [FEW_DIGITS]
            for cause, i, n_rows in causes(source, export, batch, found):
                row = batch.rows[i].copy()
                first = report.differences.get(cause.kind) or Difference(
                    kind=cause.kind,
                    n_rows=0,
                    row=row,
                    source=_answer(due, i),
                    export=_answer(said, i),
                    tree=cause.tree,
                    node=cause.node,
                    remark=self._remark(cause, row),
                )
                report.differences[cause.kind] = first._replace(n_rows=first.n_rows + n_rows)
        if not report.n_rows:
            raise InputError("no row of X may be asked about")
        report.notes = [*self._notes(largest, n_ties)]
        return report

    def _remark(self, cause: Cause, row: Cells) -> str:
        source, export = self.sides
        guide = self.guide
        if cause.kind == "trees":
            return f": the source has {n_trees(source):,}, and the export {n_trees(export):,}"
        if cause.tree is None:
            return ""
        whose = "" if guide is source else "the export's "
        place = f"{'' if cause.is_certain else 'likeliest '}at {whose}tree {cause.tree}"
        remark = f", {place}, node {cause.node}"
        test = guide.members[cause.tree].shape.test(cause.node)
        if test is None or cause.kind == "value":
            return remark
        categories = {j: (*own, UNSEEN) for j, own in guide.categories.items()}
        schema = Schema(categories=categories, feature_names=guide.names)
        split = describe(test, schema, None, guide.conventions.less_than, cause.kind == "missing")
        x = row[[test.feature]]
        remark += f": {split}, where {feature_name(schema, test.feature)} is {_listed(x)}"
        if cause.kind == "threshold" and self.axes[test.feature].is_rounded_past(x):
            remark += " (it is a step off, as float32_thresholds would grant)"
        return remark

    def _notes(self, largest: float, n_ties: int) -> Iterator[str]:
        for name, prober in zip(("source", "export"), self.probers, strict=False):
            members = prober.side.members
            n_leaves = sum(int(member.shape.is_leaf.sum()) for member in members)
            reached = f"{prober.n_reached:,} of the {n_leaves:,} leaves"
            if members:
                yield f"covered: {reached} in the {name}'s {count_of(len(members), 'tree')}"
            else:
                yield f"not covered: the {name}'s own splits, which cannot be read"
        scope = self.scope
        precision = "float32 values" if scope.float32 else "doubles"
        precision = precision if scope.fractions else "whole numbers"
        yield f"asked: {precision}, {'with' if scope.missing else 'without'} NaN"
        if scope.float32_thresholds:
            yield "not asked: values between a threshold and its nearest float32, as granted"
        ties = f", and the labels of {count_of(n_ties, 'tie')}" if n_ties else ""
        yield f"taken for rounding: differences up to {largest:.2g}{ties}"
        yield "these rows are evidence, and no proof for all inputs"
