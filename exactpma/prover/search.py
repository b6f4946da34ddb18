"""The search for a contradiction: the methods, cheap ones first, and the cases between them."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial, reduce
from typing import NoReturn

from exactpma.checker.rules import ANY, AT_LEAST_0, AT_MOST_0, NIL, NONZERO, POSITIVE
from exactpma.formula.nodes import ONE, Formula, Node, const, in_order, mul, operands, power, substitute, var
from exactpma.prover import bounds, congruences, ideals, matrices, parametrisations, splitting, squares, units
from exactpma.prover.algebra import Algebra, Factor
from exactpma.prover.branch import Identity, Rule, as_product, gap, term
from exactpma.prover.definitions import assume_definitions
from exactpma.prover.expansion import Ring, TooLarge, Undefined
from exactpma.prover.logarithms import by_logarithms
from exactpma.prover.points import Point, PointSearch
from exactpma.prover.splitting import FULL, QUICK, Splitter, Stuck
from exactpma.prover.steps import Closed, Step, used_since


class CounterexampleFound(Exception):
    """A counterexample."""

    def __init__(self, point: Point) -> None:
        self.point = point


class ProofSearch(Splitter):
    """Tries the methods on a case, and splits it, until every case is closed."""

    def __init__(self, formula: Formula, seed: int, vieta: bool = True) -> None:
        """Without `vieta`, the hypothesis says all that is needed of the eigenvalues."""
        super().__init__()
        self._vieta = vieta
        self.formula, self._seed, self._samples = formula, seed, 0
        self.tried: dict[str, None] = {}
        self._last_was_termwise = False
        self._matrices: list[matrices.Matrix] = []

    def run(self) -> tuple[list[Step], bool]:
        """The steps to a contradiction, and whether they do without the conclusion.

        Raises Stuck, or CounterexampleFound.
        """
        branch, goal = Algebra(Ring(self.formula)), None
        try:
            self._assume_hypothesis(branch)
            branch.goal_time = (goal := Step("given", {})).time
            branch.learn(self.formula.conclusion, NIL, goal)
            self._try("congruences", congruences.by_congruence, branch, self.formula, self._matrices)
            self.refute(branch, FULL)
        except Closed as closed:
            steps = used_since(closed.step, -1)[0]
        return steps, goal not in steps

    def _assume_hypothesis(self, branch: Algebra) -> None:
        """With all that follows cheaply from it, which every case then shares."""
        formula = self.formula
        for name, values in formula.choices.items():
            node, is_sign = var(name), sorted(values) == [-1, 1]
            vanishing = reduce(mul, (gap(node, const(value)) for value in values))
            branch.learn(vanishing, NIL, None, informative=not is_sign)
            if is_sign:
                excess = gap(power(node, 2), ONE)
                terms = [term(1, excess), term(-1, vanishing)]
                branch.relate(Identity(terms, informative=False, silent=True))
                branch.propagate()
                branch.make_unit(node, Step("unit", {"node": node}, [branch.known[excess]]))
        branch.learn(formula.hypothesis, POSITIVE, None)
        assume_definitions(branch, formula, self._vieta)
        branch.propagate()
        self._matrices = matrices.matrices_in(formula)
        has_signs = not matrices.is_identity(formula)
        for matrix in self._matrices:
            matrices.relate_minors(branch, matrix, has_signs)
        branch.saturate()
        nodes = in_order([formula.hypothesis, formula.conclusion])
        for divisor in dict.fromkeys(node.args[1] for node in nodes if node.op == "div"):
            leaves = as_product(divisor)[1] if branch.sign_of(divisor) & NIL else ()
            for node in [factor.node for leaf in leaves for factor, _ in branch.forms.get(leaf, ())]:
                if branch.signs(node) & NIL and branch.first_time("divisor", node):
                    any(self.ruled_out(branch, node, wrong) for wrong in (AT_MOST_0, AT_LEAST_0))
                    branch.saturate()

    def refute(self, branch: Algebra, effort: int) -> NoReturn:
        """Start again from the cheapest method after each gain. Raises Closed, or else Stuck."""
        while True:
            branch.propagate()
            for matrix in self._matrices:
                matrices.use_definiteness(branch, matrix)
            branch.propagate()
            branch.open = [node for node in branch.open if splitting.undecided_part(branch, node)]
            failing = [node for node in splitting.opened_by_goal(branch) if node.op == "and"]
            if failing and effort > QUICK:
                self._conjunction(branch, failing[0], effort)
                continue
            self._try("logarithms", by_logarithms, branch)
            for node in branch.open:
                branch.examine(node)
            branch.saturate(lazily=True)
            if not any(self._progress(branch, effort)):
                raise Stuck

    def _conjunction(self, branch: Algebra, node: Node, effort: int) -> None:
        """Prove a conjunction part by part, after the work that the parts can share."""
        parts = operands(node, "and")
        if len(parts) > 2:  # the parts will share this work
            branch.saturate()
        if branch.units and len(parts) > 5 and all(p.op == "not" and p.args[0].op == "eq" for p in parts):
            branch.examine(node)
            branch.saturate()
            self._try("cases", units.name_signs, branch)
            branch.saturate()
            if self.split(branch, splitting.shared_by_parts(branch, parts), effort):
                return
        self.each_part(branch, node, effort, partial(self._share_terms, branch))

    def _share_terms(self, branch: Algebra, longest: Node) -> None:
        """Where one part went term by term, the others repeat its lemmas: prove those once, before them."""
        if self._last_was_termwise and longest.op == "eq" and branch.first_time("shared", longest):
            self._try("term by term", self._terms_of, branch, Rule(longest).nodes[1], termwise=True)

    def _terms_of(self, branch: Algebra, difference: Node) -> None:
        def factors() -> list[Factor]:
            branch.saturate()
            branch.sign_of(difference)
            return [factor for factor, _ in branch.forms.get(difference, ())]

        for node in branch.open:
            if node.op == "or":
                branch.examine(node)
        units.merge_opposites(self, branch, factors())
        for factor in factors():
            units.term_by_term(self, branch, factor)

    def _progress(self, branch: Algebra, effort: int) -> Iterator[bool]:
        """One method after another, each saying whether it changed anything."""
        factors = branch.factors(branch.goal_time)
        goals = [factor for factor in factors if branch.signs(factor.node) != ANY]
        small = [fact for fact in branch.facts() if len(fact.poly) <= 6]
        yield self._try("signs of coefficients", bounds.by_coefficients, branch, factors + small)
        if effort > QUICK:
            yield self.split(branch, splitting.within_goal(branch), effort, "part of the goal")
        yield self._try("cofactors", ideals.by_cofactors, branch, goals)
        bounded = [goal for goal in goals if branch.signs(goal.node) != NONZERO and len(goal.poly) > 1]
        bounded.sort(key=lambda goal: (branch.signs(goal.node) == NIL, -len(goal.poly)))
        ordered = any(branch.signs(goal.node) != NIL for goal in bounded)
        split, simplifies = None, False
        if effort > QUICK:
            yield self._try("cases", partial(units.merge_opposites, self), branch, goals)
            yield self._try("parities", partial(units.by_parities, self), branch)
            for goal in (goal for goal in goals if branch.signs(goal.node) == NONZERO):
                method = partial(units.term_by_term, self)
                yield self._try("term by term", method, branch, goal, termwise=True)
            split, simplifies = splitting.among_hypotheses(branch, goals)
            yield simplifies and not ordered and self.split(branch, split, effort)
        yield branch.wake()
        if ordered or not (split and branch.units):
            yield self._try("linear programs", squares.by_linear_program, branch, goals, False)
            for goal in bounded[:2]:
                method = partial(bounds.with_slack, self)
                yield self._try("slack variables", method, branch, goal.node, effort)
        if effort > QUICK:
            for goal in bounded[:1]:
                yield self._try("parametrisation", parametrisations.in_magnitudes, branch, goal)
            yield self._try("cases", units.name_signs, branch)
            cheap_split = split if simplifies or not ordered else None
            yield self.split(branch, splitting.on_pieces(branch, goals) or cheap_split, effort)
            yield from self._costly_progress(branch, goals, bounded, split, effort)

    def _costly_progress(
        self,
        branch: Algebra,
        goals: list[Factor],
        bounded: list[Factor],
        split: splitting.Split | None,
        effort: int,
    ) -> Iterator[bool]:
        yield self._try("linear programs", squares.by_linear_program, branch, goals, True)
        if effort == FULL:
            self._sample(branch)
        yield self._try("parametrisation", partial(matrices.in_factors, self), branch, self._matrices, effort)
        if effort == FULL and ("factorised",) not in branch.done:
            yield self._try("congruences", congruences.by_gram_matrices, branch, self._matrices)
            for goal in bounded[:1]:
                for matrix in self._matrices:
                    yield self._try("linear programs", squares.by_products_of_minors, branch, goal, matrix)
                yield self._try("parametrisation", parametrisations.in_pivots, branch, goal)
        yield self.split(branch, split, effort)
        yield self._try("cofactors", ideals.by_cofactors, branch, goals, True)
        others = [f for f in branch.facts() if len(f.poly) > 1 and branch.signs(f.node) != NONZERO]
        for level in range(squares.LEVELS if effort == FULL else 0):
            for goal in (bounded or others[::-1])[:2]:
                state = branch.signs(goal.node), len(branch.values), len(self.path)
                if branch.first_time("squares", goal.node, level, *state):
                    yield self._try("sums of squares", squares.by_squares, branch, goal, level)
            yield level == 1 and self.split(branch, splitting.on_pieces(branch, branch.facts()), effort)
        yield self.split(branch, splitting.on_pieces(branch, branch.facts()), effort)
        if pivot := ideals.pivot(branch):
            yield self.split(branch, (pivot[2], NIL) if branch.signs(pivot[2]) & NIL else None, effort)
            yield self._try("elimination", ideals.solve_for_pivot, branch, *pivot)
        unsigned = [
            g.node for g in goals if branch.signs(g.node) == NONZERO and g.degrees.keys() - branch.units
        ]
        if unsigned and branch.first_time("ordered"):
            yield self.split(branch, (unsigned[0], POSITIVE), effort)

    def _try(
        self,
        name: str,
        method: Callable[..., object],
        branch: Algebra,
        *arguments: object,
        termwise: bool = False,
    ) -> bool:
        """Run a method, and say whether it learned anything. Its name is only for the report."""
        self.tried[name] = None
        before = branch.changes
        with suppress(TooLarge, Undefined, OverflowError):
            try:
                method(branch, *arguments)
            finally:
                self._last_was_termwise = termwise
        return branch.changes > before

    def _sample(self, branch: Algebra) -> None:
        """Look for a counterexample in this case, with its equations solved. Later cases get fewer looks."""
        self._samples += 1
        if self._samples > 4 and self._samples & self._samples - 1:
            return
        trial = branch.copy()
        with suppress(Closed, TooLarge, Undefined):
            while pivot := ideals.pivot(trial):
                trial.learn(pivot[2], NONZERO, None)
                ideals.solve_for_pivot(trial, *pivot)
                trial.saturate()
        solved: dict[Node, Node] = {}
        for node, step in reversed(trial.values.items()):
            if node.op == "var" and not step.fields["value"].is_irrational:
                solved[node] = substitute([step.fields["value"]], solved)[0]
        search = PointSearch(self.formula, self._seed + self._samples, solved)
        if (point := search.run(12)) is not None:
            raise CounterexampleFound(point)
