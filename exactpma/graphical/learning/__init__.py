"""Learning a graph from a model or from data.

thresholding.py     `cmit`, and the thresholds that recover a graph
statistics.py       the exact statistics that it thresholds
learned.py          the results
search.py           the search for separating sets, exactly: the reference
filtered_search.py  the same search behind a compiled filter
gaussian_filter.py  that filter for Gaussian models
discrete_filter.py  that filter for tables
ising_filter.py     the search behind float bounds, for Ising models
trees.py            the Chow-Liu tree
adapters.py         exact oracles for causal-learn and pgmpy
experiment.py       a simulation of how often CMIT recovers a graph
"""
