"""The compiled engine against the Python engine, on generated claims and on each of its own shortcuts."""

import itertools
from fractions import Fraction
from random import Random

import pytest
from hypothesis import Phase, given, settings, strategies as st

from exactpma import Kernel, assume, claim, maximise, minimise, spaces, tally, verify
from exactpma.claims import ClaimError
from exactpma.claims.stages import planning
from exactpma.engines.compiled import program, sweep
from exactpma.tracing.exact_python.source import remember

UNSHRUNK = Phase.explicit, Phase.generate  # a smaller seed gives no simpler claim
HUGE = 2**63
VALUES = [
    ([-1, 0, 1], [0, 2]),
    (["-1/2", 0, "1/3"], ["1/2", 1]),
    ([0, 181, -182], [1, 46341]),
    ([0, HUGE - 1, -HUGE], [1, HUGE + 1]),
    ([1, 3037000499, -3037000500], [0, Fraction(1, HUGE)]),
]


class Writer:
    """Writes the text of a random claim on a 3×3 matrix."""

    def __init__(self, seed):
        self.random, self.names = Random(seed), ["x", "y"]

    def pick(self, *options):
        return self.random.choice(options)()

    def number(self, depth=2):
        r, n, c = self.random, lambda: self.number(depth - 1), lambda: self.condition(depth - 1)
        if depth <= 0:
            return self.pick(
                lambda: f"K[{r.randrange(3)}, {r.randrange(3)}]",
                lambda: f"K[{r.randrange(3)}, {r.randrange(3)}]",
                lambda: f"K.minor({r.sample(range(3), r.randint(1, 3))})",
                lambda: r.choice(["0", "1", "2", "(-3)", "0.1", "(1 / 3)", "2**63", "K.det()", "K.trace()"]),
                lambda: r.choice(self.names),
            )
        return self.pick(
            lambda: self.number(0),
            lambda: f"({n()} {r.choice('+-*')} {n()})",
            lambda: f"({n()} {r.choice('+-*')} {n()})",
            lambda: f"({n()} {r.choice(['/', '%', '//'])} {r.choice([n(), f'(abs({n()}) + 1)', '3', '4'])})",
            lambda: f"{r.choice(['min', 'max'])}({n()}, {n()})",
            lambda: f"abs({n()}) ** {r.randint(1, 3)}",
            lambda: f"({n()} if {c()} else {n()})",
            lambda: f"sum(v for v in K.rows[{r.randrange(3)}] if v > {n()})",
            lambda: f"len([v for v in K.rows[1] if v == {n()}])",
            lambda: f"max((v for v in K.rows[0] if v != {n()}), default=7)",
            lambda: f"table[{r.randrange(2)}]",
            lambda: r.choice(
                ["K.rank()", "K.permanent()", "(K @ K).det()", "sorted(K.rows[2])[1]", f"int({c()})"]
            ),
        )

    def condition(self, depth=2):
        r, n, c = self.random, lambda: self.number(depth), lambda: self.condition(depth - 1)

        def compared():
            return f"({n()} {r.choice(['<', '<=', '==', '!=', '>', '>='])} {n()})"

        if depth <= 0:
            return compared()
        return self.pick(
            compared,
            compared,
            lambda: f"({c()} {r.choice(['and', 'or', 'or', '==', '^'])} {c()})",
            lambda: f"(not {c()})",
            lambda: f"({n()} < {n()} <= {n()})",
            lambda: f"({n()} in (0, 1, {n()}))",
            lambda: f"{r.choice(['all', 'any'])}(v and {n()} / v > 1 for v in K.rows[{r.randrange(3)}])",
            lambda: f"{r.choice(['all', 'any'])}(1 / v > 0 for v in K.rows[{r.randrange(3)}])",
            lambda: f"(('a' if {c()} else 'b') + 'c' == 'ac')",
        )

    def block(self, depth, looping=False):
        return [line for _ in range(self.random.randint(1, 3)) for line in self.statement(depth, looping)]

    def statement(self, depth, looping):
        r = self.random

        def under(head, loop=looping):
            return [head, *(f"    {line}" for line in self.block(depth - 1, loop))]

        simple = [
            lambda: [f"{r.choice('xy')} {r.choice(['=', '+=', '*='])} {self.number(1)}"],
            lambda: [f"{r.choice('xy')} {r.choice(['=', '+='])} {self.number(1)}"],
            lambda: [
                f"if {self.condition(1)}:",
                f"    return {r.choice(['True', 'True', self.condition(1)])}",
            ],
            lambda: [f"assume({self.condition(1)} or {self.condition(0)})"],
            lambda: [f"table[{r.randrange(2)}] = {self.number(1)}"],
        ] + [lambda: [f"if {self.condition(0)}:", f"    {r.choice(['break', 'continue'])}"]] * 3 * looping
        nested = [
            lambda: under(f"if {self.condition(1)}:"),
            lambda: under(f"if {self.condition(1)}:") + under("else:"),
            lambda: under("for x in K.rows[1]:", True) + (under("else:") if r.random() < 0.3 else []),
            lambda: under("for y in (v for v in K.rows[2] if v):", True),
        ] * 2 + [lambda: under("try:") + under("except ZeroDivisionError:")]
        return self.pick(*simple, *nested * (depth > 0))

    def function(self, answer):
        body = ["x, y = K[0, 1], 1", "table = {0: K[1, 1], 1: 5}", *self.block(2), f"return {answer}"]
        source = "def generated(K):\n" + "".join(f"    {line}\n" for line in body)
        scope, path = {"assume": assume, "__name__": "generated"}, f"<generated {hash(source)}>"
        remember(path, source)
        exec(compile(source, path, "exec"), scope)
        return scope["generated"], source

    def space(self):
        entries, diagonal = self.random.choice(VALUES)
        return spaces.matrices(3, self.random.choice(["symmetric", "skew"]), entries, diagonal)


def outcome(run, summary):
    try:
        result = run()
    except ClaimError as error:
        return "error", str(error).partition("\nat ")[0]
    assert "disagree" not in (result.engine_reason or "")
    return result.engine, summary(result)


def of_claim(result):
    return result.verdict, result.examined, result.cases, result.counterexample


def of_statistic(result):
    return (result.counts, result.witnesses) if hasattr(result, "counts") else (result.value, result.count)


def both_engines(run, summary, compiled, source=""):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(program, "WORTH_COMPILING", 0 if compiled else 10**30)
        patch.setattr(sweep, "LEAST_LANES", 9)
        patch.setattr(planning, "MOST_CASES_IN_ORDER", 0)
        fast, plain = (outcome(lambda engine=engine: run(engine), summary) for engine in ("auto", "python"))
    assert fast[1] == plain[1], (fast, plain, source)
    return fast[0]


def compare_claim(seed):
    writer = Writer(seed)
    function, source = writer.function(f"{writer.condition()} or {writer.condition(0)}")
    generated = claim(writer.space())(function)
    return both_engines(lambda engine: verify(generated, jobs=1, engine=engine), of_claim, seed % 2, source)


def compare_statistic(seed):
    writer, question = Writer(seed), (tally, tally, maximise, minimise)[seed // 2 % 4]
    label = f"({writer.number(1)}, '+' if {writer.condition(1)} else '-')"
    (function, source), space = (
        writer.function(label if question is tally else writer.number()),
        writer.space(),
    )

    def summary(result):
        if question is not tally:
            return result.value, result.count
        return result.counts, {
            value: sum(map(bool, itertools.chain(*K))) for value, K in result.witnesses.items()
        }

    return both_engines(
        lambda engine: question(function, space, jobs=1, engine=engine), summary, seed % 2, source
    )


@settings(phases=UNSHRUNK)
@given(st.integers(0, 10**9))
def test_both_engines_give_one_answer(seed):
    compare_claim(seed)


@settings(phases=UNSHRUNK)
@given(st.integers(0, 10**9))
def test_both_engines_give_one_tally_and_one_extreme(seed):
    compare_statistic(seed)


def test_most_generated_claims_are_compiled():
    engines = [compare_claim(seed) for seed in range(16)]
    assert engines.count("compiled") > 2 * engines.count("python") > 0


def koteljanskii(K):
    assume(all(K.minor(range(k)) > 0 for k in range(1, K.n + 1)))
    sets = [set(S) for k in range(K.n + 1) for S in itertools.combinations(range(K.n), k)]
    return all(K.minor(S | T) * K.minor(S & T) <= K.minor(S) * K.minor(T) for S in sets for T in sets)


def error_ahead_of_a_hypothesis(K):
    quotient = 1 / (K[0, 0] + K[2, 2])
    assume(K[0, 0] > 0)
    return quotient != 0


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize(
    ("function", "space", "invariant"),
    [
        (koteljanskii, spaces.matrices(3, "symmetric", [-1, 0, 1], [0, 1, 2]), ()),
        (koteljanskii, spaces.matrices(3, "signed", [-1, 0, 1], [1, 2]), ()),
        (error_ahead_of_a_hypothesis, spaces.matrices(3, "symmetric", [0, 1], [0, 1]), ()),
        (lambda K: K.det() < 9, spaces.matrices(4, "signed", [-1, 1], [0]).up_to("relabelling"), ()),
        (lambda K: K.det() <= 9, spaces.matrices(4, "signed", [-1, 1], [0]), ("relabelling", "switching")),
        (
            lambda A, B: (A @ B).det() == A.det() * B.det(),
            spaces.product(*[spaces.matrices(2, "general", [0, HUGE])] * 2),
            (),
        ),
        (lambda K: K.inverse().det() * K.det() == 1, spaces.positive_definite(3, [-1, 0, "1/2"], [1, 2]), ()),
        (lambda K: K[0, 0] < 2, spaces.matrices(3, "symmetric", [0, 1], [0, 1, 2]), ()),
        (lambda K: K.det() % 7 != 3, spaces.matrices(3, "general", [1, HUGE]), ()),
        (
            lambda K: K.det() >= 0,
            spaces.of(
                [
                    Kernel([[(i * j + k) % 5 for j in range(13)] for i in range(13)])
                    + Kernel.identity(13) * (k - 4)
                    for k in range(9)
                ]
            ),
            (),
        ),
        (lambda K: K.det() < 9, spaces.matrices(4, "signed", [-1, 1], [0]).sample(300), ()),
    ],
)
def test_the_shortcuts(function, space, invariant, compiled):
    own = claim(space, invariant=invariant)(function)
    engine = both_engines(lambda engine: verify(own, jobs=1, engine=engine), of_claim, compiled)
    assert engine == ("error" if function is error_ahead_of_a_hypothesis else "compiled")


def test_bordered_orbits_count_every_labelled_case():
    def singular(K):
        assume(K.det() == 0)
        return K[0, 1] ** 2 == 1

    signed = spaces.matrices(6, "signed", [-1, 1], [0])
    five = verify(claim(spaces.matrices(5, "signed", [-1, 1], [0]))(singular), jobs=1)
    assert five.cases == 203_776  # the Bohemian matrices database
    counts = [
        tally(lambda K: K.det(), signed, invariant=own, jobs=2).counts
        for own in ("switching", ("relabelling", "transposition"))
    ]
    assert counts[0] == counts[1]
    assert sum(counts[0].values()) == 2**30


def test_pruning_keeps_the_count_of_positive_definite_matrices():
    result = verify(claim(spaces.positive_definite(5, [-1, 0, 1], [2]))(koteljanskii), jobs=1)
    assert (result.verdict, result.engine, result.cases, result.examined) == (
        "holds",
        "compiled",
        13_089,
        3**10,
    )  # OEIS A114601
