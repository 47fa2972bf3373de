"""A checklist that is open in an editor, on the real language server."""

from contextlib import closing

from planrun.runtime.runs.repository import Repository
from planrun.service.chat.checklist.api import ChatChecklist
from planrun.service.editor.buffer import Buffer
from tests.lsp.editor import Editor, eventually


async def test_changes_reach_a_dirty_buffer_and_the_typing_is_kept(project):
    planner, editor = ChatChecklist(project.root, "default"), Editor(project)
    name = planner.update("Greet", ["Write", "Test"]).path
    await editor.start()
    try:
        plan = editor.open(name)
        await plan.shows("# Greet", "Run plan")
        plan.replace("# Greet\n", "# Greet\n\nTyped.\n")
        planner.complete(1)
        planner.start(2)
        await plan.until_ticks("x-")
        assert project.ticks(name) == "  "

        planner.update("Part", ["Wave"])
        typed = plan.text
        plan.save()
        await eventually(lambda: plan.text == "# Part\n\n- [ ] Wave\n", "the new plan arrives")
        [copy] = project.root.glob(".planrun/planner/earlier/*")
        assert copy.read_text() == typed
    finally:
        await editor.stop()
    assert project.read(name) == "# Part\n\n- [ ] Wave\n"


def test_ticks_that_a_run_still_owes_do_not_fall_on_the_next_checklist(project):
    project.agent("touch work", settings='review = "off"\nchecks = ["true"]')
    planner = ChatChecklist(project.root, "default")
    name = planner.update("Greet", ["Write"]).path
    with closing(Repository.at(project.root)) as repository:
        unsaved = Buffer(project.root / name, repository, restores=False)
        project.planrun("run", name)
        assert project.ticks(name) == " "
        planner.update("Greet", ["Write"])
        unsaved.close(text_is_gone=True)
    assert project.ticks(name) == " "
