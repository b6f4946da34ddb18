"""Eigenvalues and roots in a proof: each is an unknown, tied down by the signs that define it.

The eigenvalues of a symmetric matrix ascend and meet Vieta's formulas, and a root r of x has r^k = x. The
checker states these facts, so that it and the prover mean the same nodes.
"""

from exactpma.checker.irrationals import defining_signs
from exactpma.checker.rules import NIL
from exactpma.formula.nodes import Formula, Node, in_order, unfolded
from exactpma.prover.branch import Branch, gap
from exactpma.prover.steps import Step


def definitions(formula: Formula) -> dict[Node, list[tuple[Node, int]]]:
    """The defining nodes with their signs: for each root, and for one eigenvalue of each matrix."""
    order = in_order([formula.hypothesis, formula.conclusion])
    defined = {node.args if node.op == "eig" else node: node for node in order if node.op in ("eig", "root")}
    return {node: list(defining_signs(node, unfolded)) for node in defined.values()}


def defining_nodes(formula: Formula) -> list[tuple[Node, int]]:
    return [fact for facts in definitions(formula).values() for fact in facts]


def assume_definitions(branch: Branch, formula: Formula, vieta: bool = True) -> None:
    for node, facts in definitions(formula).items():
        if node.op == "eig" and not vieta:
            continue
        step = Step("definition", {"node": node})
        for fact, mask in facts:
            branch.learn(fact, mask, step)
        if node.op == "root" and node.value % 2 == 0:  # where the radicand's sign is known, drop the bars
            size = unfolded("abs", *node.args)
            branch.examine(size)
            branch.propagate()
            if branch.signs(excess := gap(size, node.args[0])) == NIL:
                branch.learn(excess, NIL, branch.known[excess])
