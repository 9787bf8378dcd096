"""Edges that show only where two things meet, each of which has cases of its own."""

from dataclasses import replace

from .drafts import case
from .learners import DENSITY, GINI, POISSON, SQUARED, SQUARED_ERROR


def cases():
    yield side_overflows()
    yield edge_on_the_least_value()
    yield weightless(GINI, "nan", "input.finite", "NaN", data=[[0], [1], ["NaN"]])
    for learner in SQUARED_ERROR, SQUARED:
        yield weightless(learner, "nan-target", "input.targets", "NaN", targets=[1, 2, "NaN"])
    yield weightless(POISSON, "negative-target", "input.targets", "-1", targets=[1, 2, -1])


def general(learner, name, draft):
    return learner.restated(draft, f"general-{learner.family}/{learner.name}-{name}")


def side_overflows():
    """The cut is on the narrow feature, so each leaf keeps the side that binary64 cannot hold.

    The narrow side also brings the densities back to where 0 cannot pass for them.
    """
    draft = case(
        "",
        "leaf.density",
        "A leaf's side that overflows, so that its density is 0.",
        [[-1.5e308, 0], [1.5e308, 0], [-1.5e308, 1e-30], [1.5e308, 1e-30], [1.5e308, 9e-30]],
        "00000",
        max_depth=1,
    )
    return general(DENSITY, "extremes-side-overflows", draft)


def edge_on_the_least_value():
    """No second edge can stand in for this one, whichever bin its value is put in."""
    draft = case(
        "",
        "boosting.bins",
        "A value on an edge binned above it in growth, though not in prediction.",
        [1, 1, 2, 3],
        "0011",
        bin_edges=[[1]],
    )
    return general(SQUARED, "bins-edge-on-the-least-value", draft)


def weightless(learner, name, rule, what, **fault):
    """The fault is in the last row, which a build may drop before it has looked at it."""
    catches = f"Accepting {what} in a row of weight 0."
    draft = case("", rule, catches, [0, 1, 2], "011", weights=[1, 1, 0])
    draft = general(learner, f"invalid-weightless-{name}", draft)
    return replace(draft, input=draft.input | fault)
