"""What people wait for: setups and checks. Here those are sleeps, which need no core."""

import time

from tests.benchmarks.figures import medians, row, scratch_project, seconds
from tests.benchmarks.running import ROUNDS
from tests.support.project import tasks

SETUP_S, CHECK_S, LANES = 3, 4, 8
IDEAL_S = SETUP_S + 2 * CHECK_S
SETTINGS = {"setup": [f"sleep {SETUP_S}"], "checks": ["sh check.sh"], "parallel": LANES}
CHECK = f"sleep {CHECK_S}; for each in tests/*; do sh $each || exit 1; done\n"
FILES = {"check.sh": CHECK, "tests/test_0.sh": "true\n"}
WITH_A_TEST = 'n=$PLANRUN_TASK; touch part-$n; echo "test -e part-$n" > tests/test_$n.sh'


def independent_s(*, by_agents=False, **settings):
    steps = ("" if by_agents else f"shell: `touch part-{n}`" for n in range(LANES))
    settings = {**SETTINGS, "review": "off", **settings}
    with scratch_project() as project:
        project.agent(WITH_A_TEST)
        plan = tasks(*(f"dependsOn: []\n{step}" for step in steps), settings=settings)
        project.commit({**FILES, "PLAN.md": plan})
        taken = seconds(project.run)
        assert [task["verified"] for task in project.status()["tasks"]] == [True] * LANES
    return taken


def until_the_first_task_s():
    """Of a first run, and of a second on the code that the first has landed."""
    waits = []
    with scratch_project() as project:
        project.commit(FILES)
        for name in ("FIRST", "SECOND"):
            step = f'shell: `touch "$OUT/{name}" {name}`'
            project.commit({f"{name}.md": tasks(step, settings=SETTINGS)})
            began = time.time()
            project.planrun("run", f"{name}.md")
            waits.append((project.out / name).stat().st_mtime - began)
    return waits


def main():
    [at_once], in_turns = medians(ROUNDS, independent_s), independent_s(parallel_checks=False)
    row("8 tasks in 8 lanes, against the ideal", at_once, IDEAL_S, "s", 1.7)
    row("The same when checks take turns", in_turns, IDEAL_S, "s")
    proven = [independent_s(by_agents=True, parallel_checks=each) for each in (True, False)]
    row("8 agents' tasks with proofs, against checks that take turns", *proven, "s")
    first, second = until_the_first_task_s()
    row("To a second run's first task, against a first run's", second, first, "s")
