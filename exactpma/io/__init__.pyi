from .readers.baskets import Baskets as Baskets, read_baskets as read_baskets
from .readers.graphs import read_graph as read_graph
from .readers.matrices import read_matrix as read_matrix
from .readers.minors import read_minors as read_minors
from .readers.tables import Table as Table, read_table as read_table
from .writers import (
    write_baskets as write_baskets,
    write_graph as write_graph,
    write_matrix as write_matrix,
    write_minors as write_minors,
    write_table as write_table,
)
