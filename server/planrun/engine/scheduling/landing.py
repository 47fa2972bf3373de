"""When and how a run's work leaves its own branch for the user."""

from abc import ABC, abstractmethod

from planrun.advice import Advice
from planrun.engine.messages import effects as fx
from planrun.engine.messages import events as ev
from planrun.engine.messages.requests import Arrived, LandRun, Refusal
from planrun.engine.messages.values import Hold
from planrun.engine.rules import checkout, doubts
from planrun.engine.run_kinds import kind_of
from planrun.engine.scheduling import conflicts, finish, fix_tasks, reviews
from planrun.engine.state.apply import Change
from planrun.engine.state.run import Run


class Landing(ABC):
    """A way of landing. Its effect ends in an event that sets `Run.delivered`."""

    @abstractmethod
    def deliver(self, run: Run) -> fx.Effect | None:
        """The effect that hands over the head of a complete run. None while it must wait."""

    @abstractmethod
    def may_move_users_branch(self, run: Run) -> bool:
        """Whether work may go to the user's branch now, as a task in the checkout needs."""


class FastForward(Landing):
    """Moves the user's branch to the run's head, by itself or only when a person asks."""

    def __init__(self, *, automatic: bool) -> None:
        self._automatic = automatic

    def deliver(self, run: Run) -> fx.Effect | None:
        return fx.Land(run.head) if self.may_move_users_branch(run) else None

    def may_move_users_branch(self, run: Run) -> bool:
        return self._automatic or run.land_asked


class PullRequest(Landing):
    """Pushes the run's branch. Whoever merges the request lands it."""

    def deliver(self, run: Run) -> fx.Effect | None:
        if run.land_asked and run.pull_asked and run.merged_upstream == run.head:
            return fx.Land(run.head, by_pulling=True)
        return fx.Push(run.head) if run.land_asked or not run.push_withheld else None

    def may_move_users_branch(self, run: Run) -> bool:
        return run.land_asked


def way_of(run: Run) -> Landing:
    if run.by_request:
        return PullRequest()
    return FastForward(automatic=run.policy.auto_land or checkout.lands_as_it_goes(run))


def advance(change: Change) -> None:
    """Takes a run whose tasks are settled through its review and final checks, and lands it."""
    run, kind = change.run, kind_of(change.run)
    whole_plan = finish.completes_plan(run)
    if not finish.vet(change, review=whole_plan) or doubts.open_doubts(run) or run.unsent_comments:
        return
    if not kind.commits and run.delivered != run.head:
        # With no commit to land, it does not matter what became of the user's branch.
        change.emit(ev.RunLanded(run.head))
    # An archive is a commit on the user's branch, which a pull request leaves alone.
    archives = (run.policy.archive or run.wants_archive) and not run.by_request
    if run.delivered != run.head or (run.land_asked and run.landed != run.head):
        effect = way_of(run).deliver(run)
    elif whole_plan and archives and not run.archive_tried:
        effect = fx.Archive()
    else:
        effect = kind.last_effect()
    if effect:
        change.begin(effect)


def ask(change: Change, request: LandRun, by: str) -> None:
    """A person's request to land, which accepts the doubts that they saw."""
    run, subject, conflict = change.run, request.subject, conflicts.waiting_fix(change.run)
    if request.pull_request and not (run.by_request and run.is_landed):
        _require_fit_for_a_request(run)
    if run.is_landed:
        return
    if request.pull and run.merged_upstream != run.head:
        raise Refusal("No pull request of this run is known to be merged. Land it to find out.")
    chooses = request.pull_request and not run.by_request
    chosen = ev.PullRequestChosen(by, request.ticks_are_committed)
    is_ready = finish.is_complete(run) or run.held_for_landing or conflict
    if chooses and (run.unsent_comments or not is_ready):
        # Otherwise it might land by itself before anyone could choose.
        change.emit(chosen)
        return
    if run.unsent_comments:
        raise Refusal(f"The run has comments that are not sent. {Advice.SEND_COMMENTS}")
    if not is_ready and _is_being_vetted(run):
        if reviews.owed(run) or doubts.open_doubts(run):
            raise Refusal(
                "The run is not through its review and final checks yet. "
                "Land it once you have seen what they find."
            )
        # A doubt that the checks raise still holds the landing.
        change.emit(ev.LandAsked(by, request.pull))
        return
    if not is_ready:
        raise Refusal(
            "Only a complete run can land. Finish, retry or skip its open tasks first; "
            f"the accepted work is on {run.origin.branch}."
        )
    if subject is not None and subject != doubts.subject(run):
        raise Refusal("The run's doubts changed after it asked. Look at them again, then land it.")
    for task in list(run.tasks.values()):
        if task.verdict and task.verdict.doubts:
            texts = "; ".join(caveat.text for caveat in task.verdict.doubts)
            change.emit(ev.VerdictRevised(task.key, task.verdict.with_doubts_accepted(by)))
            change.emit(ev.Noted(f"Task {task.spec.id}: doubt accepted by {by}: {texts}."))
    if chooses:
        change.emit(chosen)
    if conflict:
        conflicts.drop(change, conflict)
    change.emit(ev.RunHeld(None, by), ev.LandAsked(by, request.pull), ev.RunPaused(None))


def _is_being_vetted(run: Run) -> bool:
    """Every task is settled, and the review or the final checks are under way."""
    is_held = run.hold or run.plan_error or run.checks_edited or run.paused is not None
    return finish.is_due(run) and not is_held


def _require_fit_for_a_request(run: Run) -> None:
    branch = run.origin.base_branch
    if not kind_of(run).commits:
        raise Refusal("This run only writes a plan, so it has nothing to push.")
    if run.is_landed or checkout.lands_as_it_goes(run):
        how = "has already landed" if run.is_landed else "works in place"
        raise Refusal(
            f"This run {how}, so its commits are on {branch}, and nothing was pushed. "
            "Push them with git."
        )
    if there := [*filter(run.in_checkout, run.to_do), *checkout.awaiting_a_commit(run)]:
        raise Refusal(
            f"Task {there[0].spec.id} works in your checkout, so the work must land on "
            f"{branch}, which a pull request leaves alone. Land it without one."
        )


def note_arrival(change: Change, arrived: Arrived) -> None:
    """What a front end saw may be out of date by now, and then counts for nothing."""
    run = change.run
    if not run.completed or run.is_landed or arrived.commit != run.head:
        return
    if arrived.only_upstream:
        change.emit(ev.RequestMerged(run.head))
    else:
        landed_as = None if arrived.landed_as == run.head else arrived.landed_as
        change.emit(ev.RunHeld(None), ev.RunLanded(run.head, landed_as))


def note_who_steers(change: Change, *, from_chat: bool) -> None:
    if change.run.by_request and change.run.push_withheld != from_chat:
        change.emit(ev.PushWithheld(from_chat))


def owes_checkout_a_revert(run: Run) -> bool:
    """A rollback pauses the run, but in place the files must show it all the same."""
    idle = run.paused is not None and not (run.effects or run.merge or run.cancelled)
    is_owed = idle and checkout.lands_as_it_goes(run) and run.land_asked
    return is_owed and not (finish.is_due(run) or conflicts.open_fix(run))


def update_checkout(change: Change) -> bool:
    """Lands the work so far, for a task that starts in the checkout. True once it is there."""
    run = change.run
    if checkout.lands_as_it_goes(run):
        if run.landed == run.head:
            return True
        change.begin(fx.Land(run.head))
    elif not fix_tasks.is_fixing(run):
        if run.landed is not None and not _has_unlanded_work(run):
            return True
        if _vet_early(change):
            change.begin(fx.Land(run.head))
    return False


def vet_earlier_work(change: Change) -> bool:
    """True once the work that was accepted while a task in the checkout waited may land with it."""
    run = change.run
    return not _has_unlanded_work(run) or (not fix_tasks.is_fixing(run) and _vet_early(change))


def _has_unlanded_work(run: Run) -> bool:
    return any(task.verdict and not task.landed for task in run.tasks.values())


def _vet_early(change: Change) -> bool:
    run = change.run
    if not finish.vet(change, review=True):
        return False
    is_held = doubts.open_doubts(run) or run.unsent_comments
    may_land = way_of(run).may_move_users_branch(run) and not is_held
    if may_land or not _has_unlanded_work(run):
        return True
    reason = "The next task runs in your checkout, so the work so far must land first."
    change.emit(ev.RunHeld(Hold("landing", reason)))
    return False
