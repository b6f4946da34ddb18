"""The plain reference: every labelled matrix, one FLINT determinant a subset, no symmetry."""

from collections import Counter

from exactpma.census.plan import Plan
from exactpma.census.result import Census, Twins
from exactpma.linalg.kernel import Kernel
from exactpma.minors.table import subsets_to_order
from exactpma.numbers.conversion import Number
from exactpma.runtime.budget import Deadline


def reference_census(plan: Plan, deadline: Deadline | None = None) -> Census:
    subsets = sorted(subsets_to_order(plan.family.n, plan.max_order), key=len)
    sizes: Counter[tuple[Number, ...]] = Counter()
    examples: dict[tuple[Number, ...], Kernel] = {}
    for kernel in plan.family:
        if deadline:
            deadline.check()
        if plan.accepts(kernel):
            vector = tuple(map(kernel.minor, subsets))
            sizes[vector] += 1
            examples.setdefault(vector, kernel)

    twins = None
    for order in range(plan.max_order):
        known = sum(len(subset) <= order for subset in subsets)
        first: dict[tuple[Number, ...], Kernel] = {}
        for vector, kernel in examples.items():
            if first.setdefault(vector[:known], kernel) is not kernel:
                twins = Twins.of(first[vector[:known]], kernel)
                break
    return Census(
        plan.family, plan.where.labels, plan.max_order, Counter(sizes.values()), twins, (), sizes.total()
    )
