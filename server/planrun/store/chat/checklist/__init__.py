"""Where a conversation's checklist is kept: in a Markdown file, or in a SQL table."""
