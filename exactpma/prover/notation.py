"""The page that a proof is printed on: numbered lines, in text and in LaTeX, with every symbol defined.

Nothing is cut short. A long expression gets a name, and is written out once. One that is too long even for
that is given by its place among the nodes of the certificate.
"""

from collections.abc import Iterable, Sequence
from itertools import count, product
from typing import NamedTuple

from exactpma.checker.spelling import Speller
from exactpma.formula.nodes import LOGIC, Formula, Node, NodeTable, fold, in_order, sub
from exactpma.formula.text import LatexSpeller
from exactpma.prover.matrices import matrices_in

Rows = Sequence[Sequence[Node]]
# Sizes count the unknowns, constants and minors in an expression.
_SHORT, _LONGEST_LINE, _MAX_NAMED_PARTS, _MAX_NESTING = 14, 250, 40, 4
_HUGE = 2_000  # past this, even a product is named: shared factors can make its text exponentially long
_NAMED = ("add", "sub", "min", "max", "if", "det", "eig")  # the other operations are written where they stand
_UNABRIDGED = 10**9


class Text(NamedTuple):
    """The same words for a terminal, and for LaTeX's text mode."""

    plain: str
    latex: str


Piece = Text | Node | str


def math(plain: str, latex: str) -> Text:
    return Text(plain, f"${latex}$")


def _members(root: Node) -> list[Node]:
    """The terms of a sum, or the parts of a conjunction or a disjunction; otherwise the arguments."""
    family = ("add", "sub") if root.op in ("add", "sub") else (root.op,)
    if root.op not in ("add", "sub", "and", "or"):
        return list(root.args)
    found, stack = list[Node](), [root]
    while stack and len(found) <= _LONGEST_LINE:
        if (node := stack.pop()).op in family:
            stack += reversed(node.args)
        else:
            found.append(node)
    return found


class Page:
    """Collects the lines. `depth` is the number of cases that the next line stands in."""

    def __init__(self, formula: Formula, table: NodeTable, more_matrices: Iterable[Rows]) -> None:
        self.lines: list[Text] = []
        self.depth, self._numbers = 0, count(1)
        self._formula, self._table, self._node_count = formula, table, len(table.rows)
        self._taken = {row[1] for row in table.rows if row[0] == "var"} | set(formula.matrices)
        self._matrices = {name: [*map(tuple, rows)] for name, rows in formula.matrices.items()}
        for rows in [*(matrix.rows for matrix in matrices_in(formula)), *more_matrices]:
            if (rows := [*map(tuple, rows)]) not in self._matrices.values():
                self._matrices[self._fresh_letter()] = rows
        roots = [formula.hypothesis, formula.conclusion]
        self._plain = Speller(self._matrices, roots, _UNABRIDGED)
        self._latex = LatexSpeller(self._matrices, roots, _UNABRIDGED)
        comparisons = (node for node in in_order(roots) if node.op in ("lt", "le", "eq"))
        self._gaps = {sub(*node.args) for node in comparisons}
        self._sizes: dict[Node, int] = {}
        self._ready: set[Node] = set()  # the nodes that can be printed whole
        self._factors: dict[str, list[tuple[Node, ...]]] = {}  # the matrices whose minors are not named
        self._introduced: set[str] = set()

    def _fresh(self, letter: str) -> str:
        name = next(name for k in count(1) if (name := f"{letter}{k}") not in self._taken)
        self._taken.add(name)
        return name

    def _fresh_letter(self, preferred: str = "") -> str:
        """For a matrix. No other name starts with it, so its entries can be named after it."""
        initials = {name[:1] for name in self._taken}
        if letter := next((x for x in preferred + "MGQRUVWYZ" if x not in initials), None):
            self._taken.add(letter)
        return letter or self._fresh("M")

    def text(self, template: str, *pieces: Piece) -> Text:
        """The template with a piece for each {}. The names that a formula needs are defined first."""
        texts = [self._spelled(piece) for piece in pieces]
        return Text(template.format(*(x.plain for x in texts)), template.format(*(x.latex for x in texts)))

    def joined(self, separator: str, pieces: Sequence[Piece]) -> Text:
        return self.text(separator.join(["{}"] * len(pieces)), *pieces)

    def series(self, pieces: Sequence[Piece]) -> Text:
        """`a`, `a and b`, or `a, b and c`."""
        *others, last = pieces
        return self.text("{} and {}", self.joined(", ", others), last) if others else self.text("{}", last)

    def say(self, template: str, *pieces: Piece) -> None:
        plain, latex = self.text(template, *pieces)
        self.lines.append(Text("  " * self.depth + plain, r"\quad " * self.depth + latex))

    def numbered(self, template: str, *pieces: Piece) -> int:
        """Add a line that later ones can cite, and return its number."""
        self.say("({}) " + template, str(number := next(self._numbers)), *pieces)
        return number

    def symbol(self, name: str) -> Text:
        return math(self._plain.name(name), self._latex.name(name))

    def place(self, node: Node) -> int | None:
        """The node's number in the certificate."""
        place = self._table.place(node)
        return place if place < self._node_count else None

    def size(self, root: Node) -> int:
        def count_leaves(node: Node, sizes: list[int]) -> int:
            is_minor = node.op in ("det", "eig") and self._plain.matrix_of(node)
            return 1 if is_minor or not sizes else min(sum(sizes), _UNABRIDGED)

        return fold([root], count_leaves, self._sizes)[root]

    def is_long(self, node: Node) -> bool:
        return self.size(node) > _SHORT

    def fits_a_line(self, nodes: Sequence[Node]) -> bool:
        """Whether these can stand on one line, with names for the long ones."""
        sizes = [self.size(node) for node in nodes]
        long = sum(size > _SHORT for size in sizes)
        return (
            long <= _MAX_NAMED_PARTS and sum(size if size <= _SHORT else 3 for size in sizes) <= _LONGEST_LINE
        )

    def _spelled(self, piece: Piece) -> Text:
        if isinstance(piece, Node):
            self._prepare(piece, 0)
            return math(self._plain(piece), self._latex(piece))
        return Text(piece, piece) if isinstance(piece, str) else piece

    def chain(self, sides: Sequence[Node], relations: Sequence[tuple[str, str]]) -> Text:
        """Such as a ≥ b > 0. Each relation is given in text and in LaTeX."""
        for side in sides:
            self._prepare(side, 0)
        plain, latex = self._plain(sides[0]), self._latex(sides[0])
        for side, relation in zip(sides[1:], relations, strict=True):
            plain, latex = plain + relation[0] + self._plain(side), latex + relation[1] + self._latex(side)
        return math(plain, latex)

    def equation(self, left: Node, right: Node, is_spread: bool) -> Text:
        """If `is_spread`, the right side is written term by term, however long, since their signs matter."""
        if is_spread and right not in self._ready:
            for member in _members(right):
                self._prepare(member, 0)
            self._ready.add(right)
        return self.chain([left, right], [(" = ", " = ")])

    def _prepare(self, root: Node, nesting: int) -> None:
        """Introduce the matrices beneath a node, and name its long parts."""
        stack = [root]
        while stack:
            if (node := stack.pop()) in self._ready:
                continue
            if node.op in ("det", "eig") and (name := self._plain.matrix_of(node)):
                self._introduce(name)
            elif self.size(node) <= _SHORT or self.is_comparison(node):
                stack += reversed(node.args)
            elif self._needs_name(node):
                self._name(node, nesting)
            else:
                stack += reversed(_members(node))
            self._ready.add(node)

    def _needs_name(self, node: Node) -> bool:
        """For a node that is long."""
        if node.op in _NAMED or (node.op in ("and", "or") and not self.fits_a_line(_members(node))):
            return True
        return self.size(node) > _HUGE and node.op not in ("lt", "le", "eq") and self.place(node) is not None

    def _name(self, node: Node, nesting: int) -> None:
        members, place = _members(node), self.place(node)
        is_written = place is None or (nesting < _MAX_NESTING and self.fits_a_line(members))
        for member in members if is_written else ():
            self._prepare(member, nesting + 1)
        name = self._fresh("C" if node.op in LOGIC else "f")
        if is_written:
            self.say("Write {} for {}.", self.symbol(name), math(self._plain(node), self._latex(node)))
        else:
            kind = {"and": "conjunction", "or": "disjunction"}.get(node.op, "expression")
            self.say(
                "Write {} for the long {} at node {} of the certificate.", self.symbol(name), kind, str(place)
            )
        self._abbreviate(node, name)

    def _abbreviate(self, node: Node, name: str) -> None:
        self._plain.abbreviate(node, name)
        self._latex.abbreviate(node, name)
        self._ready.add(node)

    def is_comparison(self, node: Node) -> bool:
        """Whether the sign of this node is better told by comparing the two sides of a difference."""
        return node.op == "sub" and (node in self._gaps or node.args[0].op not in ("add", "sub"))

    def matrix(self, rows: Rows, letter: str = "", is_transposed: bool = False) -> Text:
        """The name of a matrix, or of its transpose. One that has none is given `letter`, if that is free."""
        given, mirrored = [*map(tuple, rows)], [*zip(*rows, strict=True)]
        known = self._matrices | self._factors
        name = next((name for name, other in known.items() if other in (given, mirrored)), None)
        if name is None:
            name = self._fresh_letter(letter)
            known[name] = self._factors[name] = given
        self._introduce(name)
        if known[name] == (mirrored if is_transposed else given):
            return self.symbol(name)
        return math(f"{self._plain.name(name)}ᵀ", f"{self._latex.name(name)}^T")

    def product(self, factors: Sequence[Text]) -> Text:
        return math("·".join(x.plain for x in factors), " ".join(x.latex.strip("$") for x in factors))

    def _array(self, rows: Rows) -> Text:
        for row in rows:
            for entry in row:
                self._prepare(entry, 1)
        plain = "; ".join(", ".join(map(self._plain, row)) for row in rows)
        latex = r" \\ ".join(" & ".join(map(self._latex, row)) for row in rows)
        return math(f"[{plain}]", rf"\left(\begin{{array}}{{{'c' * len(rows)}}} {latex} \end{{array}}\right)")

    def _introduce(self, name: str) -> None:
        """Write out a matrix before its first use. From then on its longer entries go by its name."""
        if name in self._introduced:
            return
        self._introduced.add(name)
        rows, long = (self._matrices | self._factors)[name], dict[Node, str]()
        for i, j in product(range(len(rows)), repeat=2):
            if len(name) == 1 and len(rows) < 10 and rows[i][j].op in _NAMED and self.size(rows[i][j]) > 2:
                long.setdefault(rows[i][j], f"{name}{i + 1}{j + 1}")
        entries = self.text(", with the entries {}", self._entry(name)) if long else ""
        self.say("Write {} for the matrix {}{}.", self.symbol(name), self._array(rows), entries)
        for entry, short in long.items():
            self._abbreviate(entry, short)

    def _entry(self, name: str) -> Text:
        return self.text("{}, {} and so on", self.symbol(f"{name}11"), self.symbol(f"{name}12"))

    def introduce_formula(self) -> None:
        """Say what the formula's own matrices are. Those that are built from them wait for a use."""
        for name, rows in self._formula.matrices.items():
            self._introduced.add(name)
            names = [[self._plain.entry(entry) for entry in row] for row in rows]
            cells = [(i, j) for i in range(len(rows)) for j in range(len(rows))]
            shape = math(f"{len(rows)}×{len(rows)}", rf"{len(rows)} \times {len(rows)}")
            is_general = all(names[i][j] == f"{name}{i + 1}{j + 1}" for i, j in cells)
            if is_general or all(names[i][j] == f"{name}{min(i, j) + 1}{max(i, j) + 1}" for i, j in cells):
                kind = "real" if is_general else "symmetric"
                sentence = "The matrix {} is {} and {}, with the entries {}."
                self.say(sentence, self.symbol(name), kind, shape, self._entry(name))
            else:
                self.say("The matrix {} is {}, with real unknowns.", self.symbol(name), self._array(rows))
        entries = (entry for rows in self._formula.matrices.values() for row in rows for entry in row)
        inside = {node.value for node in in_order(entries) if node.op == "var"}
        if others := [self.symbol(name) for name in self._formula.unknowns if name not in inside]:
            sentence = "The unknowns {} are real." if len(others) > 1 else "The unknown {} is real."
            self.say(sentence, self.series(others))

    def legend(self) -> list[Text]:
        """The lines that explain the notation for minors and eigenvalues, as far as the page uses it."""
        first, words = next(iter(self._matrices), ""), self._plain.used_words
        plain, latex = self._plain.name(first), self._latex.name(first)

        def minor(text: str, in_latex: str) -> Text:
            if "of" in words:
                return self.text(
                    "{} is the minor of {}",
                    math(f"{plain}.{text}", f"{in_latex}({latex})"),
                    self.symbol(first),
                )
            return self.text("{} is the minor", math(text, in_latex))

        diagonal = "" if "of" in words else self.text(", and {} is a diagonal entry", math("p1", "p_{1}"))
        far = math(f"det {plain}[12; 34]", rf"\det {latex}[12; 34]")
        meanings: dict[str, tuple[str, *tuple[Piece, ...]]] = {
            "p": ("{} on the rows and columns 1, 2{}", minor("p12", "p_{12}"), diagonal),
            "a": ("{} on the rows 1, 3, 4 and the columns 2, 3, 4", minor("a(12|34)", "a_{12|34}")),
            "minor": ("{} is the minor on the rows 1, 2 and the columns 3, 4", far),
            "eig": ("{} is the least eigenvalue, {} the next", self.symbol("λ1"), self.symbol("λ2")),
        }
        used = [self.text(*meaning) for word, meaning in meanings.items() if word in words]
        return [self.text("Here {}; and so on.", self.joined("; ", used))] if used else []
