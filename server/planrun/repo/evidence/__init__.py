"""What commits say of their tasks: trailers, and the history that holds them."""
