"""Reads a task's evidence from its commit, together with what later commits say of it."""

from collections.abc import Iterable
from dataclasses import replace

from planrun.engine.rules.evidence import Evidence
from planrun.plan.model import TaskSpec
from planrun.repo.evidence.branch_history import Message, Revision
from planrun.repo.evidence.trailers import Trailers, read_evidence


def full_name(message: Message) -> str:
    """Tells apart two tasks that had the same id, since the plan was renumbered during the run."""
    return f"{message.trailers.one('task')}: {' '.join(message.subject.split())}"


class EvidenceReader:
    """Reads commits newest first, since a later one can add to an earlier task's evidence."""

    def __init__(self, messages: Iterable[Message]) -> None:
        """`messages` are all of the branch's, as a commit that revises verdicts changes no file."""
        self._passed_later: dict[str, Evidence] = {}
        """By run: the nearest later commit on which all of the plan's checks passed."""
        self._accepted_by: dict[tuple[str, str], tuple[str, ...]] = {}
        self._revised = _revised_verdicts(messages)

    def note(self, trailers: Trailers) -> None:
        for name in trailers.every("accepts"):
            self._accepted_by[trailers.one("run"), name] = trailers.every("approved-by")

    def read(self, commit: Revision | Message, spec: TaskSpec) -> Evidence:
        trailers = commit.trailers
        run, name = trailers.one("run"), trailers.one("task")
        evidence = read_evidence(trailers, commit.body, spec, commit.commit, commit.at)
        if evidence.plan_checks_passed:
            self._passed_later[run] = evidence
        elif evidence.awaits_checks and run in self._passed_later:
            evidence = evidence.after_passing(self._passed_later[run])
        if verdict := self._revised.get((commit.commit, run, name)):
            evidence = read_evidence(verdict, commit.body, spec, commit.commit, commit.at)
        approvers = (*evidence.approved_by, *self._accepted_by.get((run, name), ()))
        return replace(evidence, run=run, approved_by=tuple(dict.fromkeys(approvers)))


def _revised_verdicts(messages: Iterable[Message]) -> dict[tuple[str, str, str], Trailers]:
    """By commit, run and task: the newest verdict that a later commit gives it."""
    later: dict[tuple[str, str], Trailers] = {}
    found = {}
    for message in messages:
        run, task = message.trailers.one("run"), message.trailers.one("task")
        for name, revised in message.trailers.revisions():
            later.setdefault((run, name), revised)
        if verdict := later.get((run, full_name(message))) or later.get((run, task)):
            found[message.commit, run, task] = verdict
    return found
