"""Matrices and lists pasted from Python, MATLAB, Julia, PARI/GP, Mathematica or LaTeX.

They are parsed, never evaluated. Only brackets, rows and cells are found here, and `spelling` gives a cell
its value. Whatever stands outside the brackets and could change a value, such as a transpose, is refused.
"""

import re
from dataclasses import dataclass, field
from typing import Any

from exactpma.io.containers.source import MAX_NESTING, too_deep
from exactpma.io.containers.spelling import Code, Typed, looks_numeric
from exactpma.runtime.errors import InputError, quoted

_STRING = r""""[^"\n]*+"|(?<![\w\])}.])'[^'\n]*+'"""
_IGNORED = re.compile(
    rf"({_STRING})|[#%][^\n]*+|\(\*[^*]*+\*\)|^(?:import|from) [^\n]*+|^>>>? |^\.\.\. |^Out\[[0-9]+\]:?",
    re.MULTILINE,
)
_MODULE = r"(?:[A-Za-z]{1,12}\.){0,2}"
_CALL = rf"{_MODULE}(?:array|asarray|matrix|Matrix|ImmutableMatrix|tensor|Kernel|DataFrame|Mat|c|sym)(?=\()"
_FACTOR = r"[0-9.]++(?:/[0-9.]++)?"
_OPENING = re.compile(
    rf"\s*+(?:(?:[A-Za-z_][\w.]*+)?\s*+(?::?=|<-)\s*+)?(?:(?P<times>{_FACTOR}|\({_FACTOR}\))\s*+\.?\*\s*+)?"
    rf"(?=[\[({{]|{_CALL})"
)
_NESTED_CODE = re.compile(r'\s*+[^\n,"\[{]*+(?:\[\[|\{\{|\[[-0-9., /]++;)')
_ENDING = re.compile(r"\s*+(?:\.?/\s*+(?P<over>[0-9.]++))?\s*+(?://\s*+MatrixForm)?[\s;]*+")
_SIMPLE = r"""\s*+['"]?(-?[0-9][0-9./]*+(?:e[-+]?[0-9]++)?)['"]?\s*+"""
_WRAPPER = r"Fraction|Rational|Integer|Decimal|S|u?int[0-9]*|float[0-9]*"
_RESPELLINGS = {
    r"(?<=[0-9.])(?:\\\n *+|`[0-9.]*+)": "",  # Mathematica breaks long numbers so, and marks their precision
    rf"\b{_MODULE}(?:Fraction|Rational|fmpq|QQ|F|R)\({_SIMPLE},{_SIMPLE}\)": r"Rational(\1,\2)",
    rf"\b{_MODULE}(?:{_WRAPPER})\({_SIMPLE}\)(?![\w.]| ?\^| ?\*\*)": r"\1",
    r"""\b(?:np|numpy)\.str_\(('[^'\n]*+')\)""": r"\1",
    r"\b(?:[A-Za-z]{1,12}\.){1,2}(?=sqrt\(|I\b)": "",
    r"(?<=[0-9.]) ++(?=[-+][0-9]++\.[0-9]*+(?:e[-+][0-9]++)?j)": "",  # NumPy lines up imaginary parts
}
_INSIDE = r"""[^()\[\]{};'"]*+"""
for _ in range(6):
    _INSIDE = rf"""(?:[^()\[\]{{}};'"]|[(\[]{_INSIDE}[)\]])*+"""
# Round brackets belong to a cell when they hold arithmetic or take part in it, and else make a tuple.
_GROUPED = (
    r"\((?![^()\[\]]*?(?:,|[0-9.] ++-?[0-9.])|\s*+\[|\s*+array)"
    r"(?:(?=\(*+-?[\w.]++(?:[-+*/^\[(]| [-+*A-Za-z]))"
    rf"{_INSIDE}\)|{_INSIDE}\)(?= ?[*/^]))"
)
_CHARACTER = r"""[^\s\[\](){},;"']"""
_PART = rf"(?:{_CHARACTER}|(?<=[A-Za-z])[(\[]{_INSIDE}[)\]]|(?<=[-+*/^√0-9])\({_INSIDE}\)|{_GROUPED})++"
_OPERATOR = r" ++(?:[-+−*/^]|\*\*|//)\s++| ++(?=[*/^])|(?<=[*/^])\s++|(?<=[\w)][-+]) ++"
_TOKENS = {
    spaces_multiply: re.compile(
        rf"(?P<string>{_STRING})|(?P<continued>\.\.\.[ \t]*+\n)|(?P<row>[;\n])|(?P<comma>,)|[^\S\n]++"
        rf"|(?P<keyword>dtype=[\w.'\"<]++)|(?P<call>{_CALL}\()"
        rf"|(?P<atom>(?:[-+−] ++)?{_PART}(?:(?:{_OPERATOR}{product}){_PART})*+)"
        r"|(?P<open>[\[({])|(?P<close>[\])}])|(?P<other>.)"
    )
    for spaces_multiply, product in ((False, ""), (True, r"|\s++(?=[A-Za-z(])"))
}
_MATHEMATICA = re.compile(r"\{[^{},]*+,|Sqrt\[")
_CLOSERS = {"[": "]", "(": ")", "{": "}"}
_NUMBER = re.compile(r"(?=.*[0-9])(?:[-+*/^()\[\],. 0-9]|(?<=[0-9.])e|[sS]qrt|Rational|(?:im|[ijI])\b)++")

_BEGIN = re.compile(r"\\begin\{([pbBvV]?(?:small)?matrix\*?|array|tabular)\}(?:\[[a-z]\])?")
_COLUMNS = re.compile(r"\s*+\{(?:[^{}]|\{[^{}]*+\})*+\}")
_LATEX_COMMENT = re.compile(r"(?<!\\)%[^\n]*+")
_ROW_END = re.compile(r"\\\\(?:\[[-0-9.]++ ?[a-z]{2}\])?|\\cr\b")
_DECORATION = re.compile(
    r"\\(?:hline|toprule|midrule|bottomrule|displaystyle|quad|qquad|small|centering|[;:! ]|,(?=[0-9]))"
    r"|\\h?phantom\{[^{}]*+\}|[$~]"
)
_FRAME = re.compile(
    r"\\(?:begin|end)\{(?:equation|align|displaymath|center|table)\*?\}|\\setcounter\{\w++\}\{[0-9]++\}"
    r"|\\label\{[^{}]*+\}|\\(?:left|right|[bB]igg?[lr]?)\b|\\?[\[\]()]"
)
_TEXT = re.compile(r"\\(?:text|mathrm|mathbf|textbf)\{([^{}]*+)\}")


def _without_comments(text: str) -> str:
    return _IGNORED.sub(lambda match: match[1] or "\n" * match[0].count("\n"), text)


def is_pasted(text: str) -> bool:
    """Whether the text starts and ends as bracketed code does; a heading like `(a)` alone does not count."""
    opening = _OPENING.match(start := _without_comments(text[:10_000]))
    if not (opening or _NESTED_CODE.match(start)) or start.lstrip().startswith("[,1]"):  # R's print-out
        return False
    if re.match(rf"\s*+{_GROUPED}", start) and not (opening and opening["times"]):
        return False  # a first cell such as (1+2j)
    last_line = _without_comments(text[-10_000:]).rstrip().rpartition("\n")[2]
    unclosed = sum(map(text.count, "[({")) > sum(map(text.count, "])}"))
    return unclosed or any(closer in last_line for closer in "])}")


@dataclass
class _Group:
    closer: str
    is_call: bool = False
    rows: list[list[Any]] = field(default_factory=lambda: [[]])
    has_semicolon: bool = False
    after_comma: bool = False
    partings: set[bool] = field(default_factory=set)
    """Whether commas parted the values of a line, or spaces."""

    def add(self, value: Any) -> None:
        if self.rows[-1] and isinstance(value, str):
            self.partings.add(self.after_comma)
            if len(self.partings) > 1:  # the space may be a product, or the middle of a difference
                raise InputError(
                    f"both commas and spaces part the values up to {quoted(value)}; "
                    "use commas throughout, and write a product like 2*sqrt(3)"
                )
        self.rows[-1].append(value)
        self.after_comma = False

    def value(self, lines_are_rows: bool) -> list[Any]:
        rows = [row for row in self.rows if row]
        flat = [value for row in rows for value in row]
        nested = any(isinstance(value, list) for value in flat)
        if self.is_call and nested:
            if len(flat) > 1:
                raise InputError("a call has arguments besides the list; paste the list alone")
            return list(flat[0])
        by_rows = self.has_semicolon or (lines_are_rows and self.closer == "]")
        if nested and self.has_semicolon and len(rows) > 1 and any(len(row) > 1 for row in rows):
            raise InputError("a matrix of blocks is not read; paste the entries themselves")
        return rows if by_rows and len(rows) > 1 and not nested else flat


def parse_pasted(text: str, *, lines_are_rows: bool) -> list[Any]:
    """The nested lists of cells. Several bracketed rows with no brackets around them count as one list."""
    text = _without_comments(text)
    for pattern, replacement in _RESPELLINGS.items():
        text = re.sub(pattern, replacement, text)
    opening = _OPENING.match(text)
    position = opening.end() if opening else 0
    outer = _Group("")
    stack = [outer]
    divisor = None
    spaces_multiply = text.startswith("{", position) and bool(_MATHEMATICA.search(text[:10_000]))
    for token in _TOKENS[spaces_multiply].finditer(text, position):
        try:
            if len(stack) == 1 and token.lastgroup in ("atom", "string", "other"):
                ending = _ENDING.fullmatch(text, token.start())
                if not ending:
                    raise InputError(
                        f"{quoted(text[token.start() :][:40].strip())} stands outside the brackets, and "
                        "code is never run; paste the values alone"
                    )
                divisor = ending["over"]
                break
            _take(token, stack, lines_are_rows)
        except InputError as error:
            raise type(error)(f"line {text.count(chr(10), 0, token.start()) + 1}: {error}") from None
    if len(stack) > 1:
        raise InputError(f"a closing {stack[-1].closer} is missing at the end; paste the whole list")
    lists = [value for row in outer.rows for value in row]
    alone = len(lists) == 1
    times = opening["times"] if opening else None
    if (times or divisor) and not alone:
        raise InputError("a factor stands beside several lists; put brackets around them all")
    return _scaled(lists[0] if alone else lists, times and times.strip("()"), divisor)


def _take(token: re.Match[str], stack: list[_Group], lines_are_rows: bool) -> None:
    kind, text, group = token.lastgroup, token[0], stack[-1]
    if kind == "atom":
        if text in ("...", "…", "⋮", "⋱"):
            raise InputError("the print-out is shortened with dots; save the whole array to a file")
        if "=" in text:
            raise InputError(f"the argument {quoted(text)} is not read; paste the list of rows alone")
        group.add(Typed(text) if _NUMBER.fullmatch(text) else Code(text))
    elif kind == "string":
        group.add(text[1:-1])
    elif kind == "comma":
        if group.after_comma:
            raise InputError("two commas have no value between them; write it, 0 included")
        group.after_comma = True
    elif kind == "row":
        group.has_semicolon |= text == ";"
        group.rows.append([])
    elif kind in ("open", "call"):
        if len(stack) > MAX_NESTING:
            raise too_deep()
        stack.append(_Group(_CLOSERS[text[-1]], kind == "call"))
    elif kind == "close":
        if text != group.closer:
            raise InputError(f"{text} closes no bracket of its kind; check the brackets")
        stack.pop()
        outermost = all(other.is_call for other in stack[1:])
        stack[-1].add(group.value(lines_are_rows and outermost))
    elif kind == "other":
        raise InputError(f"{quoted(text)} is not understood, and code is never run; paste the values alone")


def _scaled(cells: list[Any], times: str | None, over: str | None = None) -> list[Any]:
    """Apply the factor that stands before or after a matrix."""
    if not times and not over:
        return cells
    return [
        _scaled(cell, times, over)
        if isinstance(cell, list)
        else Typed(f"({times or 1})*({cell})/({over or 1})")
        for cell in cells
    ]


def is_latex(text: str) -> bool:
    return _BEGIN.search(text[:10_000]) is not None and "\\end{" in text


def parse_latex(text: str) -> list[Any]:
    text = _LATEX_COMMENT.sub("", text)
    begin = _BEGIN.search(text)
    if not begin:
        raise InputError("the matrix is commented out; remove the % signs")
    body, end, after = text[begin.end() :].partition(f"\\end{{{begin[1]}}}")
    if not end:
        raise InputError(f"\\end{{{begin[1]}}} is missing; paste the whole matrix")
    if begin[1] in ("array", "tabular") and (columns := _COLUMNS.match(body)):
        body = body[columns.end() :]
    if rest := _unframed(after).strip(" .,;"):
        raise InputError(f"{quoted(rest)} follows the matrix, and may change it; paste the matrix alone")
    lines = (_DECORATION.sub("", line) for line in _ROW_END.split(body))
    rows = [
        [_latex_cell(cell, begin[1] != "tabular") for cell in line.split("&")]
        for line in lines
        if line.strip()
    ]
    factor = _latex_cell(_unframed(text[: begin.start()].rpartition("=")[2]).removesuffix("\\cdot"), False)
    if factor and factor != "-" and not looks_numeric(factor):
        raise InputError(
            f"{quoted(factor)} stands before the matrix, and is no number; paste the matrix alone"
        )
    return _scaled(rows, "-1" if factor == "-" else factor)


def _unframed(text: str) -> str:
    return " ".join(_FRAME.sub("", _DECORATION.sub("", text)).replace("\\,", " ").split())


def _latex_cell(cell: str, in_math: bool) -> str:
    plain = " ".join(_TEXT.sub(r"\1", cell).replace("\\,", " ").replace("{,}", ",").split())
    plain = re.sub(r"\\(?:[cs]|nice)frac", r"\\frac", plain)
    return Code(plain) if in_math and not _TEXT.search(cell) else plain
