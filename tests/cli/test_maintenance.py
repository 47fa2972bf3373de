import sqlite3
from contextlib import closing

from tests.support.project import tasks


def test_verify_flags_the_ticks_that_no_longer_hold(project):
    plan = tasks(
        "shell: `touch a`\ncheck: `cat a`", "shell: `touch b`\ncheck: `cat b`", "shell: `true`"
    )
    project.run(plan)
    project.planrun("verify")
    project.git("rm", "-q", "b")
    project.git("commit", "-qm", "Break it")
    project.write({"b": "not committed"})

    said = project.planrun("verify", "PLAN.md", code=1)

    assert "Task 1 (Part 1) holds" in said
    assert "Task 2 (Part 2) NO LONGER HOLDS" in said
    assert "Task 3 (Part 3) cannot be verified" in said
    assert project.ticks() == "xxx"


def test_cleanup_retires_only_what_has_landed_and_is_old(project):
    project.commit(
        {"failed.md": tasks("shell: `touch kept; false`"), "new.md": tasks("shell: `true`")}
    )
    project.planrun("run", "failed.md", code=1)
    project.planrun("run", "new.md")
    project.run(tasks("shell: `touch a`"))
    old = project.view()
    with closing(
        sqlite3.connect(project.root / ".git/planrun/journal.db", isolation_level=None)
    ) as journal:
        journal.execute(
            "UPDATE runs SET ended_at = ended_at - 8 * 86400 WHERE plan NOT LIKE '%new%'"
        )
    assert "PLAN.md" not in project.planrun("status")

    assert "PLAN.md: would be retired" in project.planrun("cleanup")
    assert project.view().id == old.id
    said = project.planrun("cleanup", "--apply")

    assert "failed.md: kept" in said
    assert "new.md: kept" in said
    assert old.id not in project.planrun("status", "--all")
    assert project.git("for-each-ref", f"refs/planrun/{old.id}") == ""
    assert (project.subjects(old.branch)[-1], project.lanes()) == ("Part 1", [])


def test_init_and_doctor_go_by_what_is_installed(project):
    programs = project.scratch / "programs"
    programs.mkdir()
    project.env["PATH"] += f":{programs}"
    project.commit({"Cargo.toml": "", "PLAN.md": tasks("")})
    (programs / "codex").touch(0o755)
    adapter = "npm install -g @agentclientprotocol/codex-acp@"
    (programs / "cargo").touch(0o755)
    assert f"through an ACP adapter. Install it: {adapter}" in project.planrun("doctor")
    assert adapter in project.run(code=2)

    (programs / "codex-acp").touch(0o755)
    assert "no sign of a login. If it needs one, run `codex login`" in project.planrun("doctor")
    project.planrun("init")
    assert 'agent = "codex"' in project.read("planrun.toml")
    assert '#   "cargo test' in project.read("planrun.toml")
    project.planrun("init", code=2)
    project.edit("codex", "gemini", "planrun.toml")
    assert "Gemini CLI is not installed" in project.planrun("doctor", code=1)


def test_a_dry_run_gives_the_order_the_checks_and_the_gates_and_changes_nothing(project):
    plan = tasks(
        "dependsOn: [2]\nshell: `a`\nconfirm: after",
        "dependsOn: []\nshell: `b`\nrisk: high\ncheck: `c`",
        "skip: later",
    )
    said = project.run(plan, "--dry-run", "--check", "make test")

    assert said.splitlines() == [
        "Sandbox: bubblewrap.",
        "Check `make test` (given for this run)",
        "Tasks that need nothing of each other run 3 at a time.",
        "1. Task 2: Part 2",
        "     gate before: It is high-risk, and will run: b",
        "     shell: b",
        "     check: c (from a check: line)",
        "     the plan's checks run",
        "2. Task 1: Part 1",
        "     shell: a",
        "     the plan's checks run",
        "     gate after, on its diff",
        "Left out: task 3, Part 3 (skipped: later)",
        "Then: final checks, land on main.",
    ]
    assert not (project.root / ".git/planrun").exists()
