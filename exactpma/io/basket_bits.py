"""Collect baskets as bits, while their items are still being discovered."""

import numpy as np
from numpy.typing import NDArray

from exactpma.runtime.errors import LimitError
from exactpma.runtime.limits import MAX_ITEMS, require_memory

END = -1
"""The code that closes a basket."""
NOTHING = -2
"""The code of an empty cell."""

_BLOCK = 1 << 14


class BasketBits:
    """Takes baskets as codes: each item's number, in order of first mention, and END after each basket."""

    def __init__(self) -> None:
        self.codes: dict[str, int] = {}
        self.count = 0
        self.repeats = 0
        self.blank_lines = 0
        self._blocks: list[NDArray[np.uint8]] = []
        self._pending = np.zeros((0, 0), dtype=np.bool_)  # fewer than 8 baskets, which fill no byte yet

    def code(self, name: str) -> int:
        if name not in self.codes and len(self.codes) == MAX_ITEMS:
            raise LimitError(
                f"there are more than the limit of {MAX_ITEMS:,} different items; keep the common ones, "
                "or give --row-names if each line starts with the basket's number"
            )
        return self.codes.setdefault(name, len(self.codes))

    def add(self, codes: NDArray[np.int16]) -> None:
        ends = np.flatnonzero(codes == END)
        start = 0
        for first in range(0, len(ends), _BLOCK):
            block = ends[first : first + _BLOCK]
            self._add_block(codes[start : block[-1] + 1], np.diff(block, prepend=start - 1))
            start = block[-1] + 1
        size = len(self.codes) * self.count // 8
        require_memory(3 * size, f"holding {self.count:,} baskets", "use a part of them")

    def _add_block(self, codes: NDArray[np.int16], lengths: NDArray[np.intp]) -> None:
        items, waiting = self._pending.shape
        total = waiting + len(lengths)
        # Two spare rows at the end take END and NOTHING, which saves filtering them out.
        held = np.zeros((len(self.codes) + 2, total), dtype=np.bool_)
        held.reshape(-1)[codes.astype(np.intp) * total + np.repeat(np.arange(waiting, total), lengths)] = True
        held = held[:-2]
        self.repeats += int(np.count_nonzero(codes >= 0)) - int(np.count_nonzero(held))
        held[:items, :waiting] = self._pending
        whole = total - total % 8
        self._blocks.append(np.packbits(held[:, :whole], axis=1, bitorder="little"))
        self._pending = held[:, whole:].copy()
        self.count += len(lengths)

    def columns(self, names: list[str]) -> NDArray[np.uint64]:
        """A row of bits for each of these names, padded with zeros to whole words."""
        rows = np.zeros((len(self.codes) + 1, (self.count + 63) // 64 * 8), dtype=np.uint8)
        start = 0
        for block in [*self._blocks, np.packbits(self._pending, axis=1, bitorder="little")]:
            rows[: len(block), start : start + block.shape[1]] = block
            start += block.shape[1]
        return rows[[self.codes.get(name, -1) for name in names]].view("<u8")
