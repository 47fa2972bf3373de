import shutil

import pytest

from tests.support.machine import AS_A_USER
from tests.support.project import PASSING_REVIEW, tasks

_COMPARE = """
[ "$1" != briefed ] || besides=:!.planrun
fresh=$(mktemp -d "$OUT/fresh-XXXXXX")
git clone -q --shared --no-checkout . "$fresh"
git -C "$fresh" checkout -q --detach "$(git rev-parse HEAD)"
look() { git ls-files --stage; git status --porcelain --ignored -- . $besides; ls -R; }
if [ "$(look)" = "$(cd "$fresh"; look)" ]; then echo same; else echo differs; fi >> "$OUT/compared"
"""


def test_setup_runs_once_for_a_lane_and_again_when_a_lock_file_changes(project):
    project.commit({".gitignore": ".env\n"})
    project.write({".env": "SECRET"})
    settings = {"setup": ['echo x >> "$OUT/setup"; touch tool; git config a.b c'], "copy": [".*"]}
    needs_both = "shell: `test -e tool && grep -q SECRET .env`"
    project.run(tasks(needs_both, needs_both, "shell: `touch uv.lock`", settings=settings))

    assert project.lines_in("setup") == ["x", "x"]
    assert project.git("ls-files").split() == [".gitignore", "PLAN.md", "README.md", "uv.lock"]
    assert "[a]" not in project.read(".git/config")
    [lane] = project.lanes()
    assert lane.is_relative_to(project.env["XDG_STATE_HOME"])


def test_work_in_a_folder_that_setup_or_copy_made_is_committed_and_litter_is_not(project):
    project.commit({".gitignore": ".env\n"})
    project.write({"conf/.env": "SECRET"})
    settings = {"setup": ["mkdir -p gen; touch gen/tool"], "copy": ["conf/.env"]}
    check = "check: `test -e conf/.env -a -e gen/tool && touch gen/litter`"
    first, second = (f"shell: `touch {paths}`\n{check}" for paths in ("conf/a", "gen/b"))
    project.run(tasks(first, second, settings=settings))

    assert project.git("ls-files").split()[3:] == ["conf/a", "gen/b"]


def test_a_failing_setup_blocks_with_its_output(project):
    plan = tasks("shell: `true`", settings={"setup": ['cat "$OUT/needed"']})
    assert "No such file" in project.run(plan, code=3)

    project.release("needed")
    project.run()


def test_a_worker_gets_the_users_environment_but_not_their_virtualenv(project):
    venv = project.scratch / "venv"
    env = {
        "VIRTUAL_ENV": str(venv),
        "PATH": f"{venv}/bin:{project.root}/tools:{project.env['PATH']}",
        "PYTHONPATH": f"{project.root}/src",
        "MINE": "kept",
    }
    project.run(tasks('shell: `env > "$OUT/env"`'), env=env)

    seen = dict(line.split("=", 1) for line in (project.out / "env").read_text().splitlines())
    [lane] = project.lanes()
    assert "VIRTUAL_ENV" not in seen
    assert seen["PATH"].split(":")[-2:] == [f"{lane}/tools", project.env["PATH"]]
    assert str(venv) not in seen["PATH"]
    assert (seen["PYTHONPATH"], seen["MINE"]) == (f"{lane}/src", "kept")
    ours = [seen[f"PLANRUN_{name}"] for name in ("RUN", "TASK", "ROLE", "ATTEMPT", "LANE")]
    assert ours == [project.view().id, "1", "developer", "1", "1"]


@pytest.mark.parametrize("file", ["README.md", "new"])
def test_a_lane_has_the_submodules_and_their_edits_are_never_accepted(project, file):
    library = project.scratch / "library"
    project.git("clone", "-q", project.root, library)
    project.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library, "lib")
    project.git("commit", "-qm", "Add the library")
    shutil.rmtree(library)
    config = project.read(".git/config")

    said = project.run(
        tasks("shell: `cp lib/README.md a`", f"shell: `echo x >> lib/{file}`"), code=1
    )

    assert project.states() == ["done", "failed"]
    assert "changed the submodule lib" in said
    assert project.read(".git/config") == config


def test_a_lane_that_was_deleted_locked_or_edited_is_recovered_without_loss(project):
    gated = [f"confirm: yes\nshell: `touch {name}`" for name in "bcd"]
    project.run(tasks("shell: `touch a`", *gated), code=3)
    [lane] = project.lanes()

    shutil.rmtree(lane)
    project.planrun("approve", "2")
    project.planrun("watch", code=3)
    (project.root / ".git/worktrees" / lane.name / "index.lock").touch()
    (lane / "tinkering").write_text("mine")
    project.planrun("approve", "3")
    project.planrun("watch", code=3)

    assert project.states() == ["done", "done", "done", "needs_approval"]
    found = project.git("for-each-ref", "--format=%(refname)", "refs/planrun/*/found/*")
    assert project.git("show", f"{found}:tinkering") == "mine"


def test_a_package_that_an_agent_only_installed_cannot_make_a_check_pass(project):
    settings = {"setup": ["mkdir -p node_modules; touch node_modules/listed"], "retries": 0}
    project.agent("touch a node_modules/unlisted")
    said = project.run(
        tasks("check: `cd node_modules; cat listed unlisted`", settings=settings), code=1
    )

    assert "cat: unlisted" in said
    assert "cat: listed" not in said


def test_files_and_folders_may_change_places(project):
    project.commit(
        {"file": "", "folder/inner": "old\n", "linked/inner": "old\n", "other/inner": ""}
    )
    steps = (
        "rm file; mkdir file; touch file/inner",
        "rm -r folder; touch folder",
        "rm -r linked; ln -s other linked",
    )
    project.run(tasks(*(f"shell: `{step}`\ncheck: `git diff --exit-code HEAD`" for step in steps)))

    assert project.git("ls-files").split()[2:] == ["file/inner", "folder", "linked", "other/inner"]
    assert (project.root / "linked").is_symlink()


def test_a_check_sees_the_commit_as_a_checkout_gives_it(project):
    project.commit({".gitattributes": "*.txt text\n", "same.txt": "a\n", "changed.txt": "a\n"})
    step = r"printf 'a\r\n' > same.txt; printf 'b\r\n' | tee changed.txt > new.txt"
    check = 'cat *.txt > "$OUT/seen"; git status --porcelain >> "$OUT/seen"'
    head = 'git rev-parse HEAD > "$OUT/head"; touch same.txt'
    project.run(tasks(f"shell: `{step}`\ncheck: `{head}; {check}`"))

    assert (project.out / "seen").read_bytes() == b"b\nb\na\n"
    assert project.lines_in("head") == [project.git("rev-parse", "HEAD")]


@pytest.mark.parametrize(
    "body",
    [
        "shell: `echo new > src/a; chmod 644 src`",
        "shell: `echo new > src/b; chmod 311 src`",
        "shell: `touch b`\ncheck: `echo new > src/a; chmod 644 src`",
    ],
)
def test_a_change_in_a_folder_that_git_cannot_read_is_never_passed_over(project, body):
    project.commit({"src/a": "old\n", "PLAN.md": tasks(body)})
    done = project.sh(*AS_A_USER, "planrun", "run", check=False)

    assert (done.returncode, project.ticks()) == (3, " ")
    assert "src" in done.stdout
    folder = project.lanes()[0] / "src"
    folder.chmod(0o755)
    assert "new\n" in [file.read_text() for file in folder.iterdir()]


def test_a_git_that_is_set_to_overlook_changes_still_commits_them(project):
    project.commit({"a": "old\n", "b": ""})
    project.git("config", "core.ignoreStat", "true")
    project.run(tasks("shell: `echo new > a`", "shell: `rm b`"))

    assert project.git("show", "HEAD:a") == "new"
    assert "b" not in project.git("ls-files").split()


@pytest.mark.parametrize(
    "step",
    [
        "echo new | tee plain tool filtered > crlf",
        r"printf 'a\r\nb\r\n' | tee crlf > plain",
        "chmod +x plain; chmod -x tool",
        "rm link plain; touch link; ln -s tool plain",
    ],
)
def test_edits_are_committed_as_git_add_would_take_them(project, step):
    project.commit({"plain": "a\n", "crlf": "a\r\n", "filtered": "A\n"})
    project.git("config", "filter.upper.clean", "tr a-z A-Z")
    project.write({".gitattributes": "* text=auto\nfiltered filter=upper\n"})
    project.sh("sh", "-ec", "touch tool; chmod +x tool; ln -s plain link; git add -A")
    project.git("commit", "-qm", "Add files of every kind")
    project.sh("sh", "-ec", f"{step}; git add -A")
    expected = project.git("write-tree")
    project.git("reset", "--hard")

    project.run(tasks(f"shell: `{step}`"))

    assert project.git("diff", "--name-only", expected, "HEAD") == "PLAN.md"


def test_a_check_that_moves_head_does_not_change_what_the_next_one_sees(project):
    checks = "check: `git reset -q --soft HEAD~`\ncheck: `git cat-file -e HEAD:a`"
    project.run(tasks(f"shell: `touch a`\n{checks}"))

    assert project.ticks() == "x"


MESSES = {
    "nothing": "true",
    "litter": "mkdir -p deep/er; touch deep/er/litter.log",
    "staged only": "echo x >> README.md; git add README.md; git show HEAD:README.md > README.md",
    "moved head": "git reset -q --soft HEAD~",
}


@pytest.mark.parametrize("mess", MESSES.values(), ids=MESSES)
def test_each_step_and_check_finds_its_lane_like_a_fresh_checkout(project, mess):
    """Each step and check compares its lane with a clone, then leaves a mess for the next."""
    project.commit({".gitignore": "*.log\n"})
    project.write({"../out/compare": _COMPARE, "../out/mess": mess})
    compare, check = 'sh -e "$OUT/compare"', 'sh -e "$OUT/compare"; sh "$OUT/mess"'
    project.agent(f'{compare} briefed; touch "made-$PLANRUN_TASK"; sh "$OUT/mess"')
    bodies = (f"check: `{check}`", f"shell: `{compare}; touch b`", f"check: `{check}`")
    project.run(tasks(*bodies, settings={"checks": [f"true; {check}"], "retries": 0}))

    assert project.lines_in("compared") == ["same"] * 11


def test_a_change_by_a_check_that_git_would_normalise_does_not_reach_the_next_task(project):
    project.commit({".gitattributes": "*.txt text\n", "a.txt": "a\n"})
    rewrites = r"check: `printf 'a\r\n' > a.txt`"
    project.run(tasks(f"shell: `touch b`\n{rewrites}", "shell: `cp a.txt copy.bin`"))

    assert (project.root / "copy.bin").read_bytes() == b"a\n"


UNSEEN_BY_GIT = {
    "line ends": (r"printf 'a\r\n' > a.txt", "test $(wc -c < a.txt) = 3"),
    "a filter": ("echo longer > a.same", "grep -q longer a.same"),
    "a gitignore": ("echo litter > gen/.gitignore; touch gen/litter", "test -e gen/litter"),
    "two gitignores": (
        "echo in > gen/.gitignore; mkdir gen/in; echo x > gen/in/.gitignore; touch gen/in/x",
        "test -e gen/in/x",
    ),
}


@pytest.mark.parametrize(("leaves", "leans"), UNSEEN_BY_GIT.values(), ids=UNSEEN_BY_GIT)
def test_a_check_cannot_lean_on_what_the_one_before_hid_from_git(project, leaves, leans):
    project.git("config", "filter.same.clean", "cat > /dev/null; echo a")
    attributes = "*.txt text\n*.same filter=same\n"
    project.commit({".gitattributes": attributes, "a.txt": "a\n", "a.same": "a\n"})
    checks = f'check: `{leaves}`\ncheck: `echo ran >> "$OUT/second"; {leans}`'
    settings = {"setup": ["mkdir -p gen; touch gen/tool"], "retries": 0}
    project.run(tasks(f"shell: `touch b`\n{checks}", settings=settings), code=None)

    assert project.lines_in("second") == ["ran", "ran"]
    assert (project.states(), project.ticks()) == (["failed"], " ")


def test_a_check_cannot_lean_on_a_file_that_an_uncommitted_gitignore_hid(project):
    project.agent(r"touch a gen/helper; printf '.gitignore\nhelper\n' > .gitignore")
    settings = {"setup": ["mkdir -p gen; touch gen/tool"], "retries": 0, "review": "off"}
    project.run(tasks("check: `test -e gen/helper`", settings=settings), code=None)

    assert (project.states(), project.ticks()) == (["failed"], " ")


def test_litter_that_a_check_hid_behind_a_gitignore_is_not_committed(project):
    litters = "check: `echo litter > gen/.gitignore; touch gen/litter`"
    settings = {"setup": ["mkdir -p gen; touch gen/tool"]}
    project.run(tasks(f"shell: `touch a`\n{litters}", "shell: `touch b`", settings=settings))

    assert project.ticks() == "xx"
    assert not project.git("ls-files", "gen")


def test_a_lane_is_checked_out_again_after_a_reviewer_changed_it(project):
    project.set_sandbox(mode="off")
    project.write({"../out/compare": _COMPARE})
    meddles = '[ "$PLANRUN_ATTEMPT" != 1 ] || echo x >> README.md'
    project.agent("touch a", review=f'sh -e "$OUT/compare" briefed; {meddles}; {PASSING_REVIEW}')
    project.run(tasks("check: `true`"))

    assert project.lines_in("compared") == ["same", "same"]


@pytest.mark.parametrize("index", ["--sparse-index", "--no-sparse-index"])
def test_a_partial_clone_downloads_nothing_that_it_has_left_out(project, index):
    project.commit({"PLAN.md": tasks("shell: `touch a`"), "far/file": "left out"})
    origin = project.root.rename(project.scratch / "origin")
    project.sh("git", "config", "uploadpack.allowFilter", "true", cwd=origin)
    clone = ("git", "clone", "-q", "--filter=blob:none", "--sparse", origin.as_uri(), project.root)
    project.sh(*clone, cwd=origin)
    project.git("sparse-checkout", "reapply", index)
    shutil.rmtree(origin)
    project.run()

    assert project.git("ls-files").split() == ["PLAN.md", "README.md", "a", "far/file"]
