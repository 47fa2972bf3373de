import json

import pytest

from tests.support.made_up import GITHUB_TOKEN, KEY_BODY, PASSWORD, PRIVATE_KEY
from tests.support.project import tasks

NO_REVIEW = 'review = "off"'
TWO_TASKS = ("check: `true`", "check: `true`")


@pytest.mark.parametrize("where", ["copied to a lane", "in place"])
@pytest.mark.parametrize("then", ["true", "git add -A; git commit -qm mine"])
def test_the_users_ignored_files_stay_out_whatever_becomes_of_gitignore(project, where, then):
    project.commit({".gitignore": ".env\nlocal/\n"})
    project.write({".env": "A=mine-alone", "local/notes": "notes-alone"})
    project.agent(f'echo dist > .gitignore; touch "f$PLANRUN_TASK"; {then}', settings=NO_REVIEW)
    project.hook("pre-commit", "git add -A")
    (project.root / ".git/hooks/pre-commit").chmod(0o644)
    project.commit({"PLAN.md": tasks(*TWO_TASKS, settings={"copy": [".env", "local"]})})
    (project.root / ".git/hooks/pre-commit").chmod(0o755)
    project.run(None, *(["--in-place"] if where == "in place" else []))

    assert (project.files(), project.read(".gitignore")) == (["f1", "f2"], "dist\n")
    assert "-alone" not in project.git("log", "--all", "-p")
    assert (project.read(".env"), project.read("local/notes")) == ("A=mine-alone", "notes-alone")


def test_an_agent_that_forces_a_secret_onto_the_users_branch_fails(project):
    project.commit({".gitignore": ".env\n"})
    project.write({".env": "A=mine"})
    project.agent("git add -f .env; git commit -qm mine")
    said = project.run(tasks("check: `true`\nretries: 0"), "--in-place", code=1)

    assert "It committed .env on your branch" in said


@pytest.mark.parametrize("flags", [[], ["--in-place"]], ids=["in a lane", "in place"])
def test_secrets_and_junk_are_left_out_kept_and_named(project, flags):
    project.write({"../out/key": PRIVATE_KEY})
    project.agent(
        f"""
        echo TOKEN={GITHUB_TOKEN} | tee .env > notes.txt; cp "$OUT/key" server.pem
        dd if=/dev/zero of=big.bin bs=1 count=1 seek=60000000
        mkdir -p __pycache__ tests/fixtures; echo x | tee debug.log old.pyc __pycache__/a.pyc
        echo TOKEN=ghp_{"x" * 36} > .env.example; touch real.py tests/fixtures/sample.log
        """,
        settings=NO_REVIEW,
    )
    said = project.run(tasks("check: `test ! -e .env -a ! -e debug.log`"), *flags)

    assert project.files() == [".env.example", "real.py", "tests/fixtures/sample.log"]
    left_out = [".env", "big.bin", "debug.log", "notes.txt", "old.pyc", "server.pem"]
    assert sorted(project.kept()) == left_out
    for text in (said, project.planrun("status"), project.planrun("report")):
        assert all(name in text for name in left_out)
        assert "notes.txt (it holds a GitHub token on line 1)" in text
    assert not any(secret in project.every_object() for secret in (GITHUB_TOKEN, KEY_BODY))


def test_a_workers_own_commit_of_a_secret_never_reaches_the_repository(project):
    project.agent(
        f"touch a; echo {GITHUB_TOKEN} > b; git add -A; git commit -qm mine; rm b",
        settings=NO_REVIEW,
    )
    said = project.run(tasks("check: `true`"))

    assert project.files() == ["a"]
    assert GITHUB_TOKEN not in project.every_object()
    assert "Only in the lane's own git: the commits up to" in said


def test_files_lets_in_what_it_names_but_a_pattern_does_not(project):
    step = "mkdir c; touch c/test.key c/.env; dd if=/dev/zero of=c/big bs=1 count=1 seek=11000000"
    project.run(tasks(f"files: c/test.key, c/big, c/**\nshell: `{step}`"))

    assert project.files() == ["c/big", "c/test.key"]


def test_what_the_repository_holds_already_may_be_moved_and_edited(project):
    project.commit({"old.key": PRIVATE_KEY, "a.log": "log", "conf.py": f"T = '{GITHUB_TOKEN}'\n"})
    step = "mv old.key new.key; mv a.log b.log; echo more >> conf.py; cp conf.py copy.py"
    project.run(tasks(f"shell: `{step}`"))

    assert project.files() == ["b.log", "conf.py", "copy.py", "new.key"]


def test_a_secret_in_a_tracked_file_fails_the_attempt_and_the_next_is_told(project):
    project.commit({"conf.py": "", ".gitignore": ".env\n"})
    project.write({".env": f"DB_PASSWORD={PASSWORD}\n"})
    first = "cut -d= -f2 .env > conf.py"
    project.agent(f'if [ "$PLANRUN_ATTEMPT" = 1 ]; then {first}; else echo ok > conf.py; fi')
    project.run(tasks("check: `true`", settings={"copy": [".env"]}))

    assert "conf.py cannot be committed: it holds the value of DB_PASSWORD" in project.prompt(1, 2)
    assert (project.read("conf.py"), PASSWORD in project.every_object()) == ("ok\n", False)


def test_secrets_are_masked_in_commits_the_plan_the_report_and_the_status(project):
    project.commit({".gitignore": ".env\n"})
    project.write({".env": "SESSION_SECRET=from-the-copied-file\n"})
    secrets = (GITHUB_TOKEN, PASSWORD, "from-the-copied-file", "from-its-own-file")
    words = f"{'Long words wrap the line. ' * 2}Used {' and '.join(secrets)}."
    found = [{"severity": "minor", "problem": words}]
    said = {"summary": words, "deviation": f"Also {words}", "findings": found}
    project.agent(
        f"""
        touch a; echo API_KEY=from-its-own-file > .env.local
        echo "PLANRUN DEVIATION: at once {GITHUB_TOKEN}"; report '{json.dumps(said)}'
        """,
        settings=NO_REVIEW,
    )
    plan = tasks("confirm: yes\ncheck: `true`", settings={"copy": [".env"]})
    shown = project.run(plan, code=3, env={"DEPLOY_TOKEN": PASSWORD})
    project.planrun("say", f"Log in with {GITHUB_TOKEN}")
    project.planrun("approve", "1")
    shown += project.planrun("watch").partition("Instruction")[0]

    assert GITHUB_TOKEN in project.prompt(1)
    for text in (project.git("log", "-1"), project.read(), project.planrun("report"), shown):
        assert "masked" in text
        assert not [secret for secret in secrets if secret in text]
    assert not [secret for secret in secrets if secret in project.every_object()]


def test_the_commands_of_an_ignored_plan_are_masked_and_still_run_as_written(project):
    project.commit({".gitignore": "PLAN.md\n"})
    step, check = f'echo {GITHUB_TOKEN} > "$OUT/seen"; touch a', "PGPASSWORD=s3cr3t-w0rd true"
    project.write({"PLAN.md": tasks(f"shell: `{step}`\ncheck: `{check}`")})
    project.run()

    assert project.lines_in("seen") == [GITHUB_TOKEN]
    for text in (project.git("log", "-1"), project.planrun("report")):
        assert "echo [masked] >" in text
        assert "PGPASSWORD=[masked] true" in text


def test_an_untracked_plan_that_holds_a_secret_is_ticked_and_never_committed(project):
    project.write({"PLAN.md": tasks(f"shell: `echo {GITHUB_TOKEN} > /dev/null; touch a`")})

    assert "holds a GitHub token" in project.run()
    assert (project.ticks(), project.files()) == ("x", ["a"])
    assert GITHUB_TOKEN not in project.every_object()


def test_the_users_own_secrets_are_not_committed_along_with_their_changes(project):
    plan = tasks("shell: `true`")
    project.write({"specs/x/tasks.md": plan, "specs/x/spec.md": "", "specs/x/.env": "A=b"})
    project.write({"mine.py": "", "id_rsa": PRIVATE_KEY})
    said = project.planrun("run", "specs/x/tasks.md", "--include-changes")

    assert project.files() == ["mine.py", "specs/x/spec.md", "specs/x/tasks.md"]
    assert "id_rsa, specs/x/.env (a secret, by its name)" in said
