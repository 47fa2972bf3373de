"""Speaks the Agent Client Protocol. `acp` is slow to load, so import `turn` only to take one."""
