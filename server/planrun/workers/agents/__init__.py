"""The agent programs that planrun knows, what they are told, and what they report."""
