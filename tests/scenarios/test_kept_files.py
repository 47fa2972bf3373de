"""Each file that a worker or a person leaves is committed, or kept and named."""

import re
from pathlib import Path

import pytest

from tests.support.machine import wait_for
from tests.support.project import held_until, tasks

NO_REVIEW = 'review = "off"'
WHERE = pytest.mark.parametrize("flags", [[], ["--in-place"]], ids=["in a lane", "in place"])


@WHERE
def test_packages_are_known_by_what_they_are_and_not_by_their_name(project, flags):
    source = ["src/target/a.rs", "test/data/node_modules/a.js", "tools/venv/create.py"]
    source = sorted(
        [*source, "test/data/package.json", "Cargo.toml", "target/a.rs", "c/CMakeCache.txt"]
    )
    made = [*source, "env/pyvenv.cfg", "env/lib/a.py", "web/node_modules/.package-lock.json"]
    project.agent(f"for f in {' '.join(made)}; do mkdir -p $(dirname $f); touch $f; done")
    project.run(tasks("check: `test -e tools/venv/create.py`", settings={"checks": []}), *flags)

    assert (project.files(), project.kept()) == (source, {})


@WHERE
@pytest.mark.parametrize("users_own", [{}, {"lib/built.js": ""}], ids=["new", "existing"])
def test_ignored_source_is_kept_and_named_and_no_check_passes_on_it(project, flags, users_own):
    project.commit({".gitignore": "*.tmp\nlib/\n"})
    project.write(users_own)
    name = "lib/api.js" if users_own else "src/lib/api.js"
    project.agent(f'touch a; mkdir -p $(dirname {name}); echo "try $PLANRUN_ATTEMPT" > {name}')
    said = project.run(tasks(f"check: `test -e {name}`\nretries: 1"), *flags, code=1)

    told = rf"{name} \(ignored by `lib/` in .gitignore:2\). Kept in (\S+)"
    assert Path(re.search(told, project.prompt(1, 2))[1], name).read_text() == "try 1\n"
    assert Path(re.findall(told, said)[-1], name).read_text() == "try 2\n"
    assert all((project.root / path).exists() for path in users_own)


def test_the_next_attempt_can_mend_the_rule_and_have_the_file_committed(project):
    project.commit({".gitignore": "lib/\n"})
    mend = '[ "$PLANRUN_ATTEMPT" = 1 ] || echo /lib/ > .gitignore'
    project.agent(f"{mend}; mkdir -p src/lib; touch src/lib/api.js", settings=NO_REVIEW)
    project.run(tasks("check: `test -e src/lib/api.js`"))

    assert project.files() == ["src/lib/api.js"]


def test_edits_to_copied_files_and_to_what_setup_made_are_kept_and_unseen(project):
    project.commit({".gitignore": ".env\ngen/\n"})
    project.write({".env": "A=1\n"})
    project.agent("touch a; echo B=2 >> .env; echo edited | tee gen/api.py > gen/more.py")
    check = 'check: `{ cat .env gen/*; ls gen; } > "$OUT/seen"`'
    setup = ["mkdir -p gen; echo generated > gen/api.py"]
    said = project.run(tasks(check, settings={"copy": [".env"], "setup": setup, "proof": "off"}))

    assert project.lines_in("seen") == ["A=1", "generated", "api.py"]
    edited = {"gen/api.py": b"edited\n", "gen/more.py": b"edited\n"}
    assert project.kept() == {".env": b"A=1\nB=2\n", **edited}
    assert ".env (a changed copy of your own uncommitted file)" in said
    assert project.read(".env") == "A=1\n"


@WHERE
def test_a_scaffolded_repository_is_committed_without_its_git(project, flags):
    project.agent(
        """mkdir web; cd web; git init -q; echo dist > .gitignore; touch app.js dist
        git add -A; git commit -qm "Initial commit" """,
        settings=NO_REVIEW,
    )
    said = project.run(tasks("check: `test -e web/app.js -a ! -e web/.git`\nretries: 0"), *flags)

    assert project.files() == ["web/.gitignore", "web/app.js"]
    assert {"web/.git/HEAD", "web/dist"} <= project.kept().keys()
    assert "web/.git (the history of a nested repository)" in said


def test_what_a_shell_step_builds_outlasts_the_next_run(project):
    project.commit({".gitignore": "backups/\n"})
    dump = "shell: `mkdir backups; echo data > backups/db.sql`\ncheck: `test -s backups/db.sql`"
    said = project.run(tasks(dump, "shell: `cp backups/db.sql copy`"))
    project.commit({"other.md": tasks("shell: `test ! -e backups`")})
    project.planrun("run", "other.md")

    assert "Task 1: Not committed: backups/db.sql (ignored by `backups/`" in said
    assert "Task 2: Not committed" not in said
    assert (project.kept(), project.read("copy")) == ({"backups/db.sql": b"data\n"}, "data\n")


def test_no_check_passes_on_a_package_that_a_shell_step_installed(project):
    install = "shell: `mkdir node_modules/leftpad; touch a node_modules/leftpad/index.js`"
    needs_it = "shell: `touch b`\ncheck: `test -e node_modules/leftpad`"
    settings = {"setup": ["mkdir -p node_modules/listed; touch node_modules/listed/index.js"]}
    said = project.run(tasks(install, needs_it, settings=settings), code=1)

    assert project.states() == ["done", "failed"]
    assert "so removed before the checks: node_modules/leftpad\n" in said


def test_files_are_named_though_the_controller_dies_just_after_moving_them(project):
    fault = {"PLANRUN_FAULT": "work:acted#1", "PLANRUN_FAULT_LOG": str(project.out / "points")}
    project.agent("touch a; echo mine > debug.log", settings=NO_REVIEW)
    project.run(tasks("check: `true`"), env=fault, code=3)

    assert "debug.log (a log)" in project.run()
    assert project.kept() == {"debug.log": b"mine\n"}


def test_a_persons_changes_to_a_lane_are_named_and_their_commit_on_the_branch_is_included(project):
    project.commit({".gitignore": "*.txt\n"})
    project.run(tasks("shell: `touch a`", "confirm: yes\nshell: `touch b`"), code=3)
    [lane], look = project.lanes(), project.scratch / "look"
    project.sh("sh", "-ec", "echo by hand | tee a > notes.txt", cwd=lane)
    project.git("worktree", "add", "-q", look, project.view().branch)
    project.sh("sh", "-ec", "touch fix; git add fix; git commit -qm Fix", cwd=look)
    project.git("worktree", "remove", look)
    project.planrun("approve", "2")
    said = project.planrun("watch")

    edit = re.search(r"changed in a lane, and not used by the run: a. Kept in (\S+)", said)
    assert project.git("show", f"{edit[1]}:a") == "by hand"
    assert re.search(r"commits that were made on its branch, up to \w+: Fix", said)
    assert ("notes.txt" in said, project.kept()) == (True, {"notes.txt": b"by hand\n"})
    assert project.files() == ["a", "b", "fix"]


def test_a_commit_on_the_branch_of_a_run_in_place_is_named_and_does_not_land(project):
    project.run(tasks("shell: `touch a`", "confirm: yes\nshell: `true`"), "--in-place", code=3)
    branch = project.view().branch
    project.git("worktree", "add", "-q", project.scratch / "look", branch)
    project.sh(
        "sh", "-ec", "touch fix; git add fix; git commit -qm Fix", cwd=project.scratch / "look"
    )
    project.git("worktree", "remove", project.scratch / "look")
    project.planrun("approve", "2")

    kept = re.search(r"so it does not land: fix. Kept in (\S+)", project.planrun("watch"))
    assert (project.files(), project.files(kept[1])) == (["a"], ["a", "fix"])


@pytest.mark.parametrize("name", ["a", "new.py"])
def test_an_edit_of_a_lane_during_a_check_is_kept(project, name):
    project.run(tasks(f"shell: `touch a`\ncheck: `{held_until('check')}`"), "--detach")
    project.begun("check")
    (project.lanes()[0] / name).write_text("by hand")
    project.release("check")

    ref = re.search(r"during a check are in (\S+): ", project.planrun("watch", code=None))[1]
    assert project.git("show", f"{ref}:{name}") == "by hand"


def test_a_rollback_names_every_file_first_and_says_where_it_is_kept(project):
    step = f"shell: `touch a; {held_until('step')}`"
    project.run(tasks(step, "confirm: yes\nshell: `true`"), "--in-place", "--detach")
    project.begun("step")
    project.write({"README.md": "my edit\n"})
    project.release("step")
    project.planrun("watch", code=3)
    first, second, *_ = project.planrun("rollback", "1").splitlines()

    assert first.startswith("The rollback takes back the changes to README.md, a.")
    assert project.git("show", f"{second.split()[-1]}:README.md") == "my edit"
    assert second in project.planrun("status")


@pytest.mark.parametrize("flags", [[], ["--in-place"]], ids=["one task there", "in place"])
def test_no_task_starts_on_what_a_lost_and_skipped_worker_left_in_the_checkout(project, flags):
    step = f"touch half; exec env -u PLANRUN_PROCESS sh -c '{held_until('step')}'"
    plan = tasks(f"where: checkout\nshell: `{step}`", "where: checkout\nshell: `touch $OUT/next`")
    project.run(plan, "--detach", *flags)
    worker = project.lose_worker("step")
    assert "It left changes to half" in project.run(code=3)
    project.planrun("skip", "1")

    said = project.planrun("watch", code=3)
    assert re.search(rf"seems to run on as process [\d, ]*{worker.pid}", said)
    assert "It left unfinished changes to half" in said
    project.release("step")
    wait_for(lambda: not worker.is_running() or worker.status() == "zombie", "it ends")
    assert "make sure that it has stopped" in project.run(code=3)
    assert "unfinished changes to half" in project.run(code=3)
    assert not (project.out / "next").exists()

    (project.root / "half").unlink()
    project.run()
    assert (project.ticks(), project.files()) == (" x", [])


def test_no_task_starts_on_what_a_failed_and_skipped_step_left_in_the_checkout(project):
    plan = tasks("where: checkout\nshell: `touch half; false`", "where: checkout\nshell: `true`")
    project.run(plan, code=1)
    project.planrun("skip", "1")

    assert "It left unfinished changes to half" in project.planrun("watch", code=3)


def test_a_persons_version_of_a_file_and_a_workers_are_both_kept(project):
    project.commit({".gitignore": "notes\n"})
    project.run(tasks("shell: `true`", "confirm: yes\nshell: `echo worker > notes`"), code=3)
    (project.lanes()[0] / "notes").write_text("person\n")
    project.planrun("approve", "2")
    folders = re.findall(r"(?m)^  .*Kept in (\S+)", project.planrun("watch"))

    assert [Path(folder, "notes").read_text() for folder in folders] == ["person\n", "worker\n"]


def test_a_package_that_a_person_installs_in_a_lane_is_gone_before_the_next_check(project):
    second = "confirm: yes\nshell: `true`\ncheck: `test -e node_modules/mine`"
    project.run(tasks("shell: `true`", second, settings={"setup": ["mkdir node_modules"]}), code=3)
    (project.lanes()[0] / "node_modules/mine").touch()
    project.planrun("approve", "2")
    project.planrun("watch", code=1)

    assert project.states() == ["done", "failed"]


def test_files_can_name_what_setup_made_or_what_looks_like_a_package(project):
    step = "shell: `mkdir -p c; touch c/CACHEDIR.TAG c/data`"
    project.run(tasks(f"files: uv.lock, c/data\n{step}", settings={"setup": ["touch uv.lock"]}))

    assert project.files() == ["c/CACHEDIR.TAG", "c/data", "uv.lock"]


def test_what_a_step_adds_to_a_copied_folder_stays_for_its_check(project):
    project.commit({".gitignore": "data/\n"})
    project.write({"data/mine": ""})
    body = "shell: `touch data/made`\ncheck: `test -e data/made -a -e data/mine`"
    project.run(tasks(body, settings={"copy": ["data"]}))

    assert list(project.kept()) == ["data/made"]


def test_in_place_the_files_of_the_users_own_programs_are_named_and_not_moved(project):
    project.commit({".gitignore": "data/\n*-wal\n.gen/\n"})
    project.write({"data/db": ""})
    project.agent(f"mkdir .gen; touch a .gen/api.js; {held_until('work')}", settings=NO_REVIEW)
    project.run(tasks("check: `true`"), "--in-place", "--detach")
    project.begun("work")
    project.write({"data/page-2": ""})
    with (project.root / "dev-wal").open("w"):
        project.release("work")
        said = project.planrun("watch")

    assert list(project.kept()) == [".gen/api.js"]
    assert all(
        name in said and (project.root / name).exists() for name in ("data/page-2", "dev-wal")
    )


def test_ignored_files_that_an_agent_overwrites_or_cleans_away_in_place_are_kept(project):
    project.commit({".gitignore": ".env\nbackups/\n.data/\n.idea/\n.venv/\n"})
    project.write({".env": "A=mine", "backups/old.sql": "data", "backups/huge": bytes(11_000_000)})
    project.write({".data/notes": "mine", ".idea/workspace.xml": "", ".venv/lib/a.py": ""})
    project.write({".planrun/board/.gitignore": "*", ".planrun/board/board.db": "tasks"})
    by_the_editor = "echo 1 | tee .idea/workspace.xml > .idea/new.py"
    work = f"git clean -fdxq; echo A=new > .env; touch a; mkdir .idea; {by_the_editor}"
    project.agent(work, settings=NO_REVIEW)
    said = project.run(tasks("check: `true`"), "--in-place")

    assert project.kept() == {
        ".env": b"A=mine",
        "backups/old.sql": b"data",
        ".data/notes": b"mine",
        ".planrun/board/.gitignore": b"*",
        ".planrun/board/board.db": b"tasks",
    }
    assert (project.root / ".idea/new.py").exists()
    assert all(part in said for part in (".env (changed)", ".data/notes", "earlier versions are"))
    assert "planrun has no copy: backups/huge" in said


def test_a_stash_that_an_agent_pops_in_place_fails_the_attempt_and_can_be_had_back(project):
    project.commit({"PLAN.md": tasks("check: `true`\nretries: 0")})
    project.write({"README.md": "half done\n"})
    project.git("stash")
    project.agent("git stash; git stash pop; touch a")
    said = project.run(None, "--in-place", code=1)
    project.sh(*re.search("Get it back with: (.*)", said)[1].split())

    assert project.git("show", "stash:README.md") == "half done"
    assert project.git("show", "HEAD:README.md") == "# Project"


def test_an_agent_in_the_checkout_keeps_what_it_builds_but_no_ignored_source(project):
    project.commit({".gitignore": "lib/\ndist/\n"})
    project.agent("mkdir lib dist; touch a lib/api.js dist/app.js")
    project.run(tasks("where: checkout\ncheck: `test -e lib/api.js`\nretries: 0"), code=1)

    assert (list(project.kept()), (project.root / "dist/app.js").exists()) == (["lib/api.js"], True)


def test_what_a_paused_check_had_written_is_not_taken_for_a_persons_work(project):
    check = f"check: `touch report.txt; {held_until('check')}`"
    project.run(tasks(f"shell: `touch a`\n{check}"), "--detach")
    project.begun("check")
    project.planrun("pause")
    project.release("check")
    project.planrun("resume")

    assert (project.view().remarks, project.files()) == ((), ["a"])
