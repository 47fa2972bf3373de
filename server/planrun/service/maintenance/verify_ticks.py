"""`planrun verify`: checks again, on HEAD, the tasks that a plan shows as done."""

import json
import time
from collections import Counter
from collections.abc import Callable, Mapping
from pathlib import Path

from planrun.engine.messages.values import CheckResult
from planrun.engine.rules.evidence import Evidence
from planrun.engine.rules.verdicts import describe_failure
from planrun.errors import PlanrunError
from planrun.plan.model import Plan, Task
from planrun.repo.queries import commit_named
from planrun.runtime.plan_file.read import require_no_errors
from planrun.runtime.runs.repository import Repository
from planrun.runtime.tick_checks import keep_results, run_checks
from planrun.service.evidence.boxless import boxless_records, standing
from planrun.service.evidence.landed import landed_work, recent_handles
from planrun.service.evidence.tick_checks import TickCheck
from planrun.service.plans.lint import read_plan
from planrun.service.plans.workspace import repository_for
from planrun.service.runs import send
from planrun.service.text import one_line, plain
from planrun.workers.process.terminal import drawn


def check_ticks(path: Path, say: Callable[[str], None] = lambda _: None) -> list[TickCheck]:
    """Says how each check ends, and changes no tick. The results are kept, for editors to flag."""
    send.require_may_steer()
    plan = read_plan(path)
    require_no_errors(plan, path)
    repository = repository_for(path)
    if (commit := commit_named(repository.root, "HEAD")) is None:
        raise PlanrunError(
            f"The repository at {repository.root} has no commit to verify. Make one first."
        )
    unticked = standing(boxless_records(repository, path, plan))
    if not (ticked := [task for task in plan.tasks if task.done or task.id in unticked]):
        return []
    results = []
    stated = _stated_that_passed(repository, path, plan, ticked, unticked)
    commands = (command for of_task in stated.values() for command in of_task)
    for result in run_checks(repository, path, plan, ticked, commit, commands):
        say(f"{result.status}: {one_line(result.command)}")
        results.append(result)
    checks = [_tick_check(task, commit, results, stated.get(task.id, [])) for task in ticked]
    keep_results(repository, path, json.dumps([check._asdict() for check in checks]))
    return checks


def tick_check_summary(checks: list[TickCheck]) -> str:
    if not checks:
        return "No task is ticked, so there is nothing to verify."
    counts = Counter(check.verdict for check in checks)
    return (
        f"Of the ticks, on {checks[0].commit[:7]}: {counts['holds']} hold, "
        f"{counts['broken']} no longer hold, {counts['unchecked']} have no check."
    )


def _stated_that_passed(
    repository: Repository,
    path: Path,
    plan: Plan,
    tasks: list[Task],
    unticked: Mapping[str, Evidence],
) -> dict[str, list[str]]:
    """By task. A stated check that never passed for it may be wrong, and says nothing of a tick."""
    stated = {t.id: (*t.spec.stated_checks, *plan.stated_checks) for t in tasks}
    if not (ids := {name for name, checks in stated.items() if checks}):
        return {}
    landed = landed_work(repository.checkout, path, plan, recent_handles(repository, path), ids)
    evidence = {name: found.evidence for name, found in landed.items()} | {**unticked}
    return {
        name: [each.command for each in stated[name] if each.command in found.checks]
        for name, found in evidence.items()
    }


def _tick_check(
    task: Task, commit: str, results: list[CheckResult], stated: list[str]
) -> TickCheck:
    known = (task.id, one_line(task.spec.title), task.spec.fingerprint, commit, time.time())
    own = [result for result in results if result.command in (*task.spec.explicit_checks, *stated)]
    shared = [result for result in results if result.source == "plan" and result.status != "empty"]
    for result in (*own, *shared):
        if result.status != "passed":
            reason = plain(describe_failure(result))
            return TickCheck(*known, "broken", reason, plain(drawn(result.output)))
    if own or shared:
        return TickCheck(*known, "holds")
    return TickCheck(*known, "unchecked", "It has no check.")
