"""The outcome of grading a part of the exercise, and a file."""

from dataclasses import dataclass, field
from enum import StrEnum

PARTS = (
    *("make_decision_split_node", "make_decision_leaf_node", "node_is_pure"),
    *("make_density_split_node", "make_density_leaf_node", "DecisionTree", "DensityTree"),
)


class Status(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    TODO = "to do"  # a stub
    WAITING = "waiting"  # a class that calls a function which does not pass
    ABSENT = "absent"
    UNUSABLE = "unusable"  # it cannot be run here


@dataclass(frozen=True)
class Grade:
    name: str
    status: Status
    cases: int = 0  # those that the exercise asks for
    failed: int = 0
    mistakes: list[str] = field(default_factory=list)  # together they account for every case
    feedback: list[str] = field(default_factory=list)  # lines
    advice: dict[str, list[str]] = field(default_factory=dict)  # lines, by the kind of input
    interrupted: bool = False  # the process ended in the last case that the lines show


@dataclass(frozen=True)
class FileGrade:
    file: str
    parts: list[Grade]
    strict: bool
    problem: str | None = None  # why nothing could be graded

    @property
    def status(self) -> Status:
        found = {part.status for part in self.parts}
        if Status.FAIL in found:
            return Status.FAIL
        if Status.UNUSABLE in found or Status.PASS not in found:
            return Status.UNUSABLE
        unfinished = Status.TODO in found or Status.WAITING in found
        if self.strict and (unfinished or any(part.advice for part in self.parts)):
            return Status.FAIL
        return Status.TODO if unfinished else Status.PASS
