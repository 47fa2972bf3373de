"""Tasks that ran and landed, and whose boxes are open: ticks them again, or has a run ask."""

from contextlib import closing
from dataclasses import replace
from pathlib import Path

from planrun.errors import PlanrunError
from planrun.plan.edits.marks import Tick
from planrun.plan.model import Plan, Task
from planrun.plan.parse import parse
from planrun.plan.tasks.boxless import title_step
from planrun.runtime.plan_file import write_marks
from planrun.runtime.plan_file.read import read_text
from planrun.runtime.runs.repository import Repository
from planrun.runtime.runs.start import RunOptions
from planrun.runtime.runs.task_ids import NoSuchTask, find_task_id
from planrun.service.evidence.boxless import boxless_records, standing
from planrun.service.evidence.landed import Landed, landed_work, recent_handles
from planrun.service.plans.workspace import repository_for
from planrun.service.runs.send import require_may_steer
from planrun.store.chat.folders import CHECKLISTS


def with_landed(options: RunOptions, repository: Repository, path: Path, plan: Plan) -> RunOptions:
    """`options` with the tasks that a new run of the plan would only repeat."""
    # A step that comes again in a chat's next checklist is new work.
    is_checklist = path.parent == repository.root / CHECKLISTS
    tasks = [t for t in plan.tasks if t.spec.shell or (t.spec.kind == "agent" and not is_checklist)]
    found = _standing(repository, path, plan, tasks)
    names = [task.id for task in tasks if task.id in found and found[task.id].covers(task)]
    done = standing(boxless_records(repository, path, plan))
    return replace(options, landed_before=(*names, *done), done_before=tuple(done))


def tick_mark(path: Path, plan: Plan, name: str) -> Tick:
    """The mark that ticks a task again. It refuses one that no run is known to have done."""
    tasks = {task.id: task for task in plan.tasks}
    if (found := find_task_id(list(tasks), name)) is None:
        raise NoSuchTask(list(tasks), name)
    task = tasks[found]
    with closing(repository_for(path)) as repository:
        landed = _standing(repository, path, plan, [task]).get(task.id)
        step = title_step(task.spec)
        if step is not None and task.id in standing(boxless_records(repository, path, plan)):
            return Tick(task.spec, (step,))
    if landed is None:
        raise PlanrunError(f"This branch has no work that a run did for task {task.id}. Run it.")
    if not landed.steps_to_tick(task) and not task.done:
        raise PlanrunError(f"No run did the open steps of task {task.id}. Run it again.")
    return Tick(task.spec, landed.steps_to_tick(task))


def tick_again(path: Path, name: str) -> None:
    """Writes that mark to a plan that no editor holds."""
    require_may_steer()
    text, encoding = read_text(path)
    plan = parse(text)
    write_marks.write_mark(path, plan, encoding, tick_mark(path, plan, name))


def _standing(
    repository: Repository, path: Path, plan: Plan, tasks: list[Task]
) -> dict[str, Landed]:
    handles, ids = recent_handles(repository, path), {task.id for task in tasks}
    found = landed_work(repository.checkout, path, plan, handles, ids)
    return {name: landed for name, landed in found.items() if not landed.undone_because}
