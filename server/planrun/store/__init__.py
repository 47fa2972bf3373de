"""What lasts on disk: the journal with its inbox, locks, and each run's files.

Knows what events look like, but not what they mean, and nothing of git or processes.
"""
