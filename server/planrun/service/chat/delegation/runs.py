"""Runs that a chat agent starts and steers. Nothing here approves, skips, amends or pushes."""

import secrets
import time
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path
from threading import Event
from typing import Literal

import psutil

from planrun.engine.messages import events as ev
from planrun.errors import PlanrunError
from planrun.repo.plan_location import own_checkout
from planrun.runtime.runs.repository import Repository, RunHandle
from planrun.runtime.runs.start import RunOptions, start_generated
from planrun.service.chat.board.user import inside_project, project_of
from planrun.service.chat.checklist.api import ChatChecklist
from planrun.service.chat.checklist.views import NO_PLAN
from planrun.service.chat.delegation.team_plan import Assignment, plan_text
from planrun.service.chat.delegation.views import RunOutcome, asks_of_the_user, is_going
from planrun.service.chat.delegation.without_secrets import masked_outcome
from planrun.service.plans import lookup
from planrun.service.plans.workspace import repository_for
from planrun.service.runs import actions, send, start
from planrun.service.view_types import Action
from planrun.service.views.run import view_of
from planrun.store.chat.checklist.file import ChecklistFile
from planrun.store.chat.folders import CHECKLISTS, located

RunControl = Literal["pause", "resume", "cancel", "say"]
_POLL_S = 0.1
_SAVE_PATIENCE_S = 3


class Delegation:
    """Each method that starts or steers gives the run's id, for `wait`."""

    def __init__(self, root: Path) -> None:
        self._root = project_of(root)
        self._told: set[str] = set()
        """The prompts that a reply has already held."""
        self._latest: str | None = None
        """The run of the last reply. The project's newest may be another chat's."""

    def run_plan(self, name: str) -> str:
        path = self._plan_named(name)
        with closing(repository_for(path, self._root)) as repository:
            _require_no_worker(repository)
            if path.parent == self._root / CHECKLISTS:
                _until_saved(ChecklistFile(self._root, path.name))
            unfinished = repository.unfinished(path)
            options = _going_on(unfinished) if unfinished else RunOptions(from_chat=True)
            handle = start.run_plan(path, options, self._root)
        if handle is None:
            raise PlanrunError(f"{path.name} has no open task, so there is nothing to run.")
        handle.repository.close()
        return handle.id

    def run_checklist(self, checklist: ChatChecklist) -> str:
        if (file := checklist.file) is None:
            raise PlanrunError("Only a file can be run. Write the plan to one, and give its path.")
        if not checklist.exists():
            raise PlanrunError(f"{NO_PLAN} Or give the path of a plan.")
        return self.run_plan(str(file.path))

    def team(self, assignments: Sequence[Assignment]) -> str:
        with closing(Repository.at(self._root)) as repository:
            _require_no_worker(repository)
            path = located(self._root, "delegated", f"team-{secrets.token_hex(4)}.md")
            options = RunOptions(from_chat=True)
            return start_generated(repository, path, plan_text(assignments), options).id

    def control(self, run: str, action: RunControl, text: str = "") -> str:
        handle = self._find(run)
        with closing(handle.repository):
            _require_no_worker(handle.repository)
            if action == "resume":
                start.resume(handle, _going_on(handle))
            else:
                actions.carry_out(handle, Action(action, action, option="from-chat"), text)
        return handle.id

    def wait(
        self, run: str | None, wait_s: float, given_up: Event, log_of: str | None = None
    ) -> RunOutcome:
        """Until the run stops, or needs something of the user that the caller has not been told."""
        handle, gives_up_at = self._find(run or self._latest), time.monotonic() + wait_s
        with closing(handle.repository):
            while True:
                view = view_of(handle)
                asked = {prompt.key for prompt in asks_of_the_user(view)}
                over = not is_going(view) or asked - self._told or time.monotonic() >= gives_up_at
                if over or given_up.wait(_POLL_S):
                    break
                handle.refresh()
            key = None if log_of is None else send.task_key(handle, log_of, look_again=False)
            if not given_up.is_set():
                self._told |= asked
                self._latest = handle.id
            return masked_outcome(handle, self._root, key)

    def _find(self, run: str | None) -> RunHandle:
        if run is not None:
            plan = self._plan_named(run)
            run = run if plan.is_relative_to(self._root) else str(plan)
        return lookup.find_run(run, self._root)

    def _plan_named(self, name: str) -> Path:
        """A file of the project, or a Markdown file that is in no other project's repository."""
        with suppress(OSError, RuntimeError, ValueError):
            path = (self._root / Path(name).expanduser()).resolve()
            if path.suffix.lower() == ".md" and path.is_file() and not own_checkout(path):
                return path
        return inside_project(self._root, name)


def _until_saved(file: ChecklistFile) -> None:
    """An editor takes a moment to show and save a change."""
    gives_up_at = time.monotonic() + _SAVE_PATIENCE_S
    while not file.is_saved():
        if time.monotonic() > gives_up_at:
            raise PlanrunError(f"{file.path} is unsaved in an editor. Ask the user to save it.")
        time.sleep(_POLL_S)


def _require_no_worker(repository: Repository) -> None:
    """Refuses a run's worker. Its ancestors are asked too, since it may have a bare environment."""
    send.require_may_steer()
    runs = {listed.id for listed in repository.listed()}
    for ancestor in psutil.Process().parents():
        with suppress(psutil.Error):
            if (run := ancestor.environ().get("PLANRUN_RUN")) in runs:
                raise PlanrunError(
                    f"You are a worker of run {run}, so you may not start or steer runs. "
                    "Do your own task, and report what else is needed."
                )


def _going_on(handle: RunHandle) -> RunOptions:
    """Options for a chat to continue a run. It may not grant a budget or answer questions."""
    over_budget = False
    for record in handle.repository.journal.records(handle.id):
        if isinstance(event := record.event, ev.RunPaused):
            over_budget = event.reason is not None and (over_budget or event.over_budget)
    if over_budget:
        raise PlanrunError(
            f"Run {handle.id} has spent its budget, and only the user can grant more. "
            f"Ask them to resume it, in the editor or with `planrun resume {handle.id}`."
        )
    return RunOptions(interactive=handle.state.interactive, from_chat=True)
