"""Revises the verdicts of accepted tasks, once their work has been examined as a whole."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from planrun.engine.messages import effects as fx
from planrun.engine.messages import events as ev
from planrun.engine.messages.verdict import Caveat, Doubt, Examination, Verdict
from planrun.engine.rules import proof
from planrun.engine.rules.verdicts import all_pass, what_went_unchecked
from planrun.engine.run_kinds import kind_of
from planrun.engine.state.apply import Change
from planrun.engine.state.run import TaskRun


def share(change: Change, found: Examination, own_checks: Collection[str] = ()) -> None:
    """`own_checks` are those of the group's last task, which prove nothing of the others."""
    run = change.run
    shared = tuple(each for each in found.proof if each not in own_checks)
    for task in proof.group(run) if found.of_group and not found.doubts else ():
        assert task.verdict is not None
        # Another task may have waited only because the checks were red for a different chain.
        if task.spec.belongs_to_a_group or kind_of(run).is_provisional(task):
            verdict = replace(task.verdict, proof=task.verdict.proof or shared, examined="group")
            change.emit(ev.VerdictRevised(task.key, verdict))


def before_landing(change: Change, commit: str, checked: fx.Checked) -> None:
    """For a group whose last task has not run. The newest that has takes the doubts."""
    run, found, group = change.run, checked.examination, proof.group(change.run)
    if not any(task.has_agent_work or task.done_by for task in group):
        return
    assert group[0].candidate is not None
    work = Doubt(found.since if found else group[0].candidate.onto, commit)
    doubts = [*(found.doubts if found else ()), *what_went_unchecked(run, checked.results, work)]
    if found and all_pass(run, checked.results):
        share(change, found)
        doubts += (
            [Caveat.no_proof(found)] if run.policy.proof == "required" and not found.proof else []
        )
    # The checks run again after a Land, and must not raise what it accepted.
    began = group[0].accepted_at or 0
    since = (t.verdict for t in run.tasks.values() if t.verdict and (t.accepted_at or 0) >= began)
    told = {caveat.text for verdict in since for caveat in verdict.caveats}
    fresh = [caveat for caveat in doubts if caveat.doubt and caveat.text not in told]
    if fresh and (verdict := run.tasks[group[-1].key].verdict):
        revised = replace(verdict, caveats=(*verdict.caveats, *fresh))
        change.emit(ev.VerdictRevised(group[-1].key, revised))


def across_tasks(change: Change, doubts: Sequence[Caveat]) -> None:
    """Gives each doubt about the whole run to a task that rewrote its test."""
    run = change.run
    for caveat in doubts:
        files, rewriters = caveat.doubt.files if caveat.doubt else (), proof.rewriters(run)
        key = next((rewriters[path] for path in files if path in rewriters), None)
        verdict = run.tasks[key].verdict if key else None
        if key and verdict and all(told.text != caveat.text for told in verdict.caveats):
            change.emit(
                ev.VerdictRevised(key, replace(verdict, caveats=(*verdict.caveats, caveat)))
            )


def lift(change: Change, lifted: Collection[Caveat]) -> None:
    """Ends the doubts that the fixes for the user's comments have answered."""
    run, texts = change.run, {caveat.text for caveat in lifted}
    fixes = [task for task in run.tasks.values() if task.verdict and run.comments_for(task)]
    for task in list(run.tasks.values()) if lifted else ():
        if (verdict := task.verdict) and any(each.text in texts for each in verdict.doubts):
            left = tuple(caveat for caveat in verdict.caveats if caveat.text not in texts)
            with_fixes = tuple(fix.key for fix in fixes)
            change.emit(ev.VerdictRevised(task.key, replace(verdict, caveats=left), with_fixes))


def reopen(change: Change, rolled_back: Sequence[str]) -> None:
    """What was found of a group no longer holds once a part of it is taken back."""
    for task in list(change.run.tasks.values()):
        is_touched = task.verdict and not set(task.checked_with).isdisjoint(rolled_back)
        if is_touched and (verdict := _on_its_own(task)) != task.verdict:
            change.emit(ev.VerdictRevised(task.key, verdict))


def _on_its_own(task: TaskRun) -> Verdict:
    assert task.verdict is not None and task.first_verdict is not None
    told = {caveat.text for caveat in task.verdict.caveats}
    # The plan's stated checks may have answered any of its doubts.
    lost_a_doubt = any(each.text not in told for each in task.first_verdict.doubts)
    if not task.landed and (task.first_verdict.rests_on_later_checks or lost_a_doubt):
        return task.first_verdict
    if task.verdict.examined != "group":
        return task.verdict
    own = tuple(each for each in task.verdict.proof if each in task.spec.checks)
    return replace(task.verdict, proof=own, examined=None)
