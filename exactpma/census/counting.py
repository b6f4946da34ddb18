"""The last item: count the minor vectors of a range of fibres, as one independent shard."""

import hashlib
import json
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from exactpma.census.conditions import Condition
from exactpma.census.fibres import FibreExtension, Fibres
from exactpma.census.plan import Plan
from exactpma.census.tally import Tally
from exactpma.formula.nodes import NodeTable
from exactpma.numbers.rationals import format_rational
from exactpma.runtime.budget import Deadline


@dataclass(frozen=True)
class LastItem:
    """Shard k extends the fibres from `bounds[k]` up to `bounds[k + 1]`."""

    plan: Plan
    fibres: Fibres
    bounds: list[int]

    @classmethod
    def split(cls, plan: Plan, fibres: Fibres, shards: int) -> "LastItem":
        """At most this many shards, with about equal numbers of members."""
        shards = max(1, min(shards, len(fibres)))
        targets = np.arange(1, shards + 1) * len(fibres.members) // shards
        ends = np.unique(np.searchsorted(fibres.starts, targets))
        return cls(plan, fibres, [0, *ends.tolist()])

    def fingerprint(self) -> str:
        """Changes with the question, the fibres or their shards."""
        digest = hashlib.sha256()
        family, fibres = self.plan.family, self.fibres
        values = [list(map(format_rational, values)) for values in (family.entries, family.diagonal)]
        orders = self.plan.max_order, self.plan.fibre_order
        where = self.plan.where
        question = [family.n, family.kind, values, where.labels, self.plan.symmetries, orders, self.bounds]
        if family.field or where.condition != Condition():
            question += [family.field_order, NodeTable(where.condition.roots).rows]
        digest.update(json.dumps(question).encode())
        for array in fibres.members, fibres.weights, fibres.starts, fibres.orbits:
            digest.update(array.ravel().data)
        return digest.hexdigest()

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def __call__(self, shard: int, deadline: Deadline) -> dict[str, Any]:
        extension, kinds, evaluated = FibreExtension(self.plan, self.fibres, deadline), Tally(2), 0
        for batch in extension.batches(self.bounds[shard], self.bounds[shard + 1]):
            orbits = self.fibres.orbits[batch.vectors[:, -1]]
            kinds.add(np.column_stack([batch.sizes, orbits]), np.ones_like(orbits))
            evaluated += batch.evaluated
        sizes: Counter[int] = Counter()
        for (size, orbit), count in zip(kinds.rows.tolist(), kinds.weights.tolist(), strict=True):
            sizes[size] += orbit * count  # in Python's integers: totals pass 2^64 at N = 9
        return {
            "fibres": [[str(size), str(count)] for size, count in sizes.items()],
            "evaluated": evaluated,
            "twin_order": extension.twin_order,
            "twins": extension.twins,
        }
