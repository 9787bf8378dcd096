"""The build's end of the protocol, and the reference as a build."""

import json
import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TextIO

from ..errors import InputError, brief
from ..formats.files import parse_json
from ..growing import grow_model
from ..inputs.features import numeric_column, read_frame
from ..models import AnyModel, DecisionForest, DensityForest, DensityTree
from .cases import CASE_FORMAT, options_of

Build = Callable[[dict[str, Any]], Mapping[str, Any]]  # from a case to its reply


def reference_reply(request: Mapping[str, Any]) -> dict[str, Any]:
    """What the reference answers to a case."""
    reply = {"id": request.get("id")}
    try:
        # Cases hold numbers only, so text is a non-finite number and never a nominal value.
        frame = read_frame(request.get("data"))
        for j, cells in enumerate(frame.columns):
            numeric_column(cells, frame.place(j))
        model = grow_model(
            frame, request.get("labels"), request.get("weights"), options_of(request)
        )
        document = model.to_dict()
        reply |= {key: document[key] for key in ("nodes", "trees") if key in document}
        return reply | _answers(model, request.get("queries"))
    except InputError as error:
        return {"id": reply["id"], "rejected": str(error)}


def _answers(model: AnyModel, queries: Any) -> dict[str, Any]:
    answers: dict[str, Any] = {}
    if isinstance(model, DecisionForest):
        answers["importances"] = model.feature_importances().tolist()
        answers["out_of_bag_accuracy"] = model.out_of_bag_accuracy
    if not queries:
        return answers
    if isinstance(model, DensityTree | DensityForest):
        answers["densities"] = list(map(spelt, model.density(queries).tolist()))
        answers["log_densities"] = list(map(spelt, model.log_density(queries).tolist()))
    else:
        answers["predictions"] = model.predict(queries).tolist()
        answers["probabilities"] = model.predict_proba(queries).tolist()
    return answers


def spelt(number: float) -> float | str:
    """A number as it travels: JSON has none that are not finite."""
    return number if math.isfinite(number) else json.dumps(number)


def serve(build: Build, lines: Iterable[bytes], output: TextIO) -> None:
    for line in lines:
        if line.strip():
            print(json.dumps(_reply(build, line.decode(errors="replace"))), file=output, flush=True)


def _reply(build: Build, line: str) -> Mapping[str, Any]:
    try:
        request = parse_json(line)
    except InputError as error:
        return {"id": None, "rejected": str(error)}
    if not isinstance(request, dict):
        return {"id": None, "rejected": f"a case is a JSON object, not {brief(request)}"}
    if request.get("format") != CASE_FORMAT:
        return {"id": request.get("id"), "unsupported": f"only {CASE_FORMAT} is understood"}
    return build(request)
