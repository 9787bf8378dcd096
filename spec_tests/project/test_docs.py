"""Every example in the README, the docs and the docstrings runs, and prints what it shows.

A `pycon` block is a doctest. In a `console` block, each line that starts with `$` is run by the
shell. A `json` or `python` block that follows the comment `<!-- file: NAME -->` is saved under that
name. The blocks of a page share one folder and one namespace, and `...` matches any text.
test_book.py holds the blocks that quote the source.
"""

import doctest
import importlib
import json
import pkgutil
import re
import runpy
import shutil
import subprocess
from pathlib import Path

import pytest

import treeoracle
from helpers import ROOT

pytestmark = pytest.mark.slow
PAGES = [ROOT / "README.md", *ROOT.glob("docs/**/*.md"), *ROOT.glob("[eg]*/README.md")]
BLOCK = re.compile(r"(?:<!-- file: (\S+) -->\n)?^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
QUOTE = runpy.run_path(str(ROOT / "docs" / "book" / "quotes.py"))["QUOTE"]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def page_name(page):
    return page.relative_to(ROOT).as_posix()


def run_console(block):
    for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
        if re.search(r"\bnode ", command) and not shutil.which("node"):
            pytest.skip("needs Node.js")
        done = subprocess.run(command, shell=True, capture_output=True, encoding="utf-8")
        printed = done.stdout + done.stderr
        assert doctest.OutputChecker().check_output(shown, printed, FLAGS), f"{command}\n{printed}"


@pytest.mark.parametrize("page", sorted(PAGES), ids=page_name)
def test_the_examples_of_a_page_print_what_it_shows(page, workspace):
    text = page.read_text("utf-8")
    for module in re.findall(r"<!-- needs: (\w+) -->", text):
        pytest.importorskip(module)
    names = {}
    for file, language, block in BLOCK.findall(QUOTE.sub("", text)):
        if language == "json":
            json.loads(block)
        if file:
            Path(file).write_text(block, "utf-8")
        elif language == "console":
            run_console(block)
        elif language == "pycon":
            test = doctest.DocTestParser().get_doctest(block, names, page_name(page), None, 0)
            assert not doctest.DocTestRunner(optionflags=FLAGS).run(test, clear_globs=False).failed
            names = test.globs
        else:
            assert language != "python", "Python in the docs must be a doctest, a file or a quote"


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", sorted(PAGES), ids=page_name)
def test_links_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text("utf-8"))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor and target.suffix == ".md":
            assert anchor in anchors(target), f"{path}#{anchor}"


def modules_with_examples():
    for module in pkgutil.walk_packages(treeoracle.__path__, "treeoracle."):
        if ">>>" in Path(importlib.util.find_spec(module.name).origin).read_text("utf-8"):
            yield module.name


@pytest.mark.parametrize("name", list(modules_with_examples()))
def test_docstring_examples_print_what_they_show(name):
    outcome = doctest.testmod(importlib.import_module(name), optionflags=FLAGS)
    assert outcome.attempted
    assert not outcome.failed
