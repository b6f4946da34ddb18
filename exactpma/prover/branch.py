"""One case of a proof: what is known about signs, spread through the relations until nothing changes.

The signs that a node may still have are a bit *mask* (see checker/rules.py); a condition is POSITIVE when
true and NIL when false. A *relation* ties the signs of a few nodes together. It is the rule of an operation,
or an identity.
"""

from collections import deque
from collections.abc import Iterable, Sequence
from copy import copy
from fractions import Fraction
from functools import lru_cache
from typing import Any, Self

from exactpma.checker.rules import NIL, POSITIVE, Shape, balancing, consistent, evident, mask_of, rule_of
from exactpma.formula.nodes import LOGIC, ZERO, Node, in_order, make
from exactpma.prover.steps import Closed, Step, Term
from exactpma.runtime.budget import poll

PRODUCTS = ("mul", "div", "pow", "neg")
PIECEWISE = ("abs", "min", "max", "if")
_LONGEST_SUM = 60  # nodes; the signs of the terms of a longer sum seldom say anything


class Relation:
    """Ties the signs of `nodes` together. `kind` names its step in a certificate."""

    nodes: tuple[Node, ...]
    kind: str
    needs: tuple[Step | None, ...] = ()

    def allowed(self, masks: tuple[int, ...]) -> Sequence[int]:
        """Each mask, cut down to the signs that the relation allows beside those of the others."""
        raise NotImplementedError

    def allowed_at(self, masks: Sequence[int], place: int) -> int:
        return self.allowed(tuple(masks))[place]

    def fields(self, place: int) -> dict[str, Any]:
        raise NotImplementedError

    def is_informative(self, place: int) -> bool:
        """Whether a sign learnt at this place is news for the other methods."""
        raise NotImplementedError

    def step(self, place: int, mask: int, known: Sequence[Step | None]) -> Step:
        """The step that narrows one node. It needs only those known signs that it cannot do without."""

        def needs() -> Iterable[Step | None]:
            masks = [
                step.mask if step else evident(node) for node, step in zip(self.nodes, known, strict=True)
            ]
            for k, step in sorted(enumerate(known), key=lambda pair: -pair[1].time if pair[1] else 0):
                if step:
                    masks[k] = evident(self.nodes[k])
                    if self.allowed_at(masks, place) & ~mask:
                        masks[k] = step.mask
                        yield step
            yield from self.needs

        return Step(self.kind, self.fields(place), needs, self.nodes[place], mask)


class Rule(Relation):
    """The rule of signs of one node's operation, as the checker states it."""

    kind = "signs"

    def __init__(self, node: Node) -> None:
        self._rule, self.nodes = rule_of(node, lambda op, a, b: make(op, (a, b))) or ("", ())

    def allowed(self, masks: tuple[int, ...]) -> Sequence[int]:
        return consistent(self._rule, masks)

    def fields(self, place: int) -> dict[str, Any]:
        return {"nodes": self.nodes[:1]}

    def is_informative(self, place: int) -> bool:
        return place > 0


class Identity(Relation):
    """The terms sum to zero, even with the `opaque` nodes taken for unknowns."""

    kind = "identity"

    def __init__(
        self,
        terms: Iterable[Term],
        needs: Iterable[Step | None] = (),
        opaque: Sequence[Node] | None = None,
        informative: bool = True,
        silent: bool = False,
    ) -> None:
        self.terms = [term for term in terms if term[0]]
        self.needs, self.opaque, self._informative = tuple(needs), opaque, informative
        self._silent = silent  # too plain to show to a reader
        places: dict[Node, int] = {}
        self.shape = tuple(
            (mask_of(c.numerator), tuple((places.setdefault(node, len(places)), k) for node, k in factors))
            for c, factors in self.terms
        )
        self.nodes = tuple(places)

    def allowed(self, masks: tuple[int, ...]) -> Sequence[int]:
        return _balanced(self.shape, masks)

    def allowed_at(self, masks: Sequence[int], place: int) -> int:
        return balancing(self.shape, masks, place)

    def fields(self, place: int) -> dict[str, Any]:
        return {
            "terms": self.terms,
            "opaque": self.opaque,
            "about": self.nodes[place],
            "silent": self._silent,
        }

    def is_informative(self, place: int) -> bool:
        return self._informative


@lru_cache(maxsize=1 << 14)
def _balanced(shape: Shape, masks: tuple[int, ...]) -> list[int]:
    places = range(len(masks) if len(masks) < 200 else 1)  # a long sum is only about its first node
    return [*(balancing(shape, masks, place) for place in places), *masks[len(places) :]]


def term(coefficient: Fraction | int, *nodes: Node) -> Term:
    """A product of nodes, with the constants among them folded in."""
    powers: dict[Node, int] = {}
    for node in nodes:
        if node.op == "const":
            coefficient *= node.value
        else:
            powers[node] = powers.get(node, 0) + 1
    return Fraction(coefficient), tuple(powers.items())


def gap(a: Node, b: Node) -> Node:
    """The node whose sign compares a with b."""
    return a if b is ZERO else make("sub", (a, b))


@lru_cache(maxsize=1 << 14)
def as_product(root: Node) -> tuple[Fraction, dict[Node, int], list[Node]]:
    """A node as it is written: a constant, powers of nodes that are no products, and the divisors met."""
    constant, powers, divisors, stack = Fraction(1), dict[Node, int](), list[Node](), [(root, 1)]
    for _ in range(10_000):  # shared nodes can make the tree exponential
        if not stack:
            return constant, powers, divisors
        node, k = stack.pop()
        if node.op == "const" and node.value:
            constant *= node.value**k
        elif node.op in PRODUCTS:
            constant *= -1 if node.op == "neg" and k % 2 else 1
            divisors += node.args[1:] if node.op == "div" else ()
            exponents = (k, -k) if node.op == "div" else (k * (node.value or 1), k)
            stack += reversed(list(zip(node.args, exponents, strict=False)))
        else:
            powers[node] = powers.get(node, 0) + k
    return Fraction(1), {root: 1}, []


class Branch:
    """What is known in one case. A copy is made at each split, so every attribute is a shallow container.

    An *informative* fact is one that the methods should look at, and that counts as progress. The others only
    pass signs on. Times come from `Step.time`: what is at or after `goal_time` belongs to the goal in hand.
    """

    def __init__(self) -> None:
        self.known: dict[Node, Step] = {}
        self.literals: dict[Node, int] = {}
        """The numbers about which something was assumed or deduced, and the time of that assumption."""
        self.conditions: dict[Node, int] = {}
        """The same for conditions."""
        self.goal_time = 0
        """The time at which the present goal was assumed false."""
        self.changes = 0
        """Counts the informative facts, so that a method can be seen to have made progress."""
        self.open: list[Node] = []
        """The conditions whose truth value leaves a choice of cases."""
        self.identities: list[Identity] = []
        self.unlinked: list[Node] = []
        """The numbers that wait to be related to their factors."""
        self.done: set[object] = set()
        self._watchers: dict[Node, tuple[Relation, ...]] = {}
        self._queue: deque[Relation] = deque()

    def copy(self) -> Self:
        other = copy(self)
        other.__dict__ = {
            k: v.copy() if type(v) in (dict, list, set, deque) else v for k, v in vars(self).items()
        }
        return other

    def first_time(self, *key: object) -> bool:
        """True the first time that this case, or one round it, asks."""
        new = key not in self.done
        self.done.add(key)
        return new

    def signs(self, node: Node) -> int:
        """The mask of the signs that a node may still have."""
        step = self.known.get(node)
        return step.mask if step else evident(node)

    def learn(
        self, node: Node, mask: int, reason: Step | None, informative: bool = True, time: int | None = None
    ) -> Step:
        """Narrow a node's signs, for a reason or as given. With the time 0 that is no part of any goal."""
        before = self.known.get(node) if mask & ~self.signs(node) else None
        step = Step("same", {}, [reason, before], node, mask & self.signs(node))
        self.record(step, informative, time)
        return step

    def record(self, step: Step, informative: bool, time: int | None = None) -> None:
        """Take a step's conclusion as known. Raises Closed if it leaves its node no sign."""
        if not step.mask:
            raise Closed(step)
        if step.mask != self.signs(step.node):
            self.known[step.node] = step
            self.changes += informative
            self._queue.extend(self._watchers.get(step.node, ()))
        if informative:
            self._announce(step.node, step.time if time is None else time)

    def relate(self, relation: Relation) -> None:
        """Use a relation from now on, whenever one of its nodes is narrowed."""
        for node in relation.nodes:
            if node.op != "const":
                self._watchers[node] = (*self._watchers.get(node, ()), relation)
        if isinstance(relation, Identity):
            self.identities.append(relation)
        self._queue.append(relation)

    def deduce(self, identity: Identity) -> None:
        """Use a long identity once, and only for the sign of its first node."""
        mask = identity.allowed_at([*map(self.signs, identity.nodes)], 0)
        needs = [*identity.needs, *map(self.known.get, identity.nodes)]
        self.record(Step("identity", identity.fields(0), needs, identity.nodes[0], mask), informative=False)

    def apply_rule(self, node: Node) -> None:
        """Relate a node to its arguments, unless that is done or its operation has no rule."""
        if self.first_time(node) and (rule := Rule(node)).nodes:
            self.relate(rule)

    def propagate(self) -> None:
        """Apply the waiting relations until none narrows a sign. Raises Closed."""
        known, queue = self.known, self._queue
        while queue:
            poll()
            relation = queue.popleft()
            steps = [known.get(node) for node in relation.nodes]
            masks = tuple([s.mask if s else evident(n) for n, s in zip(relation.nodes, steps, strict=True)])
            for place, mask in enumerate(relation.allowed(masks)):
                if mask != masks[place] and known.get(relation.nodes[place]) is steps[place]:
                    informative = relation.is_informative(place)
                    times = (self.literals.get(n) or self.conditions.get(n, 0) for n in relation.nodes)
                    time = max(times) if informative else 0
                    self.record(relation.step(place, mask, steps), informative, time)

    def examine(self, root: Node) -> None:
        """From now on, work out the sign or the truth of this node from whatever becomes known."""
        stack = [root]
        while stack:
            if not self.first_time("examined", node := stack.pop()):
                continue
            if node.op in ("lt", "le", "eq"):
                self.apply_rule(node)
                stack.append(Rule(node).nodes[1])
            elif node.op in LOGIC or node.op in PRODUCTS:
                self.apply_rule(node)
                stack += node.args
            elif node.op != "const":
                self.unlinked.append(node)
                self._apply_rules_beneath(node)

    def _apply_rules_beneath(self, root: Node) -> None:
        found, pending = list[Node](), deque([root])
        while pending and len(found) < _LONGEST_SUM:
            if (node := pending.popleft()).op in ("add", "sub", *PRODUCTS, *PIECEWISE):
                found.append(node)
                pending += node.args if node.op != "if" else node.args[1:]
        for node in found:
            self.apply_rule(node)

    def _announce(self, node: Node, time: int) -> None:
        """Bring a node to the notice of the methods."""
        if node.op in LOGIC:
            self.conditions[node] = time
            self.apply_rule(node)
            leaves_choice = {"and": NIL, "or": POSITIVE, "iff": self.signs(node)}.get(node.op)
            if leaves_choice == self.signs(node) and self.first_time("opened", node):
                self.open.append(node)
        else:
            self.literals[node] = time
            self.examine(node)
            if node.op == "sub" and self.first_time("compared", node):
                self._compare_pieces(node)

    def _compare_pieces(self, node: Node) -> None:
        """A bound on a maximum, a minimum or an absolute value may bound its arguments."""
        for side, (piece, other) in ((1, node.args), (-1, node.args[::-1])):
            if piece.op in PIECEWISE[:3]:
                # Quotients stay unexpanded, since their divisors may be zero.
                quotients = tuple(inner for inner in in_order([node]) if inner.op == "div")
                excesses = Rule(piece).nodes[-2:]
                parts = piece.args if piece.op != "abs" else (piece.args[0], make("neg", piece.args))
                for excess, part in zip(excesses, parts, strict=True):
                    terms = [term(side, node), term(-1, excess), term(-1, gap(part, other))]
                    self.relate(Identity(terms, opaque=quotients))
