"""Plans apart from their runs: finding, linting and completing them."""
