"""What follows from the plan's stated checks, once they have run on its finished work."""

from collections.abc import Sequence
from dataclasses import replace

from planrun.engine.messages import effects as fx
from planrun.engine.messages import events as ev
from planrun.engine.messages.phases import Phase
from planrun.engine.messages.values import CheckResult, TaskEntry
from planrun.engine.messages.verdict import Caveat, Verdict
from planrun.engine.rules import stated
from planrun.engine.run_kinds import kind_of
from planrun.engine.scheduling import fix_tasks
from planrun.engine.state.apply import Change
from planrun.engine.state.run import Run, TaskRun
from planrun.plan.model import TaskSpec


def send_back(change: Change, results: Sequence[CheckResult]) -> bool:
    """Gives those that did not pass to a developer, once in a run. False if nobody gets them."""
    run = change.run
    told = _told(run)
    missed = [each for each in results if each.status != "passed" and each.command not in told]
    tasks, last = run.tasks.values(), _last_of_the_plan(run)
    was_sent = any(t.is_fix_task and t.spec.stated_checks and t.verdict for t in tasks)
    # A developer would do the very work that was skipped, or that a test-first task leaves.
    is_meant = any(t.phase is Phase.SKIPPED for t in tasks) or not last or last.spec.expect_fail
    if not missed or was_sent or is_meant or not fix_tasks.can_fix(run):
        return False
    commands = tuple(result.command for result in missed)
    spec = TaskSpec(
        kind_of(run).next_fix_id,
        "Make the plan's verification pass",
        text="\n\n".join(stated.told_to_worker(missed)),
        checks=commands,
        stated_checks=tuple(each for each in run.policy.stated_checks if each.command in commands),
    )
    change.emit(ev.TaskAdded(TaskEntry(f"+{spec.id}", spec, mends="checks")))
    return True


def record(change: Change, commit: str, checked: fx.Checked) -> None:
    run, found = change.run, checked.stated_examination
    passed = tuple(each.command for each in checked.stated if each.status == "passed")
    missed = [each for each in checked.stated if each.status != "passed"]
    accepted = [task for task in run.tasks.values() if task.verdict]
    # Where other checks examined the work, they have already asked about its old tests.
    unexamined = any(c.kind == "no-check" for t in accepted for c in _caveats(t))
    doubts = [*(found.doubts if found and unexamined else ())]
    proof = found.proof if found and not (missed or found.doubts) else ()
    keys = tuple(task.key for task in accepted)
    # If it took a fix to pass, the work before that fix did not bring it about.
    was_mended = any(task.is_fix_task and task.spec.stated_checks for task in accepted)
    for task in accepted if passed else ():
        earned = () if was_mended and not task.is_fix_task else proof
        verdict = _after_passing(task, passed, earned, examined=found is not None)
        if verdict != task.verdict:
            change.emit(ev.VerdictRevised(task.key, verdict, checked_with=keys))
    told = _told(run)
    doubts += [stated.doubt_about(r, run.snapshot, commit) for r in missed if r.command not in told]
    texts = {caveat.text for task in run.tasks.values() for caveat in _caveats(task)}
    fresh = [caveat for caveat in doubts if caveat.text not in texts]
    if fresh and (last := _last_of_the_plan(run)) and last.verdict:
        change.emit(
            ev.VerdictRevised(last.key, replace(last.verdict, caveats=(*_caveats(last), *fresh)))
        )


def _after_passing(
    task: TaskRun, passed: tuple[str, ...], proof: tuple[str, ...], *, examined: bool
) -> Verdict:
    assert task.verdict is not None
    verdict = task.verdict
    has_work = task.has_agent_work and task.candidate is not None and bool(task.candidate.digest)

    def is_answered(caveat: Caveat) -> bool:
        if caveat.kind == "stated-check":
            return caveat.doubt is not None and set(caveat.beside) <= set(passed)
        if caveat.kind == "no-proof":
            return bool(proof)
        return bool(has_work or caveat.doubt) and caveat.is_answered_by(passed)

    caveats = tuple(caveat for caveat in verdict.caveats if not is_answered(caveat))
    if not has_work and caveats == verdict.caveats:
        return verdict
    verdict = replace(verdict, checks=tuple(dict.fromkeys((*verdict.checks, *passed))))
    if has_work and not verdict.proof and (proof or (examined and not verdict.examined)):
        verdict = replace(verdict, proof=proof, examined="group")
    return replace(verdict, caveats=caveats)


def _told(run: Run) -> set[str]:
    """The commands of the plan's finish that are in doubt already, or that a person accepted."""
    last = _last_of_the_plan(run)
    tasks = (task for task in run.tasks.values() if task.is_fix_task or task is last)
    caveats = (c for task in tasks for c in _caveats(task) if c.kind == "stated-check")
    return {command for caveat in caveats for command in caveat.beside}


def _caveats(task: TaskRun) -> tuple[Caveat, ...]:
    return task.verdict.caveats if task.verdict else ()


def _last_of_the_plan(run: Run) -> TaskRun | None:
    """The task that takes the doubts about the whole: a fix or a person's as a last resort."""
    accepted = (task for task in reversed(run.tasks.values()) if task.verdict)
    return min(accepted, key=lambda t: (t.is_fix_task, t.spec.kind == "manual"), default=None)
