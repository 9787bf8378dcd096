"""The classes of trees and forests. They are judged by what they grow and what they predict."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from math import isqrt
from typing import Any

import numpy as np

from ..diagnosis.question import Question
from ..exact.arrays import Floats, Mask
from ..judge.findings import Finding
from ..judge.result import judge
from ..model.answers import ends_of, exact_answers
from ..model.routes import find_nodes
from ..model.tree import Tree
from ..show.report import Report
from ..spec.forests.forest import Forest
from .cases import Case, attribute, shown, table_of
from .grades import is_later
from .mistakes import FEATURE_0, FIRST_ROW, NO_OUTSIDE, NO_PRIOR, Way, mistaken
from .parts import (
    LABELS,
    Response,
    Run,
    UnknownForm,
    first_that_works,
    numbers,
    question_about,
    read_response,
    read_test,
    tree_of,
    wrong_response,
)
from .solution import Unreadable, describe
from .training import train

OF_SAMPLES = "draw.bootstrap"  # a rule of the judge
TOO_LUCKY = "implausible draws"  # a kind of its findings
FALSE_ALARM = 1e-8  # the most that the chance may be of a fair draw that is called unfair
STEPS_ASIDE = 1 / 32, -9 / 32, 9 / 32  # from each row to a query
MOST_ON_ONE_FEATURE = 30  # splits. The tables that have so many have two good features or more


@dataclass(frozen=True)
class Grown:
    """What a class did with a table. In place of a prediction there may be what went wrong."""

    run: Run
    question: Question
    queries: Floats
    predictions: list[Response | str]
    votes: list[list[Response | str]]  # in a forest, each tree's own prediction for each query


def grow(run: Run) -> Grown:
    """Train it, read its trees, and ask it about the rows and the points around them."""
    model = train(run)
    case = run.case
    data = case.node.data
    try:
        members = _members(model, case) if case.is_forest else []
        trees = [_read_tree(tree, run) for tree in members or [model]]
    except Unreadable as error:
        if isinstance(_predict(model, data[0], case), str):
            raise
        raise UnknownForm(f"it predicts, but {error}") from None  # so it is no stub
    # The number of features has a check of its own, wherever the draws are seen.
    D_try = 1 if run.draws else case.given.get("D_try", "sqrt")
    options = replace(case.options, max_features=D_try)
    if all(tree.claims and tree.claims.weights is not None for tree in trees):
        options = replace(options, ensemble=Forest(len(trees), bootstrap=True))

    # No query is on a cut, where < and <= differ: the cuts are multiples of 1/16.
    beside = np.vstack([data + step for step in STEPS_ASIDE]).clip(data.min(0), data.max(0))
    beyond = np.eye(case.D) * 1000
    queries = np.vstack([beside, beside[0] - beyond, beside[0] + beyond])
    predictions = [_predict(model, x, case) for x in queries]
    votes = [[_predict(tree, x, case) for tree in members] for x in queries]
    return Grown(run, question_about(case, options, *trees), queries, predictions, votes)


def _members(forest: object, case: Case) -> list[Any]:
    """A forest's trees: whatever it holds in a list or a dict, and can predict."""
    held = (own.values() if isinstance(own, dict) else own for own in vars(forest).values())
    lists = filter(np.iterable, held)
    trees = {id(tree): tree for own in lists for tree in own if hasattr(tree, "predict")}
    if len(trees) != case.given["n_trees"]:
        raise Unreadable(f"the number of different trees that it holds is {len(trees)}")
    return [*trees.values()]


def _read_tree(tree: object, run: Run) -> Tree:
    """The splits under its root, with its box, its sample and the draws that were seen."""
    case = run.case
    root = attribute(tree, "root")
    if root in (None, ...):
        raise Unreadable("tree.root is not set")
    nodes = [root]
    tests = []
    for node in nodes:
        tests.append(read_test(node, case.D))
        nodes += [node.left, node.right] if tests[-1] else []
        if len(nodes) > 50 * case.N:
            raise Unreadable("tree.root is not a tree: its nodes lead round in a circle")
    features = {id(draw.node): sorted({*draw.features}) for draw in run.draws}
    drawn = {i: features[id(node)] for i, node in enumerate(nodes) if features.get(id(node))}
    box = None
    if "prior" in case.given and attribute(root, "box") is not None:
        box = tuple(numbers(root.box, "root.box", 2, case.D))

    times = _times_drawn(case, root) or _times_drawn(case, run.samples.get(id(tree)))
    if case.is_forest and not times:
        raise Unreadable("a tree is not trained on rows of the table, with their labels")
    if not case.is_forest and times == _times_drawn(case, case.node):
        times = []  # a lone tree may take the table as it is
    return tree_of(tests, np.array(times) if times else None, box=box, drawn=drawn)


def _times_drawn(case: Case, node: object) -> list[int]:
    """How often a node holds each of the case's rows. Nothing, if it holds none or others."""
    rows = table_of(case.node).tolist()
    own = table_of(node).tolist()
    if not own or any(row not in rows for row in own):
        return []
    return [*np.bincount([*map(rows.index, own)], minlength=case.N)]


def _predict(model: Any, x: Floats, case: Case) -> Response | str:
    """An error here must not hide what is wrong with the tree.

    Code that is written for many rows at once gets a table of one, and answers with one. If its
    root is a leaf it raises no error on a lone row, but repeats its class for each feature.
    """

    def ask(rows: Floats) -> Response:
        predicted = model.predict(rows.copy())
        if predicted is ...:
            raise NotImplementedError
        # A lone float is the share of class 0, but a lone integer is a class.
        answers = np.asarray(predicted)
        if answers.ndim > 1 or (answers.ndim and answers.dtype.kind == "i" and not np.ptp(answers)):
            predicted = predicted[0]
        return read_response(predicted, "its result", case)

    try:
        return first_that_works(ask, [x, x[None]])
    except (NotImplementedError, ImportError, NameError):
        raise  # it is unfinished, or may need what could not be loaded
    except Exception as error:
        return f"fails: {describe(error)}"


def wrong_N(case: Case, grown: Grown, way: Way) -> str | None:
    """The mistake is to pass the node's n."""
    for name, n, N in grown.run.calls:
        if N not in (None, case.N, n if way else None):
            return f"train calls {name} with N = {N}, but the training set has {case.N} rows"
    return None


def wrong_draw(case: Case, grown: Grown, way: Way) -> str | None:
    """Where few features vary, it is enough to draw those. The mistake is to draw one twice.

    More than sqrt(D) may compete, but no more than a `D_try` that is given.
    """
    D_try = case.given.get("D_try", isqrt(case.D))
    for draw in grown.run.draws:
        n_drawn = len(draw.features if way else {*draw.features})
        if not min(D_try, len(draw.varying)) <= n_drawn <= case.given.get("D_try", n_drawn):
            return f"train draws the features {draw.features}, but {D_try} distinct ones are due"
    return None


def unfair_draws(case: Case, grown: Grown, way: Way) -> str | None:
    """Wherever a feature varies, a fair draw takes it with a chance of isqrt(D) / D or more."""
    D = case.D
    for j in range(D):
        is_drawn = [j in draw.features for draw in grown.run.draws if j in draw.varying]
        if not any(is_drawn) and D * (1 - isqrt(D) / D) ** len(is_drawn) < FALSE_ALARM:
            return f"no node gets feature {j}; draw from all that vary, anew for each node"
    shape = grown.question.truth.trees[0].shape  # where the draws are not seen, the splits are
    if len(used := shape.feature[~shape.is_leaf]) > MOST_ON_ONE_FEATURE and not np.ptp(used):
        return f"all splits are on feature {used[0]}; draw from all that vary, anew for each node"
    return None


def wrong_sample(case: Case, grown: Grown, way: Way) -> str | None:
    """The judge tests whether n rows could have been drawn so, at random and with replacement."""
    return _finding(grown, way, lambda found: found.rule == OF_SAMPLES)


def wrong_tree(case: Case, grown: Grown, way: Way) -> str | None:
    """More features may compete than are due. The later edition may split a pure node."""
    if grown.run.part.has_wrong_trees:
        return None
    free = [OF_SAMPLES, *["stop.pure"] * is_later(grown.run.part.name)]
    return _finding(grown, way, lambda found: found.rule not in free and found.kind != TOO_LUCKY)


def _finding(grown: Grown, way: Way, is_wanted: Callable[[Finding], bool]) -> str | None:
    """The judge's that are wanted, with the exercise's name for the limit."""
    if not way and not grown.question.faults:
        return None
    if not all(mistake.mark(grown.question) for mistake in way):
        return "it lacks what this mistake leaves in every tree"
    result = judge(mistaken(grown.question, way).problem)
    wanted = tuple(filter(is_wanted, result.findings))
    _, _, said = Report.of(replace(result, findings=wanted)).text(most=2).partition("\n\n")
    return re.sub(r"(?<![\w.\[])(\w+\.)?min_samples_\w+", "n_min", said).replace("\n\n", "\n")


def wrong_prediction(case: Case, grown: Grown, way: Way) -> str | None:
    """It is held to the tree that it grew, so that a wrong split is not held against it again."""
    changed = mistaken(grown.question, way)
    truth = judge(changed.problem).subject if FIRST_ROW in way else changed.truth
    ends = ends_of(truth, grown.queries)
    if NO_OUTSIDE in way:
        ends = find_nodes(truth.routes[0], grown.queries)[None]
    answers = np.array(exact_answers(truth, ends), float)
    if case.options.has_classes:
        due = answers @ (np.array(truth.schema.classes)[:, None] == LABELS)
    else:
        due = answers[:, 0] * (1 if NO_PRIOR in way else case.given.get("prior", 1))
    # Code that stops too soon may find no response there.
    may_fail = ~grown.question.truth.trees[0].shape.is_leaf[ends[0]] & (FEATURE_0 in way)
    return _differs(case, grown, due, may_fail)


def wrong_vote(case: Case, grown: Grown, way: Way) -> str | None:
    """A forest takes the mean of its leaves' answers, or counts its trees' votes.

    Only if its trees are known to be wrong may it pass on what they say. Otherwise that is its
    own fault, as when it gives them the wrong prior.
    """
    problem = wrong_prediction(case, grown, way)
    said = problem and f"{problem}, where the mean of its trees' leaves is due"
    has_wrong_trees = grown.run.part.has_wrong_trees
    if any(isinstance(vote, str) for votes in grown.votes for vote in votes):
        return None if has_wrong_trees else said
    votes = np.array(grown.votes)
    if has_wrong_trees and not _differs(case, grown, votes.mean(axis=1)):
        return None
    if said and case.options.has_classes:
        are_shares = votes.ndim == 3
        ballots = (votes.argmax(axis=2) if are_shares else votes)[:, :, None] == LABELS
        by_ballots = _differs(case, grown, ballots.mean(axis=1))
        return by_ballots and (said if are_shares else f"{by_ballots}, which most trees vote for")
    return said


def _differs(case: Case, grown: Grown, due: Floats, may_fail: Mask | None = None) -> str | None:
    """The first prediction that is not the one due."""
    for i, predicted in enumerate(grown.predictions):
        if not isinstance(predicted, str):
            predicted = wrong_response(predicted, due[i], case)
        elif may_fail is not None and may_fail[i]:
            continue
        if predicted:
            return f"predict({shown(grown.queries[i])}) {predicted}"
    return None
