"""Settings from the user, the repository, the plan and flags; and what a project's files imply.

Knows nothing of runs or git, and starts no process.
"""
