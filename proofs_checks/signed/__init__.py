"""The results of Brunel (NeurIPS 2018) on signed determinantal point processes.

probabilities  proposition_1.py, pair_covariance.py, negative_dependence.py, size_law.py
admissibility  l_ensembles.py, symmetric_spectrum.py, perturbed_diagonal.py
cycles         lemma_1.py, induced_cycles.py, short_cycles.py, condition_3.py
minors         theorem_1.py, theorem_2.py, theorem_3.py, unique_iff_diagonal.py
shared         _definitions.py, _families.py
"""
