"""Takes the user's edits of the plan and the settings into a run."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from planrun.config.layers import load_settings
from planrun.engine.commands.decide import can_revise, can_take_more
from planrun.engine.commands.plan_edits import keys_by_id, new_tasks, reading_for, revise
from planrun.engine.messages import events as ev
from planrun.engine.messages import requests as rq
from planrun.engine.messages.phases import Phase, Stage
from planrun.engine.rules import checkout
from planrun.engine.state.apply import Change
from planrun.engine.state.plan_marks import marked
from planrun.engine.state.run import Run
from planrun.errors import PlanrunError
from planrun.plan.parse import parse, parse_file
from planrun.repo import history
from planrun.repo.git import Git
from planrun.runtime import stored_settings
from planrun.runtime.agents.selection import require_agents
from planrun.runtime.plan_file import write_marks
from planrun.runtime.plan_file.read import plan_path, read_text, require_no_errors, title_of
from planrun.runtime.policy import policy_for
from planrun.store.file_stamps import stamp_of
from planrun.store.journal import Journal


class PlanWatch:
    """Notices when the user saves the plan."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._stamp: object = ()
        self._text: str | None = None
        self._written: str | None = None

    def changed(self, run: Run) -> bool:
        return stamp_of(plan_path(run)) != self._stamp and can_revise(run)

    def note_own_write(self, texts: tuple[str, str] | None) -> None:
        """Takes the text before and after the run's own write, which is no user's edit."""
        if texts:
            self._written = texts[1]
        if texts and texts[0] == self._text:
            self._text = texts[1]

    def take_edits(self, change: Change) -> None:
        """Takes the plan into the run, if the user has saved a change to it."""
        run = change.run
        if not self.changed(run):
            return
        self._stamp = stamp_of(plan_path(run))
        try:
            text, encoding = read_text(plan_path(run))
        except PlanrunError:
            return
        # An empty file is an editor half-way through a save.
        if not text.strip() or not write_marks.on_base_branch(run):
            return
        self._notice_lost_marks(change, text)
        if text == self._text:
            return
        self._text = text
        text = write_marks.as_it_will_be(self._journal, plan_path(run), text, run)
        if marked(run, text) != marked(run, run.user_text):
            plan = parse_file(text, encoding, run.reading)
            revise(change, plan, title_of(plan, plan_path(run)))

    def adopt_for(self, change: Change, request: rq.Request) -> None:
        """Adopts the edits that a request implies consent to."""
        run = change.run
        if run.cancelled or run.is_landed:
            return
        if isinstance(request, rq.Continue | rq.Look):
            self._take_added_tasks(change, asked=request != rq.Look())
        if isinstance(request, rq.LandRun) and write_marks.on_base_branch(run):
            # A complete run takes up no edits, so it has not been watching the file.
            with suppress(PlanrunError):
                self._notice_lost_marks(change, read_text(plan_path(run))[0])
        flags = request.flags if isinstance(request, rq.Continue | rq.Tune) else {}
        starting = run.stage is not Stage.WORK and not run.effects
        if isinstance(request, (rq.Amend | rq.Continue | rq.Answer) if starting else rq.Amend):
            self._adopt_all(change, {**run.flags, **flags})
        elif flags:
            tuned = stored_settings.with_flags(run.settings, flags)
            settings = stored_settings.load(tuned)
            require_agents(settings, (task.spec for task in run.to_do))
            checks = tuple(flags["checks"]) if "checks" in flags else run.policy.checks
            policy = replace(run.policy, checks=checks, parallel=settings.parallel)
            change.emit(ev.SettingsAdopted(policy, tuned, {**run.flags, **flags}))
        if isinstance(request, rq.Continue | rq.Retry) and not starting:
            _adopt_supplies(change)
        # Whoever mends a failed task and asks for another try means the mended one.
        mended = [
            task.key
            for task in run.tasks.values()
            if task.entry.proposed and task.phase is Phase.FAILED
            if isinstance(request, rq.Continue) or request == rq.Retry(task.key)
        ]
        if mended and not run.plan_error:
            revise(change, parse(run.user_text, run.reading), run.title, adopt=mended)

    def _take_added_tasks(self, change: Change, *, asked: bool) -> None:
        """For a run that has passed its final checks. Asking it to go on adopts their commands."""
        run, path = change.run, plan_path(change.run)
        is_over = run.checked == run.head and not run.effects and run.origin.has_a_written_plan
        if not (
            is_over and can_take_more(run) and write_marks.on_base_branch(run) and path.exists()
        ):
            return
        text, encoding = read_text(path)
        plan = parse_file(
            write_marks.as_it_will_be(self._journal, path, text, run), encoding, run.reading
        )
        if added := new_tasks(run, plan):
            require_no_errors(plan, path)
            revise(change, plan, title_of(plan, path))
        keys = keys_by_id(run, plan)
        unadopted = [keys[name] for name in added if run.tasks[keys[name]].entry.proposed]
        if unadopted and asked and not checkout.agents_reach_the_plan(run):
            revise(change, plan, title_of(plan, path), adopt=unadopted)

    def _notice_lost_marks(self, change: Change, text: str) -> None:
        run = change.run
        if run.plan_put_back or text == self._written:
            return
        text = write_marks.as_it_will_be(self._journal, plan_path(run), text, run)
        if marked(run, text) != text and _written_by_git(run):
            change.emit(ev.PlanPutBack())

    def _adopt_all(self, change: Change, flags: ev.Settings) -> None:
        run, path = change.run, plan_path(change.run)
        if not write_marks.on_base_branch(run):
            raise rq.Refusal(f"Switch back to {run.origin.base_branch}, which has the run's plan.")
        text, encoding = read_text(path)
        text = write_marks.as_it_will_be(self._journal, path, text, run)
        plan = parse_file(text, encoding, reading_for(run, parse(text)))
        require_no_errors(plan, path)
        settings = load_settings(Path(run.origin.home), plan.settings, flags)
        stored = stored_settings.dump(settings)
        change.emit(ev.SettingsAdopted(policy_for(settings, plan), stored, flags))
        revise(change, plan, title_of(plan, path), adopt=True)


def _adopt_supplies(change: Change) -> None:
    """Whoever gives lanes what a failed command lacked, and asks for another try, means that."""
    run = change.run
    stuck = run.hold or any(t.block or t.phase is Phase.FAILED for t in run.tasks.values())
    if not stuck or not write_marks.on_base_branch(run):
        return
    today = load_settings(Path(run.origin.home), parse(run.user_text).settings, run.flags)
    sandbox = today.sandbox.model_dump()
    supplies: ev.Settings = {"copy": today.copy_files, "setup": today.setup, "sandbox": sandbox}
    if checkout.agents_reach_the_plan(run):
        # An agent in the checkout could have written all but the grants, which are the user's own.
        mode = stored_settings.load(run.settings).sandbox.mode
        supplies = {"sandbox": sandbox | {"mode": mode}}
    if "sandbox" not in run.settings:
        del supplies["sandbox"]
    if edited := {name: now for name, now in supplies.items() if now != run.settings.get(name)}:
        stored = stored_settings.with_flags(run.settings, edited)
        change.emit(ev.SettingsAdopted(run.policy, stored, run.flags))


def _written_by_git(run: Run) -> bool:
    """Unticking a box can give the same bytes as `git stash`, but not the index's timestamps."""
    git, plan = Git(Path(run.origin.home)), history.literal(run.origin.plan)
    is_tracked = git.maybe("ls-files", "--", plan)
    return bool(is_tracked) and git.maybe("diff-files", "--name-only", "--", plan) == ""
