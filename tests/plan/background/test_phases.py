import pytest

from planrun.plan.background.phases import split_by_phase
from planrun.plan.parse import Parser

SHAPES = {
    "spec-kit": "## Phase {n}: Part\n\n{prose}\n\n- [ ] T0{n}1 One\n- [ ] T0{n}2 Two\n",
    "openspec": "## {n}. Part\n\n{prose}\n\n- [ ] {n}.1 One\n- [ ] {n}.2 Two\n",
    "kiro": "- [ ] {n}. {prose}\n  - [ ] {n}.1 One\n  - [ ] {n}.2 Two\n",
    "sections": "## Chunk {n}\n\n{prose}\n\n### Task {n}1: One\n- [ ] a\n\n"
    "### Task {n}2: Two\n- [ ] b\n",
    "table": "## Phase {n}\n\n{prose}\n\n| Task | Description | Completed |\n| - | - | - |\n"
    "| TASK-0{n}1 | One | |\n| TASK-0{n}2 | Two | |\n",
}


def split(shape="spec-kit", proses=("About apples.", "About pears."), end=""):
    phases = (SHAPES[shape].format(n=n, prose=prose) for n, prose in enumerate(proses, 1))
    parsed = Parser().parse("# Fruit\n\nUse tabs.\n\n" + "\n".join(phases) + end)
    prose = split_by_phase(parsed)
    held = (prose.phases_of[task.id] for task in parsed.plan.tasks)
    return prose, ["\n".join(prose.of_phases[at] for at in each) for each in held]


@pytest.mark.parametrize("shape", SHAPES)
def test_a_phases_prose_is_for_its_own_tasks(shape):
    prose, own = split(shape)

    assert prose.plan_wide == "# Fruit\n\nUse tabs."
    found = [("apples" in text, "pears" in text) for text in own]
    assert found == [(True, False)] * 2 + [(False, True)] * 2


@pytest.mark.parametrize(
    "end",
    [
        "\n### Constraints\n\nNo new packages.\n",
        "\n### Notes\n\nNo new packages.\n",
        "\n---\n\nNo new packages.\n",
    ],
)
def test_what_is_for_the_whole_plan_may_stand_in_its_last_phase(end):
    assert "No new packages." in split(end=end)[0].plan_wide


def test_a_phase_may_speak_for_every_task():
    proses = ("Every task keeps the old API.", "All tasks in this phase use SQL.")

    assert split(proses=proses)[0].for_every_task == (proses[0],)


def test_what_a_phase_says_for_every_task_keeps_its_list():
    proses = ("**Every task keeps to these:**\n\n- No SQL\n- No globals\n\nAbout apples.", "")

    assert split(proses=proses)[0].for_every_task == (
        "**Every task keeps to these:**\n- No SQL\n- No globals",
    )


def test_a_checkpoint_after_the_last_subsection_is_for_the_whole_phase():
    end = "\n### Extras\n\nOnly extras.\n\n- [ ] T099 Last\n\n**Checkpoint**: Pears work.\n"
    own = split(end=end)[1]

    assert ["Pears work" in text for text in own] == [False, False, True, True, True]
    assert ["Only extras" in text for text in own] == [False] * 4 + [True]
