"""A formula as JSON: a table of nodes, each built from earlier ones. docs/certificates.md has the format.

>>> from exactpma.formula.nodes import TRUE, ZERO, at_most, power
>>> data = to_json(Formula(TRUE, at_most(ZERO, power(var("x"), 2))))
>>> data["nodes"]
[['truth', True], ['const', '0'], ['var', 'x'], ['pow', 2, 2], ['le', 1, 3]]
>>> from_json(data).conclusion is at_most(ZERO, power(var("x"), 2))
True
"""

from collections.abc import Iterable, Mapping, Sequence
from math import isqrt
from typing import Any

from exactpma.formula.nodes import Formula, Node, in_order, make, var
from exactpma.numbers.conversion import format_number, to_number
from exactpma.numbers.rationals import format_rational, parse_rational


class Table:
    """Numbers the nodes as they are asked for. `rows` holds what it has numbered."""

    def __init__(self, roots: Iterable[Node] = ()) -> None:
        self.rows: list[list[Any]] = []
        self._places: dict[Node, int] = {}
        for root in roots:
            self.place(root)

    def place(self, root: Node) -> int:
        for node in () if root in self._places else in_order([root], self._places):
            value = format_rational(node.value) if node.op == "const" else node.value
            rest = [] if value is None or node.op == "det" else [value]
            self._places[node] = len(self.rows)
            self.rows.append([node.op, *(self._places[arg] for arg in node.args), *rest])
        return self._places[root]


def nodes_of(rows: Sequence[Sequence[Any]]) -> list[Node]:
    """The node of each row of a table."""
    nodes: list[Node] = []
    for op, *rest in rows:
        value = rest.pop() if op in ("const", "var", "truth", "pow") else None
        value = parse_rational(str(value)) if op == "const" else isqrt(len(rest)) if op == "det" else value
        nodes.append(make(op, [nodes[place] for place in rest], value))
    return nodes


def table_of(formula: Formula) -> Table:
    """The table of `to_json`, which a proof carries on."""
    entries = (entry for rows in formula.matrices.values() for row in rows for entry in row)
    return Table([formula.hypothesis, formula.conclusion, *entries, *map(var, formula.choices)])


def to_json(formula: Formula) -> dict[str, Any]:
    table = table_of(formula)
    return {
        "nodes": table.rows,
        "hypothesis": table.place(formula.hypothesis),
        "conclusion": table.place(formula.conclusion),
        "choices": {n: list(map(format_rational, c)) for n, c in formula.choices.items()},
        "matrices": {n: [list(map(table.place, row)) for row in m] for n, m in formula.matrices.items()},
    }


def from_json(data: Mapping[str, Any]) -> Formula:
    """The inverse of `to_json`, for data that the package wrote. The checker reads foreign files."""
    nodes = nodes_of(data["nodes"])
    return Formula(
        nodes[data["hypothesis"]],
        nodes[data["conclusion"]],
        {name: tuple(map(parse_rational, values)) for name, values in data["choices"].items()},
        {name: tuple(tuple(nodes[k] for k in row) for row in m) for name, m in data["matrices"].items()},
    )


def point_to_json(formula: Formula, point: Mapping[str, Any]) -> dict[str, str]:
    """A value for each unknown of `to_json`. The point may lack those that the formula never reads."""
    read, names = set(formula.unknowns), (row[1] for row in table_of(formula).rows if row[0] == "var")
    spare = {name: formula.choices.get(name, [0])[0] for name in names if name not in read}
    return {
        name: format_number(to_number(point[name] if name in read else point.get(name, spare[name])))
        for name in [*formula.unknowns, *spare]
    }


def last_node(rows: Sequence[Sequence[Any]]) -> Node:
    """What a pickled node is rebuilt by, so that equal nodes stay one object."""
    return nodes_of(rows)[-1]
