"""The commands that look after ticks, runs and the set-up."""

from pathlib import Path
from typing import Annotated

import typer

from planrun.cli.arguments import PlanName, split, the_plan, the_run
from planrun.cli.ui.prompts import at_terminal, show_detail
from planrun.errors import PlanrunError
from planrun.service.maintenance import cleanup as retiring
from planrun.service.maintenance import recover as recovery
from planrun.service.maintenance import verify_ticks
from planrun.service.plans.lookup import shown
from planrun.service.repository import Repository
from planrun.service.setup import init_doctor
from planrun.service.text import one_line, plain

Apply = Annotated[bool, typer.Option("--apply", help="Do it. Without this, only a preview.")]


def verify(plan: PlanName = None) -> None:
    """Run the checks of ticked tasks again on HEAD, and exit 1 if a tick no longer holds."""
    standings = verify_ticks.verify(
        the_plan(plan), lambda result: typer.echo(f"{result.status}: {one_line(result.command)}")
    )
    outputs_shown = set()
    for standing in standings:
        words = {"holds": "holds", "broken": "NO LONGER HOLDS", "unchecked": "cannot be verified"}
        line = (
            f"Task {standing.task} ({standing.title}) {words[standing.verdict]}. {standing.reason}"
        )
        typer.echo(plain(line).strip())
        if standing.output not in outputs_shown:
            outputs_shown.add(standing.output)
            show_detail(standing.output)
    typer.echo(verify_ticks.summary(standings))
    raise typer.Exit(int(any(standing.verdict == "broken" for standing in standings)))


def recover(
    words: Annotated[list[str], typer.Argument(metavar="[PLAN] DIR", help="A new folder.")],
    apply: Apply = False,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask to confirm.")] = False,
) -> None:
    """Carry a run on in an independent clone, at its last accepted commit."""
    plan, folder = split(words, "DIR")
    handle = the_run(plan)
    typer.echo(plain("\n".join(recovery.preview(handle, Path(folder)).lines())))
    if not apply:
        typer.echo("Nothing was changed. Add --apply to do it.")
        return
    if not yes and not at_terminal():
        raise PlanrunError("Nothing was changed: there is no terminal to confirm at. Add --yes.")
    if yes or typer.confirm("Go ahead?"):
        path = recovery.apply(handle, Path(folder))
        typer.echo(plain(f"The run is paused in the clone. Next: planrun resume {path}"))


def cleanup(apply: Apply = False) -> None:
    """Retire runs that finished over 7 days ago. Branches and unlanded work stay."""
    repository = Repository.at(Path.cwd())
    verdicts = (retiring.apply if apply else retiring.preview)(repository)
    for verdict in verdicts:
        fate = f"kept, as {verdict.kept_because}" if verdict.kept_because else None
        fate = fate or ("retired" if apply else "would be retired")
        typer.echo(plain(f"{verdict.run}  {shown(verdict.plan, Path.cwd())}: {fate}"))
    if all(verdict.kept_because for verdict in verdicts):
        typer.echo("There is nothing to retire.")
    elif not apply:
        typer.echo("Nothing was changed. Add --apply to do it.")


def init() -> None:
    """Write a small planrun.toml with the agent and the checks that are found."""
    path = init_doctor.init(Path.cwd())
    typer.echo(plain(f"Wrote {path}:\n\n{path.read_text()}"))


def doctor() -> None:
    """Say what is installed, logged in and missing, and how to mend each."""
    observations = list(init_doctor.examine(Path.cwd()))
    for observation in observations:
        typer.echo(plain(f"{observation.level:8}{observation.text}"))
    raise typer.Exit(int(any(observation.level == "problem" for observation in observations)))
