"""Finds out why a command failed, where the cause is something that it lacks and not the code."""
