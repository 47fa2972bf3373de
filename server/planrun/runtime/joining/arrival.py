"""Finds a run's work on a branch that somebody else has merged it into."""

from pathlib import Path

from planrun.engine.state.run import Run
from planrun.repo.landing.arrival import changes_more_than, landed_as


def arrival(run: Run, commit: str, tip: str) -> str | None:
    """The commit up to `tip` that has the work of the run's `commit`."""
    root, plan = Path(run.origin.checkout), run.origin.plan
    found = landed_as(root, run.fork, commit, tip, plan)
    pushed = run.push.commit if run.push and found not in (None, commit) else commit
    # A branch with all of the last push also has whatever the run has taken back since.
    if changes_more_than(root, pushed, commit, plan) and landed_as(
        root, run.fork, pushed, tip, plan
    ):
        return landed_as(root, pushed, commit, tip, plan)
    return found
