"""Markdown's blocks, lines and inline text, with no idea of tasks."""
