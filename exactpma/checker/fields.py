"""Strict, typed access to one object of a certificate. Nothing in the file is ever evaluated."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from typing import TypeVar

from .limits import MAX_CASES, MAX_DEPTH, MAX_DIGITS, MAX_ITEMS, Refused, Rejected, in_budget, require
from .matrices import Matrix
from .radicals import CoprimeBase, Number, Radical, bits, is_real, simplest, total

_QUOTIENT = r"([0-9]++)(?:/([0-9]++))?"
_ROOT = re.compile(rf"sqrt\({_QUOTIENT}\)")
_TERM = re.compile(rf"([+-]?)(?:{_QUOTIENT}(?:\*i)?|(?:i\*)?{_ROOT.pattern}|i)(?=[+-]|\Z)")
_TYPES = {str: "a string", list: "a list", dict: "an object", bool: "true or false", int: "a whole number"}
_SHARED = ("items", "kernel", "model", "graph")
_Type = TypeVar("_Type")


class Caveat(str):
    """A line of the report that says what was not established."""


class Fields:
    """An object's fields. A nested one also sees its parent's shared fields, and may not repeat them."""

    def __init__(self, data: object, place: str = "", parent: "Fields | None" = None) -> None:
        self._data = typed(data, dict, place or "the certificate")
        self._place, self._parent = place, parent
        self._unread = set(self._data)
        self._matrices: dict[str, Matrix] = {}
        self.takes_complex: bool = bool(parent and parent.takes_complex)
        self.shown: dict[str, str] = {}
        if place.count("[") - place.count("steps[") > MAX_DEPTH:
            raise Refused(f"facts are nested past the limit of {MAX_DEPTH} levels")
        if place.count("steps[") > MAX_CASES:
            raise Refused(f"cases are nested past the limit of {MAX_CASES} levels")
        for key in filter(self._data.__contains__, _SHARED):
            require(
                not (parent and parent.has(key)), f"{self.place(key)} repeats a field of the enclosing object"
            )
            require(self.has("items"), f"{self.place('items')} is missing")

    def place(self, key: str) -> str:
        return f"{self._place}.{key}".lstrip(".")

    def has(self, key: str) -> bool:
        return key in self._owner(key)._data

    def _owner(self, key: str) -> "Fields":
        shared = key not in self._data and key in _SHARED
        return self._parent._owner(key) if shared and self._parent else self

    def get(self, key: str, kind: type[_Type]) -> _Type:
        owner = self._owner(key)
        require(key in owner._data, f"{self.place(key)} is missing")
        owner._unread.discard(key)
        return typed(owner._data[key], kind, owner.place(key))

    def finish(self) -> None:
        """A field that no check read could pass for one that was checked."""
        for key in sorted(self._unread):
            raise Rejected(f"{self.place(printable(key, 40))} is not a field of this kind of certificate")

    def objects(self, key: str) -> Iterator["Fields"]:
        for index, data in enumerate(self.get(key, list)):
            in_budget()
            child = Fields(data, f"{self.place(key)}[{index}]", self)
            yield child
            child.finish()

    def show(self, key: str, text: str) -> None:
        """Have the report state the data that the facts are about."""
        self._owner(key).shown[key] = text

    def choice(self, key: str, choices: Iterable[str]) -> str:
        value = self.get(key, str)
        require(value in choices, f"{self.place(key)} is not one of {', '.join(choices)}")
        return value

    def count(self, key: str) -> int:
        value = self.get(key, int)
        require(value >= 0, f"{self.place(key)} is negative")
        return value

    @cached_property
    def index(self) -> dict[str, int]:
        """Each item's position, by name."""
        if (owner := self._owner("items")) is not self:
            return owner.index
        names = [typed(name, str, "an item's name") for name in self.get("items", list)]
        if len(names) > MAX_ITEMS:
            raise Refused(f"there are more items than the limit of {MAX_ITEMS:,}")
        require(len(set(names)) == len(names), "two items have the same name")
        return {name: i for i, name in enumerate(names)}

    @property
    def n(self) -> int:
        return len(self.index)

    def braced(self, subset: Iterable[int]) -> str:
        names = list(self.index)
        return "{" + ",".join(printable(names[i], 40) for i in subset) + "}"

    def subset(self, key: str) -> list[int]:
        return self.to_subset(self.get(key, list), self.place(key))

    def to_subset(self, names: object, place: str, size: int | None = None) -> list[int]:
        in_budget()
        subset = [self.index.get(typed(name, str, place), -1) for name in typed(names, list, place)]
        require(-1 not in subset, f"{place} names an unknown item")
        require(len(set(subset)) == len(subset), f"{place} repeats an item")
        require(size in (None, len(subset)), f"{place} must name {size} items at a time")
        return subset

    def pairs(self, key: str) -> set[tuple[int, int]]:
        ordered = [self.to_subset(pair, self.place(key), 2) for pair in self.get(key, list)]
        pairs = {(min(pair), max(pair)) for pair in ordered}
        require(len(pairs) == len(ordered), f"{self.place(key)} repeats a pair")
        return pairs

    @cached_property
    def _roots(self) -> CoprimeBase:
        """One base for all the roots in a certificate, so that any two of its numbers can be compared."""
        if self._parent:
            return self._parent._roots
        squares = (_quotient(*digits) for digits in set(_ROOT.findall(json.dumps(self._data))))
        return CoprimeBase(square.numerator * square.denominator for square in squares)

    def number(self, key: str) -> Number:
        return self.to_number(self.get(key, str), self.place(key))

    def numbers(self, key: str) -> list[Number]:
        return [self.to_number(text, self.place(key)) for text in self.get(key, list)]

    def rational(self, key: str) -> Number:
        value = self.number(key)
        require(not isinstance(value, Radical), f"{self.place(key)} must be rational")
        return value

    def to_number(self, value: object, place: str) -> Number:
        text, terms, position = typed(value, str, place), list[Number](), 0
        while position < len(text) or not terms:
            term = _TERM.match(text, position)
            if not term:
                shown = printable(text, 40)
                raise Rejected(f"{place} holds '{shown}', not a number like -2/7 or 1+sqrt(2/3)")
            if term[4]:
                size = self._roots.sqrt(_quotient(term[4], term[5]))
            else:
                size = _quotient(term[2] or "1", term[3])
            if "i" in term[0]:
                require(self.takes_complex, f"{place} must be real")
                size = simplest(size * Radical([(-1, Fraction(1))]))
            terms.append(-size if term[1] == "-" else size)
            position = term.end()
        return terms[0] if len(terms) == 1 else simplest(total(terms))

    def matrix(self, key: str) -> Matrix:
        owner = self._owner(key)
        if key not in owner._matrices:
            owner._matrices[key] = self.to_matrix(self.get(key, list), owner.place(key))
            self.show(key, f"{key} = {matrix_text(self.get(key, list))}")
        real = self.takes_complex or all(all(map(is_real, row)) for row in owner._matrices[key])
        require(real, f"{owner.place(key)} must be real")  # another fact may have read it first
        return owner._matrices[key]

    def to_matrix(self, rows: object, place: str) -> Matrix:
        names = ", ".join(printable(name, 40) for name in self.index)
        self.show("items", f"rows and columns in the order {printable(names, 400)}")
        return self.to_square(rows, place, self.n, "one row and one column for each item")

    def to_square(self, value: object, place: str, size: int, shape: str) -> Matrix:
        rows = [typed(row, list, f"a row of {place}") for row in typed(value, list, place)]
        require([len(row) for row in rows] == [size] * size, f"{place} must have {shape}")
        return [[self.to_number(entry, place) for entry in row] for row in rows]


def typed(value: object, kind: type[_Type], place: str) -> _Type:
    if type(value) is not kind:
        raise Rejected(f"{place} must be {_TYPES[kind]}")
    return value


def printable(text: str, width: int) -> str:
    """Text from the file, made unable to start a line of the report or to steer a terminal."""
    short = text if len(text) <= width else text[: width - 1] + "…"
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in short)


def matrix_text(rows: Sequence[Sequence[str]]) -> str:
    if sum(len(entry) + 2 for row in rows for entry in row) > 400:
        return f"the {len(rows)}×{len(rows)} matrix in the file"
    return "[" + ", ".join(f"[{', '.join(row)}]" for row in rows) + "]"


def number_text(value: Number) -> str:
    terms = value.terms if isinstance(value, Radical) else {1: Fraction(value)}
    if sum(bits(x) + radicand.bit_length() for radicand, x in terms.items()) > 600:
        return "a number too long to print"
    spelled = (
        f"{x}{'*i' * (r < 0)}" if abs(r) == 1 else f"{'-' * (x < 0)}{'i*' * (r < 0)}sqrt({x * x * abs(r)})"
        for r, x in sorted(terms.items(), key=lambda term: (term[0] < 0, abs(term[0])))
    )
    return "+".join(spelled).replace("+-", "-") or "0"


def _quotient(top: str, bottom: str | None) -> Fraction:
    in_budget()
    divisor = _integer(bottom or "1")
    require(divisor, "a number divides by zero")
    return Fraction(_integer(top), divisor)


def _integer(digits: str) -> int:
    """By halves, since int() is quadratic and stops at 4,300 digits."""
    if len(digits) > MAX_DIGITS:
        raise Refused(f"a number is longer than the limit of {MAX_DIGITS:,} digits")
    if len(digits) <= 600:
        return int(digits)
    half = len(digits) // 2
    return int(_integer(digits[:-half]) * 10**half + _integer(digits[-half:]))
