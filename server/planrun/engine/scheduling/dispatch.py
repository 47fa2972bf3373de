"""Chooses the tasks that go on now.

Workers run side by side, but tasks take turns from their checks to their acceptance. So each is
checked once, on top of all that came before it, and no check is spent on a head that then moves.
"""

from collections.abc import Iterable

from planrun.engine.messages import effects as fx
from planrun.engine.messages import events as ev
from planrun.engine.messages.phases import UNDER_WAY, Phase
from planrun.engine.messages.values import Gate
from planrun.engine.rules import gates
from planrun.engine.rules.file_ownership import overlap
from planrun.engine.rules.verdicts import verdict_for
from planrun.engine.scheduling import finish, fix_tasks
from planrun.engine.state import graph
from planrun.engine.state.apply import Change
from planrun.engine.state.run import Run, TaskRun

_FURTHEST_FIRST = (Phase.ACCEPT, Phase.JUDGE, Phase.VERIFY, Phase.WORK)


def head_is_taken(run: Run) -> bool:
    return any(not isinstance(begun.effect, fx.Work) for begun in run.effects.values())


def begin_tasks(change: Change) -> None:
    run = change.run
    begun = [task for task in run.tasks.values() if task.phase in UNDER_WAY]
    begun.sort(key=lambda task: (_FURTHEST_FIRST.index(task.phase), task.effect_ids[-1:]))
    for task in begun:
        if task.effect_id is None and not task.block and not task.entry.proposed:
            _carry_on(change, task)
            if run.hold or (run.effects and run.in_checkout(task) and not run.tasks[task.key].gate):
                return
    _begin_attempts(change, [run.tasks[task.key] for task in begun])


def _begin_attempts(change: Change, begun: list[TaskRun]) -> None:
    """A task that needs the checkout waits for the lanes above it in the plan to empty."""
    run = change.run
    active = [t for t in begun if t.effect_id or not (t.gate or t.block or t.entry.proposed)]
    in_lanes: list[TaskRun] = []
    occupant = _checkout_occupant(run)
    in_doubt = occupant and occupant.uncertain and occupant.phase is Phase.PENDING
    if occupant and in_doubt and not occupant.entry.proposed:
        _passes(change, occupant, gates.before_attempt(occupant))
    for task in _ready(run, occupant):
        if not run.in_checkout(task):
            in_lanes.append(task)
        elif task.gate:
            _passes(change, task, gates.before_attempt(task))
        else:
            _fill_lanes(change, in_lanes, active)
            in_lanes = []
            if not run.effects:
                _attempt_in_checkout(change, task)
            if run.effects or run.hold:
                return
    _fill_lanes(change, in_lanes, active)


def _ready(run: Run, occupant: TaskRun | None) -> list[TaskRun]:
    return [
        task
        for task in graph.unhindered(run)
        if task.phase is Phase.PENDING and not (task.block or task.entry.proposed)
        if not (occupant and occupant.key != task.key and run.in_checkout(task))
        if not ((task.role == "reviewer" or run.is_goal(task)) and fix_tasks.is_fixing(run))
    ]


def _checkout_occupant(run: Run) -> TaskRun | None:
    """The task whose work, or whose lost worker, is in the checkout, which has room for one."""
    tried = (t for t in run.tasks.values() if t.attempts and not t.verdict and not t.settled)
    for task in filter(run.in_checkout, tried):
        can_go_on = run.wants(task) and graph.cleared(run).issuperset(task.entry.needs)
        if (task.uncertain and not task.approved) or (task.work and can_go_on):
            return task
    return None


def _fill_lanes(change: Change, ready: list[TaskRun], active: list[TaskRun]) -> None:
    """Gates open even when no lane is free, so that people are asked as early as can be."""
    run = change.run
    free = [task for task in ready if _passes(change, task, gates.before_attempt(task))]
    if len(free) > 1 and len(active) < run.policy.parallel:
        chains = graph.chain_lengths(run)
        free.sort(key=lambda task: (not task.failures, -chains[task.key]))
    for task in free:
        if len(active) >= run.policy.parallel:
            return
        if not _shares_files(task, active):
            _start(change, task)
            active.append(task)


def _attempt_in_checkout(change: Change, task: TaskRun) -> None:
    run = change.run
    if not task.work:
        if run.origin.in_place and run.landed != run.head:
            change.begin(fx.Land(run.head))
            return
        if not run.origin.in_place and not finish.clear_the_way(change):
            return
    if _passes(change, task, gates.before_attempt(task)):
        _start(change, task)


def _start(change: Change, task: TaskRun) -> None:
    role = task.role if task.spec.kind == "agent" and change.run.needs_worker(task) else ""
    change.emit(ev.AttemptStarted(task.key, task.attempts + 1, role))
    _carry_on(change, change.run.tasks[task.key])


def _carry_on(change: Change, task: TaskRun) -> None:
    run, candidate = change.run, task.candidate
    if task.phase is Phase.ACCEPT and not _passes(change, task, gates.before_accepting(run, task)):
        return
    if not _has_room(run, task):
        return
    lands_the_rest = task.phase is not Phase.WORK and run.in_checkout(task)
    if lands_the_rest and not run.origin.in_place and not finish.may_land_with(change):
        return
    if task.phase is Phase.WORK:
        change.begin(fx.Work(task.key, task.attempts, run.head))
    elif task.phase is Phase.VERIFY or candidate is None:
        change.begin(fx.Verify(task.key, run.head))
    elif candidate.onto != run.head:
        change.emit(ev.TaskMoved(task.key, Phase.VERIFY))
        change.begin(fx.Verify(task.key, run.head))
    elif task.phase is Phase.JUDGE:
        change.begin(fx.Review(candidate.commit, task.key))
    else:
        verdict = verdict_for(run, task, candidate.results)
        change.begin(fx.Accept(task.key, candidate.commit, run.head, verdict, run.text_version))


def _has_room(run: Run, task: TaskRun) -> bool:
    if len(run.effects) >= (1 if run.in_checkout(task) else run.policy.parallel):
        return False
    if task.phase is not Phase.WORK and head_is_taken(run):
        return False
    keys = (fx.task_of(begun.effect) for begun in run.effects.values())
    return not _shares_files(task, (run.tasks[key] for key in keys if key))


def _shares_files(task: TaskRun, others: Iterable[TaskRun]) -> bool:
    return any(overlap(task.spec.files, other.spec.files) for other in others)


def _passes(change: Change, task: TaskRun, gate: Gate | None) -> bool:
    if gate is None or task.approved == gate.subject:
        return True
    if change.run.tasks[task.key].gate != gate:
        change.emit(ev.GateOpened(task.key, gate))
    return False
