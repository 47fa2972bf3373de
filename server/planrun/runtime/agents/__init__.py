"""Chooses an agent for a role, and runs one turn of it."""
