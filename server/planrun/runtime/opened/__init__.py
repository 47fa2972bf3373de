"""The folders that `open` gives a person. No worker or check ever runs in one."""
