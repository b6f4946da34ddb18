"""Public names that lower packages define. They pass through here, as lazy_loader stays in one package."""

from exactpma.implications.enumeration import Gaussoids, gaussoids
from exactpma.implications.questions import Implication, Realisation, implies, realise
from exactpma.numbers.logarithms import log
from exactpma.numbers.reals import Enclosure, Real

__all__ = [
    "Enclosure",
    "Gaussoids",
    "Implication",
    "Real",
    "Realisation",
    "gaussoids",
    "implies",
    "log",
    "realise",
]
