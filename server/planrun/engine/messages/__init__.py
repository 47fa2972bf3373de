"""The data that enters and leaves the engine. The journal stores most of it."""
