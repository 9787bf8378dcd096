"""`grow`, `check` and `predict`, and CSV files as people save them."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

import treeoracle
from helpers import example_table, stump

IRIS = "examples/iris.csv"
CLEAN = "length,width,kind\n1.5,1200,ant\n2.25,900,ant\n3,1100,bee\n4.5,2500.5,bee\n5,100,ant\n"
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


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


@pytest.mark.parametrize(
    ("content", "flags"),
    [
        (CLEAN.replace(",", ";"), ""),
        (CLEAN.replace(",", "\t"), ""),
        (CLEAN.replace(",", " , "), ""),
        (GERMAN, ""),
        (GERMAN.replace("1200", "1.200"), ""),
        (CLEAN.replace("1200", '"1,200"'), ""),
        (re.sub(r"(\d+)\.(\d+)", r'"\1,\2"', CLEAN), ""),
        ("\ufeff" + CLEAN.replace("\n", "\r\n"), ""),
        (CLEAN.replace("\n", "\n\n,,\n"), ""),
        (CLEAN.replace("\n", ",\n"), ""),
        ("Field notes\n\n" + CLEAN, ""),
        ("Field notes;;\nsecond line;;\n" + GERMAN, ""),
        (
            "".join(f"{i if i >= 0 else ''},{line}\n" for i, line in enumerate(CLEAN.split(), -1)),
            "",
        ),
        (CLEAN.encode("utf-16"), "--encoding utf-16"),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_tree(cli, content, flags):
    Path("clean.csv").write_text(CLEAN)
    Path("saved.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    clean = cli("grow", "clean.csv")
    assert "#1 length <= 2.625 -> ant  [ant: 2]" in clean[1]
    assert cli("grow", "saved.csv", *flags.split()) == clean


@pytest.mark.parametrize("content", [CLEAN, GERMAN])
def test_a_file_without_a_header_loses_no_row(cli, content):
    Path("bare.csv").write_text(content.partition("\n")[2])
    assert "#1 x0 <= 2.625 -> ant  [ant: 2]" in cli("grow", "bare.csv")[1]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("900", "many"), "row 3, column 'width': 'many' is not a number"),
        (CLEAN.replace("1200", "many"), "row 2, column 'width': 'many' is not a number"),
        (CLEAN.replace("900", ""), "row 3, column 'width': the cell is empty"),
        (CLEAN.replace("900", "nan"), "row 3, column 'width': 'nan'"),
        (CLEAN.replace("900", "9_00"), "row 3, column 'width'"),
        (CLEAN.replace("900", "9007199254740993"), "row 3, column 'width': binary64 cannot hold"),
        (CLEAN.replace("900", "1e999"), "row 3, column 'width': binary64 cannot hold"),
        (CLEAN.replace("900,ant", "900,"), "row 3, column 'kind': the cell is empty"),
        (CLEAN.replace("900,ant", "900,Ant"), "differ only in letter case"),
        (CLEAN.replace("900,", ""), "line 3 has 2 cells"),
        (CLEAN.replace("width", "length"), "two columns are named 'length'"),
        (CLEAN.partition("\n")[2].replace("1200", "many"), "line 1, column 1"),
        ("x,y\n1 cm,a\n2 cm,b\n", "row 2, column 'x': '1 cm' is not a number"),
        ("x;y\n1,200;a\n2,500;b\n", "decimal comma or a thousands separator"),
        ("x\n1,5\n2,5\n3,5\n", "--separator"),
        ("0,1,2,kind\n5,5,5,a\n6,6,6,b\n", "--header or --no-header"),
        ("x,y\n1,0.5\n2,0.7\n", "holds measurements"),
        (CLEAN.replace("900,ant", '900,"ant'), "is a quote left open"),
        ("x,y\n", "no rows"),
        ("", "no rows"),
        ("x,y\n1,é\n".encode("cp1252"), "--encoding"),
    ],
)
def test_a_doubtful_file_is_refused_in_one_line(cli, content, message):
    Path("bad.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    status, output, error = cli("grow", "bad.csv")
    assert (status, output, error.count("\n")) == (2, "", 1)
    assert message in error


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


def test_weights_and_numeric_labels(cli):
    Path("w.csv").write_text("n,x,y\n1,0,10\n1,0,2\n5,1,10\n1,1,2\n")
    cli("grow", "w.csv", "--weights", "n", "-o", "t.json")
    assert cli("check", "w.csv", "t.json")[0] == 0
    assert cli("predict", "t.json", "w.csv")[1].split() == ["2", "2", "10", "10"]


def test_a_bare_tree_is_checked_by_position(cli):
    Path("t.json").write_text(json.dumps(stump(2.45, feature=2)))
    assert cli("check", IRIS, "t.json")[0] == cli("check", IRIS, "t.json", "--label", "4")[0] == 0


def test_labels_stay_text_in_a_spreadsheet_and_a_terminal(cli):
    Path("f.csv").write_text("x,y\n0,=1+1\n1,-\n2,\x1b[31m\n")
    assert "\x1b" not in cli("grow", "f.csv")[1]
    cli("grow", "f.csv", "-o", "t.json")
    assert cli("predict", "t.json", "f.csv")[1].split() == ["'=1+1", "-", "\\x1b[31m"]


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
        (f"grow {IRIS} -o nowhere/t.json", "cannot write"),
        (f"check {IRIS} {IRIS}", "not valid JSON"),
    ],
)
def test_a_bad_call_exits_2_with_one_line(cli, arguments, message):
    status, _, error = cli(*arguments.split())
    assert (status, error.count("\n")) == (2, 1)
    assert message in error


@pytest.mark.parametrize(
    "command", ["", "grow", "check", "predict", "conform", "fuzz", "serve", "explain", "plot"]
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
