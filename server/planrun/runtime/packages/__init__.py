"""A lane's installed packages: how they are made its own, and kept as setup left them."""
