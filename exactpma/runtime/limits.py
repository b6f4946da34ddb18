"""Limits on numbers and memory. docs/limits.md states them."""

import sys
from contextlib import suppress
from pathlib import Path

from exactpma.runtime.errors import LimitError

MAX_DIGITS = 200_000
MAX_EXPONENT = 10_000
MAX_ITEMS = 5_000


def memory_limit() -> int:
    """The bytes one result may take: three quarters of what the machine, a cgroup or `ulimit` allows."""
    import psutil

    allowed = [psutil.virtual_memory().total, *cgroup_limits()]
    if sys.platform == "linux":
        process = psutil.Process()
        used = process.memory_info()
        for kind, taken in ((psutil.RLIMIT_AS, used.vms), (psutil.RLIMIT_DATA, used.data)):
            if (limit := process.rlimit(kind)[0]) != psutil.RLIM_INFINITY:
                allowed.append(max(limit - taken, 0))
    return min(allowed) * 3 // 4


def cgroup_limits(root: Path = Path("/")) -> list[int]:
    """The limits on this process's cgroup and on each one above it, as containers and Slurm set them."""
    memberships, limits = [], []
    with suppress(OSError):
        memberships = (root / "proc/self/cgroup").read_text().splitlines()
    for line in memberships:
        _, controllers, group = line.split(":", 2)
        if not controllers:  # cgroup v2
            top, name = root / "sys/fs/cgroup", "memory.max"
        elif "memory" in controllers.split(","):
            top, name = root / "sys/fs/cgroup/memory", "memory.limit_in_bytes"
        else:
            continue
        innermost = Path(group.lstrip("/"))
        for folder in (innermost, *innermost.parents):
            with suppress(OSError, ValueError):  # no such file, or "max"
                limits.append(int((top / folder / name).read_text()))
    return limits


def require_memory(size: int, what: str, mend: str) -> None:
    """Refuse, before any work, a job that needs `size` bytes and would not fit."""
    if size > 1 << 26 and size > (limit := memory_limit()):
        needed = f"{size / 1e9:,.1f} GB" if size < 10**18 else f"over 2^{size.bit_length() - 1} bytes"
        raise LimitError(
            f"{what} needs {needed} of memory, and the limit here is {limit / 1e9:.1f} GB; {mend}"
        )
