"""Takes a saved version of the plan into the run."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from operator import attrgetter

from planrun.engine.commands.decide import widen
from planrun.engine.messages import events as ev
from planrun.engine.messages.phases import UNDER_WAY, Phase, Stage
from planrun.engine.messages.values import TaskEntry
from planrun.engine.rules import checkout, repeats
from planrun.engine.run_kinds import kind_of
from planrun.engine.scheduling.discard import discard
from planrun.engine.state.apply import Change
from planrun.engine.state.run import Run, TaskRun
from planrun.plan.attributes.table import values_needing_adoption
from planrun.plan.model import Plan, Task, TaskSpec
from planrun.plan.tasks.boxless import is_boxless
from planrun.plan.tasks.matching import match_tasks


def keys_by_id(run: Run, plan: Plan) -> dict[str, str]:
    """For each task of `plan` that the run knows, the key it knows it by."""
    known = [task for task in run.tasks.values() if not task.is_fix_task]
    specs = [task.entry.proposed or task.spec for task in known]
    matched = match_tasks(specs, [task.spec for task in plan.tasks])
    return {plan.tasks[new].id: known[old].key for old, new in matched.items()}


def new_tasks(run: Run, plan: Plan) -> list[str]:
    """The ids of the open tasks of `plan` that the run does not know, or has never adopted."""
    known = {name: run.tasks[key] for name, key in keys_by_id(run, plan).items()}
    adopted = {name for name, task in known.items() if task.entry.proposed != task.spec}
    return [task.id for task in plan.tasks if not (task.id in adopted or task.done or task.skip)]


def reading_for(run: Run, plan: Plan) -> str | None:
    """How the run reads this version of its plan. Until the work begins, the plan's key counts."""
    may_choose = run.stage is not Stage.WORK and not run.effects and plan.names_its_reading
    return plan.reading if may_choose else run.reading


def revise(change: Change, plan: Plan, title: str, adopt: Collection[str] | bool = False) -> None:
    """`adopt` names the tasks whose edits a person has agreed to; True means all."""
    run = change.run
    if plan.errors:
        error = f"Line {plan.errors[0].span.line + 1}: {plan.errors[0].message}"
        change.emit(ev.PlanRead(title, plan.text, error=error))
        return
    keys = _keys_for(run, plan)
    before, landed = dict(run.tasks), set(run.landed_before)
    entries = []
    for task in plan.tasks:
        key = keys[task.id]
        needs = tuple(keys[need] for need in task.spec.depends_on)
        agreed = adopt if isinstance(adopt, bool) else key in adopt
        known = before.get(key)
        ticked = tuple(index for index, box in enumerate(task.boxes) if box.ticked)
        if known and known.attempts:
            ticked = known.entry.ticked
        spec = kind_of(run).spec_for(key, task.spec)
        had_none = known is not None and (known.entry.gained_a_box or is_boxless(known.spec))
        gained = had_none and not is_boxless(task.spec)
        entries.append(
            _entry(known, TaskEntry(key, spec, needs, ticked=ticked, gained_a_box=gained), agreed)
        )
    changed = tuple(e for e in entries if e.key not in before or before[e.key].entry != e)
    order = tuple(entry.key for entry in entries)
    change.emit(ev.PlanRead(title, plan.text, changed, order, written_checks=written_checks(plan)))

    for entry in changed:
        if entry.key in before:
            _restart_if_stale(change, before[entry.key], entry.spec)
    # A command that is changed back has run before, and the questions at the start are over.
    for back in repeats.unasked(run) if run.stage is Stage.WORK else ():
        if back.key not in landed and not back.attempts and repeats.needs_asking(run, back):
            change.emit(ev.TaskMoved(back.key, Phase.TICKED))
    # A worker in the checkout can write to the plan too, and must not excuse itself from a task.
    if adopt is True or not checkout.agents_reach_the_plan(run):
        _follow_file(change, plan.tasks, keys)
    if changed:
        widen(change, whole=False, picks=[k for k in run.picked if not run.tasks[k].settled])


def written_checks(plan: Plan) -> str:
    """Journals store this text and compare it with a later one, so its form must not change."""
    in_front_matter = (plan.settings or {}).get("checks")
    written = repr((plan.checks, in_front_matter)) if plan.checks or in_front_matter else ""
    return written + "".join(f"\n{check.command}" for check in plan.stated_checks)


def _keys_for(run: Run, plan: Plan) -> dict[str, str]:
    keys = keys_by_id(run, plan)
    taken = set(run.tasks)
    for task in plan.tasks:
        if task.id not in keys:
            key = task.id
            while key in taken:
                key += "+"
            keys[task.id] = key
            taken.add(key)
    return keys


def _entry(known: TaskRun | None, edited: TaskEntry, agreed: bool) -> TaskEntry:
    """Takes as much of the edit as may apply now, and keeps the rest as a proposal."""
    new = edited.spec
    if known is None:
        plain = values_needing_adoption(new) == values_needing_adoption(TaskSpec(new.id, new.title))
        return edited if agreed or plain else replace(edited, proposed=new)
    renamed = replace(known.spec, id=new.id, depends_on=new.depends_on)
    if known.phase is Phase.DONE:
        if is_boxless(renamed):
            # Its commit knows it by its wording, so that stays as it was.
            made_up = known.spec.title == f"Task {known.spec.id}"
            return replace(edited, spec=replace(renamed, title=new.title) if made_up else renamed)
        # The verdict stays with what was done; only the names follow the file.
        return replace(edited, spec=replace(renamed, title=new.title))
    step_of = attrgetter("shell", "kind", "in_checkout")
    if agreed and (known.effect_id is None or step_of(new) == step_of(known.spec)):
        return edited
    never_adopted = known.entry.proposed == known.spec
    if never_adopted:
        return replace(edited, proposed=new)
    if values_needing_adoption(new) != values_needing_adoption(known.spec):
        return replace(edited, spec=renamed, proposed=new)
    return replace(edited, spec=renamed) if known.phase in UNDER_WAY else edited


def _restart_if_stale(change: Change, old: TaskRun, new: TaskSpec) -> None:
    if old.phase is Phase.DONE:
        return
    adopted_anew = values_needing_adoption(old.spec) != values_needing_adoption(new)
    if (old.spec.shell, old.spec.kind) != (new.shell, new.kind) and old.attempts:
        if checkout.may_drop_work(change.run, old):
            change.emit(ev.WorkSaved(old.key, None))
        elif old.work:
            change.emit(ev.WorkSaved(old.key, old.work))
        if old.phase in UNDER_WAY:
            change.emit(ev.TaskMoved(old.key, Phase.PENDING))
    elif adopted_anew and old.phase in UNDER_WAY - {Phase.WORK}:
        change.emit(ev.TaskMoved(old.key, Phase.VERIFY))
    elif old.phase is Phase.PENDING and old.gate and old.spec.fingerprint != new.fingerprint:
        change.emit(ev.TaskMoved(old.key, Phase.PENDING))


def _follow_file(change: Change, tasks: Sequence[Task], keys: dict[str, str]) -> None:
    """Takes up removed tasks, and the ticks and `skip:` lines that the user wrote by hand."""
    run = change.run
    present = set(keys.values())
    for known in list(run.tasks.values()):
        gone = known.key not in present and not known.is_fix_task
        if gone and known.phase not in (Phase.DONE, Phase.DISCARDED):
            discard(change, known, "It was removed from the plan.")
    for task in tasks:
        known = run.tasks[keys[task.id]]
        may_reopen = bool(task.boxes) or known.key in run.origin.done_before
        unticked = known.phase is Phase.TICKED and may_reopen and not task.done
        # Once the questions at the start are over, it waits for somebody to run it by name.
        stays_done = (
            run.stage is Stage.WORK
            and known.phase in (Phase.TICKED, Phase.DISCARDED)
            and repeats.needs_asking(run, known)
        )
        unticked &= not (stays_done or run.carries_over(known))
        unskipped = known.phase is Phase.SKIPPED and known.skipped_by_hand and not task.skip
        if known.phase is Phase.DISCARDED or unticked or unskipped:
            change.emit(ev.TaskMoved(known.key, Phase.PENDING))
            known = run.tasks[known.key]
        untried = known.phase is Phase.PENDING and not known.attempts
        if (task.done or stays_done) and (untried or known.phase is Phase.FAILED):
            change.emit(ev.TaskMoved(known.key, Phase.TICKED))
            if run.tasks[known.key].passed_over and run.wants(known):
                change.emit(ev.Noted(f"Task {known.spec.id} was ticked by hand, and not checked."))
        elif known.phase in (Phase.PENDING, Phase.FAILED) and task.skip:
            change.emit(ev.TaskMoved(known.key, Phase.SKIPPED, task.skip))
