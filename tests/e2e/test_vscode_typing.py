"""Ticks, and a person who types in the plan meanwhile, in real VS Code."""

import random
import re

import pytest
from playwright.sync_api import expect

from tests.e2e.vscode_lag import Lag
from tests.support.machine import wait_for
from tests.support.project import held_until, tasks

pytestmark = pytest.mark.timeout(600)

# Small lines keep the whole plan on the screen, which is all of the buffer that a test can see.
SMALL = {"editor.fontSize": 7, "editor.lineHeight": 8, "files.hotExit": "onExitAndWindowClose"}


def with_notes(*bodies, **options):
    return tasks(*bodies, **options).replace("# Plan\n", "# Plan\nNotes:\n")


def held(count):
    return [f"shell: `{held_until(f'go{n}')}; touch {n}`" for n in range(count)]


def notes(code):
    return re.search(r"(?s)Notes:(.*?)\n\n### Task 1", code.editor_text())[1]


def shows(code, text, ticks):
    wait_for(
        lambda: (notes(code), code.editor_text().count("[x]")) == (text, ticks),
        f"the notes are {text!r}, with {ticks} ticks",
    )


@pytest.mark.parametrize("autosave", ["off", pytest.param("afterDelay", marks=pytest.mark.extra)])
def test_undo_and_redo_reach_the_typing_at_any_moment_of_a_run(project, launch, autosave):
    count, chance = 10, random.Random(autosave)
    plan = with_notes(*held(count))
    project.commit({"PLAN.md": plan, "other.txt": "other\n"})
    code = launch(
        settings={**SMALL, "files.autoSave": autosave, "workbench.editor.enablePreview": False}
    )
    code.page.set_viewport_size({"width": 1500, "height": 1100})
    code.open(project.root, "PLAN.md")
    code.page.locator(".explorer-item", has_text="other.txt").click()
    code.wait_for_line("other")
    code.click_tab("PLAN.md")
    code.click_lens("Run plan")

    def type_word(word):
        code.click_line("Notes:")
        code.type(f"\n{word}")

    # First the plainest case, each step on its own.
    type_word("typo")
    if autosave != "off":
        wait_for(lambda: "typo" in project.read(), "it is saved")
    project.release("go0")
    shows(code, "\ntypo", 1)
    code.press("ControlOrMeta+Z")
    shows(code, "", 1)
    project.release("go1")
    shows(code, "", 2)
    code.press("ControlOrMeta+Shift+Z")
    shows(code, "\ntypo", 2)
    project.release("go2")
    shows(code, "\ntypo", 3)
    code.run_command("Undo")
    shows(code, "", 3)

    # A tick within what is undone goes with it, and is made again.
    code.click_line("Do part 4")
    for keys in ("Shift+Home", "ControlOrMeta+X"):
        code.press(keys)
    project.release("go3")
    code.wait_for_lens("Changes", above="Task 4")
    code.press("ControlOrMeta+Z")
    shows(code, "", 4)
    code.reload()
    code.wait_for_status("Plan")

    # `past` has the notes after every key, since a save may split a word in two.
    past, future, now, released = [], [], "", 4
    moves = ["type"] * 9 + ["undo"] * 8 + ["redo"] * 6 + ["save"] * 3 + ["switch"] * 3
    moves += ["reload"] + ["tick"] * (count - released)
    chance.shuffle(moves)
    for number, move in enumerate(moves):
        if move == "type":
            word = f"\nword{number}"
            type_word(word[1:])
            past += [word[:length] + now for length in range(len(word))]
            future, now = [], word + now
        elif move == "undo" and past:
            future.append(now)
            code.press("ControlOrMeta+Z")
            wait_for(lambda old=now: notes(code) != old, f"move {number} undoes something")
            now = notes(code)
            del past[past.index(now) :]
        elif move == "redo" and future:
            past.append(now)
            now = future.pop()
            code.press("ControlOrMeta+Shift+Z")
        elif move == "save":
            code.press("ControlOrMeta+S")
        elif move == "switch":
            code.click_tab("other.txt")
            code.click_tab("PLAN.md")
        elif move == "reload":
            code.reload()
            code.wait_for_status("Plan")
            code.click_line("Notes:")
            past, future = [], []
        elif move == "tick":
            project.release(f"go{released}")
            released += 1
            wait_for(lambda n=released: project.view().accepted == n, "the task is accepted")
        wait_for(lambda text=now: notes(code) == text, f"move {number}, {move}, gives {now!r}")

    code.wait_for_status(f"completed · {count}/{count}")
    shows(code, now, count)
    code.save()
    whole = plan.replace("Notes:", f"Notes:{now}").replace("[ ]", "[x]")
    wait_for(lambda: project.read() == whole, "every character and every tick is saved")
    assert (code.notifications(), project.read("other.txt")) == ([], "other\n")
    assert project.git("show", "main:PLAN.md").count("[x]") == count


@pytest.mark.extra
def test_a_save_reaches_the_plan_alone_and_all_of_it(project, launch):
    steps = [f"dependsOn: []\n{step}" for step in held(2)]
    plan = with_notes(*steps, "dependsOn: []\nshell: `false`", "confirm: yes\nshell: `true`")
    project.commit({"PLAN.md": plan.replace("Notes:", "Notes:  ")})
    code = launch(settings=SMALL)
    lag = Lag(code)
    code.open(project.root, "PLAN.md")
    code.page.locator(".tab").dblclick()
    code.click_lens("Run plan")
    code.click_lens("shell · failed", above="Task 3")
    code.wait_for_line("failed:")
    code.click_tab("PLAN.md")

    # The log comes to the front between a tick and its save.
    with lag.holding():
        project.release("go0")
        lag.deliver_until(lambda: "[x]" in code.editor_text())
        code.click_tab("task-3.log")
    wait_for(lambda: project.ticks() == "x   ", "the tick is saved")
    expect(code.page.locator(".quick-input-widget")).to_be_hidden()
    code.click_tab("PLAN.md")

    # A mend is typed while the next tick is being saved.
    code.click_line("`false`")
    with lag.holding():
        project.release("go1")
        lag.deliver_until(lambda: project.ticks() == "xx  ")
        code.press("ArrowLeft")
        code.type(" || true")
    code.wait_for_marks(["done", "done", "failed", "waiting"])
    code.click_lens("Retry", above="Task 3")
    code.wait_for_marks(["done", "done", "done", "needs_approval"])
    wait_for(lambda: project.ticks() == "xxx ", "the ticks are saved")

    # The run ends, with a skip, while the window is away with unsaved text.
    code.click_line("Notes:")
    code.type("unsaved")
    code.click_lens("Skip", above="Task 4")
    code.answer("not now", prompt="Why skip this task?")
    code.wait_for_line("skip: not now")
    code.reload()
    code.wait_for_line("unsaved")
    code.wait_for_status("completed")
    code.click_line("Notes:")
    code.save()
    assert "Notes:  unsaved" in project.read()
    assert (project.read().count("skip: not now"), project.ticks()) == (1, "xxx ")
    assert code.notifications() == []


def test_a_plan_is_not_reformatted_and_half_a_line_raises_nothing(project, launch):
    plan = with_notes(*held(2), "confirm: yes\nshell: `true`").replace("Notes:", "Notes:  ")
    project.commit({"PLAN.md": plan})
    tidy = {"files.autoSave": "afterDelay", "files.trimTrailingWhitespace": True}
    code = launch(settings={**SMALL, **tidy})
    lag = Lag(code)
    code.open(project.root, "PLAN.md")
    code.click_lens("Run plan")
    code.click_line("Do part 1")
    # The tick comes by a reload, and the typing starts before the cursor is back in its line.
    with lag.holding():
        project.release("go0")
        lag.deliver_up_to("selectionStartLineNumber")
        shows(code, "  ", 1)
        assert project.read() == plan.replace("[ ]", "[x]", 1)
        code.type("ab")
    code.type("c")
    code.wait_for_line("Do part 1abc")
    code.type("!")
    code.wait_for_line("Do part 1abc!")
    assert "Do part 1abc!\n\n### Task 2" in code.editor_text()

    code.click_line("confirm: yes")
    code.type("\nrisk: hi")
    code.wait_for_status("needs you")
    project.release("go1")
    code.wait_for_lens("1/3 · waiting")
    code.show_notifications()
    assert code.notifications() == []
    code.press("Escape")

    code.click_line("risk: hi")
    code.type("gh")
    gate = code.notification("It is high-risk")
    project.act("approve", "3")
    expect(gate).to_have_count(0)
    code.wait_for_status("completed")
    code.show_notifications()
    assert code.notifications() == []
