"""All that keeps a run from being a plain success, a line for each."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from planrun.engine.messages.kept import Kept
from planrun.engine.messages.phases import Phase, Stage
from planrun.engine.rules import kept, repeats, test_names
from planrun.engine.run_kinds import kind_of
from planrun.engine.scheduling import finish
from planrun.engine.state.plan_marks import known_specs, marks_of
from planrun.engine.state.run import Run
from planrun.plan.edits.apply_marks import apply_marks
from planrun.plan.edits.marks import Untick
from planrun.plan.execution_notes import HEADING as NOTES_HEADING
from planrun.plan.model import LEFT_TO_YOU
from planrun.plan.parse import parse
from planrun.repo.full_disk import full_disk
from planrun.repo.landing.record import left_missing
from planrun.repo.queries import committed_text
from planrun.runtime.opened.folder import OpenedFolder, opened_folders
from planrun.runtime.runs.repository import RunHandle
from planrun.service.text import one_line, plain
from planrun.service.view_types import TaskView
from planrun.service.views.log_lines import collided, left_out, strayed
from planrun.service.views.questions import repeated_steps, ungated_effects
from planrun.service.views.reviews import review_remarks


class Remarks(NamedTuple):
    every: tuple[str, ...]
    notable: tuple[str, ...]
    """Without where the work of a task that is merely under way is saved."""
    shortfalls: tuple[str, ...]


def remarks_on(handle: RunHandle, views: list[TaskView]) -> Remarks:
    run = handle.state
    folders = opened_folders(handle)
    shortfalls = [*_shortfalls(handle, folders)]
    rolled_back = kept_lines(run, kept.FILES_NAMED, lambda record: record.cause == "rolled-back")
    first = [_full_disk(handle), run.remark, *shortfalls, *rolled_back, repeated_steps(run)]
    first += [landed_again(run), *_with_you(run, folders)]
    first.append("" if run.ended else ungated_effects(run, still_to_come=True))
    if run.origin.plan_outside and not run.ended:
        first.append(f"It runs against {run.origin.checkout}.")
    if run.dirty and run.stage is Stage.WORK:
        more = f" and {len(run.dirty) - 5} more" if len(run.dirty) > 5 else ""
        files = ", ".join(run.dirty[:5])
        first.append(f"It ran without your uncommitted changes to {files}{more}.")

    def lines(*, routine: bool) -> tuple[str, ...]:
        of_tasks = (line for view in views for line in _of_task(run, view, routine=routine))
        return tuple(plain(line) for line in (*first, *of_tasks, *_last(run)) if line)

    if unrun := [view.id for view in views if view.passed_over and view.state == "skipped"]:
        shortfalls.append(f"Task {', '.join(unrun)} was ticked by hand, so the run passed it over.")
    return Remarks(lines(routine=True), lines(routine=False), tuple(map(plain, shortfalls)))


def landed_again(run: Run) -> str:
    """Empty unless the run repeats tasks that have landed before."""
    tasks = (run.tasks[key] for key in run.landed_before)
    due = run.stage is Stage.WORK and not run.cancelled
    names = [task.spec.id for task in tasks if task.attempts or (due and run.has_to_do(task))]
    if not names:
        return ""
    return f"This run repeats work that an earlier one has landed: task {', '.join(names)}."


def kept_lines(run: Run, most: int, wanted: Callable[[Kept], bool] = bool) -> Iterator[str]:
    for record in kept.newest(filter(wanted, run.kept)):
        whose = f"Task {run.tasks[record.task].spec.id}: " if record.task else ""
        yield whose + " ".join(kept.describe(record, most).split("\n"))


def _with_you(run: Run, folders: dict[str | None, OpenedFolder]) -> Iterator[str]:
    for key, folder in folders.items():
        if key and (task := run.tasks[key]).opened_by and not run.cancelled:
            yield f"Task {task.spec.id} is with you, in {folder.tree.path}"
        elif not key and _has_commits_for(run, folder):
            is_late = run.ended or run.cancelled
            fate = "came too late for it" if is_late else "are included when it goes on or lands"
            yield f"Your commits in {folder.tree.path} are not in the run, and {fate}."


def _has_commits_for(run: Run, folder: OpenedFolder) -> bool:
    opening, tip = folder.opening, folder.tree.private.head_if_made_here()
    return bool(opening and tip) and tip not in (run.head, *dict(run.included))


def _full_disk(handle: RunHandle) -> str:
    """A controller or a supervisor that it stopped had no room to say so."""
    folders = (handle.repository.paths.git_dir, Path(handle.state.origin.checkout))
    is_stuck = handle.interrupted or any(task.uncertain for task in handle.state.tasks.values())
    return full_disk(*folders) if is_stuck else ""


def _shortfalls(handle: RunHandle, folders: dict[str | None, OpenedFolder]) -> Iterator[str]:
    run, paths = handle.state, handle.repository.paths
    if run.cancelled or handle.interrupted:
        yield from left_missing(Path(run.origin.checkout), paths.run(handle.id))
    # A later run may have earned those ticks.
    if run.cancelled and handle.repository.listed(handle.plan)[0].id == handle.id:
        yield from _committed_ticks(run)
    yield from kept_lines(run, kept.FILES_NAMED, lambda record: record.cause != "rolled-back")
    for key, folder in folders.items():
        task = run.tasks[key] if key else None
        is_given_up = task and (task.settled or run.cancelled or task.rolled_back)
        if task and is_given_up and not task.verdict:
            yield f"Task {task.spec.id}: what you have not submitted is still in {folder.tree.path}"
    set_aside = paths.set_aside(handle.id)
    is_named = any(Path(record.where).is_relative_to(set_aside) for record in run.kept)
    if run.rest and set_aside.exists() and not is_named:
        yield f"Files that were moved out of the checkout are in {set_aside}"
    if secret := run.origin.plan_secret:
        yield f"{run.origin.plan} holds {secret}, so the run does not commit it."


def _committed_ticks(run: Run) -> Iterator[str]:
    """The ticks that the user committed during a run which was then cancelled."""
    origin, known = run.origin, known_specs(run)
    unticks = [mark for mark in marks_of(run).values() if isinstance(mark, Untick)]
    branch = f"refs/heads/{origin.base_branch}"
    text = committed_text(Path(origin.checkout), branch, origin.plan) if unticks else ""
    if names := [mark.task.id for mark in unticks if apply_marks(text, [mark], known) != text]:
        yield (
            f"{origin.base_branch} has a commit that ticks task {', '.join(names)}, whose work "
            f"did not land. The tick is taken back in {origin.plan}: commit that."
        )


def _of_task(run: Run, view: TaskView, *, routine: bool) -> Iterator[str]:
    task = run.tasks[view.key or ""]
    falls_short = (view.state in ("warning", "skipped") or view.passed_over) and view.wanted
    falls_short |= view.wanted and repeats.is_left_out(run, task)
    if falls_short and not kind_of(run).is_provisional(task):
        yield f"Task {view.id}, {view.label}: {view.detail}"
    elif task.left_to_a_person and task.phase is Phase.PENDING:
        yield f"Task {view.id} is left to you: {view.title}"
    elif task.phase is Phase.DISCARDED and run.wants(task) and not task.is_fix_task:
        yield f"Task {view.id} was removed from the plan, and not done: {view.title}"
    if task.phase is Phase.DONE and task.candidate and task.candidate.strayed:
        yield f"Task {view.id} {strayed(task.candidate)}"
    under_way = view.state in ("running", "verifying", "waiting")
    is_waiting_for_you = view.state == "needs_approval" or task.question or task.is_with_a_person
    if view.saved_ref and not is_waiting_for_you and (routine or not under_way):
        yield f"Task {view.id} has unaccepted work under {view.saved_ref}"


def boxes_left_to_you(run: Run) -> list[str]:
    """A person's open boxes outside the tasks, once there is finished work to try."""
    if not (
        run.origin.has_a_written_plan and finish.is_complete(run) and finish.completes_plan(run)
    ):
        return []
    return [
        f"Left to you: {one_line(text, 200)}"
        for text in _open_manual_boxes(run.user_text, run.reading)
    ]


@lru_cache(maxsize=32)
def _open_manual_boxes(text: str, reading: str | None) -> list[str]:
    boxes = parse(text, reading).other_boxes
    return [box.text for box in boxes if box.why == LEFT_TO_YOU and not box.ticked]


@lru_cache(maxsize=32)
def _work_in_notes(text: str, reading: str | None) -> list[str]:
    plan = parse(text, reading) if NOTES_HEADING in text else None
    found = [each for each in plan.diagnostics if each.code == "task-in-notes"] if plan else []
    return [f"Line {each.span.line + 1} of the plan: {each.message}" for each in found[:1]]


def _last(run: Run) -> Iterator[str]:
    yield from boxes_left_to_you(run)
    yield from _work_in_notes(run.user_text, run.reading)
    for task in run.tasks.values():
        for text in task.deviations:
            yield f"Task {task.spec.id} departs from the plan: {one_line(text, 400)}"
        if task.verdict and task.report and (asked := task.report.question):
            yield f"Task {task.spec.id} is done, and its worker also asks: {one_line(asked, 400)}"
    yield from (f"Instruction: {one_line(text, 400)}" for text in run.instructions)
    for commit, subject in run.included:
        yield f"It includes commits that were made on its branch, up to {commit[:7]}: {subject}"
    if run.push and not run.is_landed and run.push.url:
        yield f"Its pull request: {run.push.url}"
    elif run.push and not run.is_landed:
        yield f"It is pushed to {run.push.remote}, as {run.origin.branch}."
    yield from review_remarks(run)
    known = {*run.detected, *run.added, *(run.policy.checks or ()), *run.policy.extra_checks}
    of_tasks = (check for task in run.tasks.values() for check in task.spec.stated_checks)
    known.update(check.command for check in (*run.policy.stated_checks, *of_tasks))
    for command in sorted(run.dropped - known) if run.stage is not Stage.PREPARE else ():
        listed = ", ".join(f"`{one_line(check, 200)}`" for check in run.checks) or "none"
        yield f"`{one_line(command, 200)}` is no check, so it was not dropped. The checks: {listed}"
    yield from map(left_out, run.left_out.values())
    if run.collided:
        yield collided(run.collided)
    if run.flaky:
        yield f"Flaky in this run: {test_names.listed(run.flaky, 10)}"
    if written := kind_of(run).written_plan():
        yield f"The plan is in {written}."
    if run.archived_to:
        yield f"The plan is now {run.archived_to}."
