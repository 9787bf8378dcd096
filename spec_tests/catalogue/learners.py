"""Restating a case of a Gini tree for another kind of learner."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Learner:
    name: str
    family: str
    learns: str  # "classes", "two classes", "three classes", "targets" or "nothing"
    options: dict  # a case's own options take their place

    def restated(self, draft, case_id):
        """The same rows and options. Targets are the labels plus 1, which Poisson allows too."""
        stated = {key: v for key, v in draft.input["options"].items() if key != "criterion"}
        table = draft.input | {"options": self.options | stated}
        labels = table.pop("labels")
        if self.learns == "classes":
            table["labels"] = labels
        elif self.learns == "two classes":
            table["labels"] = [label % 2 for label in labels]
        elif self.learns == "three classes":
            table["labels"] = with_third_class(labels)
        elif self.learns == "targets":
            table["targets"] = [label + 1 for label in labels]
        if self.family == "boosting":
            table["options"].pop("nominal_splits", None)  # it knows subsets only
        return replace(draft, id=case_id, input=table)


def with_third_class(labels):
    """Many builds have no softmax for two classes, so one class gives a row to a third.

    The other class keeps its rows, and so its trees are those that the case is about.
    """
    spare = [i for i, label in enumerate(labels) if labels.count(label) > 1]
    if set(labels) != {0, 1} or not spare:
        return labels
    return [2 if i == spare[-1] else label for i, label in enumerate(labels)]


def regression(criterion):
    options = {"criterion": criterion, "regression": True}
    return Learner(criterion.replace("_", "-"), "regression", "targets", options)


def forest(tree):
    """Without a bootstrap, each tree meets the very rows that the case is about."""
    options = tree.options | {"n_trees": 2, "max_features": "all", "bootstrap": False}
    return Learner(tree.name, "forests", tree.learns, options)


def booster(loss, learns):
    """The second round shows where the first one sent the training rows."""
    options = {"criterion": "second_order", "loss": loss, "n_rounds": 2, "learning_rate": 0.5}
    return Learner(loss, "boosting", learns, options | {"max_depth": 6, "l2": 0})


GINI = Learner("gini", "classification", "classes", {"criterion": "gini"})
ENTROPY = Learner("entropy", "classification", "classes", {"criterion": "entropy"})
DENSITY = Learner("loo", "density", "nothing", {"criterion": "loo", "min_samples_split": 2})
SQUARED_ERROR = regression("squared_error")
ABSOLUTE_ERROR = regression("absolute_error")
POISSON = regression("poisson")
FOREST = forest(GINI)
ENTROPY_FOREST = forest(ENTROPY)
DENSITY_FOREST = forest(DENSITY)
REGRESSION_FOREST = forest(SQUARED_ERROR)
GENERATIVE = Learner(
    "generative", "forests", "classes", DENSITY_FOREST.options | {"generative": True}
)
SQUARED = booster("squared", "targets")
LOGISTIC = booster("logistic", "two classes")
SOFTMAX = booster("softmax", "three classes")
REGRESSIONS = (SQUARED_ERROR, ABSOLUTE_ERROR, POISSON)
BOOSTERS = (SQUARED, LOGISTIC, SOFTMAX)
