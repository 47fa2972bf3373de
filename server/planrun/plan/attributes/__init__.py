"""A task's `key: value` lines: their syntax, values, placement and misspellings.

Knows nothing of other tasks, so dependencies leave here as they were written.
"""
