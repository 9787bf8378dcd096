"""What all pictures share: colours, harmless text, axes and files."""

import io
import textwrap
from collections.abc import Sequence
from pathlib import Path

import matplotlib
from matplotlib import pyplot
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.typing import ColorType

from ..formats.files import FilePath, write_file
from ..model.errors import InputError

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442", "#000000")
BLUE = COLOURS[0]
VERMILION = COLOURS[5]
GREY = "#555555"
MARKERS = "o^sDvP*X<"  # nine shapes and eight colours give 72 classes a look of their own
SIZE = 7.0, 4.8  # inches
LONGEST_NAME = 40


def colour(c: int) -> str:
    return COLOURS[c % len(COLOURS)]


def tint(shade: ColorType) -> tuple[float, float, float]:
    """The pale version of a colour, to lie behind marks and text."""
    red, green, blue = (0.75 + 0.25 * part for part in to_rgb(shade))
    return red, green, blue


def shorten(text: str, most: int = LONGEST_NAME) -> str:
    """Cut from the middle, so that a condition keeps its threshold."""
    return text if len(text) <= most else f"{text[: most // 2 - 1]}...{text[2 - most // 2 :]}"


def literal(text: str) -> str:
    """Text that matplotlib does not take for a formula."""
    return text.replace("$", r"\$")


def new_axes(size: tuple[float, float] = SIZE) -> Axes:
    """On a figure of pyplot's, which a notebook or `plt.show()` displays."""
    return pyplot.figure(figsize=size, layout="constrained").add_subplot()


def set_title(ax: Axes, *lines: str) -> None:
    """Lines of about the axes' width; empty ones are dropped."""
    width = max(36, int(14 * ax.bbox.width / ax.figure.dpi))
    wrapped = [part for line in lines for part in textwrap.wrap(shorten(line, 3 * width), width)]
    ax.set_title(literal("\n".join(wrapped)), fontsize=9)


def add_legend(ax: Axes, handles: Sequence[Artist], labels: Sequence[str]) -> None:
    # The labels go in afterwards, since older versions drop any that starts with an underscore.
    legend = ax.legend(handles, ["-"] * len(labels), fontsize=8, loc=(1.02, 0))
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set_text(literal(shorten(label)))


def picture_format(path: FilePath) -> str:
    suffix = Path(path).suffix.lower()
    if suffix not in (".png", ".svg"):
        raise InputError(f"{path}: the name of a picture must end in .png or .svg")
    return suffix[1:]


def save(ax: Axes, path: FilePath, dpi: int = 130) -> None:
    """Write the figure that holds these axes, as PNG or SVG by the file's name."""
    content = io.BytesIO()
    kind = picture_format(path)
    # An SVG keeps its text as text, and has no date or random ids to differ between runs.
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "treeoracle"}):
        metadata = {"Date": None} if kind == "svg" else None
        ax.figure.figure.savefig(content, format=kind, dpi=dpi, metadata=metadata)
    write_file(path, content.getvalue())
