"""A Matplotlib figure that becomes a file whole or not at all, and on which text is never markup."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from exactpma.runtime.atomic import FilePath, atomic_file
from exactpma.runtime.errors import InputError

# Distinct under the common kinds of colour blindness; the line styles repeat each distinction for print.
BLUE, RED, GREEN, GOLD, PURPLE, GREY = "#0072b2", "#d55e00", "#009e73", "#f0c420", "#cc79a7", "#555555"

_UNDATED: dict[str, dict[str, None]] = {"png": {}, "pdf": {"CreationDate": None}, "svg": {"Date": None}}
_SETTINGS: Any = {
    "text.usetex": False,
    "text.parse_math": False,
    "axes.formatter.use_mathtext": False,
    "svg.hashsalt": "exactpma",
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
}


def check_destination(path: FilePath) -> str:
    """The picture's format. Refuses, before any work, a picture that could not be drawn."""
    suffix = Path(path).suffix.lower().lstrip(".")
    if suffix not in _UNDATED:
        raise InputError(f"cannot tell what kind of picture {path} is; end its name in .png, .pdf or .svg")
    if find_spec("matplotlib") is None:
        raise InputError("drawing needs Matplotlib; install it with: pip install 'exactpma[plot]'")
    return suffix


@contextmanager
def canvas(path: FilePath, width: float, height: float) -> Iterator[Any]:
    """Yield a figure, sized in inches, and save it when the block ends."""
    suffix = check_destination(path)
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    with rc_context(_SETTINGS):
        figure = Figure(figsize=(width, height), layout="constrained")
        yield figure
        with atomic_file(path) as file:
            figure.savefig(file, format=suffix, dpi=150, metadata=_UNDATED[suffix], bbox_inches="tight")


def caption(text: object, width: int = 60) -> str:
    """Text as one printable line of bounded length."""
    line = "".join(letter if letter.isprintable() else " " for letter in str(text))
    return line if len(line) <= width else line[: width - 1] + "…"
