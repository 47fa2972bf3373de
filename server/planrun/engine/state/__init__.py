"""A run's state, and how each event changes it."""
