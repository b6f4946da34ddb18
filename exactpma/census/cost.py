"""Rough costs. They size the shards and announce long runs, and decide no count."""

import math
import warnings

from exactpma.census.conditions import Condition
from exactpma.census.plan import Plan
from exactpma.runtime.errors import RunWarning
from exactpma.runtime.limits import require_memory

_SECOND = 10**9
_HOUR = 3600 * _SECOND
_YEAR = 8766 * _HOUR
_SHARD = _SECOND // 10
_MAX_SHARDS = 4096


def is_tiny(plan: Plan) -> bool:
    """Whether the reference would finish before the compiled code had loaded."""
    return plan.family.size << plan.family.n <= 1 << 16 and not (
        plan.where.labels and plan.family.size > 1 << 10
    )


def nanoseconds(plan: Plan, size: int, parents: int, branching: int | None = None) -> int:
    """The time on one core to extend this many matrices to `size` items.

    `branching` is the extensions that each parent had at the size before, which shows how pruning bites.
    """
    family = plan.family
    choices = len(family.pairs) ** (size - 1) * len(family.diagonal)
    choices = max(1, choices // (1 + ("switching" in plan.symmetries)))
    if branching is not None and _is_pruned(plan) and plan.route == "words":
        choices = min(choices, 4 * branching * len(family.pairs))
    each = {"words": 50 + (2 << size), "tables": 50 + (4 * size << size), "flint": 20_000 + (4_000 << size)}
    return int(parents * choices * each[plan.route])


def shard_count(time: int) -> int:
    return max(1, min(_MAX_SHARDS, time // _SHARD))


def require_room(members: int, size: int, what: str = "this census") -> None:
    """Refuse to store more matrices than fit. Joining them needs a second copy."""
    require_memory(members * (4 * size * size + 32), what, "ask for a smaller n or fewer entries")


class Announcer:
    """Says, before the work, that a run will be long, and again only if it proves far longer."""

    def __init__(self, plan: Plan) -> None:
        self._plan, self._said = plan, _HOUR // 10
        size = plan.family.size
        self._space = f"{size:,}" if size < 10**18 else f"about 10^{math.log10(size):.0f}"

    def start(self) -> None:
        plan, last = self._plan, self._plan.family.n - 1
        parents = max(1, plan.family.size_at(last) // plan.group_order(last))
        time = nanoseconds(plan, last + 1, parents)
        if not _is_pruned(plan):
            require_room(
                parents, last, f"a census of {self._space} matrices would take {_duration(time)}, and"
            )
            self.expect(time)
        elif time > _YEAR:
            warnings.warn(
                f"the space has {self._space} matrices, which is {_duration(time)} unless most of them fail "
                f"{' and '.join(plan.required_at(last) or plan.where.labels)} early",
                RunWarning,
                stacklevel=5,
            )

    def expect(self, time: int) -> None:
        if time > 10 * self._said:
            self._said = time
            warnings.warn(
                f"the space has {self._space} matrices; expect {_duration(time)} (see --checkpoint, --shard, "
                "--scheduler and --timeout)",
                RunWarning,
                stacklevel=5,
            )


def _is_pruned(plan: Plan) -> bool:
    last = plan.family.n - 1
    return bool(plan.required_at(last)) or plan.conditions[last] != Condition()


def _duration(time: int) -> str:
    if time >= 10**6 * _YEAR:
        return f"about 10^{math.log10(time // _YEAR):.0f} years on one core"
    units = ("years", _YEAR), ("days", 24 * _HOUR), ("hours", _HOUR), ("minutes", 60 * _SECOND)
    unit, length = next(
        ((unit, length) for unit, length in units if time >= 2 * length), ("seconds", _SECOND)
    )
    return f"about {time // length:,} {unit} on one core"
