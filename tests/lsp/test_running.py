"""A run, steered through its lenses."""

import psutil
from lsprotocol import types
from pygls.uris import to_fs_path

from tests.lsp.editor import eventually
from tests.support.machine import wait_for
from tests.support.project import held_until, tasks


async def shown_by(plan, title, on):
    """The text of the file that a lens opens."""
    documents = plan.client.shown_documents
    documents.clear()
    await plan.click(title, on)
    await eventually(lambda: documents, "a document is shown")
    return plan.editor.project.read(to_fs_path(documents[0].uri))


async def test_run_gate_approve_skip_and_finish(project, open_plan):
    plan = await open_plan(
        tasks(
            f"shell: `{held_until('work')}; echo 1 > one`\ncheck: `{held_until('check')}`",
            "risk: high\nshell: `echo 2 > two`",
            "confirm: yes\nshell: `echo 3 > three`",
            "shell: `echo 4 > four`",
        ),
        rich=False,
    )
    await plan.shows("# Plan", "Run plan")
    await plan.shows("Task 1", "shell · open", "Run", "Skip")

    await plan.click("Run plan", "# Plan")
    await plan.shows("# Plan", "0/4 · running", "Pause", "Cancel")
    await plan.shows("Task 1", "shell · running", "Skip")
    await plan.shows("Task 2", "shell · waiting", "Skip")
    assert (await plan.hints())[plan.line_of("Task 2")] == "waiting: for task 1"
    project.release("work")
    await plan.shows("Task 1", "shell · verifying", "Skip")
    assert plan.ticks == "    "
    project.release("check")

    await plan.shows("# Plan", "1/4 · waiting", "Pause", "Cancel")
    await plan.shows("Task 1", "shell · verified", "Changes")
    await plan.shows("Task 2", "shell · needs approval", "Approve", "Reject", "Skip")
    await plan.until_ticks("x   ")
    await eventually(lambda: "high-risk" in "".join(plan.editor.messages), "the gate is announced")
    assert "+1" in await shown_by(plan, "Changes", "Task 1")
    await plan.click("Approve", "Task 2")
    await plan.shows("Task 3", "shell · needs approval", "Approve", "Reject", "Skip")
    await plan.click("Skip", "Task 3", text="not this time")

    await plan.shows("# Plan", "3/4 · completed, 1 skipped")
    await plan.until_ticks("xx x")
    await plan.shows("Task 3", "shell · skipped", "Run")
    assert "skip: not this time" in plan.text
    plan.save()
    assert project.is_clean()
    assert {"one", "two", "four"} == set(project.git("ls-files", ":!*.md").split())
    assert plan.editor.redraws > 0

    begin, *_, end = next(iter(plan.client.progress_reports.values()))
    assert (begin.kind, begin.title, begin.percentage) == ("begin", "Plan", 0)
    assert (end.kind, end.message) == ("end", "1/4 waiting: Task 2 needs approval")
    await eventually(
        lambda: all(
            each and each[-1].kind == "end" for each in plan.client.progress_reports.values()
        ),
        "all progress ends",
    )


async def test_a_failed_check_shows_on_its_task_until_retried(project, open_plan):
    project.agent('echo hello > "greeting-$PLANRUN_TASK"')
    check = 'check: `test -e "$OUT/mended" || { echo "expected 2, got $((1+2))"; false; }`'
    plan = await open_plan(tasks(f"retries: 0\n{check}", "", settings={"approval": "ask"}))
    plan.editor.answers = [{"answers": {}}]
    await plan.click("Run plan", "# Plan")

    found = await plan.diagnostic("task-failed")
    assert plan.text_in(found.range) == "### Task 1: Part 1"
    assert found.severity == types.DiagnosticSeverity.Error
    assert "expected 2, got 3" in found.message
    await plan.shows("Task 1", "agent · failed", "Retry", "Skip", "Changes", "Open")
    await plan.shows("# Plan", "0/2 · failed", "Retry", "Cancel")
    fixes = await plan.code_actions("Task 1", only=[types.CodeActionKind.QuickFix])
    assert [fix.title for fix in fixes] == ["Retry", "Skip", "Changes", "Open", "Roll back", "Log"]
    assert "expected 2, got 3" in await shown_by(plan, "agent · failed", "Task 1")
    assert plan.ticks == "  "

    project.release("mended")
    await plan.click("Retry", "Task 1")
    await plan.until_ticks("xx")
    await plan.shows("Task 2", "agent · in doubt: no check ran", "Changes")
    assert "+hello" in await shown_by(plan, "Show the doubts", "# Plan")
    await plan.click("Accept and land", "# Plan")
    await plan.until_run("completed_with_findings")
    await plan.shows("Task 2", "agent · warning: no check ran", "Changes")
    [warning] = await plan.diagnostics()
    assert (warning.code, warning.range.start.line) == ("task-warning", plan.line_of("Task 2"))
    assert [task.checked for task in plan.state.tasks] == [True, False]


async def test_reject_adopt_an_edit_and_land(project, open_plan):
    plan = await open_plan(
        tasks(
            "confirm: after\nshell: `echo 1 > one`",
            "shell: `echo 2 > two`",
            settings={"land": "ask"},
        )
    )
    await plan.click("Run plan", "# Plan")
    await plan.shows("Task 1", "shell · needs approval", "Approve", "Reject", "Changes", "Skip")
    await plan.click("Reject", "Task 1", text="too short")
    await plan.shows("Task 1", "shell · failed", "Retry", "Skip", "Changes", "Open")
    await plan.click("Retry", "Task 1")
    await plan.until_run("waiting")

    plan.replace("echo 2", "echo 22")
    plan.save()
    await plan.shows("Task 2", "shell · edited", "Adopt the edit", "Skip")
    await plan.click("Adopt the edit", "Task 2")
    await plan.click("Approve", "Task 1")
    await plan.shows("# Plan", "2/2 · completed, not landed", "Land", "Changes", "Open", "Cancel")
    await plan.click("Land", "# Plan")
    await plan.shows("# Plan", "2/2 · completed")
    assert project.read("two") == "22\n"


async def test_a_task_keeps_the_evidence_of_the_run_that_did_it(project, open_plan):
    plan = await open_plan(tasks("shell: `echo first > one`", "shell: `echo second > two`"))
    await plan.execute("run", line=plan.line_of("Do part 1") + 1)
    await plan.shows("# Plan", "1/2 · 1 task open", "Run plan")
    await plan.until_ticks("x ")
    await plan.click("Run plan", "# Plan")
    await plan.until_ticks("xx")
    await plan.until_run("completed")

    await plan.shows("Task 1", "shell · verified", "Changes")
    assert "+first" in await shown_by(plan, "Changes", "Task 1")
    plan.replace("[x] Do part 1", "[ ] Do part 1")
    await plan.shows("Task 1", "shell · ran, not ticked", "Tick it again", "Run again", "Changes")
    assert await plan.diagnostics() == []


async def test_a_run_from_the_command_line_shows_up(project, start_editor):
    project.commit({"PLAN.md": tasks("shell: `touch one`", "confirm: yes\nshell: `touch two`")})
    editor = await start_editor()
    project.run(None, "--detach")
    await eventually(lambda: editor.plans and editor.plans[0].run.state == "waiting", "the gate")
    [state] = editor.plans
    assert (state.version, state.run.tone, state.run.accepted) == (None, "attention", 1)
    assert [action.title for action in state.prompts[0].actions] == ["Approve", "Reject", "Skip"]
    assert (project.ticks(), editor.edits) == ("x ", [])

    plan = editor.open()
    await plan.shows("Task 1", "shell · verified", "Changes")
    await editor.execute("planrun.approve", {"run": state.run.id, "task": 2})
    await plan.until_ticks("xx")


async def test_a_new_server_picks_up_an_interrupted_run_and_not_a_paused_one(project, start_editor):
    project.commit(
        {
            "PLAN.md": tasks(f"shell: `{held_until('work')}; touch one`"),
            "PLAN-2.md": tasks("confirm: yes\nshell: `touch two`"),
        }
    )
    project.planrun("run", "PLAN-2.md", code=3)
    project.planrun("pause", "PLAN-2.md")
    project.run(None, "--detach")
    project.begun("work")
    psutil.Process(project.view().controller_pid).kill()
    wait_for(lambda: project.view().state == "interrupted", "the controller is gone")
    project.release("work")

    untrusted = await start_editor(trusted=False)
    await untrusted.open().diagnostics()
    assert project.view().state == "interrupted"
    await untrusted.stop()

    editor = await start_editor()
    plan, paused = editor.open(), editor.open("PLAN-2.md")
    await plan.until_run("completed")
    await plan.until_ticks("x")
    await paused.shows("# Plan", "0/1 · paused", "Resume", "Cancel")
    await paused.click("Resume", "# Plan")
    await paused.until_run("waiting")
