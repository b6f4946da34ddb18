"""One model of some clauses from each orbit of a group, by backtracking with unit propagation.

The model kept is the greatest of its orbit, read as a word. Each permutation remembers how far it agrees with
the assignment so far, and is dropped once its image is smaller. Those left at the end fix the model.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from exactpma.runtime.budget import Deadline

_BATCH = 4096


def orbits(
    size: int,
    clauses: Sequence[Sequence[int]],
    group: Sequence[Sequence[int]],
    compile: bool,
    deadline: Deadline,
) -> Iterator[tuple[Any, Any]]:
    """Batches of models, as rows of 0 and 1, each with the size of its orbit."""
    # The literal 2v + b says that variable v has the value b. The last variable is a constant 0, for padding.
    table = np.full((len(clauses), max(map(len, clauses), default=1)), 2 * size + 1, np.int32)
    watching: list[list[int]] = [[] for _ in range(2 * size)]
    for c, clause in enumerate(clauses):
        for place, x in enumerate(clause):
            table[c, place] = 2 * (abs(x) - 1) + (x > 0)
            watching[table[c, place] ^ 1].append(c)
    starts = np.cumsum([0, *map(len, watching)])
    problem = (
        table,
        starts,
        np.array([c for row in watching for c in row], np.int32),
        np.array(group, np.int32),
    )
    values = np.array([-1] * size + [0], np.int8)
    trail, levels = np.zeros(size, np.int32), np.zeros((size + 2, 4), np.int32)
    rivals = np.zeros((size + 2, len(group), 2), np.int32)
    rivals[0, :, 0], levels[0] = range(len(group)), (0, 1, 0, len(group))
    search, depth = _search, 0
    if compile:
        from exactpma.runtime.jit import compiled

        search = compiled(_search)
    while depth >= 0:
        deadline.check()
        models, fixing = np.zeros((_BATCH, size), np.int8), np.zeros(_BATCH, np.int64)
        depth, count = search(*problem, values, trail, levels, rivals, depth, models, fixing)
        yield models[:count], len(group) // fixing[:count]


def _search(
    table: Any, starts: Any, watching: Any, group: Any,
    values: Any, trail: Any, levels: Any, rivals: Any, depth: int, models: Any, fixing: Any,
) -> tuple[int, int]:  # fmt: skip
    """Go on until `models` is full. A level holds its variable, next value, trail length and rival count."""
    size, count = len(trail), 0
    while depth >= 0 and count < len(models):
        variable, value, head, rival_count = levels[depth]
        for t in range(head, size):
            if trail[t] == 0:
                break
            values[trail[t] - 1], trail[t] = -1, 0
        if value < 0:
            depth -= 1
            continue
        levels[depth, 1] -= 1
        values[variable], trail[head], end, alive = value, variable + 1, head + 1, True
        while alive and head < end:
            made = 2 * (trail[head] - 1) + values[trail[head] - 1]
            head += 1
            for w in range(starts[made], starts[made + 1]):
                free, last = 0, 0
                for place in range(table.shape[1]):
                    x = table[watching[w], place]
                    if values[x >> 1] < 0:
                        free, last = free + 1, x
                    elif values[x >> 1] == x & 1:
                        free = 2
                    if free > 1:
                        break
                if free == 0:
                    alive = False
                    break
                if free == 1:
                    values[last >> 1], trail[end] = last & 1, (last >> 1) + 1
                    end += 1
        kept = 0
        for r in range(rival_count if alive else 0):
            g, at = rivals[depth, r, 0], rivals[depth, r, 1]
            while at < size and values[at] >= 0 and values[at] == values[group[g, at]]:
                at += 1
            if at == size or values[at] < 0 or values[group[g, at]] < 0:
                rivals[depth + 1, kept, 0], rivals[depth + 1, kept, 1] = g, at
                kept += 1
            elif values[at] == 0:
                alive = False
                break
        if alive and end == size:
            for v in range(size):
                models[count, v] = values[v]
            fixing[count] = kept
            count += 1
        elif alive:
            while values[variable] >= 0:
                variable += 1
            depth += 1
            levels[depth, 0], levels[depth, 1], levels[depth, 2], levels[depth, 3] = variable, 1, end, kept
    return depth, count
