"""From bytes to a `CellGrid`, or to a JSON document. Nothing here knows what the cells stand for.

source.py     opens a file and gives its text; the options of every reader
content.py    tells the format, and calls one of the next four; a new text format is added here
delimited.py  CSV, TSV and columns of plain text
documents.py  JSON
pasted.py     code and LaTeX
binary.py     NumPy, MATLAB and Excel; a new binary format is added here
grid.py       the rows of cells that these give
spelling.py   the exact value of a cell
names.py      the name in a cell
"""
