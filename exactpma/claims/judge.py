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
from exactpma.tracing.exact_python.arithmetic import holds_floats, written
from exactpma.tracing.exact_python.running import Floats, watching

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
        """The outcome, the function's value, and the line at which a float took part, if one did."""
        token = watching.set(floats := Floats())
        try:
            answer = self.test(part.build(member))
            if self.goal:
                return Outcome.TRUE, self._value(answer, floats), floats.first
            answer = answer is True or truth(answer)
            return Outcome.TRUE if answer else Outcome.FALSE, answer, floats.first
        except Unmet:
            return Outcome.UNMET, None, floats.first
        except (Exception, SystemExit) as error:
            raise self.fault(part, member, error) from error
        finally:
            watching.reset(token)

    def _value(self, value: Any, floats: Floats) -> Any:
        if isinstance(value, float) and not floats.first and written(value) is not None:
            return written(value)
        if holds_floats(value):
            floats.first = floats.first or "its value"
        if self.goal != "tally" and not (hasattr(value, "__float__") and value == value):
            mend = "return a real number on every path"
        elif isinstance(value, Iterator) or not _is_key(value):
            mend = "return a rational, a string, a tuple or another value that can be a key"
        else:
            return value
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
    own = [frame for frame in frames if not frame.filename.startswith(LIBRARIES)]
    shown = (own or frames)[-3:]
    return "".join(f"\nat {frame.filename}, line {frame.lineno}: {frame.line}" for frame in shown)


def _indented(text: str) -> str:
    return "  " + text.replace("\n", "\n  ")
