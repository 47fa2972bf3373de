"""The user's view of the task board: every agent's list. Reading creates nothing."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from planrun.advice import Advice
from planrun.errors import PlanrunError
from planrun.plan.model import Risk
from planrun.repo.checkout import find_checkout
from planrun.service.text import MAX_TEXT, one_line
from planrun.store.chat.board import AuditEntry, BoardTask, State, board_file, open_board
from planrun.store.file_stamps import FileWatcher


@dataclass(frozen=True, slots=True)
class BoardTaskView:
    id: int
    title: str
    state: State
    label: str
    """The state in words, or what a pending task waits for."""
    risk: Risk
    depends_on: tuple[int, ...]
    waits_for: tuple[int, ...]
    """Its dependencies that are not done."""
    blocker: str
    plan: str
    """A path inside the project, relative to `BoardView.root`, or empty."""
    must_confirm: bool
    needs_confirmation: bool
    """Whether to offer the user `confirm`."""
    subject: str
    """Names what a confirmation would be for."""

    @property
    def facts(self) -> list[str]:
        after = ", ".join(map(str, self.depends_on))
        return self._facts(after and f"after {after}")

    def __str__(self) -> str:
        facts = self._facts(self.plan and f"plan {self.plan}")
        return f"{self.id}  {self.title}  [{'; '.join(facts)}]"

    def _facts(self, last: str) -> list[str]:
        state = f"{self.label}: {self.blocker}" if self.blocker else self.label
        return list(filter(None, (state, "" if self.risk == "low" else f"{self.risk} risk", last)))


@dataclass(frozen=True, slots=True)
class MessageView:
    id: int
    at: float
    sender: str
    text: str


@dataclass(frozen=True, slots=True)
class AgentView:
    name: str
    tasks: tuple[BoardTaskView, ...]
    messages: tuple[MessageView, ...]
    """The messages that were left for this agent, oldest first."""

    @property
    def summary(self) -> str:
        done, count = sum(task.state == "done" for task in self.tasks), len(self.messages)
        messages = f" · {count} {'message' if count == 1 else 'messages'}" if count else ""
        return f"{done}/{len(self.tasks)} done{messages}"


class BoardView(NamedTuple):
    root: Path
    agents: tuple[AgentView, ...]


def project_of(folder: Path) -> Path:
    """The root of the folder's checkout, or the folder itself where there is no git."""
    checkout = find_checkout(folder.resolve())
    return checkout.root if checkout else folder.resolve()


def inside_project(root: Path, name: str) -> Path:
    """The file that an agent means by a path. It need not exist."""
    try:
        path = (root / name).resolve()
        with suppress(FileNotFoundError, NotADirectoryError):
            path.stat()  # Raises for a name that is too long.
    except (OSError, RuntimeError, ValueError):
        path = None
    if path is None or not path.is_relative_to(root):
        raise PlanrunError(f"{one_line(name)} is not in the project. Give a path under {root}.")
    return path


def board_view(root: Path, *, discarded: bool = False) -> BoardView:
    """Every agent's list. Raises `PlanrunError` if the board is damaged or too new."""
    root = project_of(root)
    with open_board(root) as board:
        tasks, messages = board.tasks(), board.messages()
    shown = [task for task in tasks.values() if discarded or task.state != "discarded"]
    agents = []
    for name in sorted({task.agent for task in shown} | {each.recipient for each in messages}):
        own = tuple(task_view(task, tasks) for task in shown if task.agent == name)
        received = (message for message in messages if message.recipient == name)
        inbox = tuple(MessageView(m.id, m.at, _safe(m.sender), _safe(m.text)) for m in received)
        agents.append(AgentView(_safe(name), own, inbox))
    return BoardView(root, tuple(agents))


class BoardWatcher:
    """Says, without opening a database, whether the boards of some folders may have changed."""

    def __init__(self) -> None:
        self._folders: list[Path] | None = None
        self._watchers: list[FileWatcher] = []
        self.roots: set[Path] = set()

    def may_have_changed(self, folders: list[Path]) -> bool:
        if moved := folders != self._folders:
            self._folders, self.roots = folders, set(map(project_of, folders))
            self._watchers = [FileWatcher(board_file(root)) for root in self.roots]
        answers = [watcher.may_have_changed() for watcher in self._watchers]
        return moved or any(answers)


def confirm_board_task(root: Path, task_id: int, subject: str | None = None) -> BoardTaskView:
    """Lets a task start. `subject` is that of the view which the user was shown."""
    if run_id := os.environ.get("PLANRUN_RUN"):
        raise PlanrunError(
            f"This process was started by run {run_id}, so it may not confirm anything. "
            "Do that from your own terminal or editor."
        )
    root = project_of(root)
    with open_board(root) as board:
        if task_id not in board.tasks():
            raise PlanrunError(f"The board has no task {task_id}. {Advice.LIST_BOARD}")
    with open_board(root, write=True) as board:
        tasks = board.tasks()
        task = tasks[task_id]
        shown = task_view(task, tasks)
        if not shown.needs_confirmation:
            raise PlanrunError(
                f"Task {task_id} is not waiting to be confirmed: it is {shown.label}."
            )
        if subject not in (None, shown.subject):
            raise PlanrunError(f"Task {task_id} has changed since you saw it. Look at it again.")
        confirmed = replace(task, confirmed=True)
        board.save(confirmed, task, "confirmed by the user")
        return task_view(confirmed, tasks)


def audit_log(root: Path) -> list[AuditEntry]:
    """Oldest first."""
    with open_board(project_of(root)) as board:
        return [
            AuditEntry(at, _safe(agent), task, _safe(action), one_line(changes, 4 * MAX_TEXT))
            for at, agent, task, action, changes in board.audit()
        ]


def subject_of(task: BoardTask) -> str:
    return sha256(json.dumps([task.id, task.title, task.risk, task.plan]).encode()).hexdigest()[:16]


def task_view(task: BoardTask, tasks: Mapping[int, BoardTask]) -> BoardTaskView:
    waits_for = tuple(need for need in task.depends_on if tasks[need].state != "done")
    unconfirmed = task.must_confirm and not task.confirmed and task.state != "discarded"
    label = task.state.replace("_", " ")
    if task.state == "pending" and unconfirmed:
        label = "needs confirmation"
    elif task.state == "pending" and waits_for:
        label = f"waiting for {', '.join(map(str, waits_for))}"
    return BoardTaskView(
        id=task.id,
        title=_safe(task.title),
        state=task.state,
        label=_safe(label),
        risk=task.risk,
        depends_on=task.depends_on,
        waits_for=waits_for,
        blocker=_safe(task.blocker),
        plan=_safe(task.plan),
        must_confirm=task.must_confirm,
        needs_confirmation=unconfirmed,
        subject=subject_of(task),
    )


def _safe(text: str) -> str:
    return one_line(text, MAX_TEXT)
