"""Candidates are checked at once, each on top of those ahead of it, and accepted in order."""

import socket

import pytest

from tests.support.machine import wait_for
from tests.support.project import PASSING_REVIEW, held_until, tasks

FREE = "dependsOn: []"
# Notes what it sees. For a task it waits until the test lets it end, and then judges.
CHECK = f"""\
echo "$PLANRUN_TASK:$(ls made | tr -d '\\n')" >> "$OUT/seen"
case $PLANRUN_TASK in [0-9]) {held_until("check$PLANRUN_TASK")} ;; esac
test ! -e made/bad
"""


def step(number, command):
    return f"{FREE}\nshell: `{held_until(f'step{number}')}; {command}`"


def begin(project, *bodies, check=CHECK, **settings):
    project.commit({"check.sh": check, "made/.keep": ""})
    project.run(tasks(*bodies, settings={"checks": ["sh check.sh"], **settings}), "--detach")


def line_up(project, *numbers):
    """Leaves the checks of these tasks running, in this order."""
    for number in numbers:
        project.release(f"step{number}")
        project.begun(f"check{number}")


def end_checks(project, *numbers):
    for number in numbers:
        project.release(f"check{number}")


def until_task(project, number, words):
    def says_so():
        task = project.view().tasks[number - 1]
        return words in f"{task.label} {task.detail}"

    wait_for(says_so, f"task {number} says `{words}`")


def making(*names):
    return (step(number, f"touch made/{name}") for number, name in enumerate(names, 1))


def history(project):
    """What each task's commit has in `made`, oldest first."""
    commits = project.git("rev-list", "--reverse", "--grep=Planrun-Task", "HEAD").split()
    names = ([path[5:] for path in project.files(each) if "made/" in path] for each in commits)
    return ["".join(each).removeprefix(".keep") for each in names]


def test_checks_run_at_once_and_each_accepted_commit_is_one_that_was_checked(project):
    begin(project, *making("a", "b", "c"))
    line_up(project, 2, 3, 1)
    end_checks(project, 1, 3)
    until_task(project, 1, "waiting for the checks of the tasks ahead")
    assert project.ticks() == "   "
    end_checks(project, 2)
    project.planrun("watch")

    assert project.lines_in("seen") == ["start:", "2:b", "3:bc", "1:abc"]
    assert history(project) == ["b", "bc", "abc"]
    assert project.subjects()[-3:] == ["Part 2", "Part 3", "Part 1"]
    ticks = [project.git("show", f"HEAD~{back}:PLAN.md").count("[x]") for back in (2, 1, 0)]
    assert ticks == [1, 2, 3]


def test_a_bad_candidate_fails_by_itself_and_those_behind_are_built_without_it(project):
    begin(project, *making("a", "bad", "c"))
    line_up(project, 1, 2, 3)
    end_checks(project, 3, 2)
    until_task(project, 2, "is tried alone")
    assert project.states() == ["verifying"] * 3
    end_checks(project, 1)
    project.planrun("watch", code=1)

    assert project.states() == ["done", "failed", "done"]
    assert [task.attempts for task in project.view().tasks] == [1, 1, 1]
    assert [each for each in project.lines_in("seen") if each[0] == "3"][-1] == "3:ac"
    assert "take turns" not in project.planrun("status")


PORT = f"""\
echo "$PLANRUN_TASK" >> "$OUT/seen"
mkdir "$OUT/port" || exit 1
case $PLANRUN_TASK in 1) {held_until("check1")} ;; esac
rm -r "$OUT/port"
"""


def test_checks_that_share_a_port_fail_no_task_and_then_take_turns(project):
    begin(project, *making("a", "b", "c"), check=PORT)
    line_up(project, 1)
    project.release("step2")
    until_task(project, 2, "is tried alone")
    end_checks(project, 1)
    wait_for(lambda: project.ticks() == "xx ", "both are accepted")
    project.release("step3")
    said = project.planrun("watch")

    assert [task["verified"] for task in project.status()["tasks"]] == [True] * 3
    assert project.lines_in("seen") == ["start", "1", "2", "2", "3", "finish"]
    assert "`sh check.sh` failed beside other checks and passed alone" in said


SERVES = """\
import pathlib, socket, sys
port, mine = int(sys.argv[1]), " ".join(path.name for path in pathlib.Path("made").iterdir())
try:
    server = socket.create_server(("127.0.0.1", port))
except OSError:
    with socket.create_connection(("127.0.0.1", port)) as reused:
        sys.exit(b"bad" in reused.recv(99))
if sys.argv[2] == "1" and not pathlib.Path(sys.argv[3]).exists():
    pathlib.Path(sys.argv[3]).write_text("1")
    server.accept()[0].sendall(mine.encode())
    sys.stdin.read()
sys.exit("bad" in mine)
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def test_a_pass_that_another_lanes_server_gave_does_not_count(project):
    serve = f'python3 serve.py {free_port()} $PLANRUN_TASK "$OUT/check1.begun"'
    held = f"case $PLANRUN_TASK in [12]) {held_until('end$PLANRUN_TASK')} ;; esac"
    project.commit({"serve.py": SERVES})
    check = f"""
        if [ $PLANRUN_TASK = 1 ]; then {{ {held}; }} | {serve}; else {serve} && {{ {held}; }}; fi
    """
    begin(project, *making("a", "bad"), check=check)
    line_up(project, 1)
    project.release("step2")
    project.begun("end2")
    project.release("end1"), project.release("end2")

    assert "was opened while checks ran side by side" in project.planrun("watch", code=1)
    assert project.states() == ["done", "failed"]


def test_a_setting_has_checks_take_turns_from_the_start(project):
    begin(project, *making("a", "b"), check=PORT, parallel_checks=False)
    line_up(project, 1)
    project.release("step2")
    until_task(project, 2, "in the queue")
    end_checks(project, 1)
    project.planrun("watch")

    assert project.lines_in("seen") == ["start", "1", "2"]


def test_a_collision_on_the_old_code_is_no_proof(project):
    """Task 1 passes, and looks for its proof while task 2 has the port."""
    check = f"""\
    mkdir "$OUT/port" || exit 1
    [ $PLANRUN_TASK != 2 ] || {{ {held_until("check2")}; }}
    rm -r "$OUT/port"
    [ $PLANRUN_TASK != 1 ] || {{ {held_until("check1")}; }}
    """
    project.agent("mkdir tests; echo true > tests/test_nothing.sh; echo '# a' > code.sh")
    begin(project, "", step(2, "touch made/b"), check=check, review="off")
    project.begun("check1")
    line_up(project, 2)
    end_checks(project, 1)
    until_task(project, 1, "looking for a proof")
    end_checks(project, 2)
    project.planrun("watch")

    first = project.status()["tasks"][0]
    assert (first["state"], first["verified"], first["proof"]) == ("done", False, [])


def test_a_test_that_failed_in_company_is_no_proof(project):
    check = f"""\\
    case $PLANRUN_TASK in [12]) {held_until("check$PLANRUN_TASK")} ;; esac
    [ $PLANRUN_TASK != 1 ] || ! mkdir "$OUT/once" || exit 1
    for each in tests/*; do sh $each || exit 1; done
    """
    project.commit({"tests/test_a.sh": "true\n"})
    project.agent("touch made/a; echo 'test -e made/a' >> tests/test_a.sh")
    begin(project, "", step(2, "touch made/b"), check=check, review="off")
    project.begun("check1")
    line_up(project, 2)
    end_checks(project, 1, 2)

    assert "so it may be flaky" in project.planrun("watch")
    assert project.status()["tasks"][0]["proof"] == []


def test_a_task_that_goes_to_its_gate_lets_the_next_go_on(project):
    project.agent("touch made/a", review=f"{held_until('review')}; {PASSING_REVIEW}")
    begin(project, "confirm: after", step(2, "touch made/b"), review="task")
    project.begun("check1")
    line_up(project, 2)
    end_checks(project, 1, 2)
    until_task(project, 2, "in the queue")
    project.release("review")
    project.until("waiting")

    assert project.states() == ["needs_approval", "done"]


def test_a_conflict_with_work_that_is_never_accepted_leaves_no_trace(project):
    project.commit({"shared": "old\n"})
    begin(project, step(1, "echo one > shared; touch made/bad"), step(2, "echo two > shared"))
    line_up(project, 1)
    project.release("step2")
    until_task(project, 2, "in the queue")
    staged = [project.git("-C", lane, "status", "--porcelain") for lane in project.lanes()]
    end_checks(project, 1, 2)
    project.planrun("watch", code=1)

    assert staged == ["", ""]
    assert project.states() == ["failed", "done"]
    assert project.git("show", f"{project.view().branch}:shared") == "two"


@pytest.mark.parametrize("way_out", ["skip", "gate"])
def test_work_that_leaves_the_queue_is_in_no_commit_behind_it(project, way_out):
    project.agent("touch made/a; echo '# changed' >> check.sh")
    begin(project, "", step(2, "touch made/b"), review="off")
    project.begun("check1")
    line_up(project, 2)
    if way_out == "skip":
        project.act("skip", "1", "Not now")
    else:
        end_checks(project, 1)
    wait_for(lambda: "2:b" in project.lines_in("seen"), "task 2 is checked again")
    end_checks(project, 2)
    wait_for(lambda: project.states()[1] == "done", "it is accepted")

    assert "2:ab" in project.lines_in("seen")
    assert "made/a" not in project.files(project.view().branch)


def test_a_block_for_work_that_is_never_accepted_does_not_last(project):
    project.commit({"subjects": "."})
    project.hook("commit-msg", 'head -1 "$1" | grep -q "$(cat subjects)"')
    begin(project, step(1, "echo 1 > subjects; touch made/bad"), step(2, "touch made/b"))
    line_up(project, 1)
    project.release("step2")
    until_task(project, 2, "is tried alone")
    end_checks(project, 1, 2)
    project.planrun("watch", code=1)

    assert project.states() == ["failed", "done"]


def test_the_queue_goes_on_after_a_crash(project):
    begin(project, *making("a", "b", "c"))
    line_up(project, 1, 2, 3)
    project.kill_controller()
    end_checks(project, 1, 2, 3)
    project.planrun("resume")

    seen = {line.partition(":")[2] for line in project.lines_in("seen")}
    assert (project.ticks(), history(project)[-1]) == ("xxx", "abc")
    assert len(history(project)) == 3
    assert set(history(project)) <= seen
