"""All that keeps a run from being a plain success, and where it has put things."""

from pathlib import Path

from planrun.engine.messages.phases import Phase, Stage
from planrun.engine.run_kinds import kind_of
from planrun.engine.state.run import Run
from planrun.service.text import one_line, plain
from planrun.service.view_types import TaskView
from planrun.service.views.log_lines import strayed
from planrun.service.views.reviews import review_remarks


def remarks_on(run: Run, views: list[TaskView], set_aside: Path, *, routine: bool) -> list[str]:
    """`routine` includes where the work of a task that is merely under way is saved."""
    remarks = [run.remark] if run.remark else []
    if set_aside.exists():
        remarks.append(f"Files that appeared in the checkout during a check are in {set_aside}")
    if run.dirty and run.stage is Stage.WORK:
        more = f" and {len(run.dirty) - 5} more" if len(run.dirty) > 5 else ""
        remarks.append(
            f"It ran without your uncommitted changes to {', '.join(run.dirty[:5])}{more}."
        )
    for view in views:
        task = run.tasks[view.key or ""]
        if (
            view.state in ("warning", "skipped")
            and view.wanted
            and not kind_of(run).is_provisional(task)
        ):
            remarks.append(f"Task {view.id}, {view.label}: {view.detail}")
        elif task.left_to_a_person and task.phase is Phase.PENDING:
            remarks.append(f"Task {view.id} is left to you: {view.title}")
        if task.phase is Phase.DONE and task.candidate and task.candidate.strayed:
            remarks.append(f"Task {view.id} {strayed(task.candidate)}")
        under_way = view.state in ("running", "verifying", "waiting")
        if view.saved_ref and view.state != "needs_approval" and (routine or not under_way):
            remarks.append(f"Task {view.id} has unaccepted work under {view.saved_ref}")
    remarks += [
        f"Task {task.spec.id} departs from the plan: {one_line(text, 400)}"
        for task in run.tasks.values()
        for text in task.deviations
    ]
    remarks += [f"Instruction: {one_line(text, 400)}" for text in run.instructions]
    remarks += review_remarks(run)
    if written := kind_of(run).written_plan():
        remarks.append(f"The plan is in {written}.")
    if run.archived_to:
        remarks.append(f"The plan is now {run.archived_to}.")
    return list(map(plain, remarks))
