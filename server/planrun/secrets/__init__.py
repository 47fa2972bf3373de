"""Finds secrets in files and masks them in text."""
