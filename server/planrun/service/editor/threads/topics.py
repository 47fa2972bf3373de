"""All that has been said of a run's work, each with the line that it was said of."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from planrun.engine.messages.conversation import Place
from planrun.engine.messages.events import RunReviewed
from planrun.engine.messages.values import Finding
from planrun.engine.rules import doubts
from planrun.runtime.runs.repository import RunHandle
from planrun.service.editor.threads.lines import changed_line
from planrun.service.runs.diff import comparison_of
from planrun.service.text import last_lines, plain
from planrun.service.view_types import Action, CommentView
from planrun.service.views.reviews import review_name
from planrun.service.views.run import view_of
from planrun.workers.process.terminal import drawn

_OUTPUT_LINES = 12
_LABELS = {"unsent": "not sent", "sent": "sent", "done": "done", "not_done": "not done"}


class Note(NamedTuple):
    author: str
    text: str
    label: str = ""
    withdraw: Action | None = None


class Topic(NamedTuple):
    """A comment with what became of it, a finding, or a doubt."""

    notes: tuple[Note, ...]
    place: Place | None
    tasks: tuple[str | None, ...] = ()
    """The keys of the tasks whose changes it belongs with."""
    is_on_old_side: bool = False
    context: str = ""
    """What a developer must be told to understand a reply to it."""


def topics_of(handle: RunHandle) -> list[Topic]:
    return [*_doubts(handle), *_findings(handle), *_comments(handle)]


def withdrawal(comment: CommentView) -> Action:
    title = f"Withdraw comment {comment.id}"
    return Action("comment", title, subject=str(comment.id), option="withdraw")


def _comments(handle: RunHandle) -> Iterator[Topic]:
    run = handle.state
    for comment, view in zip(run.comments, view_of(handle).comments, strict=True):
        may_withdraw = view.state == "unsent" and not (run.ended or run.cancelled)
        withdraw = withdrawal(view) if may_withdraw else None
        notes = [Note(view.by, view.text, _LABELS[view.state], withdraw)]
        if view.reply:
            notes.append(Note(f"Worker of task {view.task}", view.reply))
        if view.task:
            notes.append(Note("planrun", f"{view.outcome[:1].upper()}{view.outcome[1:]}"))
        place, made_on = comment.place, comparison_of(handle, comment.task)
        is_old = bool(place and made_on and place.commit == made_on.before)
        yield Topic(tuple(notes), place, (comment.task, comment.sent_to), is_old)


def _findings(handle: RunHandle) -> Iterator[Topic]:
    run = handle.state
    for name, review in run.reviews.items():
        for finding in dict.fromkeys((*review.findings, *review.minor_findings)):
            commit = review.commit if finding in review.findings else _reviewed(handle, finding)
            yield _finding(review_name(name), finding, commit, None)
    for task in run.tasks.values():
        latest = (*(task.report.findings if task.report else ()), *(task.review or ()))
        for finding in dict.fromkeys((*latest, *task.minor_findings)):
            work = comparison_of(handle, task.key)
            who = f"Task {task.spec.id}"
            yield _finding(who, finding, work.after if work else run.head, task.key)


def _reviewed(handle: RunHandle, finding: Finding) -> str:
    """The commit of an earlier round, which the run's state no longer has."""
    events = (record.event for record in reversed(handle.repository.journal.records(handle.id)))
    rounds = (event for event in events if isinstance(event, RunReviewed))
    return next((each.commit for each in rounds if finding in each.findings), handle.state.head)


def _finding(who: str, finding: Finding, commit: str, key: str | None) -> Topic:
    text = f"{finding.problem}\nFix: {finding.fix}" if finding.fix else finding.problem
    line = max(finding.line or 1, 1)
    place = Place(posixpath.normpath(finding.file), line, commit, "") if finding.file else None
    note = Note(plain(who), plain(text), f"{finding.severity} finding")
    return Topic((note,), place, (key,), context=f"In reply to a finding: {note.text}")


def _doubts(handle: RunHandle) -> Iterator[Topic]:
    run, root = handle.state, handle.repository.root
    for task, caveat in (*doubts.open_doubts(run), *doubts.at_gates(run)):
        doubt = caveat.doubt
        assert doubt is not None
        output = last_lines(drawn(doubt.output), _OUTPUT_LINES)
        text = plain(f"Task {task.spec.id}: {caveat.text}\n\n{output}".strip())
        names = tuple(re.split(r"::| > ", test)[-1].partition("[")[0] for test in doubt.tests)
        places = [changed_line(root, f, doubt.since, doubt.commit, names) for f in doubt.files]
        notes = (Note("planrun", text, "doubt"),)
        yield from (Topic(notes, at, (task.key,), at.commit == doubt.since) for at in places)
        if not places:
            yield Topic(notes, None, (task.key,))
