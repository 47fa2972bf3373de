"""The official client and real servers, over stdio."""

import asyncio
import shutil
from contextlib import suppress

import pytest

from tests.support.chat import chat_with

PLANNER = {"update_plan", "start_step", "complete_step", "get_plan_status", "delete_plan"}
BOARD = {"task_create", "task_update", "task_list", "task_discard", "task_message"}
DELEGATION = {"run_plan", "run_status", "run_control", "team"}


async def test_a_plan_and_a_board_outlast_the_server_with_no_git(project):
    shutil.rmtree(project.root / ".git")
    async with chat_with(project, "--conversation", "one", "--agent", "builder") as chat:
        assert await chat.tools() == PLANNER | BOARD | DELEGATION
        assert "update_plan" in await chat.refusal("start_step", step=1)
        await chat.call("update_plan", title="Greet", steps=["Write", "Test", "Ship"])
        await chat.call("update_plan", title="Other", steps=["Wave"], conversation="two")
        await chat.call("complete_step", step=1)
        await chat.call("start_step", step=2)
        assert "the plan has 3" in await chat.refusal("complete_step", step=4)
        assert "give a number" in await chat.refusal("complete_step", step=True)
        entry = {"role": "pm", "task": "Go", "after": 1}
        assert "tasks.0.after" in await chat.refusal("team", tasks=[entry])
        assert "It takes: conversation" in await chat.refusal("delete_plan", conversation_id="two")
        assert "git init" in await chat.refusal("run_plan")

        await chat.call("task_create", title="Migrate", must_confirm=True, risk="high")
        await chat.call("task_create", title="Deploy", depends_on=[1])
        await chat.call("task_create", title="Never mind")
        await chat.call("task_discard", id=3)
        await chat.call("task_message", to="builder", text="Begin with 1")
        assert "planrun confirm 1" in await chat.refusal("task_update", id=1, state="done")
        assert "no argument" in await chat.refusal("task_update", id=1, confirmed=True)

    project.planrun("confirm", "1")
    flags = ("--root", project.root, "--agent", "builder")
    async with chat_with(project, *flags, cwd=project.out) as chat:
        assert not (await chat.call("get_plan_status"))["exists"]
        plan = await chat.call("get_plan_status", conversation="one")
        assert [step["state"] for step in plan["steps"]] == ["completed", "in_progress", "pending"]
        assert (plan["completed"], plan["in_progress"], plan["pending"]) == (1, 1, 1)
        assert chat.said.splitlines() == [
            "Greet (.planrun/plans/one.md)",
            "1. [x] Write",
            "2. [-] Test",
            "3. [ ] Ship",
            "1 completed, 1 in progress, 1 pending.",
            "You left off in step 2: Test",
        ]
        await chat.call("delete_plan", conversation="one")
        assert [path.name for path in project.root.glob(".planrun/plans/*.md")] == ["two.md"]

        await chat.call("task_update", id=1, state="in_progress")
        await chat.call("task_list")
        assert chat.said.splitlines() == [
            "1  Migrate  [in progress; high risk]",
            "2  Deploy  [waiting for 1]",
            "Message from builder: Begin with 1",
        ]


async def test_two_servers_writing_at_once_lose_no_update(project, request):
    """One pair serves every store: starting a server costs more than all its writes."""
    databases = [None, "sqlite:///plans.db"]
    # The tests that need PostgreSQL report that it is missing.
    with suppress(pytest.skip.Exception):
        databases.append(request.getfixturevalue("postgres").new_database())
    numbers = range(1, 25)
    shared = ("--conversation", "shared")
    async with chat_with(project, *shared) as one, chat_with(project, *shared) as other:
        writers = [(one if number % 2 else other, number) for number in numbers]
        for database in databases:
            project.user_settings(f'[planner]\ndatabase = "{database}"\n' if database else "")
            assert not (await other.call("get_plan_status"))["exists"]
            await one.call("update_plan", title="Many", steps=[f"Step {n}" for n in numbers])
            ticks = (chat.call("complete_step", step=n) for chat, n in writers)
            replies = await asyncio.gather(*ticks)
            # Each saw all the writes before its own.
            assert sorted(reply["completed"] for reply in replies) == list(numbers), database
            assert (await other.call("get_plan_status"))["pending"] == 0

        await asyncio.gather(*(chat.call("task_create", title=str(n)) for chat, n in writers))
        tasks = (await one.call("task_list"))["tasks"]
        assert sorted(int(task["title"]) for task in tasks) == list(numbers)


async def test_groups_are_switched_by_the_project_and_then_by_flags(project):
    project.write({"planrun.toml": "[mcp]\nboard = false\ndelegation = false\n"})
    async with chat_with(project, "--board", "--no-planner") as chat:
        assert await chat.tools() == BOARD
        assert "Unknown tool" in await chat.refusal("team", tasks=[])


def test_a_server_that_cannot_start_says_why(project):
    assert "cannot name an agent" in project.planrun("mcp", "--agent", "", code=2)
