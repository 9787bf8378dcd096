"""The mistakes that `grade` names, each as "its name: what is right".

What a mistake in a search, a limit or an answer would do is the business of the catalogue in
`diagnosis/`. Here its entries get a student's words. Those without an entry show in something that
only the exercise has, such as a prior or a child's box, and the check of that knows them.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

from ..diagnosis.catalogue import catalogue
from ..diagnosis.of_options import of_option
from ..diagnosis.question import Mistake, Question

MOST_AT_ONCE = 4


@dataclass(frozen=True)
class Slip:
    """One form of a mistake."""

    lesson: str
    entry: Mistake | None = None


Way = tuple[Slip, ...]  # all the mistakes of some code. Right code has none
Steps = Sequence[Sequence[Slip]]  # code makes at most one mistake in each step


def ways(steps: Steps) -> Iterator[Way]:
    """Each choice of mistakes, the fewest first."""
    choices = (tuple(filter(None, way)) for way in product(*([None, *step] for step in steps)))
    return (way for way in sorted(choices, key=len) if 0 < len(way) <= MOST_AT_ONCE)


def mistaken(question: Question, way: Way) -> Question:
    """The question that code with these mistakes gets right."""
    for slip in way:
        if slip.entry:
            question = slip.entry.change(question)
    return question


def _forms(start: str, lesson: str) -> list[Slip]:
    """The catalogue's entries whose words start so."""
    forms = [Slip(lesson, entry) for entry in catalogue() if entry.words.startswith(start)]
    assert forms, start
    return forms


_EVERY_FEATURE = "drawn feature is scored: the best of all of them must win"
_EVERY_CUT = "threshold is never tried: all of them must compete"
_LEAST_SPLIT = "n_min ignored: a node with fewer rows than that must be a leaf"
_LEAST_LEAF = "n_min ignored: a split that leaves a child fewer rows than that is not allowed"
_OFF_BY_ONE = "n_min off by one: exactly n_min rows are enough, and fewer are not"

[AT_VALUES] = _forms(
    "thresholds at data values",
    "thresholds at data values: they belong midway between neighbouring values",
)
REPEATS = Slip("duplicates not removed: the midpoint of two equal values is that value itself")
SHRUNK = Slip(
    "child boxes shrunk to their rows: a child keeps its parent's box, cut at the threshold"
)
N_IS_n = Slip("the node's n used as N: N is the size of the whole training set, at every depth")
WHOLE_DATA = "counts taken from the whole data set: use the node's rows, not a global variable"
NO_VOLUME = Slip("a density without the volume: it is n / (N V), where V is the box's volume")
NO_N = Slip("a density without N: it is n / (N V), where N is the size of the training set")
COUNTS = Slip("counts in place of probabilities: divide them by the leaf's size")
REPLACEMENT = Slip("features drawn with replacement: draw each at most once")
NO_PRIOR = Slip("the prior is left out: predict returns the density times the prior")
NO_OUTSIDE = Slip("rows outside the box get a density: there it must be 0")
[FIRST_ROW] = _forms(
    "leaves that take the target",
    "a leaf takes its first row: it must answer for all of its rows",
)
[FEATURE_0] = _forms(
    "taking a split on feature 0",
    "feature 0 taken for a leaf: `while node.feature` stops there, since 0 is false",
)
[HIGHEST] = _forms(
    "choosing the worst", "the highest score wins: the score is an error, so the lowest must"
)

FEATURES = [
    *_forms("scoring only the last drawn", f"only the last {_EVERY_FEATURE}"),
    *_forms("scoring only the first drawn", f"only the first {_EVERY_FEATURE}"),
    *_forms("scoring every feature", "feature_indices ignored: only those in it may compete"),
    *_forms(
        "scoring the drawn features' positions",
        "positions used as features: j must run over the values in feature_indices",
    ),
]
CUTS = [
    *_forms("never trying the first legal", f"a feature's first {_EVERY_CUT}"),
    *_forms("never trying the last legal", f"a feature's last {_EVERY_CUT}"),
]
ENTROPY = _forms(
    "the criterion being entropy",
    "entropy in place of Gini impurity: the exercise asks for 1 - sum of p^2",
)
UNWEIGHTED = _forms(
    "children that are not weighted",
    "children not weighted by size: a child adds its size times its impurity",
)
ORIGIN = _forms(
    "vl = t", "vl without - m: the left share of the side is (t - m) / (M - m), not t / (M - m)"
)
WHICH_N = [
    *_forms(
        "the node's n - 1", "n - 1 in place of N - 1: a row is left out of the whole training set"
    ),
    *_forms("the node's own n", N_IS_n.lesson),
]
RIGHT_FROM_N = _forms(
    "counts from the whole", "counts taken from the whole data set: nr is n - nl, not N - nl"
)
N_MIN = [
    *_forms("ignoring min_samples_split", _LEAST_SPLIT),
    Slip(_LEAST_SPLIT, of_option("always 20", "min_samples_split", lambda _: 20)),
    *_forms("min_samples_split being off", _OFF_BY_ONE),
]
LATER_N_MIN = [
    *_forms("ignoring min_samples_leaf", _LEAST_LEAF),
    *_forms("min_samples_leaf being off", _OFF_BY_ONE),
]
RANGES = _forms("child boxes shrunk", SHRUNK.lesson)
