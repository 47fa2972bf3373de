"""What uv, Poetry and pip projects share."""
