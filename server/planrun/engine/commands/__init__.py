"""Turns a person's requests, and their edits of the plan, into events."""
