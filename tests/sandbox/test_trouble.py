"""What the sandbox refuses shows at the start, or is reported as its doing, with the mend."""

import os
import re
import shutil
import tomllib
from pathlib import Path
from unittest import mock

import pexpect
import pytest

from planrun.config.layers import load_settings
from planrun.engine.messages.requests import Refusal, Reply
from planrun.runtime.settings_files import keep_approval_mode
from planrun.service.plans import lookup
from planrun.service.runs.send import answer_questions
from planrun.workers.process import landlock
from tests.support.machine import PLANRUN
from tests.support.project import tasks


def plan_with(check, **more):
    return tasks("shell: `touch a`", settings={"checks": [check], **more})


def choices(project):
    [question] = project.view().questions
    return [choice.id for choice in question.choices]


def answer(project, choice):
    [question] = project.view().questions
    with mock.patch.dict(os.environ, project.env, clear=True):
        answer_questions(lookup.find_run(None, project.root), {question.id: Reply(choice)})


def granted(project):
    file = Path(project.env["XDG_CONFIG_HOME"], "planrun/config.toml")
    return tomllib.loads(file.read_text())["repositories"][str(project.root)]["sandbox"]


def take_the_advice(project, said):
    line, table = re.search(r"`(\w+ = \[.*?\])` under `(\[.*?\])`", said).groups()
    with Path(project.env["XDG_CONFIG_HOME"], "planrun/config.toml").open("a") as file:
        file.write(f"{table}\n{line}\n")


WRITES = {
    "a new file in a folder": ("echo 1 > ~/data/new.txt", "data/"),
    "a folder of its own": (
        "python3 -c \"import os; os.makedirs('$HOME/.tool/a', exist_ok=True)\"",
        ".tool/",
    ),
    "a file in the home folder": ("node -e \"fs.writeFileSync('$HOME/log', '')\"", "log"),
    "a folder among others": ("mkdir -p ~/data/cache; touch ~/data/cache/a", "data/cache/"),
    "a clone": ("[ -e ~/.tool/.git ] || git clone -q . ~/.tool", ".tool/"),
    "a shard of a cache": ("mkdir -p ~/build-cache/b8/x", "build-cache/"),
    "long before the end": ("touch ~/data/a || { seq 20000; false; }", "data/"),
    "a name with a space": ("touch ~/'my data'/x", "my data/"),
}


@pytest.mark.parametrize(("check", "grant"), WRITES.values(), ids=WRITES)
def test_one_answer_grants_a_folder_for_this_repository(project, home, backend, check, grant):
    project.write({str(home / "data/old"): "", str(home / "my data/old"): ""})
    (home / "build-cache/b8").mkdir(parents=True)
    said = project.run(plan_with(check), code=3)
    assert "fails in the sandbox" in said
    assert project.ticks() == " "

    answer(project, "grant")
    project.until("completed")
    assert granted(project) == {"write": [f"{home}/{grant}"]}


@pytest.mark.parametrize("message", ["names the socket", "names nothing"])
def test_a_check_that_needs_docker_is_found_by_the_first_checks(
    project, backend, mock_socket, message
):
    if backend == "landlock" and landlock.version() < landlock.CONNECT_SINCE:
        pytest.skip("This kernel's Landlock lets every socket through.")
    docker = mock_socket("docker.sock")
    project.env["DOCKER_HOST"] = f"unix://{docker.path}"
    error = "Could not find a valid Docker environment"
    error = "dial $DOCKER_HOST: connection refused" if message == "names the socket" else error
    project.commit({"check.sh": f'{docker.call} 2>/dev/null || {{ echo "{error}"; exit 1; }}'})
    said = project.run(plan_with("sh check.sh"), code=3)
    assert f"did not let it reach {docker.path}" in said

    take_the_advice(project, said)
    project.run()
    assert project.ticks() == "x"


def test_a_setup_that_needs_a_hidden_key_is_asked_about(project, home):
    project.write({str(home / ".aws/config"): "made-up", str(home / ".aws/credentials"): "other"})
    project.run(plan_with("test ! -s ~/.aws/credentials", setup=["cat ~/.aws/config"]), code=3)
    assert choices(project) == ["grant", "unconfine", "retry"]

    answer(project, "grant")
    project.until("completed")
    assert granted(project) == {"read": [f"{home}/.aws/config"]}


def test_an_answer_is_kept_in_the_table_that_messages_name(project, home):
    project.acp_agent([{"run": "touch a"}])
    project.commit({"PLAN.md": tasks("", settings={"checks": ["touch ~/x"]})})
    project.run(code=3)
    answer(project, "grant")
    project.until("waiting")
    with mock.patch.dict(os.environ, project.env, clear=True):
        keep_approval_mode(project.root, "all")
        settings = load_settings(project.root)

    assert (settings.approval, settings.sandbox.write[-1]) == ("all", f"{home}/x")
    assert f'[repositories."{project.root}".sandbox]' in project.read(
        "../home/.config/planrun/config.toml"
    )


def test_a_failure_that_names_no_path_is_tried_outside(project, home, backend):
    said = project.run(plan_with("touch ~/quiet 2>/dev/null"), code=3)
    assert "passes outside" in said
    assert choices(project)[:2] == ["unconfine", "retry"]

    answer(project, "unconfine")
    project.until("completed")
    assert granted(project) == {"unconfined": ["checks"]}
    assert "Unconfined, by your settings: checks" in project.planrun("report")


def test_a_refusal_that_shows_is_never_tried_outside(project, home, backend):
    project.write({str(home / ".bashrc"): "mine"})
    project.run(plan_with("rm ~/.bashrc"), code=3)

    assert (home / ".bashrc").exists()


def test_where_a_sandbox_is_required_nothing_runs_outside(project, home):
    project.set_sandbox(unconfined=["checks"])
    project.run(plan_with("touch ~/quiet 2>/dev/null", sandbox={"mode": "required"}), code=3)
    assert not (home / "quiet").exists()

    project.edit("2>/dev/null", "")
    project.run(code=3)
    assert "unconfine" not in choices(project)
    with pytest.raises(Refusal):
        answer(project, "unconfine")


OWN_FAILURES = (
    "cat ~/nowhere",
    "echo \"PermissionError: [Errno 13] Permission denied: 'inside/file'\"; false",
    "touch /proc/nothing",
    "touch ~/.cfg 2>&1 | sed 's/^/Warning: /'; false",
)


@pytest.mark.parametrize("check", OWN_FAILURES)
def test_a_failure_of_the_checks_own_is_not_blamed_on_the_sandbox(project, backend, check):
    project.run(plan_with(check), code=3)

    assert "sandbox" not in project.view().questions[0].message


def test_what_is_guarded_is_not_on_offer(project, backend):
    said = project.run(plan_with("touch ~/.config/planrun/config.toml.new"), code=3)

    assert "That is guarded" in said
    assert "grant" not in choices(project)


def test_known_failures_do_not_hide_what_the_sandbox_broke(project):
    project.run(plan_with("touch ~/x"), "--known-failures", code=3)

    assert choices(project)[0] == "grant"

    project.run(None, "--known-failures", code=3)
    assert project.ticks() == "x"


def test_a_later_refusal_names_the_path_and_a_retry_takes_up_the_grant(project, home, backend):
    (home / "data").mkdir()
    project.agent("echo 'touch ~/data/x' > test.sh", settings='review = "off"')
    said = project.run(tasks("check: `sh test.sh`"), code=1)
    assert project.view().tasks[0].attempts == 2, "the same refusal twice ends the retries"
    assert f"The sandbox did not let it write {home}/data/x" in project.status()["needs"][0]
    assert f"The sandbox did not let it write {home}/data/x" in project.prompt(1, 2)

    take_the_advice(project, said)
    project.planrun("retry", "PLAN.md", "1")
    project.until("completed")


def test_what_an_agent_was_refused_is_reported_though_its_work_lands(project, home, backend):
    project.agent("touch a; echo alias >> ~/.bashrc; true", settings='review = "off"')
    project.run(tasks("check: `true`"))

    [remark] = project.status()["remarks"]
    assert f"The sandbox kept its agent from {home}/.bashrc (write)" in remark


def test_a_hook_that_is_refused_says_so(project, home):
    project.commit({"PLAN.md": tasks("shell: `touch a`")})
    project.hook("pre-commit", "date >> ~/hook.log")

    assert f"The sandbox did not let it write {home}/hook.log" in project.run(code=1)
    assert "hook.log" in project.status()["tasks"][0]["detail"]


def test_doctor_tries_the_checks_in_the_sandbox(project, home):
    project.commit({"planrun.toml": 'checks = ["touch ~/x"]'})

    assert f"did not let it write {home}/x" in project.planrun("doctor", "--run", code=1)


@pytest.mark.parametrize("known_by", ["its trailers", "the journal"])
def test_an_agents_landed_test_is_never_tried_outside(project, home, known_by):
    project.write({str(home / "thesis"): "mine"})
    project.agent(
        "echo 'rm ~/thesis 2>/dev/null; test ! -e red' > test.sh", settings='review = "off"'
    )
    project.run(tasks("check: `sh test.sh`"))
    if known_by == "the journal":
        project.git("commit", "-q", "--amend", "-m", "Squashed")
    else:
        shutil.rmtree(project.root / ".git/planrun")
    project.commit({"red": "", "NEXT.md": plan_with("sh test.sh")})

    assert "the sandbox may be why" in project.planrun("run", "NEXT.md", code=3)
    assert (home / "thesis").exists()


def test_an_agent_in_the_checkout_cannot_drop_a_required_sandbox_for_a_retry(project, home):
    project.set_sandbox(unconfined=["checks"])
    project.commit({"planrun.toml": '[sandbox]\nmode = "required"\n'})
    project.agent('echo > planrun.toml; [ "$PLANRUN_ATTEMPT" = 2 ]', settings='review = "off"')
    project.run(tasks("check: `touch ~/x || true`\nretries: 0"), "--in-place", code=1)
    project.run(code=None)

    assert project.view().tasks[0].attempts == 2
    assert not (home / "x").exists()


def test_the_printed_mend_for_a_new_file_works_as_typed(project, home):
    said = project.run(plan_with("echo 1 > ~/.history"), code=3)
    project.sh("sh", "-c", re.search(r"run `(touch .*?)`", said)[1])
    take_the_advice(project, said)
    project.run()

    assert (home / ".history").read_text() == "1\n"


def test_the_name_of_a_temp_file_is_not_offered(project, home):
    project.run(plan_with("echo 1 > ~/sed1pW0SA"), code=3)

    assert "grant" not in choices(project)


def test_a_linter_that_the_sandbox_stops_is_asked_about_and_not_dropped(project, home):
    project.commit({"Makefile": "test:\n\ttrue\nlint:\n\ttouch ~/lint.db\n"})
    project.commit({"PLAN.md": tasks("shell: `touch a`")})
    with pexpect.spawn(str(PLANRUN), ["run", "PLAN.md"], cwd=project.root, env=project.env) as tty:
        tty.expect_exact("Your choice:", timeout=90)
        tty.sendline("1")
        tty.expect(pexpect.EOF, timeout=90)

    assert "Planrun-Check: make lint" in project.git("log", "--format=%B")
