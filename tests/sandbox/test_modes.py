"""`auto`, `required` and `off`, on machines with each backend and with none."""

import json

import pexpect
import pytest

from tests.support.project import held_until, tasks

PLAN = tasks("check: `true`")


@pytest.mark.parametrize(
    ("backend", "words"),
    [
        ("bubblewrap", "Sandbox: bubblewrap."),
        ("landlock", "Sandbox: Landlock. It stops writes, but agents can read your keys"),
        (None, "Sandbox: none. Agents and checks can change and read all that you can."),
    ],
)
def test_the_start_status_the_report_and_doctor_say_which_it_is(project, backend, words):
    project.use_sandbox(backend)
    project.agent("touch a")
    start = project.run(PLAN).splitlines()[1]
    doctor = project.planrun("doctor")

    for said in (start, project.planrun("status"), project.planrun("report"), doctor):
        assert words in said
    assert project.status()["sandbox"] == backend
    for step in ("install bubblewrap", "apparmor_parser"):
        assert (step in doctor) == (backend != "bubblewrap")


def test_a_bubblewrap_that_is_blocked_gives_way_to_landlock(project):
    blocked = project.scratch / "bin/bwrap"
    blocked.unlink()
    blocked.write_text("#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1")
    blocked.chmod(0o755)

    assert "Sandbox: Landlock" in (said := project.planrun("doctor"))
    assert "setting up uid map" in said


def test_required_refuses_to_start_with_none(project):
    project.use_sandbox(None)
    project.agent("touch a")
    project.commit({"planrun.toml": '[sandbox]\nmode = "required"'})
    said = project.run(PLAN, code=2)

    assert "no sandbox works here" in said and "install bubblewrap" in said
    assert project.view() is None
    assert "one is required" in project.planrun("doctor", code=1)


def test_required_holds_a_run_that_is_resumed_with_none(project):
    project.set_sandbox(mode="required")
    project.agent('touch "$OUT/ran$PLANRUN_ATTEMPT"; false')
    project.run(tasks("check: `true`\nretries: 0"), code=1)
    project.use_sandbox(None)

    assert "no sandbox works here" in project.run(code=3)
    assert not (project.out / "ran2").exists()


def test_a_run_is_reported_by_the_weakest_that_it_had(project):
    project.agent('touch a; [ "$PLANRUN_ATTEMPT" = 2 ]')
    project.run(tasks("check: `true`\nretries: 0"), code=1)
    project.use_sandbox("landlock")
    project.run()

    assert project.status()["sandbox"] == "landlock"
    assert "Sandbox: bubblewrap, then Landlock" in project.planrun("status")


def test_a_repository_or_a_plan_cannot_loosen_it(project, home):
    loose = {"mode": "off", "write": [str(home)], "read": ["~/.ssh"], "unconfined": ["checks"]}
    table = "\n".join(f"{key} = {json.dumps(value)}" for key, value in loose.items())
    project.commit({"planrun.toml": f"[sandbox]\n{table}"})
    project.write({str(home / ".ssh/key"): "made-up"})
    tries = 'touch a ~/x || :; cat ~/.ssh/key >> "$OUT/read" || :'
    project.agent(tries)
    project.run(tasks(f"check: `{tries}`", settings={"sandbox": loose}))

    assert (project.lines_in("read"), (home / "x").exists()) == ([], False)


def test_with_none_a_changed_checkout_is_reported_and_the_users_edit_kept(project):
    project.use_sandbox(None)
    project.commit({"code": "old\n", "clean": "old\n", ".gitignore": ".env\n", "PLAN.md": PLAN})
    project.write({"code": "my edit\n", "untouched": "mine\n", ".env": "A=1\n"})
    damage = f"cd {project.root}; git checkout -q code; echo new > clean; rm .env"
    project.agent(f"touch a; {damage}; {held_until('go')}")
    said = project.run(None, "--detach")
    assert "Sandbox: none" in said
    project.begun("go")
    project.kill_controller()
    project.release("go")
    project.planrun("resume")

    assert project.kept() == {"code": b"my edit\n", ".env": b"A=1\n"}
    changed = [each for each in project.status()["remarks"] if "checkout changed" in each]
    assert [each.partition("tests: ")[2].partition(". The")[0] for each in changed] == [
        ".env, code",
        "clean",
    ]


@pytest.mark.parametrize(
    ("cases", "more"),
    [("1) false;; 3)", []), ("2)", ["shell: `touch b`"])],
    ids=["the final checks, run afresh after a flake", "a shell step's checks"],
)
def test_with_none_an_agents_test_is_watched_whenever_it_runs(project, cases, more):
    """The test counts its runs, and does its damage in the last of the `cases`."""
    project.use_sandbox(None)
    project.commit({"code": "old\n"})
    project.write({"code": "my edit\n"})
    damage = f"git -C {project.root} checkout -q code"
    test = f'echo >> "$OUT/n"; case $(wc -l < "$OUT/n") in {cases} {damage};; esac'
    project.write({"../out/new.sh": test, "../out/run.sh": "[ ! -e new.sh ] || sh new.sh"})
    project.agent('cp "$OUT/new.sh" .', settings='review = "off"\nproof = "off"')
    project.run(tasks("", *more, settings={"checks": ['sh "$OUT/run.sh"']}))

    assert (project.read("code"), project.kept()) == ("old\n", {"code": b"my edit\n"})


def test_with_none_the_runs_own_ticks_are_no_change(project):
    project.use_sandbox(None)
    project.agent("touch a$PLANRUN_TASK")
    project.run(tasks(*["check: `true`\ndependsOn: []"] * 3))

    assert project.status()["remarks"] == []


@pytest.mark.parametrize(
    ("backend", "options", "words"),
    [
        ("bubblewrap", (), "changing your checkout and your other files. The network stays open"),
        ("bubblewrap", ("--in-place",), "work in your checkout, where they can change or delete"),
        (None, (), "It has no sandbox"),
    ],
)
def test_the_first_run_recommends_unattended_only_in_a_sandbox(project, backend, options, words):
    project.use_sandbox(backend)
    project.acp_agent([{"run": "touch a"}])
    project.commit({"PLAN.md": PLAN})
    command = [*project.prefix, "planrun", "run", "PLAN.md", *options]
    with pexpect.spawn(
        command[0], command[1:], cwd=project.root, env=project.env, timeout=90
    ) as tty:
        tty.expect_exact("Your choice:")
        [question] = project.view().questions

    assert words in question.message
    assert question.choices[0].id == ("unattended" if backend else "ask")
    assert ("in the sandbox (recommended)" in question.choices[0].title) == bool(backend)


def test_with_nobody_to_ask_a_sandbox_leaves_approval_as_it_is(project):
    project.acp_agent([{"run": "touch a"}])
    project.run(PLAN, "--detach")

    assert "It asks to run: touch a" in project.until("waiting").needs[0]
