"""The outcome of grading a part of the exercise, and a submission."""

from dataclasses import dataclass, field
from enum import StrEnum

# Each part, with the head of its column in the class table. A part comes after those that it calls.
PARTS = {
    "make_decision_split_node": "split",
    "make_decision_leaf_node": "leaf",
    "node_is_pure": "pure",
    "make_density_split_node": "d.split",
    "make_density_leaf_node": "d.leaf",
    "DecisionTree": "tree",
    "DensityTree": "d.tree",
    "DecisionForest": "forest",
    "DensityForest": "d.forest",
    "ClassificationTree.find_thresholds": "c.cuts",
    "ClassificationTree.compute_loss_for_split": "c.loss",
    "ClassificationTree.make_leaf_node": "c.leaf",
    "ClassificationTree": "c.tree",
    "ClassificationForest": "c.forest",
    "RegressionTree.find_thresholds": "r.cuts",
    "RegressionTree.compute_loss_for_split": "r.loss",
    "RegressionTree.make_leaf_node": "r.leaf",
    "RegressionTree": "r.tree",
    "RegressionForest": "r.forest",
}
FIRST_SEVEN = [*PARTS][:7]


def is_later(name: str) -> bool:
    """Does this part belong to the exercise's later edition?"""
    return name.startswith(("Classification", "Regression"))


def is_class(name: str) -> bool:
    """Is this part a whole class, and not a function or a method?"""
    return name.endswith(("Tree", "Forest"))


class Status(StrEnum):
    """Of a part, or of a whole submission."""

    PASS = "pass"
    FAIL = "fail"
    TODO = "to do"  # a stub
    WAITING = "waiting"  # no fault of its own is seen, but another part must pass first
    ABSENT = "absent"
    UNUSABLE = "unusable"  # it cannot be run here
    INCOMPLETE = "incomplete"  # a submission with too little in it


@dataclass(frozen=True)
class Grade:
    """Of one part."""

    name: str
    status: Status
    cases: int = 0  # those that the exercise asks for
    failed: int = 0
    mistakes: list[str] = field(default_factory=list)
    feedback: list[str] = field(default_factory=list)  # lines
    advice: dict[str, list[str]] = field(default_factory=dict)  # lines, by the kind of input
    interrupted: bool = False  # the process ended in the last case that the lines show
    notes: list[str] = field(default_factory=list)  # on its form. They never count


@dataclass(frozen=True)
class FileGrade:
    """Of one submission."""

    file: str
    parts: list[Grade]
    strict: bool
    problem: str | None = None  # why nothing could be graded

    @property
    def status(self) -> Status:
        """The exercise is about splits, so nothing passes in which no split is chosen or scored."""
        found = {part.status for part in self.parts}
        passed = [part.name for part in self.parts if part.status == Status.PASS]
        is_unfinished = Status.TODO in found or Status.WAITING in found
        if Status.FAIL in found:
            return Status.FAIL
        if self.problem or Status.UNUSABLE in found:
            return Status.UNUSABLE
        if passed and self.strict and (is_unfinished or any(part.advice for part in self.parts)):
            return Status.FAIL
        if passed and is_unfinished:
            return Status.TODO
        splits = any("split" in name or is_class(name) for name in passed)
        return Status.PASS if splits else Status.INCOMPLETE
