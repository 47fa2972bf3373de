import pytest

from planrun.plan.model import TaskSpec
from planrun.plan.prose.criteria import split_criteria
from planrun.plan.prose.orchestration import task_for_an_agent, without_orchestration


@pytest.mark.parametrize(
    "orders",
    [
        "> **For agentic workers:** REQUIRED SUB-SKILL: Use\n> superpowers:executing-plans.",
        "## Execution Handoff\n\nPick one.\n\n1. A subagent for each task\n2. By hand",
        "<execution_context>\n@~/flows/execute.md\n</execution_context>",
        "<output>\nWhen done, write `01-SUMMARY.md`.\n\nList the files.\n</output>",
        "This ExecPlan is a living document. The sections `Progress` and\n`Log` must stay current.",
        "## Tracking\n\n- Mark finished items with `[x]` as you go\n- Commit after each task",
        "**Implementation Note**: Pause here for confirmation from the human.",
        "Create a branch `feat/a` before you start.",
        "Work in a dedicated worktree.",
    ],
)
def test_orders_for_another_tool_are_left_out(orders):
    assert without_orchestration(f"# A\n\nKeep it.\n\n{orders}\n\n## B\nToo.") == (
        "# A\n\nKeep it.\n\n## B\nToo."
    )


def test_the_rest_of_a_paragraph_stays():
    assert without_orchestration("- Use tabs. Commit after each task.") == "- Use tabs."


@pytest.mark.parametrize(
    "text",
    [
        "```markdown\n```sh\nls\n```\n\n\n**Step 5: Commit**\nREQUIRED SUB-SKILL: one\n```",
        "Add this header to `SKILL.md`:\n\n> **For Claude:** REQUIRED SUB-SKILL: superpowers:a",
        'Create `ship.sh`:\n\n```sh\ngit add .\ngit commit -m "Ship"\ngit push\n```',
        "<output>\nA table of totals.\n</output>",
        "The tool does this:\n\n1. Create a branch\n2. Commit the changes\n3. Push",
        "- Mark completed items with `[x]` in the list view",
        "- Keep the progress bar up to date",
        "## Execution options\n\n`--fast` skips the cache.",
    ],
)
def test_requirements_and_samples_stay(text):
    text = f"### Task 1: A\n\n{text}"
    assert without_orchestration(text) == text == task_for_an_agent(TaskSpec("1", "A", text))


def test_a_task_loses_its_git_commands_and_keeps_the_others():
    commit = 'git add a\ngit commit -m "Add a\n\nWhy."'
    text = f"### A\n\nRun:\n```sh\nmake\n{commit}\n```\n\n**Step 2: Commit**\n\n```\n{commit}\n```"
    assert task_for_an_agent(TaskSpec("1", "A", text)) == "### A\n\nRun:\n```sh\nmake\n```"


def test_criteria_are_parted_from_the_background():
    phases = "## One\n### Done when\na\n## Two\n### Done when\nb"
    criteria = "## Success Criteria\n### Manual\n- [ ] c\n<verification>\nd\n</verification>"
    assert split_criteria(f"{criteria}\n{phases}") == (phases, criteria)
    assert split_criteria("a\n<success_criteria>b</success_criteria>\n\nc")[0] == "a\n\nc"
