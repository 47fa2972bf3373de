"""Finds a ticked task's evidence, checks that it still holds, and words it for a hover."""
