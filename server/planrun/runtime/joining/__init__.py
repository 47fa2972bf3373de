"""Brings other people's commits into a run's head: by a merge, or by replaying commits."""
