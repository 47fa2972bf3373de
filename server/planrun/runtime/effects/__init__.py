"""One module for each effect that the engine can begin."""
