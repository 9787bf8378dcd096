"""What `grade` says of right and wrong solutions. These run in the test's own process."""

import json
import sys
from contextlib import nullcontext
from fractions import Fraction
from itertools import pairwise

import pytest

from helpers import ROOT
from treeoracle.grading.exercise import exercise
from treeoracle.grading.grader import Grader
from treeoracle.grading.grades import FIRST_SEVEN, PARTS, FileGrade, Grade, Status
from treeoracle.grading.report import feedback
from treeoracle.grading.solution import Solution
from treeoracle.model.errors import InputError

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")  # wrong solutions divide by 0
SPLIT, LEAF, PURE, DENSITY_SPLIT, DENSITY_LEAF, TREE, DENSITY_TREE = FIRST_SEVEN
FOREST, DENSITY_FOREST = "DecisionForest", "DensityForest"
CLASSES, VALUES = "ClassificationTree", "RegressionTree"
PLAIN, CAREFUL, LATER = (
    (ROOT / f"spec_tests/solutions/{name}.py").read_text() for name in ("plain", "careful", "later")
)
STARTER = (ROOT / "examples/starter.py").read_text()


@pytest.fixture
def grade(tmp_path, monkeypatch):
    """The grades of the named parts after each pair of texts is swapped. Others count as passed."""
    monkeypatch.setattr(sys, "path", [*sys.path])
    monkeypatch.setattr(sys, "meta_path", [*sys.meta_path])

    def run(source, *swaps, only=FIRST_SEVEN, name="solution.py"):
        for old, new in swaps:
            assert old in source
            source = source.replace(old, new)
        (tmp_path / name).write_text(source)
        grades = {name: Grade(name, Status.PASS) for name in PARTS}
        grader = Grader(Solution(tmp_path / name), nullcontext, grades)
        for part in exercise():
            if part.name in only:
                grader.grade(part)
        return [grades[name] for name in only]

    return run


def named(grade):
    return [mistake.partition(":")[0] for mistake in grade.mistakes]


def verdicts(parts):
    return [FileGrade("", parts, strict).status for strict in (False, True)]


def text(parts, strict=False):
    return "\n".join(feedback(FileGrade("a.py", parts, strict)))


@pytest.mark.slow
def test_plain_code_passes_with_advice_that_counts_only_under_strict(grade):
    parts = grade(PLAIN, only=[*FIRST_SEVEN, FOREST, DENSITY_FOREST])
    assert [part.status for part in parts] == [Status.PASS] * 9
    assert verdicts(parts) == [Status.PASS, Status.FAIL]
    assert set(parts[0].advice) == {"no candidate", "neighbouring floats", "overflow"}
    assert set(parts[6].advice) == {"no candidate"}
    assert text(parts, strict=True).startswith("FAIL a.py: 5 of 9 parts passed; 4 more would")


@pytest.mark.slow
def test_the_later_edition_passes_with_its_steps_and_forests(grade):
    parts = grade(LATER, only=[*PARTS][9:])
    assert [(part.status, part.advice, part.notes) for part in parts] == [
        (Status.PASS, {}, [])
    ] * 10


@pytest.mark.slow
def test_careful_code_in_another_style_passes_under_strict(grade):
    parts = grade(CAREFUL)
    assert [(part.status, part.advice) for part in parts] == [(Status.PASS, {})] * 7


ORIGIN = "(t - m[j]) / (M", "t / (M"
N_MINUS_ONE = [
    ("def loo_error(k, v, N):", "def loo_error(k, v, N, n):"),
    ("(k - 1) / (N - 1)", "(k - 1) / (n - 1)"),
    ("vl, N)", "vl, N, n)"),
]
AT_VALUES = "(values[:-1] + values[1:]) / 2", "values[:-1]"
REPEATS = "np.unique(column)", "np.sort(column)"
UNWEIGHTED = "len(classes) * (1 -", "(1 -"
LAST = "for j in feature_indices:", "for j in feature_indices[-1:]:"
RESET = (
    "    lowest = np.inf\n    for j in feature_indices:",
    "    for j in feature_indices:\n        lowest = 1e9",
)
SHRUNK = (
    "    return left, right",
    "    left.box = left.data.min(0), left.data.max(0)\n    return left, right",
)
LOADS = "class Node:", "labels = np.loadtxt('labels.txt')\n\nclass Node:"
GLOBAL = (
    "np.bincount(node.labels, minlength=10) / len(node.labels)",
    "np.bincount(labels) / len(labels)",
)
N_AS_n = "(node, N, drawn)", "(node, len(node.data), drawn)"
HIGHEST = "the highest score wins"
ONLY_LAST, WHOLE = "only the last drawn feature is scored", "counts taken from the whole data set"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("part", "swaps", "mistakes"),
    [
        (DENSITY_SPLIT, [ORIGIN, *N_MINUS_ONE], ["vl without - m", "n - 1 in place of N - 1"]),
        (DENSITY_SPLIT, [("vl, N)", "vl, n)")], ["the node's n used as N"]),
        (DENSITY_SPLIT, [("(n - nl,", "(N - nl,")], [WHOLE]),
        (DENSITY_SPLIT, [SHRUNK, LAST], [ONLY_LAST, "child boxes shrunk to their rows"]),
        (DENSITY_SPLIT, [AT_VALUES], ["thresholds at data values"]),
        (DENSITY_SPLIT, [REPEATS], ["duplicates not removed"]),
        (SPLIT, [("error < lowest", "-error < lowest"), ("= error, j", "= -error, j")], [HIGHEST]),
        (
            SPLIT,
            [(LAST[0], "for j in range(len(feature_indices)):")],
            ["positions used as features"],
        ),
        (SPLIT, [AT_VALUES], ["thresholds at data values"]),
        (SPLIT, [REPEATS], ["duplicates not removed"]),
        (SPLIT, [UNWEIGHTED, RESET], [ONLY_LAST, "children not weighted by size"]),
        (LEAF, [LOADS, GLOBAL], [WHOLE]),
        (DENSITY_LEAF, [("(N * volume)", "N")], ["a density without the volume"]),
        (DENSITY_LEAF, [("(N * volume)", "(len(node.data) * volume)")], ["the node's n used as N"]),
        (TREE, [("len(node.labels) >= n_min and ", "")], ["n_min ignored"]),
        (TREE, [("replace=False", "replace=True")], ["features drawn with replacement"]),
        (DENSITY_TREE, [("return 0.0", "pass")], ["rows outside the box get a density"]),
        (TREE, [(">= n_min", "> n_min")], ["n_min off by one"]),
        (
            DENSITY_TREE,
            [N_AS_n, ("self.prior * ", "")],
            ["the node's n used as N", "the prior is left out"],
        ),
    ],
)
def test_each_known_mistake_is_named_and_no_other(grade, part, swaps, mistakes):
    [graded] = grade(PLAIN, *swaps, only=[part])
    assert (graded.status, sorted(named(graded))) == (Status.FAIL, sorted(mistakes))


ROOT_ROWS = "= data, labels"


def resampled(rows):
    return f"= data[(rows := {rows})], labels[rows]"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("part", "swap", "said"),
    [
        (SPLIT, ("lowest = np.inf", "lowest = 1"), "has no attribute 'feature'"),
        (SPLIT, ("return node.left, node.right", "return node.right, node.left"), "that order"),
        (SPLIT, ("node.labels[~mask]", "node.labels[~mask][::-1]"), "right child's rows"),
        (SPLIT, ("    mask =", "    node.data = node.data[::-1]\n    mask ="), "rows were changed"),
        (DENSITY_SPLIT, ("(m.copy(), M.copy()), (", "(m, M), ("), "node.box was changed"),
        (DENSITY_SPLIT, ("k / (N * v)", "k * (N * v)"), "which is not a best split"),
        (LEAF, ("minlength=10)", "minlength=10)[::-1]"), "gives the probabilities {9: 1.0}"),
        (
            PURE,
            ("len(set(node.labels)) == 1", "node.labels[0] == node.labels[-1]"),
            "True, not False",
        ),
        (TREE, (" and not node_is_pure(node)", ""), "[stop.pure]"),
        (
            TREE,
            ("np.random.choice(D, int(np.sqrt(D)), replace=False)", "range(int(D**0.5))"),
            "anew",
        ),
        (TREE, ("stack.pop()", "stack[-1]"), "never ends"),
        (TREE, (ROOT_ROWS, resampled("np.zeros(len(data), int)")), "[draw.bootstrap]"),
        (TREE, (ROOT_ROWS, resampled("np.random.randint(0, D, len(data))")), "[draw.bootstrap]"),
        (TREE, (ROOT_ROWS, "= data.astype(int), labels"), "[split.best]"),
        (
            TREE,
            ("return self.find_leaf(x).response", "return self.find_leaf(x).response[:3].argmax()"),
            "gives the class",
        ),
        (TREE, ("choice(D,", "choice(np.flatnonzero(np.ptp(node.data, axis=0)),"), "few-varying"),
        (DENSITY_TREE, ("self.prior * self", "0.25 * self"), "gives the density"),
        (
            FOREST,
            ("rows = np.random.choice(len(data), len(data))", "rows = ..."),
            "[draw.bootstrap]",
        ),
        (FOREST, ("labels[rows], n_min", "labels, n_min"), "with their labels"),
        (
            FOREST,
            ("[DecisionTree() for _ in range(n_trees)]", "[DecisionTree()] * n_trees"),
            "is 1",
        ),
        (FOREST, ("np.mean([tree", "np.max([tree"), "gives the probabilities"),
        (DENSITY_FOREST, (" / len(self.trees)", ""), "gives the density"),
        (DENSITY_FOREST, ("len(data))], prior,", "len(data))], 1.0,"), "gives the density"),
        (FOREST, ("self.trees], axis=0)", "self.trees], axis=0)[:3].argmax()"), "gives the class"),
        (DENSITY_TREE, ("x > self", "x >= self"), "gives the density 0,"),
    ],
)
def test_any_other_slip_fails_without_a_cause(grade, part, swap, said):
    [graded] = grade(PLAIN, swap, only=[part])
    assert (graded.status, graded.mistakes) == (Status.FAIL, [])
    assert said in "\n".join(graded.feedback)


LOSS = f"{VALUES}.compute_loss_for_split"
AT_LEVELS = "levels[:-1] + np.diff(levels) / 2", "levels[:-1]"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("part", "swap", "mistake"),
    [
        (f"{CLASSES}.find_thresholds", ("np.unique(", "np.sort("), "duplicates not removed"),
        (CLASSES, ("len(y) * self", "self"), "children not weighted by size"),
        (CLASSES, ("< self.n_min", "<= self.n_min"), "n_min off by one"),
        (
            VALUES,
            ("for j in indices", "for j in range(len(indices))"),
            "positions used as features",
        ),
        (VALUES, ("< self.n_min", "< 1"), "n_min ignored"),
        (VALUES, AT_LEVELS, "thresholds at data values"),
        (LOSS, ("len(y) * self", "self"), "children not weighted by size"),
        (LOSS, ("< self.n_min", "<= self.n_min"), "n_min off by one"),
        (VALUES, ("split_index is not None", "split_index"), "feature 0 taken for a leaf"),
        (VALUES, ("responses.mean()", "responses[0]"), "a leaf takes its first row"),
        (f"{VALUES}.make_leaf_node", (".mean()", "[0]"), "a leaf takes its first row"),
    ],
)
def test_the_later_editions_mistakes_are_named(grade, part, swap, mistake):
    [graded] = grade(LATER, swap, only=[part])
    assert (graded.status, named(graded)) == (Status.FAIL, [mistake])


@pytest.mark.slow
def test_duplicates_are_not_taken_for_thresholds_at_data_values(grade):
    """Between equal values the two agree. Everywhere else this code cuts at a midpoint."""
    # The repeated value is tried only in the tables of one feature, where it always wins.
    repeats = "np.unique(", "(np.sort if node.features.shape[1] == 1 else np.unique)("
    [tree] = grade(LATER, repeats, only=[VALUES])
    assert (tree.status, named(tree)) == (Status.FAIL, [])


@pytest.mark.slow
def test_a_limit_that_is_put_on_the_node_is_not_said_to_be_ignored(grade):
    [loss] = grade(LATER, ("min(map(len, sides))", "len(node.responses)"), only=[LOSS])
    assert (loss.status, named(loss)) == (Status.FAIL, [])


BLANK_NODE = "class Node:\n    pass", "class Node:\n    data = labels = feature = left = None"
MANY_ROWS = (
    "    def predict(self, x):\n        node",
    "    def predict(self, X):\n        return np.array([self.one(x) for x in X])\n"
    "    def one(self, x):\n        node",
)


@pytest.mark.slow
@pytest.mark.parametrize("swap", [BLANK_NODE, MANY_ROWS])
def test_blank_fields_and_a_predict_for_many_rows_are_no_faults(grade, swap):
    assert grade(LATER, swap, only=[CLASSES])[0].status == Status.PASS


@pytest.mark.slow
def test_a_forest_may_send_a_row_on_a_cut_either_way(grade):
    less_than = "x[node.feature] <= node", "x[node.feature] < node"
    parts = grade(PLAIN, less_than, only=[FOREST, DENSITY_FOREST])
    assert [part.status for part in parts] == [Status.PASS] * 2


@pytest.mark.slow
def test_a_forest_is_not_excused_by_trees_that_nothing_else_grades(grade):
    crash = "return self.find_leaf(x).response", "return self.find_leaf(x).respons"
    tree, forest = grade(PLAIN, (TREE, "Member"), crash, only=[TREE, FOREST])
    assert (tree.status, forest.status) == (Status.ABSENT, Status.FAIL)


@pytest.mark.slow
def test_the_feedback_has_the_solutions_own_numbers_beside_the_right_ones(grade):
    """In the box [10, 13], a cut at 12.5 has vl = 2.5 / 3. Without the - m it has 12.5 / 3."""
    said = text(grade(PLAIN, ORIGIN, only=[DENSITY_SPLIT]))
    yours, right = said.split("your split, x0 <= 12.5:\n")[1].splitlines()[:2]
    assert "your formula" in yours and "vl, vr = 4.167, -3.167" in yours
    assert "right formula" in right and "vl, vr = 0.8333, 0.1667" in right
    assert "mistake: vl without - m" in said and "wrong on 50 of 76 cases" in said
    unknown = text(
        grade(
            PLAIN, ("lowest = np.inf", "lowest, mine = np.inf, 0.125"), ("**2", "**3"), only=[SPLIT]
        )
    )
    assert "mine = 0.125" in unknown and "your formula" not in unknown


PAIRS = [
    (GLOBAL[0], "np.transpose(np.unique(node.labels, return_counts=True))"),
    (
        "return self.find_leaf(x).response",
        "return max(self.find_leaf(x).response, key=lambda p: p[1])[0]",
    ),
]
OWN_COUNTS = [
    (GLOBAL[0], "np.bincount(node.labels)"),
    ("return self.find_leaf(x).response", "return (k := self.find_leaf(x).response) / k.sum()"),
]


@pytest.mark.slow
@pytest.mark.parametrize("swaps", [PAIRS, OWN_COUNTS])
def test_a_leafs_own_form_earns_a_note_only_if_its_class_predicts_rightly(grade, swaps):
    leaf, tree = grade(PLAIN, *swaps, only=[LEAF, TREE])
    assert (leaf.status, tree.status, len(leaf.notes)) == (Status.PASS, Status.PASS, 1)
    assert verdicts(grade(PLAIN, swaps[0], only=[LEAF, TREE])) == [Status.FAIL] * 2


@pytest.mark.slow
def test_fit_for_train_and_a_fair_resample_are_no_failures(grade):
    resample = ROOT_ROWS, resampled("np.random.randint(len(data), size=len(data))")
    [tree] = grade(PLAIN, ("def train", "def fit"), resample, only=[TREE])
    assert tree.status == Status.PASS and "fit" in tree.notes[0]


@pytest.mark.slow
def test_classes_that_show_neither_their_draws_nor_their_rows_are_judged_too(grade):
    hidden = [
        (SPLIT, "cut"),
        (
            "make_decision_leaf_node(node)\n",
            "make_decision_leaf_node(node)\n            del node.data, node.labels\n",
        ),
    ]
    draw = "np.random.choice(D, int(np.sqrt(D)), replace=False)"
    parts = grade(PLAIN, *hidden, (draw, "range(D)"), only=[TREE, FOREST])
    assert [part.status for part in parts] == [Status.PASS] * 2
    [tree] = grade(PLAIN, *hidden, (draw, "range(int(D**0.5))"), only=[TREE])
    assert "all splits are on feature 0" in text([tree])


@pytest.mark.slow
def test_a_class_that_leaves_no_tree_is_a_stray_only_beside_the_other_edition(grade):
    stray = f"\nclass {TREE}:\n    def fit(self, X, y):\n        self.y = y\n"
    stray += "    def predict(self, x):\n        return self.y[0]\n"
    assert grade(LATER + stray, only=[TREE])[0].status == Status.ABSENT
    assert grade(PLAIN + stray, only=[TREE])[0].status == Status.FAIL


def test_a_forest_that_answers_without_training_is_wrong_and_not_unfinished(grade):
    idle = f"\nclass {FOREST}({FOREST}):\n    def train(self, data, labels):\n        ...\n"
    idle += "    def predict(self, x):\n        return "
    assert grade(PLAIN + idle + "4", only=[FOREST])[0].status == Status.FAIL
    assert grade(PLAIN + idle + "None", only=[FOREST])[0].status == Status.TODO


def test_features_may_be_handed_over_as_an_iterator(grade):
    lazy = "split_node(node, drawn)", "split_node(node, map(int, drawn))"
    assert grade(PLAIN, lazy, only=[TREE])[0].status == Status.PASS


def test_code_that_is_written_for_lists_is_given_lists(grade):
    check = (
        "    best = np.inf",
        "    if not feature_indices:\n        return None\n    best = np.inf",
    )
    assert grade(PLAIN, check, only=[DENSITY_SPLIT])[0].status == Status.PASS


@pytest.mark.slow
def test_a_mistake_that_is_made_only_sometimes_is_not_named(grade):
    sometimes = "len(classes) * (1 -", "(len(classes) if classes.max(initial=0) < 9 else 1) * (1 -"
    [graded] = grade(PLAIN, sometimes, only=[SPLIT])
    assert (graded.status, graded.mistakes) == (Status.FAIL, [])


@pytest.mark.slow
def test_a_class_with_functions_of_other_names_is_judged_by_its_trees(grade):
    [tree] = grade(PLAIN, (DENSITY_SPLIT, "split"), ("risk < best", "True"), only=[DENSITY_TREE])
    assert (tree.status, tree.mistakes) == (Status.FAIL, [])


@pytest.mark.slow
def test_a_class_is_blamed_for_its_own_mistake_and_not_for_its_functions(grade):
    wrong_leaf = " / len(node.labels)", ""
    _, tree = grade(PLAIN, wrong_leaf, only=[LEAF, TREE])
    assert tree.status == Status.WAITING
    _, tree = grade(PLAIN, wrong_leaf, (">= n_min", ">= 20"), only=[LEAF, TREE])
    assert named(tree) == ["n_min ignored"]


MARKS_THE_PARENT = [
    ("    mask =", "    node.is_split = True\n    mask ="),
    ('hasattr(node, "feature")', 'hasattr(node, "is_split")'),
]
COUNTS_THE_CHILDREN = [
    (
        "    return node.left,",
        "    node.left.n, node.right.n = sum(mask), sum(~mask)\n    return node.left,",
    ),
    ("        stack = [", "        self.root.n = len(data)\n        stack = ["),
    ("len(node.labels) >= n_min", "node.n >= n_min"),
]


@pytest.mark.slow
@pytest.mark.parametrize("marks", [MARKS_THE_PARENT, COUNTS_THE_CHILDREN])
def test_a_class_is_not_blamed_for_what_a_stand_in_leaves_out(grade, marks):
    """Its own split function sets more than the exercise asks for, and it relies on that."""
    split, tree = grade(PLAIN, UNWEIGHTED, *marks, only=[SPLIT, TREE])
    assert (split.status, tree.status) == (Status.FAIL, Status.WAITING)


@pytest.mark.slow
def test_all_of_a_classs_own_faults_are_shown_while_its_split_crashes(grade):
    typo = "left.box[1][node.feature] =", "left.box[node.feature] ="
    only = [DENSITY_SPLIT, DENSITY_TREE, DENSITY_FOREST]
    assert [part.status for part in grade(PLAIN, typo, only=only)][1:] == [Status.WAITING] * 2
    draw = "permutation(varying)[: int(np.sqrt(D))]", "choice(varying, int(np.sqrt(D)))"
    _, tree = grade(PLAIN, typo, draw, ("np.any(x <", "(x <"), only=only[:2])
    assert named(tree) == ["features drawn with replacement"]
    assert "truth value of an array" in text([tree])


def test_a_notebook_loads_its_definitions_and_runs_no_work(grade, tmp_path):
    touch = f"open({str(tmp_path / 'ran')!r}, 'w')"
    cells = [
        "%matplotlib inline\n!pip install it's\nimport no_such_package as plt, numpy as np",
        f"def get():\n    return {touch}\ntarget = get()\nK = len(np.unique(target))\n{touch}",
        "def make_decision_leaf_node(node):\n    node.response = 0",
        "def make_decision_leaf_node(node:\n",
        "%%time\nONE = int(np.sqrt(1))\ndef same(f):\n    return f",
        "@same\ndef make_decision_leaf_node(node: plt.Node):\n"
        "    node.response = [ONE * np.mean(node.labels == c) for c in range(K)]",
        "%%script false\ndef make_decision_leaf_node(node):\n    pass",
        f"if __name__ == '__main__':\n    ONE = {touch}\n    plt.show()\nwhile True:\n    ONE = 2",
        "def node_is_pure(node):\n    return plt.pure(node)",
        "def make_density_leaf_node(node, N)\n    pass",
    ]
    notebook = {"cells": [{"cell_type": "code", "source": [cell]} for cell in cells]}
    leaf, pure, broken, tree = grade(
        json.dumps(notebook), only=[LEAF, PURE, DENSITY_LEAF, TREE], name="solution.ipynb"
    )
    assert (leaf.status, tree.status) == (Status.PASS, Status.ABSENT)
    assert not (tmp_path / "ran").exists()
    assert pure.status == broken.status == Status.UNUSABLE
    assert "no_such_package" in pure.feedback[0] and "cell 10, line 1" in broken.feedback[0]


@pytest.mark.parametrize(
    "body", ["pass", "...", "node.response = ...", "raise NotImplementedError"]
)
def test_stubs_alone_are_never_a_pass(grade, body):
    parts = grade(f"def {LEAF}(node):\n    {body}\ndef {PURE}(node):\n    {body}")
    assert parts[1].status == parts[2].status == Status.TODO
    assert verdicts(parts) == [Status.INCOMPLETE] * 2


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [("a.py", "\ndef (", "line 2 has a syntax error"), ("a.ipynb", "[]", "not a Jupyter notebook")],
)
def test_a_file_that_cannot_be_loaded_is_refused(grade, name, text, said):
    with pytest.raises(InputError, match=said):
        grade(text, name=name)


def test_a_solution_cannot_write_to_the_terminal(grade):
    parts = grade(f"def {PURE}(node):\n    raise ValueError(chr(27) + '[2J')")
    printed = "\n".join(feedback(FileGrade("\x1b.py", parts, False)))
    assert "line 2 raised ValueError" in printed and "\x1b" not in printed


def test_a_leftover_gap_does_not_excuse_a_wrong_answer(grade):
    [leaf] = grade(f"def {LEAF}(node):\n    node.response = 0\n    ...", only=[LEAF])
    assert leaf.status == Status.FAIL


def test_an_empty_class_is_no_gap_that_excuses_a_crash(grade):
    empty = "class Node:\n    pass", "class Node:\n    ..."
    assert grade(PLAIN, empty, ("np.inf", "np.inff"), only=[SPLIT])[0].status == Status.FAIL


def test_a_crash_is_shown_while_another_method_is_still_to_do(grade):
    gap = "node.prediction = node.responses.mean()", "..."
    assert "'varr'" in text(grade(LATER, gap, ("y.var()", "y.varr()"), only=[LOSS]))


def test_the_starter_is_unfinished_as_it_stands(grade):
    parts = grade(STARTER)
    assert [part.status for part in parts].count(Status.PASS) == 1
    assert verdicts(parts) == [Status.TODO, Status.FAIL]


def test_the_starter_passes_once_it_is_filled_in(grade):
    def body(name):
        return PLAIN.split(f"def {name}(")[1].split("\n\n\n")[0].partition("\n")[2].strip()

    def step(may_split, kind, N):
        return (
            f"if len(node.data) >= n_min and len(drawn := draw_features(node)) and {may_split}:\n"
            f"            stack += make_{kind}_split_node(node, {N}drawn)\n"
            f"        else:\n            make_{kind}_leaf_node(node, {N})"
        )

    inside = "all(self.root.box[0] <= x) and all(x <= self.root.box[1])"
    answers = [
        *(body(SPLIT), body(LEAF), step("not node_is_pure(node)", "decision", "")),
        *(body(DENSITY_SPLIT), body(DENSITY_LEAF), step("True", "density", "N, ")),
        f"return self.prior * find_leaf(self.root, x).response if {inside} else 0",
    ]
    swaps = [(f"raise NotImplementedError  # TO DO {i}", a) for i, a in enumerate(answers, 1)]
    helpers = "".join(
        f"\ndef {name}({parameters}):\n    {body(name)}"
        for name, parameters in [
            ("midpoints", "column"),
            ("gini_error", "classes"),
            ("loo_error", "k, v, N"),
        ]
    )
    assert [part.status for part in grade(STARTER + helpers, *swaps)] == [Status.PASS] * 7


def witness(vector, j, t):
    """Gini from the pairs that disagree; the density's risk from its square and from each row."""
    data, sides = vector["data"], [[], []]
    for i, row in enumerate(data):
        sides[row[j] > t].append(i)
    if "labels" in vector:
        y = vector["labels"]
        return sum(Fraction(sum(y[a] != y[b] for a in s for b in s), len(s)) for s in sides)
    N, t, (m, M) = vector["N"], Fraction(t), (Fraction(corner[j]) for corner in vector["box"])
    risk = 0
    for side, v in zip(sides, [(t - m) / (M - m), (M - t) / (M - m)], strict=True):
        left_out = (len(side) - 1) / ((N - 1) * v)
        risk += (len(side) / (N * v)) ** 2 * v - 2 * len(side) * left_out / N
    return risk


@pytest.mark.parametrize("name", ["decision-split", "density-split"])
def test_the_vectors_list_every_best_split_and_none_is_near_another(name):
    vectors = json.loads((ROOT / f"golden/formulas/{name}.json").read_text())["vectors"]
    for vector in (v for v in vectors if "advice" not in v and len(v["data"]) < 100):
        scores = {
            (j, (a + b) / 2): witness(vector, j, (a + b) / 2)
            for j in vector["features"]
            for a, b in pairwise(sorted({row[j] for row in vector["data"]}))
        }
        best = Fraction(vector["exact"])
        near = {cut for cut, score in scores.items() if score < best + Fraction(1, 10**7)}
        assert near == {(cut["feature"], cut["threshold"]) for cut in vector["optima"]}
        assert {scores[cut] for cut in near} == {best}
