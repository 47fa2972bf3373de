"""The smallest edits that put ticks, skips and notes into a plan's text."""
