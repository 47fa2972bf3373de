"""What a chat agent is told of a run that it has handed work to."""

from dataclasses import dataclass
from pathlib import Path

from planrun.engine import events as ev
from planrun.repo import history
from planrun.repo.command import Git
from planrun.service.narration import narrate
from planrun.service.repository import RunHandle
from planrun.service.run_views import command_for
from planrun.service.targets import shown
from planrun.service.text import last_lines, one_line, plain
from planrun.service.views import RunState, RunView, TaskState, TaskView

# A reply goes into a model's context, and a plan may have thousands of tasks.
_MAX_LISTED = 50
_OUTPUT_LINES, _OUTPUT_LENGTH = 20, 2000


@dataclass(frozen=True, slots=True)
class WorkerView:
    id: str
    title: str
    state: TaskState
    verified: bool
    detail: str
    summary: str
    """The worker's own account, which proves nothing."""
    findings: tuple[str, ...]
    commit: str | None
    files: tuple[str, ...]
    output: str
    """The end of what it or its check printed, if it failed."""


@dataclass(frozen=True, slots=True)
class Outcome:
    """A run as it stands. `note` says what to do next."""

    run: str
    plan: str
    state: RunState
    still_going: bool
    landed: bool
    branch: str
    accepted: int
    total: int
    tasks: tuple[WorkerView, ...]
    needs_user: tuple[str, ...]
    decisions: tuple[str, ...]
    remarks: tuple[str, ...]
    log: str
    note: str


def is_going(view: RunView) -> bool:
    """Whether it will move with no more than the user's answer."""
    return view.state in ("running", "waiting", "cancelling")


def outcome_of(handle: RunHandle, view: RunView, root: Path, log: str = "") -> Outcome:
    tasks = [task for task in (*view.tasks, *view.fixes) if task.wanted]
    remarks = list(view.remarks[:_MAX_LISTED])
    if len(tasks) > _MAX_LISTED:
        remarks.append(f"Only {_MAX_LISTED} of its {len(tasks)} tasks are listed, open ones first.")
        tasks = sorted(tasks, key=lambda task: task.state in ("done", "skipped"))[:_MAX_LISTED]
    needs = [
        f"{prompt.message} (in the editor, or `{command_for(view, prompt.actions[0], root)}`)"
        if prompt.actions
        else prompt.message
        for prompt in view.prompts
    ]
    needs += [question.message for question in view.questions]
    return Outcome(
        run=view.id,
        plan=plain(shown(view.plan, root)),
        state=view.state,
        still_going=is_going(view),
        landed=view.landed,
        branch=view.branch,
        accepted=view.accepted,
        total=view.total,
        tasks=tuple(_worker(handle, task) for task in tasks),
        needs_user=tuple(one_line(need, 2000) for need in needs[:_MAX_LISTED]),
        decisions=_decisions(handle),
        remarks=tuple(remarks),
        log=log,
        note=_note(view),
    )


def outcome_text(outcome: Outcome) -> str:
    count = f"{outcome.accepted}/{outcome.total} accepted"
    lines = [f"Run {outcome.run} of {outcome.plan}: {outcome.state.replace('_', ' ')}, {count}."]
    for task in outcome.tasks:
        lines.append(f"Task {task.id} ({task.title}): {task.state}. {task.detail}".rstrip())
        changed = f"Changed: {', '.join(task.files)}" if task.files else ""
        said = "\n".join([task.summary, *task.findings, changed, task.output])
        lines += [f"    {line}" for line in said.splitlines() if line]
    lines += [f"Needs the user: {need}" for need in outcome.needs_user]
    return "\n".join(
        filter(None, [*lines, *outcome.decisions, *outcome.remarks, outcome.log, outcome.note])
    )


def _worker(handle: RunHandle, task: TaskView) -> WorkerView:
    report = handle.state.tasks[task.key or ""].report
    git = Git(handle.repository.checkout.root)
    changes = history.changes(git, f"{task.commit}^", task.commit) if task.commit else []
    paths = [change.path for change in changes if change.path != handle.state.origin.plan]
    return WorkerView(
        id=one_line(task.id),
        title=task.title,
        state=task.state,
        verified=task.verified,
        detail=one_line(task.detail, _OUTPUT_LENGTH),
        summary=plain(report.summary) if report else "",
        findings=tuple(one_line(str(each), 600) for each in report.findings[:_MAX_LISTED])
        if report
        else (),
        commit=task.commit,
        files=tuple(one_line(path, 300) for path in paths[:_MAX_LISTED]),
        output=last_lines(task.output, _OUTPUT_LINES)[-_OUTPUT_LENGTH:],
    )


def _decisions(handle: RunHandle) -> tuple[str, ...]:
    records = handle.repository.journal.records(handle.id)
    events = (record.event for record in records if record.seq <= handle.seq)
    decided = (
        event for event in events if isinstance(event, ev.PermissionDecided | ev.GateApproved)
    )
    return tuple(filter(None, (narrate(handle.state, event) for event in decided)))[-_MAX_LISTED:]


def _note(view: RunView) -> str:
    steer = f"`run_control` on run {view.id} can resume or cancel it."
    if is_going(view):
        tell = " Tell the user what it needs: no tool can give that." if view.prompts else ""
        return (
            f"Run {view.id} is still going.{tell} Wait again with `run_status`, or cancel it with "
            "`run_control`."
        )
    if view.landed:
        return "It is finished, and its work is in the user's checkout."
    if view.state in ("paused", "interrupted"):
        return f"It is {view.state}. {view.activity} {steer}".replace("  ", " ")
    unlanded = f"Accepted work is on the branch {view.branch}, and not in the user's checkout."
    return f"{unlanded} {steer}" if view.state == "failed" else unlanded
