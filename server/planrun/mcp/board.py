"""The tools of an agent's task board. Their docstrings are what a model reads."""

from typing import Annotated

from mcp.types import CallToolResult
from pydantic import Field

from planrun.mcp.replies import KEEPS, LOOKS, Number, Server, reply
from planrun.service import AgentBoard, AgentView, BoardTaskUpdate, BoardTaskView, OpenState, Risk

TaskReply = Annotated[CallToolResult, BoardTaskView]
TaskId = Annotated[Number, Field(description="As `task_create` or `task_list` gave it.")]
_DEPENDS_ON = "Ids of your tasks that must be done before this starts."
DependsOn = Annotated[list[Number] | None, Field(description=_DEPENDS_ON)]
_BLOCKER = "What is in its way. Text blocks the task; an empty one frees it."
Blocker = Annotated[str | None, Field(description=_BLOCKER)]
PlanLink = Annotated[str | None, Field(description="The path of its plan, within the project.")]
_MUST_CONFIRM = (
    "It cannot start until the user confirms it, in the sidebar or with `planrun confirm ID`. "
    "This cannot be taken back."
)
MustConfirm = Annotated[bool | None, Field(description=_MUST_CONFIRM)]

INSTRUCTIONS = (
    "The `task_` tools keep your own list of work that has dependencies or blockers, or needs the "
    "user's go-ahead. `task_list` also has the messages that other agents left you."
)


def register(server: Server, board: AgentBoard) -> None:
    @server.tool(annotations=KEEPS)
    def task_create(
        title: str,
        risk: Risk | None = None,
        depends_on: DependsOn = None,
        blocker: Blocker = None,
        plan: PlanLink = None,
        must_confirm: MustConfirm = None,
    ) -> TaskReply:
        """Add a task to your list on the board, which is apart from any plan's steps."""
        changes = BoardTaskUpdate(title, None, risk, depends_on, blocker, plan, must_confirm)
        return reply(board.create(changes))

    @server.tool(annotations=KEEPS)
    def task_update(
        id: TaskId,
        title: str | None = None,
        state: OpenState | None = None,
        risk: Risk | None = None,
        depends_on: DependsOn = None,
        blocker: Blocker = None,
        plan: PlanLink = None,
        must_confirm: MustConfirm = None,
    ) -> TaskReply:
        """Change one of your tasks. What you leave out stays as it is."""
        changes = BoardTaskUpdate(title, state, risk, depends_on, blocker, plan, must_confirm)
        return reply(board.update(id, changes))

    @server.tool(annotations=LOOKS)
    def task_list(include_discarded: bool = False) -> Annotated[CallToolResult, AgentView]:
        """List your tasks, and the messages that other agents have left you."""
        view = board.view(discarded=include_discarded)
        lines = [str(task) for task in view.tasks] or ["Your list has no task."]
        lines += [f"Message from {message.sender}: {message.text}" for message in view.messages]
        return reply(view, "\n".join(lines))

    @server.tool(annotations=KEEPS)
    def task_discard(id: TaskId) -> TaskReply:
        """Put one of your tasks aside. Giving it a state with `task_update` brings it back."""
        return reply(board.discard(id))

    @server.tool(annotations=KEEPS)
    def task_message(
        to: Annotated[str, Field(description="The other agent's name.")], text: str
    ) -> CallToolResult:
        """Leave another agent a progress message. It finds it in its `task_list`."""
        board.tell(to, text)
        return reply({"left_for": to}, f"The message is left for {to}.")
