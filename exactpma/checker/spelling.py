"""A formula as a mathematician would write it. It only prints, and decides nothing.

p12 is the principal minor on the items 1 and 2, and a(12|3) the minor on the rows 1, 3 and the columns 2, 3.
λ1(K) is the least eigenvalue of K.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from functools import partial, reduce
from itertools import combinations, islice, product
from math import isqrt
from typing import NamedTuple

from .fields import number_text, printable
from .rules import AnyNode

Rows = Sequence[Sequence[AnyNode]]
_IFF, _OR, _AND, _COMPARISON, _SUM, _PRODUCT, _POWER, _ATOM = range(8)
_CHAINS = {"or": _OR, "and": _AND, "add": _SUM, "sub": _SUM, "mul": _PRODUCT, "min": _ATOM, "max": _ATOM}
_MIRRORED = {"lt": "gt", "le": "ge", "gt": "lt", "ge": "le", "eq": "eq", "ne": "ne"}
_DETERMINANT = re.compile(r"^(-?)(\\?det [^\[]*)$")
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

    @property
    def is_negated(self) -> bool:
        """Whether a minus sign stands before the whole of it."""
        return self.text.startswith("-") and self.binding >= _PRODUCT

    def unsigned(self) -> "_Text":
        if not self.is_negated:
            return self
        members = (self.members[0][1:], *self.members[1:]) if self.members else ()
        return self._replace(text=self.text[1:], members=members)


class _Node:
    """A condition that is spelt in place of one with a double negation."""

    def __init__(self, op: str, *args: AnyNode) -> None:
        self.op, self.args, self.value = op, args, None


def _denied(node: AnyNode) -> AnyNode:
    if node.op in ("lt", "le"):
        return _Node("le" if node.op == "lt" else "lt", *node.args[::-1])
    return node.args[0] if node.op == "not" else _Node("not", node)


def _joined(op: str, parts: Iterable[AnyNode]) -> AnyNode:
    return reduce(partial(_Node, op), parts)


def _operands(root: AnyNode) -> list[AnyNode]:
    """The members of a chain of `and` or `or`. One that is too long to print stays in one piece."""
    parts, stack = list[AnyNode](), [root]
    while stack and len(parts) + len(stack) < 200:
        if (part := stack.pop()).op == root.op:
            stack += reversed(part.args)
        else:
            parts.append(part)
    return [root] if stack else parts


def _without_negations(node: AnyNode) -> AnyNode:
    """The condition as a person would state it. Python's `any` and `if` are traced to nested negations."""
    if node.op == "or" and node.args[0].op == "not" and node.args[0].args[0].op in ("and", "or"):
        return _Node("implies", node.args[0].args[0], node.args[1])
    if node.op != "not" or node.args[0].op not in ("and", "or") or len(parts := _operands(node.args[0])) < 2:
        return node
    if node.args[0].op == "or":
        return _joined("and", map(_denied, parts))
    negated, kept = [p for p in parts if p.op == "not"], [p for p in parts if p.op != "not"]
    if negated and any(part.op not in ("lt", "le") for part in kept):
        return _Node("implies", _joined("and", kept), _joined("or", map(_denied, negated)))
    return _joined("or", map(_denied, parts))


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

    def __init__(self, matrices: Mapping[str, Rows], roots: Iterable[AnyNode], width: int = 400) -> None:
        self._matrices, self._width, self._texts = matrices, width, dict[AnyNode, _Text]()
        self.used_words = set[str]()
        """The keys of `words` that name minors and eigenvalues, as far as they have been printed."""
        self._plainer: dict[AnyNode, AnyNode] = {}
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
            for i, row in enumerate(() if self._qualified else matrices[name]):
                if row[i].op == "var" and sum(list(other).count(row[i]) for other in matrices[name]) == 1:
                    self._texts[row[i]] = self._minor(name, [i], [i])

    def name(self, text: str) -> str:
        return printable(text, 40)

    def number(self, value: Fraction) -> str:
        return number_text(value)

    def factor(self, text: str) -> str:
        """A fraction as the factor of a product."""
        return self.words["group"].format(text) if "/" in text else text

    def abbreviate(self, node: AnyNode, name: str) -> None:
        self._texts[node] = _Text(self.name(name), _ATOM)

    def matrix_of(self, node: AnyNode) -> str | None:
        """The name of the matrix that holds the entries of a determinant or an eigenvalue."""
        return place[0] if (place := self._place(node)) else None

    def raised(self, base: str, exponent: int) -> str:
        if re.fullmatch(r"[^0-9].*[0-9]", base):
            base = f"({base})"
        return base + str(exponent).translate(_RAISED)

    def entry(self, node: AnyNode) -> str:
        return self.name(node.value) if node.op == "var" else self(node)

    def formula(
        self, hypothesis: AnyNode, conclusion: AnyNode, choices: Mapping[str, Sequence[Fraction]]
    ) -> str:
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

    def __call__(self, root: AnyNode) -> str:
        stack = [root]
        while stack:
            if (node := stack.pop()) in self._texts:
                continue
            if node.op == "det" and (place := self._place(node)):
                self._texts[node] = self._minor(*place)
            elif (plainer := self._plainer.get(node) or _without_negations(node)) is not node:
                self._plainer[node] = plainer
                if plainer in self._texts:
                    self._texts[node] = self._texts[plainer]._replace(members=())
                else:
                    stack += [node, plainer]
            elif waiting := [arg for arg in node.args if arg not in self._texts]:
                stack += [node, *waiting]
            else:
                self._texts[node] = self._chain(node) if node.op in _CHAINS else self._spelled(node)
        return self._texts[root].text

    def _abridged(self, members: Sequence[str]) -> str:
        more = [self.words["more"].format(len(members) - 12)] if len(members) > 12 else []
        return ", ".join([*members[:12], *more])

    def _at(self, node: AnyNode, binding: int, room: float = 2, signed: bool = True) -> str:
        """The node as an argument: in brackets if it binds less, and left out if it is too long."""
        if len(self(node)) > self._width * room:
            return self.words["dots"]
        found = self._texts[node]
        if found.is_negated and not signed:
            found = self._texts[node.args[0]].unsigned() if node.op == "neg" else found.unsigned()
            is_atom = node.op in ("det", "const") and not re.search("[ /\\\\]", found.text)
            found = found._replace(binding=_ATOM) if is_atom else found
        return found.text if found.binding >= binding else self.words["group"].format(found.text)

    def _sign(self, nodes: Iterable[AnyNode]) -> str:
        """The sign that is taken out of a product."""
        return "-" * (sum(self._texts[node].is_negated for node in nodes) % 2)

    def _member(self, node: AnyNode, op: str, minus: bool) -> str:
        """A member of a chain. A term carries its sign, and a factor does not."""
        if op == "add":
            sign = "-" * (minus != self._texts[node].is_negated)
            return sign + self._at(node, _PRODUCT, signed=False)
        if op == "mul":
            text = self._at(node, _PRODUCT, signed=False)
            inner = node.args[0] if node.op == "neg" else node
            if inner.op == "div" and self._texts[inner].binding == _PRODUCT:
                return self.words["group"].format(text)
            return self.factor(text) if inner.op == "const" else text
        return self._at(node, _COMPARISON if op in ("and", "or") else 0)

    def _chain(self, node: AnyNode) -> _Text:
        binding, op = _CHAINS[node.op], "add" if node.op == "sub" else node.op
        members, count, length = list[str](), 0, 0
        for place, arg in enumerate(node.args):
            part, minus = self._texts[arg], node.op == "sub" and place == 1
            whole = len(members) == count
            if part.members and not minus and ("add" if arg.op == "sub" else arg.op) == op:
                new, count = part.unsigned().members if op == "mul" else part.members, count + part.count_
            else:
                new, count = (self._member(arg, op, minus),), count + 1
            for member in new if whole else ():
                if members and length + len(member) > self._width:
                    break
                members.append(member)
                length += len(member) + 3
        members[0] = (self._sign(node.args) if op == "mul" else "") + members[0]
        more = [self.words["more"].format(count - len(members))] if count > len(members) else []
        shown = [*members, *more]
        if op == "mul" and "det " in "".join(shown):  # det A·B could be read as det(A·B)
            shown[:-1] = (_DETERMINANT.sub(r"\1(\2)", member) for member in shown[:-1])
        first, *rest = shown
        text = first + "".join(
            f" - {m[1:]}" if op == "add" and m[0] == "-" else self.words[op] + m for m in rest
        )
        return _Text(
            self.words["call"].format(op, text) if binding == _ATOM else text, binding, tuple(members), count
        )

    def _spelled(self, node: AnyNode) -> _Text:
        op, args, words = node.op, node.args, self.words
        if op == "not" and args[0].op == "eq":
            op, args = "ne", args[0].args
        elif op in ("lt", "le") and args[0].op == "const":
            op, args = "g" + op[1], args[::-1]
        if op in _MIRRORED and self(args[1]) == "0" and self._texts[args[0]].is_negated:
            return _Text(words[_MIRRORED[op]].format(self._at(args[0], _SUM, 1.2, False), "0"), _COMPARISON)
        match op:
            case "var":
                return _Text(self.name(node.value), _ATOM)
            case "truth":
                return _Text(words["word"].format(str(node.value).lower()), _ATOM)
            case "const":
                whole = node.value >= 0 and node.value.denominator == 1
                return _Text(self.number(node.value), _ATOM if whole else _PRODUCT)
            case "neg":
                sign = "" if self._sign(args) else "-"
                return _Text(sign + self._at(args[0], _PRODUCT, signed=False), _PRODUCT)
            case "pow":
                sign = self._sign(args) * (node.value % 2)
                text = self.raised(self._at(args[0], _ATOM, signed=False), node.value)
                return _Text(sign + text, _PRODUCT if sign else _POWER)
            case "div":
                top, bottom = (self._at(arg, _POWER, 1.2, signed=False) for arg in args)
                return _Text(self._sign(args) + words["div"].format(top, bottom), _PRODUCT)
            case "root" if node.value == 2:
                return _Text(words["sqrt"].format(self._at(args[0], _ATOM)), _POWER)
            case "root":
                return _Text(words["root"].format(self._at(args[0], 0), node.value), _ATOM)
            case "det":
                return _Text(words["matrix"].format(self._cells(args)), _ATOM)
            case "eig":
                self.used_words.add("eig")
                matrix = words["rows"].format(self._cells(args))
                if (place := self._place(node)) and place[1] == place[2]:
                    name, items = self.name(place[0]), ",".join(str(i + 1) for i in sorted(place[1]))
                    is_whole = len(place[1]) == len(self._matrices[place[0]])
                    matrix = name if is_whole else words["block"].format(name, items)
                return _Text(words["eig"].format(node.value + 1, matrix), _ATOM)
        binding, inner = {
            "implies": (_IFF, _OR), "mod": (_COMPARISON, _POWER), "abs": (_ATOM, 0), "floor": (_ATOM, 0),
            "if": (_ATOM, 0), "not": (_COMPARISON, _ATOM), "iff": (_IFF, _COMPARISON),
        }.get(op, (_COMPARISON, _SUM))  # fmt: skip
        return _Text(words[op].format(*(self._at(arg, inner, 1.2) for arg in args)), binding)

    def _cells(self, entries: Sequence[AnyNode]) -> str:
        size, cells = isqrt(len(entries)), [self._at(entry, 0, 0.25) for entry in entries]
        rows = "; ".join(", ".join(cells[i : i + size]) for i in range(0, len(cells), size))
        return rows if len(rows) <= self._width else f"{self.words['by'].format(size)}: {self.words['dots']}"

    def _place(self, node: AnyNode) -> tuple[str, list[int], list[int]] | None:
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
            self.used_words.add("minor")
            text = words["minor"].format(self.name(name), items(sorted(rows)), items(sorted(columns)))
        elif len(shared) == size > 2:
            text = words["det"].format(self.name(name))
        else:
            self.used_words.update(["a" if left else "p"], ["of"] * self._qualified)
            sign *= parity(left + shared) * parity(right + shared)
            if left:
                text = words["a"].format(items(left + right), items(shared))
            else:
                text = words["p"].format(items(shared))
            text = words["of"].format(self.name(name), text) if self._qualified else text
        return _Text(text, _POWER if " " in text else _ATOM) if sign > 0 else _Text(f"-{text}", _PRODUCT)
