import pytest

from tests.support.project import tasks

NO_REVIEW = 'review = "off"'
GUARD = "! git diff --cached | grep FORBIDDEN"
anywhere = pytest.mark.parametrize("flags", [[], ["--in-place"]], ids=["in a lane", "in place"])


def test_hooks_may_reformat_the_work_and_the_message_but_not_the_plan(project):
    plan = tasks("shell: `echo abc > a.txt`")
    project.commit({"PLAN.md": plan})
    project.hook("pre-commit", "sed -i 's/a/A/' a.txt PLAN.md && git add -A")
    project.hook("commit-msg", 'echo "Change-Id: I1" >> "$1"')
    project.hook("post-commit", 'git log -1 --format=%s >> "$OUT/post"')
    project.run()

    assert (project.read("a.txt"), project.read()) == ("Abc\n", plan.replace("[ ]", "[x]"))
    assert "Change-Id: I1" in project.git("log", "-1")
    assert project.lines_in("post") == ["Part", "1"]
    assert project.is_clean()


def test_a_failing_pre_commit_hook_is_a_failed_check(project):
    project.commit({"PLAN.md": tasks("check: `true`")})
    project.hook("pre-commit", "! git diff --cached | grep TODO")
    project.agent('if [ "$PLANRUN_ATTEMPT" = 1 ]; then echo TODO > a; else echo ok > a; fi')
    project.run()

    assert "+TODO" in project.prompt(1, attempt=2)
    assert project.read("a") == "ok\n"


def test_a_refused_message_blocks_until_the_template_is_mended(project):
    project.commit({"PLAN.md": tasks('shell: `echo x >> "$OUT/ran"`')})
    project.hook("commit-msg", 'grep -q "^ABC-1" "$1" || { echo name a ticket; exit 1; }')
    assert "name a ticket" in project.run(code=3)
    assert project.states() == ["blocked"]

    project.user_settings('commit_message = "ABC-1 {title} ({task})"')
    project.planrun("amend")
    project.planrun("watch")
    assert (project.subjects()[-1], project.lines_in("ran")) == ("ABC-1 Part 1 (1)", ["x"])


def test_commits_are_signed_and_a_refused_signature_blocks(project):
    key = project.scratch / "key"
    project.commit({"PLAN.md": tasks("shell: `touch a`")})
    for setting in (("commit.gpgSign", "true"), ("gpg.format", "ssh"), ("user.signingKey", key)):
        project.git("config", *setting)
    assert "could not be signed" in project.run(code=3)

    project.sh("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key)
    project.run()
    assert "BEGIN SSH SIGNATURE" in project.git("cat-file", "commit", "HEAD")


def test_the_subject_follows_the_style_of_recent_commits(project):
    for name in "abc":
        project.commit({name: ""}, f"feat: add {name}")
    project.run(tasks("shell: `true`").replace("Part 1", "Fix the API."))

    assert project.subjects()[-1] == "fix: fix the API"


FORMATTERS = {
    "fails": "if git show :a | grep -q ugly; then echo neat > a; exit 1; fi",
    "restages": "echo neat > a; git add a",
    "does not restage": "echo neat > a",
}


@anywhere
@pytest.mark.parametrize("formatter", FORMATTERS.values(), ids=FORMATTERS)
def test_a_hook_that_only_reformats_costs_no_attempt(project, flags, formatter):
    project.commit({"PLAN.md": tasks("check: `grep neat a`\nretries: 0")})
    project.hook("pre-commit", formatter)
    project.agent("echo ugly > a", settings=NO_REVIEW)
    project.run(None, *flags)

    assert (project.git("show", "HEAD:a"), project.is_clean()) == ("neat", True)


@anywhere
def test_what_a_hook_has_broken_does_not_land(project, flags):
    project.commit({"PLAN.md": tasks("shell: `echo ugly > a`\ncheck: `grep ugly a`")})
    project.hook("pre-commit", FORMATTERS["fails"])
    project.run(None, *flags, code=1)

    assert (project.files(), project.ticks()) == ([], " ")


def test_a_hook_that_reformats_and_still_objects_hands_on_its_changes(project):
    project.commit({"PLAN.md": tasks("check: `true`")})
    project.hook("pre-commit", f"{FORMATTERS['fails']}\n{GUARD}")
    first, second = "echo ugly > a; echo FORBIDDEN > b", 'cp a "$OUT/found"; rm b'
    project.agent(f"if [ -e a ]; then {second}; else {first}; fi", settings=NO_REVIEW)
    project.run()

    assert "+FORBIDDEN" in project.prompt(1, attempt=2)
    assert (project.lines_in("found"), project.files()) == (["neat"], ["a"])


def test_a_hook_that_takes_work_back_has_refused_it(project):
    project.commit({"frozen": "", "PLAN.md": tasks("shell: `echo new > frozen; touch a`")})
    project.hook("pre-commit", "[ -s frozen ] || exit 0; git checkout HEAD -- frozen; exit 1")

    assert "The pre-commit hook failed" in project.run(code=1)


def test_a_hook_may_hold_a_long_program(project):
    project.commit({"PLAN.md": tasks("shell: `touch a`")})
    project.hook("pre-commit", f"python3 -c '{'x = 1; ' * 50}'")
    project.run()

    assert project.files() == ["a"]


def test_a_hook_that_never_settles_fails_the_task(project):
    project.commit({"PLAN.md": tasks("shell: `touch a`")})
    project.hook("pre-commit", "echo more >> a; exit 1")

    assert "never settles" in project.run(code=1)


@pytest.mark.parametrize(("flags", "lines"), [([], 0), (["--in-place"], 1)])
def test_a_passing_hooks_other_changes_land_only_if_the_checks_saw_them(project, flags, lines):
    check = f"test $(wc -l < stamp) = {lines}"
    project.commit({"stamp": "", "PLAN.md": tasks(f"shell: `touch a`\ncheck: `{check}`")})
    project.hook("pre-commit", "date >> stamp")
    project.run(None, *flags)

    assert (project.read("stamp").count("\n"), project.is_clean()) == (lines, True)


def give_hooks_folder(project, files):
    project.write(files)
    (project.root / ".githooks/pre-commit").chmod(0o755)
    project.git("config", "core.hooksPath", ".githooks")


def test_a_hook_has_its_untracked_files_and_the_commit_does_not(project):
    project.commit({"PLAN.md": tasks("shell: `touch a`", "shell: `echo FORBIDDEN > b`")})
    hook = "#!/bin/sh\nsh local/guard.sh && git add -A"
    give_hooks_folder(project, {".githooks/pre-commit": hook, "local/guard.sh": GUARD})

    assert "+FORBIDDEN" in project.run(code=1)
    assert project.files(project.view().branch) == ["a"]


@pytest.mark.parametrize("change", ["rm -r .githooks", "echo true > guard.sh"])
def test_work_that_switches_a_hook_off_waits_for_a_person(project, change):
    files = {".githooks/pre-commit": "#!/bin/sh\nsh guard.sh", "guard.sh": "test ! -e bad"}
    give_hooks_folder(project, files)
    project.commit(files)
    project.agent(f"touch bad; {change}", settings=NO_REVIEW)

    assert "decides what your commit hooks do" in project.run(tasks("check: `true`"), code=3)
