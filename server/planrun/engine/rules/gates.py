"""When a task must wait for a person, and what exactly they would approve."""

from hashlib import sha256

from planrun.engine.messages.values import READ_ONLY_ROLES, Gate
from planrun.engine.rules import checkout, questions
from planrun.engine.rules.verdicts import verdict_for
from planrun.engine.state.run import Run, TaskRun


def before_attempt(task: TaskRun) -> Gate | None:
    spec = task.spec
    if not (task.uncertain or spec.kind == "manual" or spec.gate_before or task.gated_at_start):
        return None
    subject = _subject("before", task.attempts + 1, spec.fingerprint, spec.shell, spec.checks)
    if task.uncertain:
        reason = f"{task.uncertain} Look at what it did, then approve to run it again, or skip it."
        return Gate("unknown-outcome", f"{subject}?", reason)
    if spec.kind == "manual":
        return Gate("manual", subject, "This task is yours. Do it, then approve.")
    why = "It is high-risk" if spec.risk == "high" else "It asks for confirmation"
    if not spec.gate_before:
        why = f"It {spec.outside_effect or 'was gated at the start'}"
    reason = f"{why}, and will run: {spec.shell}" if spec.shell else f"{why}."
    return Gate("before", subject, reason)


def before_accepting(run: Run, task: TaskRun) -> Gate | None:
    assert task.candidate is not None
    reasons = list(task.candidate.guarded)
    if task.candidate.comments_ignored and not task.confirmed:
        reasons.append("It has changed nothing since your comment.")
    elif doubtful_no_change(task) and task.done_by:
        reasons.append("Nothing was changed in the folder that you submitted.")
    elif doubtful_no_change(task) and not task.confirmed:
        reasons.append("The agent changed nothing, and nothing confirms that this is right.")
    if asked := questions.left_hanging(task):
        reasons.append(f"Its worker gave no report, and ended on a question: {asked}")
    if run.policy.confirm_deviations and task.deviations:
        reasons.append(f"It departed from the plan: {' '.join(task.deviations)}")
    if task.spec.gate_after:
        reasons.append("Its changes are checked and wait for your approval.")
    # A person who is asked anyway is asked everything.
    asks = reasons or checkout.lands_at_once(run, task)
    doubts = [each.text for each in verdict_for(run, task, task.candidate).doubts] if asks else []
    reasons += [f"In doubt: {text}." for text in doubts]
    if not reasons:
        return None
    subject = _subject("after", task.attempts, task.candidate.digest, *doubts)
    return Gate("after", subject, " ".join(reasons))


def doubtful_no_change(task: TaskRun) -> bool:
    """An agent or a person changed nothing, and neither a check of its own nor its role says why.

    A stated check explains nothing: nobody chose it to stand for the whole task. No check
    explains why nothing has changed since a comment.
    """
    assert task.candidate is not None
    spec = task.spec
    only_looks = spec.role in READ_ONLY_ROLES or spec.checkpoint
    # The review or the checks that asked for any other fix will look again.
    is_looked_at_again = task.is_fix_task and task.entry.mends != "comments"
    explained = spec.explicit_checks or only_looks or is_looked_at_again
    had_to_work = spec.kind == "agent" or (spec.kind == "shell" and bool(task.done_by))
    is_empty = had_to_work and not task.candidate.digest and not explained
    return is_empty or bool(task.candidate.comments_ignored)


def _subject(*parts: object) -> str:
    """Journals store subjects, so the parts and their `repr` must never change."""
    return sha256(repr(parts).encode()).hexdigest()[:16]
