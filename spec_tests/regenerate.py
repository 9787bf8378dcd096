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

SUITE_VERSION = "1.2"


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


def generate():
    """The bytes of every generated file, by its path under golden/."""
    drafts = list(all_cases())
    assert len({draft.id for draft in drafts}) == len(drafts)
    topics = Counter(draft.id.partition("/")[0] for draft in drafts)
    drafts.sort(key=lambda draft: list(topics).index(draft.id.partition("/")[0]))
    documents = {f"cases/{draft.id}.json": vector(draft) for draft in drafts}
    for name, rules, vectors in formulas():
        header = {"format": "treeoracle-formula/1", "id": name, "rules": rules}
        documents[f"formulas/{name}.json"] = header | {"vectors": vectors}
    files = {path: (json_lines(document) + "\n").encode() for path, document in documents.items()}
    manifest = {
        "format": "treeoracle-suite/1",
        "version": SUITE_VERSION,
        "cases": len(drafts),
        "topics": dict(topics),
        "files": [
            {"path": p, "sha256": hashlib.sha256(data).hexdigest()} for p, data in files.items()
        ],
    }
    return files | {"manifest.json": (json_lines(manifest) + "\n").encode()}


if __name__ == "__main__":
    generated = generate()
    for folder in ("cases", "formulas"):
        shutil.rmtree(ROOT / "golden" / folder, ignore_errors=True)
    for path, data in generated.items():
        (ROOT / "golden" / path).parent.mkdir(parents=True, exist_ok=True)
        (ROOT / "golden" / path).write_bytes(data)
    print(f"wrote {len(generated)} files, {sum(map(len, generated.values())):,} bytes")
