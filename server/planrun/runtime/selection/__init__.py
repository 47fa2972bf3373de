"""Decides what goes into a commit, and accounts for all that does not."""
