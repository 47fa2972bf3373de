"""Checks again, on HEAD, the tasks that a plan shows as done."""

import json
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import asdict, dataclass
from hashlib import sha256
from pathlib import Path
from typing import Literal

from planrun.engine.messages.events import RunStarted
from planrun.engine.messages.values import CheckResult, Origin
from planrun.engine.rules.verdicts import describe_failure
from planrun.engine.state.apply import new_run
from planrun.errors import PlanrunError
from planrun.plan.model import Task
from planrun.repo import history
from planrun.repo.git import Git
from planrun.runtime.effects.recheck import recheck
from planrun.runtime.plan_file import watch
from planrun.runtime.plan_file.read import require_no_errors
from planrun.service.plans import lint
from planrun.service.repository import Repository
from planrun.service.runs import send
from planrun.service.text import one_line, plain
from planrun.store.atomic_write import write_atomically


@dataclass(frozen=True, slots=True)
class Standing:
    task: str
    title: str
    fingerprint: str
    commit: str
    at: float
    verdict: Literal["holds", "broken", "unchecked"]
    reason: str = ""
    output: str = ""


def verify(path: Path, on_check: Callable[[CheckResult], None] = lambda _: None) -> list[Standing]:
    """It changes no tick. The result is kept, for the editor to flag."""
    send.require_may_steer()
    plan = lint.read_plan(path)
    require_no_errors(plan, path)
    repository = Repository.at(path)
    root = repository.checkout.root
    commit = history.resolve(Git(root), "HEAD")
    if commit is None:
        raise PlanrunError(f"The repository at {root} has no commit to verify. Make one first.")
    ticked = [task for task in plan.tasks if task.done]
    if not ticked:
        return []
    settings = lint.settings_for(plan, path)
    relative = path.relative_to(root).as_posix()
    origin = Origin(
        _record(repository, path).parent.name, str(root), str(root), relative, "", "", "", ""
    )
    started = RunStarted(origin, watch.policy_for(settings, plan), watch.stored(settings))
    own_checks = [command for task in ticked for command in task.spec.checks]
    results = []
    for result in recheck(repository.paths, new_run(started, time.time()), commit, own_checks):
        on_check(result)
        results.append(result)
    standings = [_standing(task, commit, results) for task in ticked]
    write_atomically(_record(repository, path), json.dumps(list(map(asdict, standings))).encode())
    return standings


def summary(standings: list[Standing]) -> str:
    if not standings:
        return "No task is ticked, so there is nothing to verify."
    counts = Counter(standing.verdict for standing in standings)
    return (
        f"Of the ticks, on {standings[0].commit[:7]}: {counts['holds']} hold, "
        f"{counts['broken']} no longer hold, {counts['unchecked']} have no check."
    )


def last_standings(repository: Repository, path: Path) -> list[Standing]:
    try:
        return [Standing(**fields) for fields in json.loads(_record(repository, path).read_text())]
    except (OSError, ValueError, TypeError):
        return []


def _standing(task: Task, commit: str, results: list[CheckResult]) -> Standing:
    known = (task.id, one_line(task.spec.title), task.spec.fingerprint, commit, time.time())
    own = [result for result in results if result.command in task.spec.checks]
    shared = [result for result in results if result.source == "plan" and result.status != "empty"]
    for result in (*own, *shared):
        if result.status != "passed":
            return Standing(*known, "broken", plain(describe_failure(result)), plain(result.output))
    return (
        Standing(*known, "holds")
        if own or shared
        else Standing(*known, "unchecked", "It has no check.")
    )


def _record(repository: Repository, path: Path) -> Path:
    name = sha256(bytes(path)).hexdigest()[:10]
    return repository.paths.run(f"verify-{name}") / "standings.json"
