"""From cells to objects. Where a file can mean two things, a reader refuses it and names the option.

layout.py        finds the titles, the header and the row names, for all the readers
matrices.py      square and rectangular matrices
minors.py        lists of principal minors
tables.py        data, with a sample a row
long_tables.py   streams a long, regular table
graphs.py        graphs, with or without arrows
baskets.py       baskets of items
basket_lines.py  streams a large file of baskets
"""
