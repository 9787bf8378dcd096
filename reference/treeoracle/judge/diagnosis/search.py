"""Finding the fewest mistakes under which a learner agrees with every clue."""

import math
from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import islice
from random import Random
from typing import NamedTuple

from ...spec.criteria import CRITERIA
from .clues import RIGHT, Aspect, Clue
from .learner import Learner, Mistake
from .replay import MOST_CELLS, TEST_CELLS

# A build may have a mistake in its code for some criteria, or for one kind of tree. Each scope has
# its words, and the `Subject.traits` of which a subject in it has one.
_CRITERIA = (
    ("gini", "entropy"),
    ("loo", "loo-uncorrected"),
    ("squared_error", "absolute_error", "poisson"),
    ("squared_error", "poisson"),
    *((name,) for name in CRITERIA),
)
SCOPES = {
    "outside density trees": {"decision", "regression"},
    "under max_leaf_nodes": {"max_leaf_nodes"},
    "under ccp_alpha": {"ccp_alpha"},
} | {f"under {' and '.join(names)}": set(names) for names in _CRITERIA}
SMALL_CELLS = 100_000  # of a node at which every mistake can be tried
PROBES, RANKED, RANKING_CLUES, KEPT = 6, 12, 16, 3


class Term(NamedTuple):
    mistake: Mistake
    scope: str = ""  # where it is made; empty for everywhere

    def __str__(self) -> str:
        return self.mistake.cause + (f" ({self.scope})" if self.scope else "")


Supposition = tuple[Term, ...]


def _is_in(clue: Clue, scope: str) -> bool:
    return not scope or not SCOPES[scope].isdisjoint(clue.subject.traits)


class Search:
    """It stops looking further once it has tested `effort` cells in vain."""

    def __init__(self, mistakes: Sequence[Mistake], most_together: int, effort: int) -> None:
        self.mistakes, self.most_together = mistakes, most_together
        self.effort = self._allowance = effort
        self.nearest: list[Supposition] = []  # the best of those that failed
        self._bearing = {a: {m for m in mistakes if m.learner.departs_in(*a.value)} for a in Aspect}
        self._learners: dict[tuple[Mistake, ...], Learner] = {(): RIGHT}
        self._chances: dict[tuple[Clue, tuple[Mistake, ...]], float] = {}
        self._refuters: list[Clue] = []

    def _made(self, clue: Clue, supposition: Supposition) -> tuple[Mistake, ...]:
        bearing = self._bearing[clue.aspect]
        return tuple(m for m, scope in supposition if m in bearing and _is_in(clue, scope))

    def learner(self, mistakes: tuple[Mistake, ...]) -> Learner:
        if mistakes not in self._learners:
            self._learners[mistakes] = reduce(Learner.joined, (m.learner for m in mistakes))
        return self._learners[mistakes]

    def chance(self, clue: Clue, supposition: Supposition) -> float:
        key = clue, self._made(clue, supposition)
        if key not in self._chances:
            learner, memory = self.learner(key[1]), clue.subject.memory
            cells, memory.regrown = clue.cells_for(learner), 0
            self._chances[key] = clue.chance(learner) if cells <= MOST_CELLS else 0
            self.effort -= (
                TEST_CELLS * clue.n_nodes + cells * (cells <= MOST_CELLS) + memory.regrown
            )
        return self._chances[key]

    def agrees(self, clue: Clue, supposition: Supposition) -> bool:
        """A sound node is no evidence if even the right learner would not repeat it."""
        if clue.faults:
            self.chance(clue, ())  # it is needed later, and the node's cuts are at hand now
            return self.chance(clue, supposition) > 0
        if not self._made(clue, supposition):
            return True
        if self.chance(clue, supposition) > 0:
            return True
        # A node that is too large to test might refute the supposition, which so stays unproven.
        return clue.cells <= MOST_CELLS and not self.chance(clue, ())

    def is_wrong(self, clue: Clue) -> bool:
        return bool(clue.faults) and not self.chance(clue, ())

    def explain(self, suspects: Sequence[Clue], sound: Sequence[Clue]) -> list[Supposition]:
        """All the smallest suppositions that agree with these clues, if one of them is proven.

        Each round adds a mistake to the few suppositions that came nearest in the round before.
        """
        suspects, sound = _in_testing_order(suspects), _in_testing_order(sound)
        one_each = {clue.subject.traits: clue for clue in (*suspects, *sound)}.values()
        # Of scopes that hold the same subjects, the last is kept, unless they hold them all.
        by_members = {tuple(_is_in(c, scope) for c in one_each): scope for scope in SCOPES}
        scopes = ["", *(scope for own, scope in by_members.items() if any(own) and not all(own))]
        nearest: list[Supposition] = [()]
        self.effort = max(self.effort, self._allowance // 8)
        for size in range(1, self.most_together + 1):
            # What explains every clue explains the first, which is cheap to ask.
            grown = self._extensions(nearest, suspects, 1, scopes)
            if proofs := self._confirmed(grown, suspects, sound):
                rivals = sorted(proofs, key=lambda s: proofs[s] < 1)
                return rivals if proofs[rivals[0]] == 1 else []
            if size == self.most_together:
                break
            grown = self._extensions(nearest, suspects, PROBES, scopes)
            clues = [
                *suspects[:RANKING_CLUES],
                *sound[:RANKING_CLUES],
                *self._refuters[-RANKING_CLUES:],
            ]
            nearest = self._best(sorted(grown, key=lambda s: -grown[s]), clues)
            if not nearest:
                break
            self.nearest += [s for s in nearest[:1] if not _looseness(s)]
        return []

    def _extensions(
        self,
        bases: Sequence[Supposition],
        suspects: Sequence[Clue],
        n_probes: int,
        scopes: Sequence[str],
    ) -> dict[Supposition, int]:
        """Those with one more mistake that mend some of a base's first misfits, and how many."""
        found = {}
        for base in bases:
            misfits = list(islice((c for c in suspects if not self.agrees(c, base)), n_probes))
            taken = {step for term in base for step in term.mistake.learner.changes}
            # Every mistake gets its turn alone, lest a rival be named for coming earlier.
            is_owed = not base and n_probes == 1 and all(map(_is_small, misfits))
            for mistake in self.mistakes:
                if (is_owed or self.effort > 0) and taken.isdisjoint(mistake.learner.changes):
                    mended = [c for c in misfits if self.agrees(c, (*base, Term(mistake)))]
                    for scope in scopes:
                        if n := sum(_is_in(c, scope) for c in mended):
                            found[*base, Term(mistake, scope)] = n
        return found

    def _confirmed(
        self, grown: Iterable[Supposition], suspects: Sequence[Clue], sound: Sequence[Clue]
    ) -> dict[Supposition, float]:
        """Of each set of causes, the first form and widest scope that hold, with its `_proof`."""
        proofs: dict[Supposition, float] = {}
        own = {*suspects, *sound}
        for supposition in sorted(grown, key=_looseness):
            outdone = any(
                _causes(known) == _causes(supposition)
                or (proof == 1 and _looseness(known) < _looseness(supposition))
                for known, proof in proofs.items()
            )
            if outdone or (len(supposition) > 1 and self.effort < -self._allowance // 4):
                continue
            effort = self.effort
            if not self._holds(supposition, [*(c for c in self._refuters if c in own), *suspects]):
                continue
            if (proof := self._proof(supposition, suspects)) and self._holds(supposition, sound):
                proofs[supposition], self.effort = proof, effort
        return proofs

    def _holds(self, supposition: Supposition, clues: Sequence[Clue]) -> bool:
        refuter = next((clue for clue in clues if not self.agrees(clue, supposition)), None)
        if refuter is not None and refuter not in self._refuters:
            self._refuters.append(refuter)
        return refuter is None

    def _proof(self, supposition: Supposition, suspects: Sequence[Clue]) -> float:
        """The share of the evidence due that its least needed mistake has. Several need more."""
        least = 1.0
        for term in supposition:
            rest = tuple(other for other in supposition if other != term)
            due, bits = term.mistake.proof + 3 * len(rest), 0.0
            for clue in suspects:
                if bits < due and not self.agrees(clue, rest):
                    bits -= math.log2(self.chance(clue, supposition))
            least = min(least, bits / due)
        return least

    def _best(
        self, suppositions: Sequence[Supposition], clues: Sequence[Clue]
    ) -> list[Supposition]:
        mistakes = set(islice(dict.fromkeys(s[-1].mistake for s in suppositions), RANKED))
        misfits = {
            s: sum(not self.agrees(clue, s) for clue in clues)
            for s in suppositions
            if s[-1].mistake in mistakes and self.effort > 0
        }
        best: dict[frozenset[str], Supposition] = {}
        for supposition in sorted(misfits, key=lambda s: (misfits[s], _looseness(s))):
            best.setdefault(_causes(supposition), supposition)
        return list(best.values())[:KEPT]


def _is_small(clue: Clue) -> bool:
    return clue.cells <= SMALL_CELLS and (clue.aspect is not Aspect.PRUNING or clue.n_nodes == 1)


def _causes(supposition: Supposition) -> frozenset[str]:
    return frozenset(term.mistake.cause for term in supposition)


def _looseness(supposition: Supposition) -> int:
    return sum(term.mistake.is_loose for term in supposition)


def _in_testing_order(clues: Sequence[Clue]) -> list[Clue]:
    """Mixed, and the first few by their cost, so that most suppositions fall to a small node."""
    mixed = Random(0).sample(clues, len(clues))
    mixed.sort(key=lambda clue: not clue.faults and clue.cells > SMALL_CELLS)
    return [
        *sorted(mixed[:64], key=lambda clue: clue.n_nodes + clue.cells // TEST_CELLS),
        *mixed[64:],
    ]
