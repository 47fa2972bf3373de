"""Decides which effects begin next, from the first checks to the landing."""
