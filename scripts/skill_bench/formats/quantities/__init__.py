"""Reads the value that an answer gives for a label. Nothing here is ever told the true value.

tokens     a sentence as figures and words, each with its role from vocabulary
labels     where a label is mentioned, and how exactly
values     what a figure amounts to: a range, a bound, a calculation, a change
following  the value after a mention; preceding, the value before one
prose      the statements in a sentence, and their corrections
records    tables, CSV, JSON and YAML as rows; cells, the statements in those
stated     all of an answer's statements, settled into one value or a doubt
"""
