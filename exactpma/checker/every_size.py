"""Certificates for matrices of every size. docs/proving.md proves the two rules.

The statement is a formula whose unknowns are minors. A rule turns it into a few *cases*, each a formula in
real unknowns with an ordinary proof. The checker works out the cases itself, and accepts a proof only if it
is of that very case. The prover calls the same rules, with its own constructor of nodes.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import combinations, permutations
from typing import Any, NamedTuple

from .claims import check_proof
from .diagrams import Diagram, Minor
from .fields import Caveat, Fields, printable, typed
from .limits import require
from .nodes import Formula, Node, beneath, title
from .spelling import Speller

Make = Callable[..., Any]  # make(op, *arguments, value=None) is a node
Rows = list[list[Any]]

CLASSES = {
    "general": "real matrix",
    "symmetric": "symmetric matrix",
    "skew": "skew-symmetric matrix",
    "positive-definite": "positive definite matrix",
    "positive-semidefinite": "positive semidefinite matrix",
    "m-matrix": "M-matrix",
}
"""Those that are closed under principal submatrices and Schur complements; skew ones, under even ones."""
SUBMODULAR = ("positive-definite", "positive-semidefinite", "m-matrix")
_CONTINUOUS = {"const", "var", "add", "sub", "mul", "neg", "pow", "det", "abs", "min", "max", "truth"}


class Statement(NamedTuple):
    """For each matrix of the class, with the items and sets anywhere, the hypothesis gives the conclusion."""

    kind: str
    diagram: Diagram
    minors: Mapping[str, Minor]  # by the name of the unknown
    hypothesis: Any
    conclusion: Any


class Case(NamedTuple):
    """The statement with `values` for some of its minors, and with `facts` as further hypotheses."""

    reasons: list[str]  # sentences, with mathematics between dollar signs
    facts: list[Any]
    values: dict[str, Any]
    matrices: dict[str, Rows]


def is_closed(statement: Statement) -> bool:
    """Whether its form shows that it holds at each limit of points at which it holds."""
    stack, seen = [(statement.hypothesis, False), (statement.conclusion, True)], set()
    while stack:
        node, is_asserted = top = stack.pop()
        if top in seen:
            continue
        seen.add(top)
        if node.op in ("le", "eq", "lt"):
            if is_asserted == (node.op == "lt"):
                return False
        elif node.op not in _CONTINUOUS and node.op not in ("and", "or", "not"):
            return False
        stack += [(arg, is_asserted != (node.op == "not")) for arg in node.args]
    return True


def schur_rule(statement: Statement, make: Make) -> list[Case]:
    """With d = p(S) and the Schur complement M of the common set S, a minor is d times a minor of M."""
    kind, diagram = statement.kind, statement.diagram
    held = {minor.given & diagram.in_sets for minor in statement.minors.values()}
    require(len(held - {0}) <= 1, "its minors hold different sets")
    common, size = max(held, default=0), len(diagram.items)
    numbered = ", ".join(f"{k} for ${name}$" for k, name in enumerate(diagram.items, 1))
    numbering = [f"Write {numbered}."] if size else []
    if not common:
        rows, facts = _matrix("K", kind, size, make)
        reason = f"Only the submatrix on the items is read, so let $K$ be that. It is any {CLASSES[kind]}."
        return [_case(statement, [*numbering, reason], facts, {"K": rows}, lambda _: (None, rows), make)]

    d, zero, name = make("var", value="d"), make("const", value=Fraction(0)), diagram.text(common)
    complement = f"Let $d = p({name})$, and let $M$ be the Schur complement of ${name}$ on the items."
    rows, facts = _matrix("M", kind, size, make)
    reasons, matrices, whole = [*numbering, complement], {"M": rows}, rows
    if kind == "positive-semidefinite":
        facts.append(make("le", zero, d))
        reasons.append(
            "Then $d ≥ 0$, and $M$ is positive semidefinite. "
            f"If $d = 0$, each minor that holds ${name}$ is 0, and we take $M = 0$."
        )
    elif kind in ("general", "symmetric"):
        facts.append(make("not", make("eq", d, zero)))
        reasons.append(f"Then $d ≠ 0$, and $M$ is a {CLASSES[kind]}.")
    else:
        facts.append(make("lt", zero, d))
        even = f"Then ${name}$ has an even size, " if kind == "skew" else "Then "
        reasons.append(f"{even}$d > 0$, and $M$ is {'an' if kind == 'm-matrix' else 'a'} {CLASSES[kind]}.")
    if 0 in held:
        require(kind == "positive-definite", f"only some of its minors hold {name}")
        matrices["B"], more = _matrix("B", "positive-semidefinite", size, make)
        whole = [[make("add", rows[i][j], matrices["B"][i][j]) for j in range(size)] for i in range(size)]
        facts += more
        reasons.append("The submatrix on the items is $M + B$, where $B$ is positive semidefinite.")

    def block(minor: Minor) -> tuple[Any, Rows]:
        return (d, rows) if minor.given & common else (None, whole)

    cases = [_case(statement, reasons, facts, matrices, block, make)]
    if kind in SUBMODULAR:
        return cases
    if not is_closed(statement):
        reasons.insert(0, f"Suppose first that $p({name}) ≠ 0$.")
        vanishes = make("eq", _principal(diagram, common, make), zero)
        return [*cases, Case([f"It remains to treat $p({name}) = 0$."], [vanishes], {}, {})]
    density = f"The statement is closed under limits, so by density we may suppose that $p({name}) ≠ 0$"
    reasons.insert(0, density + (", if that set has an even size." if kind == "skew" else "."))
    if kind == "skew":  # p(S) = 0 for each odd S, so one member of S joins the items
        bordered, _ = _matrix("M", kind, size + 1, make)
        odd = (
            f"If ${name}$ has an odd size, take one of its members as the item {size + 1}, and define "
            "$d$ and $M$ by the rest of it. By density again, $d > 0$."
        )
        cases.append(_case(statement, [odd], facts, {"M": bordered}, lambda _: (d, bordered), make))
    return cases


def _matrix(name: str, kind: str, size: int, make: Make) -> tuple[Rows, list[Any]]:
    """A matrix of unknowns, and the conditions that put it in the class."""
    items, zero = range(size), make("const", value=Fraction(0))
    rows = [[make("var", value=f"{name}{i + 1}{j + 1}") for j in items] for i in items]
    for i in items:
        for j in range(i + 1):
            if kind == "skew":
                rows[i][j] = zero if i == j else make("neg", rows[j][i])
            elif kind not in ("general", "m-matrix"):
                rows[i][j] = rows[j][i]
    facts = []
    if kind == "m-matrix":
        facts += [make("le", rows[i][j], zero) for i, j in permutations(items, 2)]
    if kind in ("positive-definite", "m-matrix"):
        facts += [make("lt", zero, _determinant(rows, range(k + 1), range(k + 1), make)) for k in items]
    if kind == "positive-semidefinite":
        subsets = (subset for k in items for subset in combinations(items, k + 1))
        facts += [make("le", zero, _determinant(rows, subset, subset, make)) for subset in subsets]
    return rows, facts


def _determinant(rows: Rows, down: Sequence[int], across: Sequence[int], make: Make) -> Any:
    entries = [rows[i][j] for i in down for j in across]
    return entries[0] if len(down) == 1 else make("det", *entries, value=len(down))


def _case(
    statement: Statement,
    reasons: list[str],
    facts: list[Any],
    matrices: dict[str, Rows],
    block: Callable[[Minor], tuple[Any, Rows]],
    make: Make,
) -> Case:
    """`block` gives the factor of a minor, if it has one, and the matrix that the rest is a minor of."""
    diagram, case = statement.diagram, Case(reasons, list(facts), {}, matrices)
    for name, minor in sorted(statement.minors.items()):
        factor, rows = block(minor)
        shared = [*diagram.atoms_in(minor.given & ~diagram.in_sets), *range(len(diagram.items), len(rows))]
        value = factor
        if minor.rows or shared:
            value = _determinant(rows, [*minor.rows, *shared], [*minor.columns, *shared], make)
            if factor is not None and value.op != "const":
                value = make("mul", factor, value)
        # The prover would simplify a formula with such a value in it, so that minor gets an equation instead.
        if value.op in ("const", "neg") or value in case.values.values():
            case.facts.append(make("eq", make("var", value=name), value))
        else:
            case.values[name] = value
    return case


def venn_rule(statement: Statement, pairs: Sequence[tuple[int, int]], make: Make) -> list[Case]:
    """Principal minors are positive, and p(X∪Y)·p(X∩Y) ≤ p(X)·p(Y) for each of these pairs of regions."""
    kind, diagram = statement.kind, statement.diagram
    require(kind in SUBMODULAR, "it is only for positive definite, semidefinite and M-matrices")

    is_positive, reason = True, f"The principal minors of every {CLASSES[kind]} are positive"
    if kind == "positive-semidefinite":
        is_positive = is_closed(statement)
        reason = f"The principal minors of every {CLASSES[kind]} are at least 0"
        if is_positive:
            reason = (
                "The statement is closed under limits, so by density we may suppose that the matrix is "
                "positive definite. Its principal minors are positive"
            )
    regions = {found.given for found in statement.minors.values() if not found.rows}
    for x, y in pairs:
        require(x & ~y and y & ~x, "one set of a pair holds the other")
        regions |= {x, y, x | y, x & y}
    zero, relation = make("const", value=Fraction(0)), "lt" if is_positive else "le"
    facts = [make(relation, zero, _principal(diagram, region, make)) for region in sorted(regions - {0})]
    facts += [submodular(diagram, x, y, make) for x, y in pairs]
    lemma = ", and submodular: $p(X∪Y)·p(X∩Y) ≤ p(X)·p(Y)$ for all sets $X$ and $Y$." if pairs else "."
    return [Case([reason + lemma], facts, {}, {})]


def submodular(diagram: Diagram, x: int, y: int, make: Make) -> Any:
    smaller = _principal(diagram, x | y, make)
    if x & y:
        smaller = make("mul", smaller, _principal(diagram, x & y, make))
    return make("le", smaller, make("mul", _principal(diagram, x, make), _principal(diagram, y, make)))


def _principal(diagram: Diagram, region: int, make: Make) -> Any:
    return make("var", value=diagram.unknown(Minor((), (), region)))


def check_every_size(fields: Fields) -> Iterator[str]:
    (claim, caveat), formula = title(fields), Formula(fields)
    statement = _read_statement(fields, formula)
    diagram, rule = statement.diagram, fields.choice("rule", ("Schur", "Venn"))
    if rule == "Schur":
        cases = schur_rule(statement, formula.node)
    else:
        pairs = [
            (_region(pair, "x", diagram), _region(pair, "y", diagram)) for pair in fields.objects("pairs")
        ]
        cases = venn_rule(statement, pairs, formula.node)
    require(len(fields.get("cases", list)) == len(cases), f"the {rule} rule needs {len(cases)} cases here")

    sides = formula.hypothesis, formula.conclusion
    yield f"with any {CLASSES[statement.kind]}, and {printable(str(diagram), 400)}"
    yield "with distinct items that lie outside the sets, and sets that may be empty"
    yield "with p(S) the principal minor on S, and a(i,j|S) the minor on the rows i, S and the columns j, S"
    yield "with the formula: " + Speller({}, sides, width=1000).formula(*sides, {})
    is_vacuous = True
    for number, (proof, case) in enumerate(zip(fields.objects("cases"), cases, strict=True), 1):
        _require_case(Formula(proof), case, formula, proof.place("nodes"))
        yield f"case {number} of the {rule} rule: " + printable(" ".join(case.reasons).replace("$", ""), 1000)
        yield from (f"  {line}" for line in list(check_proof(proof)) if not isinstance(line, Caveat))
        is_vacuous &= proof.get("vacuous", bool)
    if is_vacuous:
        yield f"for every size, no {CLASSES[statement.kind]} meets the hypothesis of '{claim}'"
    else:
        yield f"the formula of '{claim}' holds for every size, on every {CLASSES[statement.kind]}"
        if formula.hypothesis.op != "truth":
            yield Caveat("that the hypothesis can be met")
    yield Caveat(caveat)


def _region(fields: Fields, key: str, diagram: Diagram) -> int:
    return sum(1 << atom for atom in diagram.read(fields.get(key, list)))


def _read_statement(fields: Fields, formula: Formula) -> Statement:
    items, sets = (
        [typed(name, str, "a name") for name in fields.get(key, list)] for key in ("items", "sets")
    )
    diagram, minors = Diagram(items, sets, fields.get("disjoint", bool)), {}
    for entry in fields.objects("minors"):
        rows, columns = (diagram.read(entry.get(key, list)) for key in ("rows", "columns"))
        minor = Minor(rows, columns, _region(entry, "given", diagram))
        require(len(rows) == len(columns) and (rows or minor.given), "a minor is empty, or is not square")
        for atom in rows + columns:
            require(atom < len(items), "a row or a column of a minor is no item")
            require(not minor.given >> atom & 1, "a minor repeats an item")
        minors[diagram.unknown(minor)] = minor
    require(formula.unknowns.keys() == minors.keys(), "the unknowns are not the minors that are listed")
    require(not formula.choices and not formula.matrices, "a statement for every size has only minors")
    return Statement(fields.choice("class", CLASSES), diagram, minors, formula.hypothesis, formula.conclusion)


def _require_case(proved: Formula, case: Case, stated: Formula, place: str) -> None:
    """What was proved has the case's conclusion, and assumes nothing but its hypothesis and facts."""

    def sides(formula: Formula, values: Mapping[str, Node]) -> tuple[set[Node], Node]:
        new = {formula.unknowns[name]: value for name, value in values.items()}
        for node in beneath([formula.hypothesis, formula.conclusion], new):
            new[node] = stated.node(node.op, *(new[arg] for arg in node.args), value=node.value)
        conditions, stack = set(), [new[formula.hypothesis]]
        while stack:
            if (node := stack.pop()) not in conditions:
                conditions.add(node)
                stack += node.args if node.op == "and" else ()
        return {node for node in conditions if node.op != "and"}, new[formula.conclusion]

    (assumed, shown), (granted, wanted) = sides(proved, {}), sides(stated, case.values)
    granted |= {*case.facts, stated.node("truth", value=True)}
    require(not proved.choices and assumed <= granted, f"{place} assume what the rule does not give")
    require(shown is wanted, f"{place} have another conclusion than the rule asks for")
