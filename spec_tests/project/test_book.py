"""The book names only things that exist. test_docs.py runs its examples and follows its links."""

import ast
import json
import math
import re
import runpy
from pathlib import Path

import pytest

from helpers import ROOT, example_table

pytestmark = pytest.mark.slow
BOOK, FIGURES = ROOT / "docs" / "book", ROOT / "docs" / "figures"
QUOTES = runpy.run_path(str(BOOK / "quotes.py"))
LINK = re.compile(r"\[`([^`]+)`\]\(([^)#]+)")
SPECIFICATION = "".join(page.read_text("utf-8") for page in ROOT.glob("docs/validate/*.md"))
RULES = set(re.findall(r"^### `(.+)`", SPECIFICATION, re.M))


def map_rows():
    lines = (BOOK / "map.md").read_text("utf-8").partition("## Formulas")[2].splitlines()
    return [line.strip("| ").split(" | ") for line in lines if line.startswith("| ")][1:]


def linked(cell):
    """Each name in a cell of the map, with the text of the file that it links to."""
    links = [(name, (BOOK / path).read_text("utf-8")) for name, path in LINK.findall(cell)]
    assert links, cell
    return links


@pytest.mark.parametrize("row", map_rows(), ids=lambda row: LINK.search(row[1])[1])
def test_a_row_of_the_map_names_what_exists(row):
    _, function, rule, test, cases = row
    for name, source in linked(function) + linked(test):
        for part in name.split("."):
            assert re.search(rf"^ *(def|class) {part}\b", source, re.MULTILINE), name
    rules = {name for name, _ in linked(rule)}
    assert rules <= RULES
    for name, source in linked(cases):
        vector = json.loads(source)
        assert vector["id"] == name
        assert rules & set(vector["rules"]), f"{name} is not about {rules}"


def test_every_quote_is_the_code_as_it_stands():
    quoted = set()
    for page in QUOTES["PAGES"]:
        text = page.read_text("utf-8")
        assert QUOTES["refreshed"](text) == text, "run `python docs/book/quotes.py`"
        files = [quote["file"] for quote in QUOTES["QUOTE"].finditer(text)]
        assert len(files) == text.count("<!-- quote:"), page
        quoted.update(files)
    assert quoted >= {f"core/{name}.py" for name in ("node", "decision", "density", "entropy")}


def test_the_first_three_chapters_walk_through_all_of_the_core():
    text = "".join(page.read_text("utf-8") for page in BOOK.glob("[123]-*.md"))
    source = "".join(file.read_text("utf-8") for file in ROOT.glob("reference/*/core/*.py"))
    names = re.findall(r"^(?:def|class) (\w+)", source, re.MULTILINE)
    assert names and [n for n in names if not re.search(rf"(def |class |`){n}\b", text)] == []


def test_a_quote_that_has_drifted_is_put_right():
    text = (ROOT / "README.md").read_text("utf-8")
    drifted = text.replace("nr = n - nl", "nr = n")
    assert QUOTES["refreshed"](drifted) == text != drifted


@pytest.mark.parametrize(
    ("first", "last"), [("nowhere", "nl"), ("nl", "nl"), ("nr = n", "nowhere")]
)
def test_a_quote_whose_ends_are_lost_or_ambiguous_is_an_error(first, last):
    with pytest.raises(ValueError, match=r"of core/decision\.py hold"):
        QUOTES["excerpt"]("core/decision.py", first, last)


def test_the_map_covers_every_score():
    mapped = {name for row in map_rows() for name, _ in LINK.findall(row[2])}
    assert {rule for rule in RULES if rule.startswith("score.")} <= mapped


def test_the_rules_that_the_chapters_cite_exist():
    families = "|".join({rule.partition(".")[0] for rule in RULES})
    text = "".join(page.read_text("utf-8") for page in BOOK.glob("*.md"))
    cited = set(re.findall(rf"[`\[]((?:{families})\.(?!py\b)\w+)[`\]]", text))
    assert cited and cited <= RULES


def table_rows(page, heading):
    """The cells of the table that has this heading line."""
    text = (BOOK / page).read_text("utf-8").partition(heading)[2].partition("\n\n")[0]
    return [line.strip("| ").split(" | ") for line in text.splitlines()[2:]]


def test_the_weather_table_is_worked_rightly():
    X, y = example_table("weather.csv")
    assert table_rows("1-splits.md", "| outlook | temperature") == [
        [*row, label] for row, label in zip(X, y, strict=True)
    ]
    children, totals = [], []
    for j, name in enumerate(["outlook", "temperature", "humidity", "windy"]):
        terms, total = [], 0
        for value in sorted({row[j] for row in X}):
            labels = [label for row, label in zip(X, y, strict=True) if row[j] == value]
            n, counts = len(labels), [labels.count(c) for c in "NP"]
            E = sum(k / n * math.log2(n / k) for k in counts if k)
            children.append([name, value, str(n), *(f"{k}/{n}" for k in counts), f"{E:.3f}"])
            terms.append(f"{n}/14 · {E:.3f}")
            total += n / 14 * E
        totals.append([name, " + ".join(terms), f"{total:.3f}"])
    assert table_rows("1-splits.md", "| attribute | child t") == children
    assert table_rows("1-splits.md", "| attribute | Σ") == totals


@pytest.mark.parametrize("chapter", range(1, 8))
def test_every_exercise_has_an_answer_that_is_executed(chapter):
    [page] = BOOK.glob(f"{chapter}-*.md")
    asked = re.findall(r"^(\d)\. ", page.read_text("utf-8").partition("## Exercises")[2], re.M)
    section = (BOOK / "answers.md").read_text("utf-8").split("## Chapter ")[chapter]
    _, *parts = re.split(r"^\*\*(\d)\.\*\*", section, flags=re.M)
    assert asked and parts[::2] == asked
    assert all(">>> " in answer for answer in parts[1::2])


def test_the_steps_to_a_build_name_topics_of_the_suite():
    table = re.findall(r"^\|.*\| (`.*`) \|$", (BOOK / "build.md").read_text("utf-8"), re.M)[1:]
    named = set(re.findall(r"`([\w-]+)`", " ".join(table)))
    assert named and named <= {topic.name for topic in (ROOT / "golden" / "cases").iterdir()}


def test_one_command_redraws_every_figure(tmp_path):
    pytest.importorskip("matplotlib")
    runpy.run_path(str(FIGURES / "redraw.py"))["main"](tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == {p.name for p in FIGURES.glob("*.png")}


@pytest.mark.parametrize("page", sorted(BOOK.glob("[1-9]-*.md")), ids=lambda page: page.stem)
def test_a_chapter_opens_with_a_figure(page):
    opening = page.read_text("utf-8").split("\n\n")[1]
    assert re.fullmatch(r"!\[.+\]\(\.\./figures/[\w-]+\.png\)", opening)


def run_cell(source, names):
    """As Jupyter would, and return the value of its last line. The one magic is %%writefile."""
    if source.startswith("%%writefile "):
        magic, _, text = source.partition("\n")
        return Path(magic.split()[1]).write_text(text, "utf-8")
    cell = ast.parse(source)
    last = cell.body.pop().value if isinstance(cell.body[-1], ast.Expr) else ast.Constant(None)
    exec(compile(cell, "cell", "exec"), names)
    return eval(ast.unparse(last), names)


def test_the_notebook_goes_from_a_wrong_tree_to_a_right_one(workspace):
    pyplot = pytest.importorskip("matplotlib.pyplot")
    pyplot.switch_backend("agg")
    names = {}
    cells = json.loads((BOOK / "tour.ipynb").read_text("utf-8"))["cells"]
    shown = [run_cell("".join(c["source"]), names) for c in cells if c["cell_type"] == "code"]
    n_figures = len(pyplot.get_fignums())
    pyplot.close("all")
    assert n_figures == 5
    assert len([value._repr_html_() for value in shown if hasattr(value, "_repr_html_")]) == 3
    assert [step.number for step in names["trace"]] == [0, 2]
    assert "split.best" in {finding.rule for finding in names["report"].findings}
    assert (names["first_grade"].returncode, names["mended"].verdict) == (1, "pass")
    assert re.search(r"make_decision_split_node +pass", names["second_grade"].stdout)
