"""Traced numbers and conditions: Python's operators on them build nodes."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import combinations
from numbers import Rational
from typing import Any, NoReturn

from exactpma.formula import nodes
from exactpma.formula.nodes import ONE, ZERO, Node
from exactpma.linalg.domains import Domain
from exactpma.linalg.expansion import laplace_determinant
from exactpma.numbers.algebraic import Radical
from exactpma.numbers.conjugates import Form, Forms
from exactpma.numbers.rationals import to_fraction
from exactpma.tracing.run import Untraceable, current

Rows = Sequence[Sequence[Any]]
_MOST_RANK, _MOST_EXPANDED_RANK = 8, 5  # a rank reads every minor
_MOST_EXPANDED = 8
_MOST_EXPONENT = 1_000


def _refusal(what: str) -> Callable[..., NoReturn]:
    def refuse(*_: object) -> NoReturn:
        raise Untraceable(f"it {what} a value that depends on the case")

    return refuse


class Traced:
    """A value that depends on the case."""

    __slots__ = ()
    __array_ufunc__ = None
    __hash__: Any = _refusal("hashes")
    __str__ = __repr__ = __format__ = _refusal("prints")
    __float__ = __complex__ = _refusal("makes a float of")
    __int__ = _refusal("converts")
    __eq__: Any = _refusal("compares")
    _sympy_ = __array__ = _refusal("gives another library")

    def __init_subclass__(cls) -> None:
        """Python drops the hash of a class that defines `==`, and with it the reason for the refusal."""
        if cls.__hash__ is None:
            cls.__hash__ = Traced.__hash__

    def where_true(self) -> Node:
        """Like any other object, a function or a model is true."""
        return nodes.TRUE

    def __bool__(self) -> bool:
        return current().decide(self.where_true())


class TracedNumber(Traced):
    """A number of another kind than `Real`. Its `!=` and its truth follow from its `==`."""

    def __ne__(self, other: object) -> Any:
        return condition(nodes.negation(holds(self == other)))

    def where_true(self) -> Node:
        return holds(self != 0)


def number(value: object) -> Node | None:
    """The node of a rational or traced number. None for anything else."""
    if isinstance(value, Real):
        return value.node
    if isinstance(value, Rational):
        return nodes.const(to_fraction(value))
    return None


def real_node(value: object) -> Node:
    """The same, where nothing else will do. What the function does with another value is not guessed."""
    if (node := number(value)) is None:
        raise Untraceable(f"it has a {type(value).__name__} where a real number is needed")
    return node


def real(node: Node) -> Any:
    return node.value if node.op == "const" else Real(node)


def condition(node: Node) -> Any:
    return node.value if node.op == "truth" else Condition(node)


def holds(value: object) -> Node:
    """Where Python takes the value for true."""
    return value.where_true() if isinstance(value, Traced) else nodes.truth(bool(value))


def _dividing(operation: Callable[[Node, Node], Node]) -> Callable[[Node, Node], Node]:
    def checked(a: Node, b: Node) -> Node:
        current().require(nodes.negation(nodes.equal(b, ZERO)), division=True)
        return operation(a, b)

    return checked


def _arithmetic(operation: Callable[[Node, Node], Node]) -> tuple[Callable[..., Any], Callable[..., Any]]:
    def apply(a: object, b: object) -> Any:
        left, right = number(a), number(b)
        return NotImplemented if left is None or right is None else real(operation(left, right))

    return apply, lambda a, b: apply(b, a)


def _comparison(relation: Callable[[Node, Node], Node]) -> Any:
    def compare(self: "Real", other: object) -> Any:
        if isinstance(other, float) and math.isinf(other):
            return condition(relation(ZERO, nodes.const(1 if other > 0 else -1)))
        if (node := number(other)) is not None:
            return condition(relation(self.node, node))
        if isinstance(other, Radical):
            return condition(relation(self.node, nodes.radicals(other)))
        if isinstance(other, Traced | str | tuple | list | None):
            return NotImplemented
        raise Untraceable(f"it compares an entry with a {type(other).__name__}")

    return compare


class TracedDomain(Domain):
    """Minors stay whole, as `det` nodes, and nothing pivots."""

    name, priority, ordered = "traced entries", 1_000, True
    expands = False  # whether an entry is several numbers, so that a minor must be written out

    def convert(self, value: object) -> Any:
        if (node := number(value)) is None:
            raise Untraceable(f"it puts a {type(value).__name__} in a matrix")
        if node.is_irrational:
            raise Untraceable("it puts an eigenvalue or a root in a matrix")
        return real(node)

    def det(self, rows: Rows) -> Any:
        return real(nodes.det([[real_node(entry) for entry in row] for row in rows]))

    def expanded_det(self, rows: Rows) -> Any:
        if len(rows) > _MOST_EXPANDED:
            raise Untraceable(f"it takes a minor of more than {_MOST_EXPANDED} rows of {self.name}")
        return laplace_determinant(rows, Fraction(1), is_zero=lambda entry: holds(entry) is nodes.FALSE)

    def inverse(self, rows: Rows) -> Any:
        def cofactor(i: int, j: int) -> Any:
            minor = self.det([(*row[:j], *row[j + 1 :]) for k, row in enumerate(rows) if k != i])
            return -minor if (i + j) % 2 else minor

        determinant, items = self.det(rows), range(len(rows))
        current().require(holds(determinant), division=True)
        symmetric = self.equal(rows, list(zip(*rows, strict=True))) is True
        return [
            [cofactor(*((j, i) if j < i or not symmetric else (i, j))) / determinant for j in items]
            for i in items
        ]

    def rank(self, rows: Rows) -> Any:
        transposed = list(zip(*rows, strict=True))
        down, across = (
            [k for k, line in enumerate(lines) if any(holds(x) is not nodes.FALSE for x in line)]
            for lines in (rows, transposed)
        )
        most = _MOST_EXPANDED_RANK if self.expands else _MOST_RANK
        if math.comb(len(down) + len(across), len(down)) > math.comb(2 * most, most):
            raise Untraceable(f"it takes the rank of a matrix larger than {most}×{most}")
        # These have a non-zero principal minor of the order of their rank.
        principal = any(
            self.equal(rows, [[s * x for x in row] for row in transposed]) is True for s in (1, -1)
        )
        rank = ZERO
        for order in range(1, len(down) + 1):
            subsets = combinations(down, order)
            blocks = [(S, T) for S in subsets for T in ([S] if principal else combinations(across, order))]
            found = nodes.some(holds(self.det([[rows[i][j] for j in T] for i in S])) for S, T in blocks)
            rank = nodes.select(found, nodes.const(order), rank)
        return real(rank)

    def eigenvalues(self, rows: Rows) -> Sequence[Any]:
        entries = [[real_node(entry) for entry in row] for row in rows]
        if not _surely_equal([(entries[i][j], entries[j][i]) for i, j in combinations(range(len(rows)), 2)]):
            raise Untraceable("it takes the eigenvalues of a matrix that may not be symmetric or Hermitian")
        return [real(nodes.eigenvalue(entries, index)) for index in range(len(rows))]

    def root_of_square(self, square: object) -> Any:
        return real(nodes.root(real_node(square), 2))

    def raise_unless(self, condition: object, error: Exception) -> None:
        current().require(holds(condition))

    def to_sympy(self, rows: Rows) -> Any:
        return current().hooks.sympy_matrix(rows)

    def equal(self, rows: Rows, others: Rows) -> Any:
        pairs = (pair for a, b in zip(rows, others, strict=False) for pair in zip(a, b, strict=False))
        return len(rows) == len(others) and condition(nodes.every(holds(a == b) for a, b in pairs))


def _surely_equal(pairs: Sequence[tuple[Node, Node]]) -> bool:
    """Whether the two of each pair are assumed equal, or expand to the same polynomial, as in A @ A.T."""
    forms, known = Forms(), current().known

    def expanded(node: Node, args: list[Form]) -> Form:
        if signs := {"add": (1, 1), "sub": (1, -1), "neg": (-1,)}.get(node.op):
            return forms.sum(*zip(signs, args, strict=True))
        if node.op == "mul":
            return forms.product(*args)
        return forms.constant(node.value) if node.op == "const" else forms.atom(node)

    left = [(a, b) for a, b in pairs if not (known(nodes.equal(a, b)) or known(nodes.equal(b, a)))]
    found = nodes.fold([node for pair in left for node in pair], expanded)
    return all(found[a] == found[b] for a, b in left)


class Real(Traced):
    __slots__ = ("node",)
    attributes = ("real", "imag", "conjugate")
    imag = 0
    domain = TracedDomain()

    def __init__(self, node: Node) -> None:
        self.node = node

    __add__, __radd__ = _arithmetic(nodes.add)
    __sub__, __rsub__ = _arithmetic(nodes.sub)
    __mul__, __rmul__ = _arithmetic(nodes.mul)
    __truediv__, __rtruediv__ = _arithmetic(_dividing(nodes.div))
    __mod__, __rmod__ = _arithmetic(_dividing(nodes.mod))
    __floordiv__, __rfloordiv__ = _arithmetic(_dividing(lambda a, b: nodes.floor(nodes.div(a, b))))
    __lt__, __gt__ = _comparison(nodes.less), _comparison(lambda a, b: nodes.less(b, a))
    __le__, __ge__ = _comparison(nodes.at_most), _comparison(lambda a, b: nodes.at_most(b, a))
    __eq__, __ne__ = _comparison(nodes.equal), _comparison(lambda a, b: nodes.negation(nodes.equal(a, b)))

    def __neg__(self) -> Any:
        return real(nodes.neg(self.node))

    def __pos__(self) -> Any:
        return real(self.node)

    def __abs__(self) -> Any:
        is_known_positive = current().known(nodes.at_most(ZERO, self.node))
        return real(self.node if is_known_positive else nodes.absolute(self.node))

    def __floor__(self) -> Any:
        return real(nodes.floor(self.node))

    def __ceil__(self) -> Any:
        return -math.floor(-self)

    def __trunc__(self) -> Any:
        down, up = map(real_node, (math.floor(self), math.ceil(self)))
        return real(nodes.select(nodes.less(self.node, ZERO), up, down))

    def __divmod__(self, other: object) -> tuple[Any, Any]:
        return self // other, self % other

    def __pow__(self, exponent: object) -> Any:
        if isinstance(exponent, Real):
            return exponent.__rpow__(self)
        if (node := number(exponent)) is None or abs(node.value) > _MOST_EXPONENT:
            raise Untraceable("it takes this power of a value that depends on the case")
        if node.value.denominator > 1:
            return self._root_(node.value.denominator) ** node.value.numerator
        return 1 / self**-node.value if node.value < 0 else real(nodes.power(self.node, int(node.value)))

    def __rpow__(self, base: Any) -> Any:
        return (Fraction(base) if isinstance(base, int) else base) ** self.__index__()

    def __index__(self) -> int:
        """A count, or a choice between whole numbers, is settled by forks."""
        run, values = current(), {}
        for node in nodes.in_order([self.node], _Conditions()):
            if node.op == "var" or node.is_irrational:
                raise Untraceable("it uses an entry as an index or an exponent")
            if node.op == "if":
                values[node.args[0]] = nodes.truth(run.decide(node.args[0]))
        value: Fraction = nodes.substitute([self.node], values)[0].value
        return value.numerator if value.denominator == 1 else _refusal("indexes by")()

    def _root_(self, index: int) -> Any:
        if index % 2 == 0:
            current().require(nodes.at_most(ZERO, self.node))
        return current().hooks.root(self, index)

    @property
    def real(self) -> "Real":
        return self

    def conjugate(self) -> "Real":
        return self

    def where_true(self) -> Node:
        return nodes.negation(nodes.equal(self.node, ZERO))


class _Conditions:
    def __contains__(self, node: Any) -> bool:
        return node.op in nodes.LOGIC


def _logic(operation: Callable[[Node, Node], Node], otherwise: Any = None) -> Any:
    def combine(self: "Condition", other: Any) -> Any:
        if isinstance(other, bool | Condition):
            return condition(operation(self.test, holds(other)))
        return otherwise(self, other) if otherwise else NotImplemented

    return combine


class Condition(Real):
    """Like a bool, it is also the number 0 or 1."""

    __slots__ = ("test",)

    def __init__(self, test: Node) -> None:
        self.test = test

    @property
    def node(self) -> Node:  # type: ignore[override]
        return nodes.select(self.test, ONE, ZERO)

    __and__ = __rand__ = _logic(nodes.conjunction)
    __or__ = __ror__ = _logic(nodes.disjunction)
    __xor__ = __rxor__ = _logic(lambda p, q: nodes.negation(nodes.iff(p, q)))
    __eq__ = _logic(nodes.iff, Real.__eq__)
    __ne__ = _logic(lambda p, q: nodes.negation(nodes.iff(p, q)), Real.__ne__)
    __le__ = _logic(lambda p, q: nodes.disjunction(nodes.negation(p), q), Real.__le__)

    def where_true(self) -> Node:
        return self.test
