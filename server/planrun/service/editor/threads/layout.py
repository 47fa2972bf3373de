"""Puts each topic on a line of a diff as it is shown, and a new comment on the file's own line."""

from typing import Literal, NamedTuple

from planrun.engine.commands.comments import why_no_comments
from planrun.engine.messages.conversation import Place
from planrun.errors import PlanrunError
from planrun.runtime.runs.repository import RunHandle
from planrun.service.editor.threads.lines import follow, lines_of
from planrun.service.editor.threads.topics import Note, Topic, topics_of
from planrun.service.runs import diff
from planrun.service.runs.comments import add_comment
from planrun.service.runs.diff import Comparison
from planrun.service.text import one_line
from planrun.service.view_types import Action
from planrun.service.views.comments import send_action

Side = Literal["before", "after"]
_QUOTE_WIDTH = 80


class Spot(NamedTuple):
    """A line of a diff's text, from 1. `path` is as the diff shows it."""

    path: str
    side: Side
    line: int


class Thread(NamedTuple):
    id: str
    """It lasts for as long as the same two commits are compared."""
    spot: Spot
    label: str
    topics: tuple[Topic, ...]
    is_elsewhere: bool
    """It is about no line of this diff, and stands at its top."""

    @property
    def notes(self) -> list[Note]:
        return [note for topic in self.topics for note in topic.notes]


class DiffThreads(NamedTuple):
    threads: list[Thread]
    takes_comments: bool
    send: Action | None
    newer: Action | None
    """Shows the changes as they are now, if the work has moved on."""


def threads_of(handle: RunHandle, compared: Comparison) -> DiffThreads:
    run, key = handle.state, compared.key
    threads = _Layout(handle, compared).threads()
    takes_comments = why_no_comments(run) is None
    send = send_action(run) if takes_comments and run.unsent_comments else None
    is_stale = diff.comparison_of(handle, key) not in (compared, None)
    newer = Action("diff", "Show the newest changes", key and run.tasks[key].spec.id)
    return DiffThreads(threads, takes_comments, send, newer if is_stale else None)


def comment_in_diff(
    handle: RunHandle, text: str, compared: Comparison, spot: Spot, thread_id: str | None
) -> None:
    """The comment is on the commit that was shown, however far the work has moved on."""
    layout = _Layout(handle, compared)
    thread = next((t for t in layout.threads() if t.id == thread_id), None) if thread_id else None
    place = layout.place_at(spot)
    if thread and thread.is_elsewhere:
        place = thread.topics[0].place
        if place and place.line > len(lines_of(layout.root, place.commit, place.file) or ()):
            place = None
    if thread and text.strip():
        text = "\n\n".join([text, *(topic.context for topic in thread.topics if topic.context)])
    at, commit = ((place.file, place.line), place.commit) if place else (None, None)
    add_comment(handle, text, compared.key, at, commit)


class _Layout:
    def __init__(self, handle: RunHandle, compared: Comparison) -> None:
        self._handle, self._compared, self.root = handle, compared, handle.repository.root
        self._commits: dict[Side, str] = {"after": compared.after, "before": compared.before}
        self._changes = {change.path: change for change in diff.changes_in(handle, compared)}

    def threads(self) -> list[Thread]:
        found: dict[str, Thread] = {}
        for topic in topics_of(self._handle) if self._changes else ():
            is_own = self._compared.key in (None, *topic.tasks)
            thread = self._on_its_line(topic, is_own) or (self._at_top(topic) if is_own else None)
            if thread:
                known = found.setdefault(thread.id, thread)
                found[thread.id] = known._replace(topics=(*known.topics, topic))
        return list(found.values())

    def place_at(self, spot: Spot) -> Place | None:
        """None on a submodule, which has no lines."""
        file = next((path for path in self._changes if diff.shown_path(path) == spot.path), None)
        if file is None or getattr(self._changes[file], spot.side) is None:
            raise PlanrunError(f"That side of the changes has no file {one_line(spot.path)}.")
        commit, heading = self._commits[spot.side], self._heading_lines(file, spot.side)
        if (lines := lines_of(self.root, commit, file)) is None:
            return None
        # An editor shows one more line after the last line break.
        line = 1 if heading is None else min(max(spot.line - heading, 1), len(lines))
        return Place(file, line, commit, "")

    def _on_its_line(self, topic: Topic, is_own: bool) -> Thread | None:
        """A task's diff has what was said of other changes only where it has the very line."""
        place = topic.place
        sides: list[Side] = ["before", "after"] if topic.is_on_old_side else ["after", "before"]
        for side in sides if is_own else sides[:1]:
            now = follow(self.root, place, self._commits[side]) if place else None
            if not (place and now and now.file in self._changes and (now.is_same or is_own)):
                continue
            heading = self._heading_lines(now.file, side)
            spot = Spot(
                diff.shown_path(now.file), side, 1 if heading is None else heading + now.line
            )
            label = f"Line {now.line}"
            if not now.is_same:
                label = f"This line has changed{_quoted(place, '. It was')}"
            return Thread(f"{side}:{spot.line}:{spot.path}", spot, label, (), False)
        return None

    def _at_top(self, topic: Topic) -> Thread:
        changes, place = self._changes.values(), topic.place
        first = next((change for change in changes if change.after), next(iter(changes)))
        spot = Spot(diff.shown_path(first.path), "after" if first.after else "before", 1)
        if place is None:
            return Thread("whole", spot, "On the work as a whole", (), True)
        label = f"On {one_line(str(place))}, outside these changes{_quoted(place, '')}"
        return Thread(f"outside:{place}", spot, label, (), True)

    def _heading_lines(self, file: str, side: Side) -> int | None:
        change = self._changes[file]
        return diff.heading_lines(self.root, getattr(change, side), change)


def _quoted(place: Place, lead: str) -> str:
    return f"{lead}: {one_line(place.quote, _QUOTE_WIDTH)}" if place.quote.strip() else ""
