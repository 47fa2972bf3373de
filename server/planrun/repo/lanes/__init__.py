"""The git side of a lane: its worktree, and the private git that commands see."""
