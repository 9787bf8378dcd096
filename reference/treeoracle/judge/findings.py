"""A node that fails, as a report shows it."""

import math
from dataclasses import dataclass

from ..exact.bits import Exact
from .rulings import FAULTS, Verdict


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
        return vars(self) | {
            "path": list(self.path),
            "rows": list(self.rows),
            "chosen": self.chosen and self.chosen.to_dict(),
            "best": self.best and self.best.to_dict(),
        }


def decimal(value: Exact) -> float | None:
    """The nearest binary64, or None beyond its range."""
    try:
        return float(value)
    except OverflowError:
        return None
