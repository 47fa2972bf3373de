"""Puts a run's commands in the sandbox, and accounts for what that refuses or cannot stop."""
