"""Exact checks for principal minors, signed determinantal point processes and graphical models.

cli/           the command line, which __main__.py starts
io/, present/  files in and out; LaTeX, pictures and HTML
claims/        conjectures: running them, and their verdicts
census/        counts of matrices and of their minors
ideals.py      polynomial relations among minors
certificates/  writes certificates; checker/ verifies them, and imports nothing from the rest
engines/       runs a formula over the cases of a space
spaces/        families of cases, and their symmetries
tracing/       from a user's function to a formula
dpp/           determinantal point processes
pma/           a matrix from its principal minors; the properties of a kernel
graphical/     Gaussian, Ising and discrete models
implications/  which Gaussian independences imply which
prover/        decides a formula for all real values
minors/        all principal minors at once
graphs/        cycles and separators
formula/       a claim as data
linalg/        matrices, and their determinants
numbers/       exact numbers
examples/      the manual's sample files
runtime/       errors, limits, deadlines, files and workers
"""

import lazy_loader

__version__ = "0.3.0"

# The public names are listed in __init__.pyi. Each is imported when it is first used.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
