"""The whole exact table with every sign read, on one thread after warm-up, at N = 20 unless stated.
FLINT and PARI/GP take one determinant a subset: on all subsets of the dense matrix, and on a uniform
sample of 20,000 for the others. The float64 peer is the same Schur recursion, compiled, and inexact. It goes
level by level through the whole table, in memory that is allocated beforehand, and reads its signs in
compiled code. Our time includes allocating."""

import random
import shutil
import subprocess
from fractions import Fraction

import numba
import numpy as np
from flint import fmpq, fmpq_mat, fmpz, fmpz_mat

from benchmarks.harness import Row, best_time, duration, in_new_process
from exactpma import Kernel, principal_minors
from exactpma.linalg.subsets import subset_of

N = 20
SAMPLE = 20_000


def random_rows(n, draw):
    rng = random.Random(n)
    return [[draw(rng) for _ in range(n)] for _ in range(n)]


def dense(n):
    return random_rows(n, lambda rng: rng.randint(-9, 9))


def matrices():
    square = np.array(dense(N))
    yield "entries in [-9, 9]", dense(N)
    yield (
        "fractions a/b, a and b to 9",
        random_rows(N, lambda rng: Fraction(rng.randint(-9, 9), rng.randint(1, 9))),
    )
    yield "rank 4", (square[:, :4] @ square[:4]).tolist()
    yield "100-digit entries", random_rows(N, lambda rng: rng.randint(-(10**100), 10**100))


def table_time(matrix, jobs=1, repeats=5):
    """Seconds a minor."""
    kernel = Kernel(matrix)
    return best_time(lambda: principal_minors(kernel, jobs=jobs).signs(), repeats) / 2**kernel.n


def flint_time(matrix, masks):
    whole = all(entry.denominator == 1 for row in matrix for entry in row)
    entries = [[fmpz(x) if whole else fmpq(x.numerator, x.denominator) for x in row] for row in matrix]
    build = fmpz_mat if whole else fmpq_mat
    subsets = [subset_of(mask) for mask in masks]
    signs = []

    def loop():
        for subset in subsets:
            value = build(len(subset), len(subset), [entries[i][j] for i in subset for j in subset]).det()
            signs.append(1 if value > 0 else -1 if value else 0)

    seconds = best_time(loop, 1, warm_up=False)
    assert signs == principal_minors(matrix).signs()[masks].tolist()
    return seconds / len(masks)


def pari_time(matrix, masks):
    literal = ";".join(",".join(map(str, row)) for row in matrix)
    script = (
        f"A=[{literal}];\nM={masks};\n"
        't=getwalltime();s=0;foreach(M,m,s+=sign(matdet(vecextract(A,m,m))));print(getwalltime()-t," ",s)\n'
    )
    done = subprocess.run(
        ["gp", "-q", "-f", "-s", "1G"], input=script, capture_output=True, text=True, check=True
    )
    milliseconds, total = map(int, done.stdout.split())
    assert total == principal_minors(matrix).signs()[masks].sum()
    return milliseconds / 1000 / len(masks)


@numba.njit(error_model="numpy")
def float_signs(matrix, minors, room, inverse, signs):
    n = len(matrix)
    minors[0] = 1
    current = matrix.copy().reshape(n, n, 1)
    for level in range(n):
        width, size = 1 << level, n - level - 1
        following = room[level % 2, : size * size * 2 * width].reshape(size, size, 2 * width)
        taken = minors[width:]
        for s in range(width):
            taken[s] = minors[s] * current[0, 0, s]
        for s in range(width if size else 0):
            inverse[s] = 1 / current[0, 0, s]
        for i in range(size):
            for j in range(size):
                old, column, row = current[i + 1, j + 1], current[i + 1, 0], current[0, j + 1]
                left_out, included = following[i, j, :width], following[i, j, width:]
                for s in range(width):
                    left_out[s] = old[s]
                    included[s] = old[s] - column[s] * row[s] * inverse[s]
        current = following
    for s in range(len(minors)):
        signs[s] = (minors[s] > 0) - (minors[s] < 0)


def float_peer():
    """The peer's time does not depend on the entries, as long as no pivot is zero."""
    matrix = np.random.default_rng(0).uniform(-1, 1, (N, N))
    arrays = np.empty(1 << N), np.empty((2, 9 << (N - 3))), np.empty(1 << (N - 1)), np.empty(1 << N, np.int8)
    float_signs(matrix, *arrays)
    assert np.isclose(arrays[0][-1], np.linalg.det(matrix))
    return lambda: float_signs(matrix, *arrays)


def side_by_side(matrix, peer, rounds):
    """Seconds a minor on one thread, on two, and for the peer. Taking turns shares out any slow spell."""
    turns = [
        (table_time(matrix, 1, 1), table_time(matrix, 2, 1), best_time(peer, 1) / 2**N) for _ in range(rounds)
    ]
    return map(min, zip(*turns, strict=True))


def speed_rows():
    sample = random.Random(0).sample(range(1, 1 << N), SAMPLE)
    floats = float_peer()
    for place, (name, matrix) in enumerate(matrices()):
        headline = place == 0
        masks = list(range(1, 1 << N)) if headline else sample
        ours, threaded, inexact = side_by_side(matrix, floats, 1 if "100" in name else 30)
        yield Row(f"{name}: time a minor", duration(ours))
        for peer, timer, target in (("FLINT", flint_time, 200), ("PARI/GP", pari_time, 100)):
            if timer is pari_time and not shutil.which("gp"):
                yield Row(f"{name}: against {peer}", "not measured: install pari-gp")
                continue
            ratio = timer(matrix, masks) / ours
            goal = (f"{target}×", ratio >= target) if headline else ()
            yield Row(f"{name}: against {peer}", f"{ratio:,.0f}× faster", *goal)
        goal = ("at most 1.5×", ours <= 1.5 * inexact) if name.startswith("fractions") else ()
        yield Row(f"{name}: against float64", f"{ours / inexact:.3g}× its {duration(inexact)}", *goal)
        yield Row(f"{name}: two threads", f"{ours / threaded:.2f}× faster", "1.8×", ours >= 1.8 * threaded)


def scale_rows():
    for n in range(16, 27, 2):
        seconds = table_time(dense(n), repeats=9 if n < 24 else 2)
        words = principal_minors(dense(n))._counts.mean()
        yield Row(f"N = {n}: time a minor", f"{duration(seconds)}, {duration(seconds / words)} a 30-bit word")
    one, two = (table_time(dense(24), jobs, repeats=9) for jobs in (1, 2))
    yield Row("N = 24: two threads", f"{one / two:.2f}× faster")
    _, peak, _ = in_new_process(f"import exactpma\nexactpma.principal_minors({dense(26)}).signs()")
    yield Row("N = 26: peak memory of the table", f"{peak:.2f} GB", "3 GB", peak < 3)

    seconds, peak, printed = in_new_process(
        "from benchmarks.bench_minors import needs_a_sweep\nfrom exactpma.pma import check_admissible\n"
        "print(check_admissible(needs_a_sweep(30)).reason)"
    )
    assert "all 2^30" in printed, printed
    yield Row(
        "N = 30: admissibility sweep, all cores", f"{peak:.2f} GB, {duration(seconds)}", "1 GB", peak < 1
    )


def needs_a_sweep(n):
    """An admissible kernel that no cheap test recognises: random signs, with ‖2K - I‖ about 1.1."""
    rng = random.Random(0)
    signs = [[rng.choice((1, -1)) * (i != j) for j in range(n)] for i in range(n)]
    entry = Fraction(f"{0.55 / np.linalg.norm(signs, 2):.3f}")
    return [[Fraction(1, 2) if i == j else entry * signs[i][j] for j in range(n)] for i in range(n)]


def small_rows():
    matrix, repeats = dense(4), range(2000)

    def seconds(table):
        return best_time(lambda: [list(table(Kernel(matrix)).values()) for _ in repeats], 5) / len(repeats)

    ours = seconds(principal_minors)
    ratio = seconds(one_flint_determinant_a_subset) / ours
    yield Row(
        "N = 4: a kernel and its table", f"{duration(ours)}, {ratio:.0f}× faster than a loop over FLINT"
    )


def complex_rows():
    rows = random_rows(N, lambda rng: complex(rng.randint(-9, 9), rng.randint(-9, 9)))
    kernels = {"complex": Kernel(rows), "Hermitian": Kernel(np.array(rows) + np.array(rows).conj().T)}
    whole = Kernel(dense(N))
    for name, kernel in kernels.items():
        ours, theirs = (best_time(lambda K=K: principal_minors(K, jobs=1), 9) for K in (kernel, whole))
        yield Row(
            f"{name}: the table, against integers", f"{ours / theirs:.1f}× the time", "5×", ours <= 5 * theirs
        )


def one_flint_determinant_a_subset(kernel):
    subsets = map(subset_of, range(1, 1 << kernel.n))
    return {subset: kernel.submatrix(subset).to_flint().det() for subset in subsets}


def rows():
    yield from small_rows()
    yield from complex_rows()
    yield from speed_rows()
    yield from scale_rows()
