import pytest

from tests.plan.helpers import specs


def step(text):
    return specs(f"### Task 1: A\n\n- [ ] Write it\n- [ ] {text}\n")[0].steps[1]


@pytest.mark.parametrize(
    "text",
    [
        "**Step 5: Commit**",
        "Paso 4: hacer commit",
        "Schritt 3: Änderungen committen",
        "步骤 5：提交",
        "ステップ 5: コミット",
        "Шаг 5: Коммит",
        "Stage and commit the changes",
        "Commit: `feat: add a, b and c`",
        "Commit with a descriptive message",
        'Run `git add . && git commit -m "Add a"`',
        'Commit the parser\n  ```sh\n  git commit -m "Add it"\n  ```',
        "Create a feature branch",
        "Tick the boxes",
        "Mark the tasks as done in this plan",
    ],
)
def test_planruns_steps(text):
    assert (step(text).by_planrun, step(text).manual) == (True, False)


@pytest.mark.parametrize(
    "text",
    [
        "Push",
        "Step 6: Commit and push",
        "Paso 6: commit y push",
        "Push the branch to origin",
        "Push to GitHub",
        "Publish the changes to draft PR #12",
        "Update the changelog and open a pull request",
        "Create PR against `main`",
        "Run `gh pr create --fill`",
        "Finish\n  ```sh\n  git commit -m x && git push -u origin HEAD\n  ```",
    ],
)
def test_a_push_is_a_persons(text):
    assert (step(text).by_planrun, step(text).manual) == (False, True)


@pytest.mark.parametrize(
    "text",
    [
        "Commit the transaction after the insert",
        "Commit hash is shown in the footer",
        "Commit-reveal works",
        "Run the tests and commit",
        "提交表单",
        "Push notifications reach the phone",
        "Push the item onto the stack",
        "Implement commit and push",
        "Create a PR template",
        "Create a worktree",
        "Write `ship.sh`\n  ```sh\n  git push\n  ```",
    ],
)
def test_other_steps_are_the_agents(text):
    assert (step(text).by_planrun, step(text).manual) == (False, False)


def test_a_task_that_only_commits_or_pushes_needs_no_agent():
    found = specs("- [ ] Write it\n- [ ] Commit the changes\n- [ ] Push and open a PR\n")
    assert [(spec.kind, spec.checkpoint) for spec in found] == [
        ("agent", False),
        ("agent", True),
        ("manual", False),
    ]


def test_a_shell_step_does_its_own_push():
    [spec] = specs("- [ ] Push\n  shell: `git push`\n  where: checkout\n")
    assert (spec.kind, spec.steps[0].manual) == ("shell", False)
