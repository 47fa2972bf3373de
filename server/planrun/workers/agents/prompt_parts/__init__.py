"""The parts of a prompt that are worked out from a run. `prompts.py` puts them into templates."""
