"""What a verdict rests on and what it leaves open, added up over many cases."""

from collections import Counter
from collections.abc import Iterable, Iterator

from ..model.errors import brief
from ..model.wording import count_of
from .capabilities import FEATURES, features_of, is_booster
from .replies import Outcome

MOST_LINES = 5  # of each kind, unless all are asked for


class Caveats:
    """Each counter counts cases."""

    def __init__(self, outcomes: Iterable[Outcome] = ()) -> None:
        self.conventions: Counter[str] = Counter()  # needed by passed cases
        self.ungranted: Counter[str] = Counter()  # asked for in vain
        self.flags: dict[str, tuple[float, str]] = {}  # the most that a failure needs, and its flag
        self.unknown_keys: Counter[tuple[str, str | None]] = Counter()
        self.unchecked: Counter[str] = Counter()
        self.unsupported: Counter[str] = Counter()
        self.judged: Counter[str] = Counter()  # valid cases, by each of FEATURES that they need
        self._refused_trees: Counter[str] = Counter()
        self._refused_boosters: Counter[str] = Counter()
        self.unanswered = self.unjudged = 0
        for outcome in outcomes:
            self.add(outcome)

    def add(self, outcome: Outcome) -> None:
        self.conventions.update(outcome.conventions)
        self.ungranted.update(outcome.ungranted.keys())
        self.unknown_keys.update(outcome.unknown_keys.items())
        self.unanswered += outcome.unanswered
        self.unjudged += outcome.unjudged
        if outcome.status == "unsupported":
            self.unsupported[outcome.reason] += 1
        if not outcome.case.is_invalid:
            boosts = is_booster(outcome.case.input)
            refused = self._refused_boosters if boosts else self._refused_trees
            tally = refused if outcome.status == "unsupported" else self.judged
            tally.update(features_of(outcome.case.input))
        if outcome.report is not None:
            self.unchecked.update(outcome.report.unchecked)
            for name, flag in outcome.report.ungranted.items():
                need = outcome.ungranted.get(name, 0), flag
                self.flags[name] = max(need, self.flags.get(name, need))

    @property
    def refused(self) -> Counter[str]:
        """A build that does not boost lacks nothing else for that."""
        boosters = self._refused_boosters
        return self._refused_trees + (
            boosters if self.judged["boosting"] else Counter(boosting=boosters["boosting"])
        )

    def lines(self, *, verbose: bool = True, noun: str = "case") -> Iterator[str]:
        for name, n in self.conventions.most_common():
            yield f"convention {name}: needed by {count_of(n, f'passed {noun}')}"
        for name, n in self.ungranted.most_common():
            flag = f"; if it is meant, pass {self.flags[name][1]}" if name in self.flags else ""
            yield f"convention {name}: asked for in {count_of(n, noun)}, and not granted{flag}"
        for reason, n in self.unsupported.most_common(None if verbose else MOST_LINES):
            yield f"unsupported ({n}): {reason}"
        refused = [name for name in FEATURES if self.refused[name]]
        if lacking := [name for name in refused if not self.judged[name]]:
            yield f"not judged, since the build refuses them: {', '.join(lacking)}"
        for name in filter(self.judged.get, refused):
            total = count_of(self.judged[name] + self.refused[name], noun)
            yield f"{name}: judged in only {self.judged[name]:,} of {total}"
        for (key, meant), n in self.unknown_keys.most_common():
            fate = "not checked" if meant is None else f"checked as {meant}"
            yield f"unknown key {brief(key)} in the replies to {count_of(n, noun)}: {fate}"
        for what, n in self.unchecked.most_common():
            yield f"not checked ({n}): {what}"
        if self.unanswered:
            yield f"not checked: the queries of {count_of(self.unanswered, noun)}, left unanswered"

    def to_dict(self) -> dict[str, object]:
        flags = {name: flag for name, (_, flag) in self.flags.items()}
        return {
            "conventions": dict(self.conventions.most_common()),
            "ungranted": {
                name: {"cases": n, "flag": flags.get(name)} for name, n in self.ungranted.items()
            },
            "features": {
                name: {"judged": self.judged[name], "unsupported": self.refused[name]}
                for name in FEATURES
            },
            "unknown_keys": {key: n for (key, _), n in self.unknown_keys.items()},
            "unchecked": dict(self.unchecked.most_common()),
            "unanswered": self.unanswered,
        }
