"""Completion, references and renaming in a plan."""
