"""The criteria in floating point, each with a proven bound on its error."""

from collections.abc import Callable
from functools import partial

from ...model.levels import Level
from .entropy import EntropyScreen
from .gini import GiniScreen
from .loo import LooScreen
from .screen import Screen

SCREENS: dict[str, Callable[[Level], Screen]] = {
    "gini": GiniScreen,
    "entropy": EntropyScreen,
    "loo": LooScreen,
    "loo-uncorrected": partial(LooScreen, uncorrected=True),
}


def screen_for(level: Level) -> Screen:
    """A criterion that is not listed gets the screen that knows nothing."""
    return SCREENS.get(level.options.criterion.name, Screen)(level)
