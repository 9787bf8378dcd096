"""The cells that the tables share."""

from collections.abc import Mapping

from peers import Job
from tables import Floats, Table
from timing import race

import treeoracle

Row = tuple[str, ...]
RATIO = ("treeoracle", "peer", "peer's time", "peer / treeoracle")
JUDGED = ("judging it", "growing it", "growing / judging")


def seconds(value: float) -> str:
    return f"{value:.2f} s" if value >= 0.1 else f"{value * 1000:.3g} ms"


def titled(name: str, table: Table) -> str:
    return "{}, {:,} x {:,}".format(name, *table[0].shape)


def versus(ours: Job, rivals: Mapping[str, Job]) -> Row:
    """The cells of RATIO, for the fastest rival."""
    times = race({"ours": ours, **rivals})
    own, peer = times.pop("ours"), min(times, key=times.__getitem__)
    return seconds(own), peer, seconds(times[peer]), f"{times[peer] / own:.2f}"


def judged(fit: Job, table: Table, weights: Floats | None = None) -> Row:
    """The cells of JUDGED, for what `fit` returns."""
    fitted: list[object] = []
    jobs: dict[str, Job] = {
        "growing": lambda: fitted.append(fit()),
        "judging": lambda: treeoracle.assert_conforms(fitted[-1], *table, weights=weights),
    }
    theirs, own = race(jobs).values()
    return seconds(own), seconds(theirs), f"{theirs / own:.2f}"
