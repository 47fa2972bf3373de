"""One agent's list on the task board, and the rules for changing it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Literal, NamedTuple

from planrun.errors import PlanrunError
from planrun.plan.model import Risk
from planrun.service.chat.board import user
from planrun.service.chat.board.user import AgentView, BoardTaskView, task_view
from planrun.service.text import given_line, one_line
from planrun.store.chat.board import BoardTask, open_board

OpenState = Literal["pending", "in_progress", "blocked", "done"]
_STARTED = ("in_progress", "done")
_NAME = re.compile(r"\w[\w.@:/-]*(?: [\w.@:/-]+)*")


class BoardTaskUpdate(NamedTuple):
    """The fields to change in a task on the board. None leaves a field as it is."""

    title: str | None = None
    state: OpenState | None = None
    risk: Risk | None = None
    depends_on: Sequence[int] | None = None
    blocker: str | None = None
    plan: str | None = None
    must_confirm: bool | None = None


class AgentBoard:
    def __init__(self, root: Path, agent: str) -> None:
        self._root, self.agent = user.project_of(root), _agent_name(agent)

    def view(self, *, discarded: bool = False) -> AgentView:
        agents = user.board_view(self._root, discarded=discarded).agents
        empty = AgentView(self.agent, (), ())
        return next((own for own in agents if own.name == self.agent), empty)

    def create(self, changes: BoardTaskUpdate) -> BoardTaskView:
        with open_board(self._root, write=True) as board:
            own = board.tasks(self.agent)
            task = self._changed(BoardTask(board.next_id(), self.agent, ""), changes, own)
            board.save(task, None, "created")
            return task_view(task, own)

    def update(self, task_id: int, changes: BoardTaskUpdate) -> BoardTaskView:
        with open_board(self._root, write=True) as board:
            own = board.tasks(self.agent)
            before = _own(own, task_id)
            if before.state == "discarded" and changes.state is None:
                raise PlanrunError(f"Task {task_id} is discarded. Give a state to bring it back.")
            task = self._changed(before, changes, own)
            board.save(task, before, "updated")
            return task_view(task, own)

    def discard(self, task_id: int) -> BoardTaskView:
        with open_board(self._root, write=True) as board:
            own = board.tasks(self.agent)
            task = replace(_own(own, task_id), state="discarded")
            board.save(task, own[task_id], "discarded")
            return task_view(task, own)

    def tell(self, recipient: str, text: str) -> None:
        recipient, text = _agent_name(recipient), given_line(text, "The message")
        if not text:
            raise PlanrunError("The message is empty. Say how the work stands.")
        with open_board(self._root, write=True) as board:
            board.post(self.agent, recipient, text)

    def _changed(
        self, before: BoardTask, changes: BoardTaskUpdate, own: Mapping[int, BoardTask]
    ) -> BoardTask:
        if before.must_confirm and changes.must_confirm is False:
            raise PlanrunError(f"The need to confirm task {before.id} stays. {_ask_user(before)}")
        needs = before.depends_on if changes.depends_on is None else changes.depends_on
        task = replace(
            _moved(before, changes),
            title=before.title if changes.title is None else given_line(changes.title, "The title"),
            risk=changes.risk or before.risk,
            depends_on=tuple(sorted({_own(own, need).id for need in needs})),
            plan=before.plan if changes.plan is None else self._link(changes.plan),
            must_confirm=before.must_confirm or bool(changes.must_confirm),
        )
        if not task.title:
            raise PlanrunError("The title is empty. Say in a line what is to be done.")
        # A confirmation is for one exact thing, and for one go at it.
        reopened = before.state == "done" and task.state != "done"
        if reopened or user.subject_of(task) != user.subject_of(before):
            task = replace(task, confirmed=False)
        _require_no_cycle({**own, task.id: task})
        if task.state in _STARTED:
            _require_may_start(task, before, own)
        return task

    def _link(self, plan: str) -> str:
        if not (name := given_line(plan, "The plan's path")):
            return ""
        return user.inside_project(self._root, name).relative_to(self._root).as_posix()


def _moved(task: BoardTask, changes: BoardTaskUpdate) -> BoardTask:
    """The task with its new state and blocker. It has a blocker exactly while it is blocked."""
    blocker = None if changes.blocker is None else given_line(changes.blocker, "The blocker")
    freed = blocker == "" and task.state == "blocked"
    state = changes.state or ("blocked" if blocker else "pending" if freed else task.state)
    if blocker and state != "blocked":
        raise PlanrunError(f"A task with a blocker cannot be {state}. Leave out one of the two.")
    if state != "blocked":
        return replace(task, state=state, blocker="")
    if not (blocker := task.blocker if blocker is None else blocker):
        raise PlanrunError("A blocked task needs a `blocker`. Say what is in its way.")
    return replace(task, state=state, blocker=blocker)


def _require_may_start(task: BoardTask, before: BoardTask, own: Mapping[int, BoardTask]) -> None:
    shown, state = task_view(task, own), task.state.replace("_", " ")
    # A dependency that was reopened since does not freeze the work that had already begun.
    passed = before.depends_on if before.state == task.state else ()
    if unmet := [need for need in shown.waits_for if need not in passed]:
        listed = ", ".join(f"{need} ({own[need].state})" for need in unmet)
        raise PlanrunError(
            f"Task {task.id} cannot be {state} before its dependencies are done: {listed}. "
            "Finish them, or take them out of `depends_on`."
        )
    if shown.needs_confirmation:
        raise PlanrunError(
            f"Task {task.id} cannot be {state} until the user has confirmed it as it stands. "
            f"Keep it pending. {_ask_user(task)}"
        )


def _require_no_cycle(tasks: Mapping[int, BoardTask]) -> None:
    try:
        TopologicalSorter({task.id: task.depends_on for task in tasks.values()}).prepare()
    except CycleError as cycle:
        ring = " -> ".join(map(str, cycle.args[1]))
        raise PlanrunError(f"These would wait for each other: {ring}. Drop a dependency.") from None


def _own(own: Mapping[int, BoardTask], task_id: int) -> BoardTask:
    """The agent's own task. Another agent's is refused as if it did not exist."""
    if task_id not in own:
        raise PlanrunError(f"Your list has no task {task_id}. `task_list` gives the ids.")
    return own[task_id]


def _ask_user(task: BoardTask) -> str:
    return f"Ask the user to confirm it, in the sidebar or with `planrun confirm {task.id}`."


def _agent_name(name: str) -> str:
    if len(name) > 64 or not _NAME.fullmatch(name):
        raise PlanrunError(
            f"`{one_line(name, 70)}` cannot name an agent. Use up to 64 letters, digits, "
            "single spaces and `._@:/-`, starting with a letter or digit."
        )
    return name
