import pytest

from planrun.plan.model import TaskSpec
from planrun.plan.prose.commit_messages import commit_message_of
from tests.plan.helpers import section, specs


def block(commands, lead="- [ ] **Step 5: Commit**"):
    return f"{lead}\n\n```bash\n{commands}\n```"


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (block('git add a.py\ngit commit -m "feat: add a"'), "feat: add a"),
        (block("git add -A && git commit -am 'Add \"a\"' && git status"), 'Add "a"'),
        (block('git commit -s -m "Add a" \\\n  -m "For b."  # done'), "Add a\n\nFor b."),
        (block('git commit --message="Add \\"a\\" for $USER"'), 'Add "a" for $USER'),
        (block('git commit -m "Add a\n\n- one\n- two"'), "Add a\n\n- one\n- two"),
        (block('git commit -m "$(cat <<\'EOF\'\nAdd "a"\n\nWhy.\nEOF\n)"'), 'Add "a"\n\nWhy.'),
        (block("git commit -F - <<EOF\nAdd a\nEOF"), "Add a"),
        (block('git add a.md\ngit commit -m "Add a"', "- [ ] Write the docs in `a.md`:"), "Add a"),
        (block('pytest\ngit commit -m "Add a"', "- [ ] Test and commit"), "Add a"),
        ('1. Commit:\n   ```\n   git commit -m "Add a\n\n   Why."\n   ```', "Add a\n\nWhy."),
        ('- [ ] Run `git add . && git commit -m "Add a"`', "Add a"),
        ("- [ ] Commit: `git commit -m 'Add a'`", "Add a"),
        ("Commit: `feat: add a`", "feat: add a"),
        ("**Commit:** feat(a): add it", "feat(a): add it"),
        ("- **Commit message**: Add a", "Add a"),
        ('- [ ] Run the tests and commit with message "Add a, and b"', "Add a, and b"),
        ("Commit message:\n\n```text\nAdd a\n\nWhy.\n```", "Add a\n\nWhy."),
        ("コミットメッセージ: `feat: 追加`", "feat: 追加"),
        (
            block('git commit -m "test: a"') + "\n" + block('git commit -m "feat: a"'),
            "feat: a\n\n- test: a",
        ),
    ],
)
def test_a_message_is_read(body, message):
    assert specs(section(body))[0].commit_message == message


@pytest.mark.parametrize(
    "body",
    [
        block('git commit -m "Release"', "- [ ] Create `scripts/commit.sh`"),
        block('#!/bin/sh\ngit commit -m "Release"', "- [ ] Next"),
        block('git commit -m "Your change"', "Add this to the README:"),
        block('git init\ngit commit -m "First one"', "Run:"),
        block('git commit -m "bad message"', "- [ ] Test the hook"),
        block("cat > a.sh <<'EOF'\ngit commit -m \"Release\"\nEOF", "Run:"),
        block('# git commit -m "Old one"'),
        block('git commit -m "$MESSAGE"'),
        block('git commit -m "feat: <what you did>"'),
        block('git commit --amend -m "Add a"'),
        block('git commit -m "never closed'),
        '```markdown\n```bash\ngit commit -m "Add a"\n```\nCommit: `feat: a`\n```',
        "```python\nrun('git commit -m \"Add a\"')\n```",
        '- [ ] Verify that `git commit -m "bad one"` is refused',
        "Commit: `1a2b3c4`",
        "Commit message: must follow the convention",
        "- [ ] Show the commit message: `Add a`",
        'shell: `git commit -m "Add a"`',
    ],
)
def test_what_is_no_message(body):
    assert specs(section(body))[0].commit_message == ""


@pytest.mark.parametrize(
    "text",
    [
        '<task>\n<action>\nDo a.\ngit add a &amp;&amp; git commit -m "Add a"\n</action>\n</task>',
        '<task>\n  <action>Write a. Commit with message "Add a".</action>\n</task>',
        "<task>\n  <name>A</name>\n  <commit>Add a</commit>\n</task>",
        'Task 1: Make it\n  - CREATE a.py\n  - COMMIT: "Add a"',
        "| TASK-1 | Write a. Commit: `Add a` | |",
    ],
)
def test_a_task_need_not_be_markdown(text):
    assert commit_message_of(TaskSpec("1", "A", text)) == "Add a"
