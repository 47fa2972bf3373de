"""The plan in a task's commit, which differs from its parent's only by that task's own marks.

All else that the plan has gained, such as the user's edits and other tasks' skips, gets a commit of
its own. That waits for the finish, unless the task cannot be ticked without it.
"""

import threading
from typing import NamedTuple

from planrun.engine.messages.values import Candidate
from planrun.engine.rules.file_ownership import names
from planrun.engine.state.plan_marks import known_specs
from planrun.engine.state.run import PlanRewrite, Run, TaskRun
from planrun.plan.edits.apply_marks import apply_marks
from planrun.plan.edits.marks import Mark, Note, Tick, Unnote, Untick
from planrun.plan.encoding import NotText, decode
from planrun.plan.markdown.inline import one_line
from planrun.plan.model import Plan
from planrun.plan.parse import Parser
from planrun.repo import trees
from planrun.runtime.candidate.protected_files import Screened
from planrun.runtime.effect_context import EffectContext
from planrun.runtime.plan_rewrites import plan_to_commit
from planrun.runtime.run_branch import PlanEntry, plan_blob, plan_entry

# It reads again only what has changed since the last plan, whichever thread gave it that.
_parser, _parsing = Parser(), threading.Lock()


class TaskPlan(NamedTuple):
    entry: PlanEntry
    """For the task's commit."""
    first: PlanEntry
    """For a commit that has to come before it. Empty if none does."""
    behind: bool = False
    """Whether the plan has gained something that neither holds."""


def plan_for(
    ctx: EffectContext,
    task: TaskRun,
    parent: str,
    steps: tuple[int, ...],
    work: Candidate | Screened,
) -> TaskPlan:
    """`steps` are the boxes to tick."""
    run, text = ctx.run, work.plan_text
    is_merged = False
    if text is not None and work.plan_base is not None and not run.in_checkout(task):
        text, is_merged = plan_to_commit(ctx, PlanRewrite(work.plan_base, text)), True
    old = plan_blob(ctx, parent)
    tick = [] if task.is_fix_task else [Tick(task.spec, steps)]
    if run.origin.plan_ignored or _has_all_edits(run, parent):
        return TaskPlan(plan_entry(ctx, old, *tick, text=text), {})
    try:
        committed, encoding = decode(trees.read_blob(ctx.git, old))
    except NotText:
        committed, encoding = decode(b"")
    with _parsing:
        plan = _parser.parse(committed, run.reading).plan
    if old and text is None and _edits_can_wait(run, task, plan):
        content = apply_marks(committed, [*tick, *map(Note, task.notes)], known_specs(run))
        stored = ctx.git("hash-object", "-w", "--stdin", stdin=encoding.encode(content))
        entry: PlanEntry = {run.origin.plan: trees.Blob(old.mode, stored)}
        return TaskPlan(entry, {}, behind=entry != plan_entry(ctx, old, *tick))
    # In the checkout, the user's edits and the worker's are in one file, and cannot be told apart.
    before = committed if text and not is_merged else None
    first = plan_entry(ctx, old, *_without_own(task, plan), text=before)
    entry = plan_entry(ctx, old, *tick, text=text)
    return TaskPlan(entry, {} if first == {run.origin.plan: old} else first)


def _has_all_edits(run: Run, parent: str) -> bool:
    """Whether that is known without reading the plan. A merge may have put another in its place."""
    last = run.tasks.get(run.last_accepted)
    return run.recorded_version == run.text_version and last is not None and last.commit == parent


def _edits_can_wait(run: Run, task: TaskRun, committed: Plan) -> bool:
    """A commit names its task by id, so its plan must have that very task under that id."""
    if any(names(other.spec.files, run.origin.plan) for other in run.to_do):
        # Its worker starts from the committed plan.
        return False
    wanted = (task.spec.id, task.spec.fingerprint)
    found = (t for t in committed.tasks if (t.id, t.spec.fingerprint) == wanted)
    return task.is_fix_task or any(not (each.skip or each.done) for each in found)


def _without_own(task: TaskRun, committed: Plan) -> list[Mark]:
    """Keeps the task's notes for its own commit, and its ticks, though the user has made some."""
    present = {text for _, text in committed.notes.entries} if committed.notes else set()
    marks: list[Mark] = [Unnote(note) for note in task.notes if one_line(note) not in present]
    steps = tuple(step for step in range(len(task.spec.steps)) if step not in task.entry.ticked)
    return marks if task.is_fix_task else [*marks, Untick(task.spec, steps)]
