"""The criteria in floating point, each with a proven bound on its error."""

from ..rows.levels import Level
from .absolute_error import AbsoluteErrorScreen
from .entropy import EntropyScreen
from .gini import GiniScreen
from .loo import LooScreen
from .poisson import PoissonScreen
from .real_loo import RealLooScreen
from .screen import Screen
from .second_order import SecondOrderScreen
from .squared_error import SquaredErrorScreen

SCREENS: dict[str, type[Screen]] = {
    "gini": GiniScreen,
    "entropy": EntropyScreen,
    "squared_error": SquaredErrorScreen,
    "absolute_error": AbsoluteErrorScreen,
    "poisson": PoissonScreen,
    "second_order": SecondOrderScreen,
    "loo": LooScreen,
    "loo-uncorrected": LooScreen,
}


def screen_for(level: Level) -> type[Screen]:
    """A criterion that is not listed gets the screen that knows nothing."""
    screen = SCREENS.get(level.options.criterion.name, Screen)
    return RealLooScreen if screen is LooScreen and level.factor is not None else screen
