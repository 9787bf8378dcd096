"""A CSV file is read as it was meant, or refused by name, whatever its length."""

import json
import random
import re
from pathlib import Path

import numpy as np
import pytest

from helpers import ROOT
from treeoracle.formats.csv.layout import Dialect
from treeoracle.formats.csv.table import CsvTable

CLEAN = "length,width,kind\n1.5,1200,ant\n2.25,900,ant\n3,1100,bee\n4.5,2500.5,bee\n5,100,ant\n"
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
HEADER, *FLOWERS = (ROOT / "examples/iris.csv").read_text().split()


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
        (CLEAN.replace("\n", ",,,\n"), ""),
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


def flowers(n, columns=slice(None)):
    """n rows of iris, with all its classes from three rows upwards."""
    return [",".join(FLOWERS[i * 53 % 150].split(",")[columns]) for i in range(n)]


def grow(cli, lines, *flags):
    Path("t.csv").write_text("\n".join(lines), "utf-8")
    return cli("grow", "t.csv", "--max-depth", "2", *flags)


@pytest.mark.slow
@pytest.mark.parametrize("n", [3, 30, 300])
@pytest.mark.parametrize(
    ("header", "columns"),
    [
        ("400,410,420,430,label", slice(5)),
        ("400.5,412.5,420.5,431.5,label", slice(5)),
        ("2020,label", slice(3, 5)),
        ("0,1,2,3", slice(4)),
        ("1990,2000,2005", slice(3)),
        ("0,1", slice(2, 4)),
        ("0", slice(1)),
    ],
)
def test_numbers_that_may_be_a_header_are_refused_at_any_length(cli, n, header, columns):
    flags = [] if "label" in header else ["--criterion", "loo"]
    status, _, error = grow(cli, [header, *flowers(n, columns)], *flags)
    assert (status, "--header or --no-header" in error) == (2, True)
    for flag, rows in ("--header", n), ("--no-header", n + 1):
        assert grow(cli, [header, *flowers(n, columns)], *flags, flag)[0] == 0
        table = CsvTable("t.csv", Dialect(header=flag == "--header"))
        assert len(table.columns[0].numbers()) == rows


@pytest.mark.parametrize("n", [2, 3, 30, 300])
@pytest.mark.parametrize("columns", [slice(5), slice(4), slice(2), slice(1)])
def test_measurements_without_a_header_are_all_rows(tmp_path, n, columns):
    (tmp_path / "t.csv").write_text("\n".join(rows := flowers(n, columns)))
    numbers = CsvTable(tmp_path / "t.csv", Dialect()).columns[0].numbers()
    assert numbers.tolist() == [float(row.split(",")[0]) for row in rows]


def test_a_first_word_that_recurs_only_far_below_is_data(cli):
    lines = ["red,x", *["blue,y"] * 300, "red,y", "blue,x"]
    assert "#0 all rows  [x: 2, y: 301]" in grow(cli, lines)[1]


def test_a_header_that_comes_again_is_refused(cli):
    assert "comes again" in grow(cli, ["colour,kind", "red,x", "blue,y"] * 2)[2]


@pytest.mark.parametrize("quote", ["", '"'])
def test_row_numbers_in_any_order_are_no_feature(cli, quote):
    order = random.Random(0).sample(range(150), 150)
    lines = [f"{quote * 2},{HEADER}", *(f"{quote}{i}{quote},{FLOWERS[i]}" for i in order)]
    assert grow(cli, lines) == grow(cli, [HEADER, *FLOWERS])


@pytest.mark.parametrize(("heading", "name"), [("", "column 0"), ("Unnamed: 0", "Unnamed: 0")])
def test_another_unnamed_column_must_be_set_aside(cli, heading, name):
    lines = [f"{heading},{HEADER}", *(f"row{i},{row}" for i, row in enumerate(FLOWERS))]
    assert f"--ignore '{name}'" in grow(cli, lines)[2]
    assert grow(cli, lines, "--ignore", name) == grow(cli, [HEADER, *FLOWERS])


@pytest.mark.parametrize("missing", ["NA", "?", "nan", "N/A", "NULL", "<NA>", "#DIV/0!"])
@pytest.mark.parametrize(("row", "column"), [("red,{}", "kind"), ("{},x", "colour")])
def test_a_missing_name_is_no_class_and_no_value(cli, missing, row, column):
    lines = ["colour,kind", "red,x", "", row.format(missing), "blue,y"]
    assert f"row 4, column '{column}': '{missing}' is a missing value" in grow(cli, lines)[2]
    assert missing in grow(cli, lines, "--keep-na")[1]


def test_the_marks_of_joined_exports_make_no_class(cli):
    lines = ["\ufeffno,1", "no,2", "yes,8", "\ufeffyes,9", "no,3"]
    assert "#2 x0 > 5.5 -> yes  [yes: 2]" in grow(cli, lines, "--label", "0")[1]


def test_spaces_separate_only_when_asked(cli):
    lines = [row.replace(",", " ") for row in FLOWERS]
    assert "--separator ' '" in grow(cli, lines)[2]
    assert grow(cli, lines, "--separator", " ") == grow(cli, FLOWERS)
    assert "--separator" in grow(cli, ["100 200", "150 250"], "--criterion", "loo")[2]


def test_points_among_semicolons_may_group_thousands(cli):
    lines = ["x;y", "900;a", "1.200;b"]
    assert "--decimal" in grow(cli, lines)[2]
    assert "x <= 1050.0" in grow(cli, lines, "--decimal", ",")[1]


def test_a_comma_in_a_name_is_no_decimal_mark(cli):
    assert "x <= 1.375" in grow(cli, ["x,y", '1.250,"a, b"', "1.500,c"])[1]


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("rows_between", [0, 1, 300])
def test_two_stray_quotes_do_not_swallow_the_rows_between_them(cli, separator, rows_between):
    rows = [
        "note,x,y",
        "a,1,no",
        '"open,2,no',
        *["a,3,no"] * rows_between,
        'of 5",8,yes',
        "a,9,yes",
    ]
    status, _, error = grow(cli, [row.replace(",", separator) for row in rows], "--ignore", "note")
    assert status == 2
    assert f"a quote opens on line 3 and closes on line {4 + rows_between}" in error


def test_a_quoted_cell_may_hold_line_breaks_and_separators(cli):
    rows = ["note,x,y", '"one, two', 'three",1,no', '"four', "", 'five",9,yes']
    assert "x <= 5.0" in grow(cli, rows, "--ignore", "note")[1]


def test_every_float_is_read_to_the_last_bit(tmp_path):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(300, 4)) * 10.0 ** rng.integers(-320, [15, 15, 300, 15], (300, 4))
    lines = ["a,b,c,d", *(",".join(map(repr, row)) for row in values.tolist())]
    (tmp_path / "t.csv").write_text("\n".join(lines))
    columns = CsvTable(tmp_path / "t.csv", Dialect()).columns
    assert np.array_equal([column.numbers() for column in columns], values.T)


GAPPY = "size,town,age,rent\n1,a,5,10.5\n_,_,6,90\n2,a,_,11.5\n_,b,_,92\n"
REGRESSION = "--criterion", "squared_error", "--missing"


@pytest.mark.parametrize("gap", ["", " ", '""', "NA", "?", "nan", "N/A", "null", "\\N", "#N/A"])
@pytest.mark.parametrize("german", [False, True])
def test_every_mark_of_a_gap_gives_the_same_tree(cli, gap, german):
    text = GAPPY.replace(",", ";").replace(".", ",") if german else GAPPY
    lines = text.replace("_", gap).splitlines()
    assert grow(cli, lines, *REGRESSION, "--nominal-splits", "subset")[1].splitlines()[1:] == [
        "#0 all rows  [4 rows, mean 51]",
        "|  #1 size is present  [2 rows, mean 11]",
        "|  |  #3 size <= 1.5 -> 10.5  [1 row]",
        "|  |  #4 size > 1.5 or missing -> 11.5  [1 row]",
        "|  #2 size is missing  [2 rows, mean 91]",
        "|  |  #5 town in {b} -> 92  [1 row]",
        "|  |  #6 town in {(missing)} -> 90  [1 row]",
    ]
    status, _, error = grow(cli, lines, *REGRESSION[:2])
    assert status == 2 and "row 3, column 'size'" in error and "pass --missing" in error


@pytest.mark.parametrize("gap", ["", "NA"])
@pytest.mark.parametrize("flags", [REGRESSION, ["--missing"], ["--label", "x", "--weights", "y"]])
def test_labels_targets_and_weights_are_never_missing(cli, gap, flags):
    status, _, error = grow(cli, ["z,x,y", "1,1,2", f"2,3,{gap}", "3,1,4"], *flags, "--missing")
    assert status == 2 and "row 3, column 'y'" in error and "never missing" in error


@pytest.mark.parametrize("header", [["u,v,w,y"], []])
@pytest.mark.parametrize("gap", ["", "NA"])
def test_a_column_that_is_wholly_missing_keeps_its_place(cli, header, gap):
    lines = [f"{i / 2},{gap},{x},{y}" for i, (x, y) in enumerate(["1a", "9b", "2a", "8b"])]
    assert grow(cli, header + lines, "--missing", "-o", "t.json")[0] == 0
    document = json.loads(Path("t.json").read_text())
    assert (document["n_features"], document["nodes"][0]["feature"]) == (3, 2)
    assert cli("check", "t.csv", "t.json")[0] == 0
    assert cli("predict", "t.json", "t.csv")[1].split() == [*"abab"]


@pytest.mark.parametrize("first", ["NA,NA,a", ",,a", "red,,a", "?,2.5,a"])
def test_a_first_row_with_gaps_is_neither_a_title_nor_a_header(cli, first):
    lines = [first, "red,1.5,a", "blue,2.5,b", "red,3.5,b"]
    assert "#0 all rows  [a: 2, b: 2]" in grow(cli, lines, "--missing")[1]


def test_a_gap_above_numbers_beside_a_word_that_never_recurs_is_doubtful(cli):
    assert "--no-header" in grow(cli, ["NA,c", "1.5,a", "2.5,b"], "--missing")[2]


@pytest.mark.parametrize(
    ("queries", "answers"),
    [
        ("x\n1\n\n9\n", "a m b"),
        ('x\n""\n1\nNA\n9\n\n', "m a m b m"),
        ("\n1\n9\n", "m a b"),
        ("NA\n1\n9\n", "m a b"),
        ("x\n\n\n", "m m"),
        ("x,other\n1,\n,\n\n9,3\n,\n", "a m b m"),
        ("x,other\n,\n", "m"),
        ("1,\n,\n9,\n", "a m b"),
        (",\n,\n", "m m"),
    ],
)
def test_a_query_that_lacks_every_value_is_answered_in_its_place(cli, queries, answers):
    grow(cli, ["x,y", "1,a", "9,b", ",m"], "--missing", "-o", "t.json")
    Path("q.csv").write_text(queries)
    assert cli("predict", "t.json", "q.csv")[1].split() == answers.split()


def test_without_the_option_no_answer_shifts(cli):
    grow(cli, ["x,y", "1,a", "9,b"], "-o", "t.json")
    Path("q.csv").write_text("x\n1\n\n9\n")
    assert re.search("row 3 is empty.* --missing", cli("predict", "t.json", "q.csv")[2])
    Path("q.csv").write_text("x,z\n1,0\n\n9,0\n,\n")
    assert cli("predict", "t.json", "q.csv") == (0, "a\nb\n", "")
    Path("q.csv").write_text("x\n1\nNA\n9\n")
    for flags in [], ["--missing"]:
        status, _, error = cli("predict", "t.json", "q.csv", *flags)
        assert status == 2 and re.search("grow .* with --missing", error)


def test_names_that_look_like_gaps_can_be_kept_beside_real_gaps(cli):
    lines = ["x,land,y", "1,NA,a", "1,,b", "NA,None,c"]
    out = grow(cli, lines, "--missing", "--keep-na", "-o", "t.json")[1]
    assert "3 leaves, depth 1" in out
    assert cli("predict", "t.json", "t.csv")[1].split() == [*"abc"]


def test_gaps_are_read_in_columns_of_numbers_and_of_names(tmp_path):
    rows = [f"{i},{'' if i % 3 else i},{'NA' if i % 2 else 'w'},,{i % 2}" for i in range(2500)]
    (tmp_path / "t.csv").write_text("\n".join(["a,b,c,d,y", *rows]))
    _, b, c, d, _ = CsvTable(tmp_path / "t.csv", Dialect(missing=True)).columns
    expected = np.where(np.arange(2500) % 3, np.nan, np.arange(2500))
    assert np.array_equal(b.numbers(None), expected, equal_nan=True)
    assert c.labels(advice=None).tolist() == ["w", None] * 1250 and np.isnan(d.numbers(None)).all()


def test_measurements_as_a_label_point_to_regression(cli):
    for y in ([0.5, 1.5, 2.5], range(100, 130)):
        _, _, error = grow(cli, ["x,y", *(f"{i},{value}" for i, value in enumerate(y))])
        assert "--criterion squared_error" in error
    assert grow(cli, ["x,y", *(f"{i},{i % 10}" for i in range(30))])[::2] == (0, "")
    assert "is --label right?" in grow(cli, ["x,y", "1,a", "2,b"], *REGRESSION)[2]


def test_a_first_query_of_known_values_is_not_taken_for_a_header(cli):
    grow(cli, ["red,a", "blue,b", ",m"], "--missing", "--no-header", "-o", "t.json")
    Path("q.csv").write_text("red\n\nblue\n")
    assert "--no-header" in cli("predict", "t.json", "q.csv")[2]
    assert cli("predict", "t.json", "q.csv", "--no-header")[1].split() == [*"amb"]


def test_shuffled_row_numbers_beside_words_alone_still_show_a_header(cli):
    assert "#1 colour = blue -> b" in grow(cli, [",colour,kind", "7,red,a", "3,blue,b"])[1]
