import signal

import pexpect
import pytest

from tests.support.machine import PLANRUN
from tests.support.project import held_until, tasks


def heed_ctrl_c():
    """A suite that was started in the background ignores it, and would pass that on."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@pytest.fixture
def terminal(project):
    def start(*arguments):
        env = {**project.env, "TERM": "xterm"}
        return pexpect.spawn(
            str(PLANRUN),
            list(arguments),
            cwd=project.root,
            env=env,
            encoding="utf-8",
            timeout=90,
            preexec_fn=heed_ctrl_c,
        )

    return start


def choose(screen, after, answer):
    screen.expect_exact(after)
    screen.expect_exact("Your choice:")
    screen.sendline(answer)


def exit_code(screen):
    screen.expect(pexpect.EOF)
    screen.close()
    return screen.exitstatus


def test_the_questions_at_the_start_and_a_gate_are_asked(project, terminal):
    project.agent("cp mine copy")
    project.commit({"PLAN.md": tasks("confirm: after")})
    project.write({"mine": "included\n"})
    screen = terminal("run", "PLAN.md")

    choose(screen, "You have uncommitted changes", "commit")
    choose(screen, "No check was found", "give")
    screen.sendline("test -e mine")
    screen.expect_exact("needs approval")
    choose(screen, "wait for your approval", "changes")
    choose(screen, "+included", "approve")

    screen.expect_exact("checked")
    screen.expect_exact("1/1")
    assert exit_code(screen) == 0
    assert (project.states(), project.is_clean()) == (["done"], True)


def test_a_request_is_shown_whole_before_it_is_approved(project, terminal):
    edit = {"edit": "b", "text": "first\n" + "more\n" * 40}
    project.acp_agent([{"run": "# list files\ntouch x\x1b[2K"}, edit], 'approval = "ask"')
    project.run(tasks("check: `true`"), code=3)
    for answer, code in (("n", 1), ("y", 0)):
        assert project.decisions() == []
        screen = terminal("approve", "1")
        screen.expect_exact("# list files\r\n    touch x<U+001B>[2K\r\nGo ahead?")
        screen.sendline(answer)
        assert exit_code(screen) == code

    screen = terminal("watch")
    choose(screen, "+first", "approve")
    assert exit_code(screen) == 0


def test_ctrl_c_leaves_the_run_going(project, terminal):
    project.commit({"PLAN.md": tasks(f"shell: `{held_until('step')}`")})
    screen = terminal("run", "PLAN.md")
    project.begun("step")
    screen.expect_exact("running")

    screen.sendintr()
    screen.expect_exact("planrun pause PLAN.md")
    assert exit_code(screen) == 3
    project.release("step")
    assert project.until("completed").landed


def test_it_asks_before_it_repeats_a_step_of_a_cancelled_run(project, terminal):
    project.run(tasks('shell: `echo x >> "$OUT/ran"`', "shell: `test -e $OUT/go`"), code=1)
    project.planrun("cancel")
    project.release("go")
    screen = terminal("run", "PLAN.md", "--task", "1")

    choose(screen, "already ran in a run that was cancelled", "skip")
    assert (exit_code(screen), project.lines_in("ran")) == (0, ["x"])
    assert project.states()[0] == "skipped"
