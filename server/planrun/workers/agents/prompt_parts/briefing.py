"""The briefing: files in an agent's working folder, with all that its prompt has no room for."""

from collections.abc import Sequence
from typing import NamedTuple

from planrun.engine.state.run import Run
from planrun.workers.agents.prompt_parts.plan_prose import whole_plan
from planrun.workers.agents.prompt_parts.results import RESULTS_FILE, ChangedFiles, all_results

FOLDER = ".planrun/briefing"
PLAN_FILE = f"{FOLDER}/plan.md"
IGNORE_FILE = f"{FOLDER}/.gitignore"
BRIEFING_FILES = (PLAN_FILE, RESULTS_FILE, IGNORE_FILE)


class Facts(NamedTuple):
    """What a prompt needs that the run's state lacks."""

    documents: Sequence[str]
    """The other files of the plan's spec folder."""
    changed: ChangedFiles


def briefing_files(run: Run, facts: Facts) -> dict[str, str]:
    return {PLAN_FILE: whole_plan(run), RESULTS_FILE: all_results(run, facts.changed)}
