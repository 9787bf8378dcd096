"""Grades as text for a student, and as a table for the class."""

from collections.abc import Iterable, Iterator, Sequence

from ..formats.values import Json
from ..model.wording import count_of, plain
from .cases import aligned
from .grades import FIRST_SEVEN, PARTS, FileGrade, Grade, Status

GRADES_FORMAT = "treeoracle-grades/1"
WIDEST_LINE = 400
TOO_LITTLE = "too little to grade: it has no finished split function or tree class"
REMEDIES = {
    "no candidate": "If no drawn feature varies, leave node.feature unset: the node is a leaf.",
    "neighbouring floats": "A midpoint may round to either value. It must still part the two.",
    "overflow": "Where a + b overflows, the midpoint is a / 2 + b / 2.",
}


def feedback(graded: FileGrade) -> Iterator[str]:
    """The verdict, a line for each part, and then the failures, the notes and the advice."""
    yield f"{graded.status.upper()} {plain(graded.file)}: {_summary(graded)}"
    yield from _indented(
        aligned([[part.name, part.status, _remark(part)] for part in graded.parts])
    )
    for part in graded.parts:
        lines = [f"note: {note}" for note in part.notes]
        if part.status == Status.FAIL:
            lines += [f"mistake: {mistake}" for mistake in part.mistakes] + part.feedback
        if lines:
            yield from ["", part.name, *_indented(lines)]
    for kind, remedy in REMEDIES.items():
        if parts := [part for part in graded.parts if kind in part.advice]:
            weight = "counts under --strict" if graded.strict else "does not count"
            yield ""
            yield f"advice, which {weight}: {kind}, in {', '.join(part.name for part in parts)}"
            yield from _indented([*parts[0].advice[kind], remedy])


def _summary(graded: FileGrade) -> str:
    """Under `strict`, a part with advice has not passed."""
    if graded.status == Status.INCOMPLETE:
        return TOO_LITTLE
    present = [part for part in graded.parts if part.status != Status.ABSENT]
    passed = [part for part in present if part.status == Status.PASS]
    advised = sum(graded.strict and bool(part.advice) for part in passed)
    summary = f"{len(passed) - advised} of {count_of(len(present), 'part')} passed"
    return summary + f"; {advised} more would without --strict" * bool(advised)


def _remark(part: Grade) -> str:
    if part.status == Status.FAIL:
        return (
            f"wrong on {part.failed} of {part.cases} cases" if part.cases else "it never returned"
        )
    if part.status == Status.PASS and part.cases:
        return f"{part.cases} of {part.cases} cases" + ", with advice" * bool(part.advice)
    return "; ".join(part.feedback)


def _indented(lines: Iterable[str]) -> list[str]:
    return [f"  {plain(line[:WIDEST_LINE])}{' ...' * (len(line) > WIDEST_LINE)}" for line in lines]


def class_rows(grades: Sequence[FileGrade]) -> list[list[str]]:
    """A row for each submission, and a column for each part that one of them lists."""
    listed = {part.name for graded in grades for part in graded.parts}
    names = [name for name in PARTS if name in listed] or FIRST_SEVEN
    rows = [["file", "verdict", *names, "advice", "notes"]]
    for graded in grades:
        statuses = {part.name: part.status for part in graded.parts}
        cells = [statuses.get(name, "" if graded.problem else Status.ABSENT) for name in names]
        advice = len({kind for part in graded.parts for kind in part.advice})
        notes = [graded.problem] if graded.problem else [n for p in graded.parts for n in _notes(p)]
        notes += [TOO_LITTLE] * (graded.status == Status.INCOMPLETE)
        said = "; ".join(map(plain, dict.fromkeys(notes)))
        rows.append([*map(str, [plain(graded.file), graded.status, *cells, advice, said])])
    return rows


def _notes(part: Grade) -> list[str]:
    if part.status == Status.UNUSABLE or (part.interrupted and part.status == Status.FAIL):
        return part.feedback[-1:]
    return [mistake.partition(":")[0] for mistake in part.mistakes]


def class_table(grades: Sequence[FileGrade]) -> Iterator[str]:
    """The same rows, aligned under short heads."""
    rows = class_rows(grades)
    rows[0] = [PARTS.get(head, head) for head in rows[0]]
    yield from aligned(rows)
    passed = sum(graded.status == Status.PASS for graded in grades)
    yield f"{passed} of {len(grades)} files passed. Grade one alone to see its feedback."


def to_json(grades: Sequence[FileGrade]) -> Json:
    """All that is known, in the format that docs/learn/grade.md describes."""
    files = [
        {"file": g.file, "verdict": g.status, "problem": g.problem, "parts": [*map(vars, g.parts)]}
        for g in grades
    ]
    return {"format": GRADES_FORMAT, "strict": grades[0].strict, "files": files}
