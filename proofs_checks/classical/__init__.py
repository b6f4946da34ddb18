"""Classical results. Most are proved for all real entries at the sizes given.

determinants.py  sums, products and entrywise products
eigenvalues.py   symmetric matrices, and the Laplacians of graphs
minors.py        the principal minors of one matrix
griffiths.py     correlations in a ferromagnet
"""
