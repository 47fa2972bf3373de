"""`verify`, `cleanup`, `recover` and `doctor`."""
