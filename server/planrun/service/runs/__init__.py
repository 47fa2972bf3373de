"""Starts, steers and follows runs."""
