"""Results for a paper: LaTeX, pictures and an HTML report. Users' text stays text in all three.

latex.py     numbers, matrices and tables in LaTeX
verdicts.py  verdicts, counterexamples and proofs in LaTeX
html.py      the same as one self-contained web page
charts.py    pictures of numbers, for `--plot`
networks.py  pictures of graphs, and where their nodes go
canvas.py    a figure that is saved whole or not at all
"""

import lazy_loader

# The names are listed in __init__.pyi. Each is imported when it is first used.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
