"""How a run's marks reach an open buffer, and the disk."""

from contextlib import closing

import pytest
from lsprotocol import types

from planrun.store.journal import Journal
from tests.lsp.editor import Buffer, eventually
from tests.support.project import tasks

GATED = tasks("shell: `touch one`", "confirm: yes\nshell: `touch two`")


async def test_the_disk_is_left_alone_until_the_buffer_closes(project, open_plan):
    plan = await open_plan(GATED)
    plan.replace("# Plan\n", "# Plan\n\nNever saved.\n")
    before = plan.path.stat()
    await plan.click("Run plan", "# Plan")
    await plan.click("Approve", "Task 2")
    await plan.until_run("completed")
    await plan.until_ticks("xx")
    after = plan.path.stat()
    assert (after.st_ino, after.st_mtime_ns) == (before.st_ino, before.st_mtime_ns)

    plan.close()
    await eventually(lambda: project.ticks() == "xx", "the ticks reach the disk")
    assert project.is_clean()


async def test_ticks_go_to_the_disk_for_an_editor_that_takes_no_edits(project, open_plan):
    plan = await open_plan(GATED, rich=False, edits=False)
    await plan.click("Run plan", "# Plan")
    await eventually(lambda: project.ticks() == "x ", "the tick reaches the disk")
    assert plan.editor.edits == []


@pytest.mark.parametrize("rich", [True, False], ids=["refused", "dropped in silence"])
async def test_a_stale_edit_is_worked_out_again(project, open_plan, rich):
    prose = "Odd\u2028line\x0cends\x85😀\r\n"
    text = GATED.replace("\n", "\r\n").replace("# Plan\r\n", f"# Plan\r\n\r\n{prose}")
    plan = await open_plan(text, rich=rich, encoding="utf-16" if rich else "utf-8")

    def type_first(buffer, edit):
        buffer.insert(types.Position(line=3, character=0), "Typed 😀\r\n")
        buffer.editor.on_edit = Buffer.apply
        return buffer.apply(edit) or not rich

    plan.editor.on_edit = type_first
    await plan.click("Run plan", "# Plan")
    await plan.until_ticks("x ")
    assert plan.text == text.replace(prose, f"{prose}Typed 😀\r\n").replace("[ ]", "[x]", 1)
    assert len(plan.editor.edits) == 2


async def test_an_unticked_box_is_not_fought_over_and_cancel_takes_ticks_back(project, open_plan):
    plan = await open_plan(GATED)
    await plan.click("Run plan", "# Plan")
    await plan.until_run("waiting")
    await plan.until_ticks("x ")

    plan.replace("[x]", "[ ]")
    plan.save()
    found = await plan.diagnostic("unticked")
    assert (found.range.start.line, plan.text_in(found.range)) == (plan.line_of("Do part 1"), "[ ]")
    plan.close()
    plan = plan.editor.open()
    await plan.diagnostic("unticked")
    assert (plan.ticks, project.ticks(), len(plan.editor.edits)) == ("  ", "  ", 1)

    fixes = await plan.code_actions("Do part 1", only=[types.CodeActionKind.QuickFix])
    assert [fix.title for fix in fixes][:2] == ["Tick it again", "Changes"]
    assert plan.apply(fixes[0].edit)
    assert plan.ticks == "x "
    assert [each.code for each in await plan.diagnostics()] == ["task-needs-approval"]

    await plan.click("Cancel", "# Plan")
    await plan.until_ticks("  ")
    await plan.shows("# Plan", "Run plan")
    await plan.shows("Task 1", "shell · open", "Run", "Skip")
    assert plan.text == GATED


async def test_a_tick_that_is_still_on_its_way_is_not_called_unticked(project, open_plan):
    plan = await open_plan(GATED)
    plan.editor.on_edit = lambda *_: False
    await plan.click("Run plan", "# Plan")
    await plan.diagnostic("task-needs-approval")
    assert [each.code for each in await plan.diagnostics()] == ["task-needs-approval"]
    await plan.until_run("waiting")
    assert [task.boxes[0].owed for task in plan.state.tasks] == [True, False]

    await plan.editor.stop()
    assert project.ticks() == "x "


async def test_skip_with_no_run_edits_the_buffer(project, open_plan):
    plan = await open_plan(GATED)
    await plan.click("Skip", "Task 2", text="next week")
    await plan.shows("Task 2", "shell · skipped", "Run")
    assert plan.text.replace("skip: next week\n", "") == GATED
    assert (project.read(), project.view()) == (GATED, None)


async def test_a_tick_written_while_the_editor_was_starting_is_not_lost(project, start_editor):
    read_early = tasks("shell: `touch a`", "shell: `touch b`", "confirm: yes\nshell: `true`")
    project.run(read_early, code=3)
    project.edit("[x] Do part 1", "[ ] Do part 1")
    plan = (await start_editor()).open(text=read_early)
    await plan.until_ticks(" x ")


async def test_each_unticked_task_is_offered_its_own_tick(project, open_plan):
    plan = await open_plan(tasks("shell: `true`", "shell: `true`", "role: human"))
    await plan.click("Run plan", "# Plan")
    await plan.until_ticks("xx ")
    await eventually(lambda: not any(t.boxes[0].owed for t in plan.state.tasks), "none is owed")
    plan.set_text(plan.text.replace("[x]", "[ ]"))
    await plan.diagnostic("unticked")
    fixes = await plan.code_actions("Do part 2", only=[types.CodeActionKind.QuickFix])
    assert plan.apply(fixes[0].edit)
    assert plan.ticks == " x "


async def test_a_status_that_is_on_its_way_is_shown_as_owed(project, open_plan):
    todo = "{id: one, content: Make it, shell: touch one, status: pending}"
    plan = await open_plan(f"---\nname: Plan\ntodos:\n  - {todo}\n---\n")
    plan.editor.on_edit = lambda buffer, edit: False
    project.run()

    await plan.until_run("completed")
    assert plan.state.tasks[0].boxes[0].owed


@pytest.mark.parametrize("land", ["auto", "ask"])
async def test_ticks_that_a_stash_took_out_of_an_open_plan_are_back_on_landing(
    project, open_plan, land
):
    steps = ("shell: `touch one`", "confirm: yes\nshell: `touch two`")
    text = tasks(*steps[: 2 if land == "auto" else 1], settings={"land": land})
    plan = await open_plan(text)
    await plan.click("Run plan", "# Plan")
    await plan.until_run("waiting" if land == "auto" else "completed")
    await plan.until_ticks("x " if land == "auto" else "x")
    plan.save()
    with closing(Journal(project.root / ".git/planrun/journal.db")) as journal:
        await eventually(lambda: journal.mirrored(project.view().id), "the save is noticed")
    project.git("stash")
    plan.replace("[x]", "[ ]")
    await plan.click(*(("Approve", "Task 2") if land == "auto" else ("Land", "# Plan")))

    await plan.until_ticks("xx" if land == "auto" else "x")


@pytest.mark.parametrize("how", ["undo", "undo, then revert"])
async def test_a_tick_that_went_with_the_typing_comes_back(project, open_plan, how):
    plan = await open_plan(tasks("shell: `true`", "shell: `true`", "confirm: yes\nshell: `true`"))
    await plan.click("Run plan", "# Plan")
    plan.replace("# Plan\n", "# Plan\ntypo\n")
    await plan.until_ticks("xx ")
    await eventually(lambda: plan.state.version == plan.version, "the server has seen them")
    if how == "undo, then revert":
        plan.replace("typo\n", "")
        await eventually(lambda: plan.state.version == plan.version, "the server has seen that")
    if how == "undo":
        # The first box is cleared on purpose.
        plan.replace("[x]", "[ ]")
        plan.save()
        await plan.diagnostic("unticked")
    before = plan.text
    plan.set_text(before.replace("typo\n", "").replace("[x]", "[ ]"))
    if how == "undo":
        plan.client.protocol.notify("planrun/undone", {"uri": plan.uri, "before": before})
    await plan.until_ticks(" x " if how == "undo" else "xx ")


async def test_a_plan_that_was_left_unsaved_keeps_its_size_and_is_owed_every_mark(
    project, open_plan, start_editor
):
    text = tasks(*["confirm: yes\nshell: `true`"] * 2)
    plan = await open_plan(text)
    await plan.click("Run plan", "# Plan")
    await plan.until_run("waiting")
    plan.replace("# Plan\n", "# Plan\nunsaved\n")
    await plan.editor.stop()
    project.planrun("skip", "PLAN.md", "1", "--reason", "not now", code=None)
    project.until("waiting")
    project.planrun("approve", "PLAN.md", "2", code=None)
    await eventually(lambda: project.view().finished, "the run lands")
    assert (len(project.read()), project.ticks()) == (len(text), " x")

    # The window is back, and saves before its server is up.
    plan.path.write_text(plan.text)
    plan = (await start_editor()).open()
    await plan.until_ticks(" x")
    assert "unsaved" in plan.text and "skip: not now" in plan.text


async def test_a_step_that_was_away_when_its_tick_came_gets_it_once_it_is_back(project, open_plan):
    text = tasks("confirm: yes\nshell: `true`", "shell: `true`")
    plan = await open_plan(text)
    await plan.click("Run plan", "# Plan")
    await plan.until_run("waiting")
    plan.replace("- [ ] Do part 1", "")
    project.act("approve", "1")
    await plan.until_ticks("x")
    plan.set_text(text.replace("[ ] Do part 2", "[x] Do part 2"))
    await plan.until_ticks("xx")
