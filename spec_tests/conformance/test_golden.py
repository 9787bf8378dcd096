"""The golden files are current, well formed and right, and cover every rule."""

import hashlib
import json
import re

import fastjsonschema
import numpy as np
import pytest

import regenerate
from helpers import ROOT, grow_case
from treeoracle.conformance import golden_cases, judge_reply, reference_reply
from treeoracle.conformance.cases import golden_folder

GOLDEN, CASES = ROOT / "golden", golden_cases()
PAGES = ROOT / "docs/validate/specification.md", ROOT / "docs/validate/verdicts.md"
SPECIFICATION = "".join(page.read_text("utf-8") for page in PAGES)
RULES = re.findall(r"^### `(.+)`$", SPECIFICATION, re.MULTILINE)
OF_LIBRARIES = re.findall(r"^#### `(.+)`$", SPECIFICATION, re.MULTILINE)  # no case can ask for them
ANSWERS = {"predictions", "probabilities", "densities", "log_densities", "importances"}
EXACT = ("out_of_bag_accuracy", "initial_scores", "scores")
VECTORS = sorted([*GOLDEN.glob("cases/*/*.json"), *GOLDEN.glob("formulas/*.json")])
DRAFTS = regenerate.drafts_by_path()


def read(path):
    return json.loads(path.read_text())


def schema(name):
    return fastjsonschema.compile(read(GOLDEN / "schemas" / f"{name}.schema.json"))


def is_large(case):
    return case.id.startswith("large-")


@pytest.mark.parametrize("step", [23, pytest.param(1, marks=pytest.mark.slow)])
def test_regenerating_changes_no_byte(step):
    drafts = dict([(path, draft) for path, draft in DRAFTS.items() if not is_large(draft)][::step])
    generated = {path: regenerate.encoded(regenerate.vector(own)) for path, own in drafts.items()}
    assert generated
    assert [path for path, data in generated.items() if (GOLDEN / path).read_bytes() != data] == []


@pytest.mark.slow
def test_the_large_cases_are_those_of_the_catalogue():
    """`spec` needs minutes for their trees, so the reference and the judge vouch for those."""
    drafts = [(d.id, d.rules, d.catches, d.input) for d in DRAFTS.values() if is_large(d)]
    assert drafts == [(c.id, list(c.rules), c.catches, c.input) for c in golden_cases("large-*")]


def test_the_formulas_and_the_manifest_are_current():
    files = {path: (GOLDEN / path).read_bytes() for path in DRAFTS} | regenerate.formula_files()
    assert {path.relative_to(GOLDEN).as_posix(): path.read_bytes() for path in VECTORS} == files
    assert regenerate.encoded(regenerate.manifest(files)) == (GOLDEN / "manifest.json").read_bytes()


def test_the_files_of_suite_1_2_stand():
    """The digest is that of their digests, in the order of that suite's manifest."""
    files = read(GOLDEN / "manifest.json")["files"]
    later = ("cases/general-", "cases/large-")
    digests = "".join(file["sha256"] for file in files if not file["path"].startswith(later))
    assert hashlib.sha256(digests.encode()).hexdigest().startswith("16abd07dbdae0a8e118f9cc7")


def test_the_installed_suite_matches_its_manifest():
    manifest = schema("manifest")(read(golden_folder() / "manifest.json"))
    for file in manifest["files"]:
        assert (
            hashlib.sha256((golden_folder() / file["path"]).read_bytes()).hexdigest()
            == file["sha256"]
        )
    assert manifest["cases"] == sum(manifest["topics"].values()) == len(CASES) >= 300
    assert sum(path.stat().st_size for path in GOLDEN.rglob("*.*")) < 10_000_000


@pytest.mark.slow
def test_the_files_fit_their_schemas():
    vector, formula = schema("vector"), schema("formula")
    for path in VECTORS:
        assert (formula if path.parent.name == "formulas" else vector)(read(path))


@pytest.mark.slow
def test_the_references_replies_fit_their_schemas_and_pass_strictly():
    fits_case, fits_reply, fits_tree = schema("case"), schema("reply"), schema("tree")
    forms = set()
    for case in CASES:
        request = case.shared_request if is_large(case) else fits_case(case.shared_request)
        reply = json.loads(json.dumps(fits_reply(reference_reply(request)), allow_nan=False))
        assert (outcome := judge_reply(case, reply, strict=True)).status == "passed", outcome
        if "rejected" in reply or is_large(case):
            continue
        form = (*sorted(case.input), *sorted(case.input["options"]), case.topic)
        if form not in forms:
            fits_tree(grow_case(case.request).to_dict())
            forms.add(form)


def test_the_reference_gives_every_golden_output():
    """Exactly what `spec` wrote down. It is quick, so that every interpreter is held to it."""
    for case in CASES:
        reply, expected = reference_reply(case.shared_request), case.expected
        reply = json.loads(json.dumps(reply, allow_nan=False))
        assert ("rejected" in reply) == ("rejected" in expected), case
        if "rejected" in reply:
            continue
        for tree, golden in zip(
            reply.get("trees", [reply]), expected.get("trees", [expected]), strict=True
        ):
            for node, wanted in zip(tree["nodes"], golden["nodes"], strict=True):
                keys = wanted.keys() - {"stop", "score", "score_decimal", "optima"}
                if isinstance(node.get("counts"), dict):  # the sparse form
                    keys -= {"counts"}
                assert all(node.get(key, "Infinity") == wanted[key] for key in keys), case
        assert [reply.get(key) for key in EXACT] == [expected.get(key) for key in EXACT], case
        assert reply.get("predictions") == expected.get("predictions") or "targets" in case.input
        for key in expected.keys() & reply.keys() & ANSWERS:
            given, wanted = (np.array(own[key], float) for own in (reply, expected))
            least = 1e-12 * (key in ("importances", "log_densities"))
            assert np.allclose(given, wanted, rtol=1e-12, atol=least), (case, key)


def test_the_judge_passes_the_golden_importances_of_single_trees():
    """The reference states those of forests only."""
    for case in golden_cases("real-data", "*/*-mixed-weights", "*/*-everything", "*/*-5-leaves"):
        outcome = judge_reply(case, {"id": case.id, **case.expected}, strict=True)
        assert outcome.status == "passed", outcome


def test_the_tree_schema_takes_the_shortest_file_and_refuses_broken_ones():
    fits, split = schema("tree"), {"feature": 0, "threshold": 2.5, "children": [1, 2]}
    assert fits({"format": "treeoracle-tree/1", "nodes": [split, {}, {}]})
    for change in {"options": {"max_dept": 1}}, {"nodes": []}, {"nodes": [{"children": [1, 2]}]}:
        with pytest.raises(fastjsonschema.JsonSchemaException):
            fits({"format": "treeoracle-tree/1", "nodes": [{}]} | change)


def test_every_rule_has_a_vector_and_every_vector_cites_rules():
    assert len(set(RULES)) == len(RULES)
    cited = {rule for path in VECTORS for rule in read(path)["rules"]}
    assert cited == set(RULES)


def test_code_and_docs_cite_only_rules_that_exist():
    families = "|".join({rule.partition(".")[0] for rule in RULES})
    opening = r'(?<![\w\])])(?:"|(?<!\w\()\[)'  # not an index, or a list passed to a function
    citation = re.compile(rf'{opening}((?:{families})\.(?!py\b|js\b)[a-z_]+)["\]]')
    files = [
        *ROOT.glob("reference/**/*.py"),
        *ROOT.glob("docs/**/*.md"),
        *ROOT.glob("examples/*/*.js"),
    ]
    cited = {(rule, file) for file in files for rule in citation.findall(file.read_text("utf-8"))}
    assert len({rule for rule, _ in cited}) > len(RULES) / 2
    known = {*RULES, *OF_LIBRARIES}
    for rule, file in cited:
        may_be_prefix = "adapters" in file.parts  # they name several rules by how they begin
        assert rule in known or (may_be_prefix and any(r.startswith(rule) for r in known)), file
