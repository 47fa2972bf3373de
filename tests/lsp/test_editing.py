"""What a plan gets before anything runs."""

import pytest
from lsprotocol import types

from tests.lsp.editor import eventually
from tests.support.project import tasks

FAULTY = """\
---
planrun: {commit_message: "😀", retrys: 2}
---
# Plan

A form\x0cfeed and a line\u2028separator end no line.

### Task 1: Part 😀
confrim: yes
shell: `true`

- [ ] Do it

### Task 2: Part 2
dependsOn: [é, 9]
shell: `true`

- [ ] Do it too
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
async def test_diagnostics_have_exact_ranges_and_fixes(open_plan, encoding):
    plan = await open_plan(FAULTY, encoding=encoding, rich=False)
    found = await plan.diagnostics()
    assert [plan.text_in(each.range) for each in found] == ["retrys", "confrim", "é", "9"]
    assert (found[0].code, found[3].code) == ("bad-setting", "unknown-dependency")
    assert "retries" in found[0].message

    [fix] = await plan.code_actions("confrim", only=[types.CodeActionKind.QuickFix])
    assert plan.apply(fix.edit)
    assert plan.text == FAULTY.replace("confrim", "confirm")
    assert len(await plan.diagnostics()) == 3

    plan.close()
    await eventually(lambda: not plan.editor.published[plan.uri].diagnostics, "they are cleared")


async def test_only_plans_get_lenses_and_diagnostics(project, start_editor):
    boxes = "# Notes\n\n- [ ] One\n  dependsOn: [9]\n- [ ] Two\n"
    others = ["README.md", ".github/PULL_REQUEST_TEMPLATE.md", "docs/shopping.md"]
    plans = ["TODO.md", "docs/plans/next.md", "roadmap/one.md"]
    project.write(dict.fromkeys([*others, *plans], boxes))
    project.write({"docs/shopping.md": "# Shopping\n\n- [ ] One egg\n- [ ] Two pears\n"})
    project.write({"marked.md": f"---\nplanrun: {{}}\n---\n{boxes}"})
    editor = await start_editor(plans=["roadmap/*.md"])
    ignored = [editor.open(name) for name in others]

    for name in [*plans, "marked.md"]:
        plan = editor.open(name)
        await plan.shows("# Notes", "Run plan")
        assert [each.code for each in await plan.diagnostics()] == [
            "no-check",
            "unknown-dependency",
        ]
    for other in ignored:
        assert (await other.lenses(), await other.hints()) == ([], {})
        assert list(await other.code_actions("One")) == []
        assert (other.uri in editor.published, other.state) == (False, None)


async def test_a_box_ticked_by_hand_is_not_shown_as_verified(project, open_plan):
    plan = await open_plan(tasks("shell: `true`", "role: human").replace("[ ]", "[x]", 1))
    await plan.shows("Task 1", "shell · ticked, not verified")
    await plan.shows("Task 2", "manual · open", "Run", "Skip")
    await plan.diagnostics()
    await eventually(lambda: plan.state, "the state arrives")
    first = plan.state.tasks[0]
    assert (first.state, first.verified) == ("done", False)
    assert tuple(first.boxes[0]) == (plan.line_of("Do part 1") + 1, 2, 5, True, False)
    unasked = await plan.code_actions("Task 2", trigger_kind=types.CodeActionTriggerKind.Automatic)
    assert list(unasked) == []

    project.write({"planrun.toml": "paralel = 2\n"})
    plan.save()
    assert "planrun.toml" in (await plan.diagnostic("bad-setting")).message
