"""A group's box follows the boxes of its required tasks."""

from collections.abc import Mapping
from dataclasses import replace

from msgspec import structs

from planrun.plan.model import Box, Plan, Task


def group_ticks(plan: Plan, changes: Mapping[Box, bool]) -> dict[Box, bool]:
    """Only a change to a task moves its group's box, so one that a person set is left alone."""
    boxed = [(group.box, group.task_ids) for group in plan.groups if group.box]
    if not boxed or not changes:
        return {}
    tasks = {task.id: task for task in plan.tasks}
    found = {}
    for box, ids in boxed:
        members = [tasks[name] for name in ids]
        required = [task for task in members if not task.spec.optional] or members
        made = {changes[step] for task in required for step in task.boxes if step in changes}
        if not made:
            continue
        done = all(_is_done(task, changes) for task in required if task.boxes)
        if done in made and done != box.ticked:
            found[box] = done
    return found


def _is_done(task: Task, changes: Mapping[Box, bool]) -> bool:
    boxes = tuple(structs.replace(box, ticked=changes.get(box, box.ticked)) for box in task.boxes)
    return replace(task, boxes=boxes).done
