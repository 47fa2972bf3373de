"""A plan at a glance: its place among the others, its line of status, and what it needs."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from planrun.plan.markdown.lines import split_lines
from planrun.plan.model import Group, Plan
from planrun.service.chat.board.user import AgentView, BoardTaskView
from planrun.service.editor.plan_view import PlanView
from planrun.service.repository import RunHandle
from planrun.service.text import one_line
from planrun.service.view_types import Action, RunView, TaskView, Tone

Mood = Tone | Literal["idle"]
"""`idle`: the plan has no run to show."""

_URGENCY: tuple[Mood, ...] = ("failed", "attention", "working", "paused", "done", "idle")
CONFIRMATIONS = {
    "cancel": "Cancel this run? The ticks of work that has not landed are taken back. "
    "The work stays on the run's branch.",
}
"""By verb: what to ask first where a stray click is likely."""


@dataclass(frozen=True, slots=True)
class Glance:
    tone: Mood
    label: str
    accepted: int
    total: int
    activity: str
    finished: bool
    landed_at: float = 0

    @property
    def urgency(self) -> tuple[int, bool, float]:
        """Sorts what needs a person first, and plans with nothing left last."""
        return _URGENCY.index(self.tone), self.finished, -self.landed_at


@dataclass(frozen=True, slots=True)
class Need:
    key: str
    task: str | None
    tone: Tone
    headline: str
    reason: str
    detail: str
    actions: tuple[Action, ...]


def glance(plan: Plan, view: PlanView) -> Glance:
    if run := view.run:
        label = run.label
        if run.state == "running" and (count := len(run.prompts)):
            label += f", {count} {'needs' if count == 1 else 'need'} you"
        landed_at = run.changed_at if run.landed else 0
        return Glance(run.tone, label, run.accepted, run.total, run.activity, run.landed, landed_at)
    counted = [
        shown for task, shown in view.tasks if not task.spec.optional or shown.state != "pending"
    ]
    ticked = sum(shown.is_accepted for shown in counted)
    finished = all(shown.state != "pending" for shown in counted)
    step = next(iter(steps_in_progress(plan).values()), "")
    label = "partly ticked" if ticked else "not started"
    label = "in progress" if step else "all ticked" if ticked == len(counted) else label
    return Glance("idle", label, ticked, len(counted), step, finished)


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
    """One level is enough to fold a long list by."""
    groups, taken = [], set[str]()
    for group in sorted(plan.groups, key=lambda group: group.span.line):
        if group.task_ids and taken.isdisjoint(group.task_ids):
            taken.update(group.task_ids)
            groups.append(group)
    return groups


def needs(run: RunView) -> list[Need]:
    """Its gates, failures and permission requests, each with the actions that answer it."""
    if run.state == "interrupted":
        headline = "The run was interrupted"
        return [Need(run.id, None, "attention", headline, run.activity, "", run.actions)]
    tasks, found = {task.id: task for task in (*run.tasks, *run.fixes)}, []
    for prompt in run.prompts:
        headline, reason, failed = "The run waits", prompt.message, run.state == "failed"
        if task := tasks.get(prompt.task or ""):
            headline, failed = f"Task {task.id} {task.label}", task.state == "failed"
            reason = reason.removeprefix(f"Task {task.id} ({task.title}): ")
        elif failed:
            headline = "The run failed"
        actions = (*prompt.actions, *(log_of(task) if task else ()))
        tone: Tone = "failed" if failed else "attention"
        found.append(Need(prompt.key, prompt.task, tone, headline, reason, prompt.detail, actions))
    return found


def plan_actions(view: PlanView) -> tuple[Action, ...]:
    """The main ones. Lenses reach the log through the progress; a list needs a button for it."""
    actions = list(view.actions)
    if view.run:
        has_work = any(task.commit for task in view.run.tasks)
        if has_work and not any(a.verb == "diff" and a.task is None for a in actions):
            actions.append(Action("diff", "Changes"))
        actions.append(Action("log", "Log"))
    return tuple(actions)


def task_actions(task: TaskView) -> tuple[Action, ...]:
    return (*task.actions, *log_of(task))


def remarks_of(run: RunView) -> list[str]:
    """Less where the work of a task that is merely under way is kept, which asks nothing."""
    under_way = ("running", "verifying", "waiting")
    refs = tuple(task.saved_ref for task in run.tasks if task.saved_ref and task.state in under_way)
    return [remark for remark in run.remarks if not remark.endswith(refs)]


def is_deferred(task: TaskView) -> bool:
    return task.state == "warning" and task.deferred


def account_of(task: TaskView, handle: RunHandle | None) -> str:
    """What its agent said that it did, if the run that is shown accepted it."""
    known = handle.state.tasks.get(task.key or "") if handle and task.commit else None
    if known and known.commit == task.commit and known.report:
        return one_line(known.report.summary, 300)
    return ""


def log_of(task: TaskView) -> tuple[Action, ...]:
    return (Action("log", "Log", task.id),) if task.attempts else ()


def agent_summary(agent: AgentView) -> str:
    done = sum(task.state == "done" for task in agent.tasks)
    count = len(agent.messages)
    messages = f" · {count} {'message' if count == 1 else 'messages'}" if count else ""
    return f"{done}/{len(agent.tasks)} done{messages}"


def board_facts(task: BoardTaskView) -> list[str]:
    facts = (
        f"{task.label}: {task.blocker}" if task.blocker else task.label,
        f"{task.risk} risk" if task.risk != "low" else "",
        f"after {', '.join(map(str, task.depends_on))}" if task.depends_on else "",
    )
    return [fact for fact in facts if fact]


def place_of(path: Path, folders: list[Path]) -> str:
    """Its path as short as still tells it from the workspace's other plans."""
    for folder in folders:
        if path.is_relative_to(folder):
            return one_line(str(path.relative_to(folder.parent if len(folders) > 1 else folder)))
    return one_line(str(path))
