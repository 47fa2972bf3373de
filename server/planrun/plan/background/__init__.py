"""The text outside a plan's tasks, and which of it each task's worker needs."""
