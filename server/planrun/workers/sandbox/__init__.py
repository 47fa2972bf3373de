"""Confines a command: one policy, and a backend for each way to enforce it."""
