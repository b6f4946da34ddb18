"""z3, the last resort. It gives no certificate, and may overrun its clock, so it has a process of its own."""

import faulthandler
import json
import os
import subprocess
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from exactpma.formula.nodes import Formula, Node, from_json, in_order, operands, to_json
from exactpma.numbers.conversion import Number, format_number, sqrt
from exactpma.numbers.rationals import format_rational, parse_rational
from exactpma.runtime.budget import time_left

_MEGABYTES = 2000


class Answer(NamedTuple):
    status: str
    """`proved`, `false` or `unknown`."""
    point: dict[str, str] | None = None
    """For `false`, a counterexample, if rationals and square roots can spell it."""


def ask_z3(formula: Formula) -> Answer:
    seconds = time_left()
    paths = [str(Path(__file__).parents[2]), *filter(None, [os.environ.get("PYTHONPATH")])]
    with suppress(subprocess.TimeoutExpired, OSError):
        done = subprocess.run(
            [sys.executable, "-P", "-m", __name__, str(seconds)],
            input=json.dumps(to_json(formula)).encode(),
            capture_output=True,
            timeout=seconds,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(paths)},
            check=False,
        )
        if done.returncode == 0:
            return Answer(*json.loads(done.stdout))
    return Answer("unknown")


def _answer(formula: Formula) -> Answer:
    import z3

    z3.set_param("memory_max_size", _MEGABYTES)
    terms: dict[Node, Any] = {}
    for node in in_order([formula.hypothesis, formula.conclusion]):
        terms[node] = _term(z3, node, [terms[arg] for arg in node.args])
    unknowns = {name: z3.Real(name) for name in [*formula.unknowns, *formula.choices]}
    given = [terms[formula.hypothesis]]
    given += [
        z3.Or([unknowns[n] == z3.RealVal(format_rational(x)) for x in xs])
        for n, xs in formula.choices.items()
    ]
    polynomial = not any(node.op in ("floor", "mod") for node in terms)
    for part in operands(formula.conclusion, "and"):
        solver = z3.SolverFor("QF_NRA") if polynomial else z3.Solver()
        solver.add(*given, z3.Not(terms[part]))
        if (status := solver.check()) != z3.unsat:
            return Answer("false", _point(z3, solver, unknowns)) if status == z3.sat else Answer("unknown")
    return Answer("proved")


def _point(z3: Any, solver: Any, unknowns: Mapping[str, Any]) -> dict[str, str] | None:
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
        if (number := _number(z3, value)) is None:
            return None
        point[name] = format_number(number)
        solver.add(unknown == value)
    return point


def _number(z3: Any, value: Any) -> Number | None:
    if z3.is_rational_value(value):
        return parse_rational(value.as_string())
    coefficients = [parse_rational(c.as_string()) for c in value.poly()]
    if len(coefficients) != 3:
        return None
    c, b, a = coefficients
    root = sqrt((b * b - 4 * a * c) / (4 * a * a))
    return -b / (2 * a) + (root if value.index() == 2 else -root)


def _term(z3: Any, node: Node, args: list[Any]) -> Any:
    a: Any = args[0] if args else None
    b: Any = args[-1] if args else None

    def floor(x: Any) -> Any:
        return z3.ToReal(z3.ToInt(x))

    def determinant() -> Any:
        minors = {0: z3.RealVal(1)}
        for start in range(0, len(args), node.value):
            parts: dict[int, list[Any]] = {}
            for columns, minor in minors.items():
                for j in (j for j in range(node.value) if not columns >> j & 1):
                    parts.setdefault(columns | 1 << j, []).append(
                        (-1) ** (columns >> j).bit_count() * args[start + j] * minor
                    )
            minors = {columns: z3.Sum(terms) for columns, terms in parts.items()}
        return minors.popitem()[1]

    meanings: dict[str, Callable[[], Any]] = {
        "const": lambda: z3.RealVal(format_rational(node.value)), "truth": lambda: z3.BoolVal(node.value),
        "var": lambda: z3.Real(node.value), "add": lambda: a + b, "sub": lambda: a - b, "mul": lambda: a * b,
        "div": lambda: z3.If(b == 0, 0, a / b), "neg": lambda: -a, "abs": lambda: z3.If(a < 0, -a, a),
        "floor": lambda: floor(a), "mod": lambda: z3.If(b == 0, a, a - b * floor(a / b)),
        "pow": lambda: z3.Product([a] * node.value), "det": determinant, "if": lambda: z3.If(*args),
        "min": lambda: z3.If(a < b, a, b), "max": lambda: z3.If(a < b, b, a), "lt": lambda: a < b,
        "le": lambda: a <= b, "eq": lambda: a == b, "not": lambda: z3.Not(a), "and": lambda: z3.And(a, b),
        "or": lambda: z3.Or(a, b), "iff": lambda: a == b,
    }  # fmt: skip
    return meanings[node.op]()


if __name__ == "__main__":
    faulthandler.dump_traceback_later(float(sys.argv[1]) + 1, exit=True)  # even if the parent was killed
    print(json.dumps(_answer(from_json(json.load(sys.stdin)))))
