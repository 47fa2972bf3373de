"""`verify`, `cleanup` and `recover`."""
