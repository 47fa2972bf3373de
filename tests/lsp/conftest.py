import pytest

from tests.lsp.editor import Editor


@pytest.fixture
async def start_editor(project, capfd):
    editors = []

    async def start(**options):
        editors.append(Editor(project, **options))
        await editors[-1].start()
        return editors[-1]

    yield start
    for editor in editors:
        await editor.stop()
    assert "Traceback" not in capfd.readouterr().err


@pytest.fixture
def open_plan(project, start_editor):
    """Commits the text as PLAN.md, and gives its buffer in a new editor."""

    async def open_plan(text, **options):
        project.commit({"PLAN.md": text}, "Add the plan")
        return (await start_editor(**options)).open()

    return open_plan
