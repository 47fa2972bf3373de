"""Every display counts the plan's tasks, and says what became of those that have run."""

import json

import pytest
from pygls.exceptions import JsonRpcException

from tests.lsp.editor import eventually
from tests.lsp.test_evidence import cloned
from tests.lsp.test_overview import Lister
from tests.support.project import held_until, tasks

STEPS = [f'shell: `echo {name} >> "$OUT/ran"; touch {name}`' for name in "abc"]
RAN = ("shell · ran, not ticked", "Tick it again", "Run again")


async def all_say(plan, lister, count, label, *actions):
    """The title's lens, `planrun/state` and `planrun/overview`."""
    await plan.shows("# Plan", f"{count} · {label}", *actions)

    def said():
        sources = (plan.state.run, *lister.overview.plans) if plan.state and lister.overview else ()
        return [each and (f"{each.accepted}/{each.total}", each.label) for each in sources]

    await eventually(lambda: said() == [(count, label)] * 2, said)
    [listed] = lister.overview.plans
    is_done = label.startswith("completed")
    assert (listed.finished, listed.tone == "done") == (is_done, is_done)


async def test_a_plan_with_open_tasks_is_never_called_completed(project, start_editor):
    assert "2 tasks open, 1/3 accepted" in project.run(tasks(*STEPS), "--task", "1")
    plan = (await start_editor()).open()
    lister = Lister(plan.editor)
    await all_say(plan, lister, "1/3", "2 tasks open", "Run plan")
    assert project.status()["state"] == "completed"

    project.run()
    await plan.until_ticks("xxx")
    await all_say(plan, lister, "3/3", "completed")
    plan.set_text(f"{plan.text}\n### Task 4: More\n- [ ] Do more\n")
    plan.save()
    await all_say(plan, lister, "3/4", "1 task open", "Run plan")
    assert "PLAN.md  1 task open  3/4" in project.planrun("status")
    plan.set_text(plan.text.partition("\n### Task 4")[0])
    plan.save()

    await plan.execute("rollback", task="2")
    await plan.until_ticks("x  ")
    await all_say(plan, lister, "1/3", "rolled back, 2 tasks open", "Run plan")
    await plan.shows("Task 3", "shell · rolled back", "Run", "Skip")
    assert "PLAN.md  rolled back, 2 tasks open  1/3" in project.planrun("status")

    plan.save()
    project.planrun("run", "PLAN.md", "--task", "2")
    assert project.lines_in("ran") == ["a", "b", "c", "b"]


async def test_a_skip_is_no_finding_and_a_cancelled_run_did_start(project, start_editor):
    project.run(tasks(STEPS[0], "confirm: yes\nshell: `true`"), code=3)
    project.planrun("cancel")
    plan = (await start_editor()).open()
    lister = Lister(plan.editor)
    await lister.lists("PLAN.md: run cancelled")

    project.run(code=3)
    project.planrun("skip", "2")
    said = project.planrun("watch") + project.planrun("status") + project.planrun("report")
    assert said.count("completed, 1 skipped") == 3 and "with findings" not in said, said
    await all_say(plan, lister, "1/2", "completed, 1 skipped")


async def test_a_task_that_landed_says_so_though_it_is_unticked_or_reworded(project, start_editor):
    project.run(tasks(*STEPS))
    project.git("revert", "--no-edit", "HEAD")
    text = project.read().replace("[x]", "[ ]").replace("Do part 2", "Quite other words")
    project.commit({"PLAN.md": text.replace("Part 2", "Another name"), "other": ""})
    here, clone = (await start_editor()).open(), (await start_editor(root=cloned(project))).open()

    for plan in (here, clone):
        await plan.shows("Task 1", *RAN, *["Changes"] * (plan is here))
        await plan.shows("Task 2", *RAN)
        await plan.shows("Task 3", "shell · rolled back", "Run", "Skip")
        assert "**Ran, not ticked:** A run did it at commit" in await plan.hover("Task 1")
        with pytest.raises(JsonRpcException, match="no work that a run did for task 3"):
            await plan.execute("tick", task="3")
        await plan.click("Tick it again", "Task 2")
        await plan.until_ticks(" x ")
        await plan.shows("Task 2", "shell · ticked, not verified")

    here.close()
    await here.execute("tick", task="1")
    assert project.ticks() == "x  " and project.lines_in("ran") == ["a", "b", "c"]


async def test_run_plan_asks_before_it_repeats_a_task_whose_tick_was_lost(project, start_editor):
    project.run(tasks(*STEPS), "--task", "2")
    project.edit("[x]", "[ ]")
    plan = (await start_editor()).open()
    await plan.click("Tick it again", "Task 1")
    await plan.shows("Task 1", "shell · verified", "Changes")
    plan.save()

    plan.editor.answers.append({"answers": {"q0": {"choice": "tick"}}})
    await plan.click("Run plan", "# Plan")
    await plan.until_ticks("xxx")
    await plan.shows("# Plan", "3/3 · completed")
    await plan.shows("Task 2", "shell · verified", "Changes")
    [question] = plan.editor.asked[0].questions
    assert question.detail.startswith("Task 2: echo b") and "Task 1" not in question.detail

    plan.replace("[x] Do part 2", "[ ] Do part 2")
    plan.save()
    await plan.click("Run again", "Task 2")
    await plan.until_ticks("xxx")
    assert project.lines_in("ran") == ["a", "b", "c", "b"] and len(plan.editor.asked) == 1


def test_a_script_repeats_a_landed_step_only_if_it_says_so(project):
    project.run(tasks(STEPS[0], f"confirm: yes\n{STEPS[1]}"), "--task", "1")
    project.edit("[x]", "[ ]")
    assert "--again" in project.run(code=3)
    project.edit("[ ] Do part 1", "[x] Do part 1")
    project.run(code=3)

    project.edit("[x]", "[ ]")
    project.planrun("amend")
    [first, _] = json.loads(project.planrun("status", "--json"))["runs"][0]["tasks"]
    assert (first["state"], first["attempts"], project.lines_in("ran")) == ("pending", 0, ["a"])
    project.run(None, "--again", code=3)
    assert project.lines_in("ran") == ["a", "a"]


async def test_the_groups_counts_add_up_to_the_plans(open_plan):
    plan = await open_plan("# Plan\n\n## Phase 1: Build\n- [x] T001 Make a\n- [ ]* T002 Make b\n")
    lister = Lister(plan.editor)
    await lister.lists("PLAN.md: all ticked")
    assert [(group.accepted, group.total) for group in plan.state.groups] == [(1, 1)]

    plan.replace("[x] T001", "[ ]* T001")
    plan.save()
    await lister.lists("PLAN.md: not started")
    [listed], [group] = lister.overview.plans, plan.state.groups
    assert (listed.total, listed.finished, group.total) == (2, False, 2)


async def test_a_step_that_is_reworded_while_it_runs_still_ran(project, start_editor):
    project.run(tasks(f"shell: `{held_until('step')}`"), "--detach")
    project.begun("step")
    project.edit("Do part 1", "Quite other words")
    project.release("step")
    project.planrun("watch")
    here, clone = (await start_editor()).open(), (await start_editor(root=cloned(project))).open()

    await here.shows("# Plan", "0/1 · 1 task open", "Run plan")
    for plan in (here, clone):
        await plan.shows("Task 1", *RAN, *["Changes"] * (plan is here))
        await plan.click("Tick it again", "Task 1")
        await plan.until_ticks("x")
        assert "**Ticked, not verified.**" in await plan.hover("Task 1")


async def test_more_steps_than_an_agent_did_are_no_rewording(project, start_editor):
    project.agent("touch a")
    project.run(tasks("check: `test -e a`"))
    project.edit("- [x] Do part 1", "- [ ] Write the parser\n- [ ] Migrate the database")
    plan = (await start_editor()).open()
    with pytest.raises(JsonRpcException, match="No run did the open steps of task 1"):
        await plan.execute("tick", task="1")

    plan.replace("\n- [ ] Migrate the database", "")
    await plan.click("Tick it again", "Task 1")
    await plan.until_ticks("x")
    assert "**Ticked, not verified.**" in await plan.hover("Task 1")


def test_a_landed_step_is_new_work_for_as_long_as_its_command_differs(project):
    project.run(tasks(STEPS[0], f"confirm: yes\n{STEPS[1]}"), "--task", "1")
    project.run(code=3)
    project.edit("[x]", "[ ]")
    project.edit("echo a", "echo typo")
    project.run(code=3)
    project.edit("echo typo", "echo a")
    project.run(code=3)
    assert project.lines_in("ran") == ["a"]

    project.edit("echo a", "echo new")
    project.planrun("amend")
    project.planrun("watch", code=3)
    assert project.lines_in("ran") == ["a", "new"]


def test_a_command_that_changes_while_the_question_waits_is_run(project):
    project.run(tasks(STEPS[0]))
    project.edit("[x]", "[ ]")
    project.run(code=3)
    project.edit("echo a", "echo new")
    project.planrun("amend")
    project.planrun("watch")
    assert project.lines_in("ran") == ["a", "new"]


async def test_tick_them_again_bars_neither_a_repeat_nor_a_new_command(project, start_editor):
    project.run(tasks(*STEPS[:2], "confirm: yes\nshell: `true`"), "--task", "2")
    project.edit("[x] Do part 1", "[ ] Do part 1")
    project.edit("[x] Do part 2", "[ ] Do part 2")
    plan = (await start_editor()).open()
    plan.editor.answers.append({"answers": {"q0": {"choice": "tick"}}})
    await plan.click("Run plan", "# Plan")
    await plan.until_ticks("xx ")
    await eventually(lambda: project.states()[2] == "needs_approval", project.states)
    plan.save()

    plan.replace("[x] Do part 1", "[ ] Do part 1")
    plan.save()
    await plan.click("Run again", "Task 1")
    await plan.until_ticks("xx ")
    plan.replace("[x] Do part 2", "[ ] Do part 2")
    plan.replace("echo b", "echo new")
    plan.save()
    await plan.execute("amend")
    await plan.until_ticks("xx ")
    assert project.lines_in("ran") == ["a", "b", "a", "new"]


def test_a_step_is_undone_only_once_all_of_its_files_are(project):
    project.run(tasks('shell: `echo a >> "$OUT/ran"; touch kept receipt`'))
    project.edit("[x]", "[ ]")
    project.git("rm", "-q", "receipt")
    project.git("commit", "-qam", "Tidy")
    assert "--again" in project.run(code=3) and project.lines_in("ran") == ["a"]
