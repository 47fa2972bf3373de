"""A task's `key: value` lines: their syntax, values, placement and misspellings.

Knows nothing of other tasks, so the ids in `dependsOn` are not resolved here.
"""
