"""The least or greatest of some exact numbers, without proving which of two close ones it is.

Proving a tie can cost far more than anything asked of the result, which is mostly a comparison with a
threshold.
"""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import reduce
from typing import Any, TypeVar

from exactpma.numbers.enclosures import Real, ball

_Item = TypeVar("_Item")
Pick = Callable[..., Any]
"""The built-in `min` or `max`."""


class Extreme(Real):
    costly_ties = leads_comparisons = True

    def __init__(self, pick: Pick, values: Sequence[Real | Fraction]) -> None:
        self._pick, self._values = pick, values

    def ball(self) -> Any:
        return reduce(lambda a, b: a.min(b) if self._pick is min else a.max(b), map(ball, self._values))

    def compare(self, other: Any) -> int:
        if other is self:
            return 0
        return int(self._pick(_compare(value, other) for value in self._values))

    def ties_with(self, other: Real | Fraction) -> bool:
        return self.compare(other) == 0


def _compare(value: Real | Fraction, other: Any) -> int:
    return value.compare(other) if isinstance(value, Real) else int(value > other) - int(value < other)


def extreme(
    pick: Pick, items: Iterable[_Item], key: Callable[[_Item], Any] = lambda item: item
) -> tuple[Any, _Item]:
    """The exact least or greatest key, and its item.

    Where ties are costly, the item is one of those whose keys low precision cannot tell from that value.
    """
    listed = list(items)
    keys = list(map(key, listed))
    if not any(getattr(value, "costly_ties", False) for value in keys):
        place = pick(range(len(keys)), key=keys.__getitem__)
        return keys[place], listed[place]
    balls = [value.rough_ball() if isinstance(value, Real) else ball(value) for value in keys]
    best = pick(balls, key=lambda near: near.mid())
    close = [k for k, near in enumerate(balls) if not (near > best if pick is min else near < best)]
    value = keys[close[0]] if len(close) == 1 else Extreme(pick, [keys[k] for k in close])
    return value, listed[close[0]]
