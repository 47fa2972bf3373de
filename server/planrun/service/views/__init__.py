"""A run's state in words, and the actions that it offers."""
