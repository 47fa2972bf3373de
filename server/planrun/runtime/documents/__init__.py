"""The documents that a worker needs besides the plan: rule files, and the specs that it names."""
