"""The commands. A module has `configure(parser)` and `run(args) -> Report`, and its docstring is the help.

Where commands share a module, each has `configure_NAME` and `run_NAME`, whose docstring is the help.

claims    claims.py (verify, search), statistics.py (tally, maximise, minimise)
families  census.py, relations.py
kernels   minors.py, check.py, cycles.py, solve.py, equivalent.py, dpp/
models    ci.py, structure.py, walk_summable.py, implications.py (implies, realise, gaussoids)
learning  cmit.py, chow_liu.py, separators.py, bounds.py, experiment.py
others    recheck.py, examples.py
"""
