"""Sends notifications, and records which were sent. What they say is up to the service."""
