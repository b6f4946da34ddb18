"""A user's function of a kernel, as a formula on its principal minors where it is one."""

from collections.abc import Callable

from exactpma.census.conditions import Condition, minor
from exactpma.census.family import MatrixFamily
from exactpma.engines.boundaries import probes
from exactpma.engines.layout import Layout
from exactpma.formula import nodes
from exactpma.linalg.kernel import Kernel
from exactpma.linalg.subsets import subset_of
from exactpma.runtime.errors import InputError, TracerError
from exactpma.spaces.kernels import matrices
from exactpma.spaces.trial import Spreading, Unmet, truth
from exactpma.tracing.exact_python.running import Floats, watching
from exactpma.tracing.paths import NotTraced, Trace


def as_condition(function: Callable[[Kernel], object], family: MatrixFamily) -> Condition | str:
    """The condition, or why there is none."""
    if family.field:
        return f"a function is not traced over {family.field.name}, where a formula in text is far quicker"
    layout = Layout(matrices(family.n).parts[0], ["K"])
    try:
        trace = layout.trace(Spreading(function), {})
    except NotTraced as reason:
        return f"the function is not a formula ({reason})"
    rows, masks = layout.factors[0].rows, range(1, 1 << family.n)
    minors = {
        nodes.det([[rows[i][j] for j in s] for i in s]): minor(m) for m in masks for s in [subset_of(m)]
    }
    holds = nodes.conjunction(trace.hypothesis, trace.results[0] if trace.results else nodes.FALSE)
    if any(node.op == "var" for node in nodes.in_order([holds, trace.raises], minors)):
        return "the function reads more than principal minors"
    if any(node.is_irrational for node in nodes.in_order([holds, trace.raises])):
        return "the function takes eigenvalues, or adds roots"
    _check(function, layout, trace)
    return Condition(*nodes.substitute([holds, trace.raises], minors))


def _check(function: Callable[[Kernel], object], layout: Layout, trace: Trace) -> None:
    passes = as_test(function)
    for probe in probes(layout, {}, Spreading(function), trace):
        expected = None if probe.raises else probe.meets_hypotheses and probe.results[0]
        try:
            found = passes(probe.member)
        except InputError:
            if trace.passed_over:
                raise
            found = None
        if found != expected:
            evidence = f"the function and its formula disagree on the matrix {probe.member.to_strings()}"
            raise TracerError.about("`where`", evidence, "give the condition as a formula in text")


def as_test(function: Callable[[Kernel], object]) -> Callable[[Kernel], bool]:
    test = Spreading(function)

    def passes(kernel: Kernel) -> bool:
        token = watching.set(floats := Floats())
        try:
            answer = truth(test(kernel))
        except Unmet:
            answer = False
        except Exception as error:
            raise InputError(
                f"`where` has no answer on the matrix {kernel.to_strings()}: {error!r}"
            ) from error
        finally:
            watching.reset(token)
        if floats.first:
            raise InputError(f"`where` is not exact at {floats.first}")
        return answer

    return passes
