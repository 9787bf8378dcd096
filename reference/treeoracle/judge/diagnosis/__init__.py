"""Naming the mistake behind a subject's faults. docs/diagnosis.md describes the method.

`learner` is a learner made of steps, and the files of mistakes each replace some. `replay`
follows the subject's splits as such a learner, `candidates` finds its best ones, and `growth`,
`pruning` and `responses` ask whether it would have done the same. `clues` lists those questions,
`search` looks for the mistakes that answer them all, and `inquiry` puts the result into words.
`boosting` has a simpler method of its own.
"""

from collections.abc import Sequence

from ..findings import Objection
from ..problem import Problem
from .boosting import Booster, booster_causes
from .clues import Fault, Subject
from .inquiry import Inquiry, known_mistakes
from .search import Search

EFFORT = 10_000_000
MOST_CELLS_FOR_PAIRS = 200_000  # in a larger table, mistakes are tried only alone


def diagnose(problem: Problem, objections: Sequence[Objection]) -> tuple[str, ...]:
    """The causes under which a learner would have made this very subject, the likeliest first."""
    faults = [
        Fault(o.tree, o.node, o.ruling.verdict, o.ruling.rule, o.ruling.kind)
        for o in objections
        if o.ruling.fails(strict=False)
    ]
    if not faults:
        return ()
    if problem.model.is_booster:
        return booster_causes([Booster(problem, [fault.verdict for fault in faults])])
    subject = Subject(problem, faults)
    most_together = 2 if problem.dataset.data.size <= MOST_CELLS_FOR_PAIRS else 1
    search = Search(list(known_mistakes([problem])), most_together, EFFORT)
    return tuple(Inquiry([subject], search).causes(subject))
