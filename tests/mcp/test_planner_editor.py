"""A checklist that is open in an editor, on the real language server."""

from planrun.service.chat.planner import Planner
from tests.lsp.editor import Editor, eventually


async def test_changes_reach_a_dirty_buffer_and_the_typing_is_kept(project):
    planner, editor = Planner(project.root, "default"), Editor(project)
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
