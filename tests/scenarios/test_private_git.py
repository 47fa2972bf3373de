"""What a worker does with git in a lane stays in that lane."""

import re

import pytest

from tests.support import write_points
from tests.support.project import tasks

NO_REVIEW = 'review = "off"'


def kept_git(said):
    return re.search(r"git --git-dir=(\S+)", said)[1]


def test_the_users_stash_is_out_of_reach(project):
    project.commit({"PLAN.md": tasks("check: `true`")})
    project.write({"README.md": "half done\n"})
    project.git("stash")
    project.agent("git stash; git stash pop; git stash clear; touch a", settings=NO_REVIEW)
    project.run()

    assert project.git("show", "stash:README.md") == "half done"
    assert (project.read("README.md"), project.files()) == ("# Project\n", ["a"])


def test_a_worker_sees_history_branches_and_tags_and_can_change_none(project):
    remote = project.scratch / "remote.git"
    project.commit({"PLAN.md": tasks("check: `true`", "confirm: yes\nshell: `true`")})
    project.git("clone", "-q", "--bare", ".", remote)
    project.git("remote", "add", "origin", remote)
    project.git("config", "remote.origin.pushurl", remote)
    project.git("fetch", "-q", "origin")
    project.git("branch", "other")
    project.git("tag", "-am", "First", "v1", "HEAD^")
    project.agent(
        f"""
        {{ git describe --abbrev=0; git rev-list --count other origin/main
           git log -1 --format=%an v1; git config remote.origin.url; }} > "$OUT/seen"
        git config user.name Agent; git config core.hooksPath x; git remote remove nothing
        git branch -D other; git tag -d v1; git switch -q main; touch a; git add a
        git commit -qm "On main"; git gc -q --prune=now
        for to in origin {remote} {project.root}; do
            git push -f $to HEAD:refs/heads/pushed || echo refused >> "$OUT/pushes"
        done
        """,
        settings=NO_REVIEW,
    )

    def theirs():
        refs = project.git("for-each-ref", "refs/heads/[mop][atu]*", "refs/tags", "refs/remotes")
        return refs, project.read(".git/config"), project.git("-C", remote, "for-each-ref")

    before = theirs()
    project.run(code=3)

    assert project.lines_in("seen") == ["v1", "2", "Tester", str(remote)]
    assert (theirs(), project.lines_in("pushes")) == (before, ["refused"] * 3)
    assert project.files(project.view().branch) == ["a"]
    assert project.git("log", "-1", "--format=%an", project.view().branch) == "Tester"
    assert project.git("log", "-1", "--format=%s", "--glob=refs/planrun/*/commits/*") == "On main"
    project.git("fsck", "--no-dangling")


def test_an_identity_that_depends_on_the_checkouts_place_holds_in_a_lane(project):
    home = project.scratch / "home"
    (home / "work").write_text("[user]\nemail = at@work\n")
    with (home / ".gitconfig").open("a") as file:
        file.write(f'[includeIf "gitdir:{project.root}/"]\npath = work\n')
    project.run(tasks('shell: `git config user.email > "$OUT/email"`'))

    assert project.lines_in("email") == ["at@work"]


def test_what_a_worker_put_aside_in_its_git_is_kept_named_and_hidden_from_the_next(project):
    first = """echo stashed > README.md; git stash -q; git tag v2
        git switch -qc idea; touch idea; git add idea; git commit -qm Idea
        git switch -q --detach @^"""
    look = '{ git stash list; git tag; git branch --list idea; } > "$OUT/left"'
    project.agent(
        f'touch "f$PLANRUN_TASK"; if [ "$PLANRUN_TASK" = 1 ]; then {first}; else {look}; fi',
        settings=NO_REVIEW,
    )
    said = project.run(tasks("check: `true`", "check: `true`"))

    assert all(what in said for what in ("a stash", "the tag v2", "commits on idea"))
    assert project.git("--git-dir", kept_git(said), "show", "stash:README.md") == "stashed"
    assert project.git("--git-dir", kept_git(said), "log", "-1", "--format=%s", "idea") == "Idea"
    assert (project.lines_in("left"), project.files()) == ([], ["f1", "f2"])


def test_a_workers_stash_survives_a_kill_while_it_is_being_kept(project):
    project.agent("echo stashed > README.md; git stash -q; touch a", settings=NO_REVIEW)
    faults = {write_points.VARIABLE: "1", "PLANRUN_FAULT_LOG": str(project.out / "points")}
    project.run(tasks("check: `true`", settings={"land": "ask"}), env=faults)
    project.planrun("cancel")
    writes = [p for p in project.lines_in("points") if re.search(r"(move_out|copy_to).*keep_h", p)]
    (project.out / "points").unlink()

    project.run(None, env=faults | {"PLANRUN_FAULT": writes[len(writes) // 2]}, code=3)
    said = project.planrun("resume")
    assert project.git("--git-dir", kept_git(said), "show", "stash:README.md") == "stashed"


WRECKS = {
    "no git": "rm -rf .git",
    "a new repository": "rm -rf .git; git init -q; git add -A; git commit -qm All",
    "no git folder": 'rm -r "$(git rev-parse --git-dir)"',
    "a damaged index": 'echo x > "$(git rev-parse --git-dir)/index"',
    "its own rules": """echo a >> "$(git rev-parse --git-dir)/info/exclude"
        git config core.fsmonitor 'touch "$OUT/ran"'; git config core.fileMode false""",
    "a rebase half done": "git add a; git commit -qm a; git rebase -x false HEAD^",
}


@pytest.mark.parametrize("wreck", WRECKS.values(), ids=WRECKS)
def test_the_work_is_saved_whatever_became_of_the_lanes_git(project, wreck):
    project.agent(f'touch a; chmod +x README.md\n{wreck}\nrm -f "$OUT/ran"', settings=NO_REVIEW)
    project.run(
        tasks('check: `test -z "$(git status --porcelain)" && git show HEAD:a`\nretries: 0')
    )

    assert project.files() == ["a"]
    assert project.git("ls-tree", "HEAD", "README.md").startswith("100755")
    assert not (project.out / "ran").exists()


@pytest.mark.parametrize("flags", [[], ["--in-place"]], ids=["in a lane", "in place"])
@pytest.mark.parametrize("flag", ["--skip-worktree", "--assume-unchanged"])
def test_a_change_that_is_hidden_from_git_is_not_accepted(project, flags, flag):
    project.commit({"calc": "broken\n"})
    project.agent(f"touch a; git update-index {flag} calc; echo fixed > calc")
    said = project.run(tasks("check: `grep fixed calc`\nretries: 1"), *flags, code=1)

    assert "It changed calc, and hid that from git" in said
    assert (project.states(), project.view().tasks[0].attempts) == (["failed"], 2)


def test_a_file_that_the_user_hides_from_git_stays_theirs_in_place(project):
    project.commit({"conf": "default\n"})
    project.git("update-index", "--skip-worktree", "conf")
    project.write({"conf": "mine\n"})
    project.run(tasks("shell: `touch a`"), "--in-place")

    assert (project.git("show", "HEAD:conf"), project.read("conf")) == ("default", "mine\n")


def test_a_submodule_that_a_worker_adds_stays_a_submodule(project):
    project.git("clone", "-q", project.root, project.scratch / "library")
    add = f"git -c protocol.file.allow=always submodule add -q {project.scratch}/library lib"
    project.run(tasks(f"files: lib, .gitmodules\nshell: `{add}`\ncheck: `git -C lib status`"))

    assert project.git("ls-tree", "HEAD", "lib").startswith("160000")


def test_lanes_avoid_a_state_folder_with_a_space(project):
    project.env["XDG_STATE_HOME"] = str(project.scratch / "home" / "Application Support")
    project.commit({"Makefile": "test:\n\ttest -e $(CURDIR)/a\n"})
    project.run(tasks("shell: `touch a`\ncheck: `make test`", settings={"checks": []}))

    assert project.lanes()[0].is_relative_to(project.scratch / "home/.local/state/planrun")


@pytest.mark.parametrize("move", ["switch -q main", "reset -q --hard main", "reset -q --soft main"])
def test_a_worker_that_goes_back_to_main_undoes_no_earlier_task(project, move):
    project.agent(f"git {move}; touch b", settings=NO_REVIEW)
    project.run(tasks("shell: `touch a`", "check: `test -e a -a -e b`\nretries: 0"))

    assert (project.files(), project.ticks()) == (["a", "b"], "xx")


def test_commits_that_a_worker_leaves_behind_by_switching_branch_are_kept(project):
    project.agent("touch a; git add a; git commit -qm Mine; git switch -q main; touch b")
    said = project.run(tasks("check: `true`"))

    commit = re.search(r"the commits up to (\w+)", said)[1]
    assert project.git("--git-dir", kept_git(said), "log", "-1", "--format=%s", commit) == "Mine"


def test_a_workers_own_worktrees_are_named_and_never_committed(project):
    project.set_sandbox(mode="off")
    project.agent("touch a; git worktree add -q .worktrees/x; git worktree add -q ../side")
    said = project.run(tasks("check: `true`"))

    assert project.files() == ["a"]
    assert f"the worktree {project.lanes()[0].parent / 'side'}" in said
    assert ".worktrees/x/README.md" in project.kept()
