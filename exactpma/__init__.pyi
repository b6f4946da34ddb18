from . import (
    census as census,
    claims as claims,
    dpp as dpp,
    graphical as graphical,
    graphs as graphs,
    io as io,
    minors as minors,
    pma as pma,
    spaces as spaces,
)
from .claims import (
    assume as assume,
    claim as claim,
    maximise as maximise,
    minimise as minimise,
    note as note,
    search as search,
    statistic as statistic,
    tally as tally,
    verify as verify,
)
from .graphical import cmit as cmit
from .ideals import relations as relations
from .io import read_matrix as read_matrix, read_minors as read_minors
from .linalg.kernel import Kernel as Kernel, Matrix as Matrix
from .linalg.spectra import majorises as majorises
from .minors import Minors as Minors, principal_minors as principal_minors
from .numbers.algebraic import Surd as Surd
from .numbers.conversion import root as root, sqrt as sqrt
from .pma import equivalent as equivalent, solve_pma as solve_pma
from .runtime.errors import (
    CertificateWarning as CertificateWarning,
    ExactPMAError as ExactPMAError,
    ExactPMAWarning as ExactPMAWarning,
    InputError as InputError,
    InputWarning as InputWarning,
    LimitError as LimitError,
    RunError as RunError,
    RunWarning as RunWarning,
    StatisticalWarning as StatisticalWarning,
    TracerError as TracerError,
)

__version__: str
