"""What a hover says stands behind a tick."""

import pyromark
import pytest

from planrun.service.chat.checklist.api import ChatChecklist
from tests.lsp.editor import eventually
from tests.support.project import tasks

HOSTILE = "<img src=x> [go](command:planrun.run) $(trash) https://example.com `a` *b*"
REPORT = f'{{"summary": "I did {HOSTILE}", "deviation": "Used a list, which is simpler."}}'
PROOF = "`test -s 2.txt` failed before and passes now"
SPECKIT = """\
---
planrun: {checks: ["test -e README.md"]}
---
## Phase 1: Build
- [ ] T001 Make a
  - shell: `touch a`
- [ ] T002 Make b (depends on T001)
  - shell: `touch b`
- [ ] T003 Make c
  - shell: `touch c`
"""


async def until_vouched_for(plan, *wanted):
    """As marks and the sidebar are told it, unasked."""

    def shown():
        return plan.state and tuple(task.verified or task.checked for task in plan.state.tasks)

    await eventually(lambda: shown() == wanted, lambda: f"verified: {wanted}, not {shown()}")


def cloned(project):
    project.git("clone", "-q", ".", project.scratch / "clone")
    return project.scratch / "clone"


async def test_evidence_comes_from_the_journal_and_survives_a_clone(project, start_editor):
    project.agent(f"echo work > $PLANRUN_TASK.txt; report '{REPORT}'", settings='review = "off"')
    shell = "confirm: yes\nshell: `echo built; touch a`\ncheck: `test -e a`"
    text = tasks(shell, "check: `test -s 2.txt`", "", "shell: `true`")
    project.run(text.replace("Part 2", HOSTILE).replace("[ ] Do part 4", "[x] Do part 4"), code=3)
    project.planrun("approve", "PLAN.md", "1")
    project.planrun("watch", "PLAN.md", code=3)
    project.planrun("land")
    first, second = (task["commit"][:7] for task in project.status()["tasks"][:2])
    here, clone = (await start_editor()).open(), (await start_editor(root=cloned(project))).open()
    for number in (4, 3, 2, 1):
        clone.replace(f"### Task {number}", f"### Task {number + 1}")

    for plan in (here, clone):
        said = await plan.hover("Part 1")
        assert "Deterministic" in said and f"**Verified** at commit `{first}`" in said
        assert "Checks that passed: `test -e a`." in said and "Approved by Tester." in said
        assert "exited 0:\n\n```text\necho built; touch a\n```" in said
        assert ("```text\nbuilt\n```" in said, "commit's message" in said) == (
            plan is here,
            plan is clone,
        )

        said = await plan.hover("<img")
        assert "Adaptive" in said and f"**Verified** at commit `{second}`" in said
        assert "Failed before this work, and passing now: `test -s 2.txt`." in said
        await plan.shows("<img", *[f"agent · verified: {PROOF}", "Changes"][: 1 + (plan is here)])
        assert "> Departed from the plan: Used a list, which is simpler." in said
        drawn, as_text = pyromark.html(said), HOSTILE.replace("<", "&lt;").replace(">", "&gt;")
        assert f"<strong>{as_text}</strong>" in drawn and f"I did {as_text}" in drawn
        assert "$(" not in said.replace("\\$(", "") and "https://" not in said

        said = await plan.hover("Part 3")
        assert "Warning: no check ran" in said and "**Verified" not in said
        assert "Approved by Tester." in said
        assert "**Ticked, not verified.** There is no record" in await plan.hover("Part 4")

    clone.replace("echo built", "echo other")
    assert "edited since" in await clone.hover("Part 1")
    untrusted = (await start_editor(trusted=False)).open()
    assert "Ticked, not verified" in await untrusted.hover("Part 1")


async def test_work_that_was_taken_back_is_not_verified_by_a_new_tick(project, start_editor):
    project.run(tasks(*(f"shell: `touch {name}`" for name in "abcd")))
    _, second, third, _ = (task["commit"] for task in project.status()["tasks"])
    project.git("reset", "-q", "--hard", third)
    project.git("revert", "--no-edit", third)
    revert = project.git("rev-parse", "HEAD")
    project.git("revert", "--no-commit", second)
    project.git("commit", "-q", "-m", "Undo, and do not say what")
    project.commit({"PLAN.md": project.read().replace("[ ]", "[x]")}, "Tick by hand")
    here, clone = (await start_editor()).open(), (await start_editor(root=cloned(project))).open()

    for plan in (here, clone):
        said = [await plan.hover(f"Part {number}") for number in (1, 2, 3, 4)]
        assert ["**Verified**" in each for each in said] == [True, False, False, False]
        assert "took its tick back" in said[1] and f"{revert[:7]} reverted" in said[2]
    assert "no longer in the branch's history" in await here.hover("Part 4")
    await until_vouched_for(here, True, False, False, False)
    await here.shows("Part 3", "shell · ticked, not verified", "Changes")
    assert f"{revert[:7]} reverted" in (await here.hints())[here.line_of("Part 3")]

    project.git("reset", "-q", "--hard", revert)
    project.git("revert", "--no-edit", revert)
    assert "**Verified**" in await here.hover("Part 3")
    await until_vouched_for(here, True, True, True, False)
    here.replace("touch a", "touch other")
    await until_vouched_for(here, False, True, True, False)


async def test_a_rebase_keeps_a_tick_verified_and_an_edit_starts_no_git(project, start_editor):
    project.run(tasks("shell: `touch a`", "shell: `touch b`"))
    long_ago = {"GIT_COMMITTER_DATE": "2001-01-01T00:00:00Z"}
    project.sh("git", "rebase", "-q", "--force-rebase", "--root", env=long_ago)
    trace = project.scratch / "trace"
    project.env["GIT_TRACE"] = str(trace)
    plan = (await start_editor()).open()
    await until_vouched_for(plan, True, True)

    asked = trace.read_text()
    assert " log " in asked
    plan.replace("# Plan", "# Plan\n\nMore prose.")
    await plan.shows("Part 2", "shell · verified", "Changes")
    assert trace.read_text() == asked


@pytest.mark.parametrize("first_step", ["Translate it", "Write it"])
async def test_a_step_that_comes_again_in_a_new_checklist_is_not_verified(
    project, start_editor, first_step
):
    project.agent('touch "$PLANRUN_TASK"', settings='review = "off"\nchecks = ["true"]')
    planner, name = ChatChecklist(project.root, "chat"), ".planrun/plans/chat.md"
    planner.update("Greet", ["Write it", "Test it"])
    project.planrun("run", name)
    plan = (await start_editor()).open(name)
    await until_vouched_for(plan, True, True)

    plan.close()
    # The reply comes after the server has let go. An edit sent before would hit the next buffer.
    assert await plan.hover("Test it") is None
    planner.update("Greet", [first_step, "Test it"])
    planner.complete(2)
    plan = plan.editor.open(name)
    await plan.shows("Test it", "agent · ticked, not verified")
    assert "There is no record" in await plan.hover("Test it")
    await eventually(lambda: plan.state.run is None, "the old run is not shown")


async def test_the_hover_after_verify_breaks_a_tick_and_after_a_rollback(project, open_plan):
    plan = await open_plan(tasks("shell: `touch a`\ncheck: `test ! -e broken`"))
    await plan.execute("run")
    await plan.until_run("completed")
    await plan.until_ticks("x")
    plan.save()
    assert "**Verified**" in await plan.hover("Part 1")

    project.commit({"broken": ""})
    await plan.execute("verify")
    await plan.diagnostic("tick-does-not-hold")
    said = await plan.hover("Part 1")
    assert "**Ticked, not verified.** A run accepted it" in said and "does not hold" in said

    await plan.execute("rollback", task="1")
    await plan.until_ticks(" ")
    assert "**Rolled back:** Its work was taken back." in await plan.hover("Part 1")
    plan.replace("[ ]", "[x]")
    assert "**Ticked, not verified.**" in await plan.hover("Part 1")
    await until_vouched_for(plan, False)


async def test_deferred_checks_count_in_a_plan_that_was_rewritten_and_moved(project, start_editor):
    project.run(SPECKIT)
    first = project.status()["tasks"][0]["commit"]
    project.commit({"PLAN.md": project.read().replace("T00", "T01")}, "Renumber")
    project.git("mv", "PLAN.md", "tasks.md")
    project.git("commit", "-q", "-m", "Move the plan")
    long_ago = {"GIT_COMMITTER_DATE": "2001-01-01T00:00:00Z"}
    project.sh("git", "rebase", "-q", "--force-rebase", "--root", env=long_ago)
    root = cloned(project)
    plan = (await start_editor(root=root)).open("tasks.md")

    for at in ("Make a", "Make b", "depends on T0|11"):
        said = await plan.hover(at)
        assert "**Verified**" in said and "Checks that passed: `test -e README.md`." in said
    assert said.startswith("**Make a**")
    rebased = project.git("log", "--format=%H", "--grep=^Planrun-Task: T001")
    assert rebased != first and rebased[:7] in said

    project.sh("git", "checkout", "-q", first, cwd=root)
    said = await plan.editor.open().hover("Make a")
    assert "Warning: checks deferred" in said and "**Verified" not in said


async def test_a_failing_checks_places_are_links_into_the_checkout(project, open_plan):
    check = """\
        echo "src/app.py:2:5: wrong"
        echo "  File \\"$PWD/src/my lib.py\\", line 1, in f"
        echo "    at run (file://$PWD/src/app.py:3:1)"
        echo "new.py:1: only in the lane"; echo "$0:1 ../out/x:1 12:30"
        exit 1
    """
    project.commit({"src/app.py": "a\nb\nc\n", "src/my lib.py": "a\n"})
    project.write({"../check.sh": check, "../out/x": ""})
    plan = await open_plan(tasks(f"shell: `touch new.py`\ncheck: `sh {project.scratch}/check.sh`"))
    await plan.execute("run")

    related = (await plan.diagnostic("task-failed")).related_information
    app, lib = ((project.root / "src" / name).as_uri() for name in ("app.py", "my lib.py"))
    starts = [(each.location.uri, each.location.range.start) for each in related]
    assert [(uri, at.line, at.character) for uri, at in starts] == [
        (app, 1, 4),
        (lib, 0, 0),
        (app, 2, 0),
    ]
    assert related[0].message == "src/app.py:2:5: wrong"
    said = await plan.hover("Part 1")
    assert "**Failed:**" in said
    assert f"[src/app.py:2]({app}#L2), [src/my lib.py:1]({lib}#L1)" in said
