"""What stands behind a task's tick."""
