"""The requests and replies of docs/protocol.md, checked into typed values."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ..formats.frames import encode, read_frame
from ..formats.training import read_training
from ..formats.tree_reader import read_trees
from ..formats.values import Json, as_floats, json_object
from ..model.claims import Answers
from ..model.dataset import Dataset, Schema
from ..model.errors import InputError, brief
from ..model.model import Model
from ..model.wording import plain
from ..spec.arrays import Floats
from ..spec.options import Options

CASE_FORMAT = "treeoracle-case/1"
BODIES = ("nodes", "trees", "rejected", "unsupported")
TREE_KEYS = ("nodes", "trees", "box", "out_of_bag_accuracy", "conventions")
QUERY_KEYS = ("predictions", "probabilities", "densities", "log_densities")


class Garbled(Exception):
    """What came back is no reply to the case, or its answers do not fit the queries."""


@dataclass(frozen=True)
class Request:
    dataset: Dataset
    options: Options
    queries: Floats


@dataclass(frozen=True)
class Refusal:
    kind: Literal["rejected", "unsupported"]
    reason: str


def options_of(request: Json) -> Json:
    """The options of a case as a tree file states them, `nominal` among them."""
    options = json_object("options", request.get("options") or None)
    return {**options, "nominal": request["nominal"]} if "nominal" in request else options


def read_request(request: Json) -> Request:
    # Cases hold numbers only, so text is a non-finite number and never a nominal value.
    frame = read_frame(request.get("data"))
    D = encode(frame, ())[0].shape[1]
    options = {"seed": 0, **options_of(request)}
    training = read_training(frame, request.get("labels"), request.get("weights"), options)
    queries = encode(read_frame(request.get("queries") or np.zeros((0, D))), ())[0]
    if queries.shape[1] != D:
        raise InputError(f"the queries have {queries.shape[1]} columns, but the data has {D}")
    return Request(*training, queries)


def read_envelope(reply: object, case_id: str) -> Json | Refusal:
    """Whether the reply belongs to the case, and whether it has any tree."""
    if not isinstance(reply, Mapping):
        raise Garbled(f"the reply is not a JSON object: {brief(reply)}")
    if reply.get("id") != case_id:
        raise Garbled(f"the reply's id is {brief(reply.get('id'))}, not that of the case")
    stated = json_object("a reply", reply)
    if len(stated.keys() & BODIES) != 1:
        raise Garbled(f"a reply has exactly one of the keys {', '.join(BODIES)}")
    if (text := stated.get("rejected", stated.get("unsupported"))) is None:
        return stated
    reason = plain(text[:200]) if isinstance(text, str) else brief(text)
    return Refusal("rejected" if "rejected" in stated else "unsupported", reason)


def read_reply_trees(reply: Json, options: Options) -> Model:
    """Its options are the case's: a build cannot choose easier ones."""
    trees, conventions = reply.get("trees"), json_object("conventions", reply.get("conventions"))
    own_samples = isinstance(trees, list) and any(
        isinstance(t, dict) and "weights" in t for t in trees
    )
    if own_samples and conventions.get("features_unknown"):
        options = replace(options, seed=None)
    return read_trees({key: reply[key] for key in TREE_KEYS if key in reply}, options, Schema())


def read_answers(reply: Json, queries: Floats) -> Answers:
    def listed(key: str) -> list[object] | None:
        if key not in reply or not len(queries):
            return None
        if not isinstance(stated := reply[key], list) or len(stated) != len(queries):
            raise Garbled(f"{key} must list an answer for each of the {len(queries)} queries")
        return stated

    predictions, probabilities, densities, logs = map(listed, QUERY_KEYS)
    return Answers(
        queries,
        predictions=as_floats(predictions) if predictions else None,
        probabilities=list(map(as_floats, probabilities)) if probabilities else None,
        densities=as_floats(densities) if densities else None,
        log_densities=as_floats([-np.inf if x is None else x for x in logs]) if logs else None,
        importances=as_floats(reply["importances"]) if "importances" in reply else None,
    )
