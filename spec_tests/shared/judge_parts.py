"""The one way by which tests reach inside the judge, so that only this file follows its changes."""

import sys
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from treeoracle.formats.training import read_dataset, training_frame
from treeoracle.formats.tree_reader import read_model
from treeoracle.judge.boosting.judgement import BoosterJudgement
from treeoracle.judge.chance import bootstraps
from treeoracle.judge.chance.features import DrawnFeatures
from treeoracle.judge.judgement import Judgement
from treeoracle.judge.problem import prepare
from treeoracle.judge.rule.nodes import NodeRulings
from treeoracle.judge.search.digits import Digits
from treeoracle.judge.search.formulas.medians import first_past
from treeoracle.judge.search.node import each_node, separate_layers
from treeoracle.judge.search.runs import nested_layers, stable_order
from treeoracle.judge.search.standings import Standing, Standings
from treeoracle.model.densities import log_densities
from treeoracle.spec.splits import Test

__all__ = ["Digits", "Standing", "first_past", "log_densities", "stable_order"]

quietly = np.errstate(all="ignore")  # as the judge runs all of its parts
rarity_of_a_count = bootstraps._rarity


def set_constant(monkeypatch, name, value):
    """In every module of the judge that has it."""
    modules = [own for key, own in sys.modules.items() if key.startswith("treeoracle.judge.")]
    owners = [module for module in modules if hasattr(module, name)]
    assert owners, name
    for module in owners:
        monkeypatch.setattr(module, name, value)


def examine_every_node_by_itself(monkeypatch):
    """No node that needs a search is then passed in bulk."""
    monkeypatch.setattr(NodeRulings, "plain_marks", lambda _: [])


def problem_of(file, X, y=None, weights=None, conventions=None, exhaustive=False):
    model = read_model(file, {})
    dataset = read_dataset(training_frame(X, model.schema), y, weights, model.options)
    return prepare(model, dataset, strict=False, exhaustive=exhaustive, grants=conventions)


@quietly
def batch_of(problem):
    """The first, which holds all the trees of a small model."""
    return next((BoosterJudgement if problem.model.is_booster else Judgement)(problem).batches())


def root_of(batch, t):
    """The number in the batch of a tree's root."""
    return batch.first.item(t)


def gradients_of(batch, t):
    """A booster's g and h, as two columns."""
    return np.column_stack([batch.gradients[t].g, batch.gradients[t].h])


# The search


class Listed(NamedTuple):
    """A legal candidate, with the ranges that floats give its score and its gain."""

    test: Test
    low: float
    high: float
    least_gain: float
    most_gain: float


@quietly
def legal_candidates(batch, nodes, nested):
    """Those of each node. Nested layers merge the children's sums; the others start from rows."""
    search = batch.search
    layers = (nested_layers if nested else separate_layers)(batch.walk, np.array(nodes))
    listed = defaultdict(list)
    for found in search.candidates(layers):
        ends = found.low, found.high, *search.gains.range(found.node, found.low, found.high)
        for c in np.flatnonzero(found.is_legal).tolist():
            candidate = Listed(search.test(found, c), *(end.item(c) for end in ends))
            listed[found.node.item(c)].append(candidate)
    return listed


@quietly
def optima(batch, nodes):
    """The tests of each node's best candidates, in order, but for an own split that is unlisted."""
    return {
        node.number: [
            node.test(c) for c in node.optima(node.legal) if c != node.own or node.is_listed
        ]
        for node in each_node(batch.search, np.array(nodes), None)
    }


@quietly
def standings(batch, nodes):
    """(all nodes, D)."""
    return Standings(batch.search, np.array(nodes)).table


class Scores:
    """The exact scores of one node's candidates, and the range that rounding is allowed."""

    @quietly
    def __init__(self, problem, number=0):
        batch = batch_of(problem)
        [self._node] = each_node(batch.search, np.array([number]), None)
        self._conventions = batch.conventions
        self._allowance = batch.allowance(self._node, number, batch.conventions)
        self.summary = self._node.rows.summary

    def exact(self, c):
        return self._node.split(c).score

    @quietly
    def allowed(self, c, for_gain=False):
        return self._allowance.score_range(c, self._conventions, for_gain)


# The tests of draws


@quietly
def stretches_at_the_root(problem):
    """Those of [0, 1] that a random threshold stands for, with the fewest draws and the most."""
    batch = batch_of(problem)
    [node] = each_node(batch.search, np.array([0]), None)
    return np.array(Judgement(problem).rulings_of(batch).chances(node).stretches(node.own))


@quietly
def stakes_on_features(problem):
    """For each suspicion, its gamblers' stakes at the end. No node may fail."""
    judgement = Judgement(problem)
    assert not list(judgement.objections())
    log_stakes = judgement.draw_tests.features._log_stakes
    return {suspicion: np.exp(own) for suspicion, own in log_stakes.items()}


def objections_to_features(problem, log_stakes, log_rarity, false_alarm):
    """If the gamblers of one suspicion have these stakes, and every tree this rarity."""
    features = DrawnFeatures(problem)
    features._log_stakes = {"something is amiss": np.array(log_stakes)}
    features._log_rarity[:] = log_rarity
    return list(features.objections(false_alarm))
