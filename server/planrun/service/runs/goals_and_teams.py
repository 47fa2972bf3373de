"""Work that starts from a sentence: a goal, or a team that writes or revises a plan.

Each is an ordinary run of a small plan that is written here, in a folder that git ignores.
"""

import os
import re
from dataclasses import replace
from itertools import count
from pathlib import Path

from planrun.advice import Advice
from planrun.config.layers import load_settings
from planrun.engine.messages.values import Writing
from planrun.engine.run_kinds import kind_of
from planrun.errors import PlanrunError
from planrun.plan.markdown.fences import fenced
from planrun.plan.markdown.inline import escape
from planrun.repo.plan_location import name_in
from planrun.runtime.detection import detect
from planrun.runtime.runs.repository import Repository, RunHandle
from planrun.runtime.runs.start import RunOptions, start_generated
from planrun.secrets.scanner import Scanner
from planrun.service.plans import lint
from planrun.service.plans.lookup import short_path
from planrun.service.plans.workspace import repository_for
from planrun.service.runs import send
from planrun.service.text import one_line, plain
from planrun.store.chat.folders import located

PLANS = "docs/plans"
_NOTHING_TO_CHECK = {
    "checks": [],
    "extra_checks": [],
    "setup": [],
    "review": "off",
    "land": "auto",
    "archive": False,
}
_TEAM = """
### Task 1: Say what is in and out of scope
role: pm

- [ ] Give the scope, the steps, the finish and the risks

### Task 2: {verb} the plan
role: techlead
{gate}
- [ ] {verb} {path}
"""


def start_goal(cwd: Path, text: str, options: RunOptions) -> RunHandle:
    repository = _ready(cwd, text)
    root, flags = repository.checkout.root, dict(options.flags)
    settings = load_settings(root, None, flags)
    given = settings.checks
    if not (settings.extra_checks or (detect(root).tests if given is None else given)):
        raise PlanrunError(
            "A goal needs a check that says when it is reached, and this project has none. "
            f"{Advice.GIVE_A_CHECK}"
        )
    checks = {"checks": flags.pop("checks")} if "checks" in flags else {}
    body = f"\n### Task 1: Reach the goal\n\n{fenced(plain(text))}\n\n- [ ] The checks pass\n"
    plan = _front_matter({**checks, "archive": False}) + _title(text) + body
    options = replace(options, flags=flags, goal=True, in_place=True)
    path = _unused(repository, located(root, "goals"), text)
    return start_generated(repository, path, plan, options)


def start_team(cwd: Path, text: str, options: RunOptions, *, then_run: bool) -> RunHandle:
    repository = _ready(cwd, text)
    root = repository.checkout.root
    path = _unused(repository, root / PLANS, text).relative_to(root)
    return _start_writing(repository, text, options, Writing(path.as_posix(), then_run=then_run))


def start_revision(plan: Path, text: str, options: RunOptions) -> RunHandle:
    plan = plan.resolve()
    lint.read_plan(plan)
    repository = _ready(repository_for(plan).root, text)
    path = short_path(plan, repository.root)
    return _start_writing(repository, text, options, Writing(path, revises=True))


def written_plan(handle: RunHandle) -> Path | None:
    """The plan that a team's run wrote, once it is on disk."""
    run = handle.state
    written = kind_of(run).written_plan()
    return Path(run.origin.home, written) if written else None


def successor(handle: RunHandle) -> RunHandle | None:
    """The run that a team's run started for its plan."""
    path = written_plan(handle) if handle.state.hand_off_tried else None
    listed = handle.repository.listed(path) if path else []
    return handle.repository.run(listed[0].id) if listed else None


def _ready(place: Path, text: str) -> Repository:
    send.require_may_steer()
    if not text.strip():
        raise PlanrunError("The goal is empty. Say in a sentence what you want.")
    return Repository.at(place)


def _start_writing(
    repository: Repository, text: str, options: RunOptions, writing: Writing
) -> RunHandle:
    verb, gate = ("Revise", "confirm: after\n") if writing.revises else ("Write", "")
    name = name_in(repository.root, repository.root / writing.path)
    plan = (
        _front_matter(_NOTHING_TO_CHECK)
        + _title(f"{'Revising' if writing.revises else 'Planning'}: {text}")
        + f"\nThe goal:\n\n{fenced(plain(text))}\n"
        + _TEAM.format(verb=verb, gate=gate, path=escape(one_line(name)))
    )
    path = _unused(repository, located(repository.root, "teams"), text)
    return start_generated(repository, path, plan, replace(options, writing=writing))


def _unused(repository: Repository, folder: Path, text: str) -> Path:
    """A path, named after `text`, that no file has, no run has had, and no team will write."""
    # The name goes into the run's branch and its commits.
    root, text = repository.checkout.root, Scanner(os.environ, []).mask(text)
    words = re.findall(r"[^\W_]+", text.lower())
    name = "-".join(words[:6])[:50].strip("-") or "plan"
    writings = (kind_of(handle.state).writing for handle in repository.all_unfinished())
    taken = {run.plan for run in repository.listed()} | {root / w.path for w in writings if w}
    paths = (folder / f"{name}{f'-{n}' if n > 1 else ''}.md" for n in count(1))
    return next(path for path in paths if path not in taken and not path.exists())


def _front_matter(settings: dict[str, object]) -> str:
    # Imported late: it is slow to load, and following any run loads this module.
    import yaml

    return f"---\n{yaml.safe_dump({'planrun': settings}, allow_unicode=True)}---\n"


def _title(text: str) -> str:
    return f"# {escape(one_line(text, 70))}\n"
