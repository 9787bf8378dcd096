"""From a model, its table and the flags of the command line to a picture file."""

import inspect
import warnings
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from matplotlib import pyplot
from matplotlib.axes import Axes

from ..api.models import AnyModel
from ..formats.csv.roles import Training
from ..formats.files import FilePath
from ..model.errors import InputError
from ..model.model import Model
from ..show.report import Report
from .canvas import picture_format, save
from .decision_regions import regions
from .densities import density
from .pruning_path import pruning
from .regression import fit
from .score_curve import scores
from .steps import answers_picture, growth
from .tree_diagram import diagram
from .view import leading_features

Picture = Callable[..., Axes]
Flags = dict[str, Any]  # those that were given, by the keyword that each stands for
PICTURES: tuple[Picture, ...] = regions, fit, density, scores, diagram, growth, pruning


def draw(
    model: AnyModel, training: Training, report: Report | None, kind: str | None, flags: Flags
) -> Axes:
    """`report` is there if the model came from a file. A picture takes the flags that it names."""
    X = training.X
    named = {picture.__name__: picture for picture in PICTURES}
    picture = named[kind] if kind else _natural(model.model, len(X.columns), report, flags)
    if "features" in flags:
        names = X.names or ()
        features = [int(f) if f.isdecimal() and f not in names else f for f in flags["features"]]
        flags["features"] = features
        if picture is scores:
            if len(flags.pop("features")) > 1:
                raise InputError("scores are drawn along one feature; give --feature once")
            flags["feature"] = features[0]
    keywords = inspect.signature(picture).parameters
    if unused := flags.keys() - keywords:
        flag = min(unused).removesuffix("s")
        raise InputError(f"--{flag} has no meaning for --kind {picture.__name__}")

    if picture is diagram:
        if (i := flags.get("row")) is not None:
            if i not in range(len(X.columns[0])):
                raise InputError(f"the table has no row {i}; the first is 0")
            flags["row"] = replace(X, columns=[column[i : i + 1] for column in X.columns])
        return diagram(model if report is None else report, **flags)
    if picture is pruning:
        return pruning(model)
    table = {name: getattr(training, name) for name in ("X", "y", "weights") if name in keywords}
    return picture(model, **table, **flags)


def _natural(model: Model, D: int, report: Report | None, flags: Flags) -> Picture:
    """The picture that suits the model and the flags."""
    if "steps" in flags:
        return growth
    if "node" in flags and "features" in flags:
        return scores
    if flags.keys() & {"node", "member", "row"}:
        return diagram
    has_nominal_axis = model.schema.categories.keys() & leading_features(model, D)
    if model.is_one_tree and not flags and (report is not None or has_nominal_axis):
        return diagram
    return answers_picture(model)


def write(drawing: Callable[[], Axes], path: FilePath) -> list[str]:
    """Draw and save. Returns whatever the user should know about the result."""
    pyplot.switch_backend("agg")  # which needs no display
    with warnings.catch_warnings(record=True) as caught:
        warnings.filterwarnings("always", "Glyph .* missing")
        try:
            save(drawing(), path)
        finally:
            pyplot.close()
    messages = dict.fromkeys(str(warning.message) for warning in caught)
    remarks = [message for message in messages if not message.startswith("Glyph")]
    if len(remarks) < len(messages) and picture_format(path) == "png":
        remarks.append("the font lacks some letters of your names; an .svg file keeps them")
    return remarks
