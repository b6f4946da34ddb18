"""Make a counterexample as simple as its space allows: fewest items, then non-zeros, then least height."""

from collections.abc import Sequence
from typing import Any

from exactpma.claims.judge import Judge
from exactpma.claims.stages.python import Stage
from exactpma.runtime.budget import Deadline
from exactpma.spaces.parts import Mode, Part
from exactpma.spaces.trial import ClaimError, Outcome

_MEMBERS_AN_EVALUATION = 10  # reading off a member's complexity is far cheaper than running a claim


class Shrinker:
    """Budgets count evaluations, not seconds, so the result is the same on any machine."""

    def __init__(self, judge: Judge, part: Part, member: Any, budget: int, deadline: Deadline) -> None:
        self._judge, self._budget, self._deadline = judge, budget, deadline
        self.part, self.member, self._complexity = part, member, part.complexity(member)

    def _offer(self, part: Part, member: Any, complexity: tuple[int, ...]) -> bool | None:
        """Keep the case if it is a counterexample. None when the claim gives no answer on it."""
        try:
            if self._judge.run(part, member)[0] is not Outcome.FALSE:
                return False
        except ClaimError:  # another fault must not hide the counterexample in hand
            return None
        self.part, self.member, self._complexity = part, member, complexity
        return True

    def descend(self, parts: Sequence[Part]) -> None:
        """Take simpler neighbours, from any of these parts, until none is a counterexample."""
        left, improved, seen = self._budget, True, set()
        while improved and self._complexity:
            improved = False
            for place, member in enumerate(self.part.simpler(self.member)):
                if left <= 0 or place > _MEMBERS_AN_EVALUATION * self._budget or self._deadline.expired:
                    return
                for part in dict.fromkeys([self.part, *parts]):
                    complexity = part.complexity(member) if part.contains(member) else None
                    if complexity and complexity < self._complexity and (part, member) not in seen:
                        seen.add((part, member))
                        left -= 1
                        if improved := bool(self._offer(part, member, complexity)):
                            break
                if improved:
                    break

    def settle(self, open_stages: Sequence[Stage]) -> str | None:
        """Try every simpler member of the parts not known to be free of counterexamples, if they are few.

        Returns what is then known: "yes" (it is the simplest), "size" (none has fewer items), or None.
        """
        if not self._complexity:
            return None
        unsettled = [
            stage.part
            for stage in sorted(open_stages, key=lambda stage: stage.part.items)
            if stage.part.items <= self._complexity[0] and not self._exhaust(stage)
        ]
        if any(part.items < self._complexity[0] for part in unsettled):
            return None
        return "size" if any(part.items == self._complexity[0] for part in unsettled) else "yes"

    def _exhaust(self, stage: Stage) -> bool:
        """An orbit's members tie in items, non-zeros and height, so one of each is enough."""
        assert self._complexity
        part = stage.part
        if stage.rests_on_declaration:
            return False
        if part.mode is not Mode.EXHAUSTIVE or part.has_symbols or part.size is None:
            return False
        if (
            stage.least_evaluations if stage.symmetries else part.size
        ) > _MEMBERS_AN_EVALUATION * self._budget:
            return False
        simpler = []
        for index, member in enumerate(stage.members()):
            complexity = part.complexity(member)
            if not complexity or self._deadline.expired:
                return False
            if complexity[:3] < self._complexity[:3]:
                simpler.append((complexity, index, member))
        for place, (complexity, _, member) in enumerate(sorted(simpler)):
            found = (
                None
                if place >= self._budget or self._deadline.expired
                else self._offer(part, member, complexity)
            )
            if found is not False:
                return bool(found)
        return True
