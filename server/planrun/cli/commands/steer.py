"""The commands that steer a run, and return once it has acted."""

from pathlib import Path
from typing import Annotated

import typer

from planrun import service
from planrun.cli.arguments import PlanName, flag, split, the_plan, the_run
from planrun.cli.ui import prompts
from planrun.cli.ui.follow import conclude, follow
from planrun.service import Action, RunHandle, plain

app = typer.Typer()

PlanAndTask = Annotated[
    list[str], typer.Argument(metavar="[PLAN] TASK", help="A task's id, or a unique prefix of it.")
]
Reason = Annotated[str, typer.Option(help="Why. It is kept with the run.", show_default=False)]


@app.command()
def approve(
    words: Annotated[list[str] | None, typer.Argument(metavar="[PLAN] TASK")] = None,
    always: bool = flag("--always", "Allow this exact command here from now on."),
    everything: bool = flag("--all", "Allow every queued permission request. Takes no task."),
    yes: bool = flag("--yes", "Do not ask first."),
) -> None:
    """Approve a task's gate, or its oldest permission request.

    At a terminal, it shows an agent's request or a long command in full, and asks first.
    """
    plan, task = (words[0] if words else None, None) if everything else split(words or [])
    handle = the_run(plan)
    option = "all" if everything else "always" if always else None
    action = Action("approve", "", task, option=option)
    service.require_may_steer()
    if found := service.confirmation_for(handle, action):
        action = found.action
        if yes or not prompts.at_terminal() or (found.evident and not found.from_agent):
            typer.echo(found.detail)
        elif not prompts.agrees_to(found):
            raise typer.Abort
    service.carry_out(handle, action)
    report(handle, "All that was queued is allowed." if everything else f"Task {task} is approved.")


@app.command()
def reject(words: PlanAndTask, reason: Reason = "") -> None:
    """Reject a task's gate, which fails it, or deny its oldest permission request.

    The agent is told the reason.
    """
    _on_task("reject", words, "is refused", reason)


@app.command()
def skip(words: PlanAndTask, reason: Reason = "") -> None:
    """Skip a task, with or without a run. It is never ticked, and its dependants go on.

    Given the name of an optional review, it waives that review, which needs a reason.
    """
    plan, task = split(words)
    waived = service.skip_task(the_plan(plan), task, reason)
    typer.echo(plain(f"The review {task} is waived." if waived else f"Task {task} is skipped."))


@app.command()
def retry(words: PlanAndTask) -> None:
    """Try a failed, blocked or skipped task again, or hand back one that you opened."""
    _on_task("retry", words, "will be tried again")


@app.command()
def rollback(words: PlanAndTask) -> None:
    """Undo a task and its dependants, ticks too. Work that has landed is reverted."""
    plan, task = split(words)
    handle = the_run(plan)
    typer.echo(service.preview_rollback(handle, task))
    for line in service.roll_back(handle, task):
        typer.echo(line)
    report(handle, f"Task {task} and its dependants are rolled back.")


@app.command()
def say(words: Annotated[list[str], typer.Argument(metavar="[PLAN] TEXT")]) -> None:
    """Give an instruction to every later attempt. The current one is unaffected."""
    plan, text = split(words, "TEXT")
    handle = the_run(plan)
    service.carry_out(handle, Action("say", ""), text)
    report(handle, "Every later attempt will be told.")


@app.command()
def pause(plan: PlanName = None) -> None:
    """Halt a run's workers, with their work intact."""
    _until_at_rest(plan, Action("pause", ""))


@app.command()
def cancel(
    plan: PlanName = None,
    force: bool = flag("--force", "End the run though a worker may still be going."),
) -> None:
    """End a run for good. Its unlanded ticks are taken back; its branch stays."""
    _until_at_rest(plan, Action("cancel", "", option="force" if force else None))


@app.command()
def land(
    plan: PlanName = None,
    pull_request: bool = flag("--pr", "Push the run's branch and open a pull request instead."),
    pull: bool = flag("--pull", "Bring the run's merged pull request to your branch."),
) -> None:
    """Bring a complete run to the branch that it started from, and accept its doubts."""
    handle = the_run(plan)
    seen = handle.seq
    option = "pull" if pull else "pr" if pull_request else None
    service.carry_out(handle, Action("land", "", option=option))
    view = follow(handle, seen)
    conclude(handle, view)
    raise typer.Exit(0 if view.finished else view.exit_code or 1)


@app.command()
def amend(plan: PlanName = None) -> None:
    """Adopt the saved plan and settings, with their changed commands, checks and gates."""
    handle = the_run(plan)
    service.carry_out(handle, Action("amend", ""))
    held = service.view_of(handle).unadopted
    but = f", but task {held[0]} is still running its old command" if held else ""
    report(handle, f"The run has adopted the plan and the settings{but}.")


def _on_task(verb: str, words: list[str], outcome: str, text: str = "") -> None:
    plan, task = split(words)
    handle = the_run(plan)
    service.carry_out(handle, Action(verb, "", task), text)
    report(handle, f"Task {task} {outcome}.")


def _until_at_rest(plan: str | None, action: Action) -> None:
    handle = the_run(plan)
    service.carry_out(handle, action)
    service.until_at_rest(handle)
    view = service.view_of(handle)
    report(handle, f"The run is {view.label}{': ' + view.activity if view.activity else '.'}")
    for remark in view.notable_remarks if action.verb == "cancel" else ():
        typer.echo(f"  {remark}")


def report(handle: RunHandle, message: str) -> None:
    view = service.view_of(handle)
    next_step = f" Next: {service.next_command(view, Path.cwd())}" if view.actions else ""
    typer.echo(plain(message + next_step))
