"""Builds each task from its place in the text: id, attributes, dependencies and fingerprint."""
