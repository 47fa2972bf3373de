"""Runs one command under a supervisor that outlives the controller."""
