"""From a model, its table and a few wishes to a picture file."""

import warnings
from dataclasses import dataclass

from matplotlib import pyplot
from matplotlib.axes import Axes

from ..api.models import AnyModel, DecisionTree, DensityTree, RegressionTree
from ..formats.csv_roles import Training
from ..formats.files import FilePath
from ..model.errors import InputError
from ..show.report import Report
from .canvas import picture_format, save
from .decision_regions import regions
from .densities import density
from .pruning_path import pruning
from .regression import fit
from .score_curve import scores
from .tree_diagram import diagram
from .view import Feature, leading_features

USES = {
    "regions": ("feature",),
    "fit": ("feature",),
    "density": ("feature",),
    "pruning": (),
    "scores": ("feature", "node"),
    "diagram": ("node", "member"),
}
NEEDS = {
    "regions": "needs a classifier",
    "fit": "needs a regression criterion, such as --criterion squared_error",
    "density": "needs --criterion loo, without --generative",
}


@dataclass(frozen=True)
class Request:
    model: AnyModel
    training: Training
    report: Report | None  # if the model came from a file
    feature: list[str] | None
    node: int | None
    member: int | None

    def write(self, kind: str | None, path: FilePath) -> list[str]:
        """Draw and save. Returns whatever the user should know about the result."""
        kind = kind or self._natural_kind()
        for wish in ("feature", "node", "member"):
            if getattr(self, wish) is not None and wish not in USES[kind]:
                raise InputError(f"--{wish} has no meaning for --kind {kind}")
        pyplot.switch_backend("agg")  # which needs no display
        with warnings.catch_warnings(record=True) as caught:
            warnings.filterwarnings("always", "Glyph .* missing")
            ax = self._draw(kind)
            try:
                save(ax, path)
            finally:
                pyplot.close(ax.figure.figure)
        messages = dict.fromkeys(str(warning.message) for warning in caught)
        remarks = [message for message in messages if not message.startswith("Glyph")]
        if len(remarks) < len(messages) and picture_format(path) == "png":
            remarks.append("the font lacks some letters of your names; an .svg file keeps them")
        return remarks

    def _natural_kind(self) -> str:
        model = self.model.model
        if self.member is not None:
            return "diagram"
        if model.is_one_tree and self.node is not None:
            return "diagram" if self.feature is None else "scores"
        if model.is_one_tree and self.feature is None:
            axes = leading_features(model, len(self.training.X.columns))
            if self.report is not None or any(j in model.schema.categories for j in axes):
                return "diagram"
        return self._answers_kind()

    def _answers_kind(self) -> str:
        """The picture of this model's answers."""
        options = self.model.model.options
        return "regions" if options.has_classes else "fit" if options.needs_labels else "density"

    def _features(self) -> list[Feature] | None:
        names = self.training.X.names or ()
        if self.feature is None:
            return None
        return [int(f) if f.isdecimal() and f not in names else f for f in self.feature]

    def _draw(self, kind: str) -> Axes:
        model, features, node = self.model, self._features(), self.node or 0
        X, y, weights = self.training.X, self.training.y, self.training.weights
        if kind == "diagram":
            subject = model if self.report is None else self.report
            return diagram(subject, node=node, member=self.member)
        if kind == "scores":
            if not isinstance(model, DecisionTree | RegressionTree | DensityTree):
                raise InputError("scores are drawn for a single tree, not for a forest")
            if features is not None and len(features) > 1:
                raise InputError("scores are drawn along one feature; give --feature once")
            feature = None if features is None else features[0]
            return scores(model, X, y, node=node, feature=feature, weights=weights)
        if kind == "pruning":
            return pruning(model)
        if kind != (own := self._answers_kind()):
            raise InputError(f"--kind {kind} {NEEDS[kind]}; for this model, try --kind {own}")
        if kind == "density":
            return density(model, X, features=features)
        return (fit if kind == "fit" else regions)(model, X, y, features=features)
