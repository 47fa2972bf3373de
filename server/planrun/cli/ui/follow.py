"""Follows a run to its end or its next question: a live panel at a terminal, lines in a pipe."""

import sys
from collections.abc import Callable
from pathlib import Path

import typer

from planrun import service
from planrun.cli.ui import prompts
from planrun.cli.ui.prompts import at_terminal
from planrun.service import Action, Prompt, RunHandle, RunView, plain, spend, visible

_LEFT_GOING = 3
_NO_FLAG_HELPS = ("landed", "hidden-steps", "outside-effects")
"""The questions that the flags for failing checks and uncommitted changes do not answer."""


def follow(handle: RunHandle, after: int | None = None) -> RunView:
    """`after` is the last event that the user has seen; left out, they have seen all so far."""
    put_off: set[str] = set()

    def to_ask(view: RunView) -> Prompt | None:
        askable = (p for p in view.prompts if p.actions[0].verb in ("approve", "answer", "reply"))
        fresh = (prompt for prompt in askable if prompt.key not in put_off)
        return next(fresh, None) if at_terminal() and view.state != "paused" else None

    try:
        while True:
            show = _show_panel if sys.stdout.isatty() else _show_lines
            view = show(handle, handle.seq if after is None else after, to_ask)
            if (prompt := to_ask(view)) is None:
                return view
            after = handle.seq
            if not _ask(handle, view, prompt):
                put_off.add(prompt.key)
    except (KeyboardInterrupt, typer.Abort):
        handle.refresh()
        view, cwd = service.view_of(handle), Path.cwd()
        pause = service.command_for(view, Action("pause", ""), cwd)
        watch = service.command_for(view, Action("watch", ""), cwd)
        advice = f"Pause it with `{pause}`, or follow with `{watch}`."
        typer.echo(f"\nThe run goes on without you. {advice}")
        raise typer.Exit(_LEFT_GOING) from None


def see_through(handle: RunHandle, after: int | None = None) -> typer.Exit:
    """Follows a run, and then the run of the plan that it wrote, if there is one."""
    view = follow(handle, after)
    ending = conclude(handle, view)
    successor = service.successor(handle)
    if successor is None and view.handed_off:
        return typer.Exit(1)
    return see_through(successor, 0) if successor else ending


def conclude(handle: RunHandle, view: RunView) -> typer.Exit:
    """Says how the run stands and what to type next."""
    if any(action.option == "doubts" for prompt in view.prompts for action in prompt.actions):
        typer.echo(f"\n{service.doubts_text(handle)}")
    is_here = view.landed and not (view.writes_a_plan or view.request)
    where = f", landed on {view.base_branch}" if is_here else ""
    spent = f" ({spend(view.spent)})" if spend(view.spent) else ""
    typer.echo(f"{view.title}: {view.label}, {view.accepted}/{view.total} accepted{where}{spent}.")
    for remark in (*view.comments, *view.remarks):
        typer.echo(f"  {remark}")
    if view.state in ("interrupted", "paused", "cancelling"):
        typer.echo(view.activity)
    if view.state == "interrupted" and (last_words := service.why_interrupted(handle)):
        typer.echo(plain(last_words))
    for prompt in view.prompts:
        _show_diff_first(handle, prompt)
        prompts.show_prompt(prompt)
    for question in view.questions:
        prompts.show(question.message, question.detail)
    if any(question.id == "landed" for question in view.questions):
        typer.echo("Tick them in the plan and run again, or add --again to repeat them.")
    about_sandbox = [each.id for each in view.questions if each.id.startswith("sandbox:")]
    if about_sandbox:
        typer.echo("Change those settings and run again, or run it at a terminal to be asked.")
    if any(each.id not in (*_NO_FLAG_HELPS, *about_sandbox) for each in view.questions):
        typer.echo(
            "Run again to try once more (with --include-changes to commit your changes first). "
            "To go on as it is, add --known-failures, --allow-failing or --drop-check CMD."
        )
    if view.state not in ("interrupted", "paused", "waiting") and not view.writes_a_plan:
        typer.echo(f"Report: planrun report {view.id}")
    if view.actions:
        typer.echo(f"Next: {plain(service.next_command(view, Path.cwd()))}")
    return typer.Exit(view.exit_code)


def show_opened(handle: RunHandle, task: str | None) -> None:
    """Only the path goes to stdout, so that `cd "$(planrun open)"` works."""
    opened = service.open_work(handle, task, say=lambda line: typer.echo(plain(line), err=True))
    for note in opened.notes:
        typer.echo(note, err=True)
    typer.echo(opened.path)


def _show_diff_first(handle: RunHandle, prompt: Prompt) -> None:
    if prompt.diff_first and prompt.task:
        typer.echo(visible(service.diff_text(handle, service.task_key(handle, prompt.task))))


def _show_lines(handle: RunHandle, after: int, _: object) -> RunView:
    for lines in service.follow_run(handle, after):
        for line in lines:
            typer.echo(line)
    return service.view_of(handle)


def _show_panel(handle: RunHandle, after: int, to_ask: Callable[[RunView], object]) -> RunView:
    from rich.console import Console
    from rich.live import Live

    from planrun.cli.ui.live_panel import panel

    console, view = Console(), service.view_of(handle)
    if after == 0 and view.sandbox and view.sandbox.gaps:
        typer.echo(str(view.sandbox))
    with Live(get_renderable=lambda: panel(view, console.height), console=console, transient=True):
        for _ in service.follow_run(handle, after):
            if to_ask(view := service.view_of(handle)):
                break
    console.print(panel(view, console.height))
    return view


def _ask(handle: RunHandle, view: RunView, prompt: Prompt) -> bool:
    """Asks the user, and carries out their answer. False if they put it off."""
    try:
        if prompt.actions[0].verb == "answer":
            service.answer_questions(handle, prompts.ask_questions(view.questions))
            return True
        _show_diff_first(handle, prompt)
        while True:
            titles = [*(action.title for action in prompt.actions), "Later"]
            typer.echo()
            prompts.show_prompt(prompt)
            chosen = prompts.choose("What now?", titles)
            if chosen == len(prompt.actions):
                return False
            action = prompt.actions[chosen]
            if action.option == "doubts":
                typer.echo(service.doubts_text(handle))
                continue
            if action.verb == "open":
                show_opened(handle, action.task)
                return False
            if action.option == "all":
                # The other requests have not been shown yet.
                found = service.confirmation_for(handle, action)
                if found and not prompts.agrees_to(found):
                    continue
            if action.verb != "diff":
                service.carry_out(handle, action, prompts.text_for(action.input))
                return True
            # A request's diff is a part of its prompt, which is shown again.
            if not (prompt.detail and action.subject):
                key = service.task_key(handle, action.task or "")
                typer.echo(visible(service.diff_text(handle, key)) or "Nothing changed.")
    except (service.Refusal, service.PlanHasErrors) as refusal:
        typer.echo(plain(str(refusal)))
        return False
