"""The standard LSP features, one to a module."""
