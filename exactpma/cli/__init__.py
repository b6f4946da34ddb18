"""The command line: it parses, calls and renders.

main.py     the table of commands, the time limit and the exit status
options.py  the options that commands share
inputs.py   the options for reading files; matrices, and items by their names
models.py   a graphical model from a file
report.py   what a command hands back, and how its files and its answer are written
commands/   the commands
"""
