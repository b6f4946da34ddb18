"""Read and write matrices, lists of minors, data tables, graphs and baskets, exactly (docs/formats.md).

A file passes through three steps, and each refuses what it could read in two ways:

1. The container gives a `grid` of text cells, or a JSON document. `source` opens the file, and `content`
   picks among `binary`, `delimited`, `documents`, `matrix_market`, `pasted` and `pasted_latex`.
2. `layout` finds the titles, the header and the row names. `printouts` first completes a printed covariance.
3. A reader makes the object: `matrices`; `tables`; `graphs`, with `edge_lists`; `minor_lists`, with
   `subset_keys` and `full_lists`; `baskets`, with `basket_tables`, and `basket_lines`, `basket_bits` and
   `short_cells` for streaming.

`spelling`, `symbols` and `rounding` deal with entries, `cells` and `numbering` with names, and `options` with
what the user says. `writers` goes the other way.
"""

import lazy_loader

# The public names are listed in __init__.pyi. Each is imported when it is first used.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
