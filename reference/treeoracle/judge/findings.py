"""What the judge concludes about a node."""

import math
from collections import Counter
from dataclasses import dataclass
from typing import Literal

from ..exact.bits import Exact
from ..model.errors import brief
from ..spec.node import Stop
from ..spec.splits import Split

Verdict = Literal[
    "canonical", "tied", "justified", "rounding", "convention", "wrong", "premature", "wrong value"
]
FAULTS: tuple[Verdict, ...] = ("wrong", "premature", "wrong value")
UNCANONICAL: tuple[Verdict, ...] = ("tied", "rounding", "convention")  # faults under `strict`
SEVERITY = ("canonical", "justified", *UNCANONICAL, *FAULTS)


@dataclass(frozen=True)
class Ruling:
    verdict: Verdict
    rule: str  # the rule that justifies the node, or that it breaks or bends
    kind: str = ""  # a few words, under which findings are grouped; a convention's name
    detail: str = ""

    def fails(self, strict: bool) -> bool:
        return self.verdict in FAULTS or (strict and self.verdict in UNCANONICAL)


Tally = Counter[tuple[bool, Ruling]]  # of nodes: by whether each is a leaf, and by its ruling


def justified(stop: Stop) -> Ruling:
    return Ruling("justified", stop.value)


def by_convention(name: str, rule: str) -> Ruling:
    return Ruling("convention", rule, name, f"it passes only through the convention {name}")


def wrong(rule: str, kind: str, stated: object, true: object) -> Ruling:
    detail = f"it states {brief(stated)}; the rows give {brief(true)}"
    return Ruling("wrong value", rule, kind, detail)


def worst(*rulings: Ruling) -> Ruling:
    return max(rulings, key=lambda ruling: SEVERITY.index(ruling.verdict))


@dataclass(frozen=True)
class Objection:
    """A ruling that fails, before it is put into words as a Finding."""

    tree: int | None  # None if it is about the whole model
    node: int
    ruling: Ruling
    chosen: Split | None = None
    best: Split | None = None


@dataclass(frozen=True)
class Choice:
    """A split as a report shows it."""

    feature: int
    threshold: float | None
    condition: str
    score: Exact | None  # None if the split is not a legal candidate

    def to_dict(self) -> dict[str, object]:
        finite = self.threshold is not None and math.isfinite(self.threshold)
        return {
            "feature": self.feature,
            "threshold": self.threshold if finite else None,
            "condition": self.condition,
            "score": None if self.score is None else str(self.score),
            "score_decimal": None if self.score is None else decimal(self.score),
        }


@dataclass(frozen=True)
class Finding:
    """One node that fails, and why."""

    tree: int | None  # None for a single tree
    node: int
    verdict: Verdict
    rule: str
    kind: str
    detail: str
    path: tuple[str, ...]  # the conditions from the root down
    n_rows: int
    rows: tuple[int, ...]  # the first of the rows that reach the node, counted from 0
    chosen: Choice | None = None
    best: Choice | None = None

    @property
    def is_fault(self) -> bool:
        """Does it fail even without `strict`?"""
        return self.verdict in FAULTS

    def to_dict(self) -> dict[str, object]:
        choices = {"chosen": self.chosen, "best": self.best}
        lists = {"path": list(self.path), "rows": list(self.rows)}
        return vars(self) | lists | {key: c and c.to_dict() for key, c in choices.items()}


def decimal(value: Exact) -> float | None:
    """The nearest binary64, or None beyond its range."""
    try:
        return float(value)
    except OverflowError:
        return None
