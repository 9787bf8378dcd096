"""`grow`, `check` and `predict`: their columns, their output and their exit status."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import treeoracle
from helpers import example_table, stump
from treeoracle.cli import trees

IRIS = "examples/iris.csv"
CLEAN = "length,width,kind\n1.5,1200,ant\n2.25,900,ant\n3,1100,bee\n4.5,2500.5,bee\n5,100,ant\n"


def edit(path, change):
    document = json.loads(Path(path).read_text())
    change(document["nodes"])
    Path(path).write_text(json.dumps(document))


def test_the_main_job_on_iris(cli):
    assert cli("grow", IRIS, "-o", "tree.json")[0] == 0
    assert cli("check", IRIS, "tree.json", "--strict")[0] == 0
    assert cli("predict", "tree.json", IRIS)[1].split() == example_table("iris.csv")[1]

    edit("tree.json", lambda nodes: nodes[0].update(feature=3, threshold=0.8))
    assert "1 tied" in cli("check", IRIS, "tree.json")[1]
    assert [cli("check", IRIS, "tree.json", *flag)[0] for flag in ([], ["--strict"])] == [0, 1]

    edit("tree.json", lambda nodes: nodes[3].update(threshold=4.92))
    status, output, _ = cli("check", IRIS, "tree.json", "--json")
    assert (status, [finding["node"] for finding in json.loads(output)["findings"]]) == (1, [3])


@pytest.mark.parametrize(
    "flags",
    [
        "--criterion loo --ignore species --box=0:9,0:9,0:9,0:9",
        "--criterion loo-uncorrected --label species --n-trees 2",
        "--max-features sqrt --seed 3 --criterion ENTROPY --min-gain 0.01",
        "--n-trees 3 --nominal sepal_width",
        "--generative --n-trees 2",
    ],
)
def test_every_kind_of_model_is_grown_checked_and_asked(cli, flags):
    assert cli("grow", IRIS, *flags.split(), "-o", "m.json")[0] == 0
    assert cli("check", IRIS, "m.json", "--strict")[1].startswith("PASS")
    model, (X, _) = treeoracle.load("m.json"), example_table("iris.csv")
    answers = model.density(X) if "loo" in flags else model.predict(X)
    assert cli("predict", "m.json", IRIS)[1].split() == [str(answer) for answer in answers.tolist()]


def test_columns_are_matched_by_name(cli):
    Path("a.csv").write_text(CLEAN)
    shuffled = [
        f"{kind},7,{width},{length}"
        for length, width, kind in (r.split(",") for r in CLEAN.split())
    ]
    Path("b.csv").write_text("\n".join(["Kind,extra,WIDTH,Length", *shuffled[1:]]))
    cli("grow", "a.csv", "-o", "t.json")
    assert cli("check", "b.csv", "t.json", "--strict", "--ignore", "extra")[0] == 0
    assert cli("predict", "t.json", "b.csv") == cli("predict", "t.json", "a.csv")
    Path("b.csv").write_text(CLEAN.replace("width", "girth"))
    assert "no column 'width'" in cli("predict", "t.json", "b.csv")[2]


def test_columns_that_a_tree_leaves_out_must_be_set_aside_by_the_caller(cli):
    names = {"feature_names": ["sepal_width"], "label_name": "species"}
    Path("t.json").write_text(json.dumps(stump(3.3499999999999996) | names))
    status, _, error = cli("check", IRIS, "t.json", "--strict")
    assert (status, "'sepal_length', 'petal_length', 'petal_width'" in error) == (2, True)
    aside = ["--ignore=sepal_length", "--ignore=petal_length", "--ignore=petal_width"]
    assert [cli("check", IRIS, "t.json", *aside[:k])[0] for k in (2, 3)] == [2, 0]
    assert "set aside" in cli("check", IRIS, "t.json", *aside, "--ignore=sepal_width")[2]


def test_a_tree_without_names_cannot_drop_a_column_of_words(cli):
    Path("t.csv").write_text("x,colour,y\n0,red,a\n1,blue,b\n1,red,a\n")
    Path("t.json").write_text(json.dumps(stump(0.5) | {"n_features": 1}))
    assert [cli("check", "t.csv", "t.json", *f)[0] for f in ([], ["--ignore=colour"])] == [2, 0]


def test_weights_and_numeric_labels(cli):
    Path("w.csv").write_text("n,x,y\n1,0,10\n1,0,2\n5,1,10\n1,1,2\n")
    cli("grow", "w.csv", "--weights", "n", "-o", "t.json")
    assert cli("check", "w.csv", "t.json")[0] == 0
    assert cli("predict", "t.json", "w.csv")[1].split() == ["2", "2", "10", "10"]


def test_a_bare_tree_is_checked_by_position(cli):
    Path("t.json").write_text(json.dumps(stump(2.45, feature=2)))
    assert cli("check", IRIS, "t.json")[0] == cli("check", IRIS, "t.json", "--label", "4")[0] == 0


def test_labels_stay_text_in_a_spreadsheet_and_a_terminal(cli):
    Path("f.csv").write_text('x,y\n0,=1+1\n1,-\n2,\x1b[31m\n3,"a\a\b\x9b\nb"\n', "utf-8")
    assert "\x1b" not in cli("grow", "f.csv")[1]
    cli("grow", "f.csv", "-o", "t.json")
    labels = ["'=1+1", "-", r"\x1b[31m", r"a\x07\x08\x9b\nb"]
    assert cli("predict", "t.json", "f.csv")[1].split() == labels
    assert cli("predict", "t.json", "f.csv", "--proba")[1].replace("\n", "").isprintable()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "required"),
        ("grow missing.csv", "cannot read missing.csv"),
        (f"grow {IRIS} --label colour", "no column 'colour'"),
        (f"grow {IRIS} --max-depth -1", "max_depth"),
        (f"grow {IRIS} --criterion loo", "--ignore"),
        (f"grow {IRIS} --encoding klingon", "unknown encoding"),
        (f"grow {IRIS} -o {IRIS}", "would destroy the data"),
        ("grow missing.csv -o nowhere/t.json", "cannot write nowhere/t.json"),
        ("grow missing.csv -o examples", "it is a folder"),
        ("conform --junit nowhere/r.xml -- no-such-build", "cannot write nowhere/r.xml"),
        ("grow \x1b[2J.csv", r"cannot read \x1b[2J.csv"),
        (f"check {IRIS} {IRIS}", "is a table, and no model"),
    ],
)
def test_a_bad_call_exits_2_with_one_line(cli, arguments, message):
    status, _, error = cli(*arguments.split())
    assert (status, error.count("\n")) == (2, 1)
    assert message in error


@pytest.mark.parametrize(
    "command",
    ["", "grow", "check", "predict", "conform", "fuzz", "serve", "grade", "explain", "plot"],
)
def test_each_help_has_an_example(cli, capsys, command):
    with pytest.raises(SystemExit, match="0"):
        cli(*command.split(), "--help")
    assert f"example:\n  treeoracle {command}" in capsys.readouterr().out


def test_the_module_is_the_command():
    done = subprocess.run(
        [sys.executable, "-m", "treeoracle", "--version"], capture_output=True, text=True
    )
    assert done.stdout == f"treeoracle {treeoracle.__version__}\n"


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (MemoryError(), "out of memory"),
        (RecursionError("too deep"), "fault of treeoracle itself (RecursionError"),
        (treeoracle.InternalError("two\nlines"), "two lines"),
        (KeyError(3), "KeyError in test_cli.py"),
    ],
)
def test_an_error_of_ours_never_blames_the_subject(cli, monkeypatch, error, message):
    def fail(arguments):
        raise error

    monkeypatch.setattr(trees, "check_table", fail)
    status, output, said = cli("check", IRIS, "examples/wrong_tree.json")
    assert (status, output, said.count("\n"), message in said) == (2, "", 1, True)


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="it needs a shell")
@pytest.mark.parametrize(
    ("tail", "said"),
    [(">&-", "treeoracle: error: standard output is closed\n"), ("--label nothing 2>&-", "")],
)
def test_a_closed_stream_exits_2(workspace, tail, said):
    command = f'"$0" -m treeoracle check {IRIS} examples/wrong_tree.json {tail}'
    done = subprocess.run(["sh", "-c", command, sys.executable], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (2, "", said)


RENTS = "examples/rents.csv", "--missing", "--criterion"


@pytest.mark.parametrize("criterion", ["squared_error", "absolute-error", "poisson"])
@pytest.mark.parametrize("more", ["--ccp-alpha 5", "--n-trees 2 --max-leaf-nodes 3"])
def test_a_regression_model_is_grown_checked_and_asked(cli, criterion, more):
    flags = *more.split(), "--nominal-splits", "subset", "--weights", "area"
    assert cli("grow", *RENTS, criterion, *flags, "-o", "t.json")[1].startswith("Regression ")
    assert cli("check", RENTS[0], "t.json", "--strict")[0] == 0
    answers = [*map(float, cli("predict", "t.json", RENTS[0])[1].split())]
    assert len(answers) == 16 and 520 <= min(answers) < max(answers) <= 1850
    for flag in "--proba", "--log":
        assert "this is a regression model" in cli("predict", "t.json", RENTS[0], flag)[2]


def test_real_weights_give_the_weighted_mean(cli):
    Path("t.csv").write_text("x;w;y\n1;0,25;1,5\n1;0,75;5,5\n")
    out = cli("grow", "t.csv", "--criterion", "squared_error", "--weights", "w")[1]
    assert out.endswith("#0 all rows -> 4.5  [weight 1]\n")


def test_each_alpha_of_the_pruning_path_gives_its_subtree(cli):
    rows = [line.split() for line in cli("grow", IRIS, "--pruning-path")[1].splitlines()[2:]]
    assert rows[0] == ["0.0", "9", "0"] and rows[-1] == ["0.33333333333333337", "1", "0.666666667"]
    for alpha, leaves, _ in rows:
        assert f" {leaves} lea" in cli("grow", IRIS, "--ccp-alpha", alpha)[1]
    assert "a single tree" in cli("grow", IRIS, "--pruning-path", "--n-trees", 2)[2]


@pytest.mark.parametrize(
    ("key", "loose", "tight"),
    [("max_depth", 0, 9), ("min_gain", 1e9, 0), ("ccp_alpha", 1e9, 0), ("max_leaf_nodes", 1, 9)],
)
def test_a_pass_names_its_options_and_the_caller_may_replace_them(cli, key, loose, tight):
    leaf = {"format": "treeoracle-tree/1", "options": {key: loose}, "nodes": [{}]}
    Path("t.json").write_text(json.dumps(leaf))
    status, out, _ = cli("check", IRIS, "t.json")
    assert (status, out.splitlines()[1]) == (0, f"options: {key} {loose}")
    assert json.loads(cli("check", IRIS, "t.json", "--json")[1])["options"] == {key: loose}
    assert cli("check", IRIS, "t.json", "--" + key.replace("_", "-"), tight)[0] == 1


def test_scores_that_are_ratios_of_huge_numbers_stay_readable(cli):
    Path("t.csv").write_text("x,w,y\n1,1e-300,1e300\n2,0.1,1e-300\n3,1e300,0.1\n4,0.3,1e300\n")
    options = {"criterion": "squared_error", "max_depth": 1}
    nodes = [{"feature": 0, "threshold": 1.5, "children": [1, 2]}, {}, {}]
    tree = {"format": "treeoracle-tree/1", "options": options, "nodes": nodes}
    Path("t.json").write_text(json.dumps(tree))
    status, out, _ = cli("check", "t.csv", "t.json", "--weights", "w")
    assert status == 1 and "chosen: x <= 1.5   score about 3" in out and "e+599" in out
    assert cli("check", "t.csv", "t.json", "--weights", "w", "--json")[0] == 1
    status, text, _ = cli("explain", "t.csv", "--criterion", "squared_error", "--weights", "w")
    assert status == 0 and max(map(len, (out + text).splitlines())) <= 100
