"""A task is never cut short in silence."""

import pytest

from planrun.plan.parse import Parser, parse
from tests.plan.helpers import assert_fix, assert_reports

PLAN = "### Task 1: A\n- [ ] Step 1: a\n\n{}\n\n- [ ] Step 2: b\n\n### Task 2: B\n- [ ] c\n"
NESTED = [
    "```markdown\n```sh\nx\n```\n## Push\n- [ ] sample\n```",
    "```markdown\nIt prints:\n```\n# x\n```\n\n## Push\n```",
    "```md\n```md\n```sh\nx\n```\n```\n## Push\n```",
    '```python\nHELP = """\n```sh\nx\n```\n# Push\n"""\n```',
    "```\nRun:\n```sh\nx\n```\n## Push\n```",
]


def steps(text):
    return [len(task.spec.steps) for task in parse(text).tasks]


@pytest.mark.parametrize("sample", NESTED)
def test_nested_fences_are_read_as_meant(sample):
    text = PLAN.format(sample)
    assert (steps(text), parse(text).prose) == ([2, 1], "")
    assert_reports(text, ("warning", "nested-fence", sample.partition("\n")[0]))
    parser = Parser()
    for each in (text, text.replace("x\n```\n", "x\n"), text):
        assert parser.parse(each).plan == parse(each)


def test_the_fix_makes_other_tools_agree():
    assert_fix(PLAN.format(NESTED[0]), PLAN.format(f"`{NESTED[0]}`"))


def test_fences_side_by_side_stay_apart():
    text = PLAN.format("```markdown\nx\n\n```\nThen:\n\n```\ny\n```\n\n```sh\nz\n```")
    assert (steps(text), parse(text).diagnostics) == ([2, 1], ())


@pytest.mark.parametrize("stray", ["## Usage\nWords.", "# install it\nmake", "Words\n---"])
def test_a_task_goes_on_past_a_stray_heading(stray):
    assert (steps(PLAN.format(stray)), parse(PLAN.format(stray)).prose) == ([2, 1], "")


def test_a_nesting_that_does_not_pair_up_is_reported():
    text = "### Task 1: A\n- [ ] a\n\n```md\n```sh\nx\n```\n## Push\n```\ny\n```\n"
    text += "### Task 2: B\n- [ ] b\n"
    assert_reports(text, ("warning", "hidden-steps", "```md"))
