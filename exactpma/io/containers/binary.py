"""NumPy, MATLAB and Excel files. Each float becomes the shortest decimal that identifies it."""

import io
import math
import re
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from exactpma.io.containers.documents import select_one_of
from exactpma.io.containers.grid import CellGrid
from exactpma.io.containers.source import Source, require_size
from exactpma.io.containers.spelling import Typed, looks_numeric
from exactpma.numbers.conversion import format_number, to_number
from exactpma.numbers.rationals import float_text
from exactpma.runtime.children import call_in_child
from exactpma.runtime.errors import InputError, LimitError, quoted
from exactpma.runtime.libraries import np
from exactpma.runtime.limits import MAX_ITEMS

MAX_CELLS = 2 * MAX_ITEMS**2
_MAT = re.compile(
    rb"MATLAB 5\.0 MAT|[\0-4]\0{3}.{8}[\0\1]\0{3}.\0{3}|\0\0[\3\4].{9}\0{3}[\0\1]\0{3}", re.DOTALL
)
_UNREAD = {
    rb"MATLAB 7\.3 MAT": "a MAT-file of version 7.3; save it again with save(..., '-v7')",
    rb"Octave-1-[LB]": "Octave's binary format; save it again with save -v7",
    rb"\xd0\xcf\x11\xe0": "an old or encrypted Excel file; save it as .xlsx or CSV",
    rb"\x89HDF": "an HDF5 file (such as .h5 or .jld2); export it as CSV",
    rb"PAR1[\0-\x1f]": "a Parquet file; export it as CSV",
    rb"ARROW1\0|FEA1\0": "a Feather or Arrow file; export it as CSV",
    rb"\x80[\2-\5]": "a Python pickle, and loading it could run code; export it as CSV or .npy",
    rb"RD[XA][23]\n|X\n\0\0\0": "an R data file; export it with write.csv",
    rb"<stata_dta>|[q-s][\1\2]\x01": "a Stata file; export it as CSV",
    rb"\$FL[23]@": "an SPSS file; export it as CSV",
    rb"\0{12}\xc2\xea\x81\x60": "a SAS file; export it as CSV",
    rb"SQLite format 3": "an SQLite database; export the table as CSV",
    rb"BZh[1-9]1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf": "compressed, and not with gzip; unpack it",
    rb"%PDF-|\x89PNG|\xff\xd8\xff": "a PDF or a picture; save the numbers as text",
}


def read_binary(source: Source) -> CellGrid | None:
    """The cells of a binary file, known by its first bytes; None for any other file."""
    chosen = source.options.get("select")
    if source.start.startswith(b"\x93NUMPY"):
        with decoding(".npy"):
            return _read_npy(source.data())
    if _MAT.match(source.start):
        with decoding(".mat"):
            return _read_mat(source.data(), chosen)
    if source.start.startswith(b"PK\x03\x04"):
        with decoding(".xlsx or .npz"):
            return _read_archive(source.data(), chosen, source.options.get("skip") or 0)
    for start, what in _UNREAD.items():
        if re.match(start, source.start):
            raise InputError(f"this format is not read: it is {what}")
    return None


@contextmanager
def decoding(kind: str) -> Iterator[None]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # remarks on styles and extensions, which hold no data
            yield
    except ImportError as error:
        raise InputError(f"this file needs {error.name}; run: pip install 'exactpma[files]'") from None
    except (InputError, TimeoutError):
        raise
    except Exception as error:  # the libraries raise errors of every type on damaged files
        raise InputError(f"this is not a sound {kind} file ({quoted(error, 80)}); save it again") from None


def _choose(names: Sequence[str], chosen: str | None, what: str) -> str:
    if not names:
        raise InputError(f"it holds no {what} with data; check that it is the right file")
    if chosen is None and len(names) == 1:
        return names[0]
    if chosen is None or chosen not in names:
        problem = f"it holds more than one {what}" if chosen is None else f"it has no {what} {quoted(chosen)}"
        raise InputError(f"{problem}; {select_one_of(names)}")
    return chosen


def _require_cells(count: int) -> None:
    if count > MAX_CELLS:
        raise LimitError(f"it has more than the limit of {MAX_CELLS:,} cells; use a part of it")


def _read_npy(data: bytes) -> CellGrid:
    try:
        return _grid_of_array(np.load(io.BytesIO(data), allow_pickle=False))
    except ValueError as error:
        if "allow_pickle" not in str(error):
            raise
        raise InputError(
            "the array holds pickled objects, and loading those could run code; save array.astype(str)"
        ) from None


def _read_mat(data: bytes, chosen: str | None) -> CellGrid:
    # On some damaged files SciPy's reader ends its process, so it gets one of its own.
    variables = call_in_child(_numeric_variables, data, what="SciPy's reader")
    arrays = [name for name, value in variables.items() if max(value.shape) > 1]
    names = arrays if arrays and chosen is None else list(variables)
    return _grid_of_array(variables[_choose(names, chosen, "numeric variable")])


def _numeric_variables(data: bytes) -> dict[str, Any]:
    from scipy.io import loadmat

    # The names that start with an underscore are MATLAB's own, such as the workspace of a function handle.
    variables = loadmat(io.BytesIO(data)).items()
    return {name: value for name, value in variables if name[:1] != "_" and value.dtype.kind in "biufc"}


def _grid_of_array(array: Any) -> CellGrid:
    _require_cells(max(math.prod(array.shape), *array.shape, 0))
    if sparse := hasattr(array, "toarray"):
        getattr(array, "check_format", bool)()  # damaged indices would write outside the array
        array = array.toarray()
    if array.dtype.kind == "c" and not array.imag.any():
        array = array.real
    if array.dtype.kind not in "biufcUS":
        raise InputError(f"the array holds {quoted(array.dtype)} values; save numbers")
    if array.ndim not in (1, 2):
        raise InputError(f"the array has {array.ndim} dimensions; save one with 2")
    if array.dtype.kind == "b":
        array = array.astype(int)
    cell = str if array.dtype.kind in "US" else Typed
    array = array if array.ndim == 2 else array[None, :]
    rows: list[list[str]] = [list(map(cell, row)) for row in array.astype(str).tolist()]
    if array.dtype.kind in "fc":  # large floats print rounded, though they hold whole numbers exactly
        large = abs(array) > 2 ** np.finfo(array.dtype).nmant
        for i, j in np.argwhere(large & np.isfinite(array)).tolist():
            rows[i][j] = Typed(format_number(to_number(array[i, j])))
    return CellGrid(
        rows, range(1, len(rows) + 1), unit="row", header=None if cell is str else False, is_matrix=sparse
    )


def _read_archive(data: bytes, chosen: str | None, skip: int) -> CellGrid:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        require_size(sum(entry.file_size for entry in archive.infolist()) // 4)  # most of it is markup
        names = archive.namelist()
        if {"format.npy", "shape.npy", "data.npy"} <= set(names):
            from scipy.sparse import load_npz

            return _grid_of_array(load_npz(io.BytesIO(data)))
        if all(name.endswith(".npy") for name in names):
            return _read_npy(archive.read(_choose([name[:-4] for name in names], chosen, "array") + ".npy"))
    if not any(name.startswith("xl/") for name in names):
        raise InputError("this archive is neither .xlsx nor .npz; unpack it, or save it as .xlsx or CSV")
    return _read_workbook(data, chosen, skip)


def _read_workbook(data: bytes, chosen: str | None, skip: int) -> CellGrid:
    from openpyxl import load_workbook

    book = load_workbook(io.BytesIO(data), read_only=True)
    sheets = {sheet.title: sheet for sheet in book.worksheets}
    title = _choose(list(sheets) if chosen is not None else _sheets_with_data(sheets), chosen, "sheet")
    cells = list(_sheet_rows(sheets[title]))
    formulas = [(i, j) for i, row in enumerate(cells) for j, cell in enumerate(row) if cell.data_type == "f"]
    if formulas:
        cells = list(_sheet_rows(load_workbook(io.BytesIO(data), read_only=True, data_only=True)[title]))
    for i, j in formulas:
        if i >= skip and cells[i][j].value is None and cells[i][j].data_type == "n":
            raise InputError(
                f"row {i + 1}, column {j + 1} is a formula with no stored value; "
                "open the workbook in a spreadsheet and save it again"
            )
    width = max(map(len, cells), default=0)
    _require_cells(width * len(cells))
    rows = [[_cell_text(cell.value) for cell in row] + [""] * (width - len(row)) for row in cells]
    return CellGrid(rows, range(1, len(rows) + 1), unit="row").below(skip)


def _sheets_with_data(sheets: dict[str, Any]) -> list[str]:
    """The visible sheets that hold anything; and of those, if any do, the ones that hold more than prose."""
    filled, tabular = [], []
    for title, sheet in sheets.items():
        for row in _sheet_rows(sheet) if sheet.sheet_state == "visible" else ():
            cells = [text for cell in row if (text := _cell_text(cell.value))]
            if cells and title not in filled:
                filled.append(title)
            if len(cells) > 1 or any(map(looks_numeric, cells)):
                tabular.append(title)
                break
    return tabular or filled


def _sheet_rows(sheet: Any) -> Iterator[Any]:
    sheet.reset_dimensions()  # some programs declare a wrong size, which would cut the data short
    count = 0
    for row in sheet.iter_rows():
        count += len(row) or 1
        _require_cells(count)
        yield row


def _cell_text(value: object) -> str:
    if isinstance(value, int | float) and not isinstance(value, bool):
        return Typed(float_text(value) if isinstance(value, float) else value)
    return "" if value is None else str(value).strip()
