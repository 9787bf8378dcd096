"""`explain` reports what `spec` computes, in `spec`'s order."""

import math
import re
import subprocess
import sys
import tracemalloc
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import treeoracle
from helpers import column, example_table, grow_by_spec, level_order, steps
from treeoracle import InputError, explain, spec
from treeoracle.conformance import strategies
from treeoracle.conformance.protocol import options_of
from treeoracle.spec.choice import legal_splits
from treeoracle.spec.criteria.gini import Gini
from treeoracle.spec.criteria.squared_error import SquaredError
from treeoracle.spec.gini import gini

pytestmark = pytest.mark.slow

TIED = steps(8), [0, 0, 1, 0, 0, 0, 1, 0]


def words_of(text):
    return [" ".join(line.split()) for line in str(text).splitlines()]


@given(
    strategies.cases(extras=("limits", "weights", "nominal", "max_features"), max_rows=12),
    st.sampled_from([1, 2, 4, 100]),
)
def test_each_step_holds_what_the_plain_loop_finds(case, top):
    (root,), _, checked = grow_by_spec(case)
    nodes, options = level_order(root), options_of(case)
    trace = explain(
        case["data"], case.get("labels"), weights=case.get("weights"), top=top, **options
    )
    assert sorted(step.number for step in trace) == list(range(len(nodes)))
    for step in trace:
        node = nodes[step.number]
        assert (step.stop, step.node.depth) == (node.stop, node.depth)
        assert np.array_equal(step.node.data, node.data)
        splits = [
            split
            for j in node.feature_indices
            for split in legal_splits(node, root.weight(), j, checked)
        ]
        ranked = sorted(splits, key=lambda split: split.score)
        assert list(step.candidates) == (splits if len(splits) <= top else ranked[:top])
        assert step.n_candidates == len(splits)
        assert step.n_optima == sum(split.score == ranked[0].score for split in splits)
        if node.children:
            assert (step.best.feature, step.best.threshold) == (node.feature, node.threshold)
    assert str(trace).endswith("the stack is empty")


def test_the_nodes_come_in_the_order_of_the_stack_loop():
    X, y = example_table("iris.csv")
    labels = np.unique(y, return_inverse=True)[1]
    nodes = level_order(spec.grow(spec.Node(np.array(X), labels), spec.Options()))
    stack = [0]
    for step in explain(X, y):
        assert step.stack == tuple(stack)
        node = nodes[stack.pop()]
        assert np.array_equal(step.node.data, node.data)
        stack += map(nodes.index, node.children)
    assert not stack


def test_the_trace_numbers_the_nodes_as_they_are_pushed_and_names_the_trees_number():
    X, y = example_table("iris.csv")
    trace = explain(X, y)
    pushed = re.findall(r"#(\d+)", " ".join(re.findall(r"push (.*)", str(trace))))
    assert list(map(int, pushed)) == list(range(1, 17))
    stack, differing = ["#0"], 0
    for step, text in zip(trace, str(trace).split("\n\n")[1:-1], strict=True):
        assert text.startswith(f"stack: {' '.join(stack)}\n")
        name, own = stack.pop(), f"#{step.number}"
        assert f"pop {name}{f' ({own} in the tree)' * (name != own)}, depth" in text
        stack += " ".join(re.findall(r"push (.*)", text)).split()
        differing += name != own
        alone = str(explain(X, y, node=step.number, top=1)).split("\n\n")[1]
        assert alone.splitlines()[:2] == text.splitlines()[:2]
    assert differing


def test_each_child_shows_its_counts_and_impurity_with_decimals_first():
    lines = words_of(explain(*TIED, node=0))
    at = lines.index("x0 <= 1.5 left [2, 0] 2 0 0 2.66667 (8/3) <- best")
    assert lines[at + 1] == "right [4, 2] 6 0.4444 (4/9) 2.667"
    assert "x0 <= 5.5 left [5, 1] 6 0.2778 (5/18) 1.667 2.66667 (8/3) <- tied" in lines
    assert "best: x0 <= 1.5, the first of 2 that tie [ties.first]" in lines
    assert "gain: 0.0416667 (1/24) = (3 - 2.66667) / 8" in lines


def test_entropies_are_decimals_as_a_calculator_gives_them():
    trace = explain(*example_table("weather.csv"), criterion="entropy")
    E = -(2 / 5) * math.log2(2 / 5) - (3 / 5) * math.log2(3 / 5)
    assert f"sunny [3, 2] 5 {E:.4g} {5 / 14 * E:.4g}" in words_of(trace)
    assert f"gain: {5 / 14 * E:.6g} = ({E:.6g} - 0) * 5 / 14" in words_of(trace)
    assert "log2" not in str(trace)


@pytest.mark.parametrize("criterion", ["gini", "entropy"])
@pytest.mark.parametrize("table", ["weather.csv", "iris.csv"])
def test_the_lines_of_the_shipped_tables_fit_a_page(cli, table, criterion):
    out = cli("explain", f"examples/{table}", "--criterion", criterion)[1]
    assert max(map(len, out.splitlines())) <= 100


def test_a_loss_is_not_called_nothing_gained():
    loss = str(explain(column(10, 12, 13), min_samples_split=2, node=0))
    assert "gain: -0.333333" in loss and "raises the risk" in loss and "nothing" not in loss
    assert "nothing is gained" in str(explain(column(0, 0, 1, 1), [0, 1, 0, 1]))


def test_many_classes_and_children_are_summed_up():
    lines = words_of(explain([[f"v{i // 2:02}"] for i in range(24)], range(24), node=0))
    assert "v07 2 classes 2 0.5 (1/2) 1" in lines and "4 more" in lines


def test_the_table_may_be_passed_by_keyword_but_only_once():
    X, y = TIED
    assert str(explain(X=X, y=y)) == str(explain(X, y=y)) == str(explain(X, y))
    for arguments, keywords in ((X, y, 3), {}), ((X, y), {"y": y}):
        with pytest.raises(TypeError, match="the rest by keyword"):
            explain(*arguments, **keywords)


def test_without_labels_the_volumes_of_a_density_are_shown():
    (step,) = trace = explain(column(10, 12, 13), min_samples_split=2, node=0)
    assert step.best.volumes == (Fraction(1, 3), Fraction(2, 3))
    assert "x0 <= 11.0 1 2 0.3333 0.6667" in " ".join(words_of(trace))
    assert "box: [10.0, 13.0]" in words_of(trace)


@pytest.mark.parametrize(
    ("X", "y", "options", "rule"),
    [
        (steps(2), [0, 0], {}, "stop.pure"),
        (steps(2), [0, 1], {"min_samples_split": 3}, "stop.min_samples_split"),
        (steps(2), [0, 1], {"max_depth": 0}, "stop.max_depth"),
        (column(1, 1), [0, 1], {}, "stop.no_candidate"),
        ([[1, 1], [1, 1]], [0, 1], {"max_features": 1}, "stop.no_candidate"),
        (steps(2), [0, 1], {"min_gain": 0.5}, "stop.min_gain"),
        (column(0, 0, 1, 1), [0, 1, 0, 1], {}, "growth.continue"),
    ],
)
def test_the_deciding_rule_is_named(X, y, options, rule):
    assert str(explain(X, y, node=0, **options)).endswith(f"[{rule}]")


def test_a_big_node_scores_only_the_candidates_that_it_shows(monkeypatch):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(20_000, 5))
    trace = explain(X, X[:, 3] + rng.normal(size=len(X)) > 0, max_depth=1, node=0)
    scored = []
    monkeypatch.setattr(Gini, "impurity", staticmethod(lambda c: scored.append(c) or gini(c)))
    assert "the best 5 of 99,995 candidates:" in words_of(trace)
    assert 10 <= len(scored) <= 70


def test_no_line_grows_with_the_depth():
    X, y = steps(200), [i % 2 for i in range(200)]
    for trace in explain(X, y, max_steps=None, top=1), explain(X, y, node=398):
        assert "depth 199:" in str(trace)
        assert max(map(len, trace.lines())) < 200
    assert "199 more steps not shown" in str(explain(X, y, top=1))


def test_numbers_beyond_binary64_are_printed():
    X = np.array([[0.0] * 300, [0.1] * 300, [0.7] * 300]) * 1e-20
    (gain,) = (line for line in words_of(explain(X, min_samples_split=3)) if "gain:" in line)
    assert gain.startswith("gain: -") and "e+60" in gain


def test_a_trace_outlives_changes_to_the_table():
    X = np.array(TIED[0], float)
    trace = explain(X, TIED[1])
    before = str(trace)
    X[:] = 0
    assert repr(trace) == before


def test_names_stay_text():
    trace = explain({"<b>\x1b[2J": ["a\nb", "c"]}, ["<i>", "\x07"])
    assert all(line.isprintable() for line in trace.lines())
    assert "<b>" not in trace._repr_html_() and "&lt;i&gt;" in trace._repr_html_()


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"node": 9}, "the tree has nodes 0 to 8"),
        ({"node": -1}, "node must be a whole number"),
        ({"top": 0}, "top must be a whole number"),
        ({"max_steps": "all"}, "max_steps must be a whole number"),
        ({"n_trees": 3}, "choose a member from 0 to 2, as in --member 0"),
        ({"member": 1}, "choose a member from 0 to 0"),
        ({"max_dept": 3}, "did you mean max_depth"),
    ],
)
def test_bad_wishes_are_refused(keywords, message):
    with pytest.raises(InputError, match=message):
        explain(*TIED, **keywords)


def test_the_command_numbers_the_nodes_as_grow_does(cli):
    status, out, _ = cli("explain", "examples/weather.csv", "--node", 3, "--top", 1)
    assert status == 0
    assert "#3 outlook = sunny" in cli("grow", "examples/weather.csv")[1]
    assert "pop #3, depth 1: outlook = sunny" in out and out.count("pop #") == 1
    assert "the best 1 of 3 candidates" in out
    assert cli("explain", "examples/iris.csv", "--max-steps", 2)[1].count("pop #") == 2
    n_nodes = len(treeoracle.grow_decision_tree(*example_table("iris.csv")).to_dict()["nodes"])
    assert cli("explain", "examples/iris.csv", "--all")[1].count("pop #") == n_nodes


def test_only_plotting_imports_matplotlib(workspace):
    program = (
        "import sys; from treeoracle.cli.main import main; "
        "sys.exit(main(['explain', 'examples/weather.csv']) or 'matplotlib' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True).returncode == 0


def test_plotting_without_matplotlib_says_what_to_install(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    for name in [name for name in sys.modules if name.startswith("treeoracle.plot")]:
        monkeypatch.delitem(sys.modules, name)
    status, _, err = cli("plot", "examples/iris.csv", "-o", "iris.png")
    assert (status, err.count("\n")) == (2, 1)
    assert "pip install matplotlib" in err


RENTS = "examples/rents.csv", "--criterion", "squared_error", "--missing"


@pytest.mark.parametrize("criterion", ["entropy", "squared_error", "absolute_error", "poisson"])
def test_the_shortlist_of_a_large_node_holds_the_best_candidates_of_every_kind(criterion):
    rng = np.random.default_rng(1)
    X = np.c_[rng.integers(0, 25, (60, 2)), rng.integers(0, 6, 60)].astype(float)
    X[rng.random(60) < 0.2, 1] = np.nan
    y, weights = rng.integers(0, 3, 60), rng.integers(1, 30, 60) / 10
    options = {"criterion": criterion, "missing": True, "nominal_splits": "subset", "nominal": (2,)}
    (step,) = explain(X, y, weights=weights, node=0, top=9, max_depth=1, **options)
    root = spec.Node(X, y, weights=weights)
    splits = [
        s for j in range(3) for s in legal_splits(root, root.weight(), j, spec.Options(**options))
    ]
    assert list(step.candidates) == sorted(splits, key=lambda split: split.score)[:9]
    assert step.n_candidates == len(splits)


def test_a_big_node_with_gaps_scores_only_the_candidates_that_it_shows(monkeypatch):
    rng = np.random.default_rng(0)
    X = np.where(rng.random((3000, 2)) < 0.1, np.nan, rng.normal(size=(3000, 2)))
    trace = explain(X, rng.normal(size=3000), criterion="squared_error", missing=True, max_depth=1)
    fit, scored = SquaredError.fit, []
    monkeypatch.setattr(SquaredError, "fit", lambda *given: scored.append(1) or fit(*given))
    assert next(iter(trace)).n_candidates == 2 * (~np.isnan(X)).sum() - 2
    assert 10 <= len(scored) <= 70


def test_a_regression_step_shows_means_or_medians_and_real_weights():
    X, y = steps(4), [1, 2, 6, 20]
    lines = words_of(explain(X, y, criterion="squared_error", node=0))
    assert "x0 <= 2.5 left 3 3 4.667 (14/3) 14 14 <- best" in lines
    lines = words_of(explain(X, y, criterion="absolute_error", weights=[0.5, 1, 0.25, 1], node=0))
    assert "candidate child median n absolute_error error score" in lines
    assert "x0 <= 2.5 left 2 1.75 0.8571 (6/7) 1.5 1.5 (3/2) <- best" in lines
    assert "gain: 6.54545 (72/11) = (19.5 - 1.5) / 2.75" in lines
    lines = words_of(explain(steps(2), [1, 3], criterion="poisson", node=0))
    assert f"right 3 1 {-3 * math.log(3):.4g} {-3 * math.log(3):.4g}" in lines


def test_each_candidate_names_its_side_for_missing_values():
    text = str(explain(column(1, 2, 3, None), [0, 1, 1, 0], missing=True))
    names = re.findall(r"^  (x0 .*?)  +left", text, re.MULTILINE)
    cuts = [f"x0 <= {t}, missing {side}" for side in ("right", "left") for t in (1.5, 2.5)]
    assert names == [*cuts[:2], "x0 is present", *cuts[2:]]
    assert "best: x0 <= 1.5, missing left" in text and "missing.unseen" not in text
    unseen = str(explain(steps(3), [0, 0, 1], missing=True))
    assert "2 rows against 1, a missing value goes left [missing.unseen]" in unseen


def test_values_and_scores_get_the_digits_that_tell_them_apart():
    text = str(explain(steps(3), [1e9, 1e9 + 0.25, 1e9 + 1], criterion="squared_error"))
    assert "leaf -> 1000000000.25" in text
    text = str(explain(steps(3), [0, 1, 2 + 2e-9], criterion="squared_error", node=0))
    assert "0.500000002" in text


def test_each_leaf_that_pruning_made_says_why():
    # The root gains 2500, its left child 2 and its right child 8.
    X, y, options = steps(4), [0, 4, 98, 106], {"criterion": "squared_error"}
    trace = explain(X, y, max_leaf_nodes=3, **options)
    assert {step.number: step.stop for step in trace}[1] == "growth.best_first"
    assert "split number 2 [growth.best_first]" in str(trace) and "the 3 leaves allowed" in str(
        trace
    )
    trace = explain(X, y, max_leaf_nodes=3, ccp_alpha=8, **options)
    assert [step.stop for step in trace] == [None, "growth.ccp_alpha", "growth.best_first"]
    assert "gains at best 8 per leaf, with 1 more leaf: not above 8.0" in str(trace)


def test_a_split_that_gains_nothing_is_kept_for_those_below_it():
    X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]  # Gini falls by 1/2 over 3 more leaves
    words = "its branch gains at best 0.166667 per leaf, with 3 more leaves: "
    assert words + "above 0.16" in str(explain(X, y, ccp_alpha=0.16, node=0))
    assert words + "not above 0.17" in str(explain(X, y, ccp_alpha=0.17, node=0))
    assert "no room for 3 children" in str(explain(column(*"abc"), [0, 1, 2], max_leaf_nodes=2))


def test_everything_combines_on_the_command_line(cli):
    flags = "--nominal-splits", "subset", "--max-leaf-nodes", 5, "--ccp-alpha", 9000
    status, out, _ = cli("explain", *RENTS, *flags)
    assert status == 0 and max(map(len, out.splitlines())) <= 100
    for words in "district in {", "missing left", "[growth.best_first]", "[growth.ccp_alpha]":
        assert words in out


def test_the_gain_of_a_cut_branch_is_the_least_alpha_that_cuts_it():
    rng = np.random.default_rng(2)
    for X, y in zip(rng.integers(0, 9, (8, 20, 2)), rng.integers(0, 9, (8, 20)), strict=True):
        text = str(explain(X, y, criterion="squared_error", ccp_alpha=99, top=1))
        gain = float(re.search(r"at best (\S+) per leaf", text)[1])
        trees = (
            treeoracle.grow_regression_tree(X, y, ccp_alpha=gain * f) for f in (0.9999, 1.0001)
        )
        assert ["1 leaf" in repr(tree) for tree in trees] == [False, True]


def test_thousands_of_children_need_no_more_memory_than_their_rows():
    """A mask of the rows for each child would take 80 MB."""
    X, y = (np.arange(20_000) // 5)[:, None], np.arange(20_000) % 5 < 2
    tracemalloc.start()
    [step] = explain(X, y, nominal=[0], node=0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert step.best.children == ((3, 2),) * 4000 and step.best.score == 4000 * Fraction(12, 5)
    assert peak < 50e6


def test_a_long_subset_is_cut_short():
    X, y = column(*range(60)), [i // 30 for i in range(60)]
    text = str(explain(X, y, nominal=[0], nominal_splits="subset", node=0))
    assert ", 15, and 14 more} [split.best]" in text and "[subset.ordering]" in text


@pytest.mark.parametrize(
    "options",
    [
        {"n_trees": 2},
        {"n_trees": 2, "criterion": "squared_error", "max_features": 1, "weights": [0.5, 2] * 10},
        {"n_trees": 1, "generative": True, "criterion": "loo", "min_samples_split": 3},
        {"loss": "softmax", "n_rounds": 2, "l1": 0.1, "weights": [0.5, 2, 0, 1] * 5},
        {"loss": "squared", "n_rounds": 2},
    ],
)
def test_a_member_is_explained_on_its_own_sample_draws_and_gradients(options):
    rng = np.random.default_rng(0)
    X, y = rng.integers(0, 9, (20, 3)), rng.integers(0, 3, 20)
    member = 4 if options.get("loss") == "softmax" else 1
    trace = list(explain(X, y, member=member, **options))
    splits = [step for step in trace if step.children]
    assert splits and all(step.taken == step.best for step in splits)
    assert all(step.stop for step in trace if not step.children)


def test_a_model_is_explained_as_its_options_are():
    forest = treeoracle.grow_decision_forest(*TIED, n_trees=2)
    text = str(explain(forest, *TIED, member=1))
    assert text == str(explain(*TIED, n_trees=2, member=1))
    assert text.splitlines()[0].endswith("; tree 1")
    wrong = str(explain(treeoracle.grow_decision_tree(*TIED), TIED[0], [0, 0, 0, 0, 1, 1, 1, 1]))
    assert "WRONG [split.best]" in wrong


def test_a_boosters_step_shows_the_sums_of_its_round(cli):
    # After round 1 the outputs are 7.75, four times, and 14. So g = 5.75, 3.75, -1.25, -3.25, -5.
    Path("flats.csv").write_text("area,rent\n20,2\n30,4\n40,9\n50,11\n60,19\n")
    flags = "--loss squared --learning-rate 0.5 --l2 0 --max-depth 1 --n-rounds 2 --member 1"
    lines = words_of(cli("explain", "flats.csv", *flags.split(), "--node", 0)[1])
    assert "area <= 35.0 left -2.375 (-19/8) 9.5 2 -45.12 -75.2083 <- best, taken" in lines
    assert "gain: 75.2083 = 0 + 75.2083" in lines


def test_what_explain_cannot_follow_is_told_what_to_pass():
    forest = treeoracle.grow_decision_forest(*TIED, n_trees=2)
    foreign = type("Foreign", (), {"predict": None})()
    boosted = {"loss": "squared", "n_rounds": 1}
    for arguments, keywords, message in [
        ([forest], {}, r"explain\(model, X, y\), with member=0"),
        ([forest, *TIED], {}, "choose a member from 0 to 1"),
        ([forest.trees[0], *TIED], {}, "pass the whole model"),
        ([forest, *TIED], {"member": 0, "max_depth": 1}, "and no options"),
        ([foreign, *TIED], {}, "cannot follow a Foreign; pass its root Node"),
        (TIED, {**boosted, "bin_edges": [[2]]}, "without bin_edges"),
        ([steps(2001), range(2001)], boosted, "at most 2,000 cells"),
    ]:
        with pytest.raises(InputError, match=message):
            explain(*arguments, **keywords)
