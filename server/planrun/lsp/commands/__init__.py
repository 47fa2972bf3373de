"""The `workspace/executeCommand` commands."""
