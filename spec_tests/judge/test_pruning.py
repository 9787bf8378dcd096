"""Best-first growth, cost-complexity pruning and its path: as grown, and as judged."""

import json
import math
from fractions import Fraction

import numpy as np
import pytest

from helpers import column, grow_by_spec, grow_case, level_order, splits_of, steps, tree_file
from shared.judge_parts import examine_every_node_by_itself, set_constant
from shared.random_tables import random_case
from shared.witness_pruning import Witness, nodes_of
from treeoracle import (
    InputError,
    check,
    grow_decision_tree,
    grow_density_tree,
    grow_regression_tree,
    load,
)
from treeoracle.exact.bits import log2
from treeoracle.fast import grow
from treeoracle.spec.pruning.cost_complexity import least_alpha, weakest_links

ORDER, COST = "growth.best_first", "growth.ccp_alpha"
XOR = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
WITNESSES = [("gini", 1, 7, False), ("gini", 6, 8, True), ("squared_error", 2, 7, True)]
WITNESSES += [("absolute_error", 3, 6, False), ("loo", 4, 6, False)]


pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("no_diagnosis")]


def case_of(witness, **options):
    key = "labels" if witness.criterion == "gini" else "targets"
    y = {} if witness.criterion == "loo" else {key: witness.y}
    return {"data": witness.X, "options": witness.options | options} | y


def settings(witness):
    alpha = 0.004 if witness.criterion == "loo" else 0.07
    return [{"max_leaf_nodes": 3}, {"ccp_alpha": alpha}, {"max_leaf_nodes": 5, "ccp_alpha": alpha}]


def nested(node):
    if node.test is None:
        return None
    return node.feature, getattr(node.test, "values", node.threshold), *map(nested, node.children)


def faults(report):
    return [(finding.node, finding.rule, finding.kind) for finding in report.findings]


# Growth


@pytest.mark.parametrize("table", WITNESSES)
def test_the_tree_is_the_one_that_brute_force_gives(table):
    witness = Witness(*table)
    for options in settings(witness):
        [root], _, _ = grow_by_spec(case_of(witness, **options))
        assert {nested(root)} == witness.right_trees(**options, canonical=True)


def test_a_leaf_says_which_rule_left_it():
    """The splits gain 9/32 at the root, 8/32 on the left and 6/32 on the right."""
    options = {"max_leaf_nodes": 3, "ccp_alpha": 0.25}
    case = {"data": steps(8), "labels": [0, 0, 1, 1, 2, 2, 2, 3], "options": options}
    [root], _, _ = grow_by_spec(case)
    assert [node.stop for node in level_order(root)] == [None, COST, ORDER]
    report = check(grow_case(case), case["data"], case["labels"], True)
    assert (report.ok, report.stop_rules) == (True, {ORDER: 1, COST: 1})


@pytest.mark.parametrize("seed", range(24))
def test_quick_growth_prunes_as_spec_does(seed):
    """With awkward numbers, and each alpha on the very edge of cutting a branch."""
    case = random_case(seed, most_rows=10)
    alone = {key: value for key, value in case["options"].items() if key != "n_trees"}
    alphas = grow_case(case | {"options": alone}).pruning_path().alphas
    alpha = float(np.nextafter(alphas[len(alphas) // 2], 0) if seed % 2 else alphas[-1])
    case["options"] |= {"ccp_alpha": alpha, "max_leaf_nodes": [None, 2, 4][seed % 3]}
    for root, tree in zip(grow_by_spec(case)[0], grow_case(case).model.trees, strict=True):
        tests = [node.test for node in level_order(root)]
        assert [*map(tree.shape.test, range(len(tree.shape)))] == tests


def test_each_tree_of_a_generative_classifier_has_its_own_leaves():
    options = {"generative": True, "n_trees": 2, "min_samples_split": 2, "max_leaf_nodes": 3}
    case = {"data": column(*(i * i for i in range(20))), "labels": [0, 1] * 10, "options": options}
    model = grow_case(case)
    assert [len(nodes) for nodes in splits_of(model)] == [5] * 4
    assert check(model, case["data"], case["labels"], True).stop_rules[ORDER] > 0


def test_few_leaves_do_not_cost_a_whole_tree(monkeypatch):
    searched, search = [], grow.Search

    def counting(level, *more):
        searched.append(len(level))
        return search(level, *more)

    monkeypatch.setattr(grow, "Search", counting)
    random = np.random.default_rng(0)
    X = random.random((2000, 2))
    grow_regression_tree(X, X[:, 0] + random.random(2000), max_leaf_nodes=6)
    assert sum(searched) < 50  # of 1,999


def test_leaves_that_a_wide_split_cannot_use_go_to_weaker_ones():
    """The left child's best split has six children. The right one's gain little, deep down."""
    X = [[value, 0] for value in range(6)] * 9 + [[i % 6, 1 + i // 6] for i in range(36)]
    y = [*range(0, 60, 10)] * 9 + [1000 + 2 ** (i // 6) / 64 for i in range(36)]
    nodes = grow_regression_tree(X, y, nominal=[0], max_leaf_nodes=6).to_dict()["nodes"]
    assert [node["threshold"] for node in nodes if "children" in node] == [0.5, 5.5, 4.5, 3.5, 2.5]


def test_a_tree_may_be_deeper_than_pythons_stack():
    links = weakest_links(0, lambda i: (i + 1, -1) if 0 <= i < 1500 else (), lambda i: i)
    assert [(link.alpha, link.added) for link in links] == [(749.5, 1500)]


# The path


@pytest.mark.parametrize("table", WITNESSES)
def test_the_path_is_where_the_cheapest_subtree_changes(table):
    witness = Witness(*table)
    [whole], path = witness.right_trees(canonical=True), grow_case(case_of(witness)).pruning_path()
    for alpha, error, n_leaves in zip(*path, strict=True):
        _, *best = witness.pruned(whole, alpha)
        assert (error, n_leaves) == (float(best[0]), best[1])
    before = [witness.pruned(whole, math.nextafter(alpha, 0))[2] for alpha in path.alphas[1:]]
    assert [*before, 1] == path.n_leaves.tolist()


@pytest.mark.parametrize("criterion", ["entropy", "poisson", "squared_error", "loo"])
def test_each_alpha_gives_its_subtree_even_from_a_file(criterion, tmp_path):
    case = random_case(5, criterion, "tenths", "tenths", most_rows=10, plain=True)
    grown = grow_case(case)
    grown.save(tmp_path / "tree.json")
    paths = grown.pruning_path(), load(tmp_path / "tree.json").pruning_path()
    assert paths[0].n_leaves.tolist() == paths[1].n_leaves.tolist() != [1]
    for path in paths:
        for alpha, n_leaves in zip(path.alphas.tolist(), path.n_leaves, strict=True):
            pruned = grow_case(case | {"options": case["options"] | {"ccp_alpha": alpha}})
            assert pruned.model.trees[0].shape.is_leaf.sum() == n_leaves


def test_an_alpha_is_rounded_up():
    """log2(3) = 1.584962500721156181..., and its nearest binary64 is 1.584962500721156076..."""
    assert least_alpha(log2(Fraction(3))) == math.nextafter(1.584962500721156, 2)
    assert least_alpha(log2(Fraction(6)) + log2(Fraction(2, 3))) == 2
    assert least_alpha(Fraction(1, 10**400)) == least_alpha(Fraction(0)) == 5e-324
    assert least_alpha(Fraction(10**400)) == math.inf


@pytest.mark.parametrize(("scale", "n_leaves"), [(2.0**-600, 3), (2.0**600, 1)])
def test_density_gains_may_leave_the_range_of_floats(scale, n_leaves):
    """A gain is in proportion to 1 / volume, so no alpha outweighs it here, or every one does."""
    X = np.array([[0, 0], [1, 1], [2, 0], [3, 1], [40, 0], [80, 1], [81, 0], [82, 1]])
    options = {"min_samples_split": 2, "max_leaf_nodes": 3}
    assert grow_density_tree(X, **options, ccp_alpha=5e-324).pruning_path().n_leaves[0] == 3
    tree = grow_density_tree(X * scale, **options, ccp_alpha=1.0)
    assert tree.pruning_path().n_leaves.tolist() == [n_leaves]
    assert check(tree, X * scale, strict=True).ok


# The judge


def assert_just_the_right_trees_pass(witness, options, most=8):
    """Tries the right trees, those with a split fewer or more, and the single leaf."""
    right, y = witness.right_trees(**options), None if witness.criterion == "loo" else witness.y
    [canonical] = witness.right_trees(**options, canonical=True)
    sizes = [len(nodes_of(tree)) for tree in right]
    near = [t for t in witness.cut_back() if min(sizes) - 2 <= len(nodes_of(t)) <= max(sizes) + 2]
    for i, tree in enumerate(
        [None, *sorted(right, key=str)[:most], *near[:: 1 + len(near) // most]]
    ):
        subject = tree_file(nodes_of(tree), **witness.options, **options)
        report = check(subject, witness.X, y, True, exhaustive=i % 2 == 0)
        assert any(finding.is_fault for finding in report.findings) == (tree not in right), tree
        assert report.ok == (tree == canonical), tree


@pytest.mark.parametrize("table", WITNESSES)
def test_exactly_the_trees_pass_that_some_way_to_break_the_ties_gives(table):
    witness = Witness(*table)
    for options in settings(witness):
        assert_just_the_right_trees_pass(witness, options, most=3)


def chain(*thresholds):
    """The tree of one feature that splits at these, in this order."""
    if not thresholds:
        return None
    t, *rest = thresholds
    return 0, t, chain(*(s for s in rest if s < t)), chain(*(s for s in rest if s > t))


def judged(tree, X, y, grown=None, strict=False, **options):
    subject = tree_file(nodes_of(tree), **options) | ({"grown": nodes_of(grown)} if grown else {})
    return check(subject, X, y, strict)


# The root splits at 3.5. Below it, 1.5 gains 1/8; 5.5 gains 9/8, and then 6.5 gains 1/4.
STAIRS, SQUARED = (steps(8), [0, 0, 1, 1, 20, 20, 22, 24]), {"criterion": "squared_error"}


@pytest.mark.parametrize(
    ("splits", "options", "found"),
    [
        ((3.5, 5.5, 6.5), {"max_leaf_nodes": 4}, []),
        ((3.5, 1.5, 5.5), {"max_leaf_nodes": 4}, [(6, ORDER, "premature leaf")]),  # breadth first
        ((3.5, 1.5), {"max_leaf_nodes": 3}, [(2, ORDER, "premature leaf")]),  # depth first
        ((3.5, 5.5, 6.5), {"max_leaf_nodes": 3}, [(0, ORDER, "too many leaves")]),
        ((3.5, 5.5, 6.5), {"max_leaf_nodes": 5}, [(1, ORDER, "premature leaf")]),
        ((), {"max_leaf_nodes": 2}, [(0, ORDER, "premature leaf")]),
        ((3.5, 5.5, 6.5), {"ccp_alpha": 0.2}, []),
        ((3.5, 5.5), {"ccp_alpha": 0.2}, [(4, COST, "premature leaf")]),
        ((3.5, 1.5, 5.5, 6.5), {"ccp_alpha": 0.2}, [(1, COST, "should have been pruned")]),
        ((3.5, 1.5, 5.5, 6.5), {"ccp_alpha": 0.9}, None),  # as if errors were not divided by N
        ((), {"ccp_alpha": 0.2}, [(0, COST, "premature leaf")]),
        ((3.5, 5.5), {"ccp_alpha": 0.2, "max_leaf_nodes": 3}, []),
        ((3.5, 5.5), {"ccp_alpha": 0.2, "max_leaf_nodes": 4}, [(4, COST, "premature leaf")]),
    ],
)
def test_planted_faults_are_found_where_they_are(splits, options, found):
    report = judged(chain(*splits), *STAIRS, **SQUARED, **options)
    assert not report.ok if found is None else faults(report) == found
    assert report.leaves["premature"] == sum(f.verdict == "premature" for f in report.findings)


@pytest.mark.parametrize("most", [{}, {"max_leaf_nodes": 4}])
@pytest.mark.parametrize(("alpha", "passes"), [(0.16, False), (1 / 6, True), (0.17, True)])
def test_a_branch_is_worth_its_later_splits(alpha, passes, most):
    """XOR's first split gains nothing, but its three splits gain 1/2 together."""
    X, y = XOR
    assert judged(None, X * 2, y * 2, ccp_alpha=alpha, **most).ok == passes
    assert judged(None, X * 2, y * 2, strict=True, ccp_alpha=alpha, **most).ok == (alpha > 1 / 6)


def test_equality_prunes_unless_a_gain_can_round():
    assert not judged(chain(1.5), steps(4), [0, 0, 1, 1], ccp_alpha=0.5).ok
    thirds = steps(6), [0, 0, 0, 1, 1, 1]
    assert judged(chain(2.5), *thirds, ccp_alpha=0.5).ok
    report = judged(chain(2.5), *thirds, strict=True, ccp_alpha=0.5)
    assert [finding.rule for finding in report.findings] == ["rounding.pruning"]
    assert not judged(chain(2.5), *thirds, ccp_alpha=0.5 + 1e-12).ok


def test_one_order_must_suit_all_leaves_at_once():
    """Both children of the root gain nothing, and lead to splits that do. One comes first."""
    X = [[side, *row] for side in (0, 1) for row in XOR[0]]
    y, half, whole = [0, 1, 1, 0, 2, 3, 3, 2], (1, 0.5, None, None), (2, 0.5, None, None)
    assert judged((0, 0.5, None, (1, 0.5, whole, None)), X, y, max_leaf_nodes=4).ok
    assert not judged((0, 0.5, half, half), X, y, max_leaf_nodes=4).ok


def test_a_tie_with_both_options_passes_whatever_else_was_grown():
    """Of two leaves that gain alike, the limit lets one be split; alpha then cuts neither."""
    X, y = steps(8), [0, 0, 1, 1, 10, 10, 11, 11]
    assert judged(chain(3.5, 5.5), X, y, **SQUARED, max_leaf_nodes=3, ccp_alpha=0.01).ok
    options = {"max_leaf_nodes": 6, "ccp_alpha": 1 / 6}  # and here alpha is within rounding
    assert judged(chain(2.5), steps(9), [0, 0, 0, 9, 9, 9, 10, 10, 10], **SQUARED, **options).ok


def test_a_wide_split_may_be_passed_over_only_if_it_does_not_fit_in_its_turn():
    """On the left a split into three gains 2/8, and on the right a cut gains 1.2/8."""
    X = [[0, 0], [1, 0], [2, 0], [0, 1], [0, 1], [0, 1], [0, 2], [0, 2]]
    y, right = [0, 1, 2, 50, 50, 50, 51, 51], (1, 0.5, None, (1, 1.5, None, None))
    assert judged(right, X, y, strict=True, **SQUARED, nominal=[0], max_leaf_nodes=3).ok
    report = judged(right, X, y, **SQUARED, nominal=[0], max_leaf_nodes=4)
    assert faults(report) == [(1, ORDER, "premature leaf")]


def test_a_convention_that_excuses_a_leaf_is_named():
    subject = tree_file([{}], {"zero_gain_optional": True}, max_leaf_nodes=4)
    assert check(subject, *XOR).conventions == {"zero_gain_optional": 1}
    assert not judged(None, *XOR, max_leaf_nodes=4).ok


def test_the_tree_before_pruning_is_judged_as_grown():
    options, whole = SQUARED | {"ccp_alpha": 0.2}, chain(3.5, 1.5, 5.5, 6.5)
    assert judged(chain(3.5, 5.5, 6.5), *STAIRS, whole, True, **options).stop_rules[COST] == 1
    for tree, grown, found in [
        (chain(3.5, 5.5), whole, (4, COST, "premature leaf")),
        (chain(3.5, 5.5), chain(3.5, 1.5, 5.5), (4, "growth.continue", "premature leaf")),
        (
            chain(3.5, 5.5, 6.5),
            chain(3.5, 0.5, 1.5, 5.5, 6.5),
            (1, "split.best", "sub-optimal split"),
        ),
        (chain(3.5, 5.5, 6.5), chain(3.5, 1.5), (2, COST, "contradiction")),
    ]:
        assert found in faults(judged(tree, *STAIRS, grown, **options))


@pytest.mark.parametrize("draws", ["seeded", "unknown", "own", "recorded"])
def test_leaves_that_are_passed_in_bulk_hide_no_split_out_of_turn(draws, monkeypatch):
    """Half of the trees grew level by level."""
    verdicts = set()
    for seed in range(20, 40):
        rng = np.random.RandomState(seed)
        X = rng.randint(0, (2, 2, 2, 5), (30, 4))
        y = X @ rng.rand(4) ** 2 + rng.rand(30) > 1.5
        limit = {"max_depth": 2} if seed % 2 else {"max_leaf_nodes": 5}
        file = grow_decision_tree(X, y, max_features=2, seed=seed, **limit).to_dict()
        nodes = [{k: v for k, v in node.items() if k != "features"} for node in file["nodes"]]
        options = {"max_features": 2, "max_leaf_nodes": max(2, len(nodes) // 2 + 1)}
        options |= {"seed": seed} if draws == "seeded" else {}
        if draws == "recorded":  # by the leaves, which did not in fact draw these
            nodes = [node if "children" in node else node | {"features": [0, 3]} for node in nodes]
        file = tree_file(nodes, {"features_unknown": draws in ("own", "recorded")}, **options)
        quick = check(file, X, y).to_dict()
        with monkeypatch.context() as patch:
            examine_every_node_by_itself(patch)
            exhaustive = check(file, X, y, exhaustive=True).to_dict()
        assert quick == exhaustive and (quick["ok"] or seed % 2 or draws == "recorded")
        verdicts.add(quick["ok"])
    assert verdicts == {False, True}


def test_unknown_draws_leave_later_splits_undecided_unless_they_are_stated():
    options, pair = {"ccp_alpha": 0.16, "max_features": 1}, (1, 0.5, None, None)
    report = judged(None, *XOR, **options)
    assert report.verdict == "incomplete"
    assert any("state the tree before pruning" in gap for gap in report.undecided)
    assert judged(None, *XOR, (0, 0.5, pair, pair), **options).verdict == "fail"
    assert judged(None, [[0, 0], [1, 1]], [0, 1], **options).verdict == "fail"


@pytest.mark.parametrize("most", [{}, {"max_leaf_nodes": 4}])
def test_ties_that_are_too_many_to_try_give_no_verdict(most, monkeypatch):
    set_constant(monkeypatch, "MOST_SEARCHED", 0)
    report = judged(None, XOR[0] * 2, XOR[1] * 2, ccp_alpha=0.16, **most)
    assert (report.verdict, report.ok, report.exit_status) == ("incomplete", False, 2)
    assert "not decided: whether some way to break the ties" in str(report)


# Files


def loaded(document, tmp_path):
    (tmp_path / "tree.json").write_text(json.dumps(document))
    return load(tmp_path / "tree.json")


def test_the_tree_before_pruning_never_answers(tmp_path):
    whole, stump = (grow_regression_tree(*STAIRS, ccp_alpha=alpha) for alpha in (0, 2))
    document = stump.to_dict() | {"grown": whole.to_dict()["nodes"]}
    tree = loaded(document, tmp_path)
    assert tree.predict([[0], [7]]).tolist() == [0.5, 21.5]
    assert tree.to_dict() == document
    assert check(tree, *STAIRS, True).unchecked == ()


@pytest.mark.parametrize(
    ("grown", "message"),
    [
        ([[{"feature": 0, "children": [1, 2]}, {}, {}]] * 2, "tree 0: grown: node 0: threshold"),
        ([[{}], None], "tree 1 lacks `grown`"),
        ([[], []], "grown must be a list with at least one entry"),
    ],
)
def test_a_broken_tree_before_pruning_is_refused(grown, message, tmp_path):
    trees = [{"nodes": [{}], "grown": nodes} for nodes in grown]
    document = {"format": "treeoracle-forest/1", "options": {"ccp_alpha": 1}, "trees": trees}
    with pytest.raises(InputError, match=message):
        loaded(document, tmp_path)


@pytest.mark.parametrize(
    ("node", "change", "message"),
    [
        (0, {"count": 5e-324}, "node 1 outweighs the root"),
        (0, {"threshold": 0}, "the split of node 0 is not legal"),
        (2, {"count": None}, "node 2 states no counts"),
    ],
)
def test_a_file_whose_gains_are_undefined_has_no_path(node, change, message, tmp_path):
    document = grow_density_tree(column(0, 1, 9), min_samples_split=3).to_dict()
    document["nodes"][node] |= change
    with pytest.raises(InputError, match=message):
        loaded(document, tmp_path).pruning_path()


def test_a_file_gives_no_importances_that_its_rounding_has_swamped(tmp_path):
    """Under Poisson a gain is a difference of terms as large as the targets."""
    X, y = XOR[0], np.array([1, 2, 4, 5])
    plain, offset = (grow_regression_tree(X, own, "poisson") for own in (y, y + 1e9))
    shares = loaded(plain.to_dict(), tmp_path).feature_importances()
    assert shares == pytest.approx(plain.feature_importances(), abs=1e-12)
    assert offset.feature_importances() == pytest.approx([0.9, 0.1])
    with pytest.raises(InputError, match="rounded too much"):
        loaded(offset.to_dict(), tmp_path).feature_importances()
