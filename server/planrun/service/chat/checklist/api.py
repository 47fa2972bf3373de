"""Each conversation's one checklist, in a file or in the database that the settings name."""

import re
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from planrun.config.layers import load_settings
from planrun.errors import PlanrunError
from planrun.runtime.runs.repository import Repository
from planrun.service.chat.board.user import project_of
from planrun.service.chat.checklist.replaced import note_replaced
from planrun.service.chat.checklist.views import NO_PLAN, ChecklistView, checklist_view
from planrun.service.text import given_line, one_line, plain
from planrun.store.chat.checklist import displaced
from planrun.store.chat.checklist.file import ChecklistFile
from planrun.store.chat.checklist.model import Checklist, ChecklistStore, Move, Replace, StepState

MAX_STEPS = 500
_MAX_CONVERSATION = 200
# Lower case only, since some file systems take `A` and `a` for one file. An editor takes no
# README or template for a plan.
_PLAIN_NAME = re.compile(r"(?!readme|.*_template)[a-z0-9][a-z0-9_-]{0,63}")
_OPEN_IN_AN_EDITOR = (
    "The file is open in an editor. If the user has edited it, it is replaced once they have "
    "saved, and their version is kept under .planrun/planner/earlier/."
)


@dataclass(slots=True)
class Seen:
    """What one server knows of a conversation. A step's number means a step of that plan."""

    checklist: Checklist | None = None
    """As the last reply showed it."""
    is_unnamed: bool = False
    """The chat gave no id, so after a restart the plan may be another chat's."""
    others: Sequence[str] = ()
    """The conversations that may then be its own."""


class ChatChecklist:
    def __init__(
        self, root: Path, conversation: str, database: str | None = None, seen: Seen | None = None
    ) -> None:
        """`database` wins over the settings. With `seen`, other chats' plans are guarded."""
        self._root = project_of(root)
        require_conversation(conversation)
        self._seen, self._stem = seen, _file_name(conversation).removesuffix(".md")
        self._displaced: Path | None = None
        self.file: ChecklistFile | None = None
        """None when plans are kept in a database."""
        if url := database or load_settings(self._root).planner.database:
            users_own = url in (database, load_settings(None).planner.database)
            self._store = _row(url, self._root, conversation, users_own)
        else:
            self._store = self.file = ChecklistFile(self._root, _file_name(conversation))

    def exists(self) -> bool:
        """Unlike `status`, this does not count as the chat having seen the plan."""
        return self._store.read() is not None

    def status(self) -> ChecklistView:
        others = ", ".join(f"`{name}`" for name in self._seen.others) if self._seen else ""
        if others and self._seen and self._seen.checklist is None:
            hint = f"If your plan is not this one, give one of these as `conversation`: {others}."
            return self._view(self._store.read(), hint)
        return self._view(self._store.read())

    def update(self, title: str, steps: Sequence[str]) -> ChecklistView:
        if not steps:
            raise PlanrunError("A plan needs at least one step. To remove it, use `delete_plan`.")
        if len(steps) > MAX_STEPS:
            raise PlanrunError(f"The plan is over the limit of {MAX_STEPS} steps. Merge some.")
        lines = tuple(_line(text, f"Step {number}") for number, text in enumerate(steps, 1))
        change = Replace(_line(title, "The title"), lines)
        self._require_no_run(replacing=True)

        def decide(before: Checklist | None) -> Replace:
            self._keep_if_anothers(before, change.title)
            return change

        checklist = self._store.change(decide)
        if self.file and not self.file.is_saved():
            return self._view(checklist, _OPEN_IN_AN_EDITOR)
        return self._view(checklist)

    def start(self, step: int) -> ChecklistView:
        return self._move(step, "in_progress")

    def complete(self, step: int) -> ChecklistView:
        return self._move(step, "completed")

    def delete(self) -> ChecklistView:
        if (before := self._store.read()) is None:
            return self._view(None)
        self._require_no_run(replacing=True)
        self._keep_if_anothers(before, None)
        self._store.delete()
        return self._view(None, "The plan is deleted.")

    def _move(self, step: int, state: StepState) -> ChecklistView:
        def decide(checklist: Checklist | None) -> Move:
            if checklist is None:
                raise PlanrunError(NO_PLAN)
            if not 1 <= step <= len(checklist.steps):
                raise PlanrunError(
                    f"There is no step {step}. Steps count from 1, and the plan has "
                    f"{len(checklist.steps)}. `get_plan_status` lists them."
                )
            self._require_the_step_seen(checklist, step)
            text, was = checklist.steps[step - 1]
            if was == "skipped":
                raise PlanrunError(f"The user has skipped step {step}. Leave it, and go on.")
            # A run would take its tick for the user's approval.
            if step - 1 in checklist.for_the_user:
                raise PlanrunError(f"Step {step} is the user's own. Ask them to do it and tick it.")
            return Move(step - 1, text, state)

        self._require_no_run()
        return self._view(self._store.change(decide))

    def _require_the_step_seen(self, now: Checklist, step: int) -> None:
        if (seen := self._seen) is None:
            return
        if seen.checklist is None:
            was_shared = seen.others or displaced.has_any(self._root, self._stem)
            is_known = not (seen.is_unnamed and was_shared)
        else:
            then, place = _wording(seen.checklist), slice(step, step + 1)
            is_known = then[0] == now.title and then[place] == _wording(now)[place]
        if not is_known:
            raise PlanrunError(
                f"Nothing was changed: step {step} may not be the one that you mean. The plan is "
                f'now "{one_line(now.title)}", and the user or another chat may have changed it. '
                "Read it with `get_plan_status`. If it is not yours, write yours again with "
                "`update_plan` and a `conversation` id of your own."
            )

    def _keep_if_anothers(self, before: Checklist | None, new_title: str | None) -> None:
        """Several chats may share one server, so a new title may mean another chat too."""
        if self._seen is None or before is None:
            return
        is_seen = self._seen.checklist and _wording(self._seen.checklist) == _wording(before)
        is_open = any(state in ("pending", "in_progress") for _, state in before.steps)
        if not is_seen or (is_open and new_title not in (None, before.title)):
            self._displaced = displaced.keep(self._root, self._stem, before)

    def _require_no_run(self, *, replacing: bool = False) -> None:
        """Refuses while a run has the plan: a tick would skip a task, and a rewrite amend it."""
        if self.file and (repository := Repository.find(self._root)):
            with closing(repository):
                if handle := repository.unfinished(self.file.path):
                    raise PlanrunError(
                        f"Run {handle.id} has this plan, and ticks it itself. Wait for it with "
                        "`run_status`, or cancel it with `run_control`."
                    )
                if replacing:
                    # Before the change, so that a crash between can only leave a tick unverified.
                    note_replaced(repository, self.file.path)

    def _view(self, checklist: Checklist | None, *done: str) -> ChecklistView:
        remarks, file = [*done], self.file
        if file and file.copy:
            copy = file.copy.relative_to(self._root).as_posix()
            remarks.append(f"The user had edited the plan; their version is kept as {copy}.")
        elif self._displaced:
            copy = self._displaced.relative_to(self._root).as_posix()
            remarks.append(f"The earlier plan, which may be another chat's, is kept as {copy}.")
        if self._seen:
            self._seen.checklist = checklist
        path = file.path.relative_to(self._root).as_posix() if file else None
        return checklist_view(checklist, path, remarks)


def _wording(checklist: Checklist) -> list[str]:
    """The title, and then each step at its own number."""
    return [checklist.title, *(text for text, _ in checklist.steps)]


def require_conversation(name: str) -> None:
    if not name.strip() or len(name) > _MAX_CONVERSATION or plain(name) != name:
        raise PlanrunError(
            f"A conversation's id is 1 to {_MAX_CONVERSATION} printable characters. "
            "Give such an id, or leave it out."
        )


def _file_name(conversation: str) -> str:
    """A file name for a conversation: never a path, and never the same for two."""
    if _PLAIN_NAME.fullmatch(conversation):
        return f"{conversation}.md"
    words = "-".join(["chat", *re.findall(r"[a-z0-9]+", conversation.lower())])[:40]
    return f"{words}.{sha256(conversation.encode()).hexdigest()[:16]}.md"


def _row(url: str, root: Path, conversation: str, users_own: bool) -> ChecklistStore:
    try:
        from planrun.store.chat.checklist.sql_table import ChecklistRow, SqlDatabase

        return ChecklistRow(SqlDatabase(url, root, users_own=users_own), root, conversation)
    except ImportError as missing:
        raise PlanrunError(
            f"`planner.database` is set, and {missing.name or 'its driver'} is not installed. "
            "Install planrun with its extra, `planrun[database]`, or remove the setting."
        ) from None


def _line(text: str, what: str) -> str:
    if not (line := given_line(text, what)):
        raise PlanrunError(f"{what} is empty. Give it some text.")
    return line
