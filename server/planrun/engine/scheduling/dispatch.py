"""Chooses the tasks that go on now. From their checks on, `queue` says whose turn it is."""

from collections.abc import Iterable

from planrun.engine.messages import effects as fx
from planrun.engine.messages import events as ev
from planrun.engine.messages.phases import UNDER_WAY, Phase
from planrun.engine.messages.values import Gate
from planrun.engine.rules import checkout, gates
from planrun.engine.rules.file_ownership import names, overlap
from planrun.engine.rules.verdicts import verdict_for
from planrun.engine.run_kinds import kind_of
from planrun.engine.scheduling import fix_tasks, landing, queue, spare_lanes
from planrun.engine.state import graph
from planrun.engine.state.apply import Change
from planrun.engine.state.run import Run, TaskRun

_FURTHEST_FIRST = (Phase.ACCEPT, Phase.JUDGE, Phase.VERIFY, Phase.WORK)


def begin_tasks(change: Change) -> None:
    run = change.run
    begun = [task for task in queue.free_to_go(run, run.tasks.values()) if task.phase in UNDER_WAY]
    begun.sort(key=lambda task: (_FURTHEST_FIRST.index(task.phase), task.effect_ids[-1:]))
    idle = [t for t in begun if t.effect_id is None and not t.block and not t.entry.proposed]
    # Gates open first, since a task that goes to one leaves its place in the queue to the next.
    for task in [each for each in idle if _passes(change, each, _gate_on_its_work(run, each))]:
        _carry_on(change, task)
        if run.hold or (run.effects and checkout.runs_alone(run, task)):
            return
    _begin_attempts(change, [run.tasks[task.key] for task in begun])


def _begin_attempts(change: Change, begun: list[TaskRun]) -> None:
    """A task that needs the checkout waits for the lanes above it in the plan to empty."""
    run = change.run
    active = [task for task in begun if task.effect_id or not _waits(run, task)]
    in_lanes: list[TaskRun] = []
    occupant = checkout.occupant(run)
    in_doubt = occupant and occupant.uncertain and occupant.phase is Phase.PENDING
    if occupant and in_doubt and not occupant.entry.proposed:
        _passes(change, occupant, gates.before_attempt(occupant))
    for task in _ready(run, occupant):
        if not checkout.runs_alone(run, task):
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


def _waits(run: Run, task: TaskRun) -> bool:
    """Whether a begun task leaves its place to another, such as the fix that it waits for."""
    for_a_fix = checkout.lands_earlier_work(run, task) and fix_tasks.is_fixing(run)
    return bool(task.gate or task.block or task.entry.proposed or for_a_fix)


def _ready(run: Run, occupant: TaskRun | None) -> list[TaskRun]:
    kind = kind_of(run)
    # In place, a fix cannot begin until the occupant has left the checkout.
    goes_first = occupant.key if occupant and checkout.lands_as_it_goes(run) else None
    return [
        task
        for task in queue.free_to_go(run, graph.unhindered(run))
        if task.phase is Phase.PENDING and not (task.block or task.entry.proposed)
        if not (occupant and occupant.key != task.key and run.in_checkout(task))
        if task.key == goes_first or not (kind.waits_for_fixes(task) and fix_tasks.is_fixing(run))
    ]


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
        if run.edited_version > run.recorded_version and names(task.spec.files, run.origin.plan):
            # Its worker starts from the committed plan, which should have the user's edits.
            if not run.effects:
                change.begin(fx.Record(run.text_version))
                return
        elif not _shares_files(task, active):
            _start(change, task)
            active.append(task)


def _attempt_in_checkout(change: Change, task: TaskRun) -> None:
    up_to_date = task.work or landing.update_checkout(change)
    if up_to_date and _passes(change, task, gates.before_attempt(task)):
        _start(change, task)


def _start(change: Change, task: TaskRun) -> None:
    by_agent = task.spec.kind == "agent" and kind_of(change.run).needs_worker(task)
    change.emit(ev.AttemptStarted(task.key, task.attempts + 1, task.role if by_agent else ""))
    _carry_on(change, change.run.tasks[task.key])


def _carry_on(change: Change, task: TaskRun) -> None:
    """Begins the effect that the task's phase calls for, if nothing is in the way."""
    run, onto = change.run, change.run.onto(task)
    candidate = None if task.phase is Phase.VERIFY else task.candidate
    if not _has_room(run, task):
        return
    lands_the_rest = task.phase is not Phase.WORK and checkout.lands_earlier_work(run, task)
    if lands_the_rest and not landing.vet_earlier_work(change):
        return
    if task.phase is Phase.WORK:
        change.begin(fx.Work(task.key, task.attempts, onto))
    elif candidate is None or not queue.is_the_head(run, task, candidate.onto):
        _verify(change, task)
    elif not queue.is_first(run, task):
        # One that is ahead of it may yet fail, and leave it first.
        return
    elif task.phase is Phase.JUDGE and task.report_asked == "now":
        change.begin(fx.AskForReport(task.key, candidate.commit))
    elif task.phase is Phase.JUDGE:
        change.begin(fx.Review(candidate.commit, task.key))
    else:
        verdict = verdict_for(run, task, candidate)
        verdict = verdict.with_doubts_accepted() if _gate_on_its_work(run, task) else verdict
        change.begin(fx.Accept(task.key, candidate.commit, onto, verdict, run.text_version))


def _gate_on_its_work(run: Run, task: TaskRun) -> Gate | None:
    return gates.before_accepting(run, task) if task.phase is Phase.ACCEPT else None


def _verify(change: Change, task: TaskRun) -> None:
    if onto := queue.base_for(change.run, task):
        if task.phase is not Phase.VERIFY:
            change.emit(ev.TaskMoved(task.key, Phase.VERIFY))
        change.begin(fx.Verify(task.key, onto))


def _has_room(run: Run, task: TaskRun) -> bool:
    if len(run.effects) >= (1 if checkout.runs_alone(run, task) else spare_lanes.room(run)):
        return False
    keys = (fx.task_of(begun.effect) for begun in run.effects.values())
    return not _shares_files(task, (run.tasks[key] for key in keys if key))


def _shares_files(task: TaskRun, others: Iterable[TaskRun]) -> bool:
    return any(overlap(task.spec.files, other.spec.files) for other in others)


def _passes(change: Change, task: TaskRun, gate: Gate | None) -> bool:
    """Whether there is no gate, or it is approved. Otherwise it opens the gate."""
    if gate is None or task.approved == gate.subject:
        return True
    if change.run.tasks[task.key].gate != gate:
        change.emit(ev.GateOpened(task.key, gate))
    return False
