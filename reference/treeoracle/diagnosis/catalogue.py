"""Every mistake that can be named. To add one, add an entry to the file of its kind."""

from . import of_answers, of_boosters, of_cuts, of_data, of_formulas, of_options
from .question import Mistake, Question


def catalogue(alone: Question | None = None) -> list[Mistake]:
    """The likeliest come first, and the slow ones last, so that they cannot use up the effort.

    A subject that is diagnosed `alone`, and not in a run, lends its own numbers to some of them.
    """
    return [
        *of_options.mistakes(alone),
        *of_data.mistakes(alone),
        *of_boosters.mistakes(),
        *of_answers.mistakes(),
        *of_cuts.mistakes(alone),
        *of_formulas.mistakes(),
    ]
