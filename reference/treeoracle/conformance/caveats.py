"""What a verdict rests on and what it leaves open, added up over many cases."""

from collections import Counter
from collections.abc import Iterable, Iterator

from ..model.errors import brief
from ..model.wording import count_of
from .capabilities import FEATURES, features_of, is_large
from .replies import Outcome

MOST_LINES = 2  # of each kind, unless all are asked for

# Why a run is no pass even without a failure.
UNDECIDED = "some replies were found neither right nor wrong"
NO_SAMPLES = "some forests cannot be judged, since their bootstrap samples are not stated"
NOTHING = "no valid case was judged"
NO_BASICS = (
    "a build must answer every plain, small golden case of one criterion, "
    "on numeric or on nominal features"
)


class Caveats:
    """Each counter counts cases."""

    def __init__(self, outcomes: Iterable[Outcome] = ()) -> None:
        self.conventions: Counter[str] = Counter()  # needed by passed cases
        self.ungranted: Counter[str] = Counter()  # asked for in vain
        self.flags: dict[str, tuple[float, str]] = {}  # the most that a failure needs, and its flag
        self.unknown_keys: Counter[tuple[str, str | None]] = Counter()
        self.unchecked: Counter[str] = Counter()
        self.undecided: Counter[str] = Counter()  # by reason
        self.unsupported: Counter[str] = Counter()  # by reason
        # Valid cases, by each of FEATURES that they need, and under "large" if they are.
        self.judged: Counter[str] = Counter()
        self.refused: Counter[str] = Counter()
        self.unanswered = 0
        self.unjudged = 0
        for outcome in outcomes:
            self.add(outcome)

    def add(self, outcome: Outcome) -> None:
        self.conventions.update(outcome.conventions)
        self.ungranted.update(outcome.ungranted.keys())
        self.unknown_keys.update(outcome.unknown_keys.items())
        self.unanswered += outcome.unanswered
        self.unjudged += outcome.unjudged
        if outcome.report is not None:
            self.unchecked.update(outcome.report.unchecked)
            for name, flag in outcome.report.ungranted.items():
                need = outcome.ungranted.get(name, 0), flag
                self.flags[name] = max(need, self.flags.get(name, need))
        case = outcome.case
        needs = [] if case.is_invalid else features_of(case.input) + ["large"] * is_large(case)
        if outcome.undecided:
            self.undecided[outcome.reason.removeprefix("not decided: ")] += 1
        elif outcome.status != "unsupported":
            self.judged.update(needs)
        else:
            self.unsupported[outcome.reason] += 1
            # A build that refuses a booster need not lack the options that this has besides.
            self.refused.update({*needs} & {"boosting", "large"} if "boosting" in needs else needs)

    def shortfall(self, *, judged: bool, lacks_basics: bool) -> str | None:
        """Why these cases make no pass, even if none has failed."""
        if self.undecided:
            return UNDECIDED
        if self.unjudged:
            return NO_SAMPLES
        if not judged:
            return NOTHING
        return NO_BASICS if lacks_basics else None

    def lines(self, *, verbose: bool = True, noun: str = "case") -> Iterator[str]:
        """Unless `verbose`, a long list of one kind is cut short, and says so."""
        if needed := [f"{name} ({n})" for name, n in self.conventions.most_common()]:
            yield f"conventions that passed {noun}s needed: {', '.join(needed)}"
        for name, n in self.ungranted.most_common():
            flag = f"; if it is meant, pass {self.flags[name][1]}" if name in self.flags else ""
            yield f"convention {name}: asked for in {count_of(n, noun)}, and not granted{flag}"
        for (key, meant), n in self.unknown_keys.most_common():
            fate = "not checked" if meant is None else f"checked as {meant}"
            yield f"unknown key {brief(key)} in the replies to {count_of(n, noun)}: {fate}"
        for title, reasons in (
            ("not decided", self.undecided),
            ("unsupported", self.unsupported),
            ("not checked", self.unchecked),
        ):
            lines = [f"{title} ({n}): {reason}" for reason, n in reasons.most_common()]
            if not verbose and lines[MOST_LINES:]:
                lines[MOST_LINES - 1] += f"; and {len(lines) - MOST_LINES} more"
            yield from lines if verbose else lines[:MOST_LINES]
        if self.unanswered:
            yield f"not checked: the queries of {count_of(self.unanswered, noun)}, left unanswered"
        yield from self._refusals(noun)

    def _refusals(self, noun: str) -> Iterator[str]:
        judged = self.judged
        total = judged + self.refused
        refused = [name for name in FEATURES if self.refused[name]]
        if wholly := [name for name in refused if not judged[name]]:
            yield f"not judged, since the build refuses them: {', '.join(wholly)}"
        if partly := [f"{k} ({judged[k]} of {total[k]})" for k in refused if judged[k]]:
            yield f"judged only in part: {', '.join(partly)}"
        if n := self.refused["large"]:
            large = count_of(total["large"], f"large {noun}")
            yield f"the build declined {n:,} of {large}, so a bug of size may go unseen"

    def to_dict(self) -> dict[str, object]:
        flags = {name: flag for name, (_, flag) in self.flags.items()}
        return {
            "conventions": dict(self.conventions.most_common()),
            "ungranted": {
                name: {"cases": n, "flag": flags.get(name)} for name, n in self.ungranted.items()
            },
            "features": {
                name: {"judged": self.judged[name], "unsupported": self.refused[name]}
                for name in (*FEATURES, "large")
            },
            "unknown_keys": {key: n for (key, _), n in self.unknown_keys.items()},
            "unchecked": dict(self.unchecked.most_common()),
            "unanswered": self.unanswered,
        }
