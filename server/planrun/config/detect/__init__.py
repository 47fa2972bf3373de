"""Finds a project's checks and setup commands from its files."""
