"""Finds out what a command would run, by reading the scripts and manifests that it leads to."""
