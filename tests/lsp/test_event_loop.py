"""The server goes on answering while the journal is locked or git is slow."""

import asyncio
import re
import shutil
import sqlite3
from contextlib import closing, contextmanager

from tests.lsp import loop_guard
from tests.lsp.editor import eventually
from tests.support.project import held_until, tasks
from tests.support.warm import call_warm

GATED = tasks("shell: `touch one`", "confirm: yes\nshell: `touch two`")


@contextmanager
def locked_journal(project):
    path = project.root / ".git" / "planrun" / "journal.db"
    with closing(sqlite3.connect(path, timeout=60, isolation_level=None)) as connection:
        connection.execute("BEGIN EXCLUSIVE")
        yield


async def helps_with_writing(plan):
    """Types a new task, and wants the outline, folding and completion of that very text."""
    plan.set_text(f"{plan.text}\n### Task 3: Typed\nrisk: \n\n- [ ] Do it\n")
    asked = (
        plan.ask("documentSymbol"),
        plan.ask("foldingRange"),
        plan.ask("completion", "risk: |\n"),
    )
    # SQLite gives up after 60 seconds, and an answer that comes only then must not count.
    symbols, folds, offers = await asyncio.wait_for(asyncio.gather(*asked), 45)
    assert symbols[-1].name == "3 Typed"
    assert folds[-1].start_line == plan.line_of("Task 3")
    assert "high" in [offer.label for offer in offers]


async def test_writing_goes_on_while_the_journal_is_locked(project, start_editor):
    project.run(GATED, code=3)
    editor = await start_editor()
    with locked_journal(project):
        plan, other = editor.open(), editor.open("README.md")
        lenses = asyncio.ensure_future(plan.lenses())
        await helps_with_writing(plan)
        assert await other.ask("documentSymbol") is None
        assert not lenses.done()

    assert "Approve" in [lens.command.title for lens in await lenses]
    await eventually(lambda: plan.state and plan.state.version == plan.version, "it catches up")
    assert [task.id for task in plan.state.tasks] == ["1", "2", "3"]


async def test_writing_goes_on_while_git_is_slow(project, start_editor):
    project.run(tasks("shell: `touch one`", "shell: `touch two`"))
    slow = project.scratch / "slow" / "git"
    slow.parent.mkdir()
    slow.write_text(f'#!/bin/sh\n{held_until("git")}\nexec {shutil.which("git")} "$@"\n')
    slow.chmod(0o755)
    project.env["PATH"] = f"{slow.parent}:{project.env['PATH']}"
    try:
        plan = (await start_editor()).open()
        await eventually(lambda: project.lines_in("git.begun"), "the server calls git")
        await helps_with_writing(plan)
    finally:
        project.release("git")
    await eventually(lambda: plan.state and plan.state.tasks[0].verified, "the history is read")


async def test_a_tick_that_waited_for_the_journal_fits_what_was_typed_meanwhile(project, open_plan):
    plan = await open_plan(GATED)
    apply, plan.editor.on_edit = plan.editor.on_edit, lambda *_: False
    await plan.click("Run plan", "# Plan")
    await plan.until_run("waiting")
    with locked_journal(project):
        for number in range(3):
            plan.replace("# Plan\n", f"# Plan\n\nTyped {number}.\n")
            await plan.ask("documentSymbol")
        typed, plan.editor.on_edit = plan.text, apply

    await plan.until_ticks("x ")
    assert plan.text == typed.replace("[ ]", "[x]", 1)


async def test_a_save_just_before_shutdown_still_reaches_the_run(project, start_editor):
    project.run(tasks("shell: `false`", "shell: `touch two`"), code=1)
    await eventually(lambda: not project.view().controller_pid, "no controller would see the edit")
    editor = await start_editor()
    with locked_journal(project):
        plan = editor.open()
        plan.replace("touch two", "touch three")
        plan.save()
        stopped = asyncio.ensure_future(editor.stop())
        while await plan.ask("documentSymbol"):
            pass  # The server forgets its files as the shutdown begins.

    await stopped
    await eventually(lambda: project.view().unadopted == ("2",), "the run has seen the edit")


async def test_a_file_that_is_a_plan_only_for_its_run_has_an_outline(project, start_editor):
    project.commit({"README.md": GATED})
    project.planrun("run", "README.md", code=3)
    plan = (await start_editor()).open("README.md")
    await plan.until_run("waiting")
    assert [symbol.name for symbol in await plan.ask("documentSymbol")] == ["1 Part 1", "2 Part 2"]


def test_the_guard_of_these_tests_sees_calls_on_the_loop_and_no_others(project):
    call_warm(loop_guard.try_out, project.env, project.env)
    calls = re.findall("(?m)^On the event loop: (.*)", loop_guard.calls_on_the_loop(project.env))
    assert calls == ["SELECT 2", "subprocess.Popen"]
