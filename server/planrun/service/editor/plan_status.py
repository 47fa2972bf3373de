"""Lays what runs know of a plan's tasks over what its text says of them."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

from planrun.engine.commands.plan_edits import keys_by_id
from planrun.engine.messages.phases import Phase
from planrun.engine.rules import repeats
from planrun.engine.rules.evidence import Evidence
from planrun.engine.state.plan_marks import file_marks, known_specs
from planrun.engine.state.run import Run, TaskRun
from planrun.plan.edits.marks import Tick
from planrun.plan.edits.ticks import edits_for
from planrun.plan.model import Diagnostic, Edit, Fix, Plan, Severity, Task
from planrun.plan.tasks.boxless import is_boxless
from planrun.service.evidence.landed import Landed
from planrun.service.evidence.tick_checks import TickCheck
from planrun.service.evidence.weigh import TickRecord, edited_since
from planrun.service.evidence.wording import claim_of
from planrun.service.text import last_lines, plain
from planrun.service.view_types import Action, RunView, TaskState, TaskView
from planrun.service.views.task import RAN, ROLLED_BACK, of_file

_SEVERITIES: dict[str, Severity] = {
    "failed": "error",
    "blocked": "warning",
    "warning": "warning",
    "needs_approval": "info",
}
_NO_RECORD = TickRecord()


class TaskOverlay:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self.views = {task.id: of_file(task) for task in plan.tasks}
        self._earlier: dict[str, TaskView] = {}
        """For a task that is open again: its view in the run that landed it."""

    def add_run(
        self, run: Run, run_view: RunView, made: Collection[str], landed: Mapping[str, TickRecord]
    ) -> list[Diagnostic]:
        """Add the oldest run first. `made` names its marks that have been in this text."""
        views, active = self.views, not run.ended and not run.cancelled
        keys, by_key = keys_by_id(run, self._plan), {view.key: view for view in run_view.tasks}
        # A tick that is still on its way into this text has not been taken out of it.
        ticks = {
            mark.task.id: mark if name in made else None
            for name, mark in file_marks(run).items()
            if isinstance(mark, Tick)
        }
        diagnostics, taken_out = [], []
        for task in self._plan.tasks:
            if task.id not in keys:
                continue
            known = run.tasks[keys[task.id]]
            view = _renamed(by_key[known.key], task.id)
            if run.carries_over(known) or (known.landed and not active and is_boxless(known.spec)):
                # `add_boxless` says whether that work is this task's, and still stands.
                if known.landed:
                    self._earlier[task.id] = view
                continue
            tick = ticks.get(known.spec.id) if known.verdict else None
            unticked = tick is not None and _lacks(task, tick)
            why = view.evidence and (
                landed.get(known.key, _NO_RECORD).stale_because
                or edited_since(known.spec, task.spec)
            )
            is_open = bool(task.boxes) and not task.done
            if active and is_open and _did_earlier(run, known):
                continue
            if active and (view.wanted or view.state != "done"):
                views[task.id] = view
            elif known.landed and (unticked or (why and is_open and tick)):
                views[task.id], self._earlier[task.id] = of_file(task), view
                continue
            elif known.landed:
                # Steps that were left open can be taken up by another run.
                again = views[task.id].actions[: bool(task.boxes)]
                views[task.id] = replace(view, actions=(*again, *view.actions))
            else:
                if known.rolled_back and views[task.id].state == "pending":
                    views[task.id] = _rolled_back(views[task.id], view.detail, view.attempts)
                continue
            if active and tick and unticked:
                taken_out.append((task, tick))
            if why:
                label = of_file(task).label if task.done else "not verified"
                shown = views[task.id]
                views[task.id] = replace(shown, state="done", label=label, stale=True, detail=why)
            elif not unticked and (diagnostic := diagnostic_of(task, view)):
                diagnostics.append(diagnostic)
        return [*diagnostics, *self._unticked(run, taken_out)] if taken_out else diagnostics

    def add_boxless(self, records: Mapping[str, TickRecord]) -> None:
        """For the tasks that were done while they had no box, unless a run has them in hand."""
        for task in self._plan.tasks:
            record, view = records.get(task.id, _NO_RECORD), self.views[task.id]
            if record.evidence is None or view.evidence or (view.key and view.wanted):
                continue
            earlier = self._earlier.get(task.id)
            if not record.undone:
                self.views[task.id] = _done(task, view, record.evidence, earlier)
            elif view.state == "pending":
                attempts = earlier.attempts if earlier else 0
                self.views[task.id] = _rolled_back(view, record.undone_because, attempts)

    @property
    def open_ids(self) -> set[str]:
        """The open tasks that no unfinished run is about to do."""
        views = self.views.values()
        return {v.id for v in views if v.state == "pending" and not (v.key and v.wanted)}

    def add_landed(self, found: Mapping[str, Landed]) -> None:
        """For open tasks that have run before."""
        for task in self._plan.tasks:
            if (landed := found.get(task.id)) is None:
                continue
            view = self.views[task.id]
            if not landed.undone_because:
                self.views[task.id] = _ran(task, view, landed, self._earlier.get(task.id))
            elif not view.rolled_back:
                self.views[task.id] = _rolled_back(view, landed.undone_because, view.attempts)

    @property
    def has_unexplained_ticks(self) -> bool:
        return any(view.state == "done" and not view.evidence for view in self.views.values())

    def add_trailers(self, found: Mapping[str, Evidence]) -> None:
        """For the ticks that no run in the journal made, as in a clone."""
        for name, evidence in found.items():
            if (view := self.views[name]).state == "done" and not view.evidence:
                self.views[name] = _accepted(view, evidence)

    def add_tick_checks(self, checks: list[TickCheck]) -> list[Diagnostic]:
        """Flags what `planrun verify` found broken, unless the task has been done again since."""
        broken = {found.fingerprint: found for found in checks if found.verdict == "broken"}
        diagnostics = []
        for task in self._plan.tasks:
            found, view = broken.get(task.spec.fingerprint), self.views[task.id]
            if found and (task.done or view.is_accepted) and (view.accepted_at or 0) < found.at:
                message = f"This tick does not hold on {found.commit[:7]}. {found.reason}"
                view = replace(view, label="no longer holds", stale=True, detail=message)
                self.views[task.id] = view
                message = f"{message}\n{last_lines(found.output, 40)}".strip()
                diagnostics.append(Diagnostic(task.span, "warning", "tick-does-not-hold", message))
        return diagnostics

    def _unticked(self, run: Run, taken_out: list[tuple[Task, Tick]]) -> Iterator[Diagnostic]:
        """Warns of accepted tasks that were unticked, each with a fix that ticks it again."""
        edits = defaultdict[int, list[Edit]](list)
        for edit in edits_for(self._plan, [tick for _, tick in taken_out], known_specs(run)):
            edits[edit.span.line].append(edit)
        # A group's box goes with the one task that holds it open.
        ids, group_lines = {task.id for task, _ in taken_out}, defaultdict[str, set[int]](set)
        for group in self._plan.groups:
            if group.box and len(holders := ids.intersection(group.task_ids)) == 1:
                group_lines[holders.pop()].add(group.box.span.line)
        message = "This task was accepted, and its box was unticked since. Its work stands."
        for task, _ in taken_out:
            lines = sorted({box.span.line for box in task.boxes} | group_lines[task.id])
            fix = Fix("Tick it again", tuple(edit for line in lines for edit in edits[line]))
            for box in task.boxes:
                if edits[box.span.line]:
                    yield Diagnostic(box.span, "warning", "unticked", message, (fix,))


def diagnostic_of(task: Task, view: TaskView) -> Diagnostic | None:
    """What a run has to say on the task's line."""
    if view.deferred or (severity := _SEVERITIES.get(view.state)) is None:
        return None
    message = f"{view.detail}\n{last_lines(view.output, 40)}".strip()
    return Diagnostic(task.span, severity, f"task-{view.state}".replace("_", "-"), message)


def _did_earlier(run: Run, task: TaskRun) -> bool:
    """Whether the run leaves the task alone, even with its box open."""
    return task.phase is Phase.TICKED and repeats.needs_asking(run, task)


def _accepted(view: TaskView, evidence: Evidence) -> TaskView:
    label, detail = claim_of(evidence)
    state: TaskState = "warning" if evidence.caveats else "done"
    return replace(view, state=state, label=label, detail=plain(detail), evidence=evidence)


def _done(task: Task, view: TaskView, evidence: Evidence, earlier: TaskView | None) -> TaskView:
    """A task that was done with no box. `earlier` has its changes and its log."""
    if earlier and earlier.evidence and earlier.evidence.run == evidence.run:
        view = earlier
    else:
        view = replace(view, actions=(), rolled_back=False)
    is_open = not task.done
    tick = [Action("tick", "Tick it", task.id)] if is_open and not is_boxless(task.spec) else []
    again = [Action("run", "Run again", task.id)] if is_open else []
    view = replace(_accepted(view, evidence), actions=(*tick, *view.actions, *again))
    if why := edited_since(evidence.spec, task.spec):
        return replace(view, state="done", label="not verified", stale=True, detail=why)
    return view


def _rolled_back(view: TaskView, why: str, attempts: int) -> TaskView:
    return replace(view, label=ROLLED_BACK, detail=why, rolled_back=True, attempts=attempts)


def _ran(task: Task, view: TaskView, landed: Landed, earlier: TaskView | None) -> TaskView:
    """An open task whose work the branch has. `earlier` has its changes and its log."""
    commit = landed.evidence.commit[:7]
    detail = f"A run did it{f' at commit {commit}' if commit else ''}, and that work stands."
    edited = edited_since(landed.evidence.spec, task.spec)
    tick = [Action("tick", "Tick it again", task.id)] if landed.steps_to_tick(task) else []
    again = Action("run", "Run again", task.id)
    skip = [action for action in view.actions if action.verb == "skip"]
    return replace(
        view,
        label=RAN if tick else "ran, with steps open" if task.boxes else "ran",
        detail=f"{detail} {edited}".strip(),
        rolled_back=False,
        ran=True,
        actions=(*tick, again, *(earlier.actions if earlier else ())),
        more_actions=(*skip, *(earlier.more_actions if earlier else ())),
        attempts=earlier.attempts if earlier else 0,
    )


def _renamed(view: TaskView, name: str) -> TaskView:
    """The view under the id that the task has now, if the user has renumbered the plan."""
    if view.id == name:
        return view
    main, more = (
        tuple(replace(action, task=name if action.task else None) for action in offered)
        for offered in (view.actions, view.more_actions)
    )
    return replace(view, id=name, actions=main, more_actions=more)


def _lacks(task: Task, tick: Tick) -> bool:
    return sum(box.ticked for box in task.boxes) < min(len(tick.steps), len(task.boxes))
