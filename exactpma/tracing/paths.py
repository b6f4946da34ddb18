"""Follow every path of a function on unknowns, and join the paths into one trace."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from types import FunctionType
from typing import Any, NamedTuple

from exactpma.formula import nodes
from exactpma.formula.nodes import Node
from exactpma.runtime.budget import BudgetSpent
from exactpma.tracing.copies import Copies
from exactpma.tracing.exact_python.run_state import AS_WRITTEN
from exactpma.tracing.exact_python.source import definition
from exactpma.tracing.interpreter.sourceless import checked_copy
from exactpma.tracing.interpreter.statements import Closure
from exactpma.tracing.merging import merge
from exactpma.tracing.models import sympy_calls
from exactpma.tracing.models.irrationals import Root
from exactpma.tracing.run import MOST_PATHS, Branch, Hooks, Run, Stopped, Untraceable, current, running

MOST_STEPS = 3_000_000


@dataclass(frozen=True)
class Trace:
    """A case raises an error where `divisions` or `errors` holds. Else it may fail the hypothesis."""

    hypothesis: Node
    divisions: Node
    errors: Node
    results: tuple[Node, ...]
    passed_over: str = ""
    """The place of a text or a float for `note` or `aim` that was not worked out. It may raise an error."""
    branches: tuple[Branch, ...] = ()
    """They lead the check. One whose arms gave the same answer has left no mark on the formula."""

    @property
    def raises(self) -> Node:
        return nodes.disjunction(self.divisions, self.errors)


class NotTraced(Exception):
    """The message names the line, and what it does that the tracer does not model."""


def _enter(function: FunctionType) -> Callable[..., Any]:
    memo = current().memo
    if function not in memo:
        node = definition(function)
        memo[function] = Closure.of(function, node) if node else checked_copy(function)
    entered: Callable[..., Any] = memo[function]
    return entered


def trace(
    work: Callable[[], Any],
    results: Callable[[Any], list[Node]],
    steps: int = MOST_STEPS,
    most_paths: int = MOST_PATHS,
) -> Trace:
    """`work` calls a user's function through `calls.call`, and `results` reads the nodes off its value."""
    paths: list[tuple[Run, Any]] = []
    script: list[bool] | None = []
    copies = Copies(sympy_calls.guarded_constant)
    hooks = Hooks(_enter, copies.of, Root, sympy_calls.matrix)
    run = Run([], steps, hooks)
    try:
        while script is not None:
            if len(paths) == most_paths:
                raise Untraceable(f"it has more than {most_paths:,} paths")
            with AS_WRITTEN, running(run := Run(script, run.steps - 200, hooks)):
                try:
                    paths.append((run, work()))
                except Stopped as stopped:
                    paths.append((run, stopped))
            taken = list(run.decisions.values())
            script = [*taken[: -taken[::-1].index(True) - 1], False] if True in taken else None
        copies.require_unchanged()
        place, passed_over = run.place, max(earlier.passed_over for earlier, _ in paths)
        with running(run := Run([], steps, hooks)):
            run.place = place
            hypothesis, divisions, errors, value = _joined(paths)
            found: tuple[Node, ...] = ()
            with suppress(Stopped):  # reading an answer can raise an error too
                run.assume(hypothesis)
                found = () if isinstance(value, Stopped) else tuple(results(value))
            if run.decisions:
                raise Untraceable("its answer cannot be read in one way for all cases")
        divisions, errors = nodes.some([divisions, *run.divisions]), nodes.some([errors, *run.errors])
        runs = [*(earlier for earlier, _ in paths), run]
        branches = dict.fromkeys(branch for each in runs for branch in each.branches)
        return Trace(hypothesis, divisions, errors, found, passed_over, tuple(branches))
    except BudgetSpent:
        raise
    except (Untraceable, Exception) as error:
        reason = f"on unknown entries it raises {type(error).__name__}"  # its text may print an unknown
        if isinstance(error, Untraceable):
            reason = str(error)
        raise NotTraced(f"{run.place_text}: {reason}" if run.place[0] else reason) from error


class _Outcome(NamedTuple):
    hypothesis: Node
    divisions: Node
    errors: Node
    value: Any


def _joined(paths: list[tuple[Run, Any]]) -> _Outcome:
    """The paths come in the order of a depth-first walk, so neighbours join from the last fork upwards."""
    stack: list[tuple[list[tuple[Node, bool]], _Outcome]] = []
    for run, value in paths:
        forks = list(run.decisions.items())
        outcome = _Outcome(run.hypothesis, nodes.some(run.divisions), nodes.some(run.errors), value)
        while forks and not forks[-1][1]:
            test, (other_forks, other) = forks.pop()[0], stack.pop()
            if other_forks != [*forks, (test, True)]:
                raise Untraceable("it does not do the same each time that it is run")
            hypothesis, divisions, errors = map(partial(nodes.select, test), other[:3], outcome[:3])
            outcome = _Outcome(hypothesis, divisions, errors, merge(test, other.value, outcome.value))
        stack.append((forks, outcome))
    return stack[0][1]
