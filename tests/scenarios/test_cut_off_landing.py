"""Landings that git begins to write into the checkout, and does not finish."""

import os
import shlex

import psutil
import pytest

from tests.support.machine import wait_for
from tests.support.project import held_until, tasks

OLD = {"a": "1\n2\n", "b": "b\n", "c": "c\n", "gone/file": "g\n", "m": "m\n", "z": "z\n"}
WORK = "for f in a b c m z; do seq 2000 > $f; done; rm -r gone; echo f > gone; mkdir d; cp a d/new"
WHOLE = "".join(f"{number}\n" for number in range(1, 2001))
NEW = dict.fromkeys(("a", "b", "c", "d/new", "m", "z"), WHOLE) | {"gone": "f\n"}
ONCE = 'rm "$OUT/fault"; '


def ready_to_land(project, work=WORK):
    """Git writes files in the order of their names, and runs `$OUT/fault` on reaching `m`."""
    project.commit(OLD)
    project.run(tasks(f"shell: `{work}`", settings={"land": "ask"}))
    filter_m(project)


def filter_m(project):
    project.write({".git/info/attributes": "m filter=faulty\n"})
    smudge = 'if [ -e "$OUT/fault" ]; then . "$OUT/fault"; fi; cat'
    for key, value in {"smudge": smudge, "clean": "cat", "required": "true"}.items():
        project.git("config", f"filter.faulty.{key}", value)


def fault(project, script):
    (project.out / "fault").write_text(script)


def files(project):
    names = project.git("ls-files", "--cached", "--others").split()
    there = (name for name in names if (project.root / name).is_file())
    return {name: project.read(name) for name in there if not name.endswith(".md")}


def landed(project):
    project.planrun("land")
    return project.is_clean() and files(project)


def stop_at_m(project):
    """Kills the controller with git half-way. Gives git, which lives on."""
    fault(project, ONCE + held_until("m"))
    landing = psutil.Popen(["planrun", "land"], cwd=project.root, env=project.env)
    git = psutil.Process(project.begun("m")).parent()
    landing.kill()
    landing.wait()
    project.kill_controller()
    return git


def cut_the_power(project):
    git = stop_at_m(project)
    git.kill()
    project.release("m")
    wait_for(lambda: not project.own_processes(), "git is gone")


@pytest.mark.parametrize(
    ("script", "cause"), [("exit 1", "filter faulty failed"), ("kill -9 $PPID", "Git was killed")]
)
def test_a_landing_that_fails_half_way_is_taken_back(project, script, cause):
    ready_to_land(project)
    before = project.git("status", "--porcelain")
    fault(project, ONCE + script)
    said = project.planrun("land", code=1)

    assert cause in said and "aside" not in said
    assert (files(project), project.git("status", "--porcelain")) == (OLD, before)
    assert landed(project) == NEW


def test_a_file_size_limit_is_named(project):
    ready_to_land(project, f"{WORK}; seq 400000 > big")
    limited = project.sh("bash", "-c", "ulimit -f 1000; planrun land", check=False)

    assert "limited to 1024000 bytes" in limited.stdout
    assert files(project) == OLD
    assert landed(project)["big"].endswith("\n400000\n")


def test_a_refusal_leaves_files_and_index_as_they_were(project):
    ready_to_land(project)
    index = project.git("ls-files", "--stage")
    project.write({".git/refs/heads/main.lock": ""})

    assert "main.lock" in project.planrun("land", code=1)
    assert (files(project), project.git("ls-files", "--stage")) == (OLD, index)

    # An empty file that was there already is not one that git began.
    project.write({".git/info/exclude": "/d/new\n", "d/new": ""})
    assert "would be overwritten" in project.planrun("land", code=1)
    assert files(project) == OLD | {"d/new": ""}


def test_what_cannot_be_put_back_at_once_is_mended_later_and_edits_stay_the_users(project):
    ready_to_land(project)
    fault(project, "exit 1")
    assert "m cannot be put back" in project.planrun("land", code=1)
    (project.out / "fault").unlink()
    # Both look just like what git leaves.
    project.write({"a": ""})
    (project.root / "z").unlink()

    assert "Your uncommitted changes to a, z are" in project.planrun("land", code=1)
    assert (project.read("a"), project.read("m"), "z" in files(project)) == ("", "m\n", False)


def test_a_cancelled_run_says_how_to_restore_what_is_missing(project):
    ready_to_land(project)
    fault(project, "exit 1")
    project.planrun("land", code=1)
    project.planrun("cancel")
    (project.out / "fault").unlink()
    [remark] = project.status()["remarks"]
    project.sh(*shlex.split(remark.partition("Restore them: ")[2]))

    assert (files(project), project.status()["remarks"]) == (OLD, [])


def test_after_a_power_cut_it_lands_though_the_head_is_another(project):
    ready_to_land(project)
    project.git("config", "core.autocrlf", "true")
    cut_the_power(project)
    os.truncate(project.root / "a", 4096)
    project.write({"b": "", "c": bytes(len(WHOLE))})
    meanwhile = project.git("commit-tree", "-p", "HEAD", "-m", "Meanwhile", "HEAD^{tree}")
    project.git("update-ref", "HEAD", meanwhile)
    project.planrun("resume", "PLAN.md")

    assert files(project) == {name: text.replace("\n", "\r\n") for name, text in NEW.items()}
    assert "Meanwhile" in project.subjects()
    assert project.git("status", "--porcelain", "--", ":!PLAN.md") == ""


def test_edits_made_after_a_power_cut_are_the_users(project):
    ready_to_land(project)
    cut_the_power(project)
    mine = {"a": "1\n2\n3\n", "b": WHOLE + "mine\n", "c": "x" * 512, "z": "mine\n"}
    project.write(mine)
    said = project.planrun("resume", "PLAN.md", code=None)

    assert "Your uncommitted changes to a, b, c, z are" in said
    assert files(project) == OLD | mine


def test_a_lock_that_is_not_the_landings_own_is_left(project):
    ready_to_land(project)
    cut_the_power(project)
    lock = project.root / ".git/index.lock"
    os.utime(lock, (0, lock.stat().st_mtime + 60))

    assert "index.lock" in project.planrun("resume", "PLAN.md", code=None)
    assert (lock.exists(), files(project)) == (True, OLD)


def test_a_git_that_outlives_its_controller_is_left_to_finish(project):
    ready_to_land(project)
    stop_at_m(project)
    resuming = psutil.Popen(["planrun", "resume"], cwd=project.root, env=project.env)
    wait_for(lambda: project.view().controller_pid not in (None, resuming.pid), "it is resumed")
    controller = psutil.Process(project.view().controller_pid)
    wait_for(lambda: controller.num_threads() > 1, "it lands again")
    project.release("m")
    resuming.wait()

    assert (files(project), project.is_clean(), project.view().landed) == (NEW, True, True)


def test_a_spec_file_is_brought_up_to_date_whole_or_not_at_all(project):
    plan = tasks("shell: `echo more >> specs/x/m`", settings={"land": "ask"})
    project.write({"specs/x/tasks.md": plan, "specs/x/spec.md": "", "specs/x/m": "m\n"})
    project.planrun("run", "specs/x/tasks.md")
    filter_m(project)
    fault(project, ONCE + "exit 1")
    project.planrun("land", code=1)

    assert project.read("specs/x/m") == "m\n"
    assert landed(project) == {"specs/x/m": "m\nmore\n"}
