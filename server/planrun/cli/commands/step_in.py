"""The commands by which a person takes part in a run's work."""

import os
from pathlib import Path
from typing import Annotated

import typer

from planrun import service
from planrun.cli.arguments import PlanName, option, split, the_run
from planrun.cli.commands.steer import PlanAndTask, report
from planrun.cli.ui import prompts
from planrun.cli.ui.follow import see_through, show_opened
from planrun.service import Action, RunHandle, plain

app = typer.Typer()


@app.command()
def reply(words: Annotated[list[str], typer.Argument(metavar="[PLAN] TASK TEXT")]) -> None:
    """Answer a worker's question. It goes on from its work, with your reply.

    At a terminal, you can leave the text out, and are shown the question.
    """
    has_text = len(words) > 2 or (len(words) == 2 and not os.path.isfile(words[0]))
    plan, task = split(words[:-1] if has_text else words)
    handle = the_run(plan)
    action = Action("reply", "", task, text=words[-1]) if has_text else _ask(handle, task)
    service.carry_out(handle, action, prompts.text_for(action.input))
    report(handle, f"Task {task} goes on with your reply.")


def _ask(handle: RunHandle, task: str) -> Action:
    key = service.task_key(handle, task)
    [view] = [each for each in service.view_of(handle).all_tasks if each.key == key]
    if not (view.question and prompts.at_terminal()):
        # The run says what is wrong, and what the question is.
        return Action("reply", "", task)
    own, *options = (action for action in view.actions if action.verb == "reply")
    prompts.show(view.question, view.output)
    if not options:
        return own
    return [*options, own][prompts.choose("Your reply?", [*view.options, "Something else"])]


@app.command("open")
def open_work(
    plan: PlanName = None,
    task: Annotated[str | None, typer.Argument(metavar="TASK", help="A task's id.")] = None,
) -> None:
    """Get a folder with a task's work to mend it, or with the run's to try it.

    Its path is the last line of the output. A task's worker is stopped.
    """
    show_opened(the_run(plan), task)


@app.command()
def submit(words: PlanAndTask) -> None:
    """Have what is in a task's opened folder checked as its work, and follow the run."""
    plan, task = split(words)
    handle = the_run(plan)
    seen = handle.seq
    service.carry_out(handle, Action("submit", "", task))
    raise see_through(handle, seen)


@app.command()
def comment(
    words: Annotated[list[str] | None, typer.Argument(metavar="[PLAN] TEXT")] = None,
    at: str | None = option("FILE:LINE", "The line that it is about."),
    task: str | None = option("ID", "The task whose changes it is about."),
    withdraw: Annotated[
        int | None, typer.Option(metavar="NUMBER", help="Take an unsent comment back.")
    ] = None,
) -> None:
    """Comment on work that has not landed. `resume` sends your comments to a developer."""
    if withdraw is not None:
        handle = the_run(words[0] if words else None)
        service.withdraw_comment(handle, withdraw)
        report(handle, f"Comment {withdraw} is withdrawn.")
        return
    plan, text = split(words or [], "TEXT")
    handle, cwd = the_run(plan), Path.cwd()
    key = None if task is None else service.task_key(handle, task)
    number = service.add_comment(
        handle, text, key, service.line_named(handle, at, cwd) if at else None
    )
    send = service.command_for(service.view_of(handle), Action("resume", ""), cwd)
    typer.echo(plain(f"Comment {number} is kept. Add more, or send them. Next: {send}"))
