from pathlib import Path

import pytest

from planrun.engine.rules.file_ownership import overlap
from tests.support.machine import wait_for
from tests.support.project import finding, held_until, tasks

CHECKED = {"checks": ["true"]}
FREE = "dependsOn: []"


def held(name, then="true"):
    return f"shell: `{held_until(name)}; {then}`"


def noting(name):
    return f'shell: `echo {name} >> "$OUT/order"`'


def test_the_sides_of_a_diamond_overlap_in_time_and_meet_again(project):
    project.run(
        tasks(
            "shell: `echo top > top`",
            f"dependsOn: [1]\n{held('left', 'cp top left; echo $PLANRUN_LANE >> $OUT/lanes')}",
            f"dependsOn: [1]\n{held('right', 'cp top right; echo $PLANRUN_LANE >> $OUT/lanes')}",
            "dependsOn: [2, 3]\nshell: `cat left right > bottom`",
        ),
        "--detach",
    )
    project.begun("left"), project.begun("right")
    assert project.states() == ["done", "running", "running", "waiting"]
    project.release("left"), project.release("right")
    project.planrun("watch")

    assert (project.read("bottom"), project.ticks()) == ("top\ntop\n", "xxxx")
    assert len(set(project.lines_in("lanes"))) == 2
    assert project.git("rev-list", "--merges", "HEAD") == ""


def test_the_limit_holds_and_can_be_raised_during_the_run(project):
    plan = tasks(*(f"{FREE}\n{held(name)}" for name in "abc"))
    project.run(plan, "--detach", "--parallel", "2")
    project.begun("a"), project.begun("b")
    assert project.states() == ["running", "running", "pending"]

    project.act("parallel", text="3")
    project.begun("c")
    for name in "abc":
        project.release(name)
    project.planrun("watch")


def test_tasks_that_own_the_same_file_take_turns(project):
    plan = tasks(
        f"files: src/*.py\n{held('a', 'mkdir src; echo a > src/x.py')}",
        f"{FREE}\nfiles: src/x.py\nshell: `echo b >> src/x.py`",
        f"{FREE}\nfiles: docs\n{held('c')}",
    )
    project.run(plan, "--detach")
    project.begun("a"), project.begun("c")
    assert project.states() == ["running", "pending", "running"]
    project.release("a"), project.release("c")
    project.planrun("watch")

    assert project.read("src/x.py") == "a\nb\n"


@pytest.mark.parametrize(
    ("one", "other", "meet"),
    [
        ("a.py", "./a.py", True),
        ("a.py", "b.py", False),
        ("src/", "src/a/b.py", True),
        ("src", "srcs/a.py", False),
        ("src", "**/*.py", True),
        ("src/*.py", "src/a*", True),
        ("src/*.py", "src/*.ts", False),
        ("src/**/*.py", "tests/**/*.py", False),
        ("app/[id]/page.tsx", "app/[id]/page.tsx", True),
        (".", "a.py", True),
    ],
)
def test_which_files_overlap(one, other, meet):
    assert overlap([one], [other]) == overlap([other], [one]) == meet


def test_the_longest_chain_goes_first(project):
    plan = tasks(noting("alone"), f"{FREE}\n{noting('a')}", noting("b"), noting("c"))
    project.run(plan, "--parallel", "1")

    assert project.lines_in("order") == ["a", "b", "alone", "c"]


def overtake(project, plan):
    """Has task 2 begin beside task 1, and end after it is accepted."""
    project.run(plan, "--detach")
    project.begun("second")
    wait_for(lambda: project.states()[0] == "done", "the first is accepted")
    project.release("second")
    return project.planrun("watch")


def test_two_tasks_that_pass_alone_and_break_together_are_caught(project):
    project.commit({"lib.sh": "old() { :; }\n", "main.sh": ". ./lib.sh\n"})
    project.agent(f"""
        case $PLANRUN_TASK.$PLANRUN_ATTEMPT in
          1.1) echo 'new() {{ :; }}' > lib.sh ;;
          2.1) echo old >> main.sh; bash -e main.sh || exit 1; {held_until("second")} ;;
          2.2) sed -i s/old/new/ main.sh ;;
        esac""")
    overtake(
        project, tasks("", f"{FREE}\nfiles: main.sh", settings={"checks": ["bash -e main.sh"]})
    )

    assert "old: command not found" in project.prompt(2, attempt=2)
    assert project.read("main.sh") == ". ./lib.sh\nnew\n"
    assert [task.attempts for task in project.view().tasks] == [1, 2]


def test_a_conflict_goes_back_with_both_sides_and_costs_no_retry(project):
    project.commit({"list": "start\n"})
    project.agent(f"""
        case $PLANRUN_TASK.$PLANRUN_ATTEMPT in
          1.1) echo one >> list ;;
          2.1) echo two >> list; {held_until("second")} ;;
          2.2) cp list "$OUT/seen"; sed -i '/^[<=>]/d' list ;;
        esac""")
    overtake(project, tasks("", FREE, settings={"checks": ["true"], "retries": 0}))

    assert {"one", "two", "<<<<<<<"} <= set(project.lines_in("seen"))
    assert "conflict with newer work in list" in project.prompt(2, attempt=2)
    assert project.read("list") == "start\none\ntwo\n"


def test_a_failed_and_a_gated_task_keep_their_lanes_while_the_rest_go_on(project):
    lane = 'echo $PLANRUN_LANE >> "$OUT/lane-$PLANRUN_TASK"'
    project.agent(f'{lane}; echo try >> "part-$PLANRUN_TASK"', settings='review = "off"')
    plan = tasks(
        "retries: 0\ncheck: `test $(wc -l < part-1) = 2`",
        f"{FREE}\nconfirm: after",
        FREE,
        settings={"checks": ["true"], "parallel": 1},
    )
    project.run(plan, code=3)
    assert project.states() == ["failed", "needs_approval", "done"]
    project.planrun("approve", "2")
    project.run()

    first, second, third = (project.lines_in(f"lane-{number}") for number in (1, 2, 3))
    assert first == [first[0]] * 2
    assert len({*first, *second, *third}) == 3


def test_what_steps_built_in_other_lanes_reaches_their_dependant(project):
    project.commit({".gitignore": "build/\n"})
    plan = tasks(
        held("a", "mkdir -p build; echo a > build/a"),
        f"{FREE}\n{held('b', 'mkdir -p build; echo b > build/b')}",
        "dependsOn: [1, 2]\nshell: `cat build/a build/b > both`",
    )
    project.run(plan, "--detach")
    project.begun("a"), project.begun("b")
    project.release("a"), project.release("b")
    project.planrun("watch")

    assert project.read("both") == "a\nb\n"


def test_a_worker_that_strays_outside_its_files_is_reported(project):
    project.agent("touch mine other")
    said = project.run(tasks("files: mine", settings={"checks": ["true"]}))

    assert "Task 1 changed files outside its `files:`: other" in said
    assert project.states() == ["done"]


def test_a_phase_is_checked_by_whichever_of_its_tasks_comes_last(project):
    project.agent(f"[ $PLANRUN_TASK = T002 ] || {{ {held_until('slow')}; }}; touch $PLANRUN_TASK")
    plan = (
        "---\nplanrun: {checks: ['test -e T001 -o ! -e T002']}\n---\n# Tasks\n\n"
        "## Phase 1: Setup\n\n- [ ] T001 [P] Slow\n- [ ] T002 [P] Quick\n"
    )
    project.run(plan, "--detach")
    wait_for(lambda: project.states() == ["running", "warning"], "the quick one is accepted")
    project.release("slow")
    project.planrun("watch")

    assert [(task.state, task.attempts) for task in project.view().tasks] == [("done", 1)] * 2


def test_a_task_in_the_checkout_waits_for_the_lanes_and_runs_alone(project):
    plan = tasks(
        held("lane", "touch made"),
        f"{FREE}\nwhere: checkout\n{held('checkout', 'test -e made')}",
        f"{FREE}\nshell: `touch later`",
    )
    project.run(plan, "--detach")
    project.begun("lane")
    assert project.states() == ["running", "pending", "pending"]
    project.release("lane")
    project.begun("checkout")
    assert project.states() == ["done", "running", "pending"]
    project.release("checkout")
    project.planrun("watch")


def test_what_was_accepted_while_a_checkout_task_waited_is_reviewed_before_both_land(project):
    project.agent("touch made", finding("Bad."))
    plan = tasks("where: checkout\nconfirm: after\nshell: `touch own`", FREE, settings=CHECKED)
    project.run(plan, code=3)
    assert project.states() == ["needs_approval", "done"]
    project.planrun("approve", "1")

    assert "The review found problems" in project.planrun("watch", code=3)
    assert "made" not in project.git("ls-files")


def test_what_a_person_puts_in_a_failed_tasks_lane_passes_no_check_and_is_kept(project):
    plan = tasks('shell: `pwd > "$OUT/lane"`\ncheck: `test -e needed`', f"{FREE}\n{held('other')}")
    project.run(plan, "--detach")
    wait_for(lambda: project.states()[0] == "failed", "the first fails")
    Path(project.lines_in("lane")[0], "needed").touch()
    project.act("retry", "1")
    project.release("other")
    project.planrun("watch", code=1)

    [found] = project.git("for-each-ref", "--format=%(refname)", "refs/planrun/*/found/*").split()
    assert project.git("show", "--format=", "--name-only", found) == "needed"


def test_two_test_first_chains_do_not_fail_on_each_others_tests(project):
    plan = tasks(
        "expect: fail\nshell: `touch a.test`",
        "shell: `touch a`",
        f"{FREE}\nexpect: fail\nshell: `touch b.test`",
        "shell: `touch b`",
        settings={"checks": ["for n in a b; do test ! -e $n.test -o -e $n; done"], "parallel": 1},
    )
    project.run(plan)

    assert project.states() == ["done"] * 4


def test_packing_the_repository_during_a_run_disturbs_nothing(project):
    project.run(tasks("shell: `touch a`", "shell: `git gc -q; touch b`", "shell: `touch c`"))

    assert project.ticks() == "xxx"
