"""What the excuses cost: the gain that a passing tree went without [rounding.harm]."""

from dataclasses import dataclass, field
from fractions import Fraction

import numpy as np

from ...exact.arrays import Mask
from ...exact.bits import digits
from ..rulings import Ruling
from ..search.node import NodeCandidates
from ..search.search import Search

NOTHING = Fraction(0)
ROUNDING = "rounding"  # the name for what needs no convention
BY_CHANCE = ("features_unknown", "unlucky_draws", "random_thresholds")  # `chance` counts these


@dataclass
class Costs:
    """A leaf is charged only for its first split, so the true cost may be higher."""

    lost: dict[str, Fraction] = field(default_factory=dict)  # by the name of the excuse
    gained: Fraction = NOTHING  # by the subject's own splits

    def add_excused(self, node: NodeCandidates, ruling: Ruling, best: int) -> None:
        """Charge the ruling's excuse for what the best candidate gains beyond the node's choice."""
        name = ruling.kind if ruling.verdict == "convention" else ROUNDING
        if name not in BY_CHANCE and (node.own is None or node.own in node.legal):
            own = NOTHING if node.own is None else digits(node.gain(node.own))
            lost = max(digits(node.gain(best)) - own, NOTHING)
            self.lost[name] = self.lost.get(name, NOTHING) + lost

    def add_gains(self, search: Search, illegal: list[Mask]) -> None:
        """Those of a batch's legal splits. They are exact only where floats cannot tell."""
        own = search.own
        splits = np.flatnonzero(own.is_legal & ~np.any(illegal, axis=0))
        least, most = search.gains.range(splits, own.low[splits], own.high[splits])
        is_known = np.isfinite(least) & (most - least <= least.clip(min=0).sum() / 2**20)
        self.gained += Fraction(float(np.nan_to_num(least[is_known].clip(min=0).sum())))
        for node in splits[~is_known].tolist() if self.lost else ():
            alone = NodeCandidates(search, node, own.take(np.array([node])))
            self.gained += max(digits(alone.gain(0)), NOTHING)

    def shares(self) -> dict[str, float]:
        """For each excuse that cost anything, its share of all that the subject could gain."""
        total = self.gained + sum(self.lost.values())
        return {name: float(lost / total) for name, lost in sorted(self.lost.items()) if lost}
