"""Everything that is asked of git: lanes, commits, landing.

Knows nothing of runs, the journal or settings. It never changes the repository's config, and never
stashes, resets, forces or pushes in the user's checkout.
"""
