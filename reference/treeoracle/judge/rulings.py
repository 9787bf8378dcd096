"""What the judge concludes about a node."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal

from ..exact.arrays import Mask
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


CANONICAL = Ruling("canonical", "split.best")
TIED = Ruling("tied", "ties.first", "tied split", "an earlier candidate has the same score")
Marks = list[tuple[Mask, Ruling]]  # each ruling with the nodes that it applies to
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
