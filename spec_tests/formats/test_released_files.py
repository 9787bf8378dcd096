"""Every file that a release wrote opens, whole. Its name ends with that minor version."""

import json
from pathlib import Path

import pytest

import treeoracle
from treeoracle.conformance import judge_reply, reference_reply
from treeoracle.conformance.cases import load_case

RELEASED = Path(__file__).with_name("released")


@pytest.mark.parametrize("path", sorted(RELEASED.glob("*.json")), ids=lambda path: path.stem)
def test_a_model_opens_and_is_still_the_canonical_one(path, cli):
    assert treeoracle.load(path).to_dict() == json.loads(path.read_text())
    table = f"examples/{path.stem.partition('-')[0]}.csv"
    status, output, _ = cli("check", table, path, "--strict", "--json")
    assert (status, json.loads(output)["unchecked"]) == (0, [])


@pytest.mark.parametrize("path", sorted(RELEASED.glob("vectors/*")), ids=lambda path: path.stem)
def test_a_vector_opens_and_keeps_its_answer(path):
    vector = json.loads(path.read_text())
    case = load_case(path)
    assert case.request.items() >= vector["input"].items()
    reply = {"id": case.id, **vector.get("expected", reference_reply(case.request))}
    assert judge_reply(case, reply, strict=True).status == "passed"
