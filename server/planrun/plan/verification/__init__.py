"""The checks that a plan gives in its own words."""
