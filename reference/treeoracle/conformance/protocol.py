"""The requests and replies of docs/validate/protocol.md, checked into typed values."""

import difflib
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..exact.arrays import Floats, Ints
from ..formats.frames import encode, read_frame
from ..formats.options import capped, read_conventions
from ..formats.training import read_training
from ..formats.tree_reader import read_trees
from ..formats.values import Json, as_floats, flag, json_object
from ..model.claims import Answers
from ..model.conventions import Conventions, Grants
from ..model.dataset import Dataset, Schema
from ..model.errors import InputError, InternalError, brief
from ..model.model import Model
from ..model.wording import plain
from ..spec.boosting.ensemble import Boosting
from ..spec.criteria import CRITERIA
from ..spec.options import Options

CASE_FORMAT = "treeoracle-case/1"
BODIES = ("nodes", "trees", "rejected", "unsupported")
TREE_KEYS = ("nodes", "trees", "grown", "box", "out_of_bag_accuracy", "conventions")
# Only cases have these options. They tell a build that does not know them to say `unsupported`.
MARKERS = ("regression", "real_weights")
REGRESSION_CRITERIA = tuple(name for name, c in CRITERIA.items() if c.kind == "regression")
PER_ROW = ("data", "labels", "targets", "weights")
CLASS_ANSWERS = "predictions", "probabilities"
DENSITY_ANSWERS = "densities", "log_densities"


class Garbled(Exception):
    """What came back is no reply to the case, or its answers do not fit the queries."""


@dataclass(frozen=True)
class Request:
    dataset: Dataset
    options: Options
    queries: Floats


def options_of(request: Json) -> Json:
    """The options of a case as a tree file states them, `nominal` among them."""
    stated = json_object("options", request.get("options") or None)
    options = {key: value for key, value in stated.items() if key not in MARKERS}
    return {**options, "nominal": request["nominal"]} if "nominal" in request else options


def read_request(request: Json) -> Request:
    stated = json_object("options", request.get("options") or None)
    regression, real, missing = (flag(k, stated.get(k, False)) for k in (*MARKERS, "missing"))
    if regression != (stated.get("criterion") in REGRESSION_CRITERIA):
        raise InputError("a case states regression if, and only if, its criterion is of regression")
    # Cases hold numbers only, so text is a non-finite number and never a nominal value.
    frame = read_frame(request.get("data"))
    encode(frame, (), missing, "; a missing value is null, and needs the option missing")
    D = len(frame.columns)
    y = request.get("targets" if regression or stated.get("loss") == "squared" else "labels")
    training = read_training(frame, y, request.get("weights"), {"seed": 0, **options_of(request)})
    if training[0].factors is not None and not real:
        raise InputError(
            "without real_weights, the weights must be whole numbers that add up to at most 2^53"
        )
    queries = encode(read_frame(request.get("queries") or np.zeros((0, D))), (), missing)[0]
    if queries.shape[1] != D:
        raise InputError(f"the queries have {queries.shape[1]} columns, but the data has {D}")
    return Request(*training, queries)


@dataclass(frozen=True)
class Reply:
    """It belongs to its case, and has one body. The rest is checked as it is read."""

    kind: str  # one of BODIES
    stated: Json

    @property
    def reason(self) -> str:
        """For a refusal."""
        text = self.stated[self.kind]
        return plain(text[:200]) if isinstance(text, str) else brief(text)

    @property
    def has_samples(self) -> bool:
        trees = self.stated.get("trees")
        return isinstance(trees, list) and any(
            isinstance(tree, dict) and tree.get("weights") is not None for tree in trees
        )

    @property
    def has_answers(self) -> bool:
        return any(key in self.stated for key in (*CLASS_ANSWERS, *DENSITY_ANSWERS, "scores"))

    def with_known_keys(self, request: Request) -> tuple["Reply", dict[str, str | None]]:
        """The reply without the keys that mean nothing for this case, and those keys.

        Answers under a misspelt key are kept under the right one, so that they are checked.
        """
        options = request.options
        answers = [*(CLASS_ANSWERS if options.has_classes else DENSITY_ANSWERS)]
        if options.criterion.kind == "regression" and not options.has_classes:
            answers = ["predictions"]
        answers += ["scores", "initial_scores"] if isinstance(options.ensemble, Boosting) else []
        answers += ["importances", "leaves"] if options.criterion.needs_labels else []
        known = {"id", *BODIES, *TREE_KEYS, *answers}
        kept = {key: value for key, value in self.stated.items() if key in known}
        unknown: dict[str, str | None] = {str(k): None for k in self.stated if k not in known}
        for key in unknown:
            absent = [name for name in answers if name not in kept and name[0] == key[:1].lower()]
            close = difflib.get_close_matches(key.lower(), absent, n=1, cutoff=0.75)
            if close and isinstance(self.stated.get(key), list):
                kept[close[0]] = self.stated[key]
                unknown[key] = close[0]
        return Reply(self.kind, kept), unknown

    def conventions(self, allowed: Grants) -> Conventions:
        """Those that count."""
        asked = read_conventions(self.stated.get("conventions"))
        return asked.under(capped(asked, allowed))

    def model(self, options: Options) -> Model:
        """Its options are the case's: a build cannot choose easier ones."""
        trees = {
            key: self.stated[key] for key in self.stated.keys() & {*TREE_KEYS, "initial_scores"}
        }
        return read_trees(trees, options, Schema())

    def answers(self, queries: Floats) -> Answers:
        def listed(key: str) -> list[object] | None:
            if key not in self.stated or not len(queries):
                return None
            if not isinstance(stated := self.stated[key], list) or len(stated) != len(queries):
                raise Garbled(f"{key} must list an answer for each of the {len(queries)} queries")
            return stated

        predictions, probabilities, densities, logs = map(listed, CLASS_ANSWERS + DENSITY_ANSWERS)
        leaves = listed("leaves")
        scores = listed("scores")
        importances = self.stated.get("importances")
        return Answers(
            queries,
            predictions=as_floats(predictions) if predictions else None,
            probabilities=list(map(as_floats, probabilities)) if probabilities else None,
            densities=as_floats(densities) if densities else None,
            log_densities=as_floats([-np.inf if x is None else x for x in logs]) if logs else None,
            importances=None if importances is None else as_floats(importances),
            leaves=self._leaves(leaves) if leaves else None,
            scores=list(map(as_floats, scores)) if scores else None,
        )

    def _leaves(self, stated: list[object]) -> Ints:
        trees = self.stated.get("trees")
        rows = stated if isinstance(trees, list) else [[node] for node in stated]
        T = len(trees) if isinstance(trees, list) else 1
        nodes = list(map(as_floats, rows))
        if not all(len(own) == T and (own == own.clip(0, 2**31).round()).all() for own in nodes):
            raise Garbled("leaves must give, for each query, the index of a node in each tree")
        return np.array(nodes, np.int64)


def read_reply(document: object, case_id: str) -> Reply:
    if not isinstance(document, Mapping):
        raise Garbled(f"the reply is not a JSON object: {brief(document)}")
    if document.get("id") != case_id:
        raise Garbled(f"the reply's id is {brief(document.get('id'))}, not that of the case")
    stated = json_object("a reply", document)
    if len(bodies := [key for key in BODIES if key in stated]) != 1:
        raise Garbled(
            f"a reply has exactly one of the keys {', '.join(BODIES)}; "
            f"this one has {brief(list(stated))}"
        )
    reply = Reply(bodies[0], stated)
    if stated.get("adapter_error") is True:
        raise InternalError(f"no verdict, since {plain(case_id)} ended in an {reply.reason}")
    return reply


def adapter_error(error: Exception) -> dict[str, object]:
    """The body of a reply that blames our own code, and so ends the run without a verdict."""
    reason = f"adapter error: {type(error).__name__}: {error}"
    return {"unsupported": reason, "adapter_error": True}
