"""The language server. Protocol types stop here, and it decides nothing about runs."""
