"""Asks both questions with each check that a candidate has passed."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache

from planrun.engine.messages.verdict import Caveat, Examination
from planrun.engine.rules import checkout, proof, test_names
from planrun.engine.rules.doubts import sent_back
from planrun.engine.rules.verdicts import red_on_purpose
from planrun.engine.state.run import Run
from planrun.runtime.checks.records import Record, Records
from planrun.runtime.effect_context import EffectContext
from planrun.runtime.proof.failed_before import proof_by
from planrun.runtime.proof.old_form import OldForm
from planrun.runtime.proof.overlays import Overlays
from planrun.runtime.proof.trial_lane import Trial, TrialLane
from planrun.runtime.workdirs.base import Workdir


def group_base(run: Run) -> str | None:
    """The commit before the work that has yet to meet the plan's checks, if there is any."""
    for task in proof.group(run):
        if task.work and checkout.has_own_commits(run, task):
            return task.work.base
        if task.commit:
            return f"{task.commit}^"
    return None


def examine(
    workdir: Workdir, parent: str, commit: str, records: Sequence[Record], *, complete: bool
) -> Examination:
    """A task's own checks judge the work since `parent`, and the plan's that of its whole group.

    `workdir` is where the plan's checks ran. `complete` says that they were not deferred.
    """
    ctx, run = workdir.ctx, workdir.ctx.run
    base = group_base(run) if complete else None
    since = ctx.git("rev-parse", base) if base else parent
    lane = TrialLane(workdir, commit)
    work_since = cache(lambda start: Overlays(ctx, start, commit, _tests_of(records)))
    # What the user committed meanwhile may hold tests and code that prove nothing of the group.
    is_mixed = base is not None and _has_others_commits(ctx, since, commit)
    shown: list[str] = []
    doubts: dict[str, Caveat] = {}
    for now in records:
        is_own = now.result.source == "task"
        work = work_since(parent if is_own else since)
        if work.changes and now.result.status != "empty" and not now.result.optional:
            test_first = map(work_since, () if is_own else _test_first_commits(run))
            found, raised = _ask(Trial(lane, now), work, test_first, is_mixed and not is_own)
            shown += found
            doubts |= {each.text: each for each in raised}
    lane.put_back()
    commands = [record.result.command for record in records]
    tests = test_names.some_of(each for each in shown if each not in commands)
    flaky = {*run.flaky, *(each for record in records for each in record.result.flaky)}
    flaky.update(each for record in records for each in record.failed_in_company)
    named = dict.fromkeys((*tests, *(each for each in shown if each in commands)))
    return Examination(
        since,
        commit,
        proof=tuple(each for each in named if each not in flaky),
        doubts=tuple(doubts.values()),
        complete=complete,
        of_group=base is not None,
        rewritten=tuple(work_since(since).rewritten),
    )


def _ask(
    trial: Trial, work: Overlays, since_test_first: Iterable[Overlays], is_mixed: bool
) -> tuple[list[str], list[Caveat]]:
    """The proof and the doubts that one check gives."""
    before = trial.record_at(work.since)
    # The proof comes last, since from then on no other task's checks may run.
    doubts = [] if trial.only_lints else _doubts(trial, work, before, since_test_first)
    found = proof_by(trial, work, before) if before and not is_mixed else []
    # A test that was rewritten to expect the new code fails on the old, and proves nothing.
    old = before.results.tests if before and doubts else ()
    return [test for test in found if test not in old], doubts


def _doubts(
    trial: Trial, work: Overlays, before: Record | None, since_test_first: Iterable[Overlays]
) -> list[Caveat]:
    forms = [OldForm(trial, work, before)]
    forms += (
        OldForm(trial, later, trial.record_at(later.since))
        for later in since_test_first
        if any(change.before for change in later.tests)
    )
    return [each for form in forms for each in form.doubts()]


def across_tasks(workdir: Workdir, commit: str, records: Sequence[Record]) -> tuple[Caveat, ...]:
    """Lays the tests from the run's start over its head. Each task was held only to the last."""
    ctx, run = workdir.ctx, workdir.ctx.run
    if not proof.rewriters(run) or _has_others_commits(ctx, run.snapshot, commit):
        return ()
    lane = TrialLane(workdir, commit)
    work = Overlays(ctx, run.snapshot, commit, _tests_of(records))
    raised = (each.doubt for _, found in proof.examined(run) for each in found.doubts)
    told = {test for doubt in raised if doubt for test in doubt.tests}
    doubts = []
    for now in records:
        trial = Trial(lane, now)
        before = Records(ctx, trial.command).at(work.since)
        if before and not now.result.optional and not trial.only_lints:
            doubts.append(OldForm(trial, work, before).changed_besides(told))
    lane.put_back()
    return tuple(filter(None, doubts))


def answered_doubts(workdir: Workdir, commit: str, records: Sequence[Record]) -> tuple[Caveat, ...]:
    """The doubts whose tests pass on `commit` as they were before any of the doubted work."""
    ctx, lane, lifted = workdir.ctx, TrialLane(workdir, commit), []
    in_doubt = sent_back(ctx.run)
    for caveat, doubt in in_doubt:
        # A fix that restores a test is in doubt itself, since it changes what the rewrite expects.
        since = next(d.since for _, d in in_doubt if set(d.tests) & set(doubt.tests))
        work, shown, raised = Overlays(ctx, since, commit, _tests_of(records)), False, []
        for now in (each for each in records if not each.result.optional):
            trial = Trial(lane, now)
            if not trial.only_lints and (before := trial.record_at(since)):
                shown |= any(t == trial.command or t in before.results.tests for t in doubt.tests)
                raised += list(OldForm(trial, work, before).doubts())
        still = {test for each in raised if each.doubt for test in each.doubt.tests or doubt.tests}
        if shown and still.isdisjoint((*doubt.tests, *(each.result.command for each in records))):
            lifted.append(caveat)
    lane.put_back()
    return tuple(lifted)


def of_the_whole_run(
    workdir: Workdir, commit: str, records: Sequence[Record]
) -> Examination | None:
    """Asks both questions of all the run's work, with the plan's stated checks that passed."""
    ctx, run = workdir.ctx, workdir.ctx.run
    passed = [record for record in records if record.result.status == "passed"]
    has_work = any(task.verdict and task.has_agent_work for task in run.tasks.values())
    if not (passed and has_work) or run.policy.proof == "off":
        return None
    found = examine(workdir, run.snapshot, commit, passed, complete=False)
    return replace(found, proof=()) if _has_others_commits(ctx, run.snapshot, commit) else found


def _tests_of(records: Sequence[Record]) -> list[str]:
    return [test for record in records for test in record.results.tests]


def _has_others_commits(ctx: EffectContext, since: str, commit: str) -> bool:
    def listed(span: str, *options: str) -> set[str]:
        return set(ctx.git("rev-list", *options, span, "--").split())

    run, not_ours = ctx.run, ("--invert-grep", f"--grep=^Planrun-Run: {ctx.run.origin.id}")
    by_others = listed(f"{since}..{commit}", *not_ours)
    in_checkout = (task.work for task in run.tasks.values() if checkout.has_own_commits(run, task))
    spans = (f"{work.base}..{work.parent}" for work in in_checkout if work and by_others)
    return bool(by_others.difference(*map(listed, spans)))


def _test_first_commits(run: Run) -> Iterator[str]:
    """Their tests are newer than the group's start, and may not be weakened to pass either."""
    return filter(None, (run.tasks[key].commit for key in red_on_purpose(run)))
