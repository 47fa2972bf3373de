"""A plan as an editor shows it: its tasks, the run that matters now, and its actions."""

import time
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple
from weakref import WeakKeyDictionary

from planrun.config.layers import load_settings
from planrun.config.problems import SettingsError
from planrun.engine.commands.plan_edits import keys_by_id, new_tasks
from planrun.engine.state.plan_marks import known_specs, marks_of
from planrun.engine.state.run import Run
from planrun.errors import PlanrunError
from planrun.plan.diagnostics import no_boxes
from planrun.plan.edits.add_boxes import add_boxes_fix
from planrun.plan.edits.marks import Tick
from planrun.plan.edits.ticks import edits_for
from planrun.plan.markdown.lines import split_lines
from planrun.plan.model import Diagnostic, Group, Plan, Severity, Span, Task
from planrun.plan.parse import parse
from planrun.plan.tasks.boxless import is_boxless
from planrun.runtime import stored_settings
from planrun.runtime.plan_file import write_marks
from planrun.runtime.plan_file.read import title_of
from planrun.runtime.policy import policy_for
from planrun.runtime.runs.repository import Repository, RunHandle
from planrun.service.chat.checklist.api import is_of_an_earlier_checklist, was_replaced
from planrun.service.editor.buffer import Buffer
from planrun.service.editor.opened_copy import OpenedCopy, opened_copy
from planrun.service.editor.plan_status import TaskOverlay, diagnostic_of
from planrun.service.editor.threads.topics import withdrawal
from planrun.service.evidence.boxless import boxless_records
from planrun.service.evidence.landed import RUNS_WITH_EVIDENCE, landed_work, recent_handles
from planrun.service.evidence.weigh import in_trailers, landed_ticks, oldest_landed
from planrun.service.maintenance.verify_ticks import last_tick_checks
from planrun.service.plans.lint import diagnose, plan_on_disk
from planrun.service.plans.lookup import RECENT_S
from planrun.service.plans.reading import as_run_by, reading_actions
from planrun.service.plans.workspace import find_repository
from planrun.service.text import last_lines, one_line
from planrun.service.view_types import Action, Input, Prompt, RunState, RunView, TaskView
from planrun.service.views.run import view_of
from planrun.service.views.tally import counted
from planrun.service.views.task import ROLLED_BACK

_PREVIEW = Action("preview", "Preview the run")
_PULL_REQUEST = Action("browse", "Show the pull request")
_IN_PLACE = Action("run", "Run in place", option="in-place")
_WORKTREE = Input("The worktree's full path", required=True)
_IN_A_WORKTREE = Action("run", "Run in a worktree", input=_WORKTREE, option="worktree")
_ended: WeakKeyDictionary[RunHandle, tuple[object, RunView]] = WeakKeyDictionary()


class PlanView(NamedTuple):
    title: str
    run: RunView | None
    actions: tuple[Action, ...]
    tasks: tuple[tuple[Task, TaskView], ...]
    diagnostics: tuple[Diagnostic, ...]
    """The diagnostics that come from its runs, not from its text."""
    more_actions: tuple[Action, ...]
    groups: tuple[tuple[Group, Action], ...]
    handle: RunHandle | None
    """The handle of `run`."""
    last_run: RunState | None
    """How its newest run stands, even one that is not shown."""
    reading_actions: tuple[Action, ...]
    note: str = ""
    """Why it cannot be run from here."""


def analyse(
    plan: Plan, path: Path, repository: Repository | None, buffer: Buffer | None
) -> tuple[PlanView, list[Diagnostic]]:
    """The view, and all that an editor flags. A journal that cannot be read is flagged too."""
    diagnostics = diagnose(plan, path)
    if not plan.tasks and plan.settings is None:
        # Folders of plans hold notes and designs too, and those are not wrong.
        diagnostics = [found for found in diagnostics if found.code != "no-tasks"]
    try:
        view = plan_view(plan, path, repository, buffer)
    except PlanrunError as error:
        view = plan_view(plan, path, None, None)
        title = Span(plan.title_line, 0, plan.title_line, 1)
        diagnostics.append(Diagnostic(title, "error", "journal", str(error)))
    return view, [*_with_a_fix_for_all_boxes(plan, view, diagnostics), *view.diagnostics]


def _with_a_fix_for_all_boxes(
    plan: Plan, view: PlanView, diagnostics: list[Diagnostic]
) -> list[Diagnostic]:
    """Only the view knows which of the tasks with no box are done."""
    lacking = [each for each in diagnostics if each.code == no_boxes.CODE]
    if not lacking or (sum(1 for task in plan.tasks if task.new_box) < 2 and lacking[0].fixes):
        return diagnostics
    fix = add_boxes_fix(plan, {task.id for task, shown in view.tasks if _is_done_unticked(shown)})
    return [
        each._replace(fixes=(*each.fixes, fix)) if each.code == no_boxes.CODE else each
        for each in diagnostics
    ]


def plan_view(
    plan: Plan, path: Path, repository: Repository | None, buffer: Buffer | None
) -> PlanView:
    """The plan with what its runs know of it. Give `buffer` if the text is an editor's."""
    if copy := opened_copy(path, repository):
        return _of_a_copy(plan, path, copy)
    overlay = TaskOverlay(plan)
    views = overlay.views
    diagnostics: list[Diagnostic] = []
    shown_run, shown, actions = None, None, tuple[Action, ...]()
    handles = recent_handles(repository, path) if repository else []
    oldest, own = oldest_landed(handles), list[RunHandle]()
    last_run: RunState | None = None
    is_here = False
    for handle in handles:
        if was_replaced(handle) or is_of_an_earlier_checklist(handle.state, plan, path):
            shown_run, shown, actions, last_run = None, None, (), None
            continue
        run, run_view = handle.state, _remembered_view(handle)
        active = not run.ended and not run.cancelled
        own.append(handle)
        last_run, is_here = run_view.state, write_marks.on_base_branch(run)
        if is_here:
            made = (buffer.made if buffer else handle.repository.journal.mirrored)(handle.id)
            diagnostics = overlay.add_run(run, run_view, made, landed_ticks(handle, oldest))
        recent = run.finished and run.changed_at > time.time() - RECENT_S
        shown_run, shown = (run_view, handle) if active or recent else (None, None)
        actions = run_view.actions
        if active and run_view.request_url:
            actions = (_PULL_REQUEST, *actions)
        if active and _has_unadopted(plan, run, run_view):
            actions = (Action("amend", "Adopt edits"), *actions)
        if active and run.hold and run.hold.wake_at is None:
            diagnostics.append(_on_title(plan, run_view))
    if repository and overlay.has_unexplained_ticks:
        overlay.add_trailers(in_trailers(repository.checkout, path, plan))
    if repository:
        overlay.add_boxless(boxless_records(repository, path, plan))
    if repository and (open_ids := overlay.open_ids):
        overlay.add_landed(landed_work(repository.checkout, path, plan, own, open_ids))
    # While a run goes on for another branch, this text has none of its ticks.
    if shown_run and views and (is_here or shown_run.finished):
        shown_run = counted(shown_run, views.values())
    for found in shown_run.findings if shown_run else ():
        # What blocks a task is on its line already.
        if not (found.by_task and found.blocks):
            severity: Severity = "error" if found.blocks else "warning"
            diagnostics.append(Diagnostic(_title_span(plan), severity, "finding", found.message))
    runnable = [
        task
        for task in plan.tasks
        if views[task.id].state == "pending"
        if any(action.verb == "run" for action in views[task.id].actions)
    ]
    more = shown_run.more_actions if shown_run else ()
    if shown_run and actions:
        more += tuple(withdrawal(each) for each in shown_run.comments if each.state == "unsent")
    if not actions and runnable:
        actions, more = (Action("run", "Run plan"),), (_IN_PLACE, _IN_A_WORKTREE, _PREVIEW)
    if repository and any(task.done or _is_done_unticked(views[task.id]) for task in plan.tasks):
        more += (Action("verify", "Verify the ticks"),)
        diagnostics += overlay.add_tick_checks(last_tick_checks(repository, path))
    more += (Action("cleanup", "Clean up old runs"),) if handles else ()
    tasks = tuple((task, views[task.id]) for task in plan.tasks)
    required = {task.id for task in runnable if not task.spec.optional}
    groups = tuple(
        (group, Action("run", f"Run {group.word}", group.id))
        for group in plan.groups
        if not required.isdisjoint(group.task_ids)
    )
    title = one_line(title_of(plan, path))
    others = reading_actions(plan) if shown is None or shown.ended else ()
    return PlanView(
        title, shown_run, actions, tasks, tuple(diagnostics), more, groups, shown, last_run, others
    )


def _of_a_copy(plan: Plan, path: Path, copy: OpenedCopy) -> PlanView:
    views = TaskOverlay(plan).views | {view.id: view for view in copy.tasks}
    tasks = tuple((t, replace(views[t.id], actions=(), more_actions=())) for t in plan.tasks)
    found = tuple(filter(None, (diagnostic_of(*each) for each in tasks)))
    title = one_line(title_of(plan, path))
    return PlanView(title, None, copy.actions, tasks, found, (), (), None, None, (), copy.note)


def current_view(handle: RunHandle) -> RunView:
    """For a list of runs: a plan's newest, once it is over, has the counts of today's plan."""
    view, run, repository, path = view_of(handle), handle.state, handle.repository, handle.plan
    if repository.listed(path)[0].id != handle.id:
        # A later run may have done the tasks that this one left open.
        return view._replace(label="ended", tone="done") if view.tone == "idle" else view
    is_ours = bool(run.origin.plan_outside) or path.is_relative_to(repository.root)
    is_here = is_ours and write_marks.on_base_branch(run)
    if not ((run.ended or run.completed) and is_here and (plan := plan_on_disk(path))):
        return view
    if (text := write_marks.as_it_will_be(repository.journal, path, plan.text)) != plan.text:
        plan = parse(text)
    plan = as_run_by(handle, plan)
    tasks = [shown for _, shown in plan_view(plan, path, repository, None).tasks]
    if not run.ended and run.origin.has_a_written_plan and (added := new_tasks(run, plan)):
        message = f"The plan has gained task {', '.join(added[:8])}, which resuming runs."
        resume = Prompt(f"{handle.id}:added", None, message, "", (Action("resume", "Resume"),))
        view = view._replace(prompts=(resume,))
    return counted(view, tasks) if tasks else view


def claims_for(plan: Plan, path: Path) -> dict[str, str]:
    """By task id: what an editor says of each task that a run has done, or once had."""
    if (repository := find_repository(path)) is None:
        return {}
    with closing(repository), suppress(PlanrunError):
        views = (view for _, view in plan_view(plan, path, repository, None).tasks)
        told = (v for v in views if v.evidence or v.ran or v.stale or v.label == ROLLED_BACK)
        return {view.id: f"{view.label}: {view.detail}" for view in told}
    return {}


def ticks_held(task: TaskView, handle: RunHandle | None) -> tuple[int, ...]:
    """The steps that the run has accepted, and will tick in the user's file only on landing."""
    if handle is None or handle.state.ticks_as_it_goes or handle.ended:
        return ()
    known = handle.state.tasks.get(task.key or "")
    return known.verdict.steps if known and known.verdict and not known.landed else ()


def ticks_missed(plan: Plan, path: Path, buffer: Buffer) -> list[Tick]:
    """The ticks that reached the file after an editor read `plan`, but before it claimed it.

    A window that is still starting does not notice the write, and its next save would undo it.
    """
    repository = buffer.repository
    listed = repository.listed(path)[: write_marks.RECENT_RUNS] if repository else []
    if not (repository and listed and (saved := plan_on_disk(path))):
        return []
    ticked = {task.id: sum(box.ticked for box in task.boxes) for task in plan.tasks}
    behind = {t.id for t in saved.tasks if sum(b.ticked for b in t.boxes) > ticked.get(t.id, 0)}
    runs = (repository.run(each.id).state for each in listed if behind)
    return [
        mark
        for run in filter(write_marks.on_base_branch, runs)
        for name, mark in marks_of(run).items()
        if isinstance(mark, Tick) and mark.task.id in behind
        if name in buffer.made(run.origin.id) and not edits_for(saved, [mark], known_specs(run))
    ]


def run_that_did(newest: RunHandle, plan: Plan, task_id: str) -> RunHandle:
    """The run with a task's log and changes. To a later run, the task is only a ticked box."""
    repository = newest.repository
    for listed in repository.listed(newest.plan)[:RUNS_WITH_EVIDENCE]:
        handle = repository.run(listed.id)
        key = keys_by_id(handle.state, plan).get(task_id)
        if key and handle.state.tasks[key].attempts:
            return handle
    return newest


def work_of(newest: RunHandle, key: str) -> tuple[RunHandle, str]:
    """The run that did a task of the newest run, and the task's key in that run."""
    task = newest.state.tasks[key]
    if task.attempts or task.is_fix_task:
        return newest, key
    plan = parse(newest.state.user_text, newest.state.reading)
    handle = run_that_did(newest, plan, task.spec.id)
    return handle, keys_by_id(handle.state, plan).get(task.spec.id, key)


def _is_done_unticked(view: TaskView) -> bool:
    evidence = view.evidence
    return evidence is not None and is_boxless(evidence.spec) and evidence.landed_on is not None


def _remembered_view(handle: RunHandle) -> RunView:
    """An editor asks after every edit, and a run that has ended changes only with its journal."""
    if not handle.ended:
        return view_of(handle)
    stamp = (handle.seq, handle.controller_pid)
    if handle not in _ended or _ended[handle][0] != stamp:
        _ended[handle] = stamp, view_of(handle)
    return _ended[handle][1]


def _on_title(plan: Plan, view: RunView) -> Diagnostic:
    prompt = view.prompts[0]
    asked = [f"{q.message}\n{last_lines(q.detail, 20)}".strip() for q in view.questions]
    message = "\n".join([prompt.message, *asked, last_lines(prompt.detail, 40)]).strip()
    return Diagnostic(_title_span(plan), "warning", "run-waiting", message)


def _title_span(plan: Plan) -> Span:
    line = plan.title_line
    width = len("".join(split_lines(plan.text)[line : line + 1]).rstrip())
    return Span(line, 0, line, width)


def _has_unadopted(plan: Plan, run: Run, view: RunView) -> bool:
    try:
        settings = load_settings(Path(run.origin.home), plan.settings, run.flags)
    except SettingsError:
        return False
    changed = policy_for(settings, plan).given_checks != run.policy.given_checks
    return changed or bool(view.unadopted) or stored_settings.were_edited(run.settings, settings)
