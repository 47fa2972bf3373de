"""A doubt is a caveat that holds the landing, and not the work, until a person accepts it."""

from hashlib import sha256

from planrun.engine.messages.verdict import Caveat, Doubt
from planrun.engine.rules.verdicts import verdict_for
from planrun.engine.state.run import Run, TaskRun


def open_doubts(run: Run) -> list[tuple[TaskRun, Caveat]]:
    return [(t, each) for t in run.tasks.values() if t.verdict for each in t.verdict.doubts]


def sent_back(run: Run) -> list[tuple[Caveat, Doubt]]:
    """The doubts about tests, oldest first, once a fix for comments may have answered them."""
    if not any(task.verdict and run.comments_for(task) for task in run.tasks.values()):
        return []
    found = sorted(open_doubts(run), key=lambda each: each[0].accepted_at or 0)
    return [
        (c, c.doubt) for _, c in found if c.kind == "changed-test" and c.doubt and c.doubt.tests
    ]


def subject(run: Run) -> str:
    """Names the open doubts, so that a Land accepts only those that the person was shown."""
    named = [(task.key, task.attempts, caveat.text) for task, caveat in open_doubts(run)]
    return sha256(repr(named).encode()).hexdigest()[:16]


def at_gates(run: Run) -> list[tuple[TaskRun, Caveat]]:
    """The doubts about work that waits at a gate on its diff."""
    return [
        (task, caveat)
        for task in run.tasks.values()
        if task.gate and task.gate.kind == "after" and task.candidate
        for caveat in verdict_for(run, task, task.candidate).doubts
    ]
