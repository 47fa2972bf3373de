"""The user's plan on disk: reading it, watching it, and ticking it."""
