"""Floats propose cases that may refute a formula, or make a number large. Nothing here decides an answer.

proposals.py    `Climb`: from a random chart, uphill in floats, to small rationals
charts.py       the unknowns with their values, and a parametrisation that meets some of the hypotheses
landscape.py    a chart's conditions and aim as a compiled program on floats, and annealing on it
optimisers.py   an interior-point method and an evolution strategy, for real parameters
graph_moves.py  the starts and steps of a walk on graphs, which needs no formula
"""
