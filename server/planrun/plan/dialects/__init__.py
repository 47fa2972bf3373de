"""One small recogniser for each way of writing a plan. It goes by content, never by path."""
