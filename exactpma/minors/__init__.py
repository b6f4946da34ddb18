"""All the principal minors of a matrix at once.

engine.py   the public functions, which choose a method
table.py    `Minors`, and the plain reference: one determinant for each subset
listing.py  a table as text
small.py    up to seven items, by shared Laplace expansions; low orders, by Sylvester's identity
family.py   integer determinants with a bound on their size, which is what the compiled path takes
packed.py   the compiled path's tables and sweeps
blocks.py   runs that path a block of subsets at a time, and turns residues into integers
schur.py    the recursion modulo one prime; lanes.py has its vector arithmetic

Numba is loaded only with packed.py, which a table of about 2^16 minors first repays. The compiled path:

1. Each row is scaled to integers, which multiplies each minor by a known positive number.
2. Modulo a prime below 2^30, the Schur complement on a subset serves all its supersets, so a minor costs
   about five multiplications, done sixteen at a time. A block of 2^14 subsets fits in a core's cache.
3. Inside a block a zero pivot is replaced by 1, and the excess is subtracted afterwards, by linearity in the
   row. Between blocks, a singular submatrix of corank r is shifted r + 1 times, and the true values are
   interpolated. So no prime is unlucky, and low rank is no special case.
4. Primes are taken until their product is four times Hadamard's bound, so the residues fix each integer.
   The bound is taken for each tile of 64 subsets, so minors of few rows take fewer primes.
5. The residues become mixed-radix digits, four bytes for every 30 bits. Signs are read from the digits, and a
   Python number is built only when a value is asked for.

Square roots go by a diagonal similarity to a rational matrix, where there is one. Gaussian rationals go
modulo primes in which -1 has a root, and a prime field reduces the integer minors. Other entries, and minors
of over 120,000 bits, take the reference.
"""

from exactpma.minors.engine import count_signs, first_with_sign, principal_minors
from exactpma.minors.table import Minors

__all__ = ["Minors", "count_signs", "first_with_sign", "principal_minors"]
