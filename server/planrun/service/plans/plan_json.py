"""A plan as `planrun show --json` prints it."""

from collections.abc import Container, Sequence
from pathlib import Path
from typing import Any

from planrun.plan.model import Box, Plan, Task
from planrun.service.plans.check_origins import origins_of_plan, origins_of_task
from planrun.service.plans.lint import diagnose


def gate_of(task: Task) -> str | None:
    spec = task.spec
    before = spec.gate_before or spec.role == "human"
    return "before" if before else "after" if spec.gate_after else None


def plan_json(plan: Plan, path: Path, unticked: Container[str]) -> dict[str, Any]:
    """`unticked` are the ids of the tasks that are done, though no box shows it."""

    def boxes(found: Sequence[Box]) -> list[dict[str, Any]]:
        return [{"line": box.span.line + 1, "ticked": box.ticked} for box in found]

    def task_json(task: Task) -> dict[str, Any]:
        return {
            "id": task.id,
            "title": task.spec.title,
            "line": task.span.line + 1,
            "kind": task.spec.kind,
            "done": task.done or task.id in unticked,
            "optional": task.spec.optional,
            "gate": gate_of(task),
            "depends_on": list(task.spec.depends_on),
            "boxes": boxes(task.boxes),
            "shell": task.spec.shell,
            "checks": list(task.spec.checks),
            "check_origins": [each._asdict() for each in origins_of_task(task.spec)],
            "files": list(task.spec.files),
            "role": task.spec.role,
            "skip": task.skip,
            "expect_fail": task.spec.expect_fail,
            "defer_checks": task.spec.defer_checks,
            "checkpoint": task.spec.checkpoint,
        }

    return {
        "dialect": plan.dialect,
        "reading": plan.reading,
        "other_reading": plan.other_reading and plan.other_reading.name,
        "title": plan.title,
        "tasks": list(map(task_json, plan.tasks)),
        "checks": [each.command for each in origins_of_plan(plan)],
        "check_origins": [each._asdict() for each in origins_of_plan(plan)],
        "groups": [
            {"id": g.id, "title": g.title, "line": g.span.line + 1, "tasks": list(g.task_ids)}
            for g in plan.groups
        ],
        "other_boxes": boxes(plan.other_boxes),
        "diagnostics": [
            {"line": d.span.line + 1, "severity": d.severity, "code": d.code, "message": d.message}
            for d in diagnose(plan, path)
        ],
    }
