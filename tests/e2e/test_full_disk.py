"""A disk that is really full: a small tmpfs, in a mount namespace of the test's own."""

import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.project import held_until, tasks

_MOUNT = """
cp -a "$1" "$1.copy" && "$2" -t tmpfs -o size=6m small "$1" && cp -a "$1.copy/." "$1" &&
echo mounted && cat
"""


@pytest.fixture
def sh(project):
    """Runs shell in the project, which is on a disk of 6 MB there."""
    unshare, nsenter, mount = map(shutil.which, ("unshare", "nsenter", "mount"))
    project.commit({"a": "old\n", "z": "old\n"})
    command = [unshare, "-rm", "sh", "-c", _MOUNT, "sh", project.root, mount]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, env=project.env, **pipes) as holder:
        assert holder.stdout.readline() == b"mounted\n", "`unshare -rm` does not work here."
        enter = (nsenter, "-t", holder.pid, "-U", "-m", "--preserve-credentials", "sh", "-c")

        def sh(script, plan=None):
            if plan:
                Path(f"/proc/{holder.pid}/root{project.root}/PLAN.md").write_text(plan)
            done = project.sh(*enter, f'cd "$0" || exit; {script}', project.root, check=False)
            return done.stdout + done.stderr

        yield sh


FILL = "head -c 6000000 /dev/zero >> .git/ballast"


def test_a_disk_that_fills_during_a_landing(sh):
    work = "shell: `echo new > a; yes | head -c 3000000 > big; echo new > z`"
    sh("planrun run PLAN.md", tasks(work, settings={"land": "ask"}))
    sh("head -c 4000000 /dev/zero > .git/ballast; planrun land")

    assert "is full. Free some space. Then land it." in sh("planrun status")
    assert sh("cat a z; git status --porcelain") == "old\nold\n?? PLAN.md\n"
    assert "landed on main" in sh("rm .git/ballast; planrun land")
    assert sh("cat a z; wc -c < big; git status --porcelain") == "new\nnew\n3000000\n"


def test_a_disk_that_stays_full_after_a_landing_was_cut_off(project, sh):
    sh("planrun run PLAN.md", tasks("shell: `echo new | tee a z`", settings={"land": "ask"}))
    # Whenever git writes `z`, something else has just taken all the room.
    (project.out / "smudge").write_text(f"{FILL}; cat")
    sh("echo 'z filter=fill' > .git/info/attributes")
    sh("git config filter.fill.smudge 'sh $OUT/smudge'; planrun land")

    # The controller lives to say so only if the journal has a page that it can reuse.
    status = sh("planrun status")
    assert "z cannot be put back" in status or "checkout HEAD -- z" in status
    assert "is full. Free some space." in status
    sh("rm .git/ballast .git/info/attributes; planrun resume; planrun land")
    assert sh("cat a z; git status --porcelain") == "new\nnew\n"


def test_status_names_the_full_disk_that_a_process_died_of(project, sh):
    sh("planrun run PLAN.md --detach", tasks(f"shell: `{held_until('step')}; echo new > a`"))
    project.begun("step")
    sh(FILL)
    project.release("step")
    sh("planrun watch")

    # The controller outlives the step's supervisor if the journal has pages that it can reuse.
    said = sh("planrun status")
    assert ".git is full" in said and ("controller is gone" in said or "supervisor died" in said)
    assert "is full" not in sh("rm .git/ballast; planrun status")
