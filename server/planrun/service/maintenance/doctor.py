"""`doctor`: what is installed and missing, and whether a run could start."""

import os
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from planrun.advice import Advice
from planrun.config.layers import PROJECT_FILE, load_settings
from planrun.config.projects.model import Step
from planrun.config.settings import Settings
from planrun.engine.messages.kept import Kept
from planrun.engine.rules import kept
from planrun.errors import PlanrunError
from planrun.repo.checkout import require_ready
from planrun.repo.queries import commit_named, git_version
from planrun.runtime import trial
from planrun.runtime.agents.selection import agent_for, how_to_install, is_installed
from planrun.runtime.causes.before_running import missing_program
from planrun.runtime.runs.repository import Repository
from planrun.service.notifications import health
from planrun.service.plans.check_origins import origins_of_plan, origins_of_task
from planrun.service.plans.discovery import find_plan
from planrun.service.plans.lint import project_root, read_plan
from planrun.service.runs import send
from planrun.service.setup.commands_in_use import InUse, commands_in_use, named
from planrun.service.text import duration, last_lines, plain
from planrun.service.views.questions import why_it_fails
from planrun.service.views.sandbox import TITLES, left_open, left_unconfined
from planrun.workers.agents.profiles import PROFILES
from planrun.workers.process.terminal import drawn
from planrun.workers.sandbox.backends import find_backend

_OUTPUT_LINES = 15
_CHECKS_LISTED = 10


class Observation(NamedTuple):
    level: Literal["ok", "note", "problem"]
    text: str
    output: str = ""

    def __str__(self) -> str:
        printed = last_lines(drawn(self.output), _OUTPUT_LINES).splitlines()
        return "\n            ".join([plain(f"{self.level:8}{self.text}"), *printed])


def examine_setup(
    cwd: Path, *, run: bool = False, say: Callable[[str], None] = lambda _: None
) -> Iterator[Observation]:
    """`run` also tries the setup and the checks, and `say` hears as each of those begins."""
    if run:
        send.require_may_steer()
    if sys.platform == "win32":
        yield Observation("problem", "Plans run on Linux and macOS. On Windows, use WSL.")
    root, repository = project_root(cwd / PROJECT_FILE), None
    try:
        yield Observation("ok", git_version(cwd))
        repository = Repository.at(cwd)
        yield Observation("ok", f"Runs would land on {require_ready(repository.checkout)}.")
        repository.all_unfinished()
    except PlanrunError as error:
        yield Observation("problem", str(error))
    try:
        settings = load_settings(root)
    except PlanrunError as error:
        yield Observation("problem", str(error))
        yield from _agents(Settings())
        yield _sandbox(Settings())
        return
    yield from _agents(settings)
    yield _sandbox(settings)
    yield from (Observation(*each) for each in health.examine(settings.notify, repository))
    setup, checks = commands_in_use(root, settings)
    if run and repository and (commit := commit_named(root, "HEAD")):
        yield from _tried(repository, settings, commit, InUse(setup, checks), say)
    else:
        yield from _untried(root, setup, checks)
    of_plan = _checks_of_the_plan(cwd)
    yield from of_plan
    if all(step.optional for step in checks) and not of_plan:
        what = "No check that runs tests" if checks else "No check"
        yield Observation("note", f'{what} was found. Add checks = ["..."] to {PROJECT_FILE}.')


def _checks_of_the_plan(cwd: Path) -> list[Observation]:
    """Of the plan that a command with no argument would take. They wait for its work."""
    try:
        plan = read_plan(path := find_plan(None, cwd))
    except PlanrunError:
        return []
    found = [(f"task {t.id}", each) for t in plan.tasks for each in origins_of_task(t.spec)]
    found += [("the plan", each) for each in origins_of_plan(plan)]
    steps = (
        Step(each.command, f"{path.name}, for {whose}: {each.origin}") for whose, each in found
    )
    notes = [Observation("note", f"{named('Check', step)}: not tried.") for step in steps]
    if (more := len(notes) - _CHECKS_LISTED) > 1:
        notes[_CHECKS_LISTED:] = [Observation("note", f"{path.name} has {more} more checks.")]
    return notes


def _untried(
    root: Path, setup: tuple[Step, ...], checks: tuple[Step, ...]
) -> Iterator[Observation]:
    commands = [step.command for step in setup]
    for index, step in enumerate((*setup, *checks)):
        name = named("Setup" if index < len(setup) else "Check", step)
        if missing := missing_program(root, step.command, commands[:index]):
            yield Observation("note" if step.optional else "problem", f"{name}: {missing}")
        else:
            yield Observation("note", f"{name}: not tried.")
    if setup or checks:
        yield Observation("note", str(Advice.TRY_THE_COMMANDS))


def _tried(
    repository: Repository,
    settings: Settings,
    commit: str,
    in_use: InUse,
    say: Callable[[str], None],
) -> Iterator[Observation]:
    by_command = {step.command: step for step in (*in_use.setup, *in_use.checks)}
    tried = set[str]()
    try:
        for each in trial.try_commands(repository, settings, commit, say):
            if isinstance(each, Kept):
                yield Observation("note", kept.describe(each, kept.FILES_NAMED))
            else:
                # The lane has the last commit, and the steps were found in the working tree.
                committed = Step(each.result.command, "detected in your last commit", False)
                yield _outcome(each, by_command.get(each.result.command, committed), settings)
                tried.add(each.result.command)
    except PlanrunError as error:
        yield Observation("problem", str(error))
    for what, steps in (("Setup", in_use.setup), ("Check", in_use.checks)):
        for step in (step for step in steps if step.command not in tried):
            yield Observation("note", f"{named(what, step)}: not tried.")


def _outcome(tried: trial.Tried, step: Step, settings: Settings) -> Observation:
    result, took = tried.result, duration(tried.seconds)
    is_setup = result.source == "setup"
    name = named("Setup" if is_setup else "Check", step)
    if result.status == "empty":
        return Observation("note", f"{name}: found no tests, in {took}.")
    if result.status == "passed" and result.flaky:
        return Observation("note", f"{name}: failed, and then passed on the same code, in {took}.")
    if result.status == "passed":
        return Observation("ok", f"{name}: passed in {took}.")
    if result.optional:
        why = f"{result.cause} A run would leave it out."
    elif is_setup or result.refused:
        why = result.cause
    else:
        tests = [each for each in result.failures if each != result.command]
        why = why_it_fails(result.cause, tests, detected=settings.checks is None)
    output = "" if result.cause and result.output.startswith(result.cause) else result.output
    text = f"{name}: failed in {took}. {why.strip()}".rstrip()
    return Observation("note" if result.optional else "problem", text, output)


def _sandbox(settings: Settings) -> Observation:
    (backend, problems), mode = find_backend(), settings.sandbox.mode
    name = backend.name if backend else None
    if mode == "off":
        could = f" {TITLES[name]} would work here." if name else ""
        return Observation("note", f"Sandbox: off, by your settings. {left_open(None)}{could}")
    if name is None and mode == "required":
        return Observation("problem", " ".join(["Sandbox: none, and one is required.", *problems]))
    gaps = [left_open(name), left_unconfined(settings.sandbox.exempt), *problems]
    said = " ".join(filter(None, [f"Sandbox: {TITLES[name] if name else 'none'}.", *gaps]))
    return Observation("note" if any(gaps) else "ok", said)


def _agents(settings: Settings) -> Iterator[Observation]:
    for name, profile in PROFILES.items():
        if name in settings.agents:
            continue
        if not is_installed(profile.command):
            yield Observation("note", f"{name}: {how_to_install(profile)}")
        elif signs := profile.signs_of_login(os.environ):
            yield Observation("ok", f"{name}: installed, and seems logged in ({signs}).")
        else:
            advice = f"If it needs one, {profile.login}."
            yield Observation("note", f"{name}: installed, with no sign of a login. {advice}")
    for name, defined in settings.agents.items():
        program = defined.command[0]
        if is_installed(defined.command):
            yield Observation("ok", f"{name}: {defined.protocol} agent, `{program}` is there.")
        else:
            advice = "Install it, or mend its `command`."
            yield Observation("problem", f"{name}: `{program}` is not on PATH. {advice}")
    try:
        yield Observation("ok", f"Agent tasks go to {agent_for(settings, 'developer', None).name}.")
    except PlanrunError as error:
        if settings.agent or settings.roles.developer.agent:
            yield Observation("problem", str(error))
        else:
            yield Observation("note", "There is no agent yet, so only shell tasks can run.")
