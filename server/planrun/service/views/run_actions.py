"""What a person can do about a run, and what it asks of them."""

from planrun.config.approval import APPROVAL_MODES
from planrun.engine.commands.comments import why_no_comments
from planrun.engine.commands.retry import is_stuck
from planrun.engine.rules import checkout, doubts
from planrun.engine.run_kinds import kind_of
from planrun.engine.scheduling import finish
from planrun.engine.state.run import Run
from planrun.service.text import plain
from planrun.service.view_types import Action, Input, Prompt, RunState, TaskView
from planrun.service.views.comments import comments_prompt, send_action
from planrun.service.views.doubts import doubts_prompt
from planrun.service.views.questions import request_prompts
from planrun.service.views.reviews import waivers
from planrun.service.views.task import GO_ON_HERE
from planrun.workers.process.machine import is_this_machine
from planrun.workers.process.terminal import drawn

_PAUSE, _RESUME = Action("pause", "Pause"), Action("resume", "Resume")
_CANCEL = Action("cancel", "Cancel")
_FORCE_CANCEL = Action("cancel", "Force cancel", option="force")
_REPORT = Action("report", "Show the report")
_CHANGES, _OPEN = Action("diff", "Changes"), Action("open", "Open")
_COMMENT = Action("comment", "Comment", input=Input("What should change?", required=True))


def main_actions(run: Run, state: RunState, views: list[TaskView]) -> tuple[Action, ...]:
    if run.ended:
        return ()
    if state == "cancelling":
        return (_FORCE_CANCEL,)
    if state in ("paused", "interrupted"):
        return (_RESUME, _CANCEL)
    first: list[Action] = []
    if run.hold and run.hold.kind == "questions":
        first.append(Action("answer", "Answer its questions"))
    elif run.unsent_comments:
        first += [send_action(run), _CHANGES]
    elif in_doubt := doubts_prompt(run):
        first += [*in_doubt.actions, _CHANGES, _OPEN]
    elif run.completed or run.held_for_landing:
        first += [_land(run), _CHANGES, _OPEN]
    elif run.hold or (state == "failed" and any(map(is_stuck, run.to_do))):
        first.append(Action("resume", "Retry"))
        first += waivers(run) if run.hold else ()
        first += [GO_ON_HERE] if run.hold and run.hold.kind == "branch" else []
    for view in views:
        task = run.tasks[view.key or ""]
        is_asked = task.block is not None and task.block.kind in ("question", "no-developer")
        if task.is_fix_task and (view.state == "needs_approval" or is_asked or task.opened_by):
            first += view.actions
    if not run.whole:
        first.append(Action("run", "Run plan"))
    is_over = run.completed or state == "failed" or (state == "waiting" and finish.is_complete(run))
    return (*first, *(() if is_over else (_PAUSE,)), _CANCEL)


def _land(run: Run) -> Action:
    """A button may be pressed late, and must not accept a doubt that has come since."""
    if run.merged_upstream == run.head:
        return Action("land", "Pull the merged request", option="pull")
    title = "Open a pull request" if run.by_request else "Land"
    title = "Update the pull request" if run.push and run.push.url else title
    return Action("land", title, subject=doubts.subject(run))


def more_actions(run: Run) -> tuple[Action, ...]:
    """The run's rarer actions, for a menu."""
    if run.ended or run.cancelled:
        return (_REPORT,)
    mode = run.settings.get("approval") or "allowlist"
    instruction = Input("Every later attempt is told this", required=True)
    say = Action("say", "Give an instruction", input=instruction)
    others = (other for other in APPROVAL_MODES if other != mode)
    modes = (Action("approval", f"Set approval to: {other}", option=other) for other in others)
    uses_agents = any(task.spec.kind == "agent" for task in run.tasks.values())
    folder = Input("The full path of a new folder", required=True)
    recover = Action("recover", "Recover into a clone", input=folder)
    width = Input(f"How many tasks at once, from 1 to 8? Now: {run.policy.parallel}", True)
    parallel = Action("parallel", "Set tasks at once", input=width)
    lanes = [parallel] if checkout.has_lanes(run) else []
    # Nothing here can show that another machine's workers have stopped, which Cancel waits for.
    force = [] if is_this_machine(run.origin.machine, run.origin.host) else [_FORCE_CANCEL]
    last = (*_on_the_work(run), recover, *force, _REPORT)
    return (say, *lanes, *modes, *last) if uses_agents else (*lanes, *last)


def _on_the_work(run: Run) -> list[Action]:
    if why_no_comments(run) or run.head == run.snapshot:
        return []
    may_land = finish.is_complete(run) or run.held_for_landing
    actions = [_COMMENT, *[_OPEN] * (not may_land and checkout.has_lanes(run))]
    if may_land and checkout.has_lanes(run) and not run.by_request:
        title = (
            "Accept, and open a pull request" if doubts.open_doubts(run) else "Open a pull request"
        )
        actions.append(Action("land", title, subject=doubts.subject(run), option="pr"))
    return actions


def prompts_of(run: Run, views: list[TaskView], live: bool) -> tuple[Prompt, ...]:
    prompts = request_prompts(run) if live else []
    stamp = f"{run.origin.id}:{run.last_effect_id}"
    if run.plan_error:
        message = f"The plan has an error, and the run waits for you to mend it. {run.plan_error}"
        key = f"{stamp}:error"
        prompts.append(Prompt(key, None, plain(message), "", (_RESUME,), from_edit=True))
    elif run.checks_edited:
        message = "The plan's checks were edited. The run cannot finish until you adopt that."
        key, adopt = f"{run.origin.id}:{run.written_checks}", Action("amend", "Adopt edits")
        prompts.append(Prompt(key, None, message, "", (adopt,), from_edit=True))
    if waiting := comments_prompt(run) or doubts_prompt(run):
        prompts.append(waiting)
    elif hold := run.hold:
        actions = {"questions": Action("answer", "Answer"), "landing": _land(run)}
        action = actions.get(hold.kind, Action("resume", "Retry"))
        offered = (action, *(waivers(run) if hold.kind in ("review", "trouble") else ()))
        if hold.wake_at is None:
            printed = plain(drawn(hold.detail))
            prompts.append(Prompt(stamp, None, plain(hold.reason), printed, offered))
    elif run.completed and not run.finished:
        message = f"The run is complete, and waits on {run.origin.branch} for you to land it."
        prompts.append(Prompt(stamp, None, message, "", (_land(run),)))
    elif (
        run.finished
        and run.push
        and run.push.problem
        and run.head not in (run.landed, run.merged_upstream)
    ):
        key, message = f"{run.origin.id}:{run.head}:pushed", plain(run.push.problem)
        prompts.append(Prompt(key, None, message, "", (_land(run),)))
    for view in views:
        task = run.tasks[view.key or ""]
        if view.held_by == "permission":
            continue
        stuck = view.state == "blocked" and task.block is not None and task.block.needs_person
        held = view.state in ("needs_approval", "failed") or view.held_by in ("edit", "person")
        if view.wanted and (held or stuck):
            moment = task.gate.subject if task.gate else task.effect_ids[-1:]
            key = f"{run.origin.id}:{task.key}:{view.state}:{moment}:{task.failures}"
            message = f"Task {view.id} ({view.title}): {view.detail}"
            drafted = task.gate is not None and kind_of(run).delivers_a_plan(task)
            prompt = Prompt(key, view.id, message, view.output, view.actions, drafted, view.detail)
            prompts.append(prompt._replace(from_edit=view.held_by in ("edit", "person")))
    return tuple(prompts)
