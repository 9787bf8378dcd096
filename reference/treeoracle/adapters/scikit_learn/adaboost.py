"""scikit-learn's AdaBoostClassifier: a forest whose weights are replayed [reweighting.rounds]."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ...exact.arrays import Floats, Ints, Mask
from ...model.claims import Answers, Restated
from ...model.dataset import Dataset
from ...model.errors import brief
from ...model.model import Model, Resampling
from ...model.routes import find_nodes
from ...spec.boosting.losses import Softmax
from ..export import Arguments, Export, Foreign, model_with, refuse
from ..probes import with_answers
from . import answers, cart, parameters, samples
from .trees import read_tree

ROUNDS = "reweighting.rounds"
VOTE = "reweighting.vote"
U = 2.0**-53
DROPPED = "the tree that it dropped as no better than chance, which it does not keep"


def export(model: Foreign, arguments: Arguments) -> Export:
    members = cart.members_of(model)
    refuse(
        {
            "the algorithm SAMME.R (set algorithm='SAMME')": (
                getattr(model, "algorithm", None) == "SAMME.R"
            ),
            "AdaBoost on one class": len(model.classes_) < 2,
        }
    )
    dataset = cart.rows_of(model, members[0], arguments)
    votes = [member.tree_.value[:, 0].argmax(axis=1) for member in members]
    replay = Replay(model, dataset)
    by_class = samples.as_fitted(members[0], samples.unweighted(dataset)).row_weights
    samples.expect_rows(members[0], replay.weights * by_class)
    weights = []
    roundings = []
    facts = []
    for t, member in enumerate(members):
        weights.append(replay.weights * by_class)
        roundings.append(replay.roundings)
        facts += replay.round(t, _is_wrong(model, member, votes[t], dataset))
    facts += replay.end(len(members), members[0].class_weight is None)

    whole = cart.model_of(model, members, dataset, weights, arguments, bootstrap=False)
    whole = replace(whole, resampling=Resampling(factors=weights, roundings=roundings))
    whole = model_with(whole, facts, [DROPPED] * replay.dropped_one)
    if cart.can_answer(whole):

        def leaves(queries: Floats) -> Answers:
            return Answers(queries, leaves=np.column_stack([m.apply(queries) for m in members]))

        whole = with_answers(whole, dataset.data, leaves)
        whole = model_with(whole, _of_answers(model, whole, votes))
    return Export(whole, dataset, limits=parameters.limits_of(whole, dataset))


def _is_wrong(model: Foreign, member: Foreign, votes: Ints, dataset: Dataset) -> Mask:
    """For each row, by the votes that the tree states. The judge checks those."""
    ends = find_nodes(read_tree(member, None).shape.route(parameters.CONVENTIONS), dataset.data)
    given = np.fromiter(dataset.schema.classes or (), object)
    return np.asarray(model.classes_.astype(object)[votes[ends]] != given[dataset.labels])


class Replay:
    """The rows' weights, as the model's own trees and their stated weights move them."""

    def __init__(self, model: Foreign, dataset: Dataset) -> None:
        self.model = model
        self.labels = dataset.labels
        self.K = len(model.classes_)
        self.has_weight = dataset.weights > 0
        self._of_sum = 2 * (len(dataset.labels) + 4)
        self.roundings = self._of_sum  # [rounding.reweighting]
        self.has_ended = self.dropped_one = False
        self._normalise(dataset.row_weights.astype(np.float64))

    def _normalise(self, weights: Floats) -> None:
        shares = weights / weights.sum()
        self.weights = shares.clip(min=parameters.EPSILON) * self.has_weight
        if (shares[self.has_weight] < 2 * parameters.EPSILON).any():
            self.roundings += 2 * self._of_sum

    @property
    def _drift(self) -> float:
        """That of a share of the weight."""
        return 2 * (self.roundings + self._of_sum) * U

    @np.errstate(all="ignore")
    def round(self, t: int, is_wrong: Mask) -> list[Restated]:
        model = self.model
        K = self.K
        error = model.estimator_errors_.item(t)
        alpha = model.estimator_weights_.item(t)
        true = float(self.weights[is_wrong].sum() / self.weights.sum())
        due = 1.0
        room = 0.0
        if error > 0:
            logs = np.log([1 - error, 1 / error, K - 1]) * model.learning_rate
            due = float(logs.sum())
            room = 16 * U * (abs(logs).sum() + model.learning_rate)
        goes_on = not self.has_ended and error < 1 - 1 / K
        facts = [
            Restated(
                ROUNDS, "its error", error, "that of its rows", true, t, 0, true * self._drift
            ),
            Restated(ROUNDS, "its weight", alpha, "that which its error gives", due, t, 0, room),
            Restated(ROUNDS, "its being kept", True, "what the errors call for", goes_on, t),
        ]
        moved = np.exp(np.log(self.weights) + alpha * is_wrong)
        self.has_ended = error == 0 or not 0 < moved.sum() < np.inf
        if not self.has_ended:
            self.roundings += 4 * (120 + int(abs(alpha)))
            self._normalise(moved)
        return facts

    def end(self, T: int, weighs_classes_alike: bool) -> Iterator[Restated]:
        """A majority vote is no better than chance only if all classes weigh the same."""
        model = self.model
        rest = model.estimator_weights_[T:].tolist()
        yield Restated(ROUNDS, "the weights of no tree", rest, "0", [0] * len(rest))
        self.dropped_one = T < model.n_estimators and not self.has_ended
        if self.dropped_one and weighs_classes_alike:
            largest = np.bincount(self.labels, self.weights).max().item() / self.weights.sum()
            name = f"the largest class's share after {T} of {model.n_estimators} trees"
            chance = "that at which no tree beats chance"
            yield Restated(ROUNDS, name, largest, chance, 1 / self.K, room=2 * self._drift)
        rounds = len(model.estimator_weights_)
        yield Restated(ROUNDS, "n_estimators", model.n_estimators, "the number of weights", rounds)


def _of_answers(model: Foreign, whole: Model, votes: Sequence[Ints]) -> Iterator[Restated]:
    """[reweighting.vote], at the leaves that the judge checks. Only the worst query is stated."""
    if whole.answers is None or whole.answers.leaves is None:
        return
    queries = whole.answers.queries
    K = len(model.classes_)
    T = len(votes)
    alphas = model.estimator_weights_[:T]
    room = 16 * (T + K + 8) * U
    shares = np.zeros((len(queries), K))
    for own, leaves, alpha in zip(votes, whole.answers.leaves.T, alphas, strict=True):
        shares[np.arange(len(queries)), own.take(leaves, mode="clip")] += alpha / alphas.sum()
    scores = (K * shares - 1) / (K - 1)
    said = answers.predictions(model, queries)
    assert said.predictions is not None
    is_close = scores >= scores.max(axis=1, keepdims=True) - room
    may_lead = (is_close & (said.predictions[:, None] == np.arange(K))).any(axis=1)
    for name, stated, due in (
        ("decision_function", said.scores, np.diff(scores) if K == 2 else scores),
        ("predict_proba", said.probabilities, Softmax().answers(scores / (K - 1))),
        ("predict", said.predictions, np.where(may_lead, said.predictions, scores.argmax(axis=1))),
    ):
        table = np.asarray(stated)
        i = abs(table - due).reshape(len(due), -1).max(axis=1).argmax()
        call = f"{name}({brief(queries[i].tolist())})"
        values = table[i].tolist()
        yield Restated(VOTE, call, values, "what its trees give", due[i].tolist(), room=room)
    with np.errstate(invalid="ignore"):
        mean = alphas @ np.array([m.feature_importances_ for m in model.estimators_]) / alphas.sum()
    own = model.feature_importances_.tolist()
    yield Restated(VOTE, "feature_importances_", own, "its trees' mean", mean.tolist(), room=room)
