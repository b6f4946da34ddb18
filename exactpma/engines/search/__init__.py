"""Floats propose cases that may refute a formula, or make a number large. Nothing here decides an answer.

proposals.py  `climb`: from a random chart, by annealing or an evolution strategy, to small rationals
charts.py     the unknowns with their values, and a parametrisation that meets some of the hypotheses
landscape.py  a chart's conditions and aim as a compiled program on floats, and annealing on it
"""
