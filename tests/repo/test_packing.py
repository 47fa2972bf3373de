import pytest

from planrun.repo import packing
from planrun.repo.git import Git
from planrun.workers.process.environment import with_git_config
from tests.support.project import tasks


@pytest.fixture(autouse=True)
def without_gits_own_maintenance(project):
    """The newest git repacks in the background after a commit."""
    project.env = with_git_config(project.env, {"maintenance.auto": "false"})


def packs(project):
    return {path.name for path in project.root.glob(".git/objects/pack/*")}


def is_loose(project, name):
    stored = project.git("rev-parse", name)
    return (project.root / ".git/objects" / stored[:2] / stored[2:]).exists()


def everything(project):
    return project.git("cat-file", "--batch-all-objects", "--batch-check")


def commit_and_pack(project, text):
    """Gives the pack's files that are new."""
    project.commit({"file": text})
    before, held = packs(project), everything(project)
    packing.pack(Git(project.root), project.root / ".git", "HEAD", "^HEAD~")
    assert everything(project) == held
    assert not is_loose(project, "HEAD:file")
    return packs(project) - before


def test_a_run_packs_its_copies_of_the_plan_at_the_fiftieth_task(project):
    project.run(tasks(*["shell: `true`"] * 50).replace("[ ]", "[x]", 49))

    assert not is_loose(project, "HEAD:PLAN.md")
    assert is_loose(project, "HEAD:README.md")


@pytest.mark.parametrize("object_format", ["sha1", "sha256"])
def test_only_its_own_packs_are_merged_and_no_object_is_lost(project, object_format):
    project.sh("rm", "-rf", ".git")
    project.git("init", "-q", f"--object-format={object_format}")
    project.commit({"file": "the user's"})
    project.git("repack", "-qd")
    users, unnamed = packs(project), project.git("hash-object", "-w", "README.md")
    commit_and_pack(project, "rolled back")
    project.git("reset", "-q", "--hard", "HEAD~")
    last = commit_and_pack(project, "second")
    packing.pack(Git(project.root), project.root / ".git", "HEAD", "^HEAD~")
    project.git("fsck", "--full")

    assert users < packs(project)
    assert len(packs(project) - users) == len(last)
    assert is_loose(project, unnamed)


def test_a_pack_that_the_users_git_relies_on_stays(project):
    indexed = commit_and_pack(project, "1")
    project.git("multi-pack-index", "write")
    kept = commit_and_pack(project, "2")
    (project.root / ".git/objects/pack" / min(kept)).with_suffix(".keep").touch()
    commit_and_pack(project, "3")

    assert indexed | kept < packs(project)
    project.git("fsck", "--full")


def test_an_index_that_a_kill_left_without_its_pack_is_cleared(project):
    folder = project.root / ".git/objects/pack"
    first = commit_and_pack(project, "1")
    index = (folder / min(first)).read_bytes()
    commit_and_pack(project, "2")
    (folder / min(first)).write_bytes(index)

    assert commit_and_pack(project, "3") == packs(project)


def test_the_user_can_forbid_it(project):
    git = Git(project.root, project.env)
    for name, value in (
        ("gc.auto", "0"),
        ("maintenance.auto", "no"),
        ("extensions.preciousObjects", "true"),
    ):
        assert packing.is_allowed(git)
        project.git("config", name, value)
        assert not packing.is_allowed(git)
        project.git("config", "--unset", name)
