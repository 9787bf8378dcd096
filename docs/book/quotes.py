"""Bring the code that the docs quote up to date: `python docs/book/quotes.py`.

A quote is a block of Python under a comment that names a file of the package, and text from the
first and from the last line to be quoted:

    <!-- quote: core/decision.py | for j in | t_min = t -->
"""

import re
import textwrap
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
QUOTE = re.compile(
    r"(?P<head><!-- quote: (?P<file>\S+) \| (?P<first>.+) \| (?P<last>.+) -->\n```python\n)"
    r"(?s:.*?)^```$",
    re.MULTILINE,
)


def excerpt(file: str, first: str, last: str) -> str:
    """From the one line that holds `first` to the next that holds `last`, which may be the same."""
    lines = (ROOT / "reference" / "treeoracle" / file).read_text("utf-8").splitlines(keepends=True)
    starts = [i for i, line in enumerate(lines) if first in line]
    if len(starts) != 1:
        raise ValueError(f"{len(starts)} lines of {file} hold {first!r}, but exactly one must")
    for end in range(starts[0], len(lines)):
        if last in lines[end]:
            return textwrap.dedent("".join(lines[starts[0] : end + 1]))
    raise ValueError(f"no line of {file} holds {last!r} after {first!r}")


def refreshed(text: str) -> str:
    """A page with each of its quotes taken anew from the code."""
    return QUOTE.sub(
        lambda quote: f"{quote['head']}{excerpt(quote['file'], quote['first'], quote['last'])}```",
        text,
    )


if __name__ == "__main__":
    for page in PAGES:
        page.write_text(refreshed(page.read_text("utf-8")), "utf-8", newline="\n")
