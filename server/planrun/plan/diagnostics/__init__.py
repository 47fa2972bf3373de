"""What is wrong with a plan's text, with quick fixes."""
