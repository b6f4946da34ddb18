from .baskets import Baskets as Baskets, read_baskets as read_baskets
from .graphs import read_graph as read_graph
from .matrices import read_matrix as read_matrix
from .minor_lists import read_minors as read_minors
from .tables import Table as Table, read_table as read_table
from .writers import (
    write_baskets as write_baskets,
    write_graph as write_graph,
    write_matrix as write_matrix,
    write_minors as write_minors,
    write_table as write_table,
)
