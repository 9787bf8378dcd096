"""Writing a case down, and deriving other forms of it."""

from collections import Counter
from dataclasses import dataclass, replace

from treeoracle.spec.draws.generator import below, stream

IMPURITIES = ("gini", "entropy")
REGRESSIONS = ("squared_error", "absolute_error", "poisson")
SUPERVISED = (*IMPURITIES, *REGRESSIONS)
INPUT_KEYS = ("nominal", "weights", "repeat", "queries")


@dataclass(frozen=True)
class Draft:
    id: str
    rules: list
    catches: str
    input: dict
    probed: bool = True  # with queries on and beside each threshold

    @property
    def topic(self):
        return self.id.partition("/")[0]

    def variant(self, suffix, sentence, **changes):
        catches = f"{self.catches} {sentence}"
        return replace(self, id=f"{self.id}-{suffix}", catches=catches, input=self.input | changes)

    def under(self, criterion):
        """The same case for another criterion of its kind."""
        options = self.input["options"] | {"criterion": criterion}
        return self.variant(criterion, f"The criterion is {criterion}.", options=options)

    def mirrored(self):
        data = [[x if x is None else 0 - x for x in row] for row in self.input["data"]]
        return self.variant(
            "mirrored", "Mirrored, so that left and right change places.", data=data
        )

    def reordered(self):
        keys = [key for key in ("data", "labels", "weights", "repeat") if key in self.input]
        changes = {key: self.input[key][1::2] + self.input[key][::2][::-1] for key in keys}
        return self.variant("reordered", "The rows are out of order.", **changes)

    def rescaled(self, suffix, scale, shift=0):
        data = [[x * scale + shift for x in row] for row in self.input["data"]]
        return self.variant(suffix, f"Each value is times {scale!r}, plus {shift!r}.", data=data)

    def both_ways(self):
        return self, self.mirrored()


def case(case_id, rules, catches, data, labels=None, criterion=None, **keywords):
    """`data` may be one column, and `labels` a string of digits. Without labels it is a density."""
    rows = [row if isinstance(row, list) else [row] for row in data]
    options = {"criterion": criterion or ("loo" if labels is None else "gini")}
    if labels is None:
        options["min_samples_split"] = 2
    options |= {key: value for key, value in keywords.items() if key not in INPUT_KEYS}
    if options.get("min_samples_split", 0) is None:
        del options["min_samples_split"]
    body = {"options": options, "data": rows}
    if labels is not None:
        body["labels"] = [int(label) for label in labels]
    body |= {key: keywords[key] for key in INPUT_KEYS if key in keywords}
    return Draft(case_id, rules.split(), catches, body)


def line(case_id, rules, catches, labels, criterion=None, **keywords):
    """A case on the one feature 0, 1, 2, ..."""
    return case(case_id, rules, catches, range(len(labels)), labels, criterion, **keywords)


def marked(case_id, rules, catches, data, y=None, criterion=None, **keywords):
    """As `case`, with the options by which a build can tell what the table needs.

    `data` may be None for the one feature 0, 1, 2, ... `y` has the labels or the targets. A `*` in
    the id stands for the criterion.
    """
    case_id = case_id.replace("*", str(criterion).replace("_", "-"))
    regression = criterion in REGRESSIONS
    if regression:
        keywords = {"regression": True} | keywords
    if any(isinstance(w, float) for w in keywords.get("weights", ())):
        keywords = {"real_weights": True} | keywords
    data = range(len(y)) if data is None else data
    if any(x is None or (isinstance(x, list) and None in x) for x in data):
        keywords = {"missing": True} | keywords
    labels = [0] * len(data) if regression and y is not None else y
    draft = case(case_id, rules, catches, data, labels, criterion, **keywords)
    if not regression or y is None:
        return draft
    body = {("targets" if key == "labels" else key): v for key, v in draft.input.items()}
    return replace(draft, input=body | {"targets": list(map(int, y)) if isinstance(y, str) else y})


def two_groups(criterion, pattern):
    """Labels 0 and 1 or, in regression, two targets in their place."""
    return [1 + 4 * int(c) for c in pattern] if criterion in REGRESSIONS else pattern


class Dice:
    """Tables that look random, and are the same under every Python and numpy."""

    def __init__(self, name):
        self.words = stream(int.from_bytes(name.encode(), "big") % (2**61 - 1))

    def numbers(self, n, bound, least=0):
        return [least + below(bound, self.words) for _ in range(n)]

    def table(self, n, D, spread):
        """Each feature has its own origin and unit."""
        scales = [(-spread // 2, 1), (10, 0.25), (-40, 3), (0, 0.5)]
        rows = [self.numbers(D, spread) for _ in range(n)]
        return [[scales[j % 4][0] + scales[j % 4][1] * k for j, k in enumerate(r)] for r in rows]

    def lumpy_table(self, n, D, spread):
        """Products of two draws crowd towards one end, as a density worth splitting does."""
        rows = [
            [a * b for a, b in zip(self.numbers(D, spread), self.numbers(D, 4, 1), strict=True)]
            for _ in range(n)
        ]
        return [
            [(k - 7, 20 - k / 2, k * 4 + 100)[j % 3] for j, k in enumerate(row)] for row in rows
        ]

    def labels(self, n, K):
        drawn = self.numbers(n, K)
        return [sorted(set(drawn)).index(label) for label in drawn]

    def outcomes(self, n, criterion, K=2):
        """Whatever the criterion learns from."""
        if criterion in REGRESSIONS:
            return self.numbers(n, 13, 0 if criterion == "poisson" else -4)
        return self.labels(n, K) if criterion in IMPURITIES else None

    def quarters(self, n):
        return [k / 4 for k in self.numbers(n, 11, 1)]

    def with_gaps(self, data, odds=4):
        return [[x if self.numbers(1, odds)[0] else None for x in row] for row in data]


def two_rival_cuts(totals, first, second):
    """Two yes-or-no features whose left children have these class counts, as repeated rows."""
    cells = Counter(
        (int(i >= first[c]), int(i >= second[c]), c) for c, n in enumerate(totals) for i in range(n)
    )
    return {
        "data": [[a, b] for a, b, _ in cells],
        "labels": [c for _, _, c in cells],
        "repeat": list(cells.values()),
    }
