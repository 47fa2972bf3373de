"""Reads shell scripts, and makes them strict."""
