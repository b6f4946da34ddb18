"""Fano's lower bounds on the samples that any method needs to learn a graph drawn from G(p, c/p).

Each is the graph's entropy over what one sample can tell, both per node. They are necessary conditions as p
grows; no finite-p guarantee comes with them.
"""

from dataclasses import dataclass
from fractions import Fraction

from flint import arb

from exactpma.graphical.regimes.walk_summability import checked_alpha
from exactpma.numbers.logarithms import LogSum, log
from exactpma.numbers.rationals import format_rational, rational
from exactpma.numbers.reals import Enclosure, Real, ball, enclose
from exactpma.runtime.arguments import NumberLike, whole
from exactpma.runtime.errors import InputError, quoted


@dataclass(frozen=True)
class SampleBounds:
    """`slides` counts c log p for the graph's entropy, and `journal` counts (p - 1) H(c/p).

    `larger` is "slides", "journal" or "equal", decided exactly. `cmit_order` encloses log(p) / j_min^4, the
    order of the samples that suffice for CMIT, whose constant factor is not known.

    Examples
    --------
    >>> sample_bounds(1000, 10).larger
    'slides'
    """

    p: int
    degree: Fraction
    alphabet: int | None
    alpha: Fraction | None
    slides: Enclosure
    journal: Enclosure
    larger: str
    cmit_order: Enclosure | None

    def __str__(self) -> str:
        lines = [
            f"slides' form   n >= {self.slides}",
            f"journal form   n >= {self.journal}",
            f"samples that any method needs, as p grows, for {self.setting}",
        ]
        if self.cmit_order is not None:
            lines.append(f"CMIT needs of the order of log(p) / Jmin^4, in {self.cmit_order}")
        return "\n".join(lines)

    @property
    def setting(self) -> str:
        model = (
            f"{self.alphabet} values a variable"
            if self.alpha is None
            else f"a Gaussian model with alpha = {format_rational(self.alpha)}"
        )
        return f"G(p, c/p) with p = {self.p:,}, c = {format_rational(self.degree)} and {model}"


def sample_bounds(
    p: int,
    degree: NumberLike,
    *,
    alphabet: int | None = None,
    alpha: NumberLike | None = None,
    j_min: NumberLike | None = None,
) -> SampleBounds:
    """Both bounds, for a discrete model (binary by default) or, given `alpha`, a walk-summable Gaussian one.

    Parameters
    ----------
    p, degree
        The p and c of G(p, c/p).
    alphabet
        The number of values of a discrete variable.
    alpha, j_min
        The walk-summability bound, and the weakest coupling.

    Returns
    -------
    A `SampleBounds`.

    Raises
    ------
    InputError
        A number is out of its range, or both `alphabet` and `alpha` are given.

    References
    ----------
    Anandkumar, Tan and Willsky, *High-Dimensional Graphical Model Selection* (slides). The journal form
    is from their papers in JMLR 13 and the Annals of Statistics 40 (2012).

    Examples
    --------
    >>> bounds = sample_bounds(1000, 10)
    >>> bounds.slides.strings(3), bounds.journal.strings(3), bounds.larger
    (('49.8', '49.9'), ('40.3', '40.4'), 'slides')
    """
    p = whole("p", p, 2)
    if not 0 < (degree := rational("degree", degree)) <= p:
        raise InputError(
            f"degree is {quoted(degree)}; c/p is a probability, so give more than 0 and at most p"
        )
    bound = None
    if alpha is None:
        alphabet = 2 if alphabet is None else whole("alphabet", alphabet, 2)
    elif alphabet is None:
        bound = checked_alpha(alpha)
    else:
        raise InputError("alphabet is for discrete models and alpha for Gaussian ones; give only one")
    weakest = None if j_min is None else rational("j_min", j_min)
    if weakest is not None and weakest <= 0:
        raise InputError(f"j_min is {quoted(weakest)}; give more than 0")

    def information_in_a_sample() -> arb:
        if bound is None:
            return 2 * arb(alphabet).log()
        return (2 * arb.pi() * arb.const_e() * ball(1 / (1 - bound) + 1)).log()

    def samples(entropy: Real) -> Enclosure:
        return enclose(lambda: entropy.ball() / information_in_a_sample())

    rough, full = log(p) * degree, _binary_entropy(degree / p) * (p - 1)
    larger = ("journal", "equal", "slides")[rough.compare(full) + 1]
    order = None if weakest is None else enclose(log(p) / weakest**4)
    return SampleBounds(p, degree, alphabet, bound, samples(rough), samples(full), larger, order)


def _binary_entropy(chance: Fraction) -> LogSum:
    return sum((log(1 / share) * share for share in (chance, 1 - chance) if share), log(1))
