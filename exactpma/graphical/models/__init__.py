"""Joint laws, from parameters or from data.

model.py          what all models share: names, and questions about three sets of variables
variables.py      variables by index and by name, and graphs on them
answers.py        the answer to one question, with the p-value of a sample
gaussian.py       Gaussian laws, and the ways to make one
covariances.py    the checks on a covariance, and independence from its minors
equations.py      structural equations on a DAG
finite.py         what Ising and discrete models share
discrete.py       the law of a table of labels
ising.py          Ising models
state_sums.py     sums over the states of an Ising model
irrationals.py    the exact numbers that square roots and rational couplings give
observations.py   data as columns: labels, counts and missing cells
moments.py        the exact sample covariance
array_sums.py     its fast path for float arrays
numeric_table.py  covariances under weights, factors and pairwise deletion
sampling.py       samplers, in floating point
random_models.py  random models on a given graph
"""
