"""A formula for z3, the last resort, which gives no certificate.

z3 may overrun its clock, or crash. So only the child process of `decision.ask_z3` imports this file.
"""

from collections.abc import Callable, Mapping

import z3

from exactpma.checker.rules import NIL
from exactpma.formula.evaluation import MEANINGS
from exactpma.formula.nodes import Formula, Node, fold, in_rows, operands
from exactpma.linalg.expansion import laplace_determinant
from exactpma.numbers.conversion import Number, format_number, sqrt
from exactpma.numbers.rationals import format_rational, parse_rational
from exactpma.prover.definitions import defining_nodes

_MEGABYTES = 2000
# Python's arithmetic and comparisons work on z3's terms as they are.
_Z3_MEANINGS: dict[str, Callable[..., z3.ExprRef]] = MEANINGS | {
    "div": lambda a, b: z3.If(b == 0, 0, a / b),
    "abs": lambda a: z3.If(a < 0, -a, a),
    "floor": lambda a: z3.ToReal(z3.ToInt(a)),
    "mod": lambda a, b: z3.If(b == 0, a, a - b * z3.ToReal(z3.ToInt(a / b))),
    "min": lambda a, b: z3.If(a < b, a, b),
    "max": lambda a, b: z3.If(a < b, b, a),
    "if": z3.If,
    "not": z3.Not,
    "and": z3.And,
    "or": z3.Or,
}


def solve(formula: Formula) -> tuple[str, dict[str, str] | None]:
    """`proved`, `false` or `unknown`; and for `false` a counterexample, if square roots can spell it."""
    z3.set_param("memory_max_size", _MEGABYTES)
    defining = defining_nodes(formula)
    terms = fold([formula.hypothesis, formula.conclusion, *(node for node, _ in defining)], z3_term)
    unknowns = {name: z3.Real(name) for name in [*formula.unknowns, *formula.choices]}
    given = [terms[formula.hypothesis]]
    given += [terms[node] == 0 if signs == NIL else terms[node] >= 0 for node, signs in defining]
    given += [
        z3.Or([unknowns[n] == z3.RealVal(format_rational(x)) for x in xs])
        for n, xs in formula.choices.items()
    ]
    polynomial = not any(node.op in ("floor", "mod") for node in terms)
    for part in operands(formula.conclusion, "and"):
        solver = z3.SolverFor("QF_NRA") if polynomial else z3.Solver()
        solver.add(*given, z3.Not(terms[part]))
        if (status := solver.check()) != z3.unsat:
            return ("false", _point(solver, unknowns)) if status == z3.sat else ("unknown", None)
    return "proved", None


def _point(solver: z3.Solver, unknowns: Mapping[str, z3.ArithRef]) -> dict[str, str] | None:
    """The solver's model, with a rational for each irrational value where one nearby will do."""
    model, point = solver.model(), {}
    solver.set("timeout", 200)
    for name, unknown in unknowns.items():
        value = model.eval(unknown, model_completion=True)
        for digits in (0, 1, 3) if z3.is_algebraic_value(value) else ():
            near = z3.RealVal(format_rational(round(parse_rational(value.approx(9).as_string()), digits)))
            if solver.check(unknown == near) == z3.sat:
                model, value = solver.model(), near
                break
        if (number := _number(value)) is None:
            return None
        point[name] = format_number(number)
        solver.add(unknown == value)
    return point


def _number(value: z3.ArithRef) -> Number | None:
    """A rational, or a root of a quadratic. None for any other algebraic number."""
    if z3.is_rational_value(value):
        return parse_rational(value.as_string())
    coefficients = [parse_rational(c.as_string()) for c in value.poly()]
    if len(coefficients) != 3:
        return None
    c, b, a = coefficients
    root = sqrt((b * b - 4 * a * c) / (4 * a * a))
    return -b / (2 * a) + (root if value.index() == 2 else -root)


def z3_term(node: Node, args: list[z3.ExprRef]) -> z3.ExprRef:
    match node.op:
        case "const":
            return z3.RealVal(format_rational(node.value))
        case "truth":
            return z3.BoolVal(node.value)
        case "var":
            return z3.Real(node.value)
        case "eig" | "root":
            return z3.FreshReal()
        case "pow":
            return z3.Product(args * node.value)
        case "det":
            return laplace_determinant(in_rows(args), z3.RealVal(1), is_zero=lambda _: False)
    return _Z3_MEANINGS[node.op](*args)
