"""Deliberately wrong builds, each one small change to the text of `plain.py` or of its parts.

An entry gives the rule that the mistake breaks, the text to replace, its replacement, and the words
that a true diagnosis has.
`python spec_tests/builds/mistakes.py NAME...` speaks the protocol as that build.
"""

import re
import runpy
import struct
import sys
from functools import cache
from pathlib import Path

HERE = Path(__file__).parent
PARTS = ("plain_numbers", "plain_pruning", "plain_tree", "plain")
# They are loaded by path, since this file is both a script and a module.
CORE, CART, BOOSTING = (
    runpy.run_path(HERE / f"mistakes_{name}.py")["MISTAKES"]
    for name in ("core", "cart", "boosting")
)
MISTAKES = CORE | CART | BOOSTING
assert len(MISTAKES) == len(CORE) + len(CART) + len(BOOSTING)


def single(x):
    """x rounded to float32."""
    return struct.unpack("f", struct.pack("f", x))[0] if abs(x) < 3.4e38 else x * float("inf")


@cache
def compiled(text):
    """The parts run in one namespace, so they need not import each other."""
    return compile(re.sub(r"from plain_\w+ import .*", "", text), "<build>", "exec")


def run(parts, mistakes, names):
    texts = [(HERE / f"{part}.py").read_text() for part in parts]
    for name in mistakes:
        _, old, new, _ = MISTAKES[name]
        times = sum(text.count(old) for text in texts)
        assert times == 1, f"{name}: its text occurs {times} times"
        texts = [text.replace(old, new) for text in texts]
    for text in texts:
        exec(compiled(text), names)
    return names


def build(*mistakes, module_name="build"):
    """The `reply` function of the build with these mistakes; without any, of the right one."""
    names = {"__name__": "build", "single": single}
    booster = run(["plain_booster"], [name for name in mistakes if name in BOOSTING], dict(names))
    names |= {"__name__": module_name, "boosted": booster["boosted"]}
    if module_name == "__main__" and BOOSTING.keys().isdisjoint(mistakes):  # to spare the fuzzer
        names["boosted"] = lambda case: {"id": case["id"], "unsupported": "boosting"}
    return run(PARTS, [name for name in mistakes if name and name not in BOOSTING], names)["reply"]


if __name__ == "__main__":
    build(*sys.argv[1:], module_name="__main__")
