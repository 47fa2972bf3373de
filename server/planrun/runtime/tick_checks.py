"""Runs the checks of a plan's ticked tasks again, outside any run, and keeps the results."""

import time
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path

from planrun.config.layers import load_settings
from planrun.engine.messages.events import RunStarted
from planrun.engine.messages.values import CheckResult, Origin
from planrun.engine.state.apply import new_run
from planrun.plan.model import Plan
from planrun.runtime import stored_settings
from planrun.runtime.effects.recheck import recheck
from planrun.runtime.policy import policy_for
from planrun.runtime.runs.repository import Repository
from planrun.store.atomic_write import write_atomically


def run_checks(
    repository: Repository, path: Path, plan: Plan, commit: str
) -> Iterator[CheckResult]:
    """The plan's checks and its ticked tasks' own, on `commit`, in a lane."""
    root, settings = str(repository.root), load_settings(repository.root, plan.settings)
    relative = path.relative_to(root).as_posix()
    origin = Origin(
        results_file(repository, path).parent.name, root, root, relative, "", "", "", ""
    )
    started = RunStarted(origin, policy_for(settings, plan), stored_settings.dump(settings))
    own_checks = [command for task in plan.tasks if task.done for command in task.spec.checks]
    return recheck(repository.paths, new_run(started, time.time()), commit, own_checks)


def keep_results(repository: Repository, path: Path, results: str) -> None:
    write_atomically(results_file(repository, path), results.encode())


def results_file(repository: Repository, path: Path) -> Path:
    name = sha256(bytes(path)).hexdigest()[:10]
    return repository.paths.run(f"verify-{name}") / "standings.json"
