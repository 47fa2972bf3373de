"""The one process that writes a run's events and performs its effects."""
