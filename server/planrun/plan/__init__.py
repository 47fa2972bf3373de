"""Parses text into a `Plan`, and computes the smallest edits to that text.

Knows nothing of files, git, runs or editors, and never raises on any text.
"""
