"""What a booster answers. Every step is in binary64, in the order of the rules."""

import numpy as np

from ..exact.arrays import Floats, Ints
from ..spec.boosting.ensemble import Boosting
from .model import Model
from .routes import find_nodes


class Scores:
    """As `fast.answers.Predictor`, for a booster [boosting.answers]."""

    def __init__(self, model: Model) -> None:
        assert isinstance(model.options.ensemble, Boosting)
        self.model = model
        self.loss = model.options.ensemble.loss

    def scores(self, data: Floats) -> Floats:
        """A row for each row of data."""
        model = self.model
        scores = np.tile(np.array(model.initial_scores, np.float64), (len(data), 1))
        for t, (tree, route) in enumerate(zip(model.trees, model.routes, strict=True)):
            assert tree.fits is not None
            with np.errstate(over="ignore", invalid="ignore"):
                scores[:, t % scores.shape[1]] += tree.fits.values.take(find_nodes(route, data))
        return scores

    def values(self, data: Floats) -> Floats:
        return self.scores(data)[:, 0]

    def probabilities(self, data: Floats) -> Floats:
        return self.loss.answers(by_class(self.scores(data)))

    def votes(self, data: Floats) -> Ints:
        return np.asarray(by_class(self.scores(data)).argmax(axis=1))


def by_class(scores: Floats) -> Floats:
    """Under the logistic loss, the first class has minus the second's score."""
    return scores if scores.shape[1] > 1 else np.hstack([-scores, scores])
