"""Finds the projects in a repository, and each one's setup and checks."""
