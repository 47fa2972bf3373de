"""A checklist's file is the user's too, on disk and in an editor's buffer."""

import pytest

from planrun.errors import PlanrunError
from planrun.plan.edits.patch import apply_edits
from planrun.plan.parse import parse
from planrun.service.chat.checklist.api import ChatChecklist
from planrun.service.chat.checklist.editor_buffer import ChecklistBuffer

FIRST = "# Greet\n\n- [ ] Write\n- [ ] Test\n"
SECOND = "# Part\n\n- [ ] Wave\n"


@pytest.fixture
def planner(tmp_path):
    planner = ChatChecklist(tmp_path, "default")
    planner.update("Greet", ["Write", "Test"])
    return planner


@pytest.fixture
def path(tmp_path, planner):
    return tmp_path / ".planrun/plans/default.md"


def copies(root):
    return [path.read_text() for path in root.glob(".planrun/planner/earlier/*")]


def states(planner):
    return [step.state for step in planner.status().steps]


class Held:
    """The file in an editor, driven as the language server drives it."""

    def __init__(self, path):
        self.path, self.text, self.buffer = path, path.read_text(), ChecklistBuffer.of(path)

    def catch_up(self):
        self.buffer.look_at_disk()
        while edits := self.buffer.next_edits(parse(self.text)):
            self.text = apply_edits(self.text, edits)
        return self.text

    def save(self):
        self.catch_up()
        self.path.write_text(self.text)
        self.buffer.look_at_disk()


def test_the_file_is_an_ordinary_plan_that_git_ignores(project):
    planner = ChatChecklist(project.root, "default")
    assert not planner.status().exists
    assert not (project.root / ".planrun").exists()
    planner.update("Greet", ["Write", "Test"])
    planner.complete(1)
    path = planner.start(2).path
    assert project.read(path) == "# Greet\n\n- [x] Write\n- [-] Test\n"
    project.planrun("lint", path)
    assert project.is_clean()


def test_the_users_edits_and_ticks_count_and_every_other_byte_stays(planner, path):
    edited = "\ufeff# Mine\r\n\r\nProse.\r\n\r\n* [X] Plan\r\n* [-] Write\r\n  check: `true`\r\n"
    edited += "* [ ] Test\r\n  * [ ] Twice"
    path.write_bytes(edited.encode())
    assert states(planner) == ["completed", "in_progress", "pending"]
    planner.start(3)
    planner.complete(3)
    wanted = edited.replace("[ ]", "[X]").replace("[-]", "[ ]")
    assert path.read_bytes() == wanted.encode()


@pytest.mark.parametrize(
    "remove", [ChatChecklist.delete, lambda planner: planner.update("A", ["B"])]
)
def test_what_the_user_wrote_outlives_the_plan(tmp_path, planner, path, remove):
    planner.complete(1)
    remove(planner)
    assert copies(tmp_path) == []
    path.write_text(f"{FIRST}\nMy notes.\n")
    assert "their version is kept as .planrun/planner/earlier/default-" in remove(planner).note
    assert copies(tmp_path) == [f"{FIRST}\nMy notes.\n"]


@pytest.mark.parametrize(
    ("content", "said"), [(b"\0\0", "mend or remove it"), (b"### Task 1: Go\n", "has no box")]
)
def test_a_file_that_cannot_take_a_tick_is_left_alone(planner, path, content, said):
    path.write_bytes(content)
    with pytest.raises(PlanrunError, match=said):
        planner.complete(1)
    assert path.read_bytes() == content


def test_a_link_leads_no_write_out_of_the_project(tmp_path):
    for name in ("project/.planrun", "elsewhere"):
        (tmp_path / name).mkdir(parents=True)
    (tmp_path / "project/.planrun/plans").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(PlanrunError, match="is a link"):
        ChatChecklist(tmp_path / "project", "default").update("Greet", ["Write"])
    assert list((tmp_path / "elsewhere").iterdir()) == []


def test_a_tick_goes_into_an_unsaved_buffer_once_and_not_to_the_disk(planner, path):
    held = Held(path)
    held.text = FIRST.replace("- [ ] Write", "- [ ] Typed\n- [ ] Write")
    planner.complete(1)
    planner.start(2)
    assert (states(planner), path.read_text()) == (["completed", "in_progress"], FIRST)
    assert held.catch_up() == "# Greet\n\n- [ ] Typed\n- [x] Write\n- [-] Test\n"
    held.text = held.text.replace("[x]", "[ ]")
    held.save()
    held.buffer.close()
    assert states(planner) == ["pending", "pending", "in_progress"]


def test_a_new_plan_replaces_a_clean_buffer_at_once(tmp_path, planner, path):
    held = Held(path)
    planner.update("Between", ["Nod"])
    held.catch_up()
    planner.update("Part", ["Wave"])
    assert (held.catch_up(), path.read_text(), copies(tmp_path)) == (SECOND, FIRST, [])
    held.text += "- [ ] Typed\n"
    held.save()
    held.buffer.close()
    assert path.read_text() == f"{SECOND}- [ ] Typed\n"


def test_a_new_plan_waits_until_the_users_typing_is_saved_and_keeps_it(tmp_path, planner, path):
    held = Held(path)
    typed = held.text = f"{FIRST}\nHalf a thou"
    assert "once they have saved" in planner.update("Part", ["Wave"]).note
    assert planner.complete(1).title == "Part"
    assert (held.catch_up(), path.read_text()) == (typed, FIRST)
    held.save()
    assert (held.catch_up(), copies(tmp_path)) == (SECOND.replace("[ ]", "[x]"), [typed])
    held.buffer.close()


def test_changes_that_were_never_saved_reach_the_disk_when_the_last_editor_closes(planner, path):
    one, other = Held(path), Held(path)
    planner.complete(2)
    one.catch_up()
    one.buffer.close()
    assert path.read_text() == FIRST
    other.buffer.close()
    assert path.read_text() == FIRST.replace("[ ] Test", "[x] Test")


def test_a_copy_that_the_user_took_back_or_wrote_in_is_not_counted_on(tmp_path, planner, path):
    mine = f"{FIRST}\nMy notes.\n"
    path.write_text(mine)
    planner.delete()
    [copy] = tmp_path.glob(".planrun/planner/earlier/*")
    copy.rename(path)
    planner.update("Part", ["Wave"])
    assert copies(tmp_path) == [mine]

    copy.write_text("Second thoughts.\n")
    path.write_text(mine)
    planner.delete()
    assert sorted(copies(tmp_path)) == [mine, "Second thoughts.\n"]


def test_a_step_that_the_user_skipped_or_took_is_not_the_agents(planner, path):
    path.write_text("- [ ] Write\n  skip: not now\n- [ ] Test\n- [ ] Sign\n  role: human\n")
    view = planner.status()
    assert (view.pending, view.skipped, view.note) == (2, 1, "Next is step 2: Test")
    for move in (planner.start, planner.complete):
        for step, said in ((1, "has skipped step 1"), (3, "the user's own")):
            with pytest.raises(PlanrunError, match=said):
                move(step)
    planner.complete(2)
    assert states(planner) == ["skipped", "completed", "pending"]


def test_starting_a_step_keeps_the_ticks_inside_it(planner, path):
    path.write_text("### Task 1: Write\n- [x] Draft\n- [ ] Polish\n")
    assert planner.start(1).in_progress == 1
    assert path.read_text() == "### Task 1: Write\n- [x] Draft\n- [-] Polish\n"
