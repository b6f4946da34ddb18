"""A proof as a person reads it: numbered lines, each with the signs that it uses and where they came from.

A step that only takes a condition apart, or reads the sign of a sum or a product from its parts, gets no
line. Whatever uses it cites the lines that it rests on. notation.py has the page and its symbols.
"""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction

from exactpma.checker.irrationals import defining_signs
from exactpma.checker.rules import ANY, NEGATIVE, NIL, NONZERO, POSITIVE, SIGN_NAMES, evident, term_signs
from exactpma.formula import nodes
from exactpma.formula.nodes import LOGIC, ONE, TRUE, ZERO, Formula, Node, NodeTable, const, negation, sub
from exactpma.prover.branch import Identity
from exactpma.prover.expansion import sum_of_terms
from exactpma.prover.notation import Page, Piece, Rows, Text
from exactpma.prover.steps import Step, Term

# A proof with more steps than can be read whole shows its first lines, and the first few cases of each split.
_MAX_WHOLE, _MAX_LINES, _MAX_CASES = 400, 60, 3
_MAX_SIGNS = 80  # that one line restates
_REWRITINGS = ("substitute", "unit", "name-sign")


def sign_condition(node: Node, mask: int, compares: bool = True) -> Node:
    """That a node has one of these signs. With `compares`, a difference has its two sides compared."""
    if node.op in LOGIC:
        return node if mask & POSITIVE else negation(node)
    a, b = node.args if node.op == "sub" and compares else (node, ZERO)
    if mask in (NIL, NONZERO):
        return nodes.equal(a, b) if mask == NIL else negation(nodes.equal(a, b))
    return (nodes.at_most if mask & NIL else nodes.less)(*((a, b) if mask & NEGATIVE else (b, a)))


def _sides(terms: Sequence[Term], page: Page) -> tuple[Node, Node]:
    """The first term on the left, turned round if it is a difference and that saves minus signs."""
    (c, first), *rest = terms
    left = sum_of_terms([(c / c, first)])
    if page.is_comparison(left) and not rest:
        return left.args[0], left.args[1]
    if page.is_comparison(left) and rest and all(x / c > 0 for x, _ in rest):
        left, c = sub(*left.args[::-1]), -c
    right = sorted(((-x / c, factors) for x, factors in rest), key=lambda term: term[0] < 0)
    return left, sum_of_terms(right)


def _is_identity(rows: Rows) -> bool:
    return all(
        entry is (ONE if i == j else ZERO) for i, row in enumerate(rows) for j, entry in enumerate(row)
    )


def _all_steps(steps: Iterable[Step]) -> Iterator[Step]:
    for step in steps:
        yield step
        yield from _all_steps(step.fields.get("steps", ()))


def _is_about_sums(step: Step) -> bool:
    return step.kind == "signs" and step.fields["nodes"][0].op in ("add", "sub")


def _deserves_line(step: Step) -> bool:
    if step.kind == "signs" and step.mask:  # only the sign of a part, from those of the whole and the rest
        whole = step.fields["nodes"][0]
        return whole.op not in LOGIC and whole is not step.node and len(step.needs) > 1
    if step.kind == "identity" and step.mask:
        return not step.fields["silent"]
    return step.kind not in ("given", "unit") and (step.kind != "same" or not step.mask)


class _Writer:
    def __init__(self, formula: Formula, steps: Sequence[Step], table: NodeTable) -> None:
        every_step = list(_all_steps(steps))
        congruent = (step.fields["matrix"] for step in every_step if step.kind == "congruence")
        self.page, self._formula = Page(formula, table, congruent), formula
        used_otherwise = {need for step in every_step if not _is_about_sums(step) for need in step.needs}
        self._peeled = {
            step for step in every_step if _is_about_sums(step) and step.mask and _deserves_line(step)
        } - used_otherwise
        """The steps that take one term after another off a sum. One line tells of them all."""
        self._is_whole = sum(map(self._has_line, every_step)) <= _MAX_WHOLE
        self._sources: dict[Step, frozenset[int]] = {}
        """The lines from which each step's conclusion is read."""
        self._identities: dict[int, int] = {}
        """The line of each identity that this case can cite, by the `id` of its terms."""
        self._hypothesis = frozenset[int]()

    def write(self, steps: Sequence[Step], vacuous: bool) -> None:
        page, formula = self.page, self._formula
        page.introduce_formula()
        legend_place = len(page.lines)
        assumed: list[Piece] = [formula.hypothesis] if formula.hypothesis is not TRUE else []
        for values in dict.fromkeys(formula.choices.values()):
            names = [page.symbol(name) for name, allowed in formula.choices.items() if allowed == values]
            options = page.joined(" or ", [*map(const, values)])
            assumed.append(page.text("each of " * (len(names) > 1) + "{} is {}", page.series(names), options))
        if assumed:
            line = page.numbered("Assume that {}.", page.joined(", and that ", assumed))
            self._hypothesis = frozenset([line])
        if vacuous:
            page.say("No real values meet this assumption, as follows.")
            self._follow(steps, 0)
        elif formula.conclusion is TRUE:
            page.say("The conclusion holds as it is written, once its constants are worked out.")
        else:
            denial = page.text("this fails: {}", formula.conclusion)
            if formula.conclusion.op not in ("and", "or", "iff"):
                denial = page.text("{}", negation(formula.conclusion))
            self._follow(steps, page.numbered("Suppose, for a contradiction, that {}.", denial))
        page.lines[legend_place:legend_place] = page.legend()

    def _follow(self, steps: Sequence[Step], opening: int) -> None:
        """Write the steps of one case, whose assumption stands in the line `opening`."""
        cases = 0
        for place, step in enumerate(steps):
            cases += step.kind == "case"
            is_enough = cases > _MAX_CASES or len(self.page.lines) > _MAX_LINES
            may_stop = is_enough and not self._is_whole
            if may_stop and (left := sum(map(self._has_line, _all_steps(steps[place:])))) > 2:
                rest = "this case" if self.page.depth else "the proof"
                self.page.say(
                    f"The rest of {rest} is too long to print. Its {left:,} steps are in the certificate."
                )
                return
            for given in (need for need in [step, *step.needs] if need.kind == "given"):
                self._sources.setdefault(given, frozenset([opening]))
            if self._has_line(step) and not self._only_restates(step):
                self._sources[step] = frozenset([self._line(step)])
            elif step.kind == "same" and not step.needs:
                self._sources[step] = self._hypothesis
            elif step.kind != "given":
                self._sources[step] = self._lines_of(step.needs)

    def _condition(self, node: Node, mask: int) -> Node:
        return sign_condition(node, mask, self.page.is_comparison(node))

    def _facts(self, needs: Iterable[Step]) -> list[Step]:
        """The known signs among these steps. That of a long partial sum gives way to its premises."""
        found, stack = dict[Step, None](), [*needs][::-1]
        while stack:
            step = stack.pop()
            is_long_sum = _is_about_sums(step) and not self._has_line(step) and self.page.is_long(step.node)
            if step in self._peeled or is_long_sum:
                stack += step.needs[::-1]
            elif step.kind not in _REWRITINGS and step.mask:
                found[step] = None
        return list(found)

    def _has_line(self, step: Step) -> bool:
        return _deserves_line(step) and step not in self._peeled

    def _only_restates(self, step: Step) -> bool:
        """Whether an identity leads from a comparison to one that reads the same, as from a - b to b - a."""
        if step.kind != "identity" or not step.mask or len(step.needs) != 1 or self.page.is_long(step.node):
            return False
        (known,) = step.needs
        if not known.mask or self.page.is_long(known.node):
            return False
        return self._condition(known.node, known.mask) is self._condition(step.node, step.mask)

    def _lines_of(self, steps: Iterable[Step]) -> frozenset[int]:
        return frozenset[int]().union(*(self._sources[step] for step in steps))

    def _cited(self, lines: Iterable[int]) -> Text:
        return self.page.series([f"({line})" for line in sorted(lines)])

    def _by(self, steps: Iterable[Step]) -> Text:
        lines = self._lines_of(steps)
        return self.page.text(" by {}", self._cited(lines)) if lines else Text("", "")

    def _signs(self, needs: Iterable[Step]) -> Text | None:
        """The known signs among these steps, each with the lines that give it."""
        facts = self._facts(needs)
        if len(facts) > _MAX_SIGNS:
            return self.page.text("the signs of all these factors are known{}", self._by(facts))
        groups: dict[frozenset[int], list[Step]] = {}
        for fact in facts:
            groups.setdefault(self._sources[fact], []).append(fact)
        clauses = []
        for _, same in sorted(groups.items(), key=lambda group: sorted(group[0])):
            signs = dict.fromkeys(self.page.text("{}", self._condition(x.node, x.mask)) for x in same)
            clauses.append(self.page.text("{}{}", self.page.series([*signs]), self._by(same)))
        return self.page.joined("; ", clauses) if clauses else None

    def _inference(self, needs: Iterable[Step], result: Piece | None) -> Text:
        """The known signs and what follows from them. With no result, that is a contradiction."""
        signs = self._signs(needs)
        if signs is None:
            return self.page.text("That is absurd.") if result is None else self.page.text("So {}.", result)
        if result is None:
            return self.page.text("But {}: a contradiction.", signs)
        return self.page.text("Here {}. So {}.", signs, result)

    def _expansion(self, needs: Iterable[Step]) -> Text:
        if lines := self._lines_of(step for step in needs if step.kind in _REWRITINGS):
            return self.page.text("By expansion with {}", self._cited(lines))
        return self.page.text("By expansion")

    def _identity(self, terms: Sequence[Term], needs: Sequence[Step], about: Node) -> Text:
        page = self.page
        if not page.fits_a_line([sum_of_terms([term]) for term in terms]):
            where = f"the certificate's identity about node {page.place(about)}"
            return page.text(f"A long identity holds, with {len(terms):,} terms: it is {where}.")
        left, right = _sides(terms, page)
        return page.text("{}, {}.", self._expansion(needs), page.equation(left, right, len(terms) > 2))

    def _line(self, step: Step) -> int:
        """Write a step, and return the number of the line that holds its conclusion."""
        page, fields, needs = self.page, step.fields, step.needs
        result = self._condition(step.node, step.mask) if step.mask not in (0, ANY) else None
        match step.kind:
            case "case":
                return self._case(step)
            case "identity":
                if (line := self._identities.get(id(fields["terms"]))) is not None:
                    return page.numbered(
                        f"Use the identity in ({line}) again. {{}}", self._inference(needs, result)
                    )
                identity = self._identity(fields["terms"], needs, step.node)
                if result is not None and len(fields["terms"]) == 1 and not self._signs(needs):
                    return page.numbered("{}", identity)
                line = page.numbered("{} {}", identity, self._inference(needs, result))
                self._identities[id(fields["terms"])] = line
                return line
            case "signs" | "same":
                if result is None and (step.kind == "same" or any(need.node.op in LOGIC for need in needs)):
                    return self._conflict(step)
                return page.numbered("{}", self._inference(needs, result))
            case "substitute":
                return self._substitution(step)
            case "name":
                return page.numbered("Let {}.", nodes.equal(fields["unknown"], fields["value"]))
            case "name-sign":
                sign, value = fields["unknown"], fields["value"]
                meaning = nodes.equal(nodes.absolute(value), nodes.mul(sign, value))
                return page.numbered("Let {} be {} or {}, with {}.", sign, ONE, const(-1), meaning)
            case "coefficients":
                return self._coefficients(step, result)
            case "logarithms":
                return self._product(step)
        return self._lemma(step)

    def _case(self, step: Step) -> int:
        page, inner = self.page, step.fields["steps"]
        last, *others = reversed([*filter(self._has_line, inner)])
        if not others and last.kind == "identity" and len(last.fields["terms"]) == 1:
            outer = [need for need in last.needs if need.node is not last.node]
            if last.node.op == "sub" and all(
                need.kind in _REWRITINGS and need in self._sources for need in outer
            ):
                # An identity needs no contradiction.
                return page.numbered("{}", self._identity(last.fields["terms"], outer, last.node))
        opening = page.numbered(
            "Suppose that {}.", self._condition(step.node, SIGN_NAMES[step.fields["sign"]])
        )
        identities = dict(self._identities)
        page.depth += 1
        self._follow(inner, opening)
        page.depth -= 1
        self._identities = identities
        return page.numbered(f"Hence ({opening}) is false, so {{}}.", self._condition(step.node, step.mask))

    def _conflict(self, step: Step) -> int:
        lines = self._lines_of(step.needs)
        together = " together" if len(lines) > 1 else ""
        cited = self._cited(lines or self._hypothesis)
        return self.page.numbered("But {} cannot hold{}: a contradiction.", cited, together)

    def _substitution(self, step: Step) -> int:
        """The equation that was solved, and the sign of its divisor, stand behind a silent identity."""
        (equation,), value, node = step.needs, step.fields["value"], step.fields["node"]
        page, solved = self.page, nodes.equal(node, value)
        is_solved = equation.kind == "identity" and equation.fields["silent"]
        facts = self._facts(equation.needs) if is_solved else []
        lines = self._lines_of(need for need in equation.needs if need.kind in _REWRITINGS)
        if not is_solved or (len(facts) == 1 and not lines and node in (facts[0].node, *facts[0].node.args)):
            return page.numbered("From here on, put {}{}.", solved, self._by([equation]))
        using = page.text(", with {},", self._cited(lines)) if lines else ""
        signs = self._signs(equation.needs)
        opening = page.text("Here {}. ", signs) if signs else ""
        return page.numbered("{}Solve for {}{} and from here on put {}.", opening, node, using, solved)

    def _coefficients(self, step: Step, result: Node | None) -> int:
        page, found, distances = self.page, step.fields["found"], []
        for bound in step.fields["bounds"]:
            distances += [sub(bound["node"], const(bound["low"]))] if "low" in bound else []
            distances += [sub(const(bound["high"]), bound["node"])] if "high" in bound else []
        kind = "negative" if found & NEGATIVE else "positive"
        factors = page.text("products of {}", page.series(distances)) if distances else page.text("products")
        if step.fields["squares"]:
            factors = page.text("{} and of squares" if distances else "{} of squares", factors)
        strict = "" if found & NIL else ", and not all of these products are zero"
        sentence = f"{{}}, {{}} is a sum of {kind} multiples of {{}}{strict}. {{}}"
        if found == NIL:
            sentence = "{0}, {1} is zero. {3}"
        inference = self._inference(step.needs, result)
        return page.numbered(sentence, self._expansion(step.needs), step.node, factors, inference)

    def _product(self, step: Step) -> int:
        """Inequalities between positive products, which are then multiplied."""
        page, known = self.page, {need.node: need for need in step.needs if need.mask}
        cited, constant, is_strict = [], Fraction(1), False
        for ratio in step.fields["ratios"]:
            identity = Identity(terms := ratio["terms"])
            facts = [known[node] for node in identity.nodes if node in known]
            masks = [known[node].mask if node in known else evident(node) for node in identity.nodes]
            signs = term_signs(identity.shape, masks)
            larger, smaller = (
                sum_of_terms([(c / abs(terms[0][0]) * (1 if sign == POSITIVE else -1), factors)])
                for (c, factors), sign in zip(terms[:2], signs, strict=False)
            )
            strict = signs[1] in signs[2:]
            words = (" > ", " > ") if strict else (" ≥ ", r" \ge ")
            inference = self._inference(facts, page.chain([larger, smaller, ZERO], [words, (" > ", " > ")]))
            if not ratio["assumed"]:
                inference = page.text(
                    "{} {}", self._identity(terms, ratio["needs"], identity.nodes[0]), inference
                )
            line = page.numbered("{}", inference)
            cited.append(f"({line})" + f" to the power {ratio['power']}" * (ratio["power"] > 1))
            constant *= abs(terms[1][0] / terms[0][0]) ** ratio["power"]
            is_strict |= strict
        left = page.chain([ONE, const(constant)], [(" > ", " > ") if is_strict else (" ≥ ", r" \ge ")])
        action = "Multiply the conclusions of {}, and cancel" if len(cited) > 1 else "In {}, cancel"
        sentence = action + " the factors, none of which is zero. That leaves {}: a contradiction."
        return page.numbered(sentence, page.series(cited), left)

    def _lemma(self, step: Step) -> int:
        """A step about a whole matrix, or about the meaning of an eigenvalue or a root."""
        page, fields, by = self.page, step.fields, self._by(step.needs)
        if step.kind == "definition":
            facts = [self._condition(*fact) for fact in defining_signs(fields["node"], nodes.unfolded)]
            reason = "By their order and Vieta's formulas" if fields["node"].op == "eig" else "By definition"
            return page.numbered("{}, {}.", reason, page.series(facts))
        matrix = page.matrix(fields["matrix"])
        if step.kind == "definite":
            premise = "positive leading principal minors"
            if not fields["by_leading"]:
                premise = "a positive determinant and no negative principal minor"
            sentence = (
                "The symmetric matrix {} has {}{}. "
                "So it is positive definite, and all its principal minors are positive."
            )
            return page.numbered(sentence, matrix, premise, by)
        if step.kind == "cholesky":
            new, items = fields["unknowns"], range(len(fields["unknowns"]))
            lower = [[*new[i][:-1], *(ONE if i == j else ZERO for j in items[i:])] for i in items]
            diagonal = [[new[i][i] if i == j else ZERO for j in items] for i in items]
            product = self._congruence(lower, diagonal, is_transposed=False)
            signs = page.series([nodes.at_most(ZERO, row[-1]) for row in new])
            sentence = (
                "The symmetric matrix {} has no negative principal minor{}. "
                "So it is {} for some real values of the new unknowns, with {}."
            )
            return page.numbered(sentence, matrix, by, product, signs)
        parts = [
            self._congruence(part["outer"], part["inner"], True, part["weight"]) for part in fields["parts"]
        ]
        total = page.joined(" + ", parts)
        inners = (part["inner"] for part in fields["parts"] if not _is_identity(part["inner"]))
        known: Piece = ""
        if names := list(dict.fromkeys(map(page.matrix, inners))):
            verb = "are" if len(names) > 1 else "is"
            known = page.text(" Here {} {} positive semidefinite{}.", page.series(names), verb, by)
        sentence = "{}, {} is {}.{} So {} is positive semidefinite, and has no negative principal minor."
        return page.numbered(sentence, self._expansion(step.needs), matrix, total, known, matrix)

    def _congruence(
        self, outer: Rows, inner: Rows, is_transposed: bool, weight: Fraction = Fraction(1)
    ) -> Text:
        """Such as L·D·Lᵀ, or Pᵀ·H·P if the first factor `is_transposed`. Factors of 1 are left out."""
        page, letters = self.page, "PH" if is_transposed else "LD"
        factors = [] if _is_identity(inner) else [page.matrix(inner, letters[1])]
        if not _is_identity(outer) or not factors:
            first, last = (
                page.matrix(outer, letters[0], side) for side in (is_transposed, not is_transposed)
            )
            factors = [first, *factors, last]
        return page.product([page.text("{}", const(weight))] * (weight != 1) + factors)


def proof_lines(
    formula: Formula, steps: Sequence[Step], vacuous: bool, table: NodeTable
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The lines of the proof in plain text, and for LaTeX's text mode. `table` is the certificate's."""
    writer = _Writer(formula, steps, table)
    writer.write(steps, vacuous)
    return tuple(line.plain for line in writer.page.lines), tuple(line.latex for line in writer.page.lines)
