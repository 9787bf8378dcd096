"""The build's end of the protocol, and the reference as a build."""

import json
import math
from collections.abc import Callable, Iterable
from typing import Any, TextIO

from ..exact.arrays import Floats
from ..fast.answers import Predictor
from ..fast.grow import grow_model
from ..fast.importance import feature_importances
from ..formats.files import parse_json
from ..formats.frames import encode_queries
from ..formats.tree_writer import trees_of
from ..formats.values import Json, json_object
from ..model.errors import InputError
from ..model.model import Model
from ..model.scores import Scores
from .protocol import CASE_FORMAT, adapter_error, read_request

Build = Callable[[Json], Json]  # from a case to its reply


def reference_reply(request: Json) -> dict[str, Any]:
    """What the reference answers to a case."""
    try:
        case = read_request(request)
        model = grow_model(case.dataset, case.options)
    except InputError as error:
        return {"id": request.get("id"), "rejected": str(error)}
    reply = {"id": request.get("id"), **trees_of(model)}
    reply.pop("box", None)
    if model.is_booster:
        reply["initial_scores"] = list(model.initial_scores or ())
    if case.options.criterion.needs_labels and not model.is_one_tree:
        reply["importances"] = feature_importances(model, case.dataset.data.shape[1])
    if case.options.criterion.has_classes and not model.is_one_tree:
        reply["out_of_bag_accuracy"] = model.out_of_bag_accuracy
    data = encode_queries(case.queries, model)
    return reply | _answers(model, data) if len(data) else reply


def _answers(model: Model, data: Floats) -> dict[str, object]:
    if not model.options.needs_labels:
        estimator = Predictor(model)
        densities = estimator.densities(data)
        logs = estimator.log_densities(data)
        return {"densities": _spelt(densities), "log_densities": _spelt(logs)}
    predictor = Scores(model) if model.is_booster else Predictor(model)
    answers: dict[str, object] = {}
    if model.options.has_classes:
        classes = model.schema.classes or ()
        answers["predictions"] = [classes[c] for c in predictor.votes(data)]
        answers["probabilities"] = predictor.probabilities(data).tolist()
    else:
        answers["predictions"] = predictor.values(data).tolist()
    if isinstance(predictor, Scores):
        answers["scores"] = predictor.scores(data).tolist()
    return answers


def _spelt(numbers: Floats) -> list[float | str]:
    """Numbers as they travel: JSON has none that are not finite."""
    return [x if math.isfinite(x) else json.dumps(x) for x in numbers.tolist()]


def serve(build: Build, lines: Iterable[bytes], output: TextIO) -> None:
    for line in lines:
        if line.strip():
            print(_reply(build, line.decode(errors="replace")), file=output, flush=True)


def _reply(build: Build, line: str) -> str:
    try:
        request = json_object("a case", parse_json(line))
    except InputError as error:
        return json.dumps({"id": None, "rejected": str(error)})
    name = {"id": request.get("id")}
    if request.get("format") != CASE_FORMAT:
        return json.dumps(name | {"unsupported": f"only {CASE_FORMAT} is understood"})
    try:
        return json.dumps(build(request))
    except Exception as error:  # it is ours, and a crash would count against the subject
        return json.dumps(name | adapter_error(error))
