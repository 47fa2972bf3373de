"""A run's view: its state in words, as JSON, and as the command to type next."""

import shlex
from dataclasses import asdict
from pathlib import Path
from typing import Any, Literal

from planrun.engine.messages import effects as fx
from planrun.engine.run_kinds import kind_of
from planrun.engine.scheduling import finish
from planrun.engine.state import graph
from planrun.engine.state.run import Run
from planrun.runtime.runs.repository import RunHandle
from planrun.service.plans.lookup import short_path
from planrun.service.text import one_line, plain
from planrun.service.view_types import Action, Prompt, RunState, RunView, TaskView, Tone
from planrun.service.views.comments import comment_views
from planrun.service.views.questions import question_view
from planrun.service.views.remarks import remarks_on
from planrun.service.views.reviews import finding_views
from planrun.service.views.run_actions import main_actions, more_actions, prompts_of
from planrun.service.views.sandbox import sandbox_view
from planrun.service.views.tally import counted
from planrun.service.views.task import of_run
from planrun.workers.process.handle import processes_in

_TONES: dict[RunState, Tone] = {
    "running": "working",
    "paused": "paused",
    "cancelled": "paused",
    "failed": "failed",
    "completed": "done",
    "completed_with_findings": "done",
}
_DOING = {
    fx.Prepare: "preparing",
    fx.CheckHead: "running the plan's checks",
    fx.PrepareLane: "setting up a lane",
    fx.Review: "reviewing",
    fx.Merge: "merging your newer commits",
    fx.Undo: "rolling back",
    fx.Land: "landing",
    fx.Push: "pushing",
    fx.HandOff: "starting the plan",
    fx.Archive: "archiving the plan",
}


def view_of(handle: RunHandle) -> RunView:
    run, live = handle.state, handle.controller_pid is not None
    state: RunState = "interrupted" if handle.interrupted else run.rest or "running"
    if run.cancelled and run.rest is None:
        state = "cancelling"
    cleared, views = graph.cleared(run), []
    for task in run.tasks.values():
        waits_for = [run.tasks[need].spec.id for need in task.entry.needs if need not in cleared]
        activity = handle.activity(task.effect_id) if task.effect_id else ""
        views.append(of_run(run, task, live=live, waits_for=waits_for, activity=activity))
    tasks = tuple(view for view in views if not run.tasks[view.key or ""].is_fix_task)
    prompts = () if run.cancelled else prompts_of(run, views, live)
    tone = _TONES.get(state, "attention")
    unlanded = run.completed and not run.finished
    if unlanded or (prompts and tone == "working"):
        tone = "attention"
    edited = [task for task in run.tasks.values() if task.entry.proposed and not task.settled]
    remarks, request = remarks_on(handle, views), _request(run)
    uncounted = RunView(
        id=handle.id,
        plan=handle.plan,
        title=one_line(run.title),
        state=state,
        label=state.replace("_", " "),
        tone=tone,
        activity=one_line(_activity(handle, state, views, prompts), 300),
        accepted=0,
        total=0,
        branch=run.origin.branch,
        finished=run.finished,
        landed=run.is_landed or request == "merged",
        controller_pid=handle.controller_pid,
        tasks=tasks,
        fixes=tuple(view for view in views if run.tasks[view.key or ""].is_fix_task),
        actions=main_actions(run, state, views),
        prompts=prompts,
        questions=tuple(map(question_view, run.hold.questions if run.hold else ())),
        remarks=remarks.every,
        notable_remarks=remarks.notable,
        shortfalls=remarks.shortfalls,
        started_at=run.started_at,
        changed_at=run.changed_at,
        ended_at=run.changed_at if run.completed or state == "failed" else None,
        more_actions=more_actions(run),
        spent=run.spent,
        findings=tuple(finding_views(run)),
        has_findings=run.completed and finish.has_findings(run),
        base_branch=run.origin.base_branch,
        writes_a_plan=not kind_of(run).commits,
        handed_off=run.hand_off_tried,
        unadopted=tuple(task.spec.id for task in edited),
        sandbox=sandbox_view(run),
        comments=tuple(comment_views(run, views)),
        request=request,
        request_url=plain(run.push.url) if run.push else "",
    )
    return counted(uncounted, tasks)


def _request(run: Run) -> Literal["pushed", "open", "merged"] | None:
    if not run.finished or run.is_landed:
        return None
    if run.merged_upstream == run.head:
        return "merged"
    return "open" if run.push and run.push.url else "pushed"


def _activity(
    handle: RunHandle, state: RunState, views: list[TaskView], prompts: tuple[Prompt, ...]
) -> str:
    run = handle.state
    if state == "interrupted":
        return f"Its controller is gone. {_fate_of_workers(handle)}"
    if state == "cancelling":
        return f"a worker may still be running in {run.strays[0]}" if run.strays else "stopping"
    if state == "paused":
        return run.paused or ""
    doing = []
    for view in views:
        if view.state in ("running", "verifying") or view.held_by == "retry":
            again = f"{view.label}: " if view.state == "blocked" else ""
            doing.append(f"Task {view.id}: {again}{view.detail or view.title}")
        elif view.state in ("needs_approval", "failed", "blocked") and not run.cancelled:
            doing.append(f"Task {view.id} {view.label}")
    for number, begun in run.effects.items():
        if fx.task_of(begun.effect) is None:
            doing.append(handle.activity(number) or _DOING.get(type(begun.effect), ""))
    return "; ".join(filter(None, [*dict.fromkeys(doing)][:3])) or (
        prompts[0].message if prompts else ""
    )


def _fate_of_workers(handle: RunHandle) -> str:
    """What the processes' own records say of an interrupted run's workers."""
    for effect_id in handle.state.effects:
        for last in processes_in(handle.repository.paths.effect_folder(handle.id, effect_id))[-1:]:
            if last.alive:
                return f"A worker is still running, under supervisor {last.pid}."
            if last.exit:
                return f"Its last command {last.exit}; resuming takes that up."
            if last.pid:
                return "So is a supervisor: whether its worker still runs is unknown."
    return ""


def command_for(view: RunView, action: Action, cwd: Path) -> str:
    """The command line that carries out `action`."""
    verb = "run" if action.verb == "answer" else action.verb
    words = ["planrun", verb, short_path(view.plan, cwd)]
    if action.task:
        words += ["--task", action.task] if verb == "run" else [action.task]
    return shlex.join([*words, *([f"--{action.option}"] if action.option else [])])


def next_command(view: RunView, cwd: Path) -> str:
    if view.state in ("paused", "interrupted", "cancelling"):
        action = view.actions[0]
    elif view.prompts:
        action = next(each for each in view.prompts[0].actions if each.verb != "report")
    elif view.state == "running":
        action = Action("watch", "")
    else:
        action = view.actions[0] if view.actions else Action("log", "")
    return command_for(view, action, cwd)


def run_json(view: RunView, root: Path, cwd: Path) -> dict[str, Any]:
    def task_json(task: TaskView) -> dict[str, Any]:
        shown = ("id", "title", "state", "verified", "detail", "attempts", "commit", "saved_ref")
        more: dict[str, Any] = {"proof": list(task.proof), "spent": asdict(task.spent)}
        more |= {"question": task.question, "options": list(task.options)}
        more["done_by"] = (task.evidence and task.evidence.done_by) or None
        return {name: getattr(task, name) for name in shown} | more

    return {
        "id": view.id,
        "plan": short_path(view.plan, root),
        "title": view.title,
        "state": view.state,
        "branch": view.branch,
        "landed": view.landed,
        "pull_request": view.request_url or None,
        "sandbox": view.sandbox.backend if view.sandbox else None,
        "controller_pid": view.controller_pid,
        "next": next_command(view, cwd),
        "needs": view.needs,
        "spent": asdict(view.spent),
        "remarks": list(view.remarks),
        "comments": [comment._asdict() for comment in view.comments],
        "tasks": [task_json(task) for task in view.tasks],
        "fixes": [task_json(task) for task in view.fixes],
    }
