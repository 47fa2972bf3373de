"""Dialects whose tasks are too small for the whole suite each."""

from tests.support.sample_plans import SPECKIT

KIRO = """\
# Implementation Plan

- [ ] 1. Model
- [ ] 1.1 Add the model
  - _Requirements: 1.1_
- [ ]* 1.2 Add property tests
  - _Requirements: 1.2_
- [ ] 2. Checkpoint - Ensure all tests pass
  - Ensure all tests pass, ask the user if questions arise.
"""


def test_a_phase_runs_by_itself_and_its_checks_wait_for_its_end(project):
    project.agent('touch "f$PLANRUN_TASK"')
    project.commit({"spec/tasks.md": SPECKIT, "spec/spec.md": "", "spec/contracts/api.yaml": ""})
    phase = project.planrun("show").partition("(phase ")[2].partition(")")[0]

    said = project.planrun("run", "--task", phase, "--check", 'ls f* >> "$OUT/checked" || true')

    assert project.lines_in("checked") == ["fT001", "fT002"]
    assert "T001: warning" in said
    assert "checks deferred" in said
    assert project.states() == ["done", "done", "pending"]
    assert "- spec/contracts/api.yaml\n- spec/spec.md" in project.prompt("T001")


def test_a_checkpoint_needs_no_agent_and_an_optional_task_waits_for_its_own_run(project):
    project.agent('touch "f$PLANRUN_TASK"')
    project.run(KIRO, "--check", "true")

    assert (project.ticks(), project.view().state, project.is_clean()) == (
        "xx x",
        "completed",
        True,
    )
    assert project.git("ls-files").split()[2:] == ["f1.1"]
    project.run(None, "--task", "1.2", "--check", "true")
    assert "- [x]* 1.2" in project.read()


def test_a_checkpoint_that_fails_goes_to_an_agent(project):
    project.agent('if [ "$PLANRUN_TASK" = 2 ]; then touch green; else touch a; fi')
    plan = KIRO.replace("pass\n", "pass\n  - check: `test -e green`\n", 1)
    project.run(plan, "--check", "true")

    assert "`test -e green` failed" in project.prompt(2, attempt=2)


def test_a_phase_whose_last_task_is_ticked_is_still_checked(project):
    project.agent("touch broken", settings="retries = 0")
    project.run(SPECKIT.replace("[ ] T002", "[x] T002"), "--check", "test ! -e broken", code=1)

    assert project.states() == ["failed", "done", "waiting"]
