from .kernels import (
    admissible as admissible,
    block_kernels as block_kernels,
    kernels_on as kernels_on,
    matrices as matrices,
    with_magnitudes as with_magnitudes,
)
from .models import ising as ising, probability_tables as probability_tables
from .networks import dags as dags, graphs as graphs, signed_graphs as signed_graphs
from .pairs import sharing_minors as sharing_minors
from .placements import every_size as every_size
from .positivity import (
    m_matrices as m_matrices,
    positive_definite as positive_definite,
    positive_semidefinite as positive_semidefinite,
    totally_nonnegative as totally_nonnegative,
    walk_summable as walk_summable,
)
from .space import Space as Space, generated as generated, of as of, product as product
from .symbols import symbolic as symbolic
