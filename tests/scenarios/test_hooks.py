from tests.support.project import tasks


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


def test_a_step_is_not_repeated_because_a_hook_mended_its_files_and_failed(project):
    project.commit({"PLAN.md": tasks('shell: `echo x >> "$OUT/ran"; echo ugly > a`')})
    project.hook("pre-commit", "if grep -q ugly a; then echo neat > a; exit 1; fi")
    project.run(code=1)
    project.run()

    assert (project.lines_in("ran"), project.read("a")) == (["x"], "neat\n")
