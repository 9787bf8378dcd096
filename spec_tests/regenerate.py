"""Write the golden vectors and their manifest: `python spec_tests/regenerate.py`."""

import hashlib
import shutil
from collections import Counter

from catalogue import all_cases
from catalogue.booster_expectations import BoosterSolution
from catalogue.expectations import Solution
from catalogue.formulas import formulas
from helpers import ROOT
from treeoracle.conformance.cases import VECTOR_FORMAT
from treeoracle.formats.files import json_lines

SUITE_VERSION = "1.3"


def vector(draft):
    about = {
        "format": VECTOR_FORMAT,
        "id": draft.id,
        "rules": draft.rules,
        "catches": draft.catches,
    }
    if "invalid" in draft.id:
        return about | {
            "input": draft.input | {"queries": []},
            "expected": {"rejected": draft.rules[0]},
        }
    solution = (BoosterSolution if "loss" in draft.input["options"] else Solution)(draft)
    return about | {
        "input": draft.input | {"queries": solution.queries},
        "expected": solution.expected(),
    }


def drafts_by_path():
    """Each topic's cases stand together."""
    drafts = all_cases()
    assert len({draft.id for draft in drafts}) == len(drafts)
    topics = list(dict.fromkeys(draft.topic for draft in drafts))
    drafts.sort(key=lambda draft: topics.index(draft.topic))
    return {f"cases/{draft.id}.json": draft for draft in drafts}


def encoded(document):
    return (json_lines(document) + "\n").encode()


def formula_files():
    files = {}
    for name, rules, vectors in formulas():
        header = {"format": "treeoracle-formula/1", "id": name, "rules": rules}
        files[f"formulas/{name}.json"] = encoded(header | {"vectors": vectors})
    return files


def manifest(files):
    """`files` has the bytes of each case and formula, by its path under golden/."""
    topics = Counter(path.split("/")[1] for path in files if path.startswith("cases/"))
    return {
        "format": "treeoracle-suite/1",
        "version": SUITE_VERSION,
        "cases": topics.total(),
        "topics": dict(topics),
        "files": [
            {"path": p, "sha256": hashlib.sha256(data).hexdigest()} for p, data in files.items()
        ],
    }


if __name__ == "__main__":
    generated = {path: encoded(vector(draft)) for path, draft in drafts_by_path().items()}
    generated |= formula_files()
    generated["manifest.json"] = encoded(manifest(generated))
    for folder in ("cases", "formulas"):
        shutil.rmtree(ROOT / "golden" / folder, ignore_errors=True)
    for path, data in generated.items():
        (ROOT / "golden" / path).parent.mkdir(parents=True, exist_ok=True)
        (ROOT / "golden" / path).write_bytes(data)
    print(f"wrote {len(generated)} files, {sum(map(len, generated.values())):,} bytes")
