import json

import pytest

from tests.support.project import tasks


@pytest.mark.extra
@pytest.mark.timeout(900)
def test_a_healthy_plan_of_300_tasks_finishes(project):
    checks = ("\ncheck: `test -s log`" if n % 10 == 0 else "" for n in range(300))
    project.run(tasks(*(f"shell: `echo {n} >> log`{check}" for n, check in enumerate(checks))))

    assert project.read("log").split() == [str(n) for n in range(300)]
    assert (project.ticks(), project.is_clean()) == ("x" * 300, True)
    assert len(json.loads(project.planrun("status", "--json"))["runs"][0]["tasks"]) == 300


@pytest.mark.extra
def test_in_the_ai_mode_the_advice_applies_in_time_and_no_advice_is_a_denial(project):
    script = {
        "advisor:1": [{"say": "ALLOW: the task needs it"}],
        "advisor:2": [{"say": "Who can say?"}],
        "*": [{"sh": "touch f$PLANRUN_TASK"}, {"run": "touch asked$PLANRUN_TASK"}],
    }
    project.acp_agent(script, 'timeout = "25s"\nretries = 0')
    project.run(tasks("check: `true`", "dependsOn: []\ncheck: `true`"), "--approval", "ai")

    assert project.git("ls-files").split()[2:] == ["asked1", "f1", "f2"]
    assert sorted(project.decisions()) == [
        "Task 1: allowed by the ai's advice: run: touch asked1",
        "Task 2: denied by the ai mode, with no suggestion: run: touch asked2",
    ]
