"""Grades as text for a student, and as a table for the class."""

from collections.abc import Iterator, Sequence

from ...formats.values import Json
from ...model.wording import count_of, plain
from .grades import PARTS, FileGrade, Grade, Status

GRADES_FORMAT = "treeoracle-grades/1"
HEADS = ("split", "leaf", "pure", "d.split", "d.leaf", "tree", "d.tree")  # for PARTS
WIDEST_LINE = 400
REMEDIES = {
    "no candidate": "If no drawn feature varies, leave node.feature unset: the node is a leaf.",
    "neighbouring floats": "A midpoint may round to either value. It must still part the two.",
    "overflow": "Where a + b overflows, the midpoint is a / 2 + b / 2.",
}


def feedback(graded: FileGrade) -> Iterator[str]:
    present = [part for part in graded.parts if part.status != Status.ABSENT]
    passed = sum(part.status == Status.PASS for part in present)
    summary = f"{passed} of {count_of(len(present), 'part')} passed"
    if graded.status == Status.UNUSABLE and not passed:
        summary = "there is nothing to grade yet"
    yield f"{graded.status.upper()} {plain(graded.file)}: {summary}"
    for part in graded.parts:
        counted = f"{part.cases - part.failed} of {part.cases} cases" if part.cases else ""
        said = counted if part.status == Status.FAIL else "; ".join(part.feedback) or counted
        yield from _indented([f"{part.name:25} {part.status:9} {said}".rstrip()])
    for part in present:
        if part.status == Status.FAIL:
            yield from ["", part.name]
            yield from _indented([f"mistake: {mistake}" for mistake in part.mistakes])
            yield from _indented(part.feedback)
    for kind, remedy in REMEDIES.items():
        if parts := [part for part in present if kind in part.advice]:
            weight = "counts under --strict" if graded.strict else "does not count"
            yield from [
                "",
                f"advice, which {weight}: {kind}, in {', '.join(p.name for p in parts)}",
            ]
            yield from _indented([*parts[0].advice[kind], remedy])


def _indented(lines: Sequence[str]) -> list[str]:
    return [f"  {plain(line[:WIDEST_LINE])}{' ...' * (len(line) > WIDEST_LINE)}" for line in lines]


def class_rows(grades: Sequence[FileGrade]) -> list[list[str]]:
    rows = [["file", "verdict", *PARTS, "advice", "notes"]]
    for graded in grades:
        statuses = [part.status.value for part in graded.parts] or [""] * len(PARTS)
        advice = len({kind for part in graded.parts for kind in part.advice})
        notes = [graded.problem] if graded.problem else [n for p in graded.parts for n in _notes(p)]
        said = "; ".join(map(plain, dict.fromkeys(notes)))
        rows.append([plain(graded.file), graded.status.value, *statuses, str(advice), said])
    return rows


def _notes(part: Grade) -> list[str]:
    if part.status == Status.UNUSABLE or (part.interrupted and part.status == Status.FAIL):
        return part.feedback[-1:]
    return [mistake.partition(":")[0] for mistake in part.mistakes]


def class_table(grades: Sequence[FileGrade]) -> Iterator[str]:
    rows = class_rows(grades)
    rows[0][2:-2] = HEADS
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    yield from ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
    passed = sum(graded.status == Status.PASS for graded in grades)
    yield f"{passed} of {len(grades)} files passed. Grade one alone to see its feedback."


def to_json(grades: Sequence[FileGrade]) -> Json:
    files = [
        {"file": g.file, "verdict": g.status, "problem": g.problem, "parts": [*map(vars, g.parts)]}
        for g in grades
    ]
    return {"format": GRADES_FORMAT, "strict": grades[0].strict, "files": files}
