"""Which of a plan's tasks have run and landed before, whatever their boxes say now."""

from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from planrun.engine.rules.evidence import Evidence, evidence_of
from planrun.errors import PlanrunError
from planrun.plan.model import Plan, Task, TaskSpec
from planrun.plan.tasks.boxless import is_boxless, may_have_been_boxless
from planrun.plan.tasks.matching import match_steps, match_tasks
from planrun.repo.checkout import Checkout
from planrun.repo.plan_location import name_in
from planrun.runtime.plan_file.write_marks import on_base_branch
from planrun.runtime.runs.repository import Repository, RunHandle
from planrun.service.evidence.history import branch_with, task_histories
from planrun.service.evidence.weigh import TickRecord, in_history, landed_ticks, oldest_landed

RUNS_WITH_EVIDENCE = 50


class Landed(NamedTuple):
    evidence: Evidence
    steps: tuple[int, ...]
    """The steps of `evidence.spec` that are known to have been ticked."""
    undone_because: str
    """Empty while the branch has the work."""

    def steps_to_tick(self, task: Task) -> tuple[int, ...]:
        """The open boxes that this work covers, in the task as it is worded today."""
        steps = task.spec.steps
        covered = set(range(len(steps)))
        # A command does all of its task. An agent has not done a step that was added since.
        if not task.spec.shell:
            then = self.evidence.spec.steps
            pairs = match_steps([step.text for step in then], [step.text for step in steps])
            gone = {at for at, step in enumerate(then) if not (at in pairs or step.manual)}
            fresh = {at for at in covered.difference(pairs.values()) if not steps[at].manual}
            reworded = len(fresh) <= len(gone) and gone.issubset(self.steps)
            covered = {pairs[step] for step in self.steps if step in pairs}
            covered |= fresh if reworded else set()
        return tuple(
            at for at in sorted(covered) if not (task.boxes[at].ticked or steps[at].manual)
        )

    def covers(self, task: Task) -> bool:
        """Whether running the task now would only repeat this work."""
        ticks = self.steps_to_tick(task)
        steps = enumerate(zip(task.boxes, task.spec.steps, strict=True))
        return all(box.ticked or step.manual or at in ticks for at, (box, step) in steps)


def recent_handles(repository: Repository, path: Path) -> list[RunHandle]:
    """The runs of a plan that are asked for evidence, oldest first."""
    return [
        repository.run(run.id) for run in reversed(repository.listed(path)[:RUNS_WITH_EVIDENCE])
    ]


def landed_work(
    checkout: Checkout, path: Path, plan: Plan, handles: Sequence[RunHandle], ids: Collection[str]
) -> dict[str, Landed]:
    """For the tasks `ids`: the newest work that landed, from `handles` or else from trailers.

    A task whose command has changed is new work, and one that ran with no box is for `boxless`.
    This starts git only if the branch has moved.
    """
    today, oldest = [task.spec for task in plan.tasks], oldest_landed(handles)
    found: dict[int, Landed] = {}
    for handle in handles:
        run = handle.state
        tasks = [task for task in run.tasks.values() if not task.is_fix_task]
        if not (any(task.landed for task in tasks) and on_base_branch(run)):
            continue
        records = landed_ticks(handle, oldest)
        for old, new in _same_work([task.spec for task in tasks], today).items():
            task = tasks[old]
            if task.landed and task.verdict and today[new].id in ids:
                evidence, record = evidence_of(run, task), records.get(task.key, TickRecord())
                assert evidence is not None
                found[new] = Landed(evidence, task.verdict.steps, record.undone_because)
    if len(found) < len(ids):
        with suppress(PlanrunError):
            found = _in_trailers(checkout, path, today, ids) | found
    return {
        today[at].id: each
        for at, each in found.items()
        if each.evidence.spec.shell == today[at].shell
        if not (is_boxless(each.evidence.spec) and may_have_been_boxless(today[at]))
    }


def _in_trailers(
    checkout: Checkout, path: Path, today: list[TaskSpec], ids: Collection[str]
) -> dict[int, Landed]:
    relative, found = name_in(checkout.root, path), {}
    if (branch := branch_with(checkout, relative)) is None:
        return {}
    for at, history in task_histories(branch, relative, today, _same_work).items():
        if today[at].id in ids and (evidence := history.evidence):
            # A trailer says that steps were left open, but not which.
            partly = any(caveat.kind == "steps-left" for caveat in evidence.caveats)
            steps = () if partly else tuple(range(len(evidence.spec.steps)))
            found[at] = Landed(evidence, steps, in_history(branch, history, None).undone_because)
    return found


def _same_work(old: Sequence[TaskSpec], new: Sequence[TaskSpec]) -> dict[int, int]:
    """As `match_tasks`, and also pairs two tasks that share nothing but their command.

    That would be too little to move a tick on, but it is enough to ask before a repeat.
    """
    pairs = match_tasks(old, new)
    if len(pairs) in (len(old), len(new)):
        return pairs
    taken = set(pairs.values())
    gone = {task.shell: at for at, task in enumerate(old) if task.shell and at not in pairs}
    fresh = [(at, task.shell) for at, task in enumerate(new) if task.shell and at not in taken]
    uses = Counter(shell for _, shell in fresh)
    return pairs | {gone[shell]: at for at, shell in fresh if shell in gone and uses[shell] == 1}
