"""The mistakes that `grade` names, each as "its name: what is right".

What a mistake in a search, a limit or an answer would do is the business of the catalogue in
`diagnosis/`. Here its entries get a student's words. The others show in something that only the
exercise has, such as a prior or a child's box, and the check of that knows them.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

from ..diagnosis.catalogue import catalogue
from ..diagnosis.of_options import of_option
from ..diagnosis.question import Mistake, Question

MOST_AT_ONCE = 4

Way = tuple[Mistake, ...]  # all the mistakes of some code. Right code has none
Steps = Sequence[Sequence[Mistake]]  # code makes at most one mistake in each step


def ways(steps: Steps) -> list[Way]:
    """Each choice of mistakes, the fewest first."""
    choices = (tuple(filter(None, way)) for way in product(*([None, *step] for step in steps)))
    return sorted((way for way in choices if 0 < len(way) <= MOST_AT_ONCE), key=len)


def mistaken(question: Question, way: Way) -> Question:
    """The question that code with these mistakes gets right."""
    for mistake in way:
        question = mistake.change(question)
    return question


def _own(lesson: str) -> Mistake:
    """One that leaves the judge's question as it is."""
    return Mistake(lesson, lambda question: question)


def _known(lessons: dict[str, str]) -> list[Mistake]:
    """The catalogue's entries whose words start as a key does, each with that key's lesson."""
    return [
        replace(entry, words=lesson)
        for start, lesson in lessons.items()
        for entry in catalogue()
        if entry.words.startswith(start)
    ]


_N_IS_n = "the node's n used as N: N is the size of the whole training set, at every depth"
_SHRUNK = "child boxes shrunk to their rows: a child keeps its parent's box, cut at the threshold"
_LEAST_SPLIT = "n_min ignored: a node with fewer rows than that must be a leaf"
_OFF_BY_ONE = "n_min off by one: exactly n_min rows are enough, and fewer are not"
WHOLE_DATA = "counts taken from the whole data set: use the node's rows, not a global variable"

N_IS_n = _own(_N_IS_n)
SHRUNK = _own(_SHRUNK)
REPEATS = _own("duplicates not removed: the midpoint of two equal values is that value itself")
NO_VOLUME = _own("a density without the volume: it is n / (N V), where V is the box's volume")
NO_N = _own("a density without N: it is n / (N V), where N is the size of the training set")
COUNTS = _own("counts in place of probabilities: divide them by the leaf's size")
REPLACEMENT = _own("features drawn with replacement: draw each at most once")
NO_PRIOR = _own("the prior is left out: predict returns the density times the prior")
NO_OUTSIDE = _own("rows outside the box get a density: there it must be 0")

AT_VALUES, FIRST_ROW, FEATURE_0, HIGHEST, ENTROPY, UNWEIGHTED = _known(
    {
        "thresholds at data values": (
            "thresholds at data values: they belong midway between neighbouring values"
        ),
        "leaves that take the target": (
            "a leaf takes its first row: it must answer for all of its rows"
        ),
        "taking a split on feature 0": (
            "feature 0 taken for a leaf: `while node.feature` stops there, since 0 is false"
        ),
        "choosing the worst": ("the highest score wins: the score is an error, so the lowest must"),
        "the criterion being entropy": (
            "entropy in place of Gini impurity: the exercise asks for 1 - sum of p^2"
        ),
        "children that are not weighted": (
            "children not weighted by size: a child adds its size times its impurity"
        ),
    }
)
FEATURES = _known(
    {
        "scoring only the last drawn": (
            "only the last drawn feature is scored: the best of all of them must win"
        ),
        "scoring only the first drawn": (
            "only the first drawn feature is scored: the best of all of them must win"
        ),
        "scoring every feature": "feature_indices ignored: only those in it may compete",
        "scoring the drawn features' positions": (
            "positions used as features: j must run over the values in feature_indices"
        ),
    }
)
CUTS = _known(
    {
        "never trying the first legal": (
            "a feature's first threshold is never tried: all of them must compete"
        ),
        "never trying the last legal": (
            "a feature's last threshold is never tried: all of them must compete"
        ),
    }
)
ORIGIN = _known(
    {"vl = t": "vl without - m: the left share of the side is (t - m) / (M - m), not t / (M - m)"}
)
WHICH_N = _known(
    {
        "the node's n - 1": "n - 1 in place of N - 1: a row is left out of the whole training set",
        "the node's own n": _N_IS_n,
    }
)
RIGHT_FROM_N, *RANGES = _known(
    {
        "counts from the whole": "counts taken from the whole data set: nr is n - nl, not N - nl",
        "child boxes shrunk": _SHRUNK,
    }
)
N_MIN = [
    *_known(
        {"ignoring min_samples_split": _LEAST_SPLIT, "min_samples_split being off": _OFF_BY_ONE}
    ),
    of_option(_LEAST_SPLIT, "min_samples_split", lambda _: 20),  # the exercise's default
]
LATER_N_MIN = _known(
    {
        "ignoring min_samples_leaf": (
            "n_min ignored: a split that leaves a child fewer rows than that is not allowed"
        ),
        "min_samples_leaf being off": _OFF_BY_ONE,
    }
)

# The steps of each check. A formula is changed first, and the mistakes that look at the node's
# rows then wrap it.
IN_THRESHOLDS = [[AT_VALUES, REPEATS]]
IN_GINI_SEARCH = [FEATURES, [ENTROPY], [UNWEIGHTED], [HIGHEST], CUTS]
IN_DENSITY_SEARCH = [FEATURES, ORIGIN, WHICH_N, [RIGHT_FROM_N, HIGHEST], RANGES + CUTS]
IN_LEAVES = [[COUNTS, FIRST_ROW]]
IN_DENSITIES = [[NO_VOLUME, SHRUNK], [N_IS_n, NO_N]]
IN_LOSSES = [LATER_N_MIN, [ENTROPY], [UNWEIGHTED]]
IN_LATER_GROWTH = [*IN_LOSSES, [AT_VALUES], FEATURES]
IN_PREDICTIONS = [[FEATURE_0, FIRST_ROW], [NO_PRIOR], [NO_OUTSIDE]]
