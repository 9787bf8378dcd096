"""Graphviz text and notebook HTML show the tree, and keep a user's names as text."""

import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest

import treeoracle
from helpers import example_table, steps, stump

NAME, LABELS = '<b>"a" \\N &amp; $x$ \\', ["</div><script>", "two\nlines\x1b[2J"]


def awkward_tree():
    return treeoracle.grow_decision_tree({NAME: [0, 1]}, LABELS)


def chain(n):
    return treeoracle.grow_decision_tree(steps(n), [i % 2 for i in range(n)])


def drawn_by_dot(model):
    if not shutil.which("dot"):
        pytest.skip("needs Graphviz")
    source = model.to_graphviz().encode()
    done = subprocess.run(["dot", "-Tsvg"], input=source, capture_output=True, check=True)
    return ElementTree.fromstring(done.stdout)


def parsed(html):
    return ElementTree.fromstring(html.replace("<details open>", "<details>"))


def test_the_graph_has_the_edges_of_the_saved_tree():
    tree = treeoracle.grow_decision_tree(*example_table("weather.csv"))
    nodes = enumerate(tree.to_dict()["nodes"])
    edges = [(str(i), str(child)) for i, node in nodes for child in node.get("children", [])]
    assert re.findall(r"n(\d+) -> n(\d+)", tree.to_graphviz()) == edges
    assert 'n0 -> n1 [label="x0 = overcast"]' in tree.to_graphviz()


@pytest.mark.parametrize(
    ("criterion", "shown"), [("gini", "gini 0.4592"), ("entropy", "entropy 0.9403")]
)
def test_every_node_shows_its_impurity(criterion, shown):
    tree = treeoracle.grow_decision_tree(*example_table("weather.csv"), criterion)
    for text in tree.to_graphviz(), tree._repr_html_():
        assert shown in text  # of 9 rows against 5
        assert len(re.findall(rf"{criterion} \d", text)) == 8


def test_dot_draws_names_as_they_are():
    texts = [text.text for text in drawn_by_dot(awkward_tree()).findall(".//{*}text")]
    assert {f"{NAME} <= 0.5", f"#1 -> {LABELS[0]}", f"#2 -> {LABELS[1]!r}"} <= set(texts)


def test_dot_draws_each_tree_of_a_forest_apart():
    model = treeoracle.grow_generative_classifier(*example_table("iris.csv"), n_trees=2)
    picture = drawn_by_dot(model)
    n_nodes = sum(len(tree["nodes"]) for tree in model.to_dict()["trees"])
    assert len(picture.findall(".//{*}g[@class='node']")) == n_nodes
    assert len(picture.findall(".//{*}g[@class='cluster']")) == 6
    assert "tree 5 (virginica)" in picture.itertext()


def test_the_html_nests_as_the_tree_does():
    tree = treeoracle.grow_decision_tree(*example_table("iris.csv"))
    nodes = tree.to_dict()["nodes"]
    found = {}
    for fold in parsed(tree._repr_html_()).iter("details"):
        number, *children = (
            int(re.match(r"#(\d+)", "".join(part.itertext()))[1]) for part in (fold, *fold[1])
        )
        found[number] = children
    assert found == {i: node["children"] for i, node in enumerate(nodes) if "children" in node}


def test_the_html_keeps_names_as_text():
    wrong = stump(0.5) | {"feature_names": [NAME]}
    report = treeoracle.check(wrong, {NAME: [0, 1, 2]}, [LABELS[0], *LABELS])
    for shown in awkward_tree(), report:
        page = parsed(shown._repr_html_())
        assert f"{NAME} <= 0.5" in "".join(page.itertext())
        assert not {"b", "script"} & {element.tag for element in page.iter()}
    assert parsed(report._repr_html_()).find("strong").text == report.headline


def test_the_html_of_a_deep_tree_counts_what_it_leaves_out():
    text = "".join(parsed(chain(200)._repr_html_()).itertext())
    omitted = int(re.search(r"\+ (\d+) nodes", text)[1])
    assert 0 < omitted == 399 - text.count("#")


def test_the_html_of_a_big_forest_counts_what_it_leaves_out():
    forest = treeoracle.grow_density_forest(steps(3), n_trees=32)
    lines = parsed(forest._repr_html_()).find("pre").text.splitlines()
    assert (len(lines), lines[-1]) == (31, "+ 2 trees")


def test_a_file_that_states_only_its_splits_can_be_shown(tmp_path):
    (tmp_path / "tree.json").write_text(str(stump(0.5)).replace("'", '"'))
    tree = treeoracle.load(tmp_path / "tree.json")
    assert "#2 x0 > 0.5 -> leaf" in "".join(parsed(tree._repr_html_()).itertext())
    assert 'n2 [label="#2 -> leaf"' in tree.to_graphviz()


def test_a_regression_tree_shows_its_values_weights_and_sides():
    tree = treeoracle.grow_regression_tree(
        [[1], [None], [3]], [1, 3, 11], weights=[0.5, 0.5, 1], missing=True, max_depth=1
    )
    dot, html = tree.to_graphviz(), tree._repr_html_()
    assert r'"#0\nweight 2, mean 6.5\nsquared_error 20.75"' in dot
    assert r'"#1 -> 2\nweight 1\nsquared_error 1"' in dot and '"x0 <= 2.0 or missing"' in dot
    assert "#1 x0 &lt;= 2.0 or missing -&gt; 2" in html
