"""Run a claim on one member of a part, and turn whatever goes wrong into a report with its input."""

import traceback
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from exactpma.claims.definition import Claim
from exactpma.runtime.errors import InputError, quoted
from exactpma.runtime.watching import LIBRARIES
from exactpma.spaces.parts import Part
from exactpma.spaces.showing import case_text
from exactpma.spaces.trial import ClaimError, Outcome, Spreading, Unmet, truth
from exactpma.tracing.exact_python.running import Floats, watching
from exactpma.tracing.exact_python.spellings import has_one_spelling, with_python_rationals

_PACKAGES = tuple(str(Path(__file__).parents[1] / name) for name in ("claims", "spaces", "tracing"))


@dataclass(eq=False)
class Refuted(Exception):
    """The claim is false on this member."""

    part: Part
    member: Any


class Judge:
    def __init__(self, claim: Claim, goal: str | None = None) -> None:
        """With a `goal`, the function is a statistic."""
        self.claim, self.goal, self.test = claim, goal, Spreading(claim.function)

    def run(self, part: Part, member: Any) -> tuple[Outcome, Any, str | None]:
        """The outcome, the function's value, and the first inexact step, as "FILE, line N: cause; mend".

        A statistic has no verdict to withhold, so an inexact step is an error, unless it allows floats.
        """
        token = watching.set(floats := Floats())
        try:
            answer = self.test(part.build(member))
            if self.goal:
                outcome, answer = Outcome.TRUE, self._statistic_value(answer)
            else:
                answer = answer is True or truth(answer)
                outcome = Outcome.TRUE if answer else Outcome.FALSE
        except Unmet:
            outcome, answer = Outcome.UNMET, None
        except (Exception, SystemExit) as error:
            raise self.fault(part, member, error) from error
        finally:
            watching.reset(token)
        if floats.first and self.goal and not self.claim.floats:
            raise self.complaint(not_exact(floats.first), f"on the case\n{self.shown(part, member)}")
        return outcome, answer, floats.first

    def is_false(self, part: Part, member: Any) -> bool | None:
        """None where it raises an error, which must not hide a counterexample that is found elsewhere."""
        try:
            return self.run(part, member)[0] is Outcome.FALSE
        except ClaimError:
            return None

    def _statistic_value(self, value: Any) -> Any:
        value = with_python_rationals(value)
        if self.goal != "tally" and not (hasattr(value, "__float__") and value == value):
            mend = "return a real number on every path"
        elif isinstance(value, Iterator) or not _is_key(value):
            mend = "return a rational, a string, a tuple or another value that can be a key"
        elif not self.claim.floats and not has_one_spelling(value):
            mend = "SymPy has other spellings of it, so return it expanded, or its minimal polynomial"
        else:
            return bool(value) if type(value).__name__ in ("NumpyTruth", "WholeTruth") else value
        raise ClaimError(f"it returned {quoted(value)} ({type(value).__name__}); {mend}")

    def shown(self, part: Part, member: Any) -> str:
        """The case as indented text; where it cannot be built, what it is built from."""
        try:
            return _indented(case_text(part.build(member), self.claim.labels))
        except (Exception, SystemExit, Unmet):
            if base := getattr(part, "base", None):
                return self.shown(base, member)
            return _indented(f"the member of {part.description} made from {case_text(member)}")

    def fault(self, part: Part, member: Any, error: BaseException) -> ClaimError:
        return self.complaint(describe(error), f"on the case\n{self.shown(part, member)}{user_frames(error)}")

    def complaint(self, what: str, where: str) -> ClaimError:
        kind, lacking = ("statistic", "answer") if self.goal else ("claim", "verdict")
        return ClaimError(f"{kind} {self.claim.name} has no {lacking}: {what}\n{where}")


def not_exact(step: str) -> str:
    """Why an inexact step gives no answer, and the two ways on."""
    return f"it is not exact at {step}. To accept an answer that is not exact, give floats=True"


def _is_key(value: Any) -> bool:
    try:
        hash(value)
    except TypeError:
        return False
    return True


def describe(error: BaseException) -> str:
    return str(error) if isinstance(error, InputError | Unmet) else f"{type(error).__name__}: {error}"


def user_frames(error: BaseException) -> str:
    """Where the error arose, in the user's own code if any of it was running."""
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if not frame.filename.startswith((*_PACKAGES, "<frozen "))
    ]
    users = [frame for frame in frames if not frame.filename.startswith(LIBRARIES)]
    shown = (users or frames)[-3:]
    return "".join(f"\nat {frame.filename}, line {frame.lineno}: {frame.line}" for frame in shown)


def _indented(text: str) -> str:
    return "  " + text.replace("\n", "\n  ")
