"""Which symmetric kernels are admissible."""

from exactpma import Kernel, claim, spaces
from proofs_checks.signed._definitions import admissible
from proofs_checks.signed._families import SIMILARITIES

QUARTERS = ["-1/2", "-1/4", "0", "1/4", "1/2"], ["-1/4", "0", "1/4", "1/2", "3/4", "1", "5/4"]
SMALL = spaces.matrices(range(1, 5), "symmetric", *QUARTERS)
LARGER = spaces.matrices([5, 6], "symmetric", ["-1/4", 0, "1/4"], ["1/4", "1/2", "3/4"])


@claim(over=SMALL, deep=SMALL + LARGER, invariant=SIMILARITIES)
def symmetric_spectrum(K: Kernel) -> bool:
    """A symmetric K is admissible iff its eigenvalues lie in [0, 1]."""
    return admissible(K) == all(0 <= eigenvalue <= 1 for eigenvalue in K.eigenvalues())
