"""Runs that a chat agent starts."""
