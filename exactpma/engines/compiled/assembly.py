"""Lay a program out as code for the interpreter, in four segments that run at different rates.

The outer segment runs on 64 prefixes at once, and the inner one on 64 lanes. Then, for each prefix, the
`hypothesis` segment runs, and the `rest` runs if any lane meets the first test.

An instruction is its op, its destination and its arguments. A vector register is an offset into one array.
A sum lists its terms in three runs: vector times scalar, plus vector times vector, and minus the same. A
scalar is the current prefix's lane of an outer register.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from exactpma.engines.compiled.integers import INNER, MIXED, OUTER, Integers, Term, Test, Value, needed

DOT, NEGATIVE, ZERO, ALL, XOR, SELECT, FLOORDIV, SHIFT, LOW, SPREAD, END = range(11)
_NAMES = ("dot", "negative", "zero", "all", "xor", "select", "floordiv", "shift", "low")  # in that order
_MASKS = ("negative", "zero", "all", "xor")


class Assembly:
    """`code` holds the instructions, and `starts` the offset of each segment in it."""

    def __init__(
        self,
        order: Sequence[Value],
        tests: Sequence[Test],
        words: Sequence[Value],
        integers: Integers,
        sweeping: bool,
    ) -> None:
        self._one, self._code = integers.one, list[int]()
        self._registers: dict[Value, int] = {}
        self._copies: dict[Value, int] = {}  # outer values, spread over the lanes
        self._free: list[int] = []
        self.vector_count = self.mask_count = 0
        for kind in (OUTER, INNER):
            self._registers |= {x: self._vector() for x in order if x.op == "input" and x.varies == kind}
        self._registers |= {value: self._vector() for value in order if value.op == "const"}
        self.constants = {value.low: place for value, place in self._registers.items() if value.op == "const"}

        outputs = [*(mask for mask, _ in tests), *words]
        early = set(needed([mask for mask, _ in tests[:2]]))
        self._segment = {x: max(x.varies, OUTER) - 1 + (x.varies == MIXED and x not in early) for x in order}
        self._uses = Counter(operand for value in order for operand in value.operands) + Counter(outputs)
        compared = (value.args[0] for value in order if value.op in ("negative", "zero"))
        self._fused = {value for value in compared if value.op == "dot" and self._uses[value] == 1}
        self._kept = set(outputs)  # a register that a later segment reads again and again is never reused
        self._kept |= {x for v in order for x in v.operands if self._segment[x] < min(self._segment[v], 2)}
        steps = [value for value in order if value not in self._registers and value not in self._fused]
        starts, results = [], dict[Value, int]()
        for segment in range(4):
            starts.append(len(self._code))
            self._mixed = segment >= 2
            for value in steps:
                if self._segment[value] == segment:
                    self._emit(value)
            if segment >= 2:
                self._mixed = sweeping
                wanted = outputs[: min(len(tests), 2)] if segment == 2 else outputs
                results |= {value: self._operand(value) for value in wanted}
            self._code.append(END)
        self.code, self.starts = np.array(self._code, np.int32), np.array(starts, np.int64)
        self.tests = np.array([(results[mask], -flipped) for mask, flipped in tests], np.int64).reshape(-1, 2)
        self.words = np.array([results[word] for word in words], np.int64)

    def _vector(self, fresh: bool = True) -> int:
        if self._free and not fresh:
            return self._free.pop()
        self.vector_count += 1
        return 64 * (self.vector_count - 1)

    def _mask(self) -> int:
        self.mask_count += 1
        return self.mask_count - 1

    def _operand(self, value: Value) -> int:
        """A register that holds the value in each lane."""
        if not self._mixed or value.varies != OUTER:
            return self._registers[value]
        if value not in self._copies:
            if value.op in _MASKS:
                self._copies[value] = self._mask()
                self._code += [SPREAD, self._copies[value], self._registers[value]]
            else:
                self._copies[value] = self._vector()
                one_times_value = 1, 0, 0, self._registers[self._one], self._registers[value]
                self._code += [DOT, self._copies[value], *one_times_value]
        return self._copies[value]

    def _terms(self, terms: Sequence[Term]) -> list[int]:
        runs: list[list[int]] = [[], [], []]
        for sign, a, b in terms:
            a, b = (b, a) if a.varies == OUTER or (not a.varies and b.varies != OUTER) else (a, b)
            if sign > 0 and (not b.varies or (self._mixed and b.varies == OUTER)):
                runs[0] += [self._operand(a), self._registers[b]]
            else:
                runs[1 if sign > 0 else 2] += [self._operand(a), self._operand(b)]
        return [*(len(run) // 2 for run in runs), *(place for run in runs for place in run)]

    def _emit(self, value: Value) -> None:
        read = value
        if value.op in ("negative", "zero"):
            read = value.args[0] if value.args[0] in self._fused else value
            arguments = self._terms([(1, value.args[0], self._one)] if read is value else read.args)
        elif value.op == "dot":
            arguments = self._terms(value.args)
        elif value.op in ("all", "xor"):
            arguments = [len(value.args)]
            arguments += (x for mask, flip in value.args for x in (self._operand(mask), -flip))
        else:
            arguments = [self._operand(arg) if isinstance(arg, Value) else arg for arg in value.args]
        for operand in read.operands:
            self._uses[operand] -= 1
            is_temporary = operand not in self._kept and operand.op not in ("input", "const", *_MASKS)
            if is_temporary and not self._uses[operand]:
                self._free.append(self._registers[operand])
        self._registers[value] = self._mask() if value.op in _MASKS else self._vector(value in self._kept)
        self._code += [_NAMES.index(value.op), self._registers[value], *arguments]
