"""Text in, a `Plan` out, and the smallest edits back.

Knows nothing of files, git, runs or editors, and never raises on any text.
"""
