from tests.support.project import tasks


def test_it_works_and_checks_in_the_checkout_and_lands_each_task(project):
    project.commit({".gitignore": "local\n"})
    project.write(
        {"local": "", "PLAN.md": tasks("shell: `pwd > where`", "confirm: yes\nshell: `touch b`")}
    )
    project.run(None, "--in-place", "--check", "test -e local && touch litter", code=3)
    assert (project.subjects()[-1], project.read("where")) == ("Part 1", f"{project.root}\n")

    project.write({"other.md": tasks("shell: `true`")})
    assert "one writer" in project.planrun("run", "other.md", "--in-place", code=2)
    (project.root / "other.md").unlink()
    project.planrun("approve", "2")
    project.planrun("watch")

    assert (project.ticks(), project.is_clean(), project.lanes()) == ("xx", True, [])
    assert "during a check are in" in project.view().remarks[0]


def test_a_rollback_shows_in_the_checkout_at_once(project):
    project.run(tasks("shell: `touch a`", "confirm: yes\nshell: `true`"), "--in-place", code=3)
    project.planrun("rollback", "1")

    assert (project.view().state, project.ticks(), project.is_clean()) == ("paused", "  ", True)
    assert not (project.root / "a").exists()


def test_it_needs_a_clean_tree(project):
    project.write({"mine": ""})

    assert "changes to mine" in project.run(tasks("shell: `true`"), "--in-place", code=2)


def test_an_agent_there_cannot_excuse_itself_by_editing_the_plan(project):
    project.agent("""touch "f$PLANRUN_TASK"; git add -A; git commit -qm "own $PLANRUN_TASK"
        sed -i 's/\\[ \\]/[x]/' PLAN.md""")
    project.run(tasks("", "", settings={"checks": ["true"]}), "--in-place")

    assert project.subjects()[2:6] == ["own 1", "Part 1", "own 2", "Part 2"]
    project.planrun("rollback", "PLAN.md", "2")
    assert project.git("ls-files").split()[2:] == ["f1"]


def test_a_switched_branch_is_a_question(project):
    project.run(tasks("confirm: yes\nshell: `touch a`"), "--in-place", code=3)
    project.git("switch", "-q", "-c", "other")
    project.planrun("approve", "1")
    assert "is on branch other, not main" in project.planrun("watch", code=3)
    assert not (project.root / "a").exists()

    project.planrun("resume", "--here")
    assert (project.subjects("other")[-1], project.subjects("main")[-1]) == (
        "Part 1",
        "Add the plan",
    )


def test_it_can_work_in_another_worktree(project):
    side = project.scratch / "side"
    project.write({"PLAN.md": tasks("shell: `touch a`")})
    assert "git worktree add" in project.run(None, "--worktree", side, code=2)
    project.git("worktree", "add", "-q", "-b", "side", side)

    project.run(None, "--worktree", side)

    assert ((side / "a").exists(), (project.root / "a").exists()) == (True, False)
    assert (side / "PLAN.md").read_text() == project.read()
    assert (project.ticks(), project.git("-C", side, "status", "--porcelain")) == ("x", "")


def test_a_checkout_task_leaves_the_users_files_where_they_are_and_says_what_it_left_out(project):
    project.write({"README.md": "mine\n"})
    project.run(tasks("where: checkout\nshell: `echo more >> README.md`\ncheck: `touch notes.txt`"))

    assert "README.md: it changed during the task" in project.view().tasks[0].detail
    assert project.git("status", "--porcelain").split() == ["M", "README.md", "??", "notes.txt"]


def test_a_check_never_runs_the_bytecode_of_a_files_earlier_text(project):
    step = """
        echo 'N = 1' > calc.py; touch -d @1000000000.1 calc.py
        python3 -c 'import calc'; touch -d @1000000000.2 __pycache__/calc.*
        echo 'N = 2' > calc.py; touch -d @1000000000.3 calc.py
    """
    project.commit({"step.sh": step, ".gitignore": "__pycache__\n"})
    check = "check: `python3 -c 'import calc; assert calc.N == 1'`"

    said = project.run(tasks(f"shell: `sh step.sh`\n{check}"), "--in-place", code=1)

    assert "AssertionError" in said and project.ticks() == " "
