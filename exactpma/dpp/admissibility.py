"""Whether a kernel defines a DPP, at a cost that a sampler or a learner can afford."""

from collections.abc import Sequence

from exactpma.dpp.rounding import rounding_mend
from exactpma.linalg.finding import Finding
from exactpma.linalg.kernel import Kernel
from exactpma.linalg.subsets import Subset
from exactpma.minors.table import braced
from exactpma.numbers.complexes import is_real
from exactpma.numbers.conversion import Number, format_number
from exactpma.pma.admissibility import NegativeMass, check_admissible
from exactpma.runtime.budget import Deadline
from exactpma.runtime.errors import InputError

MAX_SWEPT_ITEMS = 24


class InadmissibleKernel(InputError):
    """The kernel gives a negative `probability` to the event that Y holds `present` and none of `absent`.

    Examples
    --------
    >>> from exactpma import dpp
    >>> try:
    ...     dpp.sample([[2]])
    ... except InadmissibleKernel as refusal:
    ...     refusal.absent, refusal.probability
    ((0,), Fraction(-1, 1))
    """

    def __init__(
        self,
        names: Sequence[str],
        present: Subset,
        absent: Subset,
        probability: Number,
        mend: str | None = None,
    ) -> None:
        super().__init__(names, present, absent, probability, mend)
        self.mend = mend
        self.names, self.present, self.absent, self.probability = names, present, absent, probability

    def __str__(self) -> str:
        held, missed = braced(self.present, self.names), braced(self.absent, self.names)
        complete = len(self.present) + len(self.absent) == len(self.names)
        event = f"Y = {held}" if complete else f"Y holds {held} and none of {missed}"
        value = format_number(self.probability)
        stated = f"= {value}" if len(value) <= 80 else "< 0"
        mend = self.mend or "`exactpma dpp repair` can mend it"
        if not is_real(self.probability):
            stated, mend = stated.replace("< 0", "is not real"), "a complex kernel is usually Hermitian"
        return f"the kernel is not admissible: P[{event}] {stated}; {mend}"


def decide_admissible(kernel: Kernel, *, jobs: int | None, deadline: Deadline) -> Finding[NegativeMass]:
    return check_admissible(kernel, jobs=jobs, timeout=deadline.remaining, max_sweep=MAX_SWEPT_ITEMS)


def require_admissible(kernel: Kernel, *, jobs: int | None, deadline: Deadline) -> Finding[NegativeMass]:
    """The finding, unless it is a "no"."""
    finding = decide_admissible(kernel, jobs=jobs, deadline=deadline)
    if finding.witness is not None:
        subset = finding.witness.subset
        absent = tuple(sorted(set(range(kernel.n)) - set(subset)))
        raise InadmissibleKernel(
            kernel.names, subset, absent, finding.witness.probability, rounding_mend(kernel)
        )
    return finding
