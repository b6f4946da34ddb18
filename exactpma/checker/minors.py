"""Facts about the principal minors of one matrix, or of two."""

from collections.abc import Iterator
from itertools import product

from .fields import Fields, number_text
from .limits import Rejected, in_budget, require
from .matrices import (
    Forest,
    Matrix,
    components,
    determinant,
    members,
    principal_minors,
    submatrix,
    transposed,
)
from .radicals import Number, bounded, radical, simplest

SubsetValues = dict[tuple[int, ...], Number]


def read_values(fields: Fields, key: str) -> SubsetValues:
    """A list of {subset, value}, in the order of the file."""
    values: SubsetValues = {}
    for entry in fields.objects(key):
        subset = tuple(sorted(entry.subset("subset")))
        require(subset not in values, f"{entry.place('subset')} is listed twice")
        values[subset] = entry.number("value")
    require(values, f"{fields.place(key)} is empty")
    return values


def value_lines(fields: Fields, values: SubsetValues) -> Iterator[str]:
    """A short list, on a line of its own."""
    if 0 < len(values) <= 16:
        yield "  " + ", ".join(f"{fields.braced(subset)} = {number_text(x)}" for subset, x in values.items())


def check_minors(fields: Fields) -> Iterator[str]:
    kernel, complete = fields.matrix("kernel"), (1 << fields.n) - 1

    def compare(subset: tuple[int, ...], actual: Number, stated: Number) -> None:
        if actual != stated:
            raise Rejected(
                f"the minor on {fields.braced(subset)} is {number_text(actual)}, not {number_text(stated)}"
            )

    if fields.has("all_minors"):
        texts = fields.get("all_minors", list)
        require(len(texts) == complete, f"all_minors must hold 2^{fields.n} - 1 values")
        values, table = {}, principal_minors(kernel)
        for mask, text in enumerate(texts, 1):
            stated = fields.to_number(text, "all_minors")
            if stated != table[mask] or complete < 16:
                compare(tuple(members(mask)), table[mask], stated)
                values[tuple(members(mask))] = stated
        yield f"all {complete:,} principal minors are as listed"
        yield from value_lines(fields, values)
        return
    values = read_values(fields, "minors")
    for subset, stated in values.items():
        compare(subset, determinant(submatrix(kernel, subset)), stated)
    yield f"{len(values):,} of the 2^{fields.n} - 1 principal minors are as listed"
    yield from value_lines(fields, values)


def check_inequivalence(fields: Fields) -> Iterator[str]:
    subset = fields.subset("subset")
    stated = fields.numbers("minors")
    in_a, in_b = (determinant(submatrix(fields.matrix(key), subset)) for key in "ab")
    found = f"the minor on {fields.braced(subset)} is {number_text(in_a)} in a and {number_text(in_b)} in b"
    require(stated == [in_a, in_b], f"{found}, which is not what is listed")
    require(in_a != in_b, found)
    yield f"a and b are not equivalent: {found}"


def check_equivalence(fields: Fields) -> Iterator[str]:
    method = require_same_minors(fields, fields.matrix("a"), fields.matrix("b"))
    yield f"a and b are equivalent: every principal minor agrees ({method})"


def require_same_minors(fields: Fields, a: Matrix, b: Matrix) -> str:
    """Check `blocks`.

    A minor is a polynomial in the diagonal and in the sums, one for each set of items, of the products round
    the directed cycles on that set. The blocks are glued like a tree, and cover every entry that lies on a
    cycle, so each cycle lies inside one block. There, cut-transposes and a similarity, or a sweep, make those
    sums agree.
    """
    for i in range(fields.n):
        if a[i][i] != b[i][i]:
            raise Rejected(f"the minors on {fields.braced([i])} differ")
    a, b = _on_cycles(a), _on_cycles(b)
    glued, covered, similar, swept = Forest(), [1 << i for i in range(fields.n)], 0, 0
    cuts = 0
    for block in fields.objects("blocks"):
        items = block.subset("subset")
        label = f"block {similar + swept}"
        require(all(glued.join(label, i) for i in items), "the blocks overlap in a cycle")
        mask = sum(1 << i for i in items)
        for i in items:
            covered[i] |= mask
        first, second = submatrix(a, items), submatrix(b, items)
        if block.has("scales"):
            for names in block.get("cuts", list) if block.has("cuts") else ():
                side = set(block.to_subset(names, block.place("cuts")))
                require(side <= set(items), f"{block.place('cuts')} leaves its block")
                first = _cut_transposed(first, [k for k, i in enumerate(items) if i in side])
                cuts += 1
            _require_similar(block, transposed(first) if block.get("transposed", bool) else first, second)
            similar += 1
        else:
            agree = principal_minors(first) == principal_minors(second)
            require(agree, f"some minor inside {fields.braced(items)} differs")
            swept += 1
    for i, j in product(range(fields.n), repeat=2):
        if in_budget() and (a[i][j] or b[i][j]) and not covered[i] >> j & 1:
            raise Rejected(f"no block holds the pair {fields.braced([i, j])}")
    after = f", after {cuts} cut-transpose{'s' * (cuts > 1)}" if cuts else ""
    return (
        f"equal diagonals; blocks by diagonal similarity: {similar}{after}; by comparing every minor: {swept}"
    )


def _cut_transposed(matrix: Matrix, side: list[int]) -> Matrix:
    """[[M, p qᵀ], [u vᵀ, N]] as [[M, p uᵀ], [q vᵀ, Nᵀ]], with the side last.

    The determinant is det M det N - (vᵀ adj(M) p)(qᵀ adj(N) u) for both, and so for each principal submatrix.
    """
    rest = sorted(set(range(len(matrix))) - set(side))
    p, q = _factors([[matrix[i][j] for j in side] for i in rest])
    v, u = _factors([[matrix[j][i] for j in side] for i in rest])
    result = [list(row) for row in matrix]
    for j, q_j, u_j in zip(side, q, u, strict=True):
        in_budget()
        for k in side:
            result[j][k] = matrix[k][j]
        for i, p_i, v_i in zip(rest, p, v, strict=True):
            result[i][j], result[j][i] = bounded(p_i * u_j), bounded(q_j * v_i)
    return result


def _factors(block: Matrix) -> tuple[list[Number], list[Number]]:
    """A column, and a row whose first entry that is not zero is 1, that multiply to the block."""
    first = next(filter(any, block), [])
    require(first, "a cut has a block with no entry")
    place = next(j for j, entry in enumerate(first) if entry)
    inverse = simplest(radical(first[place]).inverse)
    row = [bounded(entry * inverse) for entry in first if in_budget()]
    rank_one = all(line == [line[place] * entry for entry in row] for line in block if in_budget())
    require(rank_one, "a cut has a block of rank 2 or more")
    return [line[place] for line in block], row


def _require_similar(block: Fields, a: Matrix, b: Matrix) -> None:
    scales, place = block.numbers("scales"), block.place("scales")
    require(len(scales) == len(a) and all(scales), f"{place} must hold a non-zero number for each item")
    pairs = product(range(len(a)), repeat=2)
    similar = all(scales[i] * a[i][j] == b[i][j] * scales[j] for i, j in pairs if in_budget())
    require(similar, f"{place} does not turn the first matrix into the second")


def _on_cycles(matrix: Matrix) -> Matrix:
    return [
        [entry if mask >> j & 1 else 0 for j, entry in enumerate(row)]
        for row, mask in zip(matrix, components(matrix), strict=True)
        if in_budget()
    ]
