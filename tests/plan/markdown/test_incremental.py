"""A parse that builds on an earlier one must not differ from a fresh one."""

import random

import pytest

from planrun.plan.parse import Parser
from tests.plan.samples import INDENTS, LINES, MARKDOWN
from tests.support.project import tasks

MORE_LINES = [
    "skip: later", "## Execution Notes", "<!-- planrun closed the block above -->", "...", "<pre>",
    "- - [ ] twice", "- ```", "> ```", "dependsOn: [2, 3]", "role: human", "# Manual testing",
    "These tests must fail", "## Tests", "todos: [{id: a, status: pending}]", "> " * 51 + "deep",
]  # fmt: skip
SECTIONS = tasks(
    *(f"dependsOn: [{n}]\nskip: no\nshell:\n```sh\nmake\n```" for n in range(1, 4)),
    *("- check: `a`\n- files: a.py" for _ in range(4)),
    settings={"retries": 1},
)
STARTS = [*MARKDOWN.values(), SECTIONS]


def any_lines(chance, most):
    picked = chance.choices([*LINES, *MORE_LINES], k=chance.randint(0, most))
    return [chance.choice(INDENTS) + line for line in picked]


def edited(chance, text):
    lines = text.split("\n")
    at = chance.randrange(len(lines) + 1)
    lines[at : at + chance.choice([0, 0, 1, 1, 3])] = any_lines(chance, 2)
    text = "\n".join(lines)
    if chance.random() < 0.05:
        return text[1:] if text.startswith("\ufeff") else f"\ufeff{text}"
    return text


@pytest.mark.parametrize("seed", range(10))
def test_every_edit_reads_as_a_fresh_parse_does(seed):
    chance = random.Random(seed)
    for _ in range(12):
        noise = "\n".join(any_lines(chance, 40))
        parser, text = Parser(), chance.choice([noise, chance.choice(STARTS) * 3])
        parsed = parser.parse(text)
        for _ in range(12):
            before, text = parsed, edited(chance, text)
            while chance.random() < 0.4:
                # An editor may ask for the outline alone, several edits in a row.
                parser.skeleton(text)
                text = edited(chance, text)
            parsed, fresh = parser.parse(text), Parser().parse(text)
            assert parsed.skeleton.whole == fresh.skeleton.whole, (before.plan.text, text)
            assert parsed.plan == fresh.plan, (before.plan.text, text)
            assert parsed.drafts == fresh.drafts, (before.plan.text, text)
        # Neither has the earlier one been changed by what was built on it.
        assert before.skeleton.whole == Parser().parse(before.plan.text).skeleton.whole


def test_tasks_away_from_the_edit_are_not_read_again():
    parser = Parser()
    before = parser.parse(tasks(*["shell: `true`"] * 9))
    after = parser.parse(before.plan.text.replace("Do part 5", "Do part 5\n- [ ] More"))
    pairs = zip(before.plan.tasks, after.plan.tasks, strict=True)
    assert [new.id for old, new in pairs if new.spec is not old.spec] == ["5"]
