"""`enable_conditionals`: Python's `if`, `and`, `or` and `not` on nodes.

A function is compiled again from its source, such that it asks `runtime` about each condition.
Plain conditions behave as ever. For a node both branches are run, each adding operators that only
its samples go through, and what they assigned is then merged.
"""
