"""What does an attempt: supervised processes, and the prompts and reports of agents.

Knows nothing of git, the journal or what a result will mean for the run.
"""
