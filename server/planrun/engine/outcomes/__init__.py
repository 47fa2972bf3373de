"""Turns the outcome of an effect into events."""
