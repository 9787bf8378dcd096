"""Judging a graph: through its fitted source if that is given, and otherwise by its own trees."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

import numpy as np

from ...formats.options import read_options
from ...formats.values import Json
from ...judge.findings import Finding
from ...judge.result import Result
from ...model.claims import Answers, Claims, Restated, Stated
from ...model.comparisons import to_float32
from ...model.conventions import Conventions
from ...model.dataset import Dataset, Schema, translate
from ...model.errors import InputError, brief, located
from ...model.model import Model
from ...spec.boosting.ensemble import Boosting
from .. import export_model
from ..comparing.comparison import GRANTABLE, TITLES, Difference, Trial
from ..comparing.models import model_side
from ..comparing.sides import Member, Side
from ..export import Arguments, Assumption, Export, Foreign, model_with, stated_tree
from . import sources
from .graph import load, read_graph
from .running import running, with_trees
from .trees import Trees

NO_NAN = "where missing values go, since X has none; the option missing asks for that too"
# The rule that each kind of difference from the source breaks.
RULES = {
    "trees": "boosting.rounds",
    "value": "leaf.value",
    "threshold": "threshold.left",
    "category": "subset.candidates",
    "missing": "missing.side",
    "label": "leaf.vote",
}


class Ensemble:
    """A graph, with the options that the caller states."""

    def __init__(self, model: Foreign, options: Json) -> None:
        self.graph = graph = read_graph(model := load(model))
        side = running(model)
        self.trees = Trees(graph)
        self.side = with_trees(side, graph, self.trees)
        self.changes = dict(options)
        self.source = self.changes.pop("source", None)
        self.samples = self.changes.pop("samples", None)
        self.schema = Schema(graph.classes, n_features=side.n_features)
        is_boosted = graph.is_transformed or "loss" in self.changes
        is_boosted |= "base_values" in graph.attributes and "criterion" not in self.changes
        self.name = sources.source_name(self.source, graph, self.trees, is_boosted)
        self.is_boosted = is_boosted or self.name in sources.BOOSTERS
        # A leaf of the newer operator has one weight, so a tree is listed once for each class.
        is_repeated = graph.operator == "TreeEnsemble" and not self.is_boosted
        self.n_copies = self.trees.n_scores if is_repeated else 1

    @property
    def stated(self) -> Json:
        """The options by the graph's own form, and then the caller's."""
        K = self.trees.n_scores
        has_classes = self.graph.classes or K > 1 or self.graph.is_transformed
        own: dict[str, object] = {}
        if self.is_boosted:
            own["loss"] = ("softmax" if K > 2 else "logistic") if has_classes else "squared"
        else:
            own["criterion"] = "gini" if has_classes else "squared_error"
            n_trees = len(self.trees.roots) // self.n_copies
            if n_trees > 1 or self.samples is not None or "bootstrap" in self.changes:
                own["n_trees"] = n_trees
        if self.trees.members:
            own |= {"nominal": sorted(self.trees.members), "nominal_splits": "subset"}
        return own | self.changes


def outline(path: Foreign, options: Json) -> Model:
    """What it takes to find a graph's columns in a table."""
    ensemble = Ensemble(path, options)
    return Model(read_options({**ensemble.stated, "missing": True}), (), ensemble.schema)


def export(model: Foreign, arguments: Arguments) -> Export:
    ensemble = Ensemble(model, arguments.options)
    arguments = replace(arguments, options=ensemble.changes)
    if is_named := isinstance(ensemble.source, str | None):
        source = sources.assumed(ensemble.name, ensemble.stated, arguments, ensemble.schema)
    else:
        source = export_model(ensemble.source, arguments)
    categories = source.dataset.schema.categories.values()
    has_missing = np.isnan(source.dataset.data).any() or any(None in own for own in categories)
    missing = bool(ensemble.changes.get("missing") or has_missing)
    facts = []
    if is_named:
        source = _by_its_trees(ensemble, source, missing)
    else:  # the source is judged, and the graph must answer as it does
        sides = model_side(ensemble.source), ensemble.side
        comparison = Trial(sides, None, missing, Conventions().changed(arguments.grants)).run()
        facts = [_fact(own, source.model) for own in comparison.differences.values()]
        source = source._replace(spent=GRANTABLE)
    gaps = [NO_NAN] * (not missing)
    bug = source.bug and source.bug._replace(model=model_with(source.bug.model, facts, gaps))
    return source._replace(model=model_with(source.model, facts, gaps), bug=bug)


def _fact(difference: Difference, model: Model) -> Restated:
    kind, _, row, due, given, tree, node, remark = difference
    name = f"{TITLES[kind]} differs{remark}. For {brief(row.tolist())} the graph's answer"
    tree = None if model.is_one_tree else tree
    return Restated(RULES[kind], name, given, "its source's", due, tree, node)


def _by_its_trees(ensemble: Ensemble, source: Export, missing: bool) -> Export:
    """Its splits are judged, and a booster's leaves. What it answers must be what they imply."""
    like = source.model
    dataset = source.dataset
    members = ensemble.trees.read(dataset.schema.categories)[:: ensemble.n_copies]
    if not missing:
        members = [own._replace(shape=replace(own.shape, missing_left=None)) for own in members]
    thresholds = np.concatenate([member.shape.threshold for member in members])
    conventions = replace(
        like.conventions,
        less_than=ensemble.trees.less_than,
        float32_inputs=like.conventions.float32_inputs or ensemble.side.conventions.float32_inputs,
        float32_thresholds=np.array_equal(to_float32(thresholds), thresholds),
        float32_scores=True,
    )
    whose = "the rules' own" if ensemble.name == sources.RULES else f"{ensemble.name}'s"
    assumed = (
        f"how it was trained, which ONNX does not record: any option not stated is {whose} "
        f"default; state others, or pass {sources.PASS_THE_SOURCE}"
    )
    whole = Model(
        replace(like.options, missing=missing),
        tuple(stated_tree(member.shape, Claims()) for member in members),
        replace(ensemble.schema, categories=dataset.schema.categories),
        conventions=conventions,
        dialect=like.dialect,
        unchecked=(assumed,),
        answers=_answers(ensemble.side, dataset),
    )
    if like.is_booster:
        whole = _booster(whole, ensemble, members, source)
    elif (T := whole.options.ensemble.n_trees) != len(members):
        raise InputError(f"the graph has {len(members)} trees, and not {T}")
    elif whole.options.ensemble.bootstrap and whole.options.seed is None:
        whole = sources.with_samples(whole, dataset, ensemble.samples, ensemble.changes.get("seed"))
    # Whoever names the rules has stated every option, since the specification gives the rest.
    is_assumed = str(ensemble.source).lower() != sources.RULES
    assumption = Assumption(assumed, partial(_by_other_training, ensemble.changes))
    return Export(whole, dataset, limits=source.limits, assumptions=[assumption] * is_assumed)


def _answers(side: Side, dataset: Dataset) -> Answers:
    """For the training rows, which reach every leaf of a right tree."""
    rows = dataset.data.copy()
    for j, values in dataset.schema.categories.items():
        rows[:, j] = np.array(values, np.float64)[rows[:, j].astype(np.int64)]
    with located("the graph"):
        numbers, labels, *_ = side.ask(rows)
    if (classes := dataset.schema.classes) is None:
        if labels is not None or numbers.shape[1] > 1:
            raise InputError("the graph gives a row several answers, but regression has one")
        return Answers(rows, predictions=numbers[:, 0])
    shares = np.hstack([1 - numbers, numbers]) if numbers.shape[1] == 1 else numbers
    votes = None if labels is None else translate(labels.tolist(), classes).astype(np.float64)
    return Answers(rows, predictions=votes, probabilities=shares)


def _booster(whole: Model, ensemble: Ensemble, members: list[Member], source: Export) -> Model:
    """The trees are taken to add to the scores in turn. If they do not, its answers show it."""
    boosting = whole.options.ensemble
    assert isinstance(boosting, Boosting)
    K = boosting.loss.n_scores(source.dataset.schema.n_classes)
    n_rounds, n_left_over = divmod(len(members), K)
    if n_left_over:
        raise InputError(f"the graph's {len(members)} trees are no rounds of {K}, as y would need")
    start = base = np.resize(ensemble.graph.attributes.get("base_values", [0.0]), K)
    if whole.dialect.start_in_leaves:
        start = np.array(source.model.initial_scores)
    trees = []
    for t, (shape, values, _) in enumerate(members):
        leaves = np.flatnonzero(shape.is_leaf)
        steps = values[leaves].sum(axis=1) + (base[t] - start[t] if t < K else 0)
        trees.append(stated_tree(shape, Claims(value=Stated(leaves, steps))))
    asked = ensemble.changes.get("n_rounds") or n_rounds
    whole = replace(
        whole,
        options=replace(whole.options, ensemble=replace(boosting, n_trees=n_rounds)),
        trees=tuple(trees),
        initial_scores=tuple(start.tolist()),
        restated=(
            Restated("boosting.rounds", "its number of rounds", n_rounds, "n_rounds", asked),
        ),
    )
    if boosting.loss.has_classes and not ensemble.graph.is_transformed:
        gap = "its answers, since it has no post-transform and gives raw scores"
        return replace(whole, answers=None, unchecked=(*whole.unchecked, gap))
    return whole


def _by_other_training(stated: Json, result: Result) -> Iterable[Finding]:
    """Other settings, weights or samples could explain any finding but two kinds.

    One is that a stated depth or number of rounds is not kept. The other is a wrong answer where
    all else is right, and where the answers are settled: by a booster's leaves, or by pure ones.
    """
    are_settled = result.subject.is_booster or set(result.stop_rules) == {"stop.pure"}
    if are_settled and all(found.kind == "wrong answer" for found in result.findings):
        return ()
    kept = {"stop.max_depth": "max_depth", "boosting.rounds": "n_rounds"}
    return (found for found in result.findings if kept.get(found.rule) not in stated)
