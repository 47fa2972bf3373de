"""The folders in which commands run: a lane, or the user's checkout."""
