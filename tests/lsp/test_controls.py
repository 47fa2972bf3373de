"""The controls of a long run, and agents' requests, as an editor offers them."""

from pathlib import Path

from pygls.uris import to_fs_path

from tests.lsp.editor import eventually
from tests.support.project import tasks
from tests.support.sample_plans import SPECKIT


async def titles_on(plan, text):
    return [action.title for action in await plan.code_actions(text)]


async def test_a_permission_request_an_instruction_and_the_mode(project, open_plan):
    project.acp_agent([{"run": "touch a"}, {"run": "touch b"}], 'approval = "allowlist"')
    plan = await open_plan(tasks("check: `true`"))
    await plan.click("Run plan", "# Plan")

    answers = ("Approve", "Always allow", "Reject", "Reject with an instruction")
    await plan.shows("Task 1", "agent · needs permission", *answers)
    await plan.execute("say", text="Be brief")
    await eventually(lambda: "Be brief" in plan.text, "the instruction is noted")
    await plan.click("Always allow", "Task 1")
    await eventually(lambda: "touch b" in plan.state.tasks[0].detail, "the second request")
    assert "Adopt edits" not in await titles_on(plan, "# Plan")
    assert "Set approval to: all" in await titles_on(plan, "# Plan")
    await plan.execute("approval", option="all")

    await plan.until_run("completed")
    assert project.git("ls-files").split()[2:] == ["a", "b"]


async def test_in_place_verify_rollback_and_cleanup(project, open_plan):
    plan = await open_plan(tasks("shell: `pwd > a`\ncheck: `test ! -e broken`"))
    await plan.execute("run", option="in-place")
    await plan.until_run("completed")
    await plan.until_ticks("x")
    plan.save()
    assert project.read("a") == f"{project.root}\n"

    project.commit({"broken": ""})
    await plan.execute("verify")
    assert "`test ! -e broken` failed" in (await plan.diagnostic("tick-does-not-hold")).message
    assert "Roll back" in await titles_on(plan, "Task 1")
    await plan.execute("rollback", task="1")
    await plan.until_ticks(" ")
    assert not (project.root / "a").exists()

    await plan.execute("cleanup")
    await eventually(lambda: "There is nothing to retire." in plan.editor.messages, "a reply")


async def test_doctor_tries_the_checks_of_a_folder(project, start_editor):
    project.commit({"planrun.toml": "checks = ['cat local.yml']"})
    project.write({"local.yml": ""})
    editor = await start_editor()
    await editor.execute("planrun.doctor", {"uri": project.root.as_uri(), "option": "run"})

    [shown] = await eventually(lambda: editor.client.shown_documents, "its findings are shown")
    assert "It did not find local.yml" in Path(to_fs_path(shown.uri)).read_text()


async def test_a_preview_shows_what_would_run_and_starts_nothing(project, open_plan):
    plan = await open_plan(tasks("shell: `touch a`", settings={"checks": ["true"]}))
    await plan.editor.execute("planrun.preview", {"uri": (project.root / "PLAN.md").as_uri()})

    [shown] = await eventually(lambda: plan.editor.client.shown_documents, "it is shown")
    assert "Check `true` (the plan's front matter)" in Path(to_fs_path(shown.uri)).read_text()
    assert project.lanes() == []


async def test_recover_asks_first(project, open_plan):
    plan = await open_plan(tasks("shell: `touch a`", "confirm: yes\nshell: `true`"))
    await plan.click("Run plan", "# Plan")
    await plan.until_run("waiting")
    plan.editor.answers.append("Recover")
    await plan.execute("recover", text=str(project.scratch / "clone"))

    await eventually(lambda: "paused in the clone" in "".join(plan.editor.messages), "it is done")
    assert (project.scratch / "clone" / "a").exists()


async def test_only_the_button_that_was_offered_confirms(project, open_plan):
    plan = await open_plan(tasks("shell: `touch a`", "confirm: yes\nshell: `true`"))
    await plan.click("Run plan", "# Plan")
    await plan.until_run("waiting")
    for answer in ("Cancel", "Recover"):
        plan.editor.answers.append(answer)
        await plan.execute("recover", text=str(project.scratch / answer))
        await eventually(lambda: not plan.editor.answers, "it asks")

    await eventually(lambda: "paused in the clone" in "".join(plan.editor.messages), "it is done")
    assert not (project.scratch / "Cancel").exists()


async def test_a_phase_has_a_lens_and_a_box_that_is_no_task_says_why(project, open_plan):
    project.agent('touch "f$PLANRUN_TASK"')
    text = SPECKIT + "\n## Success Criteria\n\n- [ ] It is fast\n"
    plan = await open_plan(text)
    assert "Success Criteria" in (await plan.hints())[plan.line_of("It is fast")]
    assert (await plan.diagnostic("no-check")).range.start.line == plan.line_of("T001")

    project.user_settings_edit('agent = "scripted"', 'checks = ["true"]')
    await plan.click("Run phase", "Phase 1")
    await plan.until_ticks("xx  ")


async def test_what_a_run_leaves_out_and_a_rollback_takes_back_is_told(project, open_plan):
    plan = await open_plan(tasks("shell: `touch a debug.log`"))
    await plan.click("Run plan", "# Plan")
    await plan.until_run("completed")

    told = "Task 1: Not committed: debug.log (a log). Kept in"
    await eventually(lambda: told in "".join(plan.editor.messages), "it is told")
    await plan.until_ticks("x")
    assert "debug.log" in (await plan.hover("Part 1")).rpartition("Not committed")[2]
    await plan.execute("rollback", task="1")
    await eventually(lambda: len(plan.editor.messages) == 3, "the rollback is told")
    assert "takes back the changes to a." in plan.editor.messages[1]
    assert "/rolled-back/" in plan.editor.messages[2]


async def test_a_cancel_names_a_tick_that_the_user_has_committed(project, open_plan):
    plan = await open_plan(tasks("shell: `touch a`", "confirm: yes\nshell: `true`"))
    await plan.click("Run plan", "# Plan")
    await plan.until_ticks("x ")
    plan.save()
    project.git("commit", "-qam", "Work in progress")
    await plan.execute("cancel")

    await eventually(lambda: "ticks task 1" in "".join(plan.editor.messages), "it is told")
    await plan.until_ticks("  ")
