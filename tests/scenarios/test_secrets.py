import json
import shutil

import pytest

from tests.support.machine import AS_A_USER
from tests.support.made_up import AWS_KEY, GITHUB_TOKEN, KEY_BODY, PASSWORD, PRIVATE_KEY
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
    project.agent("git add -f .env; git commit -qm a; git rm -q --cached .env; git commit -qm b")
    said = project.run(tasks("check: `true`\nretries: 0"), "--in-place", code=1)

    assert "It committed .env (git ignored it in your checkout) on your branch" in said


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
    assert "not in your repository: the commits up to" in said


def test_files_lets_in_what_it_names_but_a_pattern_does_not(project):
    step = "mkdir c; touch c/test.key c/.env; dd if=/dev/zero of=c/big bs=1 count=1 seek=11000000"
    project.run(tasks(f"files: c/test.key, c/big, c/**\nshell: `{step}`"))

    assert project.files() == ["c/big", "c/test.key"]


@pytest.mark.parametrize("flags", [[], ["--in-place"]], ids=["in a lane", "in place"])
def test_files_lets_in_a_made_up_secret_of_a_test_and_never_the_users(project, flags):
    project.commit({".gitignore": "prod.pem\nprod.p12\n"})
    project.write({"prod.pem": PRIVATE_KEY, "prod.p12": "\0binary"})
    steps = {
        "tests/made_up.py": f"echo {AWS_KEY}",
        "test.env": "echo API_KEY=a1b2c3d4e5f6a7b8c9",
        "conf.py": f"echo {AWS_KEY}",
        "tests/value.py": "echo $DB_PASSWORD",
        "tests/token.py": "echo $GH",
        "tests/key.py": "echo; cat prod.pem",
        "tests/store.p12": "cat prod.p12",
        "tests/dump": "head -c 9999990 /dev/zero; echo $DB_PASSWORD",
    }
    script = "".join(f"({step}) > {path}\n" for path, step in steps.items())
    (project.out / "step").write_text(f"mkdir tests\n{script}")
    task = f'files: {", ".join(steps)}\nshell: `sh "$OUT/step"`'
    plan = tasks(task, settings={"copy": ["prod.pem", "prod.p12"], "checks": []})
    said = project.run(plan, *flags, env={"DB_PASSWORD": PASSWORD, "GH": GITHUB_TOKEN})

    assert project.files() == ["test.env", "tests/made_up.py"]
    assert "conf.py (it holds an AWS key on line 1)" in said


@pytest.mark.skipif(not shutil.which("git-crypt"), reason="git-crypt is not installed")
@pytest.mark.parametrize("flags", [[], ["--in-place"]], ids=["in a lane", "in place"])
def test_files_lets_a_secret_into_an_encrypted_file_and_not_out_of_it(project, flags):
    (project.out / "git-crypt").symlink_to(shutil.which("git-crypt"))
    project.env["PATH"] += f":{project.out}"
    project.sh("git-crypt", "init")
    secret = f"DB_PASSWORD={PASSWORD}\n"
    project.commit({".gitattributes": "prod.env filter=git-crypt\n", "prod.env": secret})
    step = "cp prod.env copy; echo PORT=80 >> prod.env"
    project.run(tasks(f"files: prod.env, copy\nshell: `{step}`"), *flags)

    assert project.read("prod.env") == f"{secret}PORT=80\n"
    assert PASSWORD not in project.every_object()


def test_the_users_token_in_a_tracked_file_that_files_names_fails_the_attempt(project):
    project.commit({"tests/a": ""})
    project.agent(
        '[ "$PLANRUN_ATTEMPT" = 1 ] && echo $GITHUB_TOKEN > tests/a || git commit -qam mine'
    )
    plan = tasks("files: tests/a\ncheck: `true`\nretries: 1")
    said = project.run(plan, "--in-place", code=1, env={"GITHUB_TOKEN": GITHUB_TOKEN})

    assert "tests/a cannot be committed: it holds a GitHub token" in project.prompt(1, 2)
    assert "It committed a GitHub token on your branch" in said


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
    for text in (project.git("log"), project.read(), project.planrun("report"), shown):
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


@pytest.mark.parametrize("tracked", [True, False])
def test_a_plan_with_an_uncommitted_secret_is_ticked_and_never_committed(project, tracked):
    if tracked:
        project.commit({"PLAN.md": "# An older plan\n"})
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


def test_a_secret_that_is_typed_into_the_plan_mid_run_holds_the_run(project):
    project.run(tasks("confirm: yes\nshell: `touch a`"), code=3)
    project.edit("# Plan\n", f"# Plan\n\nUse {GITHUB_TOKEN}.\n")
    project.planrun("approve", "1")

    assert "PLAN.md now holds a GitHub token on line 3" in project.planrun("watch", code=3)
    project.edit(GITHUB_TOKEN, "the token")
    project.run()
    assert GITHUB_TOKEN not in project.every_object()


def test_a_new_key_is_not_excused_by_a_line_that_it_shares_with_a_committed_one(project):
    project.sh("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", "host")
    project.commit({"host": project.read("host"), "host.pub": ""})
    project.run(tasks("shell: `ssh-keygen -q -t ed25519 -N '' -f deploy`"))

    assert project.files() == ["deploy.pub", "host", "host.pub"]


def test_a_value_from_a_secret_file_is_known_in_the_files_beside_it(project):
    project.commit({".gitignore": "api/.env\n"})
    project.write({"api/.env": f"DB_PASSWORD={PASSWORD}\n"})
    step = (
        "cp api/.env api/env.bak; echo API_KEY=a1b2c3d4e5f6a7b8c9 > .env; "
        "cp .env conf.py; echo SECRET_KEY=dev-secret-key | tee -a .env > .env.example"
    )
    (project.out / "step").write_text(step)
    project.run(tasks('shell: `sh "$OUT/step"`'), "--in-place")

    assert project.files() == [".env.example"]


def test_a_file_that_became_ignored_content_during_a_run_in_place_stays_out(project):
    project.commit({".gitignore": "backups/\n"})
    steps = ("shell: `mkdir backups; touch backups/db.sql`", "shell: `echo dist > .gitignore`")
    project.run(tasks(*steps), "--in-place")

    assert project.files() == []


def test_a_crash_does_not_turn_a_refused_attempt_into_a_tick(project):
    fault = {"PLANRUN_FAULT": "work:acted#1", "PLANRUN_FAULT_LOG": str(project.out / "points")}
    project.commit({"conf.py": ""})
    project.agent(f"touch a; echo {GITHUB_TOKEN} > conf.py")
    project.run(tasks("check: `true`\nretries: 0"), env=fault, code=3)

    assert "conf.py cannot be committed" in project.run(code=1)


def test_files_and_folders_that_cannot_be_read_or_written_hold_nothing_up(project):
    project.commit({".gitignore": "server.key\n"})
    project.commit({"PLAN.md": tasks("check: `true`")})
    project.write({"server.key": PRIVATE_KEY})
    (project.root / "server.key").chmod(0)
    project.agent("mkdir fixed; touch a fixed/x.log; chmod 555 fixed", settings=NO_REVIEW)
    project.sh(*AS_A_USER, "planrun", "run")

    assert (project.files(), list(project.kept())) == (["a"], ["fixed/x.log"])


@pytest.mark.parametrize("flags", [[], ["--in-place"]], ids=["copied to a lane", "in place"])
def test_the_users_ignored_files_stay_out_under_another_name(project, flags):
    project.commit({".gitignore": "config/prod.yml\n", "config/base.yml": ""})
    project.write({"config/prod.yml": "host: mine"})
    project.agent("mv config settings" + ("" if flags else "; cp settings/prod.yml spare"))
    said = project.run(tasks("check: `true`", settings={"copy": ["config/prod.yml"]}), *flags)

    assert project.files() == ["settings/base.yml"]
    assert "(it is your own config/prod.yml, which git ignores)" in said
    assert project.read("settings/prod.yml" if flags else "config/prod.yml") == "host: mine"


def test_a_random_value_that_is_given_as_a_token_keeps_out_any_file_but_a_test(project):
    value = "q7W3e9R5t1Y8u2I6o0P4a8S2"
    files = {
        "terraform.tfvars": f'api_token = "{value}"',
        ".npmrc": f"//registry/:_authToken={value}",
        "db.py": f"URL = 'postgres://admin:{value}@prod/db'",
        "dev.sqlite3": f"SQLite\0\0{GITHUB_TOKEN}\0",
        "auth.py": "token = create_token_for_user_with_oauth2(user)",
        "tests/test_auth.py": f"TOKEN = '{value[::-1]}'",
        "tests/fixtures/basic.env": "A=b",
        "tests/e2e/.env": "A=b",
    }
    project.write({f"../out/files/{path}": text for path, text in files.items()})
    project.run(tasks('shell: `cp -R "$OUT/files/." .`', settings={"checks": []}))

    assert project.files() == ["auth.py", "tests/fixtures/basic.env", "tests/test_auth.py"]
