from .cycles import (
    CycleBasis as CycleBasis,
    cycle_sparsity as cycle_sparsity,
    positive_cycle_basis as positive_cycle_basis,
)
from .families import random_graph as random_graph
from .matrices import adjacency as adjacency, laplacian as laplacian
from .separators import (
    LocalSeparation as LocalSeparation,
    girth as girth,
    local_separation as local_separation,
    local_separator as local_separator,
    separates as separates,
)
from .signed import SignedGraph as SignedGraph
