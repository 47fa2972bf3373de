"""The commands that read a plan. They need no git."""

import json
from typing import Annotated

import typer

from planrun import service
from planrun.cli.arguments import AsJson, PlanName, the_plan
from planrun.cli.ui.diagnostics import diagnostic_line
from planrun.service import one_line, plain

app = typer.Typer()


@app.command()
def show(plan: PlanName = None, as_json: AsJson = False) -> None:
    """Print a plan as planrun understands it."""
    path = the_plan(plan)
    read = service.as_it_runs(service.read_plan(path), path)
    unticked = service.done_without_a_box(read, path)
    if as_json:
        typer.echo(json.dumps(service.plan_json(read, path, unticked), indent=2))
        return
    count = f"{len(read.tasks)} task{'s' * (len(read.tasks) != 1)}"
    typer.echo(f"{one_line(read.title or path.name)} ({read.dialect}, {count})")
    if note := service.reading_note(read):
        typer.echo(note)
    claims = service.claims_for(read, path)
    headings: dict[str, list[service.Group]] = {}
    for group in read.groups:
        headings.setdefault(group.task_ids[0] if group.task_ids else "", []).append(group)
    for task in read.tasks:
        for group in headings.get(task.id, ()):
            typer.echo(f"== {one_line(group.title)} ({group.word} {plain(group.id)})")
        mark = "x" if task.done or task.id in unticked else " "
        typer.echo(f"[{mark}] {plain(task.id)}  {one_line(task.spec.title)}")
        for line in filter(None, (claims.get(task.id), *_facts(task))):
            typer.echo(f"      {one_line(line, 400)}")
    for check in service.origins_of_plan(read):
        what = "Check of the finished work" if check.stated else "Check of the plan"
        typer.echo(f"{what}: {one_line(check.command, 300)} (from {one_line(check.origin)})")
    for box in read.other_boxes:
        why, text = one_line(box.why), one_line(box.text)
        typer.echo(f"Line {box.span.line + 1} is no task ({why}): {text}")
    for found in service.diagnose(read, path):
        typer.echo(diagnostic_line(path, found))


def _facts(task: service.Task) -> list[str]:
    spec, gate = task.spec, service.gate_of(task)
    ticked = sum(box.ticked for box in task.boxes)
    summary = [
        spec.kind,
        f"line {task.span.line + 1}",
        f"{ticked}/{len(task.boxes)} steps" if task.boxes else "no box",
        spec.depends_on and f"after {', '.join(spec.depends_on)}",
        gate and f"gate {gate}",
        spec.role != "developer" and f"role {spec.role}",
        spec.outside_effect,
        spec.optional and "optional",
        spec.expect_fail and "test-first",
        spec.defer_checks and "checks deferred",
        spec.checkpoint and "checkpoint",
        spec.in_checkout and "in your checkout",
    ]
    details = [
        spec.shell and f"shell: {spec.shell}",
        *(
            f"check: {one_line(c.command, 300)} (from {c.origin})"
            for c in service.origins_of_task(spec)
        ),
        spec.files and f"files: {', '.join(spec.files)}",
        *(f"left to you: {s.text}" for s in spec.steps if s.manual and spec.kind != "manual"),
        task.skip and f"skip: {task.skip}",
    ]
    return [", ".join(str(fact) for fact in summary if fact), *(str(d) for d in details if d)]


@app.command()
def lint(plans: Annotated[list[str] | None, typer.Argument(metavar="PLAN")] = None) -> None:
    """Print the diagnostics of plans, and exit 1 if any is an error."""
    failed = False
    for path in [the_plan(name) for name in plans] if plans else [the_plan(None)]:
        for found in service.diagnose(service.read_plan(path), path):
            typer.echo(diagnostic_line(path, found))
            failed |= found.severity == "error"
    raise typer.Exit(int(failed))
