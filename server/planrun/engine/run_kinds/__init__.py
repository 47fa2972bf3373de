"""What differs between the run of a plan, of a goal and of a team.

Other code asks `kind_of(run)` the questions in `base.RunKind`, and never which kind it is.
"""

from planrun.engine.run_kinds.base import RunKind
from planrun.engine.run_kinds.goal import GoalKind
from planrun.engine.run_kinds.team import TeamKind
from planrun.engine.state.run import Run


def kind_of(run: Run) -> RunKind:
    if run.origin.goal:
        return GoalKind(run)
    if run.origin.writing:
        return TeamKind(run, run.origin.writing)
    return RunKind(run)
