"""The options that say how to read a file; a matrix, with `--symmetrize`; and items by their names."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Sequence
from difflib import get_close_matches
from fractions import Fraction
from typing import Any, Literal, TypeAlias, cast

from exactpma import io
from exactpma.cli.options import whole_number
from exactpma.io.containers.names import is_count, split_names
from exactpma.io.containers.source import ReadOptions, about, label_of, note
from exactpma.io.containers.spelling import decimal_text
from exactpma.linalg.kernel import Kernel
from exactpma.minors.engine import is_gaussian_matrix
from exactpma.numbers.conversion import Number, sign
from exactpma.runtime.errors import InputError, quoted
from exactpma.runtime.wording import count_text, first_few

Symmetry: TypeAlias = Literal["signed", "symmetric"]

# Single precision, or a print-out of four decimals. It chooses a message, and never an answer.
_ROUNDING = Fraction(1, 5000)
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


def reading_options(args: Namespace) -> ReadOptions:
    """The keywords for a reader of `exactpma.io`."""
    return cast(ReadOptions, {key: getattr(args, key, None) for key in ReadOptions.__annotations__})


def load_matrix(args: Namespace, path: str, expect: Symmetry | None = None) -> Kernel:
    """A matrix that misses `expect` only by rounding is refused; a larger miss is the caller's to report."""
    kernel = io.read_matrix(path, **reading_options(args))
    with about(path):
        if args.symmetrize:
            return _symmetrized(kernel, expect or "signed")
        if fault := _rounding_fault(kernel, expect or "signed"):
            if expect:
                raise InputError(fault)
            note(f"{label_of(path)}: {fault}")
    return kernel


def find_items(text: str, names: Sequence[str]) -> tuple[int, ...]:
    """The indices, in the order given, of `a,b` or `{a, b}`. Items with words for names go by 1..N too."""
    position = {name: index for index, name in enumerate(names)}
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
            near = [other for other in names if other.lower() == name.lower()]
            near = near or get_close_matches(name, names, 1)
            mend = f"did you mean {quoted(near[0])}?" if near else f"choose from {first_few(names)}"
            raise InputError(f"there is no item {quoted(name)}; {mend}")
        if position[name] in indices:
            raise InputError(f"{quoted(text)} names {quoted(name)} twice; give each item once")
        indices.append(position[name])
    return tuple(indices)


def _rounding_fault(kernel: Kernel, symmetry: Symmetry) -> str | None:
    """A message if the matrix lacks the symmetry only by what looks like rounding, else None."""
    if not kernel.domain.ordered:
        return _hermitian_fault(kernel) if is_gaussian_matrix(kernel) else None
    gaps = _gaps(kernel, symmetry)
    if not gaps or not all(_is_rounding(kernel, i, j, gap) for (i, j), gap in gaps.items()):
        return None
    i, j = max(gaps, key=gaps.__getitem__)
    return (
        f"the matrix is {symmetry} only up to rounding: {_mirrored_entries(kernel, i, j)}; "
        "give --symmetrize to average each pair, or --max-denominator D if the entries are rounded fractions"
    )


def _symmetrized(kernel: Kernel, symmetry: Symmetry) -> Kernel:
    """Average each pair of mirrored entries; for `signed`, their magnitudes. Refuses more than rounding."""
    if is_gaussian_matrix(kernel):
        if not kernel.is_hermitian and not _hermitian_fault(kernel):
            raise InputError("the matrix is further than rounding from Hermitian; correct the entries")
        note("--symmetrize averaged the matrix with its conjugate transpose")
        return (kernel + kernel.conjugate().transpose()) / 2
    kernel.require_real()
    gaps = _gaps(kernel, symmetry)
    rows = [list(row) for row in kernel.rows]
    for (i, j), gap in gaps.items():
        if not _is_rounding(kernel, i, j, gap):
            raise InputError(
                f"{_mirrored_entries(kernel, i, j)}, which is more than rounding; correct the entries"
            )
        upper, lower = rows[i][j], rows[j][i]
        if symmetry == "symmetric":
            rows[i][j] = rows[j][i] = (upper + lower) / 2
        else:  # a zero has no sign, so its partner can only be noise
            size = (abs(upper) + abs(lower)) / 2 if upper and lower else Fraction(0)
            rows[i][j], rows[j][i] = size * sign(upper), size * sign(lower)
    report = "changed nothing"
    if gaps:
        i, j = max(gaps, key=gaps.__getitem__)
        report = (
            f"evened out {count_text(len(gaps), 'pair')}; in the widest, {_mirrored_entries(kernel, i, j)}"
        )
    note(f"--symmetrize {report}")
    return Kernel(rows, kernel.names)


def _hermitian_fault(kernel: Kernel) -> str | None:
    def size(matrix: Kernel) -> Any:
        return max(max(x.real, -x.real, x.imag, -x.imag) for row in matrix.rows for x in row)

    if kernel.is_hermitian or size(kernel - kernel.conjugate().transpose()) > _ROUNDING * size(kernel):
        return None
    return "the matrix is Hermitian only up to rounding; give --symmetrize to average each pair"


def _gaps(kernel: Kernel, symmetry: Symmetry) -> dict[tuple[int, int], Number]:
    gaps = {}
    for i, row in enumerate(kernel.rows):
        for j in range(i + 1, kernel.n):
            upper, lower = row[j], kernel.rows[j][i]
            if upper != lower and (symmetry == "symmetric" or upper != -lower):
                gaps[i, j] = abs(upper - lower if symmetry == "symmetric" else abs(upper) - abs(lower))
    return gaps


def _is_rounding(kernel: Kernel, i: int, j: int, gap: Number) -> bool:
    """Whether the gap is small beside the pair, or beside the geometric mean of its diagonal entries."""
    scale = max(kernel[i, j] * kernel[i, j], abs(kernel[i, i] * kernel[j, j]))
    if gap * gap <= _ROUNDING**2 * scale:
        return True
    return not scale * kernel[i, i] * kernel[j, j] and gap <= _ROUNDING**3 * max(map(abs, kernel.rows[i]))


def _mirrored_entries(kernel: Kernel, i: int, j: int) -> str:
    return (
        f"row {i + 1}, column {j + 1} is {decimal_text(kernel[i, j])} but "
        f"row {j + 1}, column {i + 1} is {decimal_text(kernel[j, i])}"
    )
