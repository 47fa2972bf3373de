"""The commands, in groups. A command's docstring is its `--help`."""
