"""The reviews of a whole run, and what makes any review count."""

from planrun.advice import Advice
from planrun.engine.messages import effects as fx
from planrun.engine.messages import events as ev
from planrun.engine.messages.requests import Refusal, Waive
from planrun.engine.messages.values import MAIN_REVIEW, Hold, Reviewer, blocking
from planrun.engine.rules import checkout
from planrun.engine.scheduling import fix_tasks
from planrun.engine.scheduling.discard import discard
from planrun.engine.state.apply import Change
from planrun.engine.state.run import Run

MAX_TRIES = 3
FOUND_PROBLEMS = "The review found problems that block the run."


def owed(run: Run) -> list[Reviewer]:
    """The reviewers that have not passed all of the agents' work."""

    def is_owed(reviewer: Reviewer) -> bool:
        review = run.review_by(reviewer.name)
        if reviewer.name == MAIN_REVIEW:
            return run.unreviewed
        if review.waived is not None and not reviewer.required:
            return False
        return review.saw != run.agent_work or bool(blocking(review.findings))

    reviewers = run.policy.reviewers if run.policy.review and run.agent_work else ()
    return list(filter(is_owed, reviewers))


def advance(change: Change) -> None:
    """All reviewers read the same commit first, so that one fix task has all their findings."""
    run = change.run
    names = [reviewer.name for reviewer in owed(run)]
    unheard = [name for name in names if run.review_by(name).saw != run.agent_work]
    for name in unheard[: run.policy.parallel]:
        change.begin(fx.Review(run.head, reviewer=name))
    if not unheard:
        found = "\n".join(blocking(run.review_by(name).findings) for name in names)
        fix_tasks.add(change, "review", FOUND_PROBLEMS, found)


def is_wanted(run: Run, effect: fx.Review) -> bool:
    return effect.task is not None or any(r.name == effect.reviewer for r in owed(run))


def problem_with(outcome: fx.Reviewed, commit: str) -> str | None:
    """Why a review does not count. Silence, or a word about another commit, is never a pass."""
    report = outcome.report
    if report is None:
        return outcome.problem or "It gave no report."
    if len(report.commit or "") < 7 or not commit.startswith((report.commit or "").lower()):
        return f"Its report names commit {report.commit or '(none)'}, not {commit}."
    if report.falls_short and not blocking(report.findings):
        said = report.question or report.summary
        return f"It reported `{report.status}` and no blocking finding. {said}".strip()
    return None


def on_reviewed(change: Change, effect: fx.Review, outcome: fx.Reviewed) -> None:
    name, problem = effect.reviewer, problem_with(outcome, effect.commit)
    if problem is None:
        assert outcome.report is not None
        report = outcome.report
        change.emit(ev.RunReviewed(effect.commit, report.findings, name, report.summary))
        return
    change.emit(ev.ReviewRefused(None, problem, name))
    given_up = len(change.run.review_by(name).refused) >= MAX_TRIES
    if given_up and not fall_back(change, effect, problem):
        reason = f"{called(name)} gave no usable review in {MAX_TRIES} tries. {problem}"
        change.emit(ev.RunHeld(Hold("review", reason)))


def fall_back(change: Change, effect: fx.Review, why: str) -> bool:
    """Replaces a reviewer that cannot deliver, if it has a fallback. Never one that objects."""
    run = change.run
    listed = (r.fallbacks for r in run.policy.reviewers if r.name == effect.reviewer)
    if run.review_by(effect.reviewer).fallback_index >= next(listed, 0):
        return False
    change.emit(ev.ReviewerReplaced(effect.reviewer, why, effect.task))
    return True


def waive(change: Change, request: Waive, by: str) -> None:
    run, name = change.run, request.reviewer
    if not any(r.name == name and not r.required for r in run.policy.reviewers):
        raise Refusal(
            f"The review `{name}` is required, so it cannot be waived. "
            "Mend what holds it up and resume, or cancel the run."
        )
    if not request.reason.strip():
        raise Refusal(f"Say why the review `{name}` is waived, {Advice.GIVE_A_REASON}")
    change.emit(ev.ReviewWaived(name, request.reason, by))
    change.emit(ev.Noted(f"Review {name} waived by {by}: {request.reason}"))
    if not any(blocking(run.review_by(reviewer.name).findings) for reviewer in owed(run)):
        for task in list(run.tasks.values()):
            is_open_fix = task.entry.mends == "review" and not task.settled
            if is_open_fix and checkout.may_drop_work(run, task):
                discard(change, task, "Its review was waived.")
    if run.hold and run.hold.kind in ("review", "trouble") and run.agent_work:
        change.emit(ev.RunHeld(None))


def called(name: str) -> str:
    """How a sentence names the reviewer."""
    return "The reviewer" if name == MAIN_REVIEW else f"The reviewer `{name}`"
