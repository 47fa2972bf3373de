"""What a sidebar shows: the workspace's plans, their summaries, actions and pending decisions."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from planrun.config.settings import Settings
from planrun.errors import PlanrunError
from planrun.plan.markdown.lines import split_lines
from planrun.plan.model import Group, Plan, TaskSpec
from planrun.runtime import stored_settings
from planrun.runtime.agents.selection import agent_for
from planrun.runtime.runs.repository import Repository, RunHandle
from planrun.service.editor.plan_view import PlanView, plan_view
from planrun.service.evidence.boxless import boxless_records, plans_in_commits
from planrun.service.evidence.history import stamp_of_tip
from planrun.service.plans import lint
from planrun.service.plans.discovery import candidates_in, plan_at
from planrun.service.text import one_line
from planrun.service.view_types import Action, RunView, TaskView, Tone
from planrun.service.views.tally import tally_of
from planrun.store.file_stamps import stamp_of

_URGENCY: tuple[Tone, ...] = ("failed", "attention", "working", "paused", "done", "idle")


class PlanSummary(NamedTuple):
    tone: Tone
    label: str
    accepted: int
    total: int
    activity: str
    finished: bool
    finished_at: float = 0

    @property
    def urgency(self) -> tuple[bool, int, float]:
        """A sort key that puts plans that need a person first, and finished plans last."""
        return self.finished, _URGENCY.index(self.tone), -self.finished_at


class PendingDecision(NamedTuple):
    key: str
    task: str | None
    tone: Tone
    headline: str
    reason: str
    detail: str
    actions: tuple[Action, ...]


def plan_summary(plan: Plan, view: PlanView) -> PlanSummary:
    if run := view.run:
        label = run.label
        if run.state == "running" and (count := len(run.prompts)):
            label += f", {count} {'needs' if count == 1 else 'need'} you"
        done = run.finished and run.tone == "done"
        at = run.changed_at if done else 0
        return PlanSummary(run.tone, label, run.accepted, run.total, run.activity, done, at)
    tally = tally_of(shown for _, shown in view.tasks)
    step = next(iter(steps_in_progress(plan).values()), "")
    unticked = any(shown.is_accepted and not task.boxes for task, shown in view.tasks)
    if view.note:
        label, step = "a copy", view.note
    elif step:
        label = "in progress"
    elif tally.accepted == tally.total:
        label = "all done" if unticked else "all ticked"
    elif view.last_run == "cancelled" and tally.open:
        label = "run cancelled"
    elif tally.accepted or any(box.ticked for task in plan.tasks for box in task.boxes):
        label = "partly done" if unticked else "partly ticked"
    elif tally.rolled_back:
        label = "rolled back"
    else:
        has_run = view.last_run or any(shown.ran for _, shown in view.tasks)
        label = "none ticked" if has_run else "not started"
    return PlanSummary("idle", label, tally.accepted, tally.total, step, not tally.open)


def steps_in_progress(plan: Plan) -> dict[str, str]:
    """By task: the text of its step that somebody has marked `[-]`."""
    lines = split_lines(plan.text)
    return {
        task.id: one_line(box.text)
        for task in plan.tasks
        for box in task.boxes
        if lines[box.span.line][box.span.column : box.span.end_column] == "[-]"
    }


def outermost_groups(plan: Plan) -> list[Group]:
    """The groups that lie in no other group. One level is enough to fold a long list by."""
    groups, taken = [], set[str]()
    for group in sorted(plan.groups, key=lambda group: group.span.line):
        if group.task_ids and taken.isdisjoint(group.task_ids):
            taken.update(group.task_ids)
            groups.append(group)
    return groups


def pending_decisions(run: RunView) -> list[PendingDecision]:
    """The run's gates, failures and permission requests, each with the actions that answer it."""
    if run.state == "interrupted":
        headline = "The run was interrupted"
        return [PendingDecision(run.id, None, "attention", headline, run.activity, "", run.actions)]
    tasks, found = {task.id: task for task in run.all_tasks}, []
    for prompt in run.prompts:
        headline, failed = "The run waits", run.state == "failed"
        if task := tasks.get(prompt.task or ""):
            headline, failed = f"Task {task.id} {task.label}", task.state == "failed"
        elif failed:
            headline = "The run failed"
        actions = (*_marking_send(run, prompt.actions), *(task.log_actions if task else ()))
        tone: Tone = "failed" if failed else "attention"
        reason = prompt.reason or prompt.message
        found.append(
            PendingDecision(prompt.key, prompt.task, tone, headline, reason, prompt.detail, actions)
        )
    return found


def plan_actions(view: PlanView) -> tuple[Action, ...]:
    """The plan's main actions, plus Changes and Log, for which a list needs buttons."""
    actions = list(view.actions)
    if view.run:
        actions = _marking_send(view.run, actions)
        has_work = any(task.commit for task in view.run.tasks)
        if has_work and not any(a.verb == "diff" and a.task is None for a in actions):
            actions.append(Action("diff", "Changes"))
        actions.append(Action("log", "Log"))
    return tuple(actions)


def _marking_send(run: RunView, actions: Sequence[Action]) -> list[Action]:
    """A list's buttons are icons, and a Resume that sends comments needs one of its own."""
    sends = run.state not in ("paused", "interrupted")
    sends &= any(comment.state == "unsent" for comment in run.comments)
    return [
        replace(each, option=each.option or "comments") if sends and each.verb == "resume" else each
        for each in actions
    ]


def account_of(task: TaskView, handle: RunHandle | None) -> str:
    """What the task's agent said that it did, if the run that is shown accepted the task."""
    known = handle.state.tasks.get(task.key or "") if handle and task.commit else None
    if known and known.commit == task.commit and known.report:
        return one_line(known.report.summary, 300)
    return ""


def workspace_path(path: Path, folders: list[Path]) -> str:
    """A plan's path within the workspace, with its folder's name if there are several."""
    for folder in folders:
        if path.is_relative_to(folder):
            return one_line(str(path.relative_to(folder.parent if len(folders) > 1 else folder)))
    home = Path.home().resolve()
    return one_line(str("~" / path.relative_to(home) if path.is_relative_to(home) else path))


class Owners:
    """Who would do each of a plan's tasks."""

    def __init__(self, plan: Plan, path: Path, handle: RunHandle | None) -> None:
        try:
            stored = stored_settings.load(handle.state.settings) if handle else None
            self._settings = stored or lint.settings_for(plan, path)
        except PlanrunError:
            self._settings = Settings()
        # Finding an agent searches PATH, which is too slow to do for each task.
        self._agents: dict[tuple[str, str | None], str] = {}

    def of(self, spec: TaskSpec) -> str:
        if spec.kind != "agent":
            return "shell" if spec.kind == "shell" else "you"
        if (key := (spec.role, spec.agent)) not in self._agents:
            self._agents[key] = "agent"
            with suppress(PlanrunError):
                self._agents[key] = one_line(agent_for(self._settings, spec.role, spec).name, 40)
        return self._agents[key] + ("" if spec.role == "developer" else f" as {spec.role}")


class FoundPlan(NamedTuple):
    plan: Plan
    view: PlanView
    """From the file alone, without its runs."""


class Catalogue:
    """The plans in a workspace's folders. A scan reads only the files that have changed."""

    def __init__(self) -> None:
        self._read: dict[Path, tuple[object, FoundPlan | None]] = {}

    def scan(
        self, folders: Sequence[Path], globs: Sequence[str], *, trusted: bool
    ) -> dict[Path, FoundPlan]:
        read = {}
        for path in (path for folder in folders for path in candidates_in(folder, trusted=trusted)):
            stamp, known = stamp_of(path), self._read.get(path)
            if known is None or known[0] != stamp:
                plan = plan_at(path, globs)
                known = stamp, FoundPlan(plan, plan_view(plan, path, None, None)) if plan else None
            read[path] = known
        self._read = read
        return {path: found for path, (_, found) in read.items() if found}


class ClosedPlans:
    """Views of plans that are not open. A file alone cannot say that a task with no box is done."""

    def __init__(self) -> None:
        self._views: dict[Path, tuple[FoundPlan, object, PlanView]] = {}

    def view(self, path: Path, found: FoundPlan, repository: Repository | None) -> PlanView:
        if repository is None or all(task.done for task in found.plan.tasks):
            return found.view
        tip, known = stamp_of_tip(repository.checkout, None), self._views.get(path)
        if known is None or known[0] is not found or known[1] != tip:
            view = found.view
            with suppress(PlanrunError):
                is_named = path in plans_in_commits(repository.checkout)
                if is_named and boxless_records(repository, path, found.plan):
                    view = plan_view(found.plan, path, repository, None)
            # A run that matters now is shown by those who follow it.
            known = self._views[path] = found, tip, view._replace(run=None, handle=None)
        return known[2]
