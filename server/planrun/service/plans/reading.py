"""Which reading a plan has, in words, and the actions that choose another."""

from contextlib import suppress
from pathlib import Path

from planrun.advice import Advice
from planrun.engine.commands.plan_edits import reading_for
from planrun.errors import PlanrunError
from planrun.plan.dialects.readings import READINGS
from planrun.plan.edits.add_setting import set_reading
from planrun.plan.model import Edit, Plan
from planrun.plan.parse import read_as
from planrun.runtime.runs.repository import RunHandle
from planrun.service.plans.lookup import unfinished_run
from planrun.service.view_types import Action

SPLIT = "Split it into tasks that can be done and checked one by one. Keep all that it asks for."
"""What a tech lead is asked, for a plan that is one task."""


def as_run_by(handle: RunHandle | None, plan: Plan) -> Plan:
    """The plan as an unfinished run reads it."""
    is_open = handle is not None and not handle.ended
    return read_as(plan, reading_for(handle.state, plan)) if handle and is_open else plan


def as_it_runs(plan: Plan, path: Path) -> Plan:
    with suppress(PlanrunError):
        return as_run_by(unfinished_run(path), plan)
    return plan


def read_as_words(plan: Plan) -> str:
    """Empty unless the plan could as well be read in another way."""
    is_open = plan.other_reading or plan.is_kept_by_a_run or _can_be_split(plan)
    kept = ", as its run began" if plan.is_kept_by_a_run else ""
    return f"Read as {plan.read_as}{kept}" if is_open else ""


def reading_note(plan: Plan) -> str:
    """As `read_as_words`, with how to choose otherwise."""
    words = read_as_words(plan)
    if plan.is_kept_by_a_run:
        return f"{words}. Cancel that run to have it read otherwise."
    if not words or plan.names_its_reading:
        return ""
    other = plan.other_reading
    choose = other and str(Advice.CHOOSE_A_READING).format(words=other.words, name=other.name)
    split = str(Advice.SPLIT_A_PLAN) if _can_be_split(plan) else ""
    return " ".join(filter(None, (f"{words}.", choose, split)))


def reading_actions(plan: Plan) -> tuple[Action, ...]:
    """For a plan with no unfinished run."""
    others = [plan.other_reading] if plan.other_reading else []
    choose = [Action("reading", f"Use {words} instead", option=name) for name, words in others]
    split = [Action("revise", "Split into tasks", option="split")] if _can_be_split(plan) else []
    return (*choose, *split)


def reading_edit(plan: Plan, path: Path, name: str | None) -> Edit:
    if name is None or name not in READINGS:
        raise PlanrunError(f"Give a reading as the option: one of {', '.join(READINGS)}.")
    if unfinished_run(path):
        raise PlanrunError("The plan's run keeps the reading that it began with. Cancel it first.")
    return set_reading(plan, name)


def _can_be_split(plan: Plan) -> bool:
    return plan.dialect == "document" and not plan.names_its_reading and not plan.tasks[0].done
