"""Run a function's syntax tree on traced values.

statements.py   its statements, both arms of an `if` at once
expressions.py  its expressions
calls.py        what may be called, and which attributes may be read
sourceless.py   does without the tree, where Python no longer has the source
"""
