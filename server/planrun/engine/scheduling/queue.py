"""The queue, in which tasks go from their checks to their acceptance.

Each candidate is made on top of the one ahead of it, and all are checked at once. A result counts
only when all that it was built on is accepted, so it is always a result on the run's head. When a
task leaves the queue unaccepted, those behind it lose their places, and are built again. One
that has failed, or is bound for a gate, keeps its place until its result counts, but the next task
is built past it.
"""

from collections.abc import Iterable
from hashlib import sha256

from planrun.engine.messages import effects as fx
from planrun.engine.messages import events as ev
from planrun.engine.messages.phases import Phase
from planrun.engine.rules import checkout, old_failures, proof, stated
from planrun.engine.rules.file_ownership import names
from planrun.engine.rules.verdicts import counts_against, defers_checks, red_on_purpose
from planrun.engine.run_kinds import kind_of
from planrun.engine.scheduling import conflicts
from planrun.engine.state.apply import Change
from planrun.engine.state.run import Place, Run, TaskRun

_PAST_THE_WORK = (Phase.VERIFY, Phase.JUDGE, Phase.ACCEPT)


def head_is_taken(run: Run) -> bool:
    """Whether an effect is under way that moves the head, or counts on its staying put."""
    effects = (begun.effect for begun in run.effects.values())
    return any(not isinstance(effect, fx.Work | fx.PrepareLane) for effect in effects)


def free_to_go(run: Run, tasks: Iterable[TaskRun]) -> list[TaskRun]:
    conflict = conflicts.open_fix(run)
    return [t for t in tasks if not t.is_with_a_person and (conflict is None or t is conflict)]


def is_the_head(run: Run, task: TaskRun, commit: str) -> bool:
    """Whether `commit` has the very code that the task's work is to go on top of."""
    may_have_queued = not (task.entry.conflict or checkout.runs_alone(run, task))
    return commit == run.onto(task) or (may_have_queued and commit == run.head_checked_as)


def in_order(run: Run) -> list[TaskRun]:
    """The tasks whose places still hold. One that works in the checkout runs alone, outside it."""
    placed = [(task, task.place) for task in _contenders(run) if task.place]
    # A task that comes back from a gate goes first, unless another is past its checks and at work.
    placed.sort(key=lambda each: (not _is_at_its_turn(each[0]), each[1].number))
    queue: list[TaskRun] = []
    ahead: Place | None = None
    for task, place in placed:
        was_cut_off = task.phase is Phase.VERIFY and task.effect_id is None and not place.held
        on_the_head = is_the_head(run, task, place.onto) and not place.held
        if not was_cut_off and (place.onto == ahead.commit if ahead else on_the_head):
            queue.append(task)
            ahead = place if _is_expected_to_pass(run, task) else ahead
    return queue


def is_first(run: Run, task: TaskRun) -> bool:
    return checkout.runs_alone(run, task) or [t.key for t in in_order(run)[:1]] == [task.key]


def base_for(run: Run, task: TaskRun) -> str | None:
    """The commit on which to verify the task now. None if it has to wait, or has its place."""
    if checkout.runs_alone(run, task) or not (queue := in_order(run)):
        return None if head_is_taken(run) else run.onto(task)
    placed = {each.key for each in queue}
    # One that can only go first would never get there, if others kept joining.
    waiting = (each for each in _contenders(run) if each.key not in placed)
    if task.key in placed or not all(_may_follow(run, each) for each in waiting):
        return None
    last = next((each for each in reversed(queue) if _is_expected_to_pass(run, each)), None)
    if last is None:
        return run.head
    # A test-first task changes which checks are due for those behind it.
    if last.place is None or last.spec.expect_fail:
        return None
    return last.place.commit or None


def stop_outdated(change: Change) -> None:
    """Gives up the checks that run on top of a candidate which has left the queue."""
    run = change.run
    effects = (begun.effect for begun in run.effects.values())
    verifying = [run.tasks[each.task] for each in effects if isinstance(each, fx.Verify)]
    placed = {task.key for task in in_order(run)} if verifying else set()
    for task in verifying:
        if task.effect_id and task.key not in placed and not checkout.runs_alone(run, task):
            change.emit(ev.TaskMoved(task.key, Phase.VERIFY, "The work ahead of it has changed."))


def note_candidate(change: Change, effect_id: int, commit: str) -> None:
    run = change.run
    key = fx.task_of(run.effects[effect_id].effect) if effect_id in run.effects else None
    if key and run.tasks[key].effect_id == effect_id:
        change.emit(ev.CandidateMade(key, commit))


def assumptions(run: Run, task: TaskRun) -> str:
    """A digest of all in the run that decides how a task is checked, and that others can change.

    A task that is checked behind others cannot know what their acceptance will make of this.
    """
    is_deferred = defers_checks(run, task)
    facts = (
        stated.with_those_of(run, task),
        is_deferred or [each.key for each in proof.group(run)],
        [(check, old_failures.excused(run, check)) for check in run.checks],
        sorted(run.tolerated),
        red_on_purpose(run),
        run.flaky,
        run.policy.given_checks,
        run.policy.proof,
    )
    return sha256(repr(facts).encode()).hexdigest()[:16]


def _contenders(run: Run) -> list[TaskRun]:
    """The tasks that are in the queue, or that could join it now."""
    return [
        task
        for task in free_to_go(run, [t for t in run.tasks.values() if t.phase in _PAST_THE_WORK])
        if task.effect_id or not (task.gate or task.block or task.entry.proposed)
        if not checkout.runs_alone(run, task)
    ]


def _is_at_its_turn(task: TaskRun) -> bool:
    return task.phase is not Phase.VERIFY and task.effect_id is not None


def _is_expected_to_pass(run: Run, task: TaskRun) -> bool:
    """Whether it is worth building on: it has not failed, and is not bound for a gate."""
    match task.place and task.place.held:
        case fx.Refused() | fx.Blocked():
            return False
        case fx.Verified(made) if any(counts_against(run, task, each) for each in made.results):
            return False
    return not task.spec.gate_after or task.approved is not None


def _may_follow(run: Run, task: TaskRun) -> bool:
    """Whether it may be checked while others are. A plan is never merged as text."""
    can_queue = checkout.has_lanes(run) and kind_of(run).commits and not run.checks_take_turns
    return can_queue and not (task.entry.conflict or names(task.spec.files, run.origin.plan))
