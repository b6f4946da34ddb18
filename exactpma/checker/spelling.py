"""A formula as a mathematician would write it. It only prints, and decides nothing.

p12 is the principal minor on the items 1 and 2, and a(12|3) the minor on the rows 1, 3 and the columns 2, 3.
λ1(K) is the least eigenvalue of K.
Any object with `op`, `args` and `value` serves as a node.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import combinations, islice, product
from math import isqrt
from typing import Any, NamedTuple

from .fields import number_text, printable

Rows = Sequence[Sequence[Any]]
_IFF, _OR, _AND, _COMPARISON, _SUM, _PRODUCT, _POWER, _ATOM = range(8)
_CHAINS = {"or": _OR, "and": _AND, "add": _SUM, "sub": _SUM, "mul": _PRODUCT, "min": _ATOM, "max": _ATOM}
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def locate(block: Rows, matrix: Rows) -> tuple[list[int], list[int]] | None:
    """Rows and columns of the matrix that hold the block, principal ones where there is a choice."""
    held = [set(row) for row in matrix]
    candidates = [[i for i, row in enumerate(held) if row.issuperset(wanted)] for wanted in block]
    found = None
    for rows in islice((c for c in islice(product(*candidates), 2000) if len(set(c)) == len(c)), 50):
        columns: list[int] = []
        for row, wanted in zip(rows, zip(*block, strict=True), strict=True):
            fits = (j for j in (row, *range(len(matrix))) if tuple(matrix[i][j] for i in rows) == wanted)
            columns += islice((j for j in fits if j not in columns), 1)
        if len(columns) == len(rows):
            if columns == list(rows):
                return columns, columns
            found = found or (list(rows), columns)
    return found


def parity(order: Sequence[int]) -> int:
    return -1 if sum(a > b for a, b in combinations(order, 2)) % 2 else 1


class _Text(NamedTuple):
    text: str
    binding: int
    members: tuple[str, ...] = ()  # of a chain: the first few
    count_: int = 1


class Speller:
    """Spells nodes in time linear in their number. What is longer than `width` is abridged."""

    words: Mapping[str, str] = {
        "or": " or ", "and": " and ", "add": " + ", "mul": "·", "min": ", ", "max": ", ", "dots": "…",
        "lt": "{} < {}", "le": "{} ≤ {}", "eq": "{} = {}", "gt": "{} > {}", "ge": "{} ≥ {}", "ne": "{} ≠ {}",
        "not": "not {}", "iff": "{} ⇔ {}", "implies": "{} ⇒ {}", "group": "({})", "call": "{}({})",
        "div": "{}/{}", "mod": "{} mod {}", "abs": "|{}|", "floor": "⌊{}⌋", "if": "({1} if {0}, else {2})",
        "more": "… {:,} more", "matrix": "det[{}]", "of": "{}.{}", "p": "p{}", "a": "a({}|{})",
        "det": "det {}", "minor": "det {}[{}; {}]", "among": "{} ∈ {{{}}}", "where": "{}, where {}",
        "word": "{}", "by": "{0}×{0}",
        "eig": "λ{}({})", "block": "{}[{}]", "rows": "[{}]", "sqrt": "√{}", "root": "root({}, {})",
    }  # fmt: skip

    def __init__(self, matrices: Mapping[str, Rows], roots: Iterable[Any], width: int = 400) -> None:
        self._matrices, self._width, self._texts = matrices, width, dict[Any, _Text]()
        nodes, stack = set(), list(roots)
        while stack:
            if (node := stack.pop()) not in nodes:
                nodes.add(node)
                stack += node.args
        clash = any(node.op == "var" and re.fullmatch(r"p[0-9]+", node.value) for node in nodes)
        self._qualified = clash or len(matrices) > 1
        self._entries = {e for rows in matrices.values() for row in rows for e in row}
        # A diagonal entry is a minor where it stands among other minors.
        for name in {at[0] for n in nodes if n.op == "det" and (at := self._place(n)) and at[1] == at[2]}:
            for i, row in enumerate(matrices[name]):
                if row[i].op == "var" and sum(list(other).count(row[i]) for other in matrices[name]) == 1:
                    self._texts[row[i]] = self._minor(name, [i], [i])

    def name(self, text: str) -> str:
        return printable(text, 40)

    def number(self, value: Fraction) -> str:
        return number_text(value)

    def raised(self, base: str, exponent: int) -> str:
        return (f"({base})" if re.fullmatch(r"[^0-9].*[0-9]", base) else base) + str(exponent).translate(
            _RAISED
        )

    def entry(self, node: Any) -> str:
        return self.name(node.value) if node.op == "var" else self(node)

    def formula(self, hypothesis: Any, conclusion: Any, choices: Mapping[str, Sequence[Fraction]]) -> str:
        text = self(conclusion)
        if hypothesis.op != "truth" or not hypothesis.value:
            text = self.words["implies"].format(self._at(hypothesis, _OR), self._at(conclusion, _OR))
        groups: dict[str, list[str]] = {}
        for name, values in choices.items():
            groups.setdefault(self._abridged([*map(self.number, values)]), []).append(self.name(name))
        ranges = [
            self.words["among"].format(self._abridged(names), values) for values, names in groups.items()
        ]
        return self.words["where"].format(text, self.words["and"].join(ranges)) if ranges else text

    def __call__(self, root: Any) -> str:
        stack = [root]
        while stack:
            if (node := stack.pop()) in self._texts:
                continue
            if node.op == "det" and (place := self._place(node)):
                self._texts[node] = self._minor(*place)
            elif waiting := [arg for arg in node.args if arg not in self._texts]:
                stack += [node, *waiting]
            else:
                self._texts[node] = self._chain(node) if node.op in _CHAINS else self._spelled(node)
        return self._texts[root].text

    def _abridged(self, members: Sequence[str]) -> str:
        more = [self.words["more"].format(len(members) - 12)] if len(members) > 12 else []
        return ", ".join([*members[:12], *more])

    def _at(self, node: Any, binding: int, room: float = 2) -> str:
        """The node as an argument: in brackets if it binds less, and left out if it is too long."""
        text = self(node)
        if len(text) > self._width * room:
            return self.words["dots"]
        return text if self._texts[node].binding >= binding else self.words["group"].format(text)

    def _chain(self, node: Any) -> _Text:
        binding, op = _CHAINS[node.op], "add" if node.op == "sub" else node.op
        members, count = list[str](), 0
        for place, arg in enumerate(node.args):
            part, minus = self._texts[arg], node.op == "sub" and place == 1
            whole = len(members) == count
            if part.members and not minus and ("add" if arg.op == "sub" else arg.op) == op:
                new, count = part.members, count + part.count_
            else:
                text = self._at(
                    arg, 0 if binding == _ATOM else max(binding + (op != "mul"), _COMPARISON * (op == "or"))
                )
                if text[0] == "-" and (minus or (op == "mul" and place)):
                    text = self.words["group"].format(text)
                new, count = ("-" * minus + text,), count + 1
            for member in new if whole else ():
                if members and sum(map(len, members)) + 3 * len(members) + len(member) > self._width:
                    break
                members.append(member)
        more = [self.words["more"].format(count - len(members))] if count > len(members) else []
        first, *rest = [*members, *more]
        text = first + "".join(
            f" - {m[1:]}" if op == "add" and m[0] == "-" else self.words[op] + m for m in rest
        )
        return _Text(
            self.words["call"].format(op, text) if binding == _ATOM else text, binding, tuple(members), count
        )

    def _spelled(self, node: Any) -> _Text:
        op, args, words = node.op, node.args, self.words
        if op == "not" and args[0].op == "eq":
            op, args = "ne", args[0].args
        elif op in ("lt", "le") and args[0].op == "const":
            op, args = "g" + op[1], args[::-1]
        match op:
            case "var":
                return _Text(self.name(node.value), _ATOM)
            case "truth":
                return _Text(words["word"].format(str(node.value).lower()), _ATOM)
            case "const":
                whole = node.value >= 0 and node.value.denominator == 1
                return _Text(self.number(node.value), _ATOM if whole else _PRODUCT)
            case "neg":
                text = self._at(args[0], _PRODUCT)
                return _Text("-" + (words["group"].format(text) if text[0] == "-" else text), _PRODUCT)
            case "pow":
                return _Text(self.raised(self._at(args[0], _ATOM), node.value), _POWER)
            case "root" if node.value == 2:
                return _Text(words["sqrt"].format(self._at(args[0], _ATOM)), _POWER)
            case "root":
                return _Text(words["root"].format(self._at(args[0], 0), node.value), _ATOM)
            case "det":
                return _Text(words["matrix"].format(self._cells(args)), _ATOM)
            case "eig":
                matrix = words["rows"].format(self._cells(args))
                if (place := self._place(node)) and place[1] == place[2]:
                    name, items = self.name(place[0]), ",".join(str(i + 1) for i in sorted(place[1]))
                    is_whole = len(place[1]) == len(self._matrices[place[0]])
                    matrix = name if is_whole else words["block"].format(name, items)
                return _Text(words["eig"].format(node.value + 1, matrix), _ATOM)
        binding, inner = {
            "div": (_PRODUCT, _POWER), "mod": (_COMPARISON, _POWER), "abs": (_ATOM, 0), "floor": (_ATOM, 0),
            "if": (_ATOM, 0), "not": (_COMPARISON, _ATOM), "iff": (_IFF, _COMPARISON),
        }.get(op, (_COMPARISON, _SUM))  # fmt: skip
        return _Text(words[op].format(*(self._at(arg, inner, 1.2) for arg in args)), binding)

    def _cells(self, entries: Sequence[Any]) -> str:
        size, cells = isqrt(len(entries)), [self._at(entry, 0, 0.25) for entry in entries]
        rows = "; ".join(", ".join(cells[i : i + size]) for i in range(0, len(cells), size))
        return rows if len(rows) <= self._width else f"{self.words['by'].format(size)}: {self.words['dots']}"

    def _place(self, node: Any) -> tuple[str, list[int], list[int]] | None:
        if self._entries.issuperset(node.args):
            size = isqrt(len(node.args))
            block = [node.args[i : i + size] for i in range(0, len(node.args), size)]
            for name, rows in self._matrices.items():
                if found := locate(block, rows):
                    return name, *found
        return None

    def _minor(self, name: str, rows: list[int], columns: list[int]) -> _Text:
        size, words = len(self._matrices[name]), self.words

        def items(indices: Iterable[int]) -> str:
            return ("," if size > 9 else "").join(str(i + 1) for i in indices)

        shared, sign = sorted(set(rows) & set(columns)), parity(rows) * parity(columns)
        left, right = ([i for i in sorted(side) if i not in shared] for side in (rows, columns))
        if len(left) > 1:
            text = words["minor"].format(self.name(name), items(sorted(rows)), items(sorted(columns)))
        elif len(shared) == size > 2:
            text = words["det"].format(self.name(name))
        else:
            sign *= parity(left + shared) * parity(right + shared)
            text = (
                words["a"].format(items(left + right), items(shared))
                if left
                else words["p"].format(items(shared))
            )
            text = words["of"].format(self.name(name), text) if self._qualified else text
        return _Text(text, _POWER if " " in text else _ATOM) if sign > 0 else _Text(f"-{text}", _PRODUCT)
