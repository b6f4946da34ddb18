"""The conditions under which a graph can be learned, and the samples that it takes.

walk_summability.py   Gaussian models in which far nodes have little influence
correlation_decay.py  the same regime for Ising models
bounds.py             Fano's lower bounds on the sample size
"""
