from .admissibility import check_admissible as check_admissible
from .cuts import cut_transpose as cut_transpose, find_cuts as find_cuts
from .cycle_sums import cycle_sum as cycle_sum, decomposition as decomposition, travelings as travelings
from .equivalence import equivalent as equivalent
from .parameters import admissible_for as admissible_for
from .properties import (
    check_condition3 as check_condition3,
    check_dense as check_dense,
    check_identifiable as check_identifiable,
    check_signed as check_signed,
)
from .result import Contradiction as Contradiction, SolveResult as SolveResult
from .signed.algorithm1 import solve_dense as solve_dense
from .signed.solutions import SignSystem as SignSystem
from .solver import solve_pma as solve_pma
