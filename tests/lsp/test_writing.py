"""Completion, navigation and the outline, as an editor asks for them."""

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

HOSTILE = "<b>Bold</b> [x](command:planrun.run) $(trash)"
PLAN = f"""\
# Plan

## Phase 1: Build

### Task 1: {HOSTILE}
- [x] Do it

### 😀 Task 2: Second
dependsOn: [é, 1]
agent:
sh

- [ ] Do it too

## Execution Notes

- A note
"""
DECLARED = types.ReferenceContext(include_declaration=True)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
async def test_ids_are_followed_found_and_renamed(open_plan, encoding):
    plan = await open_plan(PLAN, encoding=encoding)
    [target] = await plan.ask("definition", "é, |1")
    assert target.range.start == plan.position_of("Task |1")
    uses = await plan.ask("references", "Task |1", context=DECLARED)
    assert [use.range.start for use in uses] == [target.range.start, plan.position_of("é, |1")]
    assert await plan.ask("definition", "Do it too") is None

    assert plan.text_in(await plan.ask("prepareRename", "😀 Task |2")) == "2"
    assert plan.apply(await plan.ask("rename", "é, |1", new_name="1.5"))
    assert plan.text == PLAN.replace("Task 1", "Task 1.5").replace("é, 1", "é, 1.5")
    with pytest.raises(JsonRpcException, match="`2` is taken"):
        await plan.ask("rename", "Task |1", new_name="2")
    with pytest.raises(JsonRpcException, match="`phase-1` is not written out"):
        await plan.ask("prepareRename", "Phase 1")


async def test_completion_and_outline_keep_titles_as_text(project, open_plan):
    project.user_settings('[agents.mine]\nprotocol = "command"\ncommand = ["true"]\n')
    plan = await open_plan(PLAN)
    inert = HOSTILE.replace("$(", "$\u200b(")

    shell, *_ = await plan.ask("completion", "\nsh|")
    assert (plan.text_in(shell.text_edit.range), shell.text_edit.new_text) == ("sh", "shell: `$0`")
    agents = [item.text_edit.new_text for item in await plan.ask("completion", "agent:|")]
    assert agents[0] == " mine" and " claude" in agents
    ids = await plan.ask("completion", "dependsOn: [|")
    assert [(i.label, i.detail) for i in ids] == [("1", inert), ("phase-1", "Phase 1: Build")]

    [phase] = await plan.ask("documentSymbol")
    names = [symbol.name for symbol in (phase, *phase.children)]
    assert names == ["Phase 1: Build", f"1 {inert}", "2 Second"]
    assert phase.children[1].selection_range.start == plan.position_of("### 😀")
    assert plan.text_in(phase.range).endswith("Do it too\n")
    folds = [(fold.start_line, fold.end_line) for fold in await plan.ask("foldingRange")]
    assert folds == [(2, 12), (4, 5), (7, 12), (14, 16)]


async def test_a_plain_editor_gets_plain_forms_and_other_files_get_nothing(project, open_plan):
    plan = await open_plan(PLAN, rich=False, redraws_hints=False)
    assert list((await plan.hints()).values()) == ["ticked, not verified", "agent"]
    symbols = [(each.name, each.container_name) for each in await plan.ask("documentSymbol")]
    assert symbols[1] == (f"1 {HOSTILE}", "Phase 1: Build")
    assert (await plan.ask("completion", "\nsh|"))[0].text_edit.new_text == "shell: `"
    hover = await plan.ask("hover", "Task 1")
    assert (hover.contents.kind, hover.contents.value.split("\n")[0]) == ("plaintext", HOSTILE)

    project.write({"README.md": PLAN})
    other = plan.editor.open("README.md")
    replies = [
        await other.ask("documentSymbol"),
        await other.ask("foldingRange"),
        await other.ask("completion", "\nsh|"),
        await other.ask("hover", "Task 1"),
        await other.ask("definition", "é, |1"),
        await other.ask("references", "Task |1", context=DECLARED),
        await other.ask("prepareRename", "Task |1"),
        await other.ask("rename", "Task |1", new_name="5"),
    ]
    assert replies == [None] * 8
