"""A conversation's checklist."""
