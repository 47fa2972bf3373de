"""Finds the checking commands that a repository writes down for its CI and its agents.

They are only ever offered to the user. Nothing runs one unasked.
"""
