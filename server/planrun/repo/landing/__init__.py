"""Brings a run's commits into the user's checkout."""
