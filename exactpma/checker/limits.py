"""The three ways in which a check ends early, and the limits that keep a small file from doing harm."""

import sys
import time
from contextvars import ContextVar

MAX_BYTES = 128 << 20
MAX_ITEMS = 5_000
MAX_DIGITS = 200_000
MAX_BITS = 1 << 20  # of any number computed, so that no single operation outlasts the clock by much
MAX_SWEEP = 22
MAX_DEPTH = 8
MAX_CASES = 100
MAX_MEMORY = 1 << 30
DEFAULT_SECONDS = 60.0


class Rejected(Exception):
    """The certificate does not establish what it says."""


class Refused(Exception):
    """The file is no certificate that this checker can read, or it is past a limit.

    Examples
    --------
    >>> from exactpma.checker import recheck
    >>> try:
    ...     recheck("[]")
    ... except Refused:
    ...     print("not a certificate")
    not a certificate
    """


class OutOfTime(Exception):
    """The check did not finish. Nothing was decided."""


def require(condition: object, fault: str) -> None:
    if not condition:
        raise Rejected(fault)


def require_bits(bits: int) -> None:
    if bits > MAX_BITS:
        raise Refused(f"the check needs numbers past the limit of {MAX_BITS:,} bits; certify a smaller case")


def require_sweep(size: int) -> None:
    if size > MAX_SWEEP:
        raise Refused(f"the check needs all subsets of {size} items, past the limit of {MAX_SWEEP} items")


class Budget:
    def __init__(self, seconds: float) -> None:
        self._end = time.monotonic() + seconds
        self._ceiling = _peak_memory() + MAX_MEMORY
        self.next_look = 0.0

    def look(self, now: float) -> None:
        if now >= self._end:
            raise OutOfTime("the check did not finish in time; give it a longer timeout")
        if _peak_memory() > self._ceiling:
            raise Refused(f"the check needs more than the limit of {MAX_MEMORY >> 20} MB of memory")
        self.next_look = now + 0.01


budget: ContextVar[Budget] = ContextVar("budget")


def in_budget() -> bool:
    """Every loop polls this. It is never False: it raises."""
    current, now = budget.get(), time.monotonic()
    if now >= current.next_look:
        current.look(now)
    return True


def _peak_memory() -> int:
    if sys.platform == "win32":
        return 0
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
