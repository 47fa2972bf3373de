"""The commands that look after ticks and old runs, and those that set planrun up."""

from pathlib import Path
from shlex import quote
from typing import Annotated

import typer

from planrun import service
from planrun.cli.arguments import PlanName, flag, split, the_plan, the_run
from planrun.cli.ui.follow import conclude, follow
from planrun.cli.ui.prompts import at_terminal, show
from planrun.errors import PlanrunError
from planrun.service import one_line, plain

app = typer.Typer()

Apply = Annotated[bool, typer.Option("--apply", help="Do it. Without this, only a preview.")]


@app.command()
def verify(plan: PlanName = None) -> None:
    """Run the checks of ticked tasks again on HEAD, and exit 1 if a tick no longer holds."""
    checks = service.check_ticks(the_plan(plan), typer.echo)
    outputs_shown = set()
    for check in checks:
        words = {"holds": "holds", "broken": "NO LONGER HOLDS", "unchecked": "cannot be verified"}
        line = f"Task {check.task} ({check.title}) {words[check.verdict]}. {check.reason}"
        show(plain(line).strip(), "" if check.output in outputs_shown else check.output)
        outputs_shown.add(check.output)
    typer.echo(service.tick_check_summary(checks))
    raise typer.Exit(int(any(check.verdict == "broken" for check in checks)))


@app.command()
def recover(
    words: Annotated[list[str], typer.Argument(metavar="[PLAN] DIR", help="A new folder.")],
    apply: Apply = False,
    yes: bool = flag("--yes", "Do not ask to confirm."),
) -> None:
    """Carry a run on in an independent clone, at its last accepted commit."""
    plan, folder = split(words, "DIR")
    handle = the_run(plan)
    typer.echo(plain("\n".join(service.preview_recovery(handle, Path(folder)).lines())))
    if not apply:
        typer.echo("Nothing was changed. Add --apply to do it.")
        return
    if not yes and not at_terminal():
        raise PlanrunError("Nothing was changed: there is no terminal to confirm at. Add --yes.")
    if yes or typer.confirm("Go ahead?"):
        path = service.recover_run(handle, Path(folder))
        enter = "" if path.is_relative_to(Path(folder).resolve()) else f"cd {quote(folder)} && "
        typer.echo(plain(f"The run is paused in the clone. Next: {enter}planrun resume {path}"))


@app.command()
def cleanup(apply: Apply = False) -> None:
    """Retire runs that finished over 7 days ago. Branches and unlanded work stay."""
    repository = service.Repository.at(Path.cwd())
    retentions = (service.clean_up if apply else service.preview_cleanup)(repository)
    for retention in retentions:
        retired = "retired" if apply else "would be retired"
        retired += f", with the uncommitted files in {retention.files}" if retention.files else ""
        fate = f"kept, as {retention.kept_because}" if retention.kept_because else retired
        plan = service.short_path(retention.plan, Path.cwd())
        typer.echo(plain(f"{retention.run}  {plan}: {fate}"))
    if all(retention.kept_because for retention in retentions):
        typer.echo("There is nothing to retire.")
    elif not apply:
        typer.echo("Nothing was changed. Add --apply to do it.")


@app.command()
def init() -> None:
    """Write a small planrun.toml with the agent and the checks that are found.

    The detected checks are in a comment, so they stay detected. Those of your CI, AGENTS.md and
    CLAUDE.md are offered in comments too, and none runs until you take its # away.
    """
    path = service.init_project(Path.cwd())
    typer.echo(plain(f"Wrote {path}:\n\n{path.read_text(encoding='utf-8')}"))


@app.command()
def doctor(
    run: bool = flag(
        "--run", "Also try the setup and the checks, on HEAD, in a lane and the sandbox."
    ),
) -> None:
    """Say what is installed, logged in and missing, and how to mend each."""

    def say(activity: str) -> None:
        if at_terminal():
            typer.echo(f"{'...':8}{one_line(activity)}")

    failed = False
    for observation in service.examine_setup(Path.cwd(), run=run, say=say):
        typer.echo(str(observation))
        failed |= observation.level == "problem"
    raise typer.Exit(int(failed))


@app.command()
def demo(
    folder: Annotated[
        Path | None, typer.Argument(metavar="DIR", help="A new or empty folder.")
    ] = None,
    run: Annotated[bool, typer.Option(help="Run the plan, or only make the repository.")] = True,
) -> None:
    """Run an example plan in a scratch repository."""
    plan = service.create_demo(folder)
    typer.echo(f"The example plan is {plan}\n")
    handle = service.run_plan(plan, service.RunOptions()) if run else None
    if handle is None:
        return
    view = follow(handle, 0)
    while not at_terminal() and view.prompts and view.prompts[0].actions[0].verb == "approve":
        typer.echo("There is no terminal to ask at, so the demo approves this gate itself.")
        seen = handle.seq
        service.carry_out(handle, view.prompts[0].actions[0])
        view = follow(handle, seen)
    ending = conclude(handle, view)
    if view.landed:
        typer.echo(f"\nThe commits on main:\n{service.demo_commits(plan)}")
    raise ending
