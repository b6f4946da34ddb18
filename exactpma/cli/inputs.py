"""The options that say how to read a file, and the readers behind them."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Sequence
from difflib import get_close_matches
from typing import TYPE_CHECKING, Any, cast

from exactpma import io
from exactpma.cli.options import whole_number
from exactpma.cli.symmetry import Symmetry, rounding_fault, symmetrized
from exactpma.io.containers.documents import first_few
from exactpma.io.containers.names import is_count, split_names
from exactpma.io.containers.source import ReadOptions, about, label_of, note
from exactpma.linalg.kernel import Kernel
from exactpma.minors.table import Minors
from exactpma.runtime.errors import InputError, quoted

if TYPE_CHECKING:
    from exactpma.io.readers.baskets import Baskets
    from exactpma.io.readers.matrices import Rows

_LAYOUTS = {"graph": ("edges", "matrix", "neighbours"), "baskets": ("lines", "one-hot", "pairs", "lists")}


def add_input_options(parser: ArgumentParser, *kinds: str) -> None:
    """Add the options for files of these kinds: matrix, minors, table, graph, baskets; and field."""
    group = parser.add_argument_group(
        "reading files", "Needed only where a file leaves doubt. - is standard input."
    )
    add = group.add_argument
    add("--encoding", metavar="NAME", help="of the text, such as cp1252 or utf-16 (default: UTF-8)")
    add("--delimiter", metavar="MARK", help="between cells: comma, semicolon, tab, space or a character")
    add("--skip", type=whole_number(0), metavar="LINES", help="pass over this many lines at the top")
    add("--header", action=BooleanOptionalAction, help="the first row holds names")
    add("--row-names", action=BooleanOptionalAction, help="the first column only labels the rows")
    add("--comments", action=BooleanOptionalAction, help="a line that starts with # is a comment")
    add("--select", metavar="NAME", help="the sheet, variable, JSON key or graph number to read")
    if {"matrix", "minors", "table"}.intersection(kinds):
        add("--decimal", choices=("point", "comma"), help="the decimal mark")
        add("--as-written", action="store_true", help="keep every digit of doubles printed in full")
        add(
            "--max-denominator",
            type=whole_number(1),
            metavar="D",
            help="replace each number by the nearest fraction with a denominator up to D",
        )
    if layouts := [layout for kind in kinds for layout in _LAYOUTS.get(kind, ())]:
        add("--layout", choices=layouts, help="what a row of the file stands for")
    if "baskets" in kinds:
        add(
            "--blank-lines",
            choices=("skip", "empty"),
            help="pass over them, or read each as an empty basket (default)",
        )
    if "field" in kinds:
        add("--field", type=whole_number(2), metavar="Q", help="the entries lie in the finite field GF(Q)")
    if "matrix" in kinds:
        add("--symmetrize", action="store_true", help="even out mirrored entries that differ by rounding")


def _options(args: Namespace) -> ReadOptions:
    return cast(ReadOptions, {key: getattr(args, key, None) for key in ReadOptions.__annotations__})


def load_matrix(args: Namespace, path: str, expect: Symmetry | None = None) -> Kernel:
    """A matrix that misses `expect` only by rounding is refused; a larger miss is the caller's to report."""
    kernel = io.read_matrix(path, **_options(args))
    with about(path):
        if getattr(args, "symmetrize", False):
            return symmetrized(kernel, expect or "signed")
        if fault := rounding_fault(kernel, expect or "signed"):
            if expect:
                raise InputError(fault)
            note(f"{label_of(path)}: {fault}")
    return kernel


def load_rows(args: Namespace, path: str) -> "Rows":
    from exactpma.io.readers.matrices import read_rows

    return read_rows(path, **_options(args))


def load_minors(args: Namespace, path: str) -> Minors:
    return io.read_minors(path, **_options(args))


def load_table(args: Namespace, path: str) -> io.Table:
    return io.read_table(path, **_options(args))


def load_graph(args: Namespace, path: str, directed: bool | None = False) -> Any:
    return io.read_graph(path, directed=directed, **_options(args))


def load_baskets(args: Namespace, path: str) -> "Baskets":
    return io.read_baskets(path, **_options(args))


def find_items(text: str, names: Sequence[str]) -> tuple[int, ...]:
    """The indices, in the order given, of `a,b` or `{a, b}`. Items with words for names go by 1..N too."""
    position = {name: place for place, name in enumerate(names)}
    if text in position:
        return (position[text],)
    wanted = split_names(text)
    if not position.keys() >= set(wanted) and text.strip()[:1] + text.strip()[-1:] in ("{}", "[]", "()"):
        wanted = split_names(text.strip()[1:-1])
    if len(wanted) == 1 and wanted[0] not in position and position.keys() >= set(wanted[0].split()):
        wanted = wanted[0].split()
    if not any(map(is_count, names)):
        position |= {str(number): number - 1 for number in range(1, len(names) + 1)}
    indices: list[int] = []
    for name in wanted:
        if name not in position:
            near = [other for other in names if other.lower() == name.lower()] or get_close_matches(
                name, names, 1
            )
            mend = f"did you mean {quoted(near[0])}?" if near else f"choose from {first_few(names)}"
            raise InputError(f"there is no item {quoted(name)}; {mend}")
        if position[name] in indices:
            raise InputError(f"{quoted(text)} names {quoted(name)} twice; give each item once")
        indices.append(position[name])
    return tuple(indices)
