"""Finds a run's work on a branch that somebody else has merged it into."""

from pathlib import Path

from planrun.engine.state.run import Run
from planrun.repo.landing.arrival import changes_more_than, landed_as


def arrival(run: Run, commit: str, tip: str) -> str | None:
    """The commit up to `tip` that has the work of the run's `commit`."""
    root, plan = Path(run.origin.checkout), run.origin.plan
    found = landed_as(root, run.fork, commit, tip, plan)
    if run.push is None or found in (None, commit):
        return found
    pushed = run.push.commit
    has_moved_on = changes_more_than(root, pushed, commit, plan)
    # A branch with all of the last push also has whatever the run has taken back since.
    if has_moved_on and landed_as(root, run.fork, pushed, tip, plan):
        return landed_as(root, pushed, commit, tip, plan)
    return found
