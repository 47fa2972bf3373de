"""Questions about a task whose answers emit no event: verdicts, gates, files, the checkout."""
