"""A run's state, its wording, what it needs from a person, and what to type next."""

import shlex
from dataclasses import asdict
from pathlib import Path
from typing import Any

from planrun.config.approval import APPROVAL_MODES
from planrun.engine import effects as fx
from planrun.engine import graph
from planrun.engine.phases import Phase, Stage
from planrun.engine.state import Run
from planrun.service import task_views
from planrun.service.narration import strayed
from planrun.service.permission_views import request_prompts
from planrun.service.questions import question_view
from planrun.service.repository import RunHandle
from planrun.service.review_views import finding_views, review_remarks, waivers
from planrun.service.targets import shown
from planrun.service.text import one_line, plain
from planrun.service.views import Action, Input, Prompt, RunState, RunView, TaskView, Tone

_PAUSE, _RESUME = Action("pause", "Pause"), Action("resume", "Resume")
_CANCEL, _LAND = Action("cancel", "Cancel"), Action("land", "Land")
_REPORT = Action("report", "Show the report")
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
    fx.Review: "reviewing",
    fx.Merge: "merging your newer commits",
    fx.Undo: "rolling back",
    fx.Land: "landing",
    fx.HandOff: "starting the plan",
    fx.Archive: "archiving the plan",
}


def view_of(handle: RunHandle) -> RunView:
    run, live = handle.state, handle.controller_pid is not None
    state: RunState = "interrupted" if handle.interrupted else run.rest or "running"
    if run.cancelled and run.rest is None:
        state = "cancelling"
    cleared = graph.cleared(run)
    views = [
        task_views.of_run(
            run,
            task,
            live=live,
            waits_for=[run.tasks[need].spec.id for need in task.entry.needs if need not in cleared],
            activity=handle.activity(task.op) if task.op else "",
        )
        for task in run.tasks.values()
    ]
    tasks = tuple(view for view in views if not run.tasks[view.key or ""].entry.mends)
    counted = [view for view in tasks if view.wanted]
    prompts = () if run.cancelled else _prompts(run, views, live)
    tone = _TONES.get(state, "attention")
    unlanded = run.completed and not run.is_landed
    if unlanded or (prompts and tone == "working"):
        tone = "attention"
    return RunView(
        id=handle.id,
        plan=handle.plan,
        title=one_line(run.title),
        state=state,
        label=state.replace("_", " ") + (", not landed" if unlanded else ""),
        tone=tone,
        activity=one_line(_activity(handle, state, views, prompts), 300),
        accepted=sum(view.state in ("done", "warning") for view in counted),
        total=len(counted),
        branch=run.origin.branch,
        landed=run.is_landed,
        controller_pid=handle.controller_pid,
        tasks=tasks,
        fixes=tuple(view for view in views if run.tasks[view.key or ""].entry.mends),
        actions=_actions(run, state, views),
        prompts=prompts,
        questions=tuple(map(question_view, run.hold.questions if run.hold else ())),
        remarks=tuple(
            map(plain, _remarks(run, views, handle.repository.places.set_aside(handle.id)))
        ),
        changed_at=run.changed_at,
        more_actions=(*(() if run.ended or run.cancelled else _more_actions(run)), _REPORT),
        spent=run.spent,
        findings=finding_views(run),
    )


def _activity(
    handle: RunHandle, state: RunState, views: list[TaskView], prompts: tuple[Prompt, ...]
) -> str:
    run = handle.state
    if state == "interrupted":
        return f"Its controller is gone. {handle.fate_of_workers()}"
    if state == "cancelling":
        return f"a worker may still be running in {run.strays[0]}" if run.strays else "stopping"
    if state == "paused":
        return run.paused or ""
    doing = []
    for view in views:
        if view.state in ("running", "verifying") or view.label.startswith("retrying"):
            again = f"{view.label}: " if view.state == "blocked" else ""
            doing.append(f"Task {view.id}: {again}{view.detail or view.title}")
        elif view.state in ("needs_approval", "failed", "blocked") and not run.cancelled:
            doing.append(f"Task {view.id} {view.label}")
    for number, op in run.ops.items():
        if fx.task_of(op.effect) is None:
            doing.append(handle.activity(number) or _DOING.get(type(op.effect), ""))
    return "; ".join(filter(None, doing[:3])) or (prompts[0].message if prompts else "")


def _actions(run: Run, state: RunState, views: list[TaskView]) -> tuple[Action, ...]:
    if run.ended:
        return ()
    if state == "cancelling":
        return (Action("cancel", "Force cancel", option="force"),)
    if state in ("paused", "interrupted"):
        return (_RESUME, _CANCEL)
    first: list[Action] = []
    if run.hold and run.hold.kind == "questions":
        first.append(Action("answer", "Answer its questions"))
    elif run.completed or (run.hold and run.hold.kind == "landing"):
        first += [_LAND, Action("diff", "Changes")]
    elif run.hold or state == "failed":
        first.append(Action("resume", "Retry"))
        first += waivers(run) if run.hold else ()
        first += [task_views.GO_ON_HERE] if run.hold and run.hold.kind == "branch" else []
    for view in views:
        if view.key and run.tasks[view.key].entry.mends and view.state == "needs_approval":
            first += view.actions
    if not run.whole:
        first.append(Action("run", "Run plan"))
    return (*first, *(() if run.completed or state == "failed" else (_PAUSE,)), _CANCEL)


def _more_actions(run: Run) -> tuple[Action, ...]:
    mode = run.settings.get("approval") or "allowlist"
    say = Action(
        "say", "Give an instruction", input=Input("Every later attempt is told this", True)
    )
    others = (other for other in APPROVAL_MODES if other != mode)
    modes = (Action("approval", f"Set approval to: {other}", option=other) for other in others)
    uses_agents = any(task.spec.kind == "agent" for task in run.tasks.values())
    folder = Input("The full path of a new folder", required=True)
    recover = Action("recover", "Recover into a clone", input=folder)
    width = Input(f"How many tasks at once, from 1 to 8? Now: {run.policy.parallel}", True)
    lanes = () if run.origin.in_place else (Action("parallel", "Set tasks at once", input=width),)
    return (say, *lanes, *modes, recover) if uses_agents else (*lanes, recover)


def _prompts(run: Run, views: list[TaskView], live: bool) -> tuple[Prompt, ...]:
    prompts = request_prompts(run) if live else []
    stamp = f"{run.origin.id}:{run.last_op}"
    if run.plan_error:
        message = f"The plan has an error, and the run waits for you to mend it. {run.plan_error}"
        prompts.append(Prompt(f"{stamp}:error", None, plain(message), "", (_RESUME,)))
    elif run.checks_edited:
        message = "The plan's checks were edited. The run cannot finish until you adopt that."
        prompts.append(
            Prompt(
                f"{run.origin.id}:{run.written_checks}",
                None,
                message,
                "",
                (Action("amend", "Adopt edits"),),
            )
        )
    if hold := run.hold:
        actions = {"questions": Action("answer", "Answer"), "landing": _LAND}
        action = actions.get(hold.kind, Action("resume", "Retry"))
        offered = (action, *(waivers(run) if hold.kind in ("review", "trouble") else ()))
        if hold.wake_at is None:
            prompts.append(Prompt(stamp, None, plain(hold.reason), plain(hold.detail), offered))
    elif run.completed and not run.is_landed:
        message = f"The run is complete, and waits on {run.origin.branch} for you to land it."
        prompts.append(Prompt(stamp, None, message, "", (_LAND,)))
    for view in views:
        task = run.tasks[view.key or ""]
        if view.label == "needs permission":
            continue
        stuck = view.state == "blocked" and task.block is not None and task.block.needs_person
        if view.wanted and (
            view.state in ("needs_approval", "failed") or stuck or view.label == "edited"
        ):
            moment = task.gate.subject if task.gate else task.ops[-1:]
            key = f"{run.origin.id}:{task.key}:{view.label}:{moment}:{task.failures}"
            message = f"Task {view.id} ({view.title}): {view.detail}"
            drafted = task.gate is not None and run.writes_the_plan(task)
            prompts.append(Prompt(key, view.id, message, view.output, view.actions, drafted))
    return tuple(prompts)


def _remarks(run: Run, views: list[TaskView], set_aside: Path) -> list[str]:
    remarks = [run.remark] if run.remark else []
    if run.origin.in_place and set_aside.exists():
        remarks.append(f"Files that appeared in the checkout during a check are in {set_aside}")
    if run.dirty and run.stage is Stage.WORK:
        more = f" and {len(run.dirty) - 5} more" if len(run.dirty) > 5 else ""
        remarks.append(
            f"It ran without your uncommitted changes to {', '.join(run.dirty[:5])}{more}."
        )
    for view in views:
        task = run.tasks[view.key or ""]
        if view.state in ("warning", "skipped") and view.wanted and not run.is_turn(task):
            remarks.append(f"Task {view.id}, {view.label}: {view.detail}")
        elif task.left_to_a_person and task.phase is Phase.PENDING:
            remarks.append(f"Task {view.id} is left to you: {view.title}")
        if task.phase is Phase.DONE and task.candidate and task.candidate.strayed:
            remarks.append(f"Task {view.id} {strayed(task.candidate)}")
        if view.saved_ref and view.state != "needs_approval":
            remarks.append(f"Task {view.id} has unaccepted work under {view.saved_ref}")
    remarks += [
        f"Task {task.spec.id} departs from the plan: {one_line(text, 400)}"
        for task in run.tasks.values()
        for text in task.deviations
    ]
    remarks += [f"Instruction: {one_line(text, 400)}" for text in run.instructions]
    remarks += review_remarks(run)
    if run.written_plan:
        remarks.append(f"The plan is in {run.written_plan}.")
    if run.archived_to:
        remarks.append(f"The plan is now {run.archived_to}.")
    return remarks


def command_for(view: RunView, action: Action, cwd: Path) -> str:
    verb = "run" if action.verb == "answer" else action.verb
    words = ["planrun", verb, shown(view.plan, cwd)]
    if action.task:
        words += ["--task", action.task] if verb == "run" else [action.task]
    return shlex.join([*words, *([f"--{action.option}"] if action.option else [])])


def next_command(view: RunView, cwd: Path) -> str:
    if view.state in ("paused", "interrupted", "cancelling"):
        action = view.actions[0]
    elif view.prompts:
        action = view.prompts[0].actions[0]
    elif view.state == "running":
        action = Action("watch", "")
    else:
        action = view.actions[0] if view.actions else Action("log", "")
    return command_for(view, action, cwd)


def run_json(view: RunView, root: Path, cwd: Path) -> dict[str, Any]:
    def task_json(task: TaskView) -> dict[str, Any]:
        return {
            "id": task.id,
            "title": task.title,
            "state": task.state,
            "verified": task.verified,
            "detail": task.detail,
            "attempts": task.attempts,
            "commit": task.commit,
            "saved_ref": task.saved_ref,
            "spent": asdict(task.spent),
        }

    return {
        "id": view.id,
        "plan": shown(view.plan, root),
        "title": view.title,
        "state": view.state,
        "branch": view.branch,
        "landed": view.landed,
        "controller_pid": view.controller_pid,
        "next": next_command(view, cwd),
        "needs": [prompt.message for prompt in view.prompts],
        "spent": asdict(view.spent),
        "remarks": list(view.remarks),
        "tasks": [task_json(task) for task in view.tasks],
        "fixes": [task_json(task) for task in view.fixes],
    }
