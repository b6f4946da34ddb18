"""What every layer needs to run.

- `errors`, `limits`: bad input, and the limits on numbers and memory
- `arguments`: checks of plain arguments, and the names of the types that public functions accept
- `budget`: deadlines that loops poll, and how many cores to use
- `children`: a function in a fresh process, with a deadline
- `supervisor`: the time limit of a whole command, held from another process
- `progress`, `wording`: bars, and the notice of compiling; counts, long lists and tables in plain text
- `jit`, `vectors`: compilation and vector instructions
- `libraries`: NumPy, NetworkX and SymPy, imported on first use
- `atomic`, `checkpoints`, `watching`: files written whole, saved work, and the files that it rests on
- `threads`, `workers`: work spread over cores and machines
"""
